//! Finds the formats that all of a generator's inputs have.
//!
//! It reads the first test of every input at once, a block at a time, and tries each way to go on.

use std::collections::{HashMap, VecDeque};

use super::format::{Block, Cell, Count, Format, Repeat, Row, Variable, Width, letters};

const MOST_BLOCKS: usize = 10;
/// Formats are sought up to this many blocks beyond the shortest one.
const SLACK: usize = 2;
/// The most lines in a row that no count explains.
const LONGEST_HEADER: usize = 3;
const MOST_FORMATS: usize = 12;
const MOST_STEPS: usize = 3000;
/// A line with more numbers than this is no header, and no record.
const WIDEST_RECORD: usize = 6;
/// A column with no more different values than this may name a kind of command.
pub const MOST_KINDS: usize = 5;

/// The start of a format, and how far it reads each input.
#[derive(Clone)]
struct Draft<'a> {
    is_counted: bool,
    blocks: Vec<Block>,
    readings: Vec<Reading<'a>>,
}

#[derive(Clone)]
struct Reading<'a> {
    taken: Vec<&'a [Row]>,
    rest: &'a [Row],
}

/// The shortest come first.
pub fn formats(inputs: &[Vec<Row>]) -> Vec<Format> {
    let mut queue: VecDeque<Draft> = [false, true]
        .into_iter()
        .filter_map(|is_counted| Draft::start(inputs, is_counted))
        .collect();
    let mut found: Vec<Format> = Vec::new();
    let mut longest = MOST_BLOCKS;
    for _ in 0..MOST_STEPS {
        let Some(draft) = queue.pop_front() else { break };
        let fits_all = |format: &Format| inputs.iter().all(|input| format.read(input).is_some());
        if let Some(format) = draft.completions(inputs).into_iter().find(fits_all) {
            // Any run of like lines could be tests, so that reading must not crowd out the others.
            if format.repeat != Repeat::ToTheEnd {
                longest = longest.min(draft.blocks.len() + SLACK);
            }
            found.push(format);
        }
        if found.len() == MOST_FORMATS {
            break;
        }
        if draft.blocks.len() < longest && queue.len() < MOST_STEPS {
            let blocks = draft.next_blocks();
            queue.extend(blocks.into_iter().filter_map(|block| draft.with(block)));
        }
    }
    found
}

impl<'a> Draft<'a> {
    fn start(inputs: &'a [Vec<Row>], is_counted: bool) -> Option<Self> {
        let reading = |input: &'a Vec<Row>| {
            let rest = match input.split_first()? {
                _ if !is_counted => input,
                (count, rest) if count.len() == 1 && count[0].number() > Some(0) => rest,
                _ => return None,
            };
            let taken = Vec::new();
            Some(Reading { taken, rest })
        };
        Some(Self {
            is_counted,
            blocks: Vec::new(),
            readings: inputs.iter().map(reading).collect::<Option<_>>()?,
        })
    }

    /// The formats in which a test ends here.
    fn completions(&self, inputs: &[Vec<Row>]) -> Vec<Format> {
        let repeats = match self.blocks.len() {
            0 => Vec::new(),
            // So many single lines are one list, in which the lines may refer to each other.
            1 if self.is_counted => Vec::new(),
            _ if self.is_counted => vec![Repeat::Counted],
            _ => {
                let until = last_line(inputs).map(Repeat::Until);
                [Some(Repeat::Once), until, Some(Repeat::ToTheEnd)]
                    .into_iter()
                    .flatten()
                    .collect()
            }
        };
        let format = |repeat| Format {
            repeat,
            blocks: self.blocks.clone(),
        };
        repeats.into_iter().map(format).collect()
    }

    fn with(&self, block: Block) -> Option<Self> {
        let mut longer = self.clone();
        longer.blocks.push(block);
        for reading in &mut longer.readings {
            let lines = block.take(&mut reading.rest, &reading.taken)?;
            reading.taken.push(lines);
        }
        Some(longer)
    }

    fn next_blocks(&self) -> Vec<Block> {
        let heights = self.counts(&[0, -1]).into_iter().map(Some);
        let block = |height| {
            Some(Block {
                height,
                width: self.width(height)?,
            })
        };
        let mut blocks: Vec<Block> = heights.chain([None]).filter_map(block).collect();
        // Line by line, any input of a fixed size could be explained.
        let is_header = |block: &Block| block.counts().next().is_none();
        if self.blocks.iter().rev().take_while(|block| is_header(block)).count() == LONGEST_HEADER {
            blocks.retain(|block| !is_header(block));
        }
        blocks
    }

    /// The counts that the lines so far offer. Of those that are always equal, only the first.
    fn counts(&self, offsets: &[i64]) -> Vec<Count> {
        let mut counts = Vec::new();
        let mut seen = Vec::new();
        for variable in variables(&self.blocks) {
            for &offset in offsets {
                let count = Count { variable, offset };
                let values = self.readings.iter().map(|reading| count.value(&reading.taken));
                let Some(values) = values.collect::<Option<Vec<usize>>>() else {
                    continue;
                };
                if values.iter().any(|&value| value > 1) && !seen.contains(&values) {
                    seen.push(values);
                    counts.push(count);
                }
            }
        }
        counts
    }

    /// What explains the width of the next lines, if anything does.
    fn width(&self, height: Option<Count>) -> Option<Width> {
        let fits = |width| {
            let block = Block { height, width };
            self.readings
                .iter()
                .all(|reading| block.take(&mut { reading.rest }, &reading.taken).is_some())
        };
        let any = Block {
            height,
            width: Width::Ragged,
        };
        let taken = self
            .readings
            .iter()
            .map(|reading| any.take(&mut { reading.rest }, &reading.taken));
        let rows: Vec<&Row> = taken.collect::<Option<Vec<&[Row]>>>()?.into_iter().flatten().collect();
        let first = rows.first()?;
        let is_fixed = rows.iter().all(|row| row.len() == first.len());

        let counts = self.counts(&[0, -1, 1]);
        let is_long = |row: &&Row| letters(row) > Some(2);
        let mut strings = counts.iter().map(|&count| Width::Letters(count));
        if rows.iter().any(is_long)
            && let Some(width) = strings.find(|&width| fits(width))
        {
            return Some(width);
        }
        // Edges have two ends also where `n` is always 2 or 3.
        let is_record = is_fixed && height.is_some() && first.len() <= 4;
        let mut arrays = counts.iter().map(|&count| Width::Tokens(count));
        if !is_record && let Some(width) = arrays.find(|&width| fits(width)) {
            return Some(width);
        }
        if is_fixed {
            // A wide line may have `2n` numbers, unless it stays as wide while the counts change.
            let is_explained = first.len() <= WIDEST_RECORD || counts.is_empty() || self.varies(counts[0]);
            return is_explained.then_some(Width::Fixed(first.len()));
        }
        (height.is_some() && may_be_ragged(&rows)).then_some(Width::Ragged)
    }

    fn varies(&self, count: Count) -> bool {
        let value = |reading: &Reading| count.value(&reading.taken);
        self.readings
            .iter()
            .any(|reading| value(reading) != value(&self.readings[0]))
    }
}

/// The places in the single lines of a fixed width.
pub fn variables(blocks: &[Block]) -> Vec<Variable> {
    let mut variables = Vec::new();
    for (block, shape) in blocks.iter().enumerate() {
        if let (None, Width::Fixed(width @ ..=WIDEST_RECORD)) = (shape.height, shape.width) {
            variables.extend((0..width).map(|column| Variable { block, column }));
        }
    }
    variables
}

/// Lines may differ in width if they are commands, lists that start with their length, or prose.
fn may_be_ragged(rows: &[&Row]) -> bool {
    let mut widths = HashMap::new();
    let has_width_of_its_kind = |row: &&Row| *widths.entry(row.first().cloned()).or_insert(row.len()) == row.len();
    let are_commands = rows.iter().all(has_width_of_its_kind) && widths.len() <= MOST_KINDS;
    let are_lists = rows
        .iter()
        .all(|row| row.first() == Some(&Cell::Number(row.len() as i64 - 1)));
    let are_prose = rows
        .iter()
        .all(|row| row.iter().any(|cell| cell.to_string().contains(char::is_alphabetic)));
    are_commands || are_lists || are_prose
}

/// The line that ends every input, if it is of the kind that marks an end.
fn last_line(inputs: &[Vec<Row>]) -> Option<Row> {
    let last = |input: &Vec<Row>| input.iter().rfind(|row| !row.is_empty()).cloned();
    let line = last(inputs.first()?)?;
    let is_mark = line.iter().all(|cell| cell.number().is_none_or(|number| number <= 0));
    (is_mark && inputs.iter().all(|input| last(input).as_ref() == Some(&line))).then_some(line)
}
