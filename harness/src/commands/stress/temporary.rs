//! Cases whose files last only as long as they are needed.

use std::fs;
use std::ops::Deref;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::Result;

use crate::base::{Decoding, files};
use crate::problem::{Case, CaseFile};
use crate::process::Scratch;

pub struct TemporaryCases {
    folder: Scratch,
    next_number: AtomicU64,
    decoding: Decoding,
}

/// Dropping it removes its files.
pub struct TemporaryCase(Case);

impl TemporaryCases {
    pub fn new(decoding: Decoding) -> Result<Self> {
        Ok(Self {
            folder: Scratch::new()?,
            next_number: AtomicU64::new(0),
            decoding,
        })
    }

    /// One whose input is still to be written. `name` is what reports call it.
    pub fn unwritten(&self, name: &str) -> TemporaryCase {
        let number = self.next_number.fetch_add(1, Ordering::Relaxed);
        let input = CaseFile::new(self.folder.join(format!("{number}.in")), self.decoding);
        TemporaryCase(Case::new(name.into(), input, None))
    }

    pub fn with_input(&self, name: &str, input: &[u8]) -> Result<TemporaryCase> {
        let case = self.unwritten(name);
        files::write(&case.input.path, input)?;
        Ok(case)
    }

    pub fn copy_of(&self, original: &Case) -> Result<TemporaryCase> {
        let mut case = self.unwritten(&original.name);
        case.0.options = original.options.clone();
        files::write(&case.input.path, original.input.open()?)?;
        if let Some(answer) = &original.answer {
            files::write(&case.add_answer().path, answer.open()?)?;
        }
        Ok(case)
    }
}

impl TemporaryCase {
    /// Gives the file in which to write the answer.
    pub fn add_answer(&mut self) -> CaseFile {
        let answer = CaseFile::new(self.input.path.with_extension("out"), self.input.decoding);
        self.0.answer = Some(answer.clone());
        answer
    }

    pub fn leave_unanswered(&mut self) {
        self.0.leave_unanswered();
    }

    /// The same files as a case to be saved.
    pub fn named(&self, name: String) -> Case {
        Case { name, ..self.0.clone() }
    }
}

impl Deref for TemporaryCase {
    type Target = Case;

    fn deref(&self) -> &Case {
        &self.0
    }
}

impl Drop for TemporaryCase {
    fn drop(&mut self) {
        for file in self.files() {
            // Whatever stays goes with the folder.
            let _ = fs::remove_file(&file.path);
        }
    }
}
