//! Reads the text of a shape. This file has its lines and rules; `items` has what stands on a line, and
//! `arithmetic` the expressions. `harness/docs/stress.md` describes the language.

mod arithmetic;
mod items;
mod names;
mod scanner;

use std::str::FromStr;

use anyhow::{Error, Result, ensure};

use self::names::Names;
use self::scanner::Scanner;
use super::expression::{Expression, Interval, Operator};
use super::{Demand, End, Graph, Part, Repeat, Rule, Shape, Slot, Times};

// These bound the depth of every recursion over a shape.
const LONGEST: usize = 4000;
const DEEPEST: usize = 32;

struct Parser<'a> {
    text: Scanner<'a>,
    names: Names<'a>,
    depth: usize,
    has_product: bool,
}

impl FromStr for Shape {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        ensure!(text.len() <= LONGEST, "a shape may have at most {LONGEST} characters");
        let mut parser = Parser {
            text: Scanner::new(text),
            names: Names::default(),
            depth: 0,
            has_product: false,
        };
        Ok(Self {
            text: text.trim().into(),
            parts: parser.whole()?,
            variables: parser.names.variables,
            has_product: parser.has_product,
        })
    }
}

impl Parser<'_> {
    fn whole(&mut self) -> Result<Vec<Part>> {
        self.text.take_line_ends();
        let start = self.text;
        let parts = if self.text.take("tests") {
            vec![self.tests(start)?]
        } else {
            self.parts()?
        };
        if self.text.peek().is_some() {
            return Err(self.text.expected("`,`, `;` or the end"));
        }
        Ok(parts)
    }

    fn tests(&mut self, start: Scanner) -> Result<Part> {
        let has_range = self.text.peek().is_some_and(|next| next.is_ascii_digit());
        let range = has_range.then(|| self.number_of_tests()).transpose()?;
        let end = if self.text.take("until") {
            self.end()?
        } else {
            End::Counted
        };
        let text = self.text.since(start);
        if !self.text.take_line_ends() {
            return Err(self
                .text
                .expected("a range such as `1..100`, `until`, or `;` and the lines of a test"));
        }
        let (place, row) = self.rows(Self::parts)?;
        Ok(Part::Repeat(Repeat {
            text,
            times: Times::Free { range, end },
            place,
            row,
            is_tests: true,
        }))
    }

    fn number_of_tests(&mut self) -> Result<Interval> {
        let start = self.text;
        let range = self.bounds()?.evaluate(&[]).filter(|range| range.least >= 0);
        range.ok_or_else(|| start.expected("a number of tests, from 0 up"))
    }

    /// What follows `until`.
    fn end(&mut self) -> Result<End> {
        if self.text.take("end") {
            return Ok(End::OfInput);
        }
        let words: Vec<String> = std::iter::from_fn(|| self.text.bare_word()).map(Into::into).collect();
        if words.is_empty() {
            return Err(self.text.expected("`end`, or the last line, such as `0 0`"));
        }
        Ok(End::Sentinel(words))
    }

    /// Lines and rules, up to a `)` or the end.
    fn parts(&mut self) -> Result<Vec<Part>> {
        let mut parts = self.choice()?;
        while self.text.take_line_ends() && !matches!(self.text.peek(), None | Some(')')) {
            let start = self.text;
            if self.text.take("sum") {
                self.sum(start)?;
            } else if self.text.take("distinct") {
                self.distinct(start)?;
            } else {
                parts.extend(self.choice()?);
            }
        }
        Ok(parts)
    }

    fn choice(&mut self) -> Result<Vec<Part>> {
        let mut scope = self.names.next_slot();
        let first = self.nested(Self::part)?;
        if self.text.peek_name() != Some("or") {
            return Ok(first);
        }
        let mut alternatives = vec![first];
        self.names.hide_from(scope);
        while self.text.take("or") {
            self.text.take("\n");
            scope = self.names.next_slot();
            alternatives.push(self.nested(Self::part)?);
            self.names.hide_from(scope);
        }
        Ok(vec![Part::Choice(alternatives)])
    }

    fn part(&mut self) -> Result<Vec<Part>> {
        let start = self.text;
        if self.text.take("(") {
            self.text.take_line_ends();
            let parts = self.parts()?;
            self.text.expect(")")?;
            return Ok(parts);
        }
        Ok(vec![if self.text.take("repeat") {
            self.repeat(start)?
        } else if self.text.take("tree") {
            let vertices = self.size()?;
            let edges = self.combine(vertices.clone(), Operator::Subtract, Expression::Constant(1), start)?;
            self.graph(vertices, edges, true, start)?
        } else if self.text.take("graph") {
            let vertices = self.size()?;
            let edges = self.size()?;
            self.graph(vertices, edges, false, start)?
        } else if self.text.take("tests") {
            return Err(start.mistake("`tests` can only be the first line; `repeat n:` repeats others"));
        } else {
            Part::Line(self.items()?)
        }])
    }

    fn repeat(&mut self, start: Scanner) -> Result<Part> {
        let times = if self.text.take("until") {
            Times::Free {
                range: None,
                end: self.end()?,
            }
        } else {
            Times::Exactly(self.size()?)
        };
        let text = self.text.since(start);
        self.text.expect(":")?;
        self.text.take("\n");
        let (place, row) = self.rows(Self::choice)?;
        Ok(Part::Repeat(Repeat {
            text,
            times,
            place,
            row,
            is_tests: false,
        }))
    }

    /// What follows the sizes of a tree or a graph.
    fn graph(&mut self, vertices: Expression, edges: Expression, is_tree: bool, start: Scanner) -> Result<Part> {
        let [is_connected, is_directed] = self.adjectives(["connected", "directed"]);
        let text = self.text.since(start);
        let (place, weights) = self.rows(Self::weights)?;
        Ok(Part::Graph(Graph {
            text,
            vertices,
            edges,
            is_connected: is_connected || is_tree,
            is_directed,
            place,
            weights,
        }))
    }

    /// Says which of two words come next, in either order.
    fn adjectives(&mut self, [first, second]: [&str; 2]) -> [bool; 2] {
        let first_leads = self.text.take(first);
        let has_second = self.text.take(second);
        [first_leads || self.text.take(first), has_second]
    }

    /// Reads what is repeated. It has an `i` of its own, and its names end with it.
    fn rows<T>(&mut self, row: impl FnOnce(&mut Self) -> Result<T>) -> Result<(Slot, T)> {
        let place = self.names.define_place();
        let row = row(self)?;
        self.names.hide_from(place);
        Ok((place, row))
    }

    fn sum(&mut self, start: Scanner) -> Result<()> {
        let at_term = self.text;
        self.names.sees_all = true;
        let term = self.expression()?;
        self.names.sees_all = false;
        let Some(last) = term.slots().into_iter().max() else {
            return Err(at_term.expected("a name, as in `sum n <= 2e5`"));
        };
        self.names.mark_as_sizes(term.slots());
        self.text.expect("<=")?;
        let at_bound = self.text;
        let Some(most) = self.expression()?.constant() else {
            return Err(at_bound.expected("a number, since a sum is over the whole input"));
        };
        let total = self.names.define_unnamed();
        self.add_rule(last, Demand::Sum { term, total, most }, start);
        Ok(())
    }

    fn distinct(&mut self, start: Scanner) -> Result<()> {
        let at_names = self.text;
        let mut values = Vec::new();
        self.names.sees_all = true;
        while self.text.peek_name().is_some() {
            values.push(self.names.take_known(&mut self.text)?);
        }
        self.names.sees_all = false;
        let last = values.iter().copied().max();
        let Some((last, place)) = last.and_then(|last| Some((last, self.names[last].repeated_by?))) else {
            return Err(at_names.expected("names from the lines of a repeat, as in `distinct x y`"));
        };
        self.add_rule(last, Demand::Distinct { values, place }, start);
        Ok(())
    }

    fn add_rule(&mut self, slot: Slot, demand: Demand, start: Scanner) {
        if let Demand::Distinct { place, .. } = demand {
            self.names.variables[place].has_distinct_rows = true;
        }
        let text = self.text.since(start);
        self.names.variables[slot].rules.push(Rule { text, demand });
    }

    fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == DEEPEST {
            return Err(self.text.mistake(&format!("this is nested over {DEEPEST} deep")));
        }
        self.depth += 1;
        let result = inner(self);
        self.depth -= 1;
        result
    }
}
