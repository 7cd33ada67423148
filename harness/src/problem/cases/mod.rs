//! Finds the cases under a folder, pairs inputs with answers, and puts them in order. `store` saves new ones.

pub mod layout;
pub mod merge;
pub mod store;
#[cfg(test)]
mod tests;
mod words;

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use walkdir::WalkDir;

use self::layout::Layout;
use super::CASES;
use crate::base::files::cannot;
use crate::base::{Decoding, Notes, Size, files, text};
use crate::check::Rules;

#[derive(Clone, Debug)]
pub struct Case {
    pub name: String,
    pub input: CaseFile,
    pub answer: Option<CaseFile>,
    pub options: Arc<CaseOptions>,
}

impl Case {
    pub fn new(name: String, input: CaseFile, answer: Option<CaseFile>) -> Self {
        Self {
            name,
            input,
            answer,
            options: Arc::default(),
        }
    }

    /// It then passes within the limits.
    pub fn leave_unanswered(&mut self) {
        Arc::make_mut(&mut self.options).limits_only = true;
    }

    pub fn files(&self) -> impl Iterator<Item = &CaseFile> {
        std::iter::once(&self.input).chain(&self.answer)
    }
}

/// One file of a case, which knows how it is read.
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

    /// One that has been decoded already, or that a program wrote.
    pub fn raw(path: impl Into<PathBuf>) -> Self {
        Self::new(path, Decoding::Raw)
    }

    pub fn open(&self) -> Result<Box<dyn Read>> {
        let decoded = File::open(&self.path).map(|file| self.decoding.apply(file));
        decoded.with_context(cannot("read", &self.path))
    }

    /// The content as a file, which a program may seek in or map, as on a judge. It is a copy, since a program can
    /// open its stdin anew, and write to it.
    pub fn copy(&self) -> Result<File> {
        let failure = || format!("cannot copy {} into the temporary folder", text::path(&self.path));
        files::temporary_copy(self.open()?).with_context(failure)
    }

    /// Its first bytes, up to `most`.
    pub fn read(&self, most: Size) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.open()?
            .take(most.0)
            .read_to_end(&mut bytes)
            .with_context(cannot("read", &self.path))?;
        Ok(bytes)
    }

    /// None if it is over `most`, or is not UTF-8.
    pub fn text(&self, most: Size) -> Result<Option<String>> {
        if self.size() > most {
            return Ok(None);
        }
        Ok(String::from_utf8(self.read(Size(u64::MAX))?).ok())
    }

    /// Tells contents apart, however they were saved.
    pub fn digest(&self) -> Result<u128> {
        let mut hasher = xxhash_rust::xxh3::Xxh3Default::new();
        std::io::copy(&mut self.open()?, &mut hasher)?;
        Ok(hasher.digest128())
    }

    /// As it is stored.
    pub fn size(&self) -> Size {
        files::size(&self.path)
    }
}

/// How a case is judged and scored, beyond what the problem's settings say.
#[derive(Clone, Debug, Default)]
pub struct CaseOptions {
    pub rules: Option<Rules>,
    pub referee_args: Option<Vec<String>>,
    /// The most that a checker can give for the case.
    pub points: Option<f64>,
    pub score_rule: ScoreRule,
    /// An index into `Cases::groups`.
    pub group: Option<usize>,
    /// What it adds to a group that sums its cases.
    pub worth: f64,
    /// Without an answer it is not judged, even by a checker.
    pub needs_answer: bool,
    /// It has no answer on purpose, and tests only the limits.
    pub limits_only: bool,
    /// Its package names it, but it was not generated.
    pub is_missing: bool,
}

/// What becomes of the score that a Kattis validator gives.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum ScoreRule {
    #[default]
    AsGiven,
    Ignored,
    /// One above the maximum is the validator's fault.
    Bounded,
    /// Where it gives none, an accepted output earns this.
    Otherwise(f64),
}

/// Cases that are reported, and scored, together.
#[derive(Clone, Debug, Default)]
pub struct Group {
    pub name: String,
    pub points: Option<f64>,
    pub aggregation: Aggregation,
    /// The groups that must pass for this one to earn anything.
    pub requires: Vec<String>,
    /// The groups in which a rejected case ends the judging before this one.
    pub follows: Vec<String>,
    /// How many cases it has, judged or not.
    pub size: usize,
}

/// How a group's points follow from its cases.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Aggregation {
    /// It earns the share that its worst case does.
    #[default]
    Worst,
    /// Each case earns its own worth.
    Sum,
    /// The same, up to the first case that is rejected.
    SumUntilRejected,
}

#[derive(Default)]
pub struct Cases {
    /// Where they were found.
    pub folder: PathBuf,
    pub list: Vec<Case>,
    pub groups: Vec<Group>,
    /// How many files look like part of a case, and are in none.
    pub unjudged: usize,
    /// Where each input without an answer would have it.
    answer_places: HashMap<PathBuf, PathBuf>,
}

impl From<Case> for Cases {
    fn from(case: Case) -> Self {
        Self {
            folder: CASES.into(),
            list: vec![case],
            ..Self::default()
        }
    }
}

impl Cases {
    /// A folder that does not exist has no cases.
    pub fn find(folder: &Path, decoding: Decoding, notes: &Notes) -> Result<Self> {
        Self::find_where(folder, decoding, notes, |_| true)
    }

    /// As if the folder held only the files that `keep` accepts. It gets their paths below the folder.
    pub fn find_where(folder: &Path, decoding: Decoding, notes: &Notes, keep: impl Fn(&Path) -> bool) -> Result<Self> {
        Self::from_layout(folder, survey(folder, keep)?, decoding, notes)
    }

    /// The numbered and `sample*` pairs right in a folder of sources. Others are a program's own files.
    pub fn find_loose(folder: &Path, decoding: Decoding) -> Result<Self> {
        let paths = files::list(folder).into_iter().filter(|path| path.is_file());
        let mut layout = Layout::of(paths.filter_map(|path| path.file_name().map(PathBuf::from)).collect());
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
        let usual_terms = Arc::<CaseOptions>::default();
        for (name, files) in layout.named {
            let in_folder = |path: &PathBuf| CaseFile::new(folder.join(path), decoding);
            let input = match &files.inputs[..] {
                [input] => input,
                [first, second, ..] => bail!(
                    "two inputs for {}\nrename or remove one",
                    both(&name, &in_folder(first), &in_folder(second))
                ),
                [] => {
                    for answer in &files.answers {
                        notes.warn(format!(
                            "{} has no input, so it is not used",
                            text::path(folder.join(answer))
                        ));
                    }
                    cases.unjudged += files.answers.len();
                    continue;
                }
            };
            require_agreement(&name, &Vec::from_iter(files.answers.iter().map(in_folder)))?;
            let answer = files.answer().map(in_folder);
            if let Some(answer) = &answer {
                warn_of_disagreement(
                    answer,
                    files.answers.iter().chain(&files.spare_answers).map(in_folder),
                    notes,
                );
            } else if let Some(place) = files.answer_place() {
                cases.answer_places.insert(folder.join(input), folder.join(place));
            }
            cases.list.push(Case {
                name,
                input: in_folder(input),
                answer,
                options: usual_terms.clone(),
            });
        }
        for path in layout.lookalikes {
            let advice = if words::is_packed(&path) {
                "unpack it"
            } else {
                "name cases NAME.in and NAME.out"
            };
            notes.warn(format!(
                "{} looks like a case, but is not used: {advice}",
                text::path(folder.join(path))
            ));
            cases.unjudged += 1;
        }
        cases.sort();
        Ok(cases)
    }

    pub fn sort(&mut self) {
        self.list.sort_by_cached_key(|case| natural_key(&case.name));
    }

    /// Where the answer of a case that has none belongs.
    pub fn answer_place(&self, case: &Case) -> PathBuf {
        let input = &case.input.path;
        self.answer_places
            .get(input)
            .cloned()
            .unwrap_or_else(|| words::plain_answer_place(input))
    }

    /// Keeps, for each text, the case of that name, or else those whose name contains it.
    pub fn keep_only(&mut self, texts: &[String]) -> Result<()> {
        let mut picked = HashSet::new();
        for wanted in texts {
            let mut found = self.names_where(|name| name == wanted);
            if found.is_empty() {
                found = self.names_where(|name| name.contains(wanted));
            }
            if found.is_empty() {
                let nearest = text::nearest(wanted, self.list.iter().map(|case| case.name.as_str()));
                bail!(
                    "no case matches `{}`; the nearest is `{}`",
                    text::escape(wanted),
                    text::escape(nearest.unwrap_or_default())
                );
            }
            picked.extend(found);
        }
        self.list.retain(|case| texts.is_empty() || picked.contains(&case.name));
        Ok(())
    }

    /// The case of this name, or else the only one whose name contains it.
    pub fn into_one(mut self, name: &str) -> Result<Case> {
        self.keep_only(&[name.into()])?;
        if let [first, second, ..] = &self.list[..] {
            bail!(
                "`{}` matches {} cases, such as `{}` and `{}`\ngive the whole name of one",
                text::escape(name),
                self.list.len(),
                text::escape(&first.name),
                text::escape(&second.name)
            );
        }
        Ok(self.list.remove(0))
    }

    /// The report spells out odd characters, and what it shows can be typed back.
    fn names_where(&self, matches: impl Fn(&str) -> bool) -> Vec<String> {
        let names = self.list.iter().map(|case| &case.name);
        names
            .filter(|name| matches(name) || matches(&text::escape(name)))
            .cloned()
            .collect()
    }
}

/// `keep` gets each file's path below the folder. A folder that does not exist has no files.
fn survey(folder: &Path, keep: impl Fn(&Path) -> bool) -> Result<Layout> {
    let folder = files::or_current(folder);
    if folder.symlink_metadata().is_err() {
        return Ok(Layout::default());
    }
    let advice = if words::is_packed(folder) {
        "\nunpack it first"
    } else {
        ""
    };
    ensure!(folder.is_dir(), "{} is not a folder{advice}", text::path(folder));
    let is_hidden = |path: &Path| path != folder && (files::is_hidden(path) || path.ends_with("__MACOSX"));
    let entries = WalkDir::new(folder)
        .follow_links(true)
        .into_iter()
        .filter_entry(|entry| !is_hidden(entry.path()));

    let mut paths = Vec::new();
    for entry in entries {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => {
                let path = error.path().unwrap_or(folder);
                let is_unwanted = path != folder && !keep(path.strip_prefix(folder)?);
                // Emacs locks a file with a hidden link that leads nowhere.
                if is_hidden(path) || is_unwanted {
                    continue;
                }
                return Err(explain(&error, path));
            }
        };
        let path = entry.path().strip_prefix(folder)?;
        if entry.file_type().is_dir() || !keep(path) {
            continue;
        }
        if entry.file_type().is_file() {
            paths.push(path.to_owned());
        } else if words::plain_role(path).is_some() {
            files::require_regular(entry.path())?;
        }
    }
    Ok(Layout::of(paths))
}

fn explain(error: &walkdir::Error, path: &Path) -> anyhow::Error {
    let mut cause = error.io_error().map(ToString::to_string).unwrap_or_default();
    if let Some(ancestor) = error.loop_ancestor() {
        cause = format!("it is a link that loops back to {}", text::path(ancestor));
    } else if path.is_symlink() {
        cause = format!("it is a broken link: {cause}");
    }
    anyhow!("cannot read {}: {cause}", text::path(path))
}

/// `2` and `test-2` are, but `milk2` is a problem's name.
fn is_numbered_or_sample(name: &str) -> bool {
    const LABELS: [&str; 5] = ["", "case", "example", "test", "testcase"];
    let name = name.to_lowercase();
    let before_number = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let label = before_number.trim_end_matches(['-', '_', '.', ' ']);
    (before_number != name && LABELS.contains(&label)) || name.starts_with("sample")
}

fn require_agreement(name: &str, answers: &[CaseFile]) -> Result<()> {
    for pair in answers.windows(2) {
        if pair[0].digest()? == pair[1].digest()? {
            continue;
        }
        let outputs: Vec<&CaseFile> = pair
            .iter()
            .filter(|file| files::name(&file.path).to_lowercase().contains(".out"))
            .collect();
        let advice = match outputs[..] {
            [output] => format!(
                "{} is likely stale: other tools save a program's output under that name\n\
                 if so, remove it; else remove the wrong one",
                text::path(&output.path)
            ),
            _ => "remove the wrong one".into(),
        };
        bail!("two different answers for {}\n{advice}", both(name, &pair[0], &pair[1]));
    }
    Ok(())
}

fn warn_of_disagreement(answer: &CaseFile, all: impl Iterator<Item = CaseFile>, notes: &Notes) {
    for other in all.filter(|other| other.path != answer.path && other.digest().ok() != answer.digest().ok()) {
        let (other, answer) = (text::path(other.path), text::path(&answer.path));
        notes.warn(format!(
            "{other} is not used: it differs from {answer}, which is taken as the answer"
        ));
    }
}

fn both(name: &str, first: &CaseFile, second: &CaseFile) -> String {
    let first = text::path(&first.path);
    let second = text::path(&second.path);
    format!("case {}: {first} and {second}", text::escape(name))
}

/// Sorts 2 before 10: each number is preceded by its length, less any leading zeros.
fn natural_key(name: &str) -> Vec<u8> {
    let mut key = Vec::with_capacity(name.len() + 4);
    let are_digits = |a: &u8, b: &u8| a.is_ascii_digit() && b.is_ascii_digit();
    for run in name.as_bytes().chunk_by(are_digits) {
        match run[0] {
            b'0'..=b'9' => {
                let zeros = run.iter().take_while(|&&digit| digit == b'0').count();
                let digits = &run[zeros..];
                key.push(b'0');
                key.push(u8::try_from(digits.len()).unwrap_or(u8::MAX));
                key.extend(digits);
            }
            // A folder's cases stay together.
            b'/' => key.push(0),
            other => key.push(other.to_ascii_lowercase()),
        }
    }
    key
}
