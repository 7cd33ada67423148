//! Rules on the dimensions, and on the numbers that they bound.

use std::collections::HashSet;

use super::Learner;
use crate::shape::field::{self, Field};
use crate::shape::format::{Test, Variable, Width};
use crate::shape::survey::Survey;

pub fn propose(learner: &mut Learner) {
    let survey = learner.survey;
    for &dimension in &survey.dimensions {
        let floor = floor(survey, dimension);
        learner.propose(move |test| size(dimension, test) >= floor);

        let sizes: HashSet<i64> = survey.tests.iter().map(|test| size(dimension, test)).collect();
        if sizes.len() >= 3 && !is_round(&sizes) {
            learner.propose(move |test| size(dimension, test) % 2 == 0);
            learner.propose(move |test| size(dimension, test) % 2 == 1);
            learner.propose(move |test| size(dimension, test).count_ones() == 1);
        }
        for field in &survey.fields {
            learner.propose_for(field, move |field, test| {
                let is_as_long = |length: usize| length as i64 == size(dimension, test);
                field.cells(test).all(|cell| is_as_long(cell.to_string().len()))
            });
        }
        for field in survey.numeric_fields() {
            propose_bounds(learner, field, dimension);
        }
    }

    for (block, shape) in survey.format.blocks.iter().enumerate() {
        let (Some(height), Some(width)) = (shape.height, shape.width_count()) else {
            continue;
        };
        for field in survey.numeric_fields() {
            // A grid's own values are bounded by its area only where they number its cells.
            if field.block == block && !survey.is_distinct(field) {
                continue;
            }
            for margin in [0, 1] {
                learner.propose_for(field, move |field, test| {
                    let area = size(height.variable, test).saturating_mul(size(width.variable, test));
                    field.numbers(test).all(|number| number <= area - margin)
                });
            }
        }
    }
}

fn size(dimension: Variable, test: &Test) -> i64 {
    dimension.value(test).unwrap_or(0)
}

/// Sizes such as 10, 100 and 1000 are even by the author's taste.
fn is_round(sizes: &HashSet<i64>) -> bool {
    sizes.iter().all(|size| size % 10 == 0)
}

/// The least that a dimension may become.
fn floor(survey: &Survey, dimension: Variable) -> i64 {
    let blocks: Vec<_> = survey
        .format
        .blocks
        .iter()
        .filter(|shape| shape.is_sized_by(dimension))
        .collect();
    let is_named = survey.indices.iter().any(|index| {
        let is_in_its_own_list = survey.format.blocks[index.field.block].is_sized_by(dimension);
        index.dimension == dimension && !is_in_its_own_list
    });
    let has_two_sides = blocks.iter().any(|shape| shape.counts().count() == 2);
    let is_plain_list = match blocks[..] {
        [shape] => !is_named && (shape.height.is_none() || shape.width == Width::Fixed(1)),
        _ => false,
    };
    match survey.range(&Field::of(dimension)) {
        _ if is_plain_list => 1,
        // A generator that starts at 2 or 3 takes that from the statement.
        Some((least @ ..=3, _)) => least,
        // Records of four numbers cannot be told from a matrix.
        Some((4, 4)) => 4,
        _ if is_named || has_two_sides => 2,
        _ => 1,
    }
}

fn propose_bounds(learner: &mut Learner, field: &Field, dimension: Variable) {
    let survey = learner.survey;
    learner.propose_for(field, move |field, test| {
        field.numbers(test).map(i128::from).sum::<i128>() == size(dimension, test).into()
    });
    if !survey.is_held_by(field, dimension) && !may_refer_to(survey, field, dimension) {
        return;
    }
    for margin in [0, 1] {
        learner.propose_for(field, move |field, test| {
            field
                .numbers(test)
                .all(|number| number <= size(dimension, test) - margin)
        });
    }
    // A start and a length.
    for other in survey.numeric_fields() {
        if other.is_beside(field) && !survey.is_dimension(other) && !survey.is_dimension(field) {
            for margin in [0, 1] {
                learner.propose_for(&(field.clone(), other.clone()), move |(start, length), test| {
                    let mut pairs = start.numbers(test).zip(length.numbers(test));
                    pairs.all(|(start, length)| start + length <= size(dimension, test) + margin)
                });
            }
        }
    }
}

/// Whether a bound counts even if the generator stays far below it.
/// A thousand values up to 100 are not bounded by their count, but `k` or a query may well be.
fn may_refer_to(survey: &Survey, field: &Field, dimension: Variable) -> bool {
    let is_kind = field.columns.start == 0 && !field::kinds(&survey.format, field.block, &survey.tests).is_empty();
    if is_kind || survey.is_dimension(field) {
        return false;
    }
    let rank = |variable| survey.dimensions.iter().position(|&other| other == variable);
    let mut own_counts = survey.format.blocks[field.block].counts();
    own_counts.all(|own| rank(own.variable) > rank(dimension))
}
