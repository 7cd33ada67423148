//! Every setting, as one source gives it. One struct serves as the flags and as the keys of a file.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use serde::{Deserialize, Serialize};

use super::{Extras, Judge, Language, Words, judge};
use crate::base::{Points, Size, Time, files, text};
use crate::check::{Match, Strict, Tolerance};

#[derive(Args, Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[command(next_help_heading = "Judging (also keys of cases/problem.toml)")]
pub struct Values {
    /// Build and judge as this online judge does; `none` for no judge
    #[arg(long, value_name = "NAME", value_parser = judge::NameParser)]
    pub judge: Option<String>,
    /// CPU time for each case: 2s, 1.5, 500ms [default: 2s]
    #[arg(long, value_name = "TIME")]
    pub time_limit: Option<Time>,
    /// Peak resident memory: 256M, 1G, 256 [default: 256M]
    #[arg(long, value_name = "SIZE")]
    pub memory_limit: Option<Size>,
    /// Size of the output [default: 64M, or twice the answer's]
    #[arg(long, value_name = "SIZE")]
    pub output_limit: Option<Size>,
    /// How an output must match its answer [default: lines]
    #[arg(long = "match", value_name = "MODE")]
    #[serde(rename = "match")]
    pub mode: Option<Match>,
    /// Accept numbers within this absolute or relative error; implies --match tokens
    #[arg(long, value_name = "ERROR")]
    pub tolerance: Option<Tolerance>,
    /// Ignore the case of ASCII letters
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    #[arg(hide_possible_values = true)]
    pub ignore_case: Option<bool>,
    /// Use case files as they are, without decoding BOMs, UTF-16 or line ends
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    #[arg(hide_possible_values = true)]
    pub raw: Option<bool>,
    /// The solution reads the file of this name, not stdin
    #[arg(long, value_name = "NAME")]
    pub input_file: Option<FileName>,
    /// The solution writes the file of this name, not stdout
    #[arg(long, value_name = "NAME")]
    pub output_file: Option<FileName>,
    /// Let this source file or executable judge each output
    #[arg(long, value_name = "FILE")]
    pub checker: Option<PathBuf>,
    /// Let this source file or executable talk with the solution
    #[arg(long, value_name = "FILE")]
    pub interactor: Option<PathBuf>,
    /// How the checker or interactor is called [default: testlib]
    #[arg(long)]
    pub protocol: Option<Protocol>,
    /// Build this source together with the solution, as at the IOI
    #[arg(long, value_name = "FILE")]
    pub grader: Option<PathBuf>,
    /// Leave ONLINE_JUDGE undefined, except in copy, so that debug macros print
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    #[arg(hide_possible_values = true)]
    pub local: Option<bool>,
    /// What a valid input is, as in 'tests 1..100; n = 1..2e5; a[n] = 1..1e9'
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub shape: Option<String>,

    #[arg(skip)]
    pub stack_limit: Option<Size>,
    #[arg(skip)]
    pub strict: Option<Strict>,
    #[arg(skip)]
    pub referee_args: Option<Words>,
    #[arg(skip)]
    pub passes: Option<u16>,
    #[arg(skip)]
    pub interactive: Option<bool>,
    #[arg(skip)]
    pub no_answer: Option<Vec<String>>,
    #[arg(skip)]
    pub submit: Option<Words>,
    #[arg(skip)]
    pub generator: Option<PathBuf>,
    #[arg(skip)]
    pub generator_args: Option<Words>,
    #[arg(skip)]
    pub reference: Option<PathBuf>,
    #[arg(skip)]
    pub validator: Option<PathBuf>,
    #[arg(skip)]
    pub validator_args: Option<Words>,
    #[arg(skip)]
    pub solution: Option<PathBuf>,
    #[arg(skip)]
    pub url: Option<String>,
    #[arg(skip)]
    pub language: Option<String>,
    #[arg(skip)]
    pub groups: BTreeMap<String, GroupSettings>,
    #[arg(skip)]
    #[serde(skip)]
    pub extras: Option<Extras>,
    // These two are read here so that a mistake is named with its line. What counts is the layer's tables.
    #[arg(skip)]
    pub languages: BTreeMap<String, Language>,
    #[arg(skip)]
    pub judges: BTreeMap<String, Judge>,
}

impl Values {
    pub fn validate(&self) -> Result<()> {
        ensure!(
            !(self.tolerance.is_some() && self.matches_by_layout()),
            "a tolerance compares tokens, so `match` cannot be `lines` or `exact` beside it"
        );
        Ok(())
    }

    /// Whether it says how an output is compared with its answer.
    pub fn sets_matching(&self) -> bool {
        self.mode.is_some() || self.tolerance.is_some() || self.ignore_case == Some(true)
    }

    pub fn has_referee(&self) -> bool {
        self.checker.is_some() || self.interactor.is_some()
    }

    pub(super) fn matches_by_layout(&self) -> bool {
        self.mode.is_some_and(|mode| mode != Match::Tokens)
    }

    /// Makes the paths that a file in `folder` gave lead there from the working folder.
    pub(super) fn anchor(&mut self, folder: &Path) {
        let paths = [
            &mut self.checker,
            &mut self.interactor,
            &mut self.grader,
            &mut self.generator,
            &mut self.reference,
            &mut self.validator,
            &mut self.solution,
        ];
        for path in paths.into_iter().flatten() {
            *path = files::normalize(&folder.join(files::with_home(path)));
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    #[default]
    Testlib,
    Kattis,
}

/// One `[groups.NAME]` table.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GroupSettings {
    pub points: Option<Points>,
}

/// The name of a file in a program's working folder, which cannot lead out of it.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(try_from = "String")]
pub struct FileName(String);

impl FileName {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for FileName {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let is_plain = |c: char| !c.is_control() && !r"/\:".contains(c);
        if matches!(name, "" | "." | "..") || name.len() > 200 || !name.chars().all(is_plain) {
            return Err("expected a plain file name such as sort.in, with no folder in it");
        }
        Ok(Self(name.into()))
    }
}

impl TryFrom<String> for FileName {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        name.parse()
    }
}

impl Display for FileName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&text::escape(&self.0))
    }
}
