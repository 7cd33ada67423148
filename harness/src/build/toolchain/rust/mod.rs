//! Rust: the judge's edition and, if it is installed, the judge's own version.

mod newer;
mod outside;
mod rustup;
mod versions;

use std::path::Path;

use anyhow::{Context, Result};
use versions::Versions;

use super::{bare, note_conflict, remove_flag};
use crate::base::{files, text};
use crate::build::compilation::{Attempt, Compilation};
use crate::build::crates::{Cargo, Crates, Linking};
use crate::build::recipe::Recipe;
use crate::build::{Builder, Purpose, cache};
use crate::process::Invocation;
use crate::profile::Version;

/// Each with the first version that knows it, newest first.
const EDITIONS: [(&str, Version); 4] = [
    ("2024", Version::new(1, 85)),
    ("2021", Version::new(1, 56)),
    ("2018", Version::new(1, 31)),
    ("2015", Version::new(1, 0)),
];
const FIRST_WITH_STRIP: Version = Version::new(1, 59);

pub fn prepare(recipe: &mut Recipe) {
    super::plain::prepare(recipe);
    if !is_rustc(&recipe.build_command(recipe.source_argument(), "".as_ref())) {
        return;
    }
    if let Some(version) = judges_version(recipe)
        && let Some(rustc) = rustup::installed(version)
    {
        recipe.tools.replace_compiler(rustc);
    }
    let defines = recipe
        .judge
        .iter()
        .flat_map(|judge| judge.compiler.defines.iter().flatten());
    let conditions: Vec<String> = defines.map(|define| format!("--cfg={define}")).collect();
    recipe.flags.push(conditions.into());
}

pub fn build_crates(recipe: &mut Recipe, builder: &Builder) -> Result<()> {
    let rustc = recipe.build_command(recipe.source_argument(), "".as_ref());
    if !is_rustc(&rustc) {
        return Ok(());
    }
    let on_offer = recipe.judge.as_ref().map(|judge| judge.compiler.crates.clone());
    let on_offer = on_offer.unwrap_or_default();
    let has_package = recipe.options.purpose != Purpose::Submission;
    let Some(crates) = Crates::named_by(&recipe.sources.main, &on_offer, has_package, &builder.watchlist)? else {
        return Ok(());
    };
    if let Some(judge) = recipe.strict_judge() {
        for name in crates.unknown_to_judge().map(text::escape) {
            let advice = format!(
                "{} does not have the crate `{name}`, so `copy` will refuse it",
                judge.title
            );
            builder.notes.advise(advice);
        }
    }
    let cache = cache::root().context("there is no home folder; set HARNESS_CACHE_DIR, to build crates in")?;
    let linking = crates.build(&Cargo {
        rustc: &rustc,
        identity: recipe.tools.identity(),
        cache: &cache,
        runner: builder.runner,
        watchlist: &builder.watchlist,
        announce: &builder.tell,
    })?;
    recipe.crates = Some(linking);
    Ok(())
}

pub fn fingerprint(recipe: &Recipe) -> String {
    let is_checked_further = recipe.options.purpose == Purpose::Submission
        && judges_version(recipe).is_some_and(|version| rustup::installed(version).is_none());
    let crates = match &recipe.crates {
        Some(Linking::Ready(linkage)) => linkage.fingerprint.to_string(),
        Some(Linking::Rejected(log)) => log.clone(),
        None => String::new(),
    };
    format!("{is_checked_further} {crates}")
}

fn judges_version(recipe: &Recipe) -> Option<Version> {
    recipe.judge.as_ref()?.compiler.version
}

/// Another command, such as `cargo`, would not know the flags.
fn is_rustc(command: &Invocation) -> bool {
    files::name(Path::new(&command.program)).starts_with("rustc")
}

fn version_of(compilation: &Compilation, rustc: &Invocation) -> Result<Option<Version>> {
    let question = bare(rustc).with_args(["--version"]);
    let answer = compilation.probes.ask(&question, None, "")?;
    let number = answer.output.split_whitespace().nth(1);
    Ok(number.and_then(|number| number.parse().ok()))
}

pub fn command(compilation: &mut Compilation) -> Result<Invocation> {
    let recipe = compilation.recipe;
    let mut command = recipe.build_command(recipe.source_argument(), compilation.products);
    if let Some(Linking::Ready(linkage)) = &recipe.crates {
        command.args.extend(linkage.flags.clone());
    }
    // An older compiler refuses the two together.
    if command.args.iter().any(|arg| arg == "-Copt-level=0") {
        command.args.retain(|arg| arg != "-O");
    }
    if recipe.judge.is_none() || !is_rustc(&command) {
        return Ok(command);
    }
    let Some(version) = version_of(compilation, &command)? else {
        return Ok(command);
    };
    if version < FIRST_WITH_STRIP {
        remove_flag(&mut command.args, "-Cstrip");
    }
    note_conflict(compilation, |asked, standard| asked == standard);
    if let Some(edition) = edition(compilation, version) {
        remove_flag(&mut command.args, "--edition");
        command.args.push(format!("--edition={edition}").into());
    }
    Ok(command)
}

/// None leaves the choice to the user's flags.
fn edition(compilation: &mut Compilation, version: Version) -> Option<String> {
    let judge = compilation.recipe.strict_judge()?;
    let (newest, _) = EDITIONS.into_iter().find(|(_, first)| *first <= version)?;
    let Some(wanted) = &judge.compiler.standard else {
        return (newest < "2021").then(|| newest.into());
    };
    let is_too_new = EDITIONS.iter().any(|(name, first)| name == wanted && *first > version);
    if is_too_new {
        let gap = format!("edition {wanted} (Rust {version} has {newest}; run `rustup update`)");
        compilation.left_out.push(gap);
        return Some(newest.into());
    }
    Some(wanted.clone())
}

pub fn compile(compilation: &mut Compilation) -> Result<Attempt> {
    let recipe = compilation.recipe;
    if let Some(Linking::Rejected(log)) = &recipe.crates {
        return Ok(Attempt::rejected(log.clone()));
    }
    let command = command(compilation)?;
    if let Some(refusal) = compilation.apply_code_rules(&compilation.local_sources.clone()) {
        return Ok(refusal);
    }
    let attempt = compilation.call_on(&recipe.source_argument(), &rustup::past_proxy(compilation, &command)?)?;
    if !attempt.is_accepted {
        outside::explain(compilation, &attempt.log);
    }

    let Some(judge) = recipe.judge.as_ref().filter(|_| is_rustc(&command)) else {
        return Ok(attempt);
    };
    let Some(theirs) = judge.compiler.version else {
        return Ok(attempt);
    };
    let Some(ours) = version_of(compilation, &command)? else {
        return Ok(attempt);
    };
    let versions = Versions { ours, theirs };
    if !attempt.is_accepted {
        compilation.differences.extend(versions.difference(judge, &attempt.log));
        return Ok(attempt);
    }
    let refusals = versions.refusals(compilation, &command)?;
    if refusals.is_empty() {
        return Ok(attempt);
    }
    Ok(Attempt::rejected(refusals))
}
