//! Finds the cases under a folder, pairs inputs with answers, and puts them in order.

mod file;
mod groups;
pub mod layout;
pub mod merge;
pub mod names;
mod selection;
pub mod store;
mod survey;
pub mod writer;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail};
pub use file::{CaseFile, Decoding};
pub use groups::{Aggregation, Group, Share};
use layout::{Files, Layout};

use crate::base::{Notes, files, text};
use crate::check::Rules;

#[derive(Clone, Debug)]
pub struct Case {
    pub name: String,
    pub input: CaseFile,
    pub answer: Option<CaseFile>,
    pub terms: Arc<Terms>,
}

impl Case {
    pub fn new(name: String, input: CaseFile, answer: Option<CaseFile>) -> Self {
        Self {
            name,
            input,
            answer,
            terms: Arc::default(),
        }
    }

    pub fn files(&self) -> impl Iterator<Item = &CaseFile> {
        std::iter::once(&self.input).chain(&self.answer)
    }
}

/// How a package judges some of its cases otherwise than the problem's settings say.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Terms {
    pub rules: Option<Rules>,
    pub referee_args: Option<Vec<String>>,
    /// The most that a checker can give for the case.
    pub points: Option<f64>,
    /// Without an answer it is not judged, even by a checker.
    pub needs_answer: bool,
    pub share: Option<Share>,
}

#[derive(Default)]
pub struct Cases {
    /// Where they were found.
    pub folder: PathBuf,
    pub list: Vec<Case>,
    /// How many files look like part of a case, and are in none.
    pub unjudged: usize,
    /// Where each input without an answer would have it.
    answer_places: HashMap<PathBuf, PathBuf>,
}

impl Cases {
    /// A folder that does not exist has no cases.
    pub fn find(folder: &Path, decoding: Decoding, notes: &Notes) -> Result<Self> {
        Self::find_where(folder, decoding, notes, |_| true)
    }

    /// As if the folder held only the files that `keep` accepts. It gets their paths below the folder.
    pub fn find_where(folder: &Path, decoding: Decoding, notes: &Notes, keep: impl Fn(&Path) -> bool) -> Result<Self> {
        Self::from_layout(folder, survey::survey(folder, keep)?, decoding, notes)
    }

    /// The numbered and `sample*` pairs right in a folder of sources. Others are a program's own files.
    pub fn find_loose(folder: &Path, decoding: Decoding) -> Result<Self> {
        let mut paths = files::list(folder);
        paths.retain(|path| path.is_file());
        let file_names = paths.iter().filter_map(|path| path.file_name());
        let mut layout = Layout::of(file_names.map(PathBuf::from).collect());
        layout.lookalikes.clear();
        layout
            .named
            .retain(|name, files| is_numbered_or_sample(name) && files.is_whole());
        // Beside `1.in`, a bare `1` is what `1.cpp` was compiled to.
        for files in layout.named.values_mut().filter(|files| files.inputs.len() > 1) {
            files.inputs.retain(|input| input.extension().is_some());
        }
        Self::from_layout(folder, layout, decoding, &Notes::default())
    }

    fn from_layout(folder: &Path, layout: Layout, decoding: Decoding, notes: &Notes) -> Result<Self> {
        let mut cases = Self {
            folder: folder.into(),
            ..Self::default()
        };
        for (name, files) in layout.named {
            cases.add(name, &files, decoding, notes)?;
        }
        for path in layout.lookalikes {
            let advice = if layout::is_packed(&path) {
                "unpack it"
            } else {
                "name cases NAME.in and NAME.out"
            };
            let path = text::path(folder.join(path));
            notes.warn(format!("{path} looks like a case, but is not used: {advice}"));
            cases.unjudged += 1;
        }
        cases.sort();
        Ok(cases)
    }

    fn add(&mut self, name: String, files: &Files, decoding: Decoding, notes: &Notes) -> Result<()> {
        let in_folder = |paths: &[PathBuf]| -> Vec<CaseFile> {
            paths.iter().map(|path| decoding.file(self.folder.join(path))).collect()
        };
        let mut inputs = in_folder(&files.inputs);
        let mut answers = in_folder(&files.answers);
        let spare_answers = in_folder(&files.spare_answers);

        if let [first, second, ..] = &inputs[..] {
            bail!("two inputs for {}\nrename or remove one", both(&name, first, second));
        }
        let Some(input) = inputs.pop() else {
            for answer in answers {
                self.unjudged += 1;
                notes.warn(format!("{} has no input, so it is not used", text::path(answer.path)));
            }
            return Ok(());
        };

        let answer = answers.pop();
        if let Some(answer) = &answer {
            require_agreement(&name, answer, &answers)?;
            warn_of_disagreement(answer, &spare_answers, notes);
        } else if let Some(place) = files.answer_place() {
            self.answer_places.insert(input.path.clone(), self.folder.join(place));
        }
        self.list.push(Case::new(name, input, answer));
        Ok(())
    }

    pub fn extend(&mut self, more: Vec<Case>) {
        self.list.extend(more);
        self.sort();
    }

    fn sort(&mut self) {
        self.list.sort_by_cached_key(|case| selection::natural_key(&case.name));
    }

    /// Where the answer of a case that has none belongs.
    pub fn answer_place(&self, case: &Case) -> PathBuf {
        let input = &case.input.path;
        let known = self.answer_places.get(input).cloned();
        known.unwrap_or_else(|| layout::plain::answer_place(input))
    }

    /// Keeps, for each text, the case of that name, or else those whose name contains it.
    pub fn keep_only(&mut self, texts: &[String]) -> Result<()> {
        if !texts.is_empty() {
            let mut is_picked = selection::picked(&self.list, texts)?.into_iter();
            self.list.retain(|_| is_picked.next() == Some(true));
        }
        Ok(())
    }
}

/// `2` and `test-2` are, but `milk2` is a problem's name.
fn is_numbered_or_sample(name: &str) -> bool {
    const LABELS: [&str; 5] = ["", "case", "example", "test", "testcase"];
    let name = name.to_lowercase();
    let before_number = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let label = before_number.trim_end_matches(['-', '_', '.', ' ']);
    (before_number != name && LABELS.contains(&label)) || name.starts_with("sample")
}

fn require_agreement(name: &str, answer: &CaseFile, others: &[CaseFile]) -> Result<()> {
    for other in others {
        if other.digest()? == answer.digest()? {
            continue;
        }
        let is_output = |file: &&CaseFile| files::name(&file.path).to_lowercase().contains(".out");
        let outputs: Vec<&CaseFile> = [other, answer].into_iter().filter(is_output).collect();
        let advice = match outputs[..] {
            [output] => format!(
                "{} is likely stale: other tools save a program's output under that name\n\
                 if so, remove it; else remove the wrong one",
                text::path(&output.path)
            ),
            _ => "remove the wrong one".into(),
        };
        bail!("two different answers for {}\n{advice}", both(name, other, answer));
    }
    Ok(())
}

fn warn_of_disagreement(answer: &CaseFile, spares: &[CaseFile], notes: &Notes) {
    for spare in spares {
        if spare.digest().ok() != answer.digest().ok() {
            let spare = text::path(&spare.path);
            let answer = text::path(&answer.path);
            notes.warn(format!(
                "{spare} is not used: it differs from {answer}, which is taken as the answer"
            ));
        }
    }
}

fn both(name: &str, first: &CaseFile, second: &CaseFile) -> String {
    let first = text::path(&first.path);
    let second = text::path(&second.path);
    format!("case {}: {first} and {second}", text::escape(name))
}
