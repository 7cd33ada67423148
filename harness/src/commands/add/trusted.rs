//! Answers from a solution that the user trusts.

use std::ops::ControlFlow;
use std::path::Path;

use anyhow::{Result, anyhow, ensure};

use crate::base::text;
use crate::commands::{Status, steps};
use crate::compile::{Builder, Program, Purpose};
use crate::problem::cases::store::{self, Staged, Store};
use crate::problem::{Case, Cases};
use crate::process::Runner;
use crate::report::{self, Console};
use crate::verdict::Call;
use crate::verdict::pool::Pool;

/// What the solution printed, or else why that is no answer.
type Answer = Result<Staged, String>;

pub struct Trusted<'a> {
    pub builder: &'a Builder<'a>,
    program: Program,
}

/// An answer for a case that is in its folder, where anyone may change it.
struct Answered<'a> {
    case: &'a Case,
    /// The digest of the input that the solution got.
    input: u128,
    answer: Answer,
}

impl<'a> Trusted<'a> {
    pub fn build(builder: &'a Builder<'a>, source: &Path) -> Result<Self> {
        let settings = builder.settings;
        ensure!(
            settings.interactor.is_none(),
            "an interactive problem has no answers for --answer-with to write"
        );
        let program = steps::tool(builder, "solution", source, Purpose::Reference, settings.limits)?;
        Ok(Self { builder, program })
    }

    pub fn answer(&self, runner: &Runner, store: &Store, input: &Staged) -> Result<Answer> {
        let settings = self.builder.settings;
        let name = text::path(&self.program.source);
        let input = input.as_case_file();
        let answer = store.blank()?;
        let call = Call {
            program: &self.program,
            args: &[],
            limits: settings.limits,
        };
        if let Some(trouble) = call.capture_answer(runner, &settings.named_files, &input, answer.path())? {
            return Ok(Err(format!("{name} gave no answer: {}", trouble.text)));
        }
        if answer.is_empty() {
            self.builder
                .notes
                .warn(format!("{name} printed nothing, so the answer is empty"));
        }
        Ok(Ok(answer))
    }

    /// Answers every case that has no answer, going on past those that it fails on.
    pub fn fill_in(&self, cases: &Cases, jobs: usize) -> Result<Status> {
        let unanswered: Vec<&Case> = cases
            .list
            .iter()
            .filter(|case| case.answer.is_none() && !case.options.is_missing && !case.options.limits_only)
            .collect();
        if unanswered.is_empty() {
            Console::Stdout.print("Every case has its answer already")?;
            return Ok(Status::Passed);
        }
        let store = Store::open(&cases.folder)?;
        let mut status = Status::Passed;
        Pool::of(jobs).in_order(
            self.builder.runner,
            unanswered.len(),
            |runner, index| self.answer_case(runner, &store, unanswered[index]),
            |answered| {
                status = status.max(save(&store, cases, answered)?);
                Ok(ControlFlow::Continue(()))
            },
        )?;
        Ok(status)
    }

    /// The solution gets a copy, so that it is known which input the answer is for.
    fn answer_case<'c>(&self, runner: &Runner, store: &Store, case: &'c Case) -> Result<Answered<'c>> {
        let copy = store.stage(case.input.open()?)?;
        Ok(Answered {
            case,
            input: copy.as_case_file().digest()?,
            answer: self.answer(runner, store, &copy)?,
        })
    }
}

fn save(store: &Store, cases: &Cases, answered: Answered) -> Result<Status> {
    let input = &answered.case.input;
    let place = cases.answer_place(answered.case);
    let trouble = match answered.answer {
        Ok(answer) => {
            if store::save_answer(store, input, answered.input, &answer, &place)? {
                report::done("Saved", text::path(&place))?;
                return Ok(Status::Passed);
            }
            "no answer was saved: the case changed meanwhile".into()
        }
        Err(trouble) => trouble,
    };
    report::error(&anyhow!("on {}, {trouble}", text::path(&input.path)));
    Ok(Status::Unjudged)
}
