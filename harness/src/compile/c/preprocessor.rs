//! Runs the preprocessor, and finds the user's own lines in its output.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::base::Edited;
use crate::compile::listing::{Listing, Place};
use crate::compile::run::{self, COMPILER_BOUNDS};
use crate::process::{Invocation, Runner};
use crate::settings::Allowance;
use crate::source::Syntax;

/// A source with its headers, and without what `#if` leaves out.
pub struct Preprocessed {
    output: Vec<u8>,
    /// The lines of the output that the user wrote.
    user_lines: Vec<Line>,
    /// The same lines as one text.
    pub listing: Listing,
}

struct Line {
    place: Place,
    start_in_output: usize,
    start_in_listing: usize,
}

impl Preprocessed {
    /// `flags` is a command without files. Returns None if the preprocessor fails; a build will then say why.
    pub fn run(
        flags: &Invocation,
        language: &str,
        source: &Path,
        folder: &Path,
        runner: &Runner,
    ) -> Result<Option<Self>> {
        let command = flags.with_args(["-E", "-x", language]).with_args([source]);
        let (outcome, output) = run::for_stdout(command, folder, COMPILER_BOUNDS, runner)?;
        Ok(outcome.succeeded().then(|| Self::parse(output)))
    }

    /// The user's lines that start with `directive`, such as `#pragma`. Only the flag `-dI` keeps `#include` lines.
    pub fn directives(&self, directive: &str) -> impl Iterator<Item = (&Place, &[u8])> {
        self.user_lines.iter().filter_map(move |line| {
            let text = self.output[line.start_in_output..]
                .split(|&byte| byte == b'\n')
                .next()?;
            text.starts_with(directive.as_bytes()).then_some((&line.place, text))
        })
    }

    /// Returns the output with the allowances' replacements. Its line markers still name the user's files.
    pub fn rewritten(&self, allowances: &[&Allowance]) -> Vec<u8> {
        let mut edited = Edited::new(&self.output);
        for (range, text) in allowances.iter().flat_map(|it| self.listing.replacements(it)) {
            edited.replace(
                self.offset_in_output(range.start)..self.offset_in_output(range.end),
                text,
            );
        }
        edited.finish()
    }

    fn parse(output: Vec<u8>) -> Self {
        let mut code = Vec::new();
        let mut user_lines = Vec::new();
        let mut system_files = HashSet::new();
        let mut place: Option<Place> = None;
        let mut offset = 0;
        for line in output.split_inclusive(|&byte| byte == b'\n') {
            if let Some(marker) = LineMarker::parse(line) {
                let file = &marker.place.file;
                if marker.enters_system_file {
                    system_files.insert(file.clone());
                }
                let is_built_in = file.to_string_lossy().starts_with('<');
                place = (!is_built_in && !system_files.contains(file)).then_some(marker.place);
            } else if let Some(place) = &mut place {
                user_lines.push(Line {
                    place: place.clone(),
                    start_in_output: offset,
                    start_in_listing: code.len(),
                });
                code.extend(line);
                place.line += 1;
            }
            offset += line.len();
        }
        let places = user_lines.iter().map(|line| line.place.clone()).collect();
        Self {
            listing: Listing::new(&code, places, Syntax::C),
            output,
            user_lines,
        }
    }

    fn offset_in_output(&self, in_listing: usize) -> usize {
        let started = self
            .user_lines
            .partition_point(|line| line.start_in_listing <= in_listing);
        let line = self.user_lines[..started].last();
        line.map_or(0, |line| line.start_in_output + in_listing - line.start_in_listing)
    }
}

/// `# 12 "file" 1 3` says that the next line is line 12 of that file, which is entered (1) and is the system's (3).
struct LineMarker {
    place: Place,
    enters_system_file: bool,
}

impl LineMarker {
    fn parse(line: &[u8]) -> Option<Self> {
        let line = String::from_utf8_lossy(line.strip_prefix(b"# ")?);
        let (number, rest) = line.split_once(" \"")?;
        let (name, flags) = rest.rsplit_once('"')?;
        let file = PathBuf::from(name.replace(r"\\", r"\").replace("\\\"", "\""));
        Some(Self {
            place: Place {
                file: file.strip_prefix(".").unwrap_or(&file).into(),
                line: number.parse().ok()?,
            },
            enters_system_file: flags.contains('1') && flags.contains('3'),
        })
    }
}
