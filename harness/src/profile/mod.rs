//! What real judges take, and how they build and compare, as data.

mod address;
mod compiler;
mod definition;
mod rule;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::ffi::OsStr;

use address::Address;
use anyhow::{Result, bail, ensure};
use clap::builder::{PossibleValue, StringValueParser, TypedValueParser};
pub use compiler::{Bits, Compiler, Version, gcc_that_brought, standard_in};
pub use definition::Definition;
pub use rule::{Allowance, Code, Rule};
use serde::Deserialize;

use crate::base::{Size, text};
use crate::check::{Leniency, Match, Strict};
use crate::language;

/// The name that picks no profile.
pub const NONE: &str = "none";

const JUDGES: [(&str, &str); 12] = [
    ("poj", include_str!("builtin/poj.toml")),
    ("poj-vc", include_str!("builtin/poj-vc.toml")),
    ("uva", include_str!("builtin/uva.toml")),
    ("zoj", include_str!("builtin/zoj.toml")),
    ("hdu", include_str!("builtin/hdu.toml")),
    ("beecrowd", include_str!("builtin/beecrowd.toml")),
    ("codeforces", include_str!("builtin/codeforces.toml")),
    ("atcoder", include_str!("builtin/atcoder.toml")),
    ("kattis", include_str!("builtin/kattis.toml")),
    ("cses", include_str!("builtin/cses.toml")),
    ("usaco", include_str!("builtin/usaco.toml")),
    ("luogu", include_str!("builtin/luogu.toml")),
];
/// Not judges, but what `like` may name beside them.
const BASES: [(&str, &str); 1] = [("windows", include_str!("builtin/windows.toml"))];
const LONGEST_LIKENESS: usize = 8;

/// The `[judges.NAME]` tables of one file.
pub type Tables = BTreeMap<String, Definition>;

/// The built-in judges.
pub fn names() -> impl Iterator<Item = &'static str> {
    JUDGES.iter().map(|(name, _)| *name)
}

/// The judge that a problem's address belongs to, also behind vjudge. The user's own come first.
/// `files` has the weakest first.
pub fn from_url_among(url: &str, files: &[&Tables]) -> Option<String> {
    let address = Address::parse(url);
    let mut own = files.iter().rev().copied().flatten();
    if let Some((name, _)) = own.find(|(_, judge)| address.belongs_to(judge)) {
        return Some(name.clone());
    }
    let name = names().find(|name| builtin(name).is_some_and(|judge| address.belongs_to(&judge)))?;
    Some(name.into())
}

/// One judge, with all that the files say about it.
#[derive(Clone, Debug)]
pub struct Profile {
    pub name: String,
    /// As the judge calls itself, safe to show.
    pub title: String,
    pub mode: Option<Match>,
    pub ignore_case: Option<bool>,
    pub strict: Option<Strict>,
    /// What it is known to let pass.
    pub forgives: Vec<Leniency>,
    pub stack_limit: Option<Size>,
    pub source_limit: Option<Size>,
    /// The text of headers, by their names, that take the place of this machine's.
    pub stand_ins: BTreeMap<String, String>,
    takes_other_languages: bool,
    languages: BTreeMap<String, Compiler>,
    refusals: BTreeMap<String, Rule>,
    pitfalls: BTreeMap<String, Rule>,
    allowances: BTreeMap<String, Allowance>,
}

impl Profile {
    /// None for the name `none`. `files` has the weakest first.
    pub fn find(name: &str, files: &[&Tables]) -> Result<Option<Self>> {
        let name = name.to_lowercase();
        if name == NONE {
            return Ok(None);
        }
        let judge = with_likeness(&name, files, 0)?;
        let shown = text::escape(&name);
        for (kind, rules) in [("refusals", &judge.refusals), ("pitfalls", &judge.pitfalls)] {
            if let Some((key, _)) = rules.iter().find(|(_, rule)| !rule.is_complete()) {
                let key = text::escape(key);
                bail!("[judges.{shown}.{kind}.{key}] needs `why`, and `code` or `message`");
            }
        }
        Ok(Some(Self {
            title: judge.title.map_or(shown, text::escape),
            name,
            mode: judge.mode,
            ignore_case: judge.ignore_case,
            strict: judge.strict,
            forgives: judge.forgives.unwrap_or_default(),
            stack_limit: judge.stack_limit,
            source_limit: judge.source_limit,
            stand_ins: judge.stand_ins,
            takes_other_languages: judge.other_languages.unwrap_or(judge.languages.is_empty()),
            languages: judge.languages,
            refusals: judge.refusals,
            pitfalls: judge.pitfalls,
            allowances: judge.allowances,
        }))
    }

    pub fn takes(&self, language: &str) -> bool {
        self.takes_other_languages || self.languages.contains_key(language)
    }

    /// None also for a language that it takes, if nothing more is known.
    pub fn compiler(&self, language: &str) -> Option<&Compiler> {
        self.languages.get(language)
    }

    /// The languages that it is known to take, to go in a message.
    pub fn language_list(&self) -> String {
        let titles: Vec<String> = self.languages.keys().map(|name| language::title(name)).collect();
        titles.join(", ")
    }

    /// What it will not compile.
    pub fn refusals(&self, language: &str) -> Vec<Rule> {
        let mut rules = rules_for(language, &self.refusals);
        let missing = self.compiler(language).map(|it| it.lacking_headers(language));
        if let Some(headers) = missing.filter(|headers| !headers.is_empty()) {
            rules.push(Rule::against_headers(&headers));
        }
        rules
    }

    /// What it compiles, and then gets wrong.
    pub fn pitfalls(&self, language: &str) -> Vec<Rule> {
        rules_for(language, &self.pitfalls)
    }

    pub fn allowances(&self, language: &str) -> Vec<Allowance> {
        let all = self.allowances.values();
        all.filter(|allowance| allowance.is_for(language)).cloned().collect()
    }
}

fn rules_for(language: &str, rules: &BTreeMap<String, Rule>) -> Vec<Rule> {
    rules.values().filter(|rule| rule.is_for(language)).cloned().collect()
}

/// A judge's tables from all files, over those of the judge that it is `like`.
fn with_likeness(name: &str, files: &[&Tables], depth: usize) -> Result<Definition> {
    let own = files.iter().copied().flatten();
    let own = own.filter(|(key, _)| key.to_lowercase() == name);
    let builtin = builtin(name).filter(|_| depth > 0 || names().any(|own| own == name));
    let mut tables = builtin
        .into_iter()
        .chain(own.map(|(_, table)| table.clone()))
        .peekable();
    if tables.peek().is_none() {
        bail!(unknown(name, files));
    }
    let judge = tables.fold(Definition::default(), |base, table| table.over(base));
    let Some(like) = &judge.like else { return Ok(judge) };
    ensure!(
        depth < LONGEST_LIKENESS,
        "[judges.{}] is `like` itself, or like a chain of over {LONGEST_LIKENESS} judges",
        text::escape(name)
    );
    let base = Definition {
        title: None,
        ..with_likeness(&like.to_lowercase(), files, depth + 1)?
    };
    Ok(judge.over(base))
}

fn builtin(name: &str) -> Option<Definition> {
    #[derive(Deserialize)]
    struct File {
        judges: Tables,
    }
    let (_, text) = JUDGES.iter().chain(&BASES).find(|(own, _)| *own == name)?;
    toml::from_str::<File>(text).ok()?.judges.remove(name)
}

fn unknown(name: &str, files: &[&Tables]) -> String {
    let mut known: Vec<&str> = names().collect();
    for own in files.iter().flat_map(|tables| tables.keys()) {
        if !known.contains(&own.as_str()) {
            known.push(own);
        }
    }
    let nearest = text::nearest(name, known.iter().copied()).unwrap_or(NONE);
    format!(
        "unknown judge `{}`; did you mean `{}`?\nthere are {} and {NONE}; add your own as [judges.NAME]",
        text::escape(name),
        text::escape(nearest),
        text::escape(known.join(", "))
    )
}

/// Lists the built-in names in `--help` and in completions, but lets the user's own through.
#[derive(Clone)]
pub struct NameParser;

impl TypedValueParser for NameParser {
    type Value = String;

    fn parse_ref(
        &self,
        command: &clap::Command,
        arg: Option<&clap::Arg>,
        value: &OsStr,
    ) -> Result<String, clap::Error> {
        StringValueParser::new().parse_ref(command, arg, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(names().chain([NONE]).map(PossibleValue::new)))
    }
}
