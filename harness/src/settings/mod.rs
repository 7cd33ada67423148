//! Reads each source of settings into a layer, and folds the layers once.

pub mod edit;
mod file;
mod fold;
mod judge;
mod layer;
mod limits;
pub mod problem;
pub mod user;
mod values;

use std::collections::BTreeMap;
use std::path::PathBuf;

pub use fold::Entry;
pub use layer::{Layer, Origin};
pub use limits::Limits;
pub use values::{FileName, Points, Protocol, Values};

use crate::cases::Decoding;
use crate::check::Rules;
use crate::language::{Languages, Words};
use crate::profile::{
    Profile, Tables, {self},
};

/// What is in force. `harness/docs/settings.md` explains each.
pub struct Settings {
    /// The name of `profile`.
    pub judge: Option<String>,
    pub profile: Option<Profile>,
    /// Whether `judge` is set at all, if only to `none`.
    pub names_a_judge: bool,
    /// The user's own judges, weakest file first.
    judges: Vec<Tables>,
    pub limits: Limits,
    pub rules: Rules,
    pub decoding: Decoding,
    pub named_files: NamedFiles,
    pub checker: Option<PathBuf>,
    pub interactor: Option<PathBuf>,
    pub protocol: Protocol,
    pub referee_args: Words,
    /// The most passes that a referee may ask for.
    pub passes: u16,
    pub generator: Option<PathBuf>,
    pub generator_args: Words,
    pub reference: Option<PathBuf>,
    pub validator: Option<PathBuf>,
    pub validator_args: Words,
    pub solution: Option<PathBuf>,
    pub url: Option<String>,
    /// The language of a new problem.
    pub language: String,
    pub points: BTreeMap<String, Points>,
    pub languages: Languages,
    /// The same values as text, each with its layer, for `harness settings` alone.
    pub entries: Vec<Entry>,
}

impl Settings {
    /// The judge that a problem's address belongs to, be it the user's own or a built-in one.
    pub fn judge_at(&self, url: &str) -> Option<String> {
        profile::from_url_among(url, &Vec::from_iter(&self.judges))
    }

    /// Whether a program decides, so that a case needs no answer.
    pub fn has_referee(&self) -> bool {
        self.checker.is_some() || self.interactor.is_some()
    }
}

/// The files that a solution uses in place of stdin and stdout.
#[derive(Clone, Debug, Default)]
pub struct NamedFiles {
    pub input: Option<FileName>,
    pub output: Option<FileName>,
}
