//! The values of an input so far, held against the rules. What was entered can be taken back, for another try.

use std::collections::HashSet;

use xxhash_rust::xxh3::xxh3_128;

use super::expression::Value;
use super::{Demand, Rule, Shape, Slot};

pub struct Ledger<'a> {
    shape: &'a Shape,
    /// The latest of each variable.
    pub values: Vec<Value>,
    /// For each `i`, how often it has started from 1. Values must differ only within one round.
    rounds: Vec<i128>,
    seen: HashSet<u128>,
    entries: Vec<Entry>,
}

enum Entry {
    Added { total: Slot, before: i128 },
    Seen(u128),
}

/// A state to go back to.
#[derive(Clone, Copy)]
pub struct Mark(usize);

impl<'a> Ledger<'a> {
    pub fn new(shape: &'a Shape) -> Self {
        Self {
            shape,
            values: vec![Value::default(); shape.variables.len()],
            rounds: vec![0; shape.variables.len()],
            seen: HashSet::new(),
            entries: Vec::new(),
        }
    }

    /// Sets an `i`.
    pub fn move_to(&mut self, place: Slot, number: i128) {
        self.values[place] = Value::of_number(number);
        if number == 1 {
            self.rounds[place] += 1;
        }
    }

    /// Gives a variable its value, and names the first rule that this breaks.
    pub fn enter(&mut self, slot: Slot, value: Value) -> Result<(), &'a Rule> {
        self.values[slot] = value;
        let rules = &self.shape.variables[slot].rules;
        match rules.iter().find(|rule| !self.meets(&rule.demand)) {
            Some(broken) => Err(broken),
            None => Ok(()),
        }
    }

    fn meets(&mut self, demand: &Demand) -> bool {
        match demand {
            Demand::Holds(comparison) => comparison.holds(&self.values),
            Demand::Sum { term, total, most } => {
                let Some(term) = term.evaluate(&self.values) else {
                    return false;
                };
                let before = self.values[*total].number;
                self.entries.push(Entry::Added { total: *total, before });
                self.values[*total].number = before.saturating_add(term);
                self.values[*total].number <= *most
            }
            Demand::Distinct { values, place } => {
                let mut key = Vec::from(self.rounds[*place].to_le_bytes());
                for &slot in values {
                    key.extend(slot.to_le_bytes());
                    key.extend(self.values[slot].number.to_le_bytes());
                }
                let key = xxh3_128(&key);
                let is_new = self.seen.insert(key);
                self.entries.extend(is_new.then_some(Entry::Seen(key)));
                is_new
            }
        }
    }

    /// Whether the value keeps to its bounds from above, and leaves as much of each sum for each of `rows_ahead`.
    pub fn affords(&mut self, slot: Slot, value: Value, rows_ahead: i128) -> bool {
        self.values[slot] = value;
        let values = &self.values;
        self.shape.variables[slot].rules.iter().all(|rule| match &rule.demand {
            Demand::Holds(comparison) => !comparison.limits(slot) || comparison.holds(values),
            Demand::Sum { term, total, most } => {
                let share = most.saturating_sub(values[*total].number) / rows_ahead;
                term.evaluate(values).is_some_and(|term| term <= share)
            }
            Demand::Distinct { .. } => true,
        })
    }

    pub fn mark(&self) -> Mark {
        Mark(self.entries.len())
    }

    pub fn go_back(&mut self, Mark(length): Mark) {
        for entry in self.entries.drain(length..).rev() {
            match entry {
                Entry::Added { total, before } => self.values[total].number = before,
                Entry::Seen(key) => drop(self.seen.remove(&key)),
            }
        }
    }
}
