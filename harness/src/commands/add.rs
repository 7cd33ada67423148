//! `harness add`

use std::io::{self, IsTerminal, Read};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::Args;

use super::{Judging, Session, Status};
use crate::build::Program;
use crate::judge::{self, Verdict, pool};
use crate::problem::store::{self, Staged, Store};
use crate::problem::{Case, decode};
use crate::process::{self, Runner};
use crate::report::human::Report;
use crate::report::{self, Closed, Console, Flags};
use crate::text;
use crate::units::Size;

pub const EXAMPLES: &str = "\
Examples:
  harness add                                   paste an input, then its answer
  harness add edge --input in.txt --output out.txt
  python3 gen.py | harness add big --answer-with brute.cpp
  harness add --missing --answer-with brute.cpp

The exit status says only whether the case was saved.";

const LARGEST_PIPE: Size = Size::gib(1);

#[derive(Args)]
pub struct Arguments {
    /// The case's name [default: the next free number]
    name: Option<String>,
    /// Read the input from this file instead of stdin
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
    /// Read the answer from this file
    #[arg(long, value_name = "FILE", conflicts_with = "answer_with")]
    output: Option<PathBuf>,
    /// Take the answer from a solution that you trust
    #[arg(long, value_name = "SOLUTION")]
    answer_with: Option<PathBuf>,
    /// Add no case, but give every case without an answer one
    #[arg(long, requires = "answer_with", conflicts_with_all = ["name", "input", "force"])]
    missing: bool,
    /// Replace the case of this name, input and answer together
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    judging: Judging,
}

pub fn run(args: &Arguments, flags: &Flags) -> Result<Status> {
    let session = Session::open(&args.judging)?;
    let settings = &session.problem.settings;
    ensure!(
        args.answer_with.is_none() || settings.interactor.is_none(),
        "an interactive problem has no answers for --answer-with to write"
    );
    let trusted =
        args.answer_with.as_ref().map(|path| session.tool("solution", path, settings.limits())).transpose()?;
    let mut store = Store::open(&session.problem.cases_folder)?;
    if let Some(trusted) = trusted.as_ref().filter(|_| args.missing) {
        return fill_in(&session, &store, trusted);
    }

    let name =
        args.name.as_ref().map_or_else(|| store.next_number(), |name| name.strip_suffix(".in").unwrap_or(name).into());
    store::validate_name(&name)?;
    ensure!(
        args.force || !store.is_taken(&name),
        "there is a case `{}` already\nchoose another name, or replace it with --force",
        text::escape(&name)
    );
    let stage_file = |path: &PathBuf| store.stage(decode::open(path, settings.raw)?);
    let mut answer = args.output.as_ref().map(stage_file).transpose()?;
    let is_typed = args.input.is_none() && io::stdin().is_terminal();
    let input = match &args.input {
        Some(path) => stage_file(path)?,
        None if is_typed => typed(&store, "Paste the input")?.context("no input was given, so nothing was saved")?,
        None => piped(&store, settings.raw)?,
    };
    if let Some(trusted) = &trusted {
        match answer_with(&session, &session.runner, &store, trusted, input.path())? {
            Ok(staged) => answer = Some(staged),
            Err(trouble) if is_typed => {
                bail!("{trouble}nothing was saved; what you typed is kept in {}", text::path(input.rescue()?))
            }
            Err(trouble) => bail!("{trouble}nothing was saved"),
        }
    } else if is_typed && answer.is_none() && settings.interactor.is_none() {
        answer = typed(&store, "Paste the answer, if you have it")?;
    }
    let case = store.save(&name, input, answer, args.force)?;
    // The case is saved, so nothing from here on changes the exit status.
    let _ = report::cases::saved(&report::cases::file_names(&case));
    let verdict = judge_new(&session, flags, &case);
    if let Some(error) = verdict.as_ref().err().filter(|error| !error.is::<Closed>()) {
        report::warn(format!("the case is saved, but was not judged: {error:#}"));
    }
    // An NA comes with this advice already.
    if case.answer.is_none() && !settings.has_referee() && verdict.ok() != Some(Verdict::NoAnswer) {
        let _ = report::cases::how_to_finish(&case);
    }
    Ok(Status::Passed)
}

fn judge_new(session: &Session, flags: &Flags, case: &Case) -> Result<Verdict> {
    let (solution, cases) = (session.solution(None)?, std::slice::from_ref(case));
    Ok(session.run(&solution, &solution, cases, Some(Report::new(Console::Stdout, flags, None, cases)))?.verdict())
}

fn piped(store: &Store, raw: bool) -> Result<Staged> {
    let stdin = io::stdin().take(LARGEST_PIPE.0);
    let staged =
        if raw { store.stage(stdin) } else { store.stage(decode::decode(stdin).context("cannot read stdin")?) }?;
    ensure!(io::stdin().read(&mut [0])? == 0, "stdin is over the limit of {LARGEST_PIPE}, so nothing was saved");
    ensure!(
        !staged.is_empty(),
        "stdin is empty, so nothing was saved\nif you mean an empty input, give an empty file with --input"
    );
    Ok(staged)
}

fn typed(store: &Store, request: &str) -> Result<Option<Staged>> {
    report::cases::prompt(request)?;
    let mut text = Vec::new();
    process::while_idle(|| io::stdin().read_to_end(&mut text)).context("cannot read the terminal")?;
    let is_cut = text.split(|&byte| byte == b'\n').any(|line| line.len() >= process::LONGEST_TYPED_LINE);
    ensure!(
        !is_cut,
        "the terminal cuts off a line as long as that, so nothing was saved\nput it in a file, and use --input or --output"
    );
    text.extend((!text.ends_with(b"\n")).then_some(b'\n'));
    (!text.trim_ascii().is_empty()).then(|| store.stage(decode::decode(&text[..])?)).transpose()
}

/// What a trusted solution prints, or else why that is no answer.
fn answer_with(
    session: &Session,
    runner: &Runner,
    store: &Store,
    trusted: &Program,
    input: &Path,
) -> Result<Result<Staged, String>> {
    let (settings, answer) = (&session.problem.settings, store.blank()?);
    let ran = judge::capture(runner, trusted, &[], settings.limits(), Some((input, settings.raw)), answer.path())?;
    if ran.fault.is_none() && answer.is_empty() {
        report::warn(format!("{} printed nothing, so the answer is empty", text::path(&trusted.source)));
    }
    Ok(ran
        .trouble()
        .map_or(Ok(answer), |trouble| Err(format!("{} gave no answer: {trouble}", text::path(&trusted.source)))))
}

fn fill_in(session: &Session, store: &Store, trusted: &Program) -> Result<Status> {
    let mut cases = session.cases(&[])?;
    cases.retain(|case| case.answer.is_none());
    if cases.is_empty() {
        report::cases::nothing_missing()?;
    }
    let mut status = Status::Passed;
    let answer = |runner: &Runner, index: usize| {
        Ok((&cases[index], answer_with(session, runner, store, trusted, &cases[index].input)?))
    };
    pool::in_order(
        &session.runner,
        cases.len(),
        session.jobs(),
        answer,
        |(case, answer): (&Case, Result<Staged, String>)| {
            match answer {
                Ok(answer) => report::cases::saved(&text::path(store.save_answer(case, &answer)?))?,
                Err(trouble) => {
                    report::error(&anyhow!("on {}, {trouble}", text::path(&case.input)));
                    status = Status::Unjudged;
                }
            }
            Ok(ControlFlow::Continue(()))
        },
    )?;
    Ok(status)
}
