//! Reads one new case from files, a pipe or the keyboard, and saves it.

use std::io::{self, IsTerminal, Read};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::Arguments;
use super::keyboard::{self, Keyboard};
use super::trusted::Trusted;
use crate::base::{Notes, Size, decode, text};
use crate::commands::import;
use crate::problem::cases::store::{self, Staged, Store, Writer};
use crate::problem::{Case, CaseFile, Problem};
use crate::process;

const LARGEST_PIPE: Size = Size::gib(1);

/// None if what was pasted was a whole page, which has been imported.
pub fn add(args: &Arguments, problem: &Problem, trusted: Option<Trusted>, notes: &Notes) -> Result<Option<Case>> {
    let adding = Adding {
        args,
        problem,
        notes,
        store: Store::open(&problem.location.cases_folder)?,
        trusted,
        keyboard: Keyboard::new(),
    };
    adding.add().map_err(|error| adding.keyboard.rescue(error))
}

impl Arguments {
    fn name(&self) -> Option<&str> {
        let name = self.name.as_deref()?;
        Some(name.strip_suffix(".in").unwrap_or(name))
    }

    /// None for stdin.
    fn input_file(&self) -> Option<&Path> {
        self.input.as_deref().filter(|path| !is_stdin(path))
    }
}

fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

/// One case on its way in.
struct Adding<'a> {
    args: &'a Arguments,
    problem: &'a Problem,
    notes: &'a Notes,
    store: Store,
    trusted: Option<Trusted<'a>>,
    keyboard: Keyboard,
}

impl Adding<'_> {
    fn add(&self) -> Result<Option<Case>> {
        self.check_arguments()?;
        // A slip in its name should show before anything is typed.
        let mut answer = match &self.args.output {
            Some(path) if !is_stdin(path) => Some(self.stage_file(path)?),
            _ => None,
        };

        let is_typed = self.args.input_file().is_none() && io::stdin().is_terminal();
        let input = if let Some(path) = self.args.input_file() {
            self.stage_file(path)?
        } else if is_typed {
            let text = self.keyboard.ask("Paste the input")?;
            if import::take_if_page(&text, keyboard::is_cut(&text), self.problem, self.notes)? {
                return Ok(None);
            }
            self.stage_typed(text)?
                .context("no input was given, so nothing was saved")?
        } else {
            self.stage_pipe()?
        };

        let is_answer_on_stdin = self.args.output.as_deref().is_some_and(is_stdin);
        let has_answers = self.problem.settings.interactor.is_none() && !self.args.no_answer;
        if let Some(trusted) = &self.trusted {
            match trusted.answer(trusted.builder.runner, &self.store, &input)? {
                Ok(staged) => answer = Some(staged),
                Err(trouble) => bail!("{trouble}nothing was saved"),
            }
        } else if is_answer_on_stdin && !io::stdin().is_terminal() {
            answer = Some(self.stage_pipe()?);
        } else if is_answer_on_stdin || (is_typed && answer.is_none() && has_answers) {
            let text = self.keyboard.ask("Paste the answer, if you have it")?;
            answer = self.stage_typed(text)?;
        }
        self.save(input, answer).map(Some)
    }

    fn check_arguments(&self) -> Result<()> {
        let are_both_on_stdin = self.args.input_file().is_none() && self.args.output.as_deref().is_some_and(is_stdin);
        ensure!(
            !are_both_on_stdin || io::stdin().is_terminal(),
            "a pipe cannot hold both the input and the answer; put one in a file"
        );
        let writer = Writer::begin(&self.store)?;
        if let Some(name) = self.args.name() {
            store::validate_name(name)?;
            ensure!(
                self.args.force || !writer.is_taken(name),
                "there is a case `{}` already\nchoose another name, or replace it with --force",
                text::escape(name)
            );
        }
        Ok(())
    }

    fn stage_file(&self, path: &Path) -> Result<Staged> {
        self.store
            .stage(CaseFile::new(path, self.problem.settings.decoding).open()?)
    }

    fn stage_pipe(&self) -> Result<Staged> {
        let stdin = io::stdin().take(LARGEST_PIPE.0);
        let decoded = process::while_idle(|| self.problem.settings.decoding.apply(stdin));
        let staged = self.store.stage(decoded)?;
        let is_all_read = io::stdin().read(&mut [0])? == 0;
        ensure!(
            is_all_read,
            "stdin is over the limit of {LARGEST_PIPE}, so nothing was saved"
        );
        ensure!(
            !staged.is_empty(),
            "stdin is empty, so nothing was saved\nif you mean that, give an empty file with --input or --output"
        );
        Ok(staged)
    }

    /// None if nothing was typed.
    fn stage_typed(&self, text: Vec<u8>) -> Result<Option<Staged>> {
        ensure!(
            !keyboard::is_cut(&text),
            "the terminal cuts off a line as long as that, so nothing was saved\n\
             put it in a file, and use --input or --output"
        );
        if text.trim_ascii().is_empty() {
            return Ok(None);
        }
        let mended = keyboard::mend(
            decode::text(&text).replace("\r\n", "\n").into(),
            self.problem.settings.decoding,
        )?;
        self.store.stage(mended.as_slice()).map(Some)
    }

    /// The name is settled only now, since others may have been saved while the text was read.
    fn save(&self, input: Staged, answer: Option<Staged>) -> Result<Case> {
        let mut writer = Writer::begin(&self.store)?;
        let name = match self.args.name() {
            None => writer.next_number(),
            Some(name) if self.args.force => {
                writer.remove(name)?;
                name.into()
            }
            Some(name) => writer.free_name(name),
        };
        let case = writer.add(&name, input, answer, self.problem.settings.decoding)?;
        writer.commit()?;
        if let Some(wanted) = self.args.name()
            && wanted != name
        {
            self.notes.warn(format!(
                "a case `{wanted}` was saved meanwhile, so this one is `{name}`"
            ));
        }
        Ok(case)
    }
}
