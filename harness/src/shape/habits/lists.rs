//! Rules on the numbers of one field, and of fields that stand side by side.

use std::collections::HashSet;

use super::Learner;
use crate::shape::field::Field;
use crate::shape::format::Test;
use crate::shape::survey::{Survey, are_distinct};

const COMPARISONS: [fn(i64, i64) -> bool; 5] =
    [|a, b| a < b, |a, b| a <= b, |a, b| a != b, |a, b| a >= b, |a, b| a > b];

pub fn propose(learner: &mut Learner) {
    let survey = learner.survey;
    let mut fields = survey.numeric_fields();
    fields.retain(|field| !survey.is_dimension(field));
    for (position, &field) in fields.iter().enumerate() {
        propose_for_one(learner, field);
        for &other in &fields[position + 1..] {
            if are_parallel(survey, field, other) {
                propose_for_two(learner, field, other);
            }
        }
    }
    for three in fields.windows(3) {
        if three[0].is_beside(three[1]) && three[1].is_beside(three[2]) {
            learner.propose_for(&[0, 1, 2].map(|at| three[at].clone()), is_rank_in_range);
        }
    }

    for index in &survey.indices {
        learner.propose_for(index, |index, test| {
            let named: HashSet<i64> = index
                .field
                .numbers(test)
                .filter(|&number| number >= index.base)
                .collect();
            Some(named.len() as i64) == index.dimension.value(test)
        });
    }
    for block in 0..survey.format.blocks.len() {
        learner.propose(move |test| are_distinct(&test[block]));
        if survey.format.blocks[block].width_count().is_some() {
            learner.propose(move |test| test[block].iter().all(are_distinct));
        }
    }
}

fn propose_for_one(learner: &mut Learner, field: &Field) {
    for least in [0, 1, 2] {
        learner.propose_for(field, move |field, test| {
            field.numbers(test).all(|number| number >= least)
        });
    }
    learner.propose_for(field, |field, test| are_distinct(field.numbers(test)));
    learner.propose_for(field, |field, test| field.numbers(test).is_sorted());
    learner.propose_for(field, |field, test| field.numbers(test).is_sorted_by(|a, b| a >= b));
    learner.propose_for(field, |field, test| {
        let mut neighbours = field.numbers(test).zip(field.numbers(test).skip(1));
        neighbours.all(|(a, b)| a != b) || field.is_column()
    });
    // A parent comes before its child.
    for lead in [-1, 0, 1] {
        learner.propose_for(field, move |field, test| {
            field
                .numbers(test)
                .zip(lead..)
                .all(|(number, position)| number <= position)
        });
    }
    if learner.has_variety() {
        learner.propose_for(field, |field, test| {
            field.numbers(test).map(i128::from).sum::<i128>() == 0
        });
    }
}

/// Whether the numbers of two fields go in pairs: columns of the same rows, variables, or arrays of one length.
fn are_parallel(survey: &Survey, a: &Field, b: &Field) -> bool {
    let counts = |field: &Field| survey.format.blocks[field.block].counts();
    let are_whole_blocks = a.block != b.block && a.kind.is_none() && b.kind.is_none();
    a.is_beside(b) || (are_whole_blocks && counts(a).eq(counts(b)))
}

fn propose_for_two(learner: &mut Learner, a: &Field, b: &Field) {
    let pair = (a.clone(), b.clone());
    for compare in COMPARISONS {
        learner.propose_for(&pair, move |(a, b), test| {
            a.numbers(test).zip(b.numbers(test)).all(|(a, b)| compare(a, b))
        });
    }
    // One array is the other, shuffled.
    learner.propose_for(&pair, |(a, b), test| sorted(a, test) == sorted(b, test));
}

fn sorted(field: &Field, test: &Test) -> Vec<i64> {
    let mut numbers: Vec<i64> = field.numbers(test).collect();
    numbers.sort_unstable();
    numbers
}

/// As in "the k-th least from l to r".
fn is_rank_in_range([left, right, rank]: &[Field; 3], test: &Test) -> bool {
    let lengths = left
        .numbers(test)
        .zip(right.numbers(test))
        .map(|(left, right)| right - left + 1);
    lengths.zip(rank.numbers(test)).all(|(length, rank)| rank <= length)
}
