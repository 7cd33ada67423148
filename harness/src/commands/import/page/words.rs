//! Tells prose from data, and whether one text is worded like another.

use std::collections::HashSet;

use super::heading::Line;

/// Hardly a sentence does without one of these.
#[rustfmt::skip]
const COMMON: &[&str] = &[
    "the", "an", "is", "are", "was", "be", "has", "have", "can", "cannot", "will", "may", "should", "must", "does",
    "do", "in", "of", "to", "for", "on", "at", "by", "with", "from", "as", "and", "or", "if", "when", "so", "not",
    "no", "we", "you", "he", "she", "it", "they", "this", "that", "there", "here", "these", "all", "each", "one",
    "only", "let", "after", "since", "because", "note", "print", "consider", "initially",
];

/// The runs of letters in a text, in lower case. Those of one letter are variables, and are left out.
pub fn words(text: &str) -> Vec<String> {
    let runs = text.split(|c: char| !c.is_alphabetic());
    runs.filter(|run| run.chars().nth(1).is_some())
        .map(str::to_lowercase)
        .collect()
}

pub fn is_sentence(text: &str) -> bool {
    let words = words(text);
    // Judges' data is ASCII, so a word in Chinese, Japanese or Russian is the author's.
    if words.iter().any(|word| !word.is_ascii()) {
        return true;
    }
    let has_common_word = words.iter().any(|word| is_common(word));
    let has_small_letters = text.contains(char::is_lowercase);
    let is_punctuated = text.trim_end().ends_with(['.', ':', '!']);
    let tokens = text.split_whitespace().count();
    has_small_letters && tokens >= 3 && ((has_common_word && words.len() >= 3) || (is_punctuated && !words.is_empty()))
}

pub fn is_common(word: &str) -> bool {
    COMMON.contains(&word)
}

/// The words of some lines.
pub struct Wording {
    known: HashSet<String>,
    /// Each word with the one after it.
    pairs: HashSet<(String, String)>,
    /// The words of each passage in quotation marks.
    quotations: HashSet<Vec<String>>,
    /// Whether formulas were copied twice: first a symbol to a line, then as they look.
    pub doubles_formulas: bool,
}

impl Wording {
    pub fn of(lines: &[Line]) -> Self {
        let words: Vec<String> = lines.iter().flat_map(|line| words(line.text)).collect();
        let is_doubled = |pair: &&[Line]| {
            let (symbol, next) = (pair[0].text, pair[1].text);
            symbol.chars().count() == 1 && symbol.starts_with(char::is_alphabetic) && next.starts_with(symbol)
        };
        Self {
            quotations: lines.iter().flat_map(|line| quotations(line.text)).collect(),
            pairs: neighbours(&words).collect(),
            known: words.into_iter().collect(),
            doubles_formulas: lines.windows(2).filter(is_doubled).count() >= 2,
        }
    }

    pub fn has_word(&self, word: &str) -> bool {
        self.known.contains(word)
    }

    /// Whether `text` stands here in quotation marks, as a message to print does.
    pub fn quotes(&self, text: &str) -> bool {
        let words = words(text);
        !words.is_empty() && self.quotations.contains(&words)
    }

    /// How much of `text` repeats phrases from here, from 0 to 1.
    pub fn share_of(&self, text: &str) -> f64 {
        let words = words(text);
        if let [word] = &words[..] {
            return f64::from(self.has_word(word));
        }
        let repeated = neighbours(&words).filter(|pair| self.pairs.contains(pair)).count();
        repeated as f64 / words.len().saturating_sub(1).max(1) as f64
    }
}

fn neighbours(words: &[String]) -> impl Iterator<Item = (String, String)> {
    words.windows(2).map(|pair| (pair[0].clone(), pair[1].clone()))
}

fn quotations(line: &str) -> impl Iterator<Item = Vec<String>> {
    let passages = line.split(['"', '“', '”', '«', '»', '`']);
    passages.skip(1).map(words)
}
