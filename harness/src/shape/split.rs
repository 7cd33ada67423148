//! An input of many tests, taken apart.

use std::ops::{Range, RangeInclusive};

use super::format::{Frame, Test, fitting_tests};
use super::{End, Part, Repeat, Shape, Times};
use crate::base::text;

/// Fewer lines of one width are no sign of tests.
const FEWEST_UNCOUNTED: usize = 6;

pub struct Split<'a> {
    input: &'a str,
    /// The offset of each test, and of the end of the last.
    borders: Vec<usize>,
    is_counted: bool,
}

impl<'a> Split<'a> {
    /// None if the input does not fit, or the shape has no `tests`.
    pub fn by_shape(shape: &Shape, input: &'a str) -> Option<Self> {
        let [
            Part::Repeat(Repeat {
                times: Times::Free { end, .. },
                ..
            }),
        ] = &shape.parts[..]
        else {
            return None;
        };
        Some(Self {
            input,
            borders: shape.borders_of_tests(input)?,
            is_counted: *end == End::Counted,
        })
    }

    /// None unless all the formats that fit agree.
    pub fn by_guess(input: &'a str, answer: &str) -> Option<Self> {
        let tokens = |line: &'a str| Vec::from_iter(line.split_ascii_whitespace());
        let lines: Vec<Vec<&str>> = input.lines().map(tokens).filter(|line| !line.is_empty()).collect();
        let answer_lines = text::filled_lines(answer.as_bytes());
        for frame in [Frame::Counted, Frame::Sentinel, Frame::UntilEnd] {
            // Without a count, two lines may be one test or two, and only the answer can tell.
            let fitting = fitting_tests(frame, &lines).filter(|tests| match frame {
                Frame::Counted => tests.len() <= answer_lines,
                _ => tests.len() == answer_lines && tests.len() >= FEWEST_UNCOUNTED,
            });
            let mut all_borders = fitting.map(|tests| first_lines(&tests));
            let Some(borders) = all_borders.next() else { continue };
            let offset = |&line: &usize| match lines.get(line) {
                Some(tokens) => tokens[0].as_ptr().addr() - input.as_ptr().addr(),
                None => input.len(),
            };
            return all_borders.all(|other| other == borders).then(|| Self {
                input,
                borders: borders.iter().map(offset).collect(),
                is_counted: frame == Frame::Counted,
            });
        }
        None
    }

    pub fn count(&self) -> usize {
        self.borders.len() - 1
    }

    /// An input of only these tests, which count from 0.
    pub fn only(&self, tests: Range<usize>) -> String {
        let count = if self.is_counted {
            format!("{}\n", tests.len())
        } else {
            String::new()
        };
        let chosen = &self.input[self.borders[tests.start]..self.borders[tests.end]];
        let sentinel = &self.input[self.borders[self.count()]..];
        count + chosen + sentinel
    }

    /// The text of one test, and the numbers of its lines.
    pub fn test(&self, index: usize) -> (&'a str, RangeInclusive<usize>) {
        let end = self.borders[index + 1];
        let test = self.input[self.borders[index]..end].trim_ascii_start();
        let first = text::line_at(self.input, end - test.len());
        let test = test.trim_ascii_end();
        (test, first..=first + test.matches('\n').count())
    }
}

/// The first line of each test, and the line after the last.
fn first_lines(tests: &[Test]) -> Vec<usize> {
    let end = tests.iter().flatten().map(|lines| lines.end).next_back();
    tests.iter().map(|test| test[0].start).chain(end).collect()
}
