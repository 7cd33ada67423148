//! The numbers of a test that mean the same thing: a variable, an array, or a column of some records.

use std::collections::BTreeSet;
use std::ops::Range;

use super::format::{Cell, Format, Row, Test, Variable, Width};
use super::infer::MOST_KINDS;

/// Columns beyond this are not looked at one by one.
const MOST_COLUMNS: usize = 8;

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub block: usize,
    /// Only the rows that start with this, since `1 i x` and `2 l r` give their columns different meanings.
    pub kind: Option<Cell>,
    pub columns: Range<usize>,
}

impl Field {
    pub fn column(block: usize, kind: Option<Cell>, column: usize) -> Self {
        let columns = column..column + 1;
        Self { block, kind, columns }
    }

    pub fn of(variable: Variable) -> Self {
        Self::column(variable.block, None, variable.column)
    }

    pub fn is_column(&self) -> bool {
        self.columns.len() == 1
    }

    /// Whether `other` is another column of the same rows.
    pub fn is_beside(&self, other: &Self) -> bool {
        self != other && self.block == other.block && self.kind == other.kind && self.is_column() && other.is_column()
    }

    /// The part of `row` that belongs to the field.
    pub fn span(&self, row: &Row) -> Range<usize> {
        if self.kind.is_some() && self.kind.as_ref() != row.first() {
            return 0..0;
        }
        self.columns.start.min(row.len())..self.columns.end.min(row.len())
    }

    pub fn cells<'a>(&self, test: &'a Test) -> impl Iterator<Item = &'a Cell> {
        test[self.block].iter().flat_map(|row| &row[self.span(row)])
    }

    pub fn numbers(&self, test: &Test) -> impl Iterator<Item = i64> {
        self.cells(test).filter_map(Cell::number)
    }

    pub fn change(&self, test: &mut Test, change: impl Fn(i64) -> i64) {
        for row in &mut test[self.block] {
            let span = self.span(row);
            for cell in &mut row[span] {
                if let Cell::Number(number) = cell {
                    *number = change(*number);
                }
            }
        }
    }
}

/// Every field of a format, with numbers in it or not.
pub fn all(format: &Format, tests: &[Test]) -> Vec<Field> {
    let mut fields = Vec::new();
    for (block, shape) in format.blocks.iter().enumerate() {
        let from = |column| Field {
            block,
            kind: None,
            columns: column..usize::MAX,
        };
        let kinds = kinds(format, block, tests);
        match shape.width {
            Width::Tokens(_) | Width::Letters(_) => fields.push(from(0)),
            Width::Fixed(width) if width > MOST_COLUMNS => fields.push(from(0)),
            Width::Fixed(width) => fields.extend((0..width).map(|column| Field::column(block, None, column))),
            Width::Ragged => fields.extend([Field::column(block, None, 0), from(1)]),
        }
        for kind in kinds {
            let columns = (1..MOST_COLUMNS).map(|column| Field::column(block, Some(kind.clone()), column));
            fields.extend(columns.filter(|field| tests.iter().any(|test| field.cells(test).next().is_some())));
        }
    }
    fields
}

/// What the rows of a block start with, if they may be commands.
pub fn kinds(format: &Format, block: usize, tests: &[Test]) -> Vec<Cell> {
    let shape = format.blocks[block];
    if shape.height.is_none() || shape.width_count().is_some() {
        return Vec::new();
    }
    let rows = tests.iter().flat_map(|test| &test[block]);
    let kinds: BTreeSet<&Cell> = rows.filter_map(|row| row.first()).collect();
    if !(2..=MOST_KINDS).contains(&kinds.len()) {
        return Vec::new();
    }
    kinds.into_iter().cloned().collect()
}
