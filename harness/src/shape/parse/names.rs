//! Which variable a name means at each place of a shape.

use std::ops::Index;

use anyhow::Result;

use super::scanner::Scanner;
use crate::shape::{Slot, Variable};

pub const KEYWORDS: [&str; 17] = [
    "and",
    "connected",
    "directed",
    "distinct",
    "end",
    "graph",
    "if",
    "len",
    "max",
    "min",
    "or",
    "repeat",
    "sorted",
    "sum",
    "tests",
    "tree",
    "until",
];

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Kind {
    #[default]
    Integer,
    Decimal,
    Word,
    /// An `i`.
    Place,
}

#[derive(Default)]
pub struct Definition<'a> {
    /// Empty if it has none.
    pub name: &'a str,
    pub kind: Kind,
    /// The variables in its bounds.
    pub bounded_by: Vec<Slot>,
    /// The `i` of the innermost repeat or list that it is in.
    pub repeated_by: Option<Slot>,
    /// After its list, repeat or alternative, it has no one value.
    is_hidden: bool,
}

#[derive(Default)]
pub struct Names<'a> {
    definitions: Vec<Definition<'a>>,
    pub variables: Vec<Variable>,
    /// A rule may speak of hidden names.
    pub sees_all: bool,
}

impl<'a> Names<'a> {
    pub fn next_slot(&self) -> Slot {
        self.definitions.len()
    }

    pub fn define(&mut self, name: &'a str, kind: Kind, bounded_by: Vec<Slot>) -> Slot {
        let is_open_place = |it: &Definition| it.kind == Kind::Place && !it.is_hidden;
        self.definitions.push(Definition {
            name,
            kind,
            bounded_by,
            repeated_by: self.definitions.iter().rposition(is_open_place),
            is_hidden: false,
        });
        self.variables.push(Variable::default());
        self.definitions.len() - 1
    }

    pub fn define_place(&mut self) -> Slot {
        self.define("i", Kind::Place, Vec::new())
    }

    pub fn define_unnamed(&mut self) -> Slot {
        self.define("", Kind::Integer, Vec::new())
    }

    pub fn hide_from(&mut self, first: Slot) {
        for definition in &mut self.definitions[first..] {
            definition.is_hidden = true;
        }
    }

    pub fn visible(&self, name: &str) -> Option<Slot> {
        self.definitions.iter().rposition(|it| it.name == name && !it.is_hidden)
    }

    /// Takes the name that comes next, which an earlier item must have.
    pub fn take_known(&self, text: &mut Scanner) -> Result<Slot> {
        let start = *text;
        let Some(name) = text.peek_name().filter(|name| !KEYWORDS.contains(name)) else {
            return Err(text.expected("a number or a name"));
        };
        text.take(name);
        let namesakes: Vec<Slot> = (0..self.next_slot()).filter(|&slot| self[slot].name == name).collect();
        match (self.visible(name), &namesakes[..]) {
            (Some(slot), _) => Ok(slot),
            (None, []) => Err(start.mistake(&format!(
                "no earlier item is called `{name}`; expected `{name} = …` first, or \"{name}\" for the word itself"
            ))),
            (None, &[slot]) if self.sees_all => Ok(slot),
            (None, _) if self.sees_all => Err(start.mistake(&format!("several items are called `{name}`; rename one"))),
            (None, _) => Err(start.mistake(&format!(
                "`{name}` has no one value here, outside its list, repeat or alternative"
            ))),
        }
    }

    /// What bounds a size is a size too.
    pub fn mark_as_sizes(&mut self, mut slots: Vec<Slot>) {
        while let Some(slot) = slots.pop() {
            if !self.variables[slot].is_size {
                self.variables[slot].is_size = true;
                slots.extend(&self[slot].bounded_by);
            }
        }
    }
}

impl<'a> Index<Slot> for Names<'a> {
    type Output = Definition<'a>;

    fn index(&self, slot: Slot) -> &Self::Output {
        &self.definitions[slot]
    }
}
