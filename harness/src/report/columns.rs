//! Lines up the cells of a table.

use unicode_width::UnicodeWidthStr;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Align {
    Left,
    Right,
}

pub struct Columns {
    aligns: Vec<Align>,
    pub widths: Vec<usize>,
}

impl Columns {
    /// Each as wide as its widest cell in `rows`.
    pub fn fitting(aligns: &[Align], rows: &[Vec<String>]) -> Self {
        let widest = |column: usize| rows.iter().map(|row| width(&row[column])).max().unwrap_or(0);
        Self {
            aligns: aligns.into(),
            widths: (0..aligns.len()).map(widest).collect(),
        }
    }

    /// A table for a terminal.
    pub fn lines(aligns: &[Align], rows: &[Vec<String>]) -> Vec<String> {
        let columns = Self::fitting(aligns, rows);
        rows.iter()
            .map(|row| columns.pad(row).join("  ").trim_end().into())
            .collect()
    }

    pub fn pad(&self, row: &[String]) -> Vec<String> {
        let pad = |(column, cell): (usize, &String)| {
            let spaces = " ".repeat(self.widths[column].saturating_sub(width(cell)));
            match self.aligns[column] {
                Align::Left => format!("{cell}{spaces}"),
                Align::Right => format!("{spaces}{cell}"),
            }
        };
        row.iter().enumerate().map(pad).collect()
    }
}

/// Colours take no room.
pub fn width(cell: &str) -> usize {
    anstream::adapter::strip_str(cell).map(str::width).sum()
}
