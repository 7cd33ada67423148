//! The format of a problem's input, and an input taken apart by it.

use std::fmt::{self, Display};
use std::rc::Rc;

/// A token, or one letter of a string.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Cell {
    Number(i64),
    Word(Rc<str>),
}

/// The cells of one line.
pub type Row = Vec<Cell>;

/// The rows of each block of the format.
pub type Test = Vec<Vec<Row>>;

/// The place of a number that a test has once, such as `n` in its first line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Variable {
    pub block: usize,
    pub column: usize,
}

/// A variable, or one more or less than it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Count {
    pub variable: Variable,
    pub offset: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    Fixed(usize),
    /// So many tokens: an array, or a row of a matrix.
    Tokens(Count),
    /// One token of so many letters: a string, or a row of a grid.
    Letters(Count),
    /// Each line has its own, as commands do.
    Ragged,
}

/// Lines of one kind that follow each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Block {
    /// None for a single line.
    pub height: Option<Count>,
    pub width: Width,
}

/// How many tests an input holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Repeat {
    Once,
    /// The first line says.
    Counted,
    /// They go on up to a last line such as `0 0`.
    Until(Row),
    ToTheEnd,
}

#[derive(Clone, Debug)]
pub struct Format {
    pub repeat: Repeat,
    /// What one test consists of.
    pub blocks: Vec<Block>,
}

impl Cell {
    pub fn new(token: &str) -> Self {
        match token.parse::<i64>() {
            // `007` must be written back as it came, and sums must not overflow.
            Ok(number) if number.to_string() == token && number.unsigned_abs() < 1 << 61 => Self::Number(number),
            _ => Self::Word(token.into()),
        }
    }

    pub fn number(&self) -> Option<i64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Word(_) => None,
        }
    }
}

impl Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Word(word) => word.fmt(f),
        }
    }
}

pub fn rows(text: &str) -> Vec<Row> {
    let row = |line: &str| line.split_ascii_whitespace().map(Cell::new).collect();
    text.lines().map(row).collect()
}

/// The number of letters in a line that is one token.
pub fn letters(row: &Row) -> Option<usize> {
    match &row[..] {
        [] => Some(0),
        [cell] => Some(cell.to_string().chars().count()),
        _ => None,
    }
}

impl Variable {
    pub fn value(self, test: &[impl AsRef<[Row]>]) -> Option<i64> {
        test[self.block].as_ref().first()?.get(self.column)?.number()
    }

    pub fn set(self, test: &mut Test, value: i64) {
        test[self.block][0][self.column] = Cell::Number(value);
    }
}

impl Count {
    pub fn value(self, test: &[impl AsRef<[Row]>]) -> Option<usize> {
        usize::try_from(self.variable.value(test)? + self.offset).ok()
    }
}

impl Block {
    pub fn width_count(self) -> Option<Count> {
        match self.width {
            Width::Tokens(count) | Width::Letters(count) => Some(count),
            Width::Fixed(_) | Width::Ragged => None,
        }
    }

    /// Those that give its height and its width.
    pub fn counts(self) -> impl Iterator<Item = Count> {
        self.height.into_iter().chain(self.width_count())
    }

    pub fn is_sized_by(self, variable: Variable) -> bool {
        self.counts().any(|count| count.variable == variable)
    }

    pub fn is_text(self) -> bool {
        matches!(self.width, Width::Letters(_))
    }

    /// Takes its lines from the start of `rest`. `earlier` has those of the blocks before it.
    pub fn take<'a>(self, rest: &mut &'a [Row], earlier: &[&[Row]]) -> Option<&'a [Row]> {
        let height = match self.height {
            Some(count) => count.value(earlier)?,
            None => 1,
        };
        let lines = rest.split_off(..height)?;
        let fits = |row: &Row| match self.width {
            Width::Fixed(width) => row.len() == width,
            Width::Tokens(count) => count.value(earlier) == Some(row.len()),
            Width::Letters(count) => letters(row).is_some_and(|letters| count.value(earlier) == Some(letters)),
            Width::Ragged => true,
        };
        lines.iter().all(fits).then_some(lines)
    }
}

impl Format {
    /// Whether the variable gives the height or the width of some block.
    pub fn is_size(&self, variable: Variable) -> bool {
        self.blocks.iter().any(|block| block.is_sized_by(variable))
    }

    /// None if the lines do not have this format.
    pub fn read(&self, mut rest: &[Row]) -> Option<Vec<Test>> {
        let stated = match self.repeat {
            Repeat::Once => Some(1),
            Repeat::Counted => match &rest.split_off_first()?[..] {
                [count] => Some(usize::try_from(count.number()?).ok()?),
                _ => return None,
            },
            Repeat::Until(_) | Repeat::ToTheEnd => None,
        };
        let mut tests = Vec::new();
        while stated != Some(tests.len()) && !self.is_end(rest) {
            tests.push(self.read_test(&mut rest)?);
        }
        let is_complete = self.is_end(rest) && stated.is_none_or(|stated| stated == tests.len());
        is_complete.then_some(tests)
    }

    fn is_end(&self, rest: &[Row]) -> bool {
        match &self.repeat {
            Repeat::Until(last) => rest.first() == Some(last) && rest[1..].iter().all(Row::is_empty),
            _ => rest.iter().all(Row::is_empty),
        }
    }

    fn read_test(&self, rest: &mut &[Row]) -> Option<Test> {
        let mut taken = Vec::new();
        for block in &self.blocks {
            taken.push(block.take(rest, &taken)?);
        }
        let cells = |(block, lines): (&Block, &[Row])| {
            if block.is_text() {
                lines.iter().map(spelled_out).collect()
            } else {
                lines.to_vec()
            }
        };
        Some(self.blocks.iter().zip(taken).map(cells).collect())
    }

    pub fn write<'a>(&self, tests: impl IntoIterator<Item = &'a Test>) -> String {
        let mut text = String::new();
        let mut count = 0;
        for test in tests {
            count += 1;
            for (block, rows) in self.blocks.iter().zip(test) {
                let gap = if block.is_text() { "" } else { " " };
                text.extend(rows.iter().map(|row| line(row, gap)));
            }
        }
        match &self.repeat {
            Repeat::Counted => format!("{count}\n{text}"),
            Repeat::Until(last) => text + &line(last, " "),
            Repeat::Once | Repeat::ToTheEnd => text,
        }
    }
}

fn spelled_out(row: &Row) -> Row {
    let text: String = row.iter().map(Cell::to_string).collect();
    text.chars()
        .map(|letter| Cell::Word(letter.to_string().into()))
        .collect()
}

pub fn line(row: &[Cell], gap: &str) -> String {
    let cells: Vec<String> = row.iter().map(Cell::to_string).collect();
    cells.join(gap) + "\n"
}
