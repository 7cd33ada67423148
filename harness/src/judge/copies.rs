//! Where a referee works: on copies, so that one which mixes up its arguments harms nothing.

use std::path::PathBuf;
use std::{fs, io};

use anyhow::{Context, Result};

use crate::base::files;
use crate::base::files::cannot;
use crate::cases::Case;
use crate::process::{Runner, Workspace};

pub struct Copies<'a> {
    pub workspace: Workspace<'a>,
}

impl<'a> Copies<'a> {
    pub fn prepare(runner: &'a Runner, case: &Case) -> Result<Self> {
        let copies = Self {
            workspace: runner.workspace()?,
        };
        files::write(&copies.input(), case.input.open()?)?;
        match &case.answer {
            Some(answer) => files::write(&copies.answer(), answer.open()?)?,
            None => files::write(&copies.answer(), io::empty())?,
        };
        files::create(&copies.output())?;
        fs::create_dir(copies.feedback()).with_context(cannot("create", &copies.feedback()))?;
        Ok(copies)
    }

    pub fn input(&self) -> PathBuf {
        self.workspace.folder().join("input")
    }

    pub fn answer(&self) -> PathBuf {
        self.workspace.folder().join("answer")
    }

    /// The solution's output, or the interactor's log.
    pub fn output(&self) -> PathBuf {
        self.workspace.folder().join("output")
    }

    /// With a separator at its end, as Kattis asks.
    pub fn feedback(&self) -> PathBuf {
        self.workspace.folder().join("feedback").join("")
    }
}
