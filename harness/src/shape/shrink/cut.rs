//! Takes some of the things that a dimension counts out of a test, and mends what referred to them.

use std::collections::HashSet;
use std::ops::Range;

use super::format::{Count, Row, Test, Variable};
use super::graph::Edges;
use super::survey::{Index, Survey, are_distinct};

/// What becomes of the numbers that name things, once some things are gone.
#[derive(Clone, Copy, PartialEq)]
pub enum Repair {
    /// They stay as they are.
    None,
    /// The things are numbered anew, and a row that names a lost one goes with it.
    Drop,
    /// A lost thing is replaced by the one before it, which suits positions in an array.
    Slide,
    /// A lost vertex is replaced by the nearest one in the graph, which keeps a tree a tree.
    Merge,
}

pub const REPAIRS: [Repair; 4] = [Repair::None, Repair::Drop, Repair::Slide, Repair::Merge];

/// Makes cuts in one dimension.
pub struct Cutter<'a> {
    survey: &'a Survey,
    dimension: Variable,
    indices: Vec<&'a Index>,
    /// The indices that name every thing once.
    permutations: Vec<&'a Index>,
    edge_lists: Vec<EdgeList>,
}

/// Rows of edges between different vertices.
struct EdgeList {
    edges: Edges,
    block: usize,
    /// The column of an edge's first end.
    column: usize,
    is_simple: bool,
    /// Its length is that of the dimension, as in a tree, yet its rows belong to no one vertex.
    spans: bool,
}

impl<'a> Cutter<'a> {
    pub fn new(survey: &'a Survey, dimension: Variable) -> Self {
        let indices: Vec<&Index> = survey
            .indices
            .iter()
            .filter(|index| index.dimension == dimension)
            .collect();
        let is_permutation = |index: &&Index| {
            let is_full = |test: &Test| Some(index.field.numbers(test).count() as i64) == dimension.value(test);
            survey.always(is_full) && survey.is_distinct(&index.field)
        };
        let graphs = Edges::all(survey)
            .into_iter()
            .filter(|edges| edges.dimension() == dimension);
        Self {
            survey,
            dimension,
            permutations: indices.iter().copied().filter(is_permutation).collect(),
            indices,
            edge_lists: graphs.filter_map(|edges| EdgeList::new(edges, survey)).collect(),
        }
    }

    /// None if the repair does not apply, or would leave a block with nothing.
    pub fn without(&self, test: &Test, lost: Range<usize>, repair: Repair) -> Option<Test> {
        let size = usize::try_from(self.dimension.value(test)?).ok()?;
        let is_kept: Vec<bool> = (0..size).map(|thing| !lost.contains(&thing)).collect();
        let mut smaller = test.clone();
        self.dimension.set(&mut smaller, (size - lost.len()) as i64);
        self.remove_entries(&mut smaller, &is_kept, repair);

        if repair != Repair::None {
            let heirs = self.heirs(test, &lost, size, repair)?;
            for index in &self.indices {
                if self.permutations.iter().any(|other| other.field == index.field) {
                    close_gaps(&mut smaller, index);
                } else {
                    renumber(&mut smaller, index, &heirs, repair);
                }
            }
            for list in &self.edge_lists {
                list.tidy(&mut smaller);
            }
        }
        self.recount(&mut smaller)?;
        Some(smaller)
    }

    /// Removes the rows and the columns that stand for the lost things.
    fn remove_entries(&self, test: &mut Test, is_kept: &[bool], repair: Repair) {
        let entries = |count: Option<Count>| {
            let count = count.filter(|count| count.variable == self.dimension)?;
            Some(kept_entries(is_kept, count.offset))
        };
        for (block, shape) in self.survey.format.blocks.iter().enumerate() {
            let spans = self.edge_lists.iter().any(|list| list.block == block && list.spans);
            if let Some(rows) = entries(shape.height)
                && (!spans || repair == Repair::None)
            {
                retain(&mut test[block], &rows);
            }
            if let Some(columns) = entries(shape.width_count()) {
                for row in &mut test[block] {
                    retain(row, &columns);
                }
            }
        }
    }

    /// For each thing, the new position of the thing that takes its place.
    fn heirs(&self, test: &Test, lost: &Range<usize>, size: usize, repair: Repair) -> Option<Vec<Option<usize>>> {
        if self.indices.is_empty() {
            return None;
        }
        let moved = |thing: usize| if thing < lost.start { thing } else { thing - lost.len() };
        if repair == Repair::Merge {
            let graph = self.edge_lists.first()?.edges.graph(test).undirected();
            let nearest = graph.nearest((0..size).filter(|thing| !lost.contains(thing)));
            return Some(nearest.into_iter().map(|vertex| vertex.map(moved)).collect());
        }
        let stand_in = (repair == Repair::Slide).then(|| lost.start.saturating_sub(1));
        let heir = |thing| {
            if lost.contains(&thing) {
                stand_in
            } else {
                Some(moved(thing))
            }
        };
        Some((0..size).map(heir).collect())
    }

    /// Makes the other counts true again, after rows went for naming lost things.
    fn recount(&self, test: &mut Test) -> Option<()> {
        let blocks = &self.survey.format.blocks;
        for (block, shape) in blocks.iter().enumerate() {
            // A line that holds variables must stay.
            test[block].first()?;
            if let Some(count) = shape.height.filter(|count| count.variable != self.dimension) {
                let height = test[block].len() as i64;
                count.variable.set(test, height - count.offset);
            }
        }
        for &(follower, leader) in &self.survey.followers {
            let value = leader.value(test)?;
            follower.set(test, value as i64);
        }
        for (rows, shape) in test.iter().zip(blocks) {
            let is_true =
                |count: Option<Count>, size| count.is_none_or(|count| size > 0 && count.value(test) == Some(size));
            if !is_true(shape.height, rows.len()) || !is_true(shape.width_count(), rows[0].len()) {
                return None;
            }
        }
        Some(())
    }
}

impl EdgeList {
    fn new(edges: Edges, survey: &Survey) -> Option<Self> {
        let Edges::Pairs { from, .. } = &edges else { return None };
        if from.field.kind.is_some() || !survey.always(|test| edges.graph(test).has_no_loop()) {
            return None;
        }
        let block = from.field.block;
        let is_as_long = survey.format.blocks[block].height?.variable == from.dimension;
        Some(Self {
            block,
            column: from.field.columns.start,
            is_simple: survey.always(|test| are_distinct(edges.graph(test).unordered_edges())),
            spans: is_as_long && survey.always(|test| edges.graph(test).undirected().first_reaches_all()),
            edges,
        })
    }

    /// Removes the loops and twin edges that a repair has made.
    fn tidy(&self, test: &mut Test) {
        let mut seen = HashSet::new();
        test[self.block].retain(|row| {
            let (from, to) = (row[self.column].number(), row[self.column + 1].number());
            let is_new = seen.insert((from.min(to), from.max(to)));
            from != to && (is_new || !self.is_simple)
        });
    }
}

/// Which entries of a list stay. With an entry fewer than there are things, the first thing has none.
fn kept_entries(is_kept: &[bool], offset: i64) -> Vec<bool> {
    let mut entries = is_kept.to_vec();
    if offset > 0 {
        entries.push(true);
    } else if offset < 0 {
        if let Some(first) = entries.iter_mut().find(|is_kept| **is_kept) {
            *first = false;
        }
        entries.remove(0);
    }
    entries
}

fn retain<T>(items: &mut Vec<T>, is_kept: &[bool]) {
    let mut is_kept = is_kept.iter();
    items.retain(|_| is_kept.next() == Some(&true));
}

/// Replaces each number by its rank, so that what is left of a permutation is one again.
fn close_gaps(test: &mut Test, index: &Index) {
    let mut sorted: Vec<i64> = index.field.numbers(test).collect();
    sorted.sort_unstable();
    let rank = |number| sorted.partition_point(|&other| other < number) as i64;
    index.field.change(test, |number| index.base + rank(number));
}

/// A number that names no thing, such as -1 for "none", stays.
fn renumber(test: &mut Test, index: &Index, heirs: &[Option<usize>], repair: Repair) {
    let heir = |number: i64| heirs.get(usize::try_from(number - index.base).ok()?).copied();
    let names_lost_thing = |row: &Row| {
        let mut numbers = row[index.field.span(row)].iter().filter_map(|cell| cell.number());
        numbers.any(|number| heir(number) == Some(None))
    };
    if repair != Repair::Slide {
        test[index.field.block].retain(|row| !names_lost_thing(row));
    }
    index.field.change(test, |number| match heir(number) {
        Some(Some(position)) => index.base + position as i64,
        _ => number,
    });
}
