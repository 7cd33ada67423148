//! A path with its marks, and how it mirrors another.

use std::path::{Path, PathBuf};

use super::words::{
    Mark, Side, {self},
};
use super::{slashed, without_suffix};

const SEPARATORS: [char; 4] = ['.', '_', '-', ' '];

pub struct Marked<'a> {
    pub path: &'a Path,
    /// The path with `/` between its parts.
    pub text: String,
    pub marks: Vec<Mark>,
}

impl<'a> Marked<'a> {
    pub fn new(path: &'a Path) -> Self {
        let text = slashed(path);
        let marks = words::marks(&text);
        Self { path, text, marks }
    }

    /// The marks that are more than a letter, each with its index.
    pub fn words(&self) -> impl Iterator<Item = (usize, &Mark)> {
        self.marks.iter().enumerate().filter(|(_, mark)| !mark.is_letter())
    }

    /// The path with a blank for each mark, and without the `.txt` that Notepad adds. A pair has one frame.
    pub fn frame(&self) -> String {
        let blanks = (0..self.marks.len()).map(|index| (index, "\0"));
        let frame = self.with_words(blanks);
        without_suffix(&frame, ".txt").unwrap_or(&frame).into()
    }

    /// The path with some marks, each given by its index, replaced.
    pub fn with_words<'w>(&self, words: impl DoubleEndedIterator<Item = (usize, &'w str)>) -> String {
        let mut text = self.text.clone();
        for (index, word) in words.rev() {
            text.replace_range(self.marks[index].range.clone(), word);
        }
        text
    }

    /// What inputs that are kept alike have in common: their marks, and their extension unless it counts them.
    pub fn style(&self) -> (Vec<&'static str>, String) {
        let words = self.marks.iter().map(|mark| mark.word).collect();
        let extension = self.path.extension().unwrap_or_default().to_string_lossy();
        let letters = extension.chars().take_while(|c| !c.is_ascii_digit());
        (words, letters.collect::<String>().to_ascii_lowercase())
    }
}

/// What turns an input's path into its answer's: the index of each mark that changes, and its new text.
#[derive(Clone)]
pub struct Mirror(Vec<(usize, String)>);

impl Mirror {
    /// The rule itself: two paths of one frame differ only where one says "input" and the other "answer".
    pub fn between(input: &Marked, answer: &Marked) -> Option<Self> {
        let mut changes = Vec::new();
        for (index, (from, to)) in input.marks.iter().zip(&answer.marks).enumerate() {
            if from.word == to.word {
                continue;
            }
            if from.side != Side::Input || to.side != Side::Answer || from.is_letter() != to.is_letter() {
                return None;
            }
            changes.push((index, answer.text[to.range.clone()].to_owned()));
        }
        (!changes.is_empty()).then_some(Self(changes))
    }

    /// For a path whose only word says "answer", and whose input may say nothing there.
    pub fn from_nothing(answer: &Marked) -> Option<Self> {
        let words: Vec<_> = answer.words().collect();
        match words[..] {
            [(index, mark)] if mark.side == Side::Answer => Some(Self(vec![(index, mark.word.into())])),
            _ => None,
        }
    }

    /// The indices of the marks that change.
    pub fn changed(&self) -> impl DoubleEndedIterator<Item = usize> + ExactSizeIterator {
        self.0.iter().map(|(index, _)| *index)
    }

    pub fn answer_place(&self, input: &Marked) -> PathBuf {
        let words = self.0.iter().map(|(index, word)| (*index, word.as_str()));
        input.with_words(words).split('/').collect()
    }

    /// What the two paths share: `paint.1` for `paint.in.1`. It is empty for `input.txt`.
    pub fn case_name(&self, input: &Marked) -> String {
        let blanked = input.with_words(self.changed().map(|index| (index, "\0")));
        let stem = [".txt", ".dat"]
            .iter()
            .find_map(|extension| without_suffix(&blanked, extension))
            .unwrap_or(&blanked);
        let parts: Vec<String> = stem
            .split('/')
            .map(close_blanks)
            .filter(|part| !part.is_empty())
            .collect();
        parts.join("/")
    }
}

/// Takes out each blank, and a separator that it leaves doubled or at an end.
fn close_blanks(part: &str) -> String {
    let mut pieces = part.split('\0');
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
