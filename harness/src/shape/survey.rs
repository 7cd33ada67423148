//! What a generator's inputs show about the meaning of their numbers.

use std::collections::HashSet;
use std::hash::Hash;

use super::field::{self, Field};
use super::format::{Count, Format, Test, Variable};
use super::infer;

/// A larger bound is one on coordinates or prices.
const MOST_VERTICES: i64 = 1_000_000;

pub struct Survey {
    pub format: Format,
    /// All different.
    pub tests: Vec<Test>,
    pub fields: Vec<Field>,
    /// The variables that count things, in the order of the input.
    pub dimensions: Vec<Variable>,
    pub indices: Vec<Index>,
    /// Variables that follow a dimension, as `m` does where it is always `n - 1`.
    pub followers: Vec<(Variable, Count)>,
}

/// A field whose numbers name the things that a dimension counts: vertices, positions or rows.
#[derive(Clone)]
pub struct Index {
    pub field: Field,
    pub dimension: Variable,
    /// The number of the first thing: 0 or 1.
    pub base: i64,
}

impl Survey {
    pub fn new(format: Format, mut tests: Vec<Test>) -> Self {
        tests.sort();
        tests.dedup();
        let mut survey = Self {
            fields: field::all(&format, &tests),
            format,
            tests,
            dimensions: Vec::new(),
            indices: Vec::new(),
            followers: Vec::new(),
        };
        survey.followers = survey.find_followers();
        survey.dimensions = survey.find_dimensions();
        survey.indices = survey.find_indices();
        survey
    }

    pub fn always(&self, holds: impl Fn(&Test) -> bool) -> bool {
        self.tests.iter().all(holds)
    }

    /// The least and the greatest number of a field. None if it holds anything else, or nothing.
    pub fn range(&self, field: &Field) -> Option<(i64, i64)> {
        let mut range = None;
        for cell in self.tests.iter().flat_map(|test| field.cells(test)) {
            let number = cell.number()?;
            let (least, greatest) = range.unwrap_or((number, number));
            range = Some((least.min(number), greatest.max(number)));
        }
        range
    }

    pub fn numeric_fields(&self) -> Vec<&Field> {
        self.fields.iter().filter(|field| self.range(field).is_some()).collect()
    }

    pub fn is_dimension(&self, field: &Field) -> bool {
        let followers = self.followers.iter().map(|&(follower, _)| follower);
        let mut sizes = self.dimensions.iter().copied().chain(followers);
        sizes.any(|variable| Field::of(variable) == *field)
    }

    /// Whether the field stays within a dimension by more than chance: it follows it up and down, or reaches it.
    pub fn is_held_by(&self, field: &Field, dimension: Variable) -> bool {
        let (Some((_, greatest)), Some((smallest_size, largest_size))) =
            (self.range(field), self.range(&Field::of(dimension)))
        else {
            return false;
        };
        if !self.always(|test| is_within(field, dimension, test)) {
            return false;
        }
        let near = largest_size - 1 - largest_size / 20;
        let reaching = self
            .tests
            .iter()
            .filter(|test| field.numbers(test).any(|number| number >= near));
        greatest > smallest_size || reaching.count() >= self.tests.len().min(2)
    }

    pub fn is_distinct(&self, field: &Field) -> bool {
        self.always(|test| are_distinct(field.cells(test)))
    }

    fn find_dimensions(&self) -> Vec<Variable> {
        let mut variables = infer::variables(&self.format.blocks);
        variables.retain(|&variable| self.followers.iter().all(|&(follower, _)| follower != variable));
        variables.retain(|&variable| self.format.is_size(variable) || self.counts_vertices(variable));
        variables
    }

    /// A graph's `n` is the size of no block. It shows in the two ends of the edges.
    fn counts_vertices(&self, variable: Variable) -> bool {
        let is_small = self
            .range(&Field::of(variable))
            .is_some_and(|(_, greatest)| greatest <= MOST_VERTICES);
        let has_edges = |block: usize| {
            let ends = [0, 1].map(|column| Field::column(block, None, column));
            let is_list = self.format.blocks[block]
                .height
                .is_some_and(|count| count.variable != variable);
            is_list
                && ends
                    .iter()
                    .all(|end| self.fields.contains(end) && self.is_index(end, variable))
        };
        is_small && (variable.block + 1..self.format.blocks.len()).any(has_edges)
    }

    fn find_followers(&self) -> Vec<(Variable, Count)> {
        let variables = infer::variables(&self.format.blocks).into_iter();
        let (sizes, others): (Vec<Variable>, Vec<Variable>) = variables.partition(|&it| self.format.is_size(it));
        let mut counts = Vec::new();
        for variable in sizes {
            counts.extend([0, -1, 1].map(|offset| Count { variable, offset }));
        }
        let mut followers = Vec::new();
        for follower in others {
            let is_equal =
                |count: Count, test: &Test| count.value(test).map(|size| size as i64) == follower.value(test);
            if let Some(&leader) = counts.iter().find(|&&count| self.always(|test| is_equal(count, test))) {
                followers.push((follower, leader));
            }
        }
        followers
    }

    fn find_indices(&self) -> Vec<Index> {
        let mut indices: Vec<Index> = Vec::new();
        for field in self.numeric_fields() {
            let is_covered = |index: &Index| {
                let whole = &index.field;
                whole.block == field.block && whole.kind.is_none() && whole.columns.contains(&field.columns.start)
            };
            if self.is_dimension(field) || indices.iter().any(is_covered) {
                continue;
            }
            // Vertices stay below the number of edges too, so the tightest bound is the one that is meant.
            let bounds = self
                .dimensions
                .iter()
                .copied()
                .filter(|&dimension| self.is_index(field, dimension));
            if let Some(dimension) =
                bounds.min_by_key(|&dimension| self.range(&Field::of(dimension)).map(|(_, most)| most))
            {
                indices.push(Index {
                    field: field.clone(),
                    dimension,
                    base: self.base(field, dimension),
                });
            }
        }
        indices
    }

    fn is_index(&self, field: &Field, dimension: Variable) -> bool {
        if self.range(field).is_none_or(|(least, _)| least < -1) {
            return false;
        }
        self.is_held_by(field, dimension)
            || (self.may_be_parents(field, dimension) && self.always(|test| is_within(field, dimension, test)))
    }

    /// In a shallow tree no parent is near `n`, so the place of the field must tell.
    fn may_be_parents(&self, field: &Field, dimension: Variable) -> bool {
        if field.kind.is_some() || field.columns.start > 1 {
            return false;
        }
        let edges = Count {
            variable: dimension,
            offset: -1,
        };
        if self.format.blocks[field.block].counts().eq([edges]) {
            return true;
        }
        let are_commands = !field::kinds(&self.format, field.block, &self.tests).is_empty();
        let children = Field::column(field.block, None, 1);
        let has_rows = self.format.blocks[field.block].height.is_some();
        has_rows && field.columns == (0..1) && !are_commands && self.is_held_by(&children, dimension)
    }

    /// Both ends of an edge count from the same number, although only one of them may ever be 0.
    fn base(&self, field: &Field, dimension: Variable) -> i64 {
        let is_partner =
            |other: &&Field| *other == field || (other.is_beside(field) && self.is_index(other, dimension));
        let partners: Vec<&Field> = self.fields.iter().filter(is_partner).collect();
        let has_zero = partners
            .iter()
            .any(|partner| self.range(partner).is_some_and(|(least, _)| least <= 0));
        let stays_below = self.always(|test| field.numbers(test).all(|number| Some(number) < dimension.value(test)));
        if has_zero && stays_below { 0 } else { 1 }
    }
}

pub fn is_within(field: &Field, dimension: Variable, test: &Test) -> bool {
    let size = dimension.value(test);
    field.numbers(test).all(|number| Some(number) <= size)
}

pub fn are_distinct<T: Eq + Hash>(items: impl IntoIterator<Item = T>) -> bool {
    let mut seen = HashSet::new();
    items.into_iter().all(|item| seen.insert(item))
}
