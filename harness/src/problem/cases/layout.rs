//! Tells from their paths alone which files make up which case.
//!
//! A path can be read in several ways, each of which gives it a side and a key. An input and an answer with one key
//! are a case, and the surest readings go first:
//!
//! | Reading | Key | Pairs |
//! |---|---|---|
//! | Plain | The name that the path tells by itself | `1.in` and `out/1.txt` |
//! | Mirrored | The path with blanks for some of its words | `in1.txt` and `ans1.txt` |
//! | Bare | The path without its words | `1.txt` and `1.expected` |

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::words::{self, ANSWER_WORDS, Mark, Side};
use crate::base::files;

const SEPARATORS: [char; 4] = ['.', '_', '-', ' '];
/// Of a path's words on one side, only so many of the last may differ from its partner's.
const MOST_BLANKS: usize = 4;
const BLANK: &str = "\0";

/// All its paths start below the cases folder.
#[derive(Debug, Default, PartialEq)]
pub struct Layout {
    pub named: BTreeMap<String, Files>,
    /// Part of no case, yet too like one to pass over in silence.
    pub lookalikes: Vec<PathBuf>,
}

/// The files that go by one name.
#[derive(Debug, Default, PartialEq)]
pub struct Files {
    pub inputs: Vec<PathBuf>,
    /// They must agree.
    pub answers: Vec<PathBuf>,
    /// These would be its answer too, by a less sure reading.
    pub spare_answers: Vec<PathBuf>,
    /// For an input without an answer: where the inputs like it have theirs.
    usual_answer_place: Option<PathBuf>,
}

impl Files {
    pub fn all(&self) -> impl Iterator<Item = &PathBuf> {
        self.inputs.iter().chain(&self.answers).chain(&self.spare_answers)
    }

    pub fn is_whole(&self) -> bool {
        !self.inputs.is_empty() && !self.answers.is_empty()
    }

    /// A name that says "answer" beats one that says "output", which may be what the solution itself printed.
    pub fn answer(&self) -> Option<&PathBuf> {
        let usual = self.answers.last()?;
        if self.spare_answers.is_empty() {
            return Some(usual);
        }
        let says_answer = |path: &PathBuf| {
            let count = |path| {
                Marked::new(path)
                    .marks
                    .iter()
                    .filter(|it| it.word == "a" || ANSWER_WORDS.contains(&it.word))
                    .count()
            };
            count(path) > self.inputs.first().map_or(0, |input| count(input))
        };
        self.answers
            .iter()
            .chain(&self.spare_answers)
            .find(|path| says_answer(path))
            .or(Some(usual))
    }

    /// Where an answer that is missing belongs.
    pub fn answer_place(&self) -> Option<PathBuf> {
        let input = self.inputs.first()?;
        Some(
            self.usual_answer_place
                .clone()
                .unwrap_or_else(|| words::plain_answer_place(input)),
        )
    }
}

impl Layout {
    pub fn of(mut paths: Vec<PathBuf>) -> Self {
        paths.sort_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
        let mut pairing = Pairing {
            case_of: vec![None; paths.len()],
            paths: &paths,
            cases: Vec::new(),
        };
        pairing.pair(plain_readings(&paths), Partners::All);
        // Most folders have only plain names, and need not pay for the rest.
        if pairing
            .free()
            .any(|file| !words::is_no_data(&paths[file]) || plain_name(&paths[file]).is_some())
        {
            let marked: Vec<Marked> = paths.iter().map(|path| Marked::new(path)).collect();
            pairing.pair(mirrored_readings(&marked), Partners::One);
            pairing.add_unanswered(&marked);
            pairing.pair(pairing.bare_readings(&marked), Partners::One);
        }
        pairing.finish()
    }
}

/// One way to read a path.
#[derive(Clone, Default)]
struct Reading {
    /// Lower is surer: `a_in.inp` goes with `a_in.out` rather than with `a_out.inp` or `a_out.out`.
    doubt: (usize, usize),
    key: String,
    /// Among the answers of one key, lower is surer.
    rank: usize,
    is_answer: bool,
    file: usize,
    /// The indices of the marks that the key leaves out.
    blanks: Vec<usize>,
}

/// How many inputs and answers of one key make a case.
#[derive(Clone, Copy, PartialEq)]
enum Partners {
    All,
    One,
}

struct Pairing<'a> {
    paths: &'a [PathBuf],
    /// For each file, its index in `cases`. No file is in two.
    case_of: Vec<Option<usize>>,
    cases: Vec<Unnamed>,
}

#[derive(Default)]
struct Unnamed {
    files: Files,
    /// The marks in which its input and its answer differ.
    blanks: Vec<usize>,
}

impl Pairing<'_> {
    fn free(&self) -> impl Iterator<Item = usize> + use<> {
        let free = (0..self.paths.len()).filter(|&file| self.case_of[file].is_none());
        free.collect::<Vec<_>>().into_iter()
    }

    /// Makes cases of the free files that share a key. Answers that are then left over are spares.
    fn pair(&mut self, mut readings: Vec<Reading>, partners: Partners) {
        readings.sort_by(|a, b| (a.doubt, &a.key, a.rank).cmp(&(b.doubt, &b.key, b.rank)));
        let groups = || readings.chunk_by(|a, b| a.key == b.key);
        for group in groups() {
            let free = group.iter().filter(|reading| self.case_of[reading.file].is_none());
            let (answers, inputs): (Vec<&Reading>, Vec<&Reading>) = free.partition(|reading| reading.is_answer);
            let size = if partners == Partners::All { group.len() } else { 1 };
            for (inputs, answers) in inputs.chunks(size).zip(answers.chunks(size)) {
                let files = Files {
                    inputs: self.take(inputs),
                    answers: self.take(answers),
                    ..Files::default()
                };
                self.cases.push(Unnamed {
                    files,
                    blanks: inputs[0].blanks.clone(),
                });
            }
        }
        for group in groups() {
            let mut inputs = group.iter().filter(|reading| !reading.is_answer);
            let Some(case) = inputs.find_map(|input| self.case_with_input(input.file)) else {
                continue;
            };
            for spare in group.iter().filter(|reading| reading.is_answer) {
                let path = &self.paths[spare.file];
                if self.case_of[spare.file].is_none() && plain_name(path).is_none() {
                    self.case_of[spare.file] = Some(case);
                    self.cases[case].files.spare_answers.push(path.clone());
                }
            }
        }
    }

    /// Gives files to the case that is made next.
    fn take(&mut self, readings: &[&Reading]) -> Vec<PathBuf> {
        for reading in readings {
            self.case_of[reading.file] = Some(self.cases.len());
        }
        readings
            .iter()
            .map(|reading| self.paths[reading.file].clone())
            .collect()
    }

    /// The whole case whose input this is.
    fn case_with_input(&self, file: usize) -> Option<usize> {
        self.case_of[file].filter(|&case| {
            let files = &self.cases[case].files;
            files.is_whole() && files.inputs.contains(&self.paths[file])
        })
    }

    /// A file that is named as the inputs of some pairs are is an input too, and its answer belongs where theirs do.
    fn add_unanswered(&mut self, marked: &[Marked]) {
        let mut models = HashMap::new();
        for Unnamed { files, blanks } in self.cases.iter().filter(|case| !case.blanks.is_empty()) {
            let answer = Marked::new(&files.answers[0]);
            let words: Vec<String> = blanks.iter().filter_map(|&index| answer.written(index)).collect();
            models.insert(Marked::new(&files.inputs[0]).style(), (blanks.clone(), words));
        }
        let existing: HashSet<&PathBuf> = self.paths.iter().collect();
        for file in self.free() {
            let path = &self.paths[file];
            let input = &marked[file];
            let Some((blanks, words)) = models.get(&input.style()) else {
                continue;
            };
            let place: PathBuf = input.with(blanks, words).split('/').collect();
            let is_plain_answer = matches!(words::plain_role(path), Some((_, Side::Answer)));
            // `in.txt` beside `in1.txt` is somebody's scratch file.
            let is_nameless = input.name_without(blanks).is_empty();
            if !is_plain_answer && !is_nameless && !existing.contains(&place) && path.to_str().is_some() {
                self.case_of[file] = Some(self.cases.len());
                let files = Files {
                    inputs: vec![path.clone()],
                    usual_answer_place: Some(place),
                    ..Files::default()
                };
                self.cases.push(Unnamed {
                    files,
                    blanks: blanks.clone(),
                });
            }
        }
    }

    /// An input that does not say so needs a number in its name, and a name that no plain input has. Without a number
    /// it could be anything: `a` beside `a.out`, or `notes.txt` beside `notes.out`.
    fn bare_readings(&self, marked: &[Marked]) -> Vec<Reading> {
        let mut readings = Vec::new();
        let mut plain_names = HashSet::new();
        for (file, path) in self.paths.iter().enumerate() {
            let Some(key) = plain_name(path) else { continue };
            plain_names.insert(key.clone());
            // It can gain a spare answer.
            if self.case_of[file].is_some() {
                readings.push(Reading {
                    key,
                    file,
                    ..Reading::default()
                });
            }
        }
        for file in self.free().filter(|&file| marked[file].is_data) {
            let path = &marked[file];
            let words: Vec<usize> = (0..path.marks.len())
                .filter(|&index| !path.marks[index].is_letter())
                .collect();
            let plain = words::plain_role(&self.paths[file]);
            let reading = Reading {
                key: path.name_without(&words),
                file,
                ..Reading::default()
            };
            let rank = words.iter().map(|&index| path.marks[index].doubt()).min().unwrap_or(0);
            if let Some((key, Side::Answer)) = plain.clone() {
                readings.push(Reading {
                    key,
                    rank,
                    is_answer: true,
                    ..reading.clone()
                });
            }
            let is_numbered = files::name(&self.paths[file]).contains(|c: char| c.is_ascii_digit());
            if !words.is_empty() && words.iter().all(|&index| path.marks[index].side == Side::Answer) {
                readings.push(Reading {
                    rank,
                    is_answer: true,
                    ..reading
                });
            } else if words.is_empty() && is_numbered && plain.is_none() && !plain_names.contains(&reading.key) {
                readings.push(reading);
            }
        }
        readings
    }

    /// Plain names are given out first, and need no partner; then those that leave out no word.
    fn finish(self) -> Layout {
        let mut layout = Layout::default();
        let free = self.free();
        let (plain, mut others): (Vec<_>, Vec<_>) = self
            .cases
            .into_iter()
            .partition(|case| plain_name(&case.files.inputs[0]).is_some());
        for case in plain {
            match layout.named.entry(case.wished_name()) {
                Entry::Vacant(entry) => drop(entry.insert(case.files)),
                Entry::Occupied(mut entry) => {
                    entry.get_mut().inputs.extend(case.files.inputs);
                    entry
                        .get_mut()
                        .spare_answers
                        .extend(case.files.answers.into_iter().chain(case.files.spare_answers));
                }
            }
        }
        for path in free.map(|file| self.paths[file].clone()) {
            match words::plain_role(&path) {
                Some((name, Side::Input)) => layout.named.entry(name).or_default().inputs.push(path),
                Some((name, Side::Answer)) => layout.named.entry(name).or_default().answers.push(path),
                None if words::is_lookalike(&path) => layout.lookalikes.push(path),
                None => {}
            }
        }
        others.sort_by_key(|case| !case.blanks.is_empty());
        for case in others {
            let mut name = case.wished_name();
            if name.is_empty() || layout.named.contains_key(&name) {
                name = files::to_slash(&case.files.inputs[0]);
            }
            while layout.named.contains_key(&name) {
                name.push('+');
            }
            layout.named.insert(name, case.files);
        }
        layout
    }
}

impl Unnamed {
    fn wished_name(&self) -> String {
        let input = &self.files.inputs[0];
        plain_name(input).unwrap_or_else(|| Marked::new(input).name_without(&self.blanks))
    }
}

/// The case whose input this is by its name alone.
fn plain_name(path: &Path) -> Option<String> {
    let (name, side) = words::plain_role(path)?;
    (side == Side::Input).then_some(name)
}

fn plain_readings(paths: &[PathBuf]) -> Vec<Reading> {
    let reading = |(file, path): (usize, &PathBuf)| {
        let (key, side) = words::plain_role(path)?;
        Some(Reading {
            key,
            is_answer: side == Side::Answer,
            file,
            ..Reading::default()
        })
    };
    paths.iter().enumerate().filter_map(reading).collect()
}

/// One for each choice among a path's marks of one side.
fn mirrored_readings(marked: &[Marked]) -> Vec<Reading> {
    let texts: HashSet<&str> = marked.iter().map(|path| path.text.as_str()).collect();
    let mut readings = Vec::new();
    for (file, path) in marked.iter().enumerate().filter(|(_, path)| path.is_data) {
        for side in [Side::Input, Side::Answer] {
            let may_differ = |&index: &usize| path.marks[index].side == side && !path.is_a_mere_letter(index, &texts);
            let mut choices = vec![Vec::new()];
            for index in (0..path.marks.len()).rev().filter(may_differ).take(MOST_BLANKS) {
                let with_it: Vec<Vec<usize>> = choices.iter().map(|others| [&[index], &others[..]].concat()).collect();
                choices.extend(with_it);
            }
            for blanks in choices {
                let Some(&last) = blanks.last() else { continue };
                readings.push(Reading {
                    doubt: (path.marks.len() - 1 - last, blanks.len()),
                    key: path.frame(&blanks),
                    rank: path.marks[last].doubt(),
                    is_answer: side == Side::Answer,
                    file,
                    blanks,
                });
            }
        }
    }
    readings
}

/// A path with the places where it says "input" or "answer".
struct Marked {
    /// With `/` between its parts.
    text: String,
    marks: Vec<Mark>,
    /// False for a program, a document or the like.
    is_data: bool,
}

impl Marked {
    fn new(path: &Path) -> Self {
        let text = files::to_slash(path);
        let is_data = !words::is_no_data(path) || words::plain_role(path).is_some();
        let marks = if is_data { words::marks(&text) } else { Vec::new() };
        Self { text, marks, is_data }
    }

    fn written(&self, index: usize) -> Option<String> {
        Some(self.text[self.marks.get(index)?.range.clone()].into())
    }

    /// The path with other words in place of some marks.
    fn with(&self, indices: &[usize], words: &[impl AsRef<str>]) -> String {
        let mut text = self.text.clone();
        for (&index, word) in indices.iter().zip(words).rev() {
            text.replace_range(self.marks[index].range.clone(), word.as_ref());
        }
        text
    }

    /// What the two paths of a pair share. A letter pairs only with a letter, and Notepad's `.txt` does not count.
    fn frame(&self, blanks: &[usize]) -> String {
        let all: Vec<usize> = (0..self.marks.len()).collect();
        let in_frame = |(index, mark): (usize, &Mark)| match (blanks.contains(&index), mark.is_letter()) {
            (false, _) => format!("\x01{}", mark.word),
            (true, false) => BLANK.into(),
            (true, true) => BLANK.repeat(2),
        };
        let frame = self.with(&all, &Vec::from_iter(self.marks.iter().enumerate().map(in_frame)));
        words::without_suffix(&frame, ".txt").unwrap_or(&frame).into()
    }

    /// `paint.1` for `paint.in.1`. It is empty for `input.txt`.
    fn name_without(&self, blanks: &[usize]) -> String {
        let blanked = self.with(blanks, &vec![BLANK; blanks.len()]);
        let stem = [".txt", ".dat"]
            .iter()
            .find_map(|extension| words::without_suffix(&blanked, extension));
        let parts: Vec<String> = stem
            .unwrap_or(&blanked)
            .split('/')
            .map(close_blanks)
            .filter(|part| !part.is_empty())
            .collect();
        parts.join("/")
    }

    /// What inputs that are kept alike have in common: their marks, and their extension unless it counts them.
    fn style(&self) -> (Vec<&'static str>, String) {
        let extension = files::extension(self.text.as_ref())
            .chars()
            .take_while(|c| !c.is_ascii_digit());
        (
            self.marks.iter().map(|mark| mark.word).collect(),
            extension.collect::<String>().to_ascii_lowercase(),
        )
    }

    /// Whether an `i` or an `o` is only one of the letters that number some files or folders.
    fn is_a_mere_letter(&self, index: usize, others: &HashSet<&str>) -> bool {
        let mark = &self.marks[index];
        let letter_before = || char::from(self.text.as_bytes()[mark.range.start] - 1).to_string();
        mark.is_letter()
            && match mark.side {
                Side::Input => others.contains(self.with(&[index], &[letter_before()]).as_str()),
                Side::Answer => plain_name(self.text.as_ref()).is_some(),
            }
    }
}

/// Takes out each blank, and a separator that it leaves doubled or at an end.
fn close_blanks(part: &str) -> String {
    let mut pieces = part.split(BLANK);
    let mut closed = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        if closed.is_empty() {
            closed.push_str(piece.trim_start_matches(SEPARATORS));
        } else if piece.is_empty() || piece.starts_with(SEPARATORS) {
            closed = format!("{}{piece}", closed.trim_end_matches(SEPARATORS));
        } else {
            closed.push_str(piece);
        }
    }
    closed
}
