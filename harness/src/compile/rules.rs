//! Holds a build to the judge's refusals and pitfalls.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::cache::{Compilation, Reception};
use super::job::Job;
use super::matching::Code;
use crate::base::{files, text};
use crate::settings::{Judge, Rule, Version};
use crate::source::{self, Syntax};

/// The most places that are named for one rule.
const MOST_PLACES: usize = 3;

/// The user's own code as one text, in which rules are looked for.
pub struct Listing {
    pub code: Code,
    /// Where each of its lines came from.
    places: Vec<Place>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Place {
    /// From the folder in which the compiler runs.
    pub file: PathBuf,
    pub line: usize,
}

impl Listing {
    /// `text` has a line for each of `places`.
    pub fn new(text: &[u8], places: Vec<Place>, syntax: Syntax) -> Self {
        Self {
            code: Code::new(text, syntax),
            places,
        }
    }

    /// `file:line` of the first places where a rule applies.
    pub fn find(&self, rule: &Rule) -> Vec<String> {
        let places = rule
            .find(&self.code)
            .into_iter()
            .filter_map(|at| self.places.get(self.code.line_at(at) - 1));
        let mut found: Vec<String> = places
            .take(MOST_PLACES)
            .map(|it| format!("{}:{}", text::path(&it.file), it.line))
            .collect();
        found.dedup();
        found
    }
}

impl Compilation {
    /// `self` is what the judge's rules say of the code. A refusal takes the place of what the compiler said.
    pub fn over(self, mut compiled: Self) -> Self {
        if self.is_refused() {
            compiled.reception = Reception::Refused;
            compiled.log = self.log;
        }
        compiled.advice.extend(self.advice);
        compiled
    }
}

impl Job<'_> {
    /// Files as they are written. One that cannot be read is left to the compiler.
    pub fn listing(&self, paths: &[PathBuf]) -> Listing {
        let mut text = Vec::new();
        let mut places = Vec::new();
        for path in paths {
            let file = files::normalize(path.strip_prefix(self.sources.folder()).unwrap_or(path));
            for (index, line) in source::read(path)
                .unwrap_or_default()
                .split(|&byte| byte == b'\n')
                .enumerate()
            {
                text.extend(line);
                text.push(b'\n');
                places.push(Place {
                    file: file.clone(),
                    line: index + 1,
                });
            }
        }
        Listing::new(&text, places, self.language.syntax)
    }

    /// What the judge will not compile.
    pub fn refusals(&self) -> Vec<Rule> {
        let mut rules = self.rules(|judge| &judge.refusals);
        if !self.only_checks() {
            rules.extend(Rule::against_headers(
                &self.theirs,
                self.language,
                self.imitated_version(),
            ));
        }
        rules
    }

    /// What it compiles, and then gets wrong.
    pub fn pitfalls(&self) -> Vec<Rule> {
        self.rules(|judge| &judge.pitfalls)
    }

    fn rules(&self, kind: fn(&Judge) -> &BTreeMap<String, Rule>) -> Vec<Rule> {
        let judge = self.strict_judge().filter(|_| !self.only_checks());
        let all = judge.into_iter().flat_map(|judge| kind(judge).values());
        all.filter(|rule| rule.is_for(self.language, self.imitated_version()))
            .cloned()
            .collect()
    }

    /// The version of the judge's compiler, unless that compiler itself has its say.
    pub fn imitated_version(&self) -> Option<Version> {
        let has_its_say = self.toolchain.is_some() || self.is_approved;
        self.theirs.version.filter(|_| !has_its_say)
    }

    /// What the rules say of these files.
    pub fn check_code(&self, paths: &[PathBuf]) -> Compilation {
        if self.strict_judge().is_none() {
            return Compilation::default();
        }
        let listing = self.listing(paths);
        self.check(|rule| listing.find(rule))
    }

    /// A warning can be a refusal, and an error gets its explanation.
    pub fn check_messages(&self, compilation: &mut Compilation) {
        let checked = self.check(|rule| {
            rule.find_message(&compilation.log)
                .map(String::from)
                .into_iter()
                .collect()
        });
        compilation.advice.extend(checked.advice);
        compilation.reception = compilation.reception.max(checked.reception);
        compilation.log.insert_str(0, &checked.log);
        if compilation.reception == Reception::Rejected
            && let (Some(judge), Some(standard)) = (self.strict_judge(), &self.theirs.standard)
        {
            let standard = match self.language.syntax {
                Syntax::Rust => format!("edition {standard}"),
                Syntax::Java => format!("Java {standard}"),
                _ => standard.replace("gnu", "c").to_uppercase(),
            };
            compilation.advice.push(format!(
                "it was built as {}, which {} has",
                text::escape(standard),
                judge.title
            ));
        }
    }

    /// `find` gives the places where a rule applies.
    pub fn check(&self, find: impl Fn(&Rule) -> Vec<String>) -> Compilation {
        let mut checked = Compilation::default();
        for pitfall in self.pitfalls() {
            if let Some(place) = find(&pitfall).first() {
                checked
                    .advice
                    .push(format!("{place}: on {}, {}", self.judges_title(), pitfall.why));
            }
        }
        for refusal in self.refusals() {
            for place in find(&refusal) {
                checked.reception = Reception::Refused;
                checked.log += &self.refusal(&place, &refusal.why);
            }
        }
        checked
    }

    /// A line for the log, in the form of a compiler's. Editors jump only to a place with a line and a column.
    pub fn refusal(&self, place: &str, why: &str) -> String {
        let numbers = place.rsplit(':').take(2).take_while(|part| part.parse::<u32>().is_ok());
        let missing = ":1".repeat(2 - numbers.count());
        format!("{place}{missing}: error: {} refuses this: {why}\n", self.judges_title())
    }

    pub fn judges_title(&self) -> &str {
        self.judge.map_or("the judge", |judge| &judge.title)
    }
}
