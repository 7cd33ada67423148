//! `harness settings`

use std::collections::HashMap;
use std::iter;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use colored::Colorize;

use super::scaffold::own_template;
use super::{ProblemFlags, Status, steps};
use crate::base::{Notes, text};
use crate::compile::{Builder, Options, Purpose, Toolchain};
use crate::problem::{Choice, Problem};
use crate::process::{self, Invocation, Runner};
use crate::report::{Align, Columns, Console, Line};
use crate::settings::layer::PROBLEM_FILE;
use crate::settings::{Language, Origin, Settings, Shown, Words, language, layer};

pub const EXAMPLES: &str = "\
Examples:
  harness settings
  harness settings a.cpp --judge poj

The layers, weakest first: built-in, user, judge, package, problem, flags.";

#[derive(Args)]
pub struct Arguments {
    /// The solution whose commands are shown [default: solution/main.*]
    solution: Option<PathBuf>,
    /// Show the commands of a debug build
    #[arg(long)]
    debug: bool,
    #[command(flatten)]
    flags: ProblemFlags,
}

pub fn run(args: &Arguments, notes: &Notes) -> Result<Status> {
    let named = args.solution.as_deref();
    let problem = args.flags.problem(named, Choice::Latest, notes)?;
    let settings = &problem.settings;
    let solution = match problem.solution(named) {
        Ok(solution) => Some(solution),
        Err(error) if named.is_some() || settings.solution.is_some() => return Err(error),
        // Outside any problem there is none, yet the user's own settings are of interest.
        Err(_) if !problem.location.cases_folder.is_dir() => None,
        Err(error) => {
            notes.warn(format!("{error:#}"));
            None
        }
    };
    let language = match &solution {
        Some(solution) => settings.languages.of(solution),
        None => settings.languages.named(&settings.language).ok(),
    };
    Console::Stdout.print_lines(values(settings, language))?;
    print_section("files", files_in_force(&problem, language))?;
    if let Some(solution) = &solution {
        let options = Options {
            purpose: Purpose::Solution,
            limits: settings.limits.for_solution(args.debug),
            debug: args.debug,
        };
        let runner = Runner::new()?;
        let builder = steps::builder(&problem, &runner, notes);
        let (build, run) = builder.commands(solution, options)?;
        let mut lines = which_compiler(&builder, solution)?;
        lines.extend(build.map(|build| ("build", command_line(&build))));
        lines.push(("run", command_line(&run)));
        print_section(&text::path(solution), lines)?;
    }
    Ok(Status::Passed)
}

/// Of the built-in languages, only `language` is shown.
fn values(settings: &Settings, language: Option<&Language>) -> Vec<Line> {
    let mut shown = settings.shown.clone();
    for layer in &settings.layers {
        for (name, table) in layer.tables("languages") {
            let name = language::canonical_name(name);
            for (key, value) in table {
                let is_wanted = language.is_some_and(|it| it.name == name) && key.ends_with("flags");
                if is_wanted || layer.origin != Origin::BuiltIn {
                    let value = Words::try_from(value.clone()).map_or(value.to_string(), |words| words.to_string());
                    shown.push(Shown {
                        key: format!("languages.{name}.{key}"),
                        value,
                        origin: layer.origin.clone(),
                    });
                }
            }
        }
    }
    // Of two values for one key, the later one is in force.
    let last: HashMap<&String, usize> = shown.iter().map(|it| &it.key).zip(0..).collect();
    let mut rows = vec![Vec::from(["key", "layer", "value"].map(|heading| heading.dimmed()))];
    for (_, Shown { key, value, origin }) in shown.iter().enumerate().filter(|(index, it)| last[&it.key] == *index) {
        let layer = if *origin == Origin::BuiltIn {
            origin.name().dimmed()
        } else {
            origin.name().cyan()
        };
        rows.push(vec![key.normal(), layer, value.normal()]);
    }
    Columns::lines(&[Align::Left; 3], &rows)
}

/// Each file that was looked for, and whether it is there.
fn files_in_force(problem: &Problem, language: Option<&Language>) -> Vec<(&'static str, Line)> {
    let mut lines = Vec::new();
    let mut add = |role, path: Option<PathBuf>| {
        let state = |path: &Path| if path.exists() { "" } else { " (not there)" }.dimmed();
        lines.extend(path.map(|path| (role, Line::from(text::path(&path)) + state(&path))));
    };
    add("user", layer::user_file());
    add("template", language.and_then(|it| own_template("main", it)));
    add(
        "package",
        problem.package.as_ref().map(|package| package.metadata.clone()),
    );
    for folders in [
        problem.location.settings_folders(),
        problem.location.package_settings_folders(),
    ] {
        for folder in folders {
            if let Some(file) = layer::problem_file_in(&folder) {
                add("problem", Some(file));
                break;
            }
            add("problem", Some(folder.join(PROBLEM_FILE)));
        }
    }
    add("cases", Some(problem.location.cases_folder.clone()));
    lines
}

/// Nothing for a language that no judge's own compiler could build.
fn which_compiler(builder: &Builder, solution: &Path) -> Result<Vec<(&'static str, String)>> {
    let settings = builder.settings;
    let (Some(judge), Some(language)) = (&settings.judge, settings.languages.of_program(solution)) else {
        return Ok(Vec::new());
    };
    let Some(theirs) = judge
        .languages
        .get(&language.name)
        .filter(|_| Toolchain::exists_for(language))
    else {
        return Ok(Vec::new());
    };
    let title = &judge.title;
    let foreign = Toolchain::foreign(theirs, language);
    let choice = match builder.judges_own(solution, Purpose::Solution)? {
        Some(own) if own.is_from_setup => format!("{}, {title}'s own, which `harness setup` installed", own.title()),
        Some(own) => format!("{}, since it is on PATH and of {title}'s version", own.title()),
        None if language.has_own_command => "yours, since you set `build` or `run`".into(),
        None if foreign.is_some() => format!("this machine's, since the programs of {title}'s own do not run here"),
        None if theirs.package.is_empty() => format!("this machine's, since no package of {title}'s own is known"),
        None => format!(
            "this machine's, until `harness setup {}` installs {title}'s own",
            text::escape(&judge.name)
        ),
    };
    let mut lines = vec![("compiler", choice)];
    lines.extend(foreign.map(|it| ("copy", format!("also compiles it with {}, {title}'s own", it.title()))));
    Ok(lines)
}

fn print_section(title: &str, lines: Vec<(&str, impl Into<Line>)>) -> Result<()> {
    Console::Stdout.print_lines(["".normal(), title.bold()])?;
    for (label, line) in lines {
        Console::Stdout.print(Line::from("  ") + format!("{label:8}").dimmed() + "  " + line)?;
    }
    Ok(())
}

fn command_line(invocation: &Invocation) -> String {
    let words = iter::once(&invocation.program).chain(&invocation.args);
    let quoted: Vec<String> = words
        .map(|word| process::quote(&text::escape(word.as_encoded_bytes())))
        .collect();
    quoted.join(" ")
}
