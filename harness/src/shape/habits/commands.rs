//! Rules on commands that depend on earlier ones, as `pop` does on `push`.

use std::collections::HashMap;

use super::Learner;
use crate::shape::field;
use crate::shape::format::{Cell, Row};

#[derive(Clone)]
struct Roles {
    adds: Cell,
    removes: Cell,
    /// Needs something to be there. It may be the one that removes.
    reads: Cell,
}

pub fn propose(learner: &mut Learner) {
    let survey = learner.survey;
    for block in 0..survey.format.blocks.len() {
        let kinds = field::kinds(&survey.format, block, &survey.tests);
        for adds in &kinds {
            if learner.has_variety() {
                learner.propose_for(adds, move |kind, test| {
                    test[block].first().is_none_or(|row| row.first() == Some(kind))
                });
            }
            for removes in kinds.iter().filter(|&kind| kind != adds) {
                for reads in kinds.iter().filter(|&kind| kind != adds) {
                    let roles = Roles {
                        adds: adds.clone(),
                        removes: removes.clone(),
                        reads: reads.clone(),
                    };
                    learner.propose_for(&roles, move |roles, test| roles.find_something(&test[block], |_| &[]));
                    learner.propose_for(&roles, move |roles, test| {
                        roles.find_something(&test[block], |row| &row[1..])
                    });
                }
            }
        }
    }
}

impl Roles {
    /// Whether each command that reads finds something there. `subject` is the part of a row that says what.
    fn find_something(&self, rows: &[Row], subject: fn(&Row) -> &[Cell]) -> bool {
        let mut held: HashMap<&[Cell], i64> = HashMap::new();
        for row in rows {
            let Some(kind) = row.first() else { continue };
            let count = held.entry(subject(row)).or_default();
            if *kind == self.reads && *count <= 0 {
                return false;
            }
            if *kind == self.adds {
                *count += 1;
            } else if *kind == self.removes {
                *count -= 1;
            }
        }
        true
    }
}
