//! The user's own code as one text, in which a judge's rules are looked for.

use std::path::{Path, PathBuf};

use crate::base::{files, text};
use crate::profile::{Code, Rule};
use crate::source::{
    Syntax, {self},
};

/// The most places that are named for one rule.
const MOST_PLACES: usize = 3;

pub struct Listing {
    pub code: Code,
    /// Where each of its lines came from.
    places: Vec<Place>,
}

#[derive(Clone, PartialEq, Eq)]
pub struct Place {
    /// From the folder in which the compiler runs.
    pub file: PathBuf,
    pub line: usize,
}

impl Listing {
    /// `text` has a line for each of `places`.
    pub fn new(text: &[u8], places: Vec<Place>, syntax: Option<Syntax>) -> Self {
        let code = Code::new(text, syntax);
        Self { code, places }
    }

    /// Files as they are written. One that cannot be read is left to the compiler.
    pub fn of_files(paths: &[PathBuf], folder: &Path, syntax: Option<Syntax>) -> Self {
        let mut text = Vec::new();
        let mut places = Vec::new();
        for path in paths {
            let file = files::tidy(path.strip_prefix(folder).unwrap_or(path));
            let code = source::read(path).unwrap_or_default();
            for (index, line) in code.split(|&byte| byte == b'\n').enumerate() {
                text.extend(line);
                text.push(b'\n');
                places.push(Place {
                    file: file.clone(),
                    line: index + 1,
                });
            }
        }
        Self::new(&text, places, syntax)
    }

    /// `file:line` of the first places where a rule applies.
    pub fn find(&self, rule: &Rule) -> Vec<String> {
        let mut found = Vec::new();
        for offset in rule.find(&self.code) {
            let Some(place) = self.places.get(self.code.line_at(offset) - 1) else {
                continue;
            };
            let place = format!("{}:{}", text::path(&place.file), place.line);
            if !found.contains(&place) {
                found.push(place);
            }
            if found.len() == MOST_PLACES {
                break;
            }
        }
        found
    }
}
