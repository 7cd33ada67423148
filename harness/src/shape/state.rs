//! The values of an input so far, checked against the rules. Changes can be rolled back for another attempt.

use std::collections::HashSet;

use xxhash_rust::xxh3::xxh3_128;

use super::expression::{Slot, Value, Values};
use super::syntax::{Rule, RuleKind, Shape, Sum};

pub struct State<'a> {
    shape: &'a Shape,
    pub values: Values,
    seen_rows: HashSet<u128>,
    undo_log: Vec<Undo>,
}

enum Undo {
    Total(Slot, i128),
    Row(u128),
}

impl<'a> State<'a> {
    pub fn new(shape: &'a Shape) -> Self {
        Self {
            shape,
            values: Values {
                latest: vec![Value::default(); shape.variables.len()],
                lists: vec![Vec::new(); shape.variables.len()],
            },
            seen_rows: HashSet::new(),
            undo_log: Vec::new(),
        }
    }

    pub fn start_row(&mut self, index: Slot, number: i128) {
        self.values.latest[index].number = number;
        self.values.latest[index].hash += i128::from(number == 1);
    }

    /// The error is the first rule that the value breaks.
    #[inline]
    pub fn assign(&mut self, slot: Slot, value: Value) -> Result<(), &'a Rule> {
        self.values.latest[slot] = value;
        let variable = &self.shape.variables[slot];
        if variable.is_indexed {
            let position = self.values.latest[self.shape.blocks[variable.block].index].number;
            self.values.lists[slot].truncate(position as usize - 1);
            self.values.lists[slot].push(value.number);
        }
        let mut rules = variable.rules.iter();
        rules.find(|rule| !self.apply(rule, slot)).map_or(Ok(()), Err)
    }

    fn apply(&mut self, rule: &Rule, slot: Slot) -> bool {
        match &rule.kind {
            RuleKind::Condition(condition) => condition.holds(&self.values),
            RuleKind::Sum(Sum { term, total, max }) => {
                let before = self.values.latest[*total].number;
                let after = term.evaluate(&self.values).and_then(|term| term.checked_add(before));
                self.undo_log.push(Undo::Total(*total, before));
                self.values.latest[*total].number = after.unwrap_or(before);
                after.is_some_and(|after| after <= *max)
            }
            RuleKind::Distinct(slots) => {
                // Rows are compared only under one rule, and within one pass through their repeat.
                let index = self.shape.blocks[self.shape.variables[slot].block].index;
                let mut key = std::ptr::from_ref(rule).addr() as u128 | (self.values.latest[index].hash as u128) << 64;
                for Value { number, hash } in slots.iter().map(|&slot| self.values.latest[slot]) {
                    key = xxh3_128([key.to_le_bytes(), (number ^ hash).to_le_bytes()].as_flattened());
                }
                let is_new = self.seen_rows.insert(key);
                self.undo_log.extend(is_new.then_some(Undo::Row(key)));
                is_new
            }
        }
    }

    /// Frees the memory that a roll-back would need. No checkpoint may be open.
    pub fn commit(&mut self) {
        self.undo_log.clear();
    }

    pub fn checkpoint(&self) -> usize {
        self.undo_log.len()
    }

    pub fn roll_back(&mut self, checkpoint: usize) {
        for undo in self.undo_log.drain(checkpoint..).rev() {
            match undo {
                Undo::Total(slot, before) => self.values.latest[slot].number = before,
                Undo::Row(key) => drop(self.seen_rows.remove(&key)),
            }
        }
    }
}
