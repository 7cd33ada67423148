//! Finds, by patterns, the features of a language that the judge's older version lacks.

use anyhow::Result;
use serde::Deserialize;

use super::dependencies::Dependencies;
use super::plan::Plan;
use crate::settings::{Rule, Version, language};

#[derive(Deserialize)]
struct Table {
    features: Vec<Feature>,
}

#[derive(Deserialize)]
struct Feature {
    since: Version,
    rule: Rule,
}

/// `table` is the language's `newer.toml`. Returns an error line for each of its features that the code uses.
pub fn features_used(table: &str, plan: &Plan, dependencies: &Dependencies, judges: Version) -> Result<String> {
    let listing = plan.listing(dependencies);
    let language = language::title(&plan.language.name);
    let table: Table = toml::from_str(table)?;
    let mut errors = String::new();
    for Feature { since, rule } in table.features.iter().filter(|feature| feature.since > judges) {
        if let Some(place) = listing.find(rule).first() {
            let why = format!("{} came with {language} {since}, and it has {judges}", rule.why);
            errors += &plan.rules.error_line(place, &why);
        }
    }
    Ok(errors)
}
