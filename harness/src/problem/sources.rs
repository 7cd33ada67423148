//! Tells a solution from a module that another source takes in.

use std::path::PathBuf;

use anyhow::Result;

use crate::base::files;
use crate::language::Language;
use crate::source::{
    Bundler, {self},
};

pub struct Source<'a> {
    language: &'a Language,
    pub path: PathBuf,
    /// With its headers, since one of them may hold its `main`.
    code: Vec<u8>,
    included: Vec<PathBuf>,
}

impl<'a> Source<'a> {
    pub fn read(language: &'a Language, path: PathBuf) -> Result<Self> {
        let mut bundler = Bundler::default();
        // One that lacks a module is still a solution, and gets its CE.
        let code = bundler
            .bundle(&path, language.definition.syntax)
            .or_else(|_| source::read(&path))?;
        Ok(Self {
            language,
            path,
            code,
            included: bundler.consulted,
        })
    }

    pub fn is_solution(&self, all: &[Self]) -> bool {
        match self.language.definition.syntax {
            Some(syntax) => source::has_main(&self.code, syntax),
            None => !self.path.ends_with("__init__.py") && !all.iter().any(|other| other.uses(self)),
        }
    }

    pub fn uses(&self, other: &Self) -> bool {
        let is_in_reach =
            self.language.name == other.language.name && other.path.starts_with(files::folder_of(&self.path));
        self.path != other.path
            && (self.included.contains(&other.path) || (is_in_reach && source::is_imported_by(&other.path, &self.code)))
    }
}
