//! Explains a compile error that comes of a crate which is not on offer.

use std::collections::BTreeSet;

use crate::base::text;
use crate::build::Purpose;
use crate::build::compilation::Compilation;
use crate::profile::{
    Profile, {self},
};
use crate::source::{
    cargo, rust, {self},
};

pub fn explain(compilation: &mut Compilation, log: &str) {
    let purpose = compilation.recipe.options.purpose;
    // No judge's crates reach a tool.
    if purpose == Purpose::Tool {
        return;
    }
    let codes = compilation.local_sources.iter().flat_map(|path| source::read(path));
    let names: BTreeSet<String> = codes.flat_map(|code| rust::crate_names(&code)).collect();
    for name in names.iter().filter(|name| is_unresolved(name, log)) {
        let reason = match (&compilation.builder.settings.profile, judge_that_has(name)) {
            (None, Some(judge)) => format!(
                "which {} has; to build as it does, add --judge {}",
                judge.title, judge.name
            ),
            // A name that no judge knows is more likely a misspelt module.
            (_, None) if purpose != Purpose::Submission => continue,
            (Some(judge), _) => format!("which {} does not have", judge.title),
            (None, None) => "and one pasted file can use only the standard library, or the crates of a --judge".into(),
        };
        let advice = format!("`{}` is an outside crate, {reason}", text::escape(name));
        compilation.advice.push(advice);
    }
}

/// Whether rustc could not find a crate of this name.
fn is_unresolved(name: &str, log: &str) -> bool {
    let is_about_it = |line: &&str| line.contains(&format!("`{name}`"));
    let mut lines = log.lines().filter(is_about_it);
    lines.any(|line| line.contains("crate") || line.contains("unresolved"))
}

/// Among the built-in ones.
fn judge_that_has(name: &str) -> Option<Profile> {
    let wanted = BTreeSet::from([name.into()]);
    let mut judges = profile::names().filter_map(|judge| Profile::find(judge, &[]).ok()?);
    judges.find(|judge| {
        let rust = judge.compiler("rust");
        rust.is_some_and(|rust| !cargo::offered_by(&rust.crates, &wanted).is_empty())
    })
}
