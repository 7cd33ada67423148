//! Where a program finds its case, and leaves its output.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::base::files::cannot;
use crate::base::{Notes, files};
use crate::cases::Case;
use crate::process::{Invocation, Scratch};
use crate::settings::{FileName, NamedFiles};

/// By default the program has the user's own stdin and working folder.
#[derive(Default)]
pub struct Stage {
    stdin: Option<PathBuf>,
    /// A folder of its own, so that named files replace none of the user's.
    folder: Option<PathBuf>,
    output: Option<FileName>,
    _scratch: Option<Scratch>,
}

impl Stage {
    pub fn set(case: Option<&Case>, named: &NamedFiles) -> Result<Self> {
        let Some(case) = case else {
            return Ok(Self::default());
        };
        let scratch = Scratch::new()?;
        let stdin = scratch.join("stdin");
        let folder = scratch.join("work");
        std::fs::create_dir(&folder).with_context(cannot("create", &folder))?;
        if let Some(name) = &named.input {
            files::write(&folder.join(name.as_str()), case.input.open()?)?;
            files::write(&stdin, io::empty())?;
        } else {
            files::write(&stdin, case.input.open()?)?;
        }
        let has_named_files = named.input.is_some() || named.output.is_some();
        Ok(Self {
            stdin: Some(stdin),
            folder: has_named_files.then_some(folder),
            output: named.output.clone(),
            _scratch: Some(scratch),
        })
    }

    /// The same command, to be run in the right folder.
    pub fn place(&self, invocation: &Invocation) -> Invocation {
        Invocation {
            folder: self.folder.clone().map(Into::into),
            ..invocation.clone()
        }
    }

    pub fn stdin(&self) -> Option<&Path> {
        self.stdin.as_deref()
    }

    pub fn open_stdin(&self) -> Result<Option<File>> {
        let Some(path) = &self.stdin else { return Ok(None) };
        File::open(path).map(Some).with_context(cannot("read", path))
    }

    /// The named output file, which is about to go with its folder.
    pub fn open_output(&self, notes: &Notes) -> Option<File> {
        let name = self.output.as_ref()?;
        let path = self.folder.as_ref()?.join(name.as_str());
        if !path.is_file() {
            notes.warn(format!("it did not write {name}"));
            return None;
        }
        File::open(path).ok()
    }
}
