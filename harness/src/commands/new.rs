//! `harness new`

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;

use super::Status;
use super::scaffold::{Form, Plan};
use crate::base::{files, text};
use crate::process;
use crate::report::Console;
use crate::settings::judge::NameParser;
use crate::settings::{Language, Layer, Settings, Values};

pub const EXAMPLES: &str = "\
Examples:
  harness new two-sum
  harness new ../b --language cpp --judge poj
  harness new a b c d --flat            a.cpp and a.cases/, b.cpp and b.cases/, ...

Your own template is templates/main.EXT beside config.toml; `harness settings` says where.";

#[derive(Args)]
pub struct Arguments {
    /// The problems to make
    #[arg(value_name = "DIR", required = true)]
    names: Vec<PathBuf>,
    /// rust, c, cpp, python, java, go or javascript [default: `language` in config.toml, else rust]
    #[arg(short, long, value_name = "NAME")]
    language: Option<String>,
    /// The online judge that they are for
    #[arg(long, value_name = "NAME", value_parser = NameParser)]
    judge: Option<String>,
    /// Make NAME.EXT and NAME.cases/ here, in place of a folder
    #[arg(long)]
    flat: bool,
}

pub fn run(args: &Arguments) -> Result<Status> {
    let mut layers = Layer::under_every_problem()?;
    layers.push(Layer::of_flags(Values {
        judge: args.judge.clone(),
        ..Values::default()
    })?);
    let settings = Settings::fold(layers)?;
    let form = if args.flat { Form::SideBySide } else { Form::Folder };

    // All are checked before any is made, so that a slip in one name makes nothing.
    let mut plans: Vec<Plan> = Vec::new();
    for name in &args.names {
        let (name, language) = name_and_language(name, args, &settings)?;
        let plan = Plan::new(&name, form, language, &settings)?;
        let is_twin = |other: &Plan| files::normalize(&other.solution) == files::normalize(&plan.solution);
        ensure!(!plans.iter().any(is_twin), "{} is named twice", text::path(name));
        plans.push(plan);
    }
    for plan in &plans {
        plan.create(args.judge.as_deref())?;
    }
    next_steps(&plans[0])?;
    Ok(Status::Passed)
}

/// With `--flat`, `a.cpp` is the problem `a` in C++.
fn name_and_language<'a>(typed: &Path, args: &Arguments, settings: &'a Settings) -> Result<(PathBuf, &'a Language)> {
    let languages = &settings.languages;
    let usual = languages.named(args.language.as_ref().unwrap_or(&settings.language))?;
    match languages.of(typed) {
        Some(own) if args.flat && (args.language.is_none() || own.name == usual.name) => {
            Ok((typed.with_extension(""), own))
        }
        _ => Ok((typed.into(), usual)),
    }
}

fn next_steps(plan: &Plan) -> Result<()> {
    let location = &plan.location;
    let place = match location.side_by_side_folder() {
        Some(cases) => cases.with_extension(""),
        None => location.root.clone(),
    };
    let name = process::quote(&text::path(place));
    Console::Stdout.print(format!(
        "Next: paste a sample with `harness add -p {name}`, and judge with `harness -p {name}`"
    ))
}
