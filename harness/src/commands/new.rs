//! `harness new`

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;

use super::Status;
use super::scaffold::{Form, Plan};
use crate::base::{files, text};
use crate::report::{Console, argument};
use crate::settings::judge::NameParser;
use crate::settings::{Language, Layer, Settings, Values};
use crate::{problem, process};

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
        let is_twin = |other: &Plan| files::tidy(&other.solution) == files::tidy(&plan.solution);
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
    let is_here = files::is_same(&location.root, "".as_ref());
    let mut enter = String::new();
    let mut add = "harness add".to_owned();
    if location.side_by_side_folder().is_none() {
        if !is_here {
            enter = format!("`cd {}`, ", argument(&location.root));
        }
    } else if !is_here || problem::location::problems_in(&location.root).len() > 1 {
        add += &format!(
            " -p {}",
            process::quote(&text::path(location.cases_folder.with_extension("")))
        );
    }
    let judge = if location.side_by_side_folder().is_some() && !is_here {
        format!("harness {}", argument(&plan.solution))
    } else {
        "harness".into()
    };
    Console::Stdout.print(format!(
        "Next: {enter}paste a sample with `{add}`, and judge with `{judge}`"
    ))
}
