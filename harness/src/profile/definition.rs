//! One `[judges.NAME]` table, as it is written. `harness/docs/judges.md` explains each key.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;

use super::{Allowance, Compiler, Rule};
use crate::base::Size;
use crate::check::{Leniency, Match, Strict};
use crate::language;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Definition {
    pub title: Option<String>,
    /// Another judge, whose keys stand where this one has none.
    pub like: Option<String>,
    pub addresses: Option<Vec<String>>,
    pub vjudge: Option<Vec<String>>,
    #[serde(rename = "match")]
    pub mode: Option<Match>,
    pub ignore_case: Option<bool>,
    pub strict: Option<Strict>,
    pub forgives: Option<Vec<Leniency>>,
    pub stack_limit: Option<Size>,
    pub source_limit: Option<Size>,
    pub other_languages: Option<bool>,
    pub languages: BTreeMap<String, Compiler>,
    pub stand_ins: BTreeMap<String, String>,
    pub refusals: BTreeMap<String, Rule>,
    pub pitfalls: BTreeMap<String, Rule>,
    pub allowances: BTreeMap<String, Allowance>,
}

impl Definition {
    /// Makes `{here}` the folder of the file that the table is in.
    pub fn anchor(&mut self, here: &Path) {
        for compiler in self.languages.values_mut() {
            if let Some(flags) = &mut compiler.flags {
                flags.anchor(here);
            }
        }
    }

    /// These keys, and the rest from `base`.
    pub(super) fn over(self, base: Self) -> Self {
        let languages = self
            .languages
            .into_iter()
            .map(|(name, compiler)| (language::canonical_name(&name), compiler));
        Self {
            title: self.title.or(base.title),
            like: self.like.or(base.like),
            addresses: self.addresses.or(base.addresses),
            vjudge: self.vjudge.or(base.vjudge),
            mode: self.mode.or(base.mode),
            ignore_case: self.ignore_case.or(base.ignore_case),
            strict: self.strict.or(base.strict),
            forgives: self.forgives.or(base.forgives),
            stack_limit: self.stack_limit.or(base.stack_limit),
            source_limit: self.source_limit.or(base.source_limit),
            other_languages: self.other_languages.or(base.other_languages),
            languages: merge(languages.collect(), base.languages, Compiler::over),
            stand_ins: base.stand_ins.into_iter().chain(self.stand_ins).collect(),
            refusals: merge(self.refusals, base.refusals, Rule::over),
            pitfalls: merge(self.pitfalls, base.pitfalls, Rule::over),
            allowances: merge(self.allowances, base.allowances, Allowance::over),
        }
    }
}

fn merge<T: Default>(
    own: BTreeMap<String, T>,
    mut base: BTreeMap<String, T>,
    over: fn(T, T) -> T,
) -> BTreeMap<String, T> {
    for (name, value) in own {
        let below = base.remove(&name).unwrap_or_default();
        base.insert(name, over(value, below));
    }
    base
}
