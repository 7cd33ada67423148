//! Rules on the symbols in grids, strings and arrays.

use std::collections::{BTreeSet, HashSet};

use super::Learner;
use crate::shape::format::{Cell, Row};
use crate::shape::survey::Index;

/// A block with more different cells than this holds values, not symbols.
const MOST_SYMBOLS: usize = 12;

type Grid = [Row];
type Spot = (usize, usize);

/// The corners, and then the sides.
const PLACES: [fn(&Grid) -> Vec<&Cell>; 8] = [
    |grid| top(grid).into_iter().take(1).collect(),
    |grid| bottom(grid).into_iter().rev().take(1).collect(),
    |grid| top(grid).into_iter().rev().take(1).collect(),
    |grid| bottom(grid).into_iter().take(1).collect(),
    top,
    bottom,
    |grid| grid.iter().filter_map(|row| row.first()).collect(),
    |grid| grid.iter().filter_map(|row| row.last()).collect(),
];

pub fn propose(learner: &mut Learner) {
    let survey = learner.survey;
    for (block, shape) in survey.format.blocks.iter().enumerate() {
        if shape.width_count().is_none() {
            continue;
        }
        let is_grid = shape.height.is_some();
        let cells: BTreeSet<&Cell> = survey
            .tests
            .iter()
            .flat_map(|test| test[block].iter().flatten())
            .collect();
        let has_symbols = shape.is_text() || (is_grid && cells.len() <= MOST_SYMBOLS);
        // Among parents, 0 or -1 marks the root.
        let has_marks = is_grid || survey.indices.iter().any(|index| index.field.block == block);
        let is_symbol = |cell: &&Cell| has_symbols || (has_marks && matches!(cell, Cell::Number(0 | -1)));
        if is_grid || learner.has_variety() {
            for symbol in cells.iter().copied().filter(is_symbol) {
                propose_for_symbol(learner, block, symbol);
            }
        }
        if is_grid && cells.len() <= MOST_SYMBOLS {
            for &symbol in &cells {
                propose_for_wall(learner, block, symbol);
            }
        }
        learner.propose(move |test| test[block].iter().all(|row| is_balanced(row)));
    }
}

fn propose_for_symbol(learner: &mut Learner, block: usize, symbol: &Cell) {
    let count = |symbol: &Cell, grid: &Grid| grid.iter().flatten().filter(|&cell| cell == symbol).count();
    for times in [1, 2] {
        learner.propose_for(symbol, move |symbol, test| count(symbol, &test[block]) == times);
    }
    // A long string has every small letter by chance.
    let is_grid = learner.survey.format.blocks[block].height.is_some();
    if is_grid && !symbol.to_string().starts_with(char::is_lowercase) {
        learner.propose_for(symbol, move |symbol, test| count(symbol, &test[block]) > 0);
    }
    for place in PLACES {
        learner.propose_for(symbol, move |symbol, test| {
            place(&test[block]).iter().all(|&cell| cell == symbol)
        });
    }
}

/// Takes `wall` for the symbol that cannot be stepped on.
fn propose_for_wall(learner: &mut Learner, block: usize, wall: &Cell) {
    learner.propose_for(wall, move |wall, test| {
        let grid = &test[block];
        are_connected(
            grid,
            wall,
            spots(grid).filter(|&(row, column)| grid[row][column] != *wall),
        )
    });
    learner.propose_for(wall, move |wall, test| {
        let grid = &test[block];
        are_connected(grid, wall, spots(grid).take(1).chain(spots(grid).last()))
    });
    learner.propose_for(wall, move |wall, test| {
        let grid = &test[block];
        let is_marker = |&(row, column): &Spot| grid[row][column].to_string().starts_with(char::is_uppercase);
        are_connected(grid, wall, spots(grid).filter(is_marker))
    });

    // The places that the test names by row and column are free.
    let indices = &learner.survey.indices;
    for pair in indices
        .windows(2)
        .filter(|pair| pair[0].field.is_beside(&pair[1].field))
    {
        let subject = (wall.clone(), pair[0].clone(), pair[1].clone());
        learner.propose_for(&subject, move |(wall, rows, columns), test| {
            let position = |number: i64, index: &Index| usize::try_from(number - index.base).ok();
            let cell = |(row, column)| test[block].get(position(row, rows)?)?.get(position(column, columns)?);
            let mut named = rows.field.numbers(test).zip(columns.field.numbers(test));
            named.all(|spot| cell(spot).is_some_and(|cell| cell != wall))
        });
    }
}

fn top(grid: &Grid) -> Vec<&Cell> {
    grid.first().into_iter().flatten().collect()
}

fn bottom(grid: &Grid) -> Vec<&Cell> {
    grid.last().into_iter().flatten().collect()
}

fn spots(grid: &Grid) -> impl Iterator<Item = Spot> {
    let rows = grid.iter().enumerate();
    rows.flat_map(|(row, cells)| (0..cells.len()).map(move |column| (row, column)))
}

fn are_connected(grid: &Grid, wall: &Cell, mut spots: impl Iterator<Item = Spot>) -> bool {
    let Some(start) = spots.next() else { return true };
    let mut reached = HashSet::new();
    let mut stack = vec![start];
    while let Some((row, column)) = stack.pop() {
        let cell = grid.get(row).and_then(|cells| cells.get(column));
        if cell.is_some_and(|cell| cell != wall) && reached.insert((row, column)) {
            stack.extend([(row + 1, column), (row, column + 1)]);
            stack.extend([(row.wrapping_sub(1), column), (row, column.wrapping_sub(1))]);
        }
    }
    reached.contains(&start) && spots.all(|spot| reached.contains(&spot))
}

fn is_balanced(row: &[Cell]) -> bool {
    let mut depth = 0;
    for cell in row {
        match cell {
            Cell::Word(word) if &**word == "(" => depth += 1,
            Cell::Word(word) if &**word == ")" && depth == 0 => return false,
            Cell::Word(word) if &**word == ")" => depth -= 1,
            _ => {}
        }
    }
    depth == 0
}
