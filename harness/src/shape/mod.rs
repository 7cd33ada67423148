//! What a valid input is, in a line such as `tests 1..1e4; n = 1..2e5; a[n] = 1..1e9; sum n <= 2e5`.
//!
//! A `Shape` comes from the user's text (`parse`). It does four jobs:
//!
//! | Job | In |
//! |---|---|
//! | Making inputs, small or the largest | `generate`, with `dice` and `edges` |
//! | Saying where an input does not fit | `read` |
//! | Splitting an input into its tests | `split` |
//! | Making a failing input smaller | `shrink`, by its `layout` |
//!
//! Making and reading keep their values in the same `Ledger`, so they agree on what is valid.

mod dice;
mod edges;
mod expression;
mod format;
mod generate;
mod layout;
mod ledger;
mod parse;
mod read;
mod shrink;
mod split;
#[cfg(test)]
mod tests;

use std::fmt::{self, Display};

pub use self::dice::{Extreme, SizeLimit};
use self::expression::{Comparison, Expression, Interval};
pub use self::shrink::{Oracle, Validity, shrink};
pub use self::split::Split;

#[derive(Debug)]
pub struct Shape {
    text: String,
    parts: Vec<Part>,
    variables: Vec<Variable>,
    /// Whether it multiplies or divides by a variable, so that one size may be traded for another.
    has_product: bool,
}

/// An index into `Shape::variables`. Each item has one, and so has each sum and each place `i`.
type Slot = usize;

#[derive(Debug, Default)]
struct Variable {
    /// Whether the size of the input depends on it.
    is_size: bool,
    /// Whether it bounds the values of a list or of rows, as `n` does those of queries `l r`.
    is_scale: bool,
    /// For an `i`: whether a rule makes the rows or values that it counts differ.
    has_distinct_rows: bool,
    /// Those that can be checked once it has its value.
    rules: Vec<Rule>,
}

#[derive(Debug)]
enum Part {
    Line(Vec<Item>),
    Repeat(Repeat),
    Graph(Graph),
    /// The first that fits is the one that is read.
    Choice(Vec<Vec<Part>>),
}

#[derive(Debug)]
struct Repeat {
    text: String,
    times: Times,
    place: Slot,
    row: Vec<Part>,
    is_tests: bool,
}

#[derive(Debug)]
enum Times {
    Exactly(Expression),
    /// With no range, any number of rows fits.
    Free {
        range: Option<Interval>,
        end: End,
    },
}

/// How a reader knows how many rows there are.
#[derive(Debug, PartialEq)]
enum End {
    /// A line before them says.
    Counted,
    /// A line of these words follows them.
    Sentinel(Vec<String>),
    OfInput,
}

/// A line for each edge. No edge is a loop, or comes twice.
#[derive(Debug)]
struct Graph {
    text: String,
    vertices: Expression,
    edges: Expression,
    is_connected: bool,
    is_directed: bool,
    place: Slot,
    /// What follows the two vertices on each line.
    weights: Vec<Item>,
}

/// One value of a line, or a list of them.
#[derive(Debug)]
struct Item {
    text: String,
    slot: Slot,
    is_named: bool,
    domain: Domain,
    list: Option<List>,
}

#[derive(Debug)]
struct List {
    length: Expression,
    place: Slot,
    is_distinct: bool,
    is_sorted: bool,
    /// Whether its bounds or conditions speak of `i`, so that its values cannot change places.
    uses_place: bool,
}

#[derive(Clone, Debug)]
enum Domain {
    /// A decimal is kept as a whole number, with so many of its digits after the point.
    Number {
        bounds: Bounds,
        decimals: u32,
    },
    Word(Vec<Letters>),
}

/// A piece of a word.
#[derive(Clone, Debug)]
struct Letters {
    /// In order.
    class: Vec<u8>,
    count: Bounds,
}

#[derive(Clone, Debug)]
struct Bounds {
    least: Expression,
    most: Expression,
}

#[derive(Debug)]
struct Rule {
    text: String,
    demand: Demand,
}

#[derive(Debug)]
enum Demand {
    Holds(Comparison),
    Sum {
        term: Expression,
        total: Slot,
        most: i128,
    },
    /// No two rows of the repeat or list whose `i` is `place` have the same values.
    Distinct {
        values: Vec<Slot>,
        place: Slot,
    },
}

impl Shape {
    pub fn has_tests(&self) -> bool {
        matches!(self.parts[..], [Part::Repeat(Repeat { is_tests: true, .. })])
    }

    fn has_sums(&self) -> bool {
        let mut rules = self.variables.iter().flat_map(|variable| &variable.rules);
        rules.any(|rule| matches!(rule.demand, Demand::Sum { .. }))
    }
}

impl Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}
