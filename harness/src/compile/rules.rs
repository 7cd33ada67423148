//! The rules of a judge that apply to one build, and what they find in its code and in the compiler's messages.

use std::collections::BTreeMap;

use super::listing::Listing;
use crate::settings::{Allowance, Compiler, Judge, Language, Pattern, Rule, Version, judge, language};

/// A source that matches this may take a different preprocessor branch on the judge.
const PLATFORM_TEST: &str = r"__has_include|\b_*WIN(32|64)\b|\b__(linux|unix|MINGW)|__GNUC__\s*[<>]";

/// The default is that of a build without a judge.
#[derive(Default, Hash)]
pub struct Rules {
    /// The judge's title, for messages.
    pub title: String,
    refusals: Vec<Rule>,
    pitfalls: Vec<Rule>,
    pub allowances: Vec<Allowance>,
    /// The refusals that have `names` to hide. A trusted program has these too, because it may declare such a name.
    pub hidden_names: Vec<Rule>,
    pub stand_ins: BTreeMap<String, String>,
}

#[derive(Default)]
pub struct Findings {
    /// A line for each place that the judge would refuse, in the form of a compiler's error.
    pub errors: String,
    pub notes: Vec<String>,
}

impl Rules {
    /// `imitated` is the version of the judge's compiler, unless that compiler itself is used.
    pub fn new(judge: &Judge, language: &Language, profile: &Compiler, imitated: Option<Version>) -> Self {
        let select = |rules: &BTreeMap<String, Rule>| -> Vec<Rule> {
            let rules = rules.values().filter(|it| is_for(language, it.languages.as_deref()));
            rules.filter(|it| it.gcc.includes(imitated)).cloned().collect()
        };
        let mut refusals = select(&judge.refusals);
        refusals.extend(missing_headers(profile, language, imitated));
        let mut allowances: Vec<Allowance> = judge.allowances.values().cloned().collect();
        allowances.retain(|it| is_for(language, it.languages.as_deref()) && it.gcc.includes(profile.version));
        Self {
            title: judge.title.clone(),
            hidden_names: refusals.iter().filter(|it| !it.names.is_empty()).cloned().collect(),
            refusals,
            pitfalls: select(&judge.pitfalls),
            allowances,
            stand_ins: judge.stand_ins.clone(),
        }
    }

    pub fn for_trusted_program(self) -> Self {
        Self {
            refusals: Vec::new(),
            pitfalls: Vec::new(),
            ..self
        }
    }

    pub fn for_submission(mut self) -> Self {
        self.refusals
            .extend(self.pitfalls.extract_if(.., |rule| rule.stops_copy));
        self
    }

    pub fn are_empty(&self) -> bool {
        self.refusals.is_empty() && self.pitfalls.is_empty()
    }

    /// Whether a compiler's warning can be a refusal.
    pub fn need_warnings(&self) -> bool {
        self.refusals.iter().any(|rule| rule.message.is_some())
    }

    /// `find` returns the places where a rule applies.
    pub fn check(&self, find: impl Fn(&Rule) -> Vec<String>) -> Findings {
        let mut findings = Findings::default();
        for pitfall in &self.pitfalls {
            if let Some(place) = find(pitfall).first() {
                findings
                    .notes
                    .push(format!("{place}: on {}, {}", self.title, pitfall.why));
            }
        }
        for refusal in &self.refusals {
            for place in find(refusal) {
                findings.errors += &self.error_line(&place, &refusal.why);
            }
        }
        findings
    }

    pub fn check_log(&self, log: &str) -> Findings {
        self.check(|rule| Vec::from_iter(find_in_log(rule, log).map(String::from)))
    }

    /// Editors jump only to a place that has a line and a column, so those are added if needed.
    pub fn error_line(&self, place: &str, why: &str) -> String {
        let numbers = place.rsplit(':').take(2).take_while(|part| part.parse::<u32>().is_ok());
        let missing = ":1".repeat(2 - numbers.count());
        format!("{place}{missing}: error: {} refuses this: {why}\n", self.title)
    }
}

impl Findings {
    pub fn is_empty(&self) -> bool {
        self.errors.is_empty() && self.notes.is_empty()
    }
}

/// `errors` is the log of a build that has failed, if there was one.
pub fn is_needed(allowance: &Allowance, code: &Listing, errors: &str) -> bool {
    match &allowance.message {
        Some(pattern) => find_message(pattern, errors).is_some(),
        None => allowance.code.is_none() || !code.replacements(allowance).is_empty(),
    }
}

/// Returns the place of the first of a compiler's messages that is about a rule.
pub fn find_in_log<'a>(rule: &Rule, log: &'a str) -> Option<&'a str> {
    if let Some(pattern) = &rule.message {
        return find_message(pattern, log);
    }
    let (place, _) = undeclared_names(log).find(|(_, name)| rule.names.iter().any(|hidden| hidden == name))?;
    Some(place)
}

/// Returns the place and the name, for each name that GCC or Clang could not find. In C that may be only a warning.
pub fn undeclared_names(log: &str) -> impl Iterator<Item = (&str, &str)> {
    const PHRASES: [&str; 8] = [
        "was not declared",
        "has not been declared",
        "does not name a type",
        "is not a namespace-name",
        "undeclared",
        "implicit declaration of function",
        "implicitly declaring",
        "unknown type name",
    ];
    messages(log).filter_map(|(place, message)| {
        let first_quoted = message.split(['\'', '‘', '’']).nth(1)?;
        let is_undeclared = PHRASES.iter().any(|phrase| message.contains(phrase));
        is_undeclared.then(|| (place, first_quoted.trim_start_matches("::")))
    })
}

/// Returns the place of the first message that matches.
fn find_message<'a>(pattern: &Pattern, log: &'a str) -> Option<&'a str> {
    let (place, _) = messages(log).find(|(_, message)| pattern.0.is_match(message))?;
    Some(place)
}

/// Splits each of a compiler's messages into its place and its text. Source lines that it quotes are skipped.
fn messages(log: &str) -> impl Iterator<Item = (&str, &str)> {
    const MARKERS: [&str; 4] = [": error", ": fatal error", ": warning", ": undefined reference"];
    log.lines().filter(|line| !line.starts_with(' ')).filter_map(|line| {
        let start = MARKERS.iter().filter_map(|marker| line.find(marker)).min()?;
        Some(line.split_at(start))
    })
}

/// A rule that names no languages is for C and C++.
fn is_for(language: &Language, names: Option<&[String]>) -> bool {
    match names {
        Some(names) => names.iter().any(|name| language::canonical_name(name) == language.name),
        None => matches!(language.name.as_str(), "c" | "cpp"),
    }
}

/// The refusal of the headers that the judge lacks, including the standard ones that its GCC is too old for.
fn missing_headers(profile: &Compiler, language: &Language, imitated: Option<Version>) -> Option<Rule> {
    let mut missing = profile.missing_headers.clone();
    if let Some(version) = imitated
        && language.name == "cpp"
    {
        let mut headers = judge::gcc_headers();
        headers.retain(|_, since| *since > version.major);
        missing.extend(headers.into_keys());
    }
    if missing.is_empty() {
        return None;
    }
    let names: Vec<String> = missing.iter().map(|name| regex_lite::escape(name)).collect();
    Some(Rule {
        code: Pattern::try_from(format!(r#"#\s*include\s*[<"]({})[>"]"#, names.join("|"))).ok(),
        unless: Pattern::try_from(PLATFORM_TEST.to_owned()).ok(),
        why: "it does not have this header".into(),
        ..Rule::default()
    })
}
