//! Reads an input by a shape. Blank lines, and the blanks within a line, are passed over.

use std::collections::HashSet;
use std::ops::Range;

use anyhow::{Result, anyhow};

use super::edges::Components;
use super::expression::{Expression, Interval, Value, read_number};
use super::layout::{EdgeLine, Layout, Number};
use super::ledger::Ledger;
use super::{Domain, End, Graph, Item, Letters, Part, Repeat, Shape, Times};
use crate::base::text;

/// A repeat may have rows that are no text at all, but not without end.
const MOST_EMPTY_ROWS: usize = 1_000_000;

/// Where an input stops fitting.
pub struct Misfit<'a> {
    /// Of a token, or of the end of a line or of the input.
    offset: usize,
    wanted: Wanted<'a>,
}

enum Wanted<'a> {
    Part(&'a str),
    Plainly(&'static str),
}

type Fit<'a, T = ()> = Result<T, Misfit<'a>>;

impl Shape {
    /// The error names the line and the item.
    pub fn check(&self, input: &str) -> Result<()> {
        let Err(Misfit { offset, wanted }) = Reader::new(self, input, None).whole() else {
            return Ok(());
        };
        let wanted = match wanted {
            Wanted::Part(part) => text::quoted(part),
            Wanted::Plainly(what) => what.into(),
        };
        let rest = &input[offset..];
        let found = match rest.split(|c: char| c.is_ascii_whitespace()).next() {
            Some(token) if !token.is_empty() => text::quoted(token),
            _ if rest.is_empty() => "the end of the input".into(),
            _ => "the end of the line".into(),
        };
        Err(anyhow!(
            "line {}: expected {wanted}, got {found}",
            text::line_at(input, offset)
        ))
    }

    pub(super) fn fits(&self, input: &str) -> bool {
        Reader::new(self, input, None).whole().is_ok()
    }

    /// The offset of each test, and of the end of the last. None if it does not fit, or the shape has no `tests`.
    pub(super) fn borders_of_tests(&self, input: &str) -> Option<Vec<usize>> {
        Reader::new(self, input, None).whole().ok()?.tests
    }

    /// Here only the form must fit, and not the values, since a validator may allow more than the shape.
    pub(super) fn layout<'a>(&'a self, input: &'a str) -> Option<Layout<'a>> {
        Reader::new(self, input, Some(Layout::new(self))).whole().ok()?.layout
    }
}

struct Reader<'a> {
    shape: &'a Shape,
    input: &'a str,
    offset: usize,
    /// Whether a token of the current line has been taken.
    is_in_line: bool,
    ledger: Ledger<'a>,
    empty_rows: usize,
    tests: Option<Vec<usize>>,
    layout: Option<Layout<'a>>,
}

impl<'a> Reader<'a> {
    fn new(shape: &'a Shape, input: &'a str, layout: Option<Layout<'a>>) -> Self {
        Self {
            shape,
            input,
            offset: 0,
            is_in_line: false,
            ledger: Ledger::new(shape),
            empty_rows: 0,
            tests: None,
            layout,
        }
    }

    fn whole(mut self) -> Fit<'a, Self> {
        self.parts(&self.shape.parts)?;
        let rest = self.peek();
        require(rest.is_empty(), &rest, Wanted::Plainly("the end of the input"))?;
        Ok(self)
    }

    fn parts(&mut self, parts: &'a [Part]) -> Fit<'a> {
        for part in parts {
            match part {
                Part::Line(items) => self.rest_of_line(items)?,
                Part::Repeat(repeat) => self.repeat(repeat)?,
                Part::Graph(graph) => self.graph(graph)?,
                Part::Choice(alternatives) => self.choice(alternatives)?,
            }
        }
        Ok(())
    }

    /// If none fits, the one that came furthest says why.
    fn choice(&mut self, alternatives: &'a [Vec<Part>]) -> Fit<'a> {
        let offset = self.offset;
        let mark = self.ledger.mark();
        let mut furthest = Misfit {
            offset: self.peek().start,
            wanted: Wanted::Plainly("one of the lines that `or` joins"),
        };
        for alternative in alternatives {
            match self.parts(alternative) {
                Ok(()) => return Ok(()),
                Err(misfit) if misfit.offset > furthest.offset => furthest = misfit,
                Err(_) => {}
            }
            self.offset = offset;
            self.is_in_line = false;
            self.ledger.go_back(mark);
        }
        Err(furthest)
    }

    fn repeat(&mut self, repeat: &'a Repeat) -> Fit<'a> {
        let wanted = || Wanted::Part(&repeat.text);
        let first_token = self.peek();
        let mut stated = None;
        let count = match &repeat.times {
            Times::Exactly(count) => Some(self.count(count, &repeat.text)?),
            Times::Free { end: End::Counted, .. } => {
                let number = self.number(0, &repeat.text)?;
                require(number.value >= 0, &number.span, wanted())?;
                self.end_line()?;
                Some(stated.insert(number).value)
            }
            Times::Free { .. } => None,
        };
        if let Some(layout) = &mut self.layout {
            layout.begin_rows(repeat, stated);
        }

        let mut borders = vec![self.offset];
        for number in 1.. {
            if count.map_or_else(|| self.take_end(repeat), |count| number > count) {
                break;
            }
            let start = self.offset;
            self.ledger.move_to(repeat.place, number);
            self.parts(&repeat.row)?;
            self.empty_rows += usize::from(self.offset == start);
            require(self.empty_rows <= MOST_EMPTY_ROWS, &self.peek(), wanted())?;
            borders.push(self.offset);
        }

        if let Times::Free { range: Some(range), .. } = repeat.times {
            self.require_valid(range.contains(borders.len() as i128 - 1), &first_token, wanted())?;
        }
        if let Some(layout) = &mut self.layout {
            layout.add_rows(repeat, &borders, &mut self.ledger.values);
        }
        if repeat.is_tests {
            self.tests = Some(borders);
        }
        Ok(())
    }

    /// Takes what ends the rows, if it comes next.
    fn take_end(&mut self, repeat: &Repeat) -> bool {
        let start = self.peek().start;
        let line = self.input[start..].split_inclusive('\n').next().unwrap_or_default();
        let Times::Free {
            end: End::Sentinel(words),
            ..
        } = &repeat.times
        else {
            return line.is_empty();
        };
        let is_sentinel = line.split_ascii_whitespace().eq(words);
        if is_sentinel {
            self.offset = start + line.len();
        }
        is_sentinel
    }

    fn graph(&mut self, graph: &'a Graph) -> Fit<'a> {
        let first_token = self.peek();
        let vertices = self.count(&graph.vertices, &graph.text)?;
        let mut seen = HashSet::new();
        let mut components = Components::default();
        let mut lines = Vec::new();
        for number in 1..=self.count(&graph.edges, &graph.text)? {
            let start = self.offset;
            let ends = [self.vertex(graph, vertices)?, self.vertex(graph, vertices)?];
            let [from, to] = [ends[0].value as usize, ends[1].value as usize];
            let is_simple = from != to && seen.insert(graph.identity([from, to]));
            self.require_valid(is_simple, &ends[1].span, Wanted::Plainly("no loop, and no edge twice"))?;
            components.join(from, to);
            self.ledger.move_to(graph.place, number);
            self.rest_of_line(&graph.weights)?;
            let span = start..self.offset;
            lines.push(EdgeLine { span, ends });
        }
        let is_connected = components.followers() as i128 + 1 == vertices;
        let wanted = Wanted::Plainly("edges that join all the vertices");
        self.require_valid(is_connected || !graph.is_connected, &first_token, wanted)?;
        if let Some(layout) = &mut self.layout {
            layout.add_graph(graph, lines);
        }
        Ok(())
    }

    fn vertex(&mut self, graph: &'a Graph, vertices: i128) -> Fit<'a, Number> {
        let vertex = self.number(0, &graph.text)?;
        let exists = (1..=vertices).contains(&vertex.value);
        require(exists, &vertex.span, Wanted::Part(&graph.text))?;
        Ok(vertex)
    }

    fn rest_of_line(&mut self, items: &'a [Item]) -> Fit<'a> {
        for item in items {
            self.item(item)?;
        }
        self.end_line()
    }

    fn item(&mut self, item: &'a Item) -> Fit<'a> {
        let Some(list) = &item.list else {
            return self.value(item).map(drop);
        };
        if let Some(layout) = &mut self.layout {
            layout.begin_list(list);
        }
        let mut borders = Vec::new();
        let mut previous = i128::MIN;
        for place in 1..=self.count(&list.length, &item.text)? {
            self.ledger.move_to(list.place, place);
            let span = self.value(item)?;
            require(!span.is_empty(), &span, Wanted::Part(&item.text))?;
            let number = self.ledger.values[item.slot].number;
            self.require_valid(!list.is_sorted || previous <= number, &span, Wanted::Part(&item.text))?;
            previous = number;
            borders.extend(self.layout.is_some().then_some(span.start));
        }
        if let Some(layout) = &mut self.layout {
            borders.push(self.offset);
            layout.add_run(&list.length, &borders, &mut self.ledger.values);
        }
        Ok(())
    }

    /// Gives the place of its token.
    fn value(&mut self, item: &'a Item) -> Fit<'a, Range<usize>> {
        let (span, value, is_in_domain) = match &item.domain {
            Domain::Number { bounds, decimals } => {
                let number = self.number(*decimals, &item.text)?;
                let range = bounds.evaluate(&self.ledger.values);
                if *decimals == 0
                    && let Some(layout) = &mut self.layout
                {
                    layout.add_number(item, bounds, &number);
                }
                let is_in_range = range.is_some_and(|range| range.contains(number.value));
                (number.span, Value::of_number(number.value), is_in_range)
            }
            Domain::Word(pieces) => {
                let counts = Vec::from_iter(pieces.iter().map(|piece| piece.count.evaluate(&self.ledger.values)));
                let is_absent = counts.iter().all(|count| count.is_some_and(|count| count.most == 0));
                let span = if is_absent {
                    self.offset..self.offset
                } else {
                    self.token(&item.text)?
                };
                if let Some(layout) = &mut self.layout {
                    layout.add_word(pieces, &span, &mut self.ledger.values);
                }
                let word = self.input[span.clone()].as_bytes();
                (span, Value::of_word(word), spells(pieces, &counts, word))
            }
        };
        // An item with no name tells alternatives apart, so it is a part of the form.
        let is_lenient = self.layout.is_some() && item.is_named;
        require(is_in_domain || is_lenient, &span, Wanted::Part(&item.text))?;
        if let Err(rule) = self.ledger.enter(item.slot, value) {
            self.require_valid(false, &span, Wanted::Part(&rule.text))?;
        }
        Ok(span)
    }

    fn number(&mut self, decimals: u32, part: &'a str) -> Fit<'a, Number> {
        let span = self.token(part)?;
        match read_number(&self.input[span.clone()], decimals) {
            Some(value) => Ok(Number { span, value }),
            None => Err(Misfit {
                offset: span.start,
                wanted: Wanted::Part(part),
            }),
        }
    }

    fn count(&self, count: &Expression, part: &'a str) -> Fit<'a, i128> {
        let count = count.evaluate(&self.ledger.values).filter(|&count| count >= 0);
        count.ok_or_else(|| Misfit {
            offset: self.peek().start,
            wanted: Wanted::Part(part),
        })
    }

    fn token(&mut self, part: &'a str) -> Fit<'a, Range<usize>> {
        let span = self.peek();
        require(!span.is_empty(), &span, Wanted::Part(part))?;
        self.offset = span.end;
        self.is_in_line = true;
        Ok(span)
    }

    /// The place of the next token. It is empty at the end of a line that was begun, and of the input.
    fn peek(&self) -> Range<usize> {
        let rest = &self.input.as_bytes()[self.offset..];
        let is_gap = |byte: &&u8| byte.is_ascii_whitespace() && !(self.is_in_line && **byte == b'\n');
        let gap = rest.iter().take_while(is_gap).count();
        let length = rest[gap..]
            .iter()
            .take_while(|byte| !byte.is_ascii_whitespace())
            .count();
        self.offset + gap..self.offset + gap + length
    }

    /// A line with no values takes a blank line, if one comes next.
    fn end_line(&mut self) -> Fit<'a> {
        let was_begun = std::mem::replace(&mut self.is_in_line, true);
        let rest = self.peek();
        self.is_in_line = false;
        if rest.is_empty() {
            self.offset = self.input.len().min(rest.end + 1);
        }
        require(
            rest.is_empty() || !was_begun,
            &rest,
            Wanted::Plainly("the end of the line"),
        )
    }

    /// For what is no part of the form.
    fn require_valid(&self, holds: bool, span: &Range<usize>, wanted: Wanted<'a>) -> Fit<'a> {
        require(holds || self.layout.is_some(), span, wanted)
    }
}

fn require<'a>(holds: bool, span: &Range<usize>, wanted: Wanted<'a>) -> Fit<'a> {
    if holds {
        return Ok(());
    }
    Err(Misfit {
        offset: span.start,
        wanted,
    })
}

/// Whether the word can be parted into the pieces, each with a number of letters in its range.
fn spells(pieces: &[Letters], counts: &[Option<Interval>], word: &[u8]) -> bool {
    // For each length of the word's start, whether the pieces so far can make just that.
    let mut made = vec![false; word.len() + 1];
    made[0] = true;
    for (piece, count) in pieces.iter().zip(counts) {
        let Some(count) = count else { return false };
        let least = usize::try_from(count.least.max(0)).unwrap_or(usize::MAX);
        let before = std::mem::replace(&mut made, vec![false; word.len() + 1]);
        // The latest start that is far enough back is the best: it asks the least of the class and of the count.
        let mut start = None;
        let mut after_stranger = 0;
        for end in 0..=word.len() {
            if end > 0 && piece.class.binary_search(&word[end - 1]).is_err() {
                after_stranger = end;
            }
            if end >= least && before[end - least] {
                start = Some(end - least);
            }
            made[end] = start.is_some_and(|start| start >= after_stranger && (end - start) as i128 <= count.most);
        }
    }
    made[word.len()]
}
