//! Test cases. `find` and `layout` turn a folder's files into `Cases`, and `Writer` saves new ones.

pub mod find;
mod group;
pub mod layout;
mod merge;
pub mod names;
pub mod role;
mod temporary;
#[cfg(test)]
mod tests;
mod words;
mod writer;

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use xxhash_rust::xxh3::Xxh3Default;

pub use self::group::{Aggregation, Group, Member};
pub use self::merge::{Change, InputIndex, Merged, find_duplicate};
pub use self::temporary::{TemporaryCase, TemporaryCases};
pub use self::writer::Writer;
use crate::base::{Decoding, Note, Size, files, text};
use crate::check::Rules;

#[derive(Clone, Debug)]
pub struct Case {
    pub name: String,
    pub input: CaseFile,
    pub answer: Option<CaseFile>,
    /// Where a stored case that has no answer expects one.
    pub missing_answer: Option<PathBuf>,
    /// It has no answer on purpose, and passes if the solution stays within the limits.
    pub limits_only: bool,
    pub options: Arc<CaseOptions>,
}

impl Case {
    pub fn new(name: String, input: CaseFile, answer: Option<CaseFile>) -> Self {
        Self {
            name,
            input,
            answer,
            missing_answer: None,
            limits_only: false,
            options: Arc::default(),
        }
    }

    pub fn files(&self) -> impl Iterator<Item = &CaseFile> {
        std::iter::once(&self.input).chain(&self.answer)
    }
}

/// How one case is judged, where a package or a group says more than the problem's settings.
#[derive(Clone, Debug, Default)]
pub struct CaseOptions {
    pub rules: Option<Rules>,
    pub referee_args: Option<Vec<String>>,
    /// The most points that a checker can give for the case.
    pub points: Option<f64>,
    pub score_rule: ScoreRule,
    /// Without an answer it is not judged, even by a checker.
    pub needs_answer: bool,
    /// Its package lists it, but its input was not generated.
    pub is_missing: bool,
}

/// How the score that a Kattis validator gives is used.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum ScoreRule {
    #[default]
    AsGiven,
    Ignored,
    /// A score above the maximum is an error of the validator.
    Bounded,
    /// An accepted output earns this if the validator gives no score.
    Otherwise(f64),
}

/// The input or the answer of a case.
#[derive(Clone, Debug)]
pub struct CaseFile {
    pub path: PathBuf,
    pub decoding: Decoding,
}

impl CaseFile {
    pub fn new(path: impl Into<PathBuf>, decoding: Decoding) -> Self {
        Self {
            path: path.into(),
            decoding,
        }
    }

    /// A file that is already decoded, or that a program wrote.
    pub fn raw(path: impl Into<PathBuf>) -> Self {
        Self::new(path, Decoding::Raw)
    }

    pub fn open(&self) -> Result<Box<dyn Read>> {
        Ok(self.decoding.apply(fs_err::File::open(&self.path)?))
    }

    /// Returns a temporary copy for a program's stdin. The program can seek in it or map it, as on a judge, and
    /// cannot change the stored case by reopening it.
    pub fn copy(&self) -> Result<File> {
        let failure = || format!("cannot copy {} into the temporary folder", text::path(&self.path));
        files::temporary_copy(self.open()?).with_context(failure)
    }

    /// Reads at most `limit` bytes from its start.
    pub fn read(&self, limit: Size) -> Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(self.size().min(limit).0 as usize);
        self.open()?.take(limit.0).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// Returns None if it is over `limit`, or is not UTF-8.
    pub fn text(&self, limit: Size) -> Result<Option<String>> {
        if self.size() > limit {
            return Ok(None);
        }
        Ok(String::from_utf8(self.read(Size(u64::MAX))?).ok())
    }

    /// A hash of the decoded content.
    pub fn digest(&self) -> Result<u128> {
        let mut hasher = Xxh3Default::new();
        io::copy(&mut self.open()?, &mut hasher)?;
        Ok(hasher.digest128())
    }

    /// Its size on disk, before decoding.
    pub fn size(&self) -> Size {
        files::size(&self.path)
    }
}

#[derive(Default)]
pub struct Cases {
    /// The folder that they were found in. If there are several, the first.
    pub folder: PathBuf,
    pub list: Vec<Case>,
    pub groups: Vec<Group>,
    /// How many files look like part of a case, but are in none. `notes` names them.
    pub unjudged: usize,
    pub notes: Vec<Note>,
}

impl Cases {
    pub fn sort(&mut self) {
        self.list.sort_by_cached_key(|case| names::natural_order(&case.name));
    }

    /// Keeps, for each pattern, the case of that name, or else those whose name contains it.
    pub fn keep_only(&mut self, patterns: &[String]) -> Result<()> {
        let mut selected = HashSet::new();
        for pattern in patterns {
            let mut found = self.names_where(|name| name == pattern);
            if found.is_empty() {
                found = self.names_where(|name| name.contains(pattern));
            }
            if found.is_empty() {
                let nearest = text::nearest(pattern, self.list.iter().map(|case| case.name.as_str()));
                bail!(
                    "no case matches `{pattern}`; the nearest is `{}`",
                    nearest.unwrap_or_default()
                );
            }
            selected.extend(found);
        }
        self.list
            .retain(|case| patterns.is_empty() || selected.contains(&case.name));
        Ok(())
    }

    /// Returns the case of this name, or else the only one whose name contains it.
    pub fn into_one(mut self, name: &str) -> Result<Case> {
        self.keep_only(&[name.into()])?;
        if let [first, second, ..] = &self.list[..] {
            bail!(
                "`{name}` matches {} cases, such as `{}` and `{}`\ngive the whole name of one",
                self.list.len(),
                first.name,
                second.name
            );
        }
        Ok(self.list.remove(0))
    }

    /// A name also matches in the escaped form that the report shows.
    fn names_where(&self, matches: impl Fn(&str) -> bool) -> Vec<String> {
        let names = self.list.iter().map(|case| &case.name);
        names
            .filter(|name| matches(name) || matches(&text::escape(name)))
            .cloned()
            .collect()
    }
}
