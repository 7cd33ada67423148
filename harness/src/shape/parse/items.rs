//! What stands on a line: `n m = 1..2e5, a[n] = 1..m distinct if a != i, s = [a-z]{n}`.

use std::collections::BTreeSet;

use anyhow::Result;

use super::Parser;
use super::names::{KEYWORDS, Kind};
use super::scanner::Scanner;
use crate::shape::expression::{Expression, Operator};
use crate::shape::{Bounds, Demand, Domain, Item, Letters, List, Slot};

/// What comes before the `=`.
struct Heading<'a> {
    name: &'a str,
    /// If it is a list.
    length: Option<Expression>,
}

impl<'a> Parser<'a> {
    pub(super) fn items(&mut self) -> Result<Vec<Item>> {
        let mut items = self.group()?;
        while self.text.take(",") {
            items.extend(self.group()?);
        }
        Ok(items)
    }

    /// The items that may follow the vertices of an edge.
    pub(super) fn weights(&mut self) -> Result<Vec<Item>> {
        if self.text.take(",") {
            self.items()
        } else {
            Ok(Vec::new())
        }
    }

    /// Items that share what follows their `=`.
    fn group(&mut self) -> Result<Vec<Item>> {
        let start = self.text;
        let headings = self.headings()?;
        let are_lists = headings[0].length.is_some();
        let place = are_lists.then(|| self.names.define_place());
        let domain = self.domain()?;
        let (kind, bounded_by) = match &domain {
            Domain::Number { bounds, decimals: 0 } => (Kind::Integer, bounds.slots()),
            Domain::Number { bounds, .. } => (Kind::Decimal, bounds.slots()),
            Domain::Word(_) => (Kind::Word, Vec::new()),
        };
        let first = self.names.next_slot();
        for heading in &headings {
            self.names.define(heading.name, kind, bounded_by.clone());
        }

        if let Domain::Number { bounds, .. } = &domain {
            for slot in bounds.most.slots() {
                self.names.variables[slot].is_scale |= self.names[slot].repeated_by != self.names[first].repeated_by;
            }
        }

        let at_order = self.text;
        let [is_distinct, is_sorted] = self.adjectives(["distinct", "sorted"]);
        if is_distinct && let Some(place) = place {
            for slot in first..self.names.next_slot() {
                let values = vec![slot];
                self.add_rule(slot, Demand::Distinct { values, place }, at_order);
            }
        }
        let at_conditions = self.text;
        let spoken_of = [bounded_by, self.conditions(first)?].concat();
        let own: BTreeSet<&Slot> = spoken_of.iter().filter(|&&slot| slot >= first).collect();
        if are_lists && own.len() > 1 {
            return Err(at_conditions.mistake("a condition can speak of only one list"));
        }
        let uses_place = place.is_some_and(|place| spoken_of.contains(&place));
        if (is_distinct || is_sorted) && !are_lists {
            return Err(at_order.mistake("this is for a list, such as `a[n]`; expected `if a != b` or `b = a..9`"));
        }
        if is_sorted && (uses_place || kind == Kind::Word) {
            return Err(at_order.mistake("only numbers that do not depend on `i` can be sorted"));
        }
        if let Some(place) = place {
            self.names.hide_from(place);
        }

        let item = |(slot, heading): (Slot, Heading)| Item {
            text: self.text.since(start),
            slot,
            is_named: !heading.name.is_empty(),
            domain: domain.clone(),
            list: heading.length.zip(place).map(|(length, place)| List {
                length,
                place,
                is_distinct,
                is_sorted,
                uses_place,
            }),
        };
        Ok((first..).zip(headings).map(item).collect())
    }

    /// An item that starts with its values, as `[a-z]{n}` or `1` does, has one heading with no name.
    fn headings(&mut self) -> Result<Vec<Heading<'a>>> {
        let mut headings: Vec<Heading> = Vec::new();
        while let Some(name) = self.text.peek_name() {
            let start = self.text;
            // An `i` of the user's own, as in `i x = 1..n`, hides the place.
            let is_taken = self
                .names
                .visible(name)
                .is_some_and(|slot| self.names[slot].kind != Kind::Place);
            if is_taken || KEYWORDS.contains(&name) || headings.iter().any(|heading| heading.name == name) {
                return Err(start.mistake(&format!("`{name}` has a meaning already; expected a new name")));
            }
            self.text.take(name);
            let mut length = None;
            if self.text.take("[") {
                length = Some(self.size()?);
                self.text.expect("]")?;
            }
            if headings
                .first()
                .is_some_and(|first| first.length.is_some() != length.is_some())
            {
                return Err(start.expected("`=` or `,`, since a list and a single value cannot share their values"));
            }
            headings.push(Heading { name, length });
        }
        if headings.is_empty() {
            return Ok(vec![Heading { name: "", length: None }]);
        }
        if !self.text.take("=") {
            return Err(self
                .text
                .expected("`=` and the values, as in `n = 1..100`; a word that stands for itself needs quotes"));
        }
        Ok(headings)
    }

    /// Any conditions on the items from the slot `first` on. Gives the variables that they speak of.
    fn conditions(&mut self, first: Slot) -> Result<Vec<Slot>> {
        let mut spoken_of = Vec::new();
        let mut has_more = self.text.take("if");
        while has_more {
            let start = self.text;
            let comparison = self.comparison()?;
            let slots = [comparison.left.slots(), comparison.right.slots()].concat();
            let last = slots.iter().copied().fold(first, Slot::max);
            self.add_rule(last, Demand::Holds(comparison), start);
            spoken_of.extend(slots);
            has_more = self.text.take("and");
        }
        Ok(spoken_of)
    }

    fn domain(&mut self) -> Result<Domain> {
        match self.text.peek() {
            Some('[' | '"') => self.word(),
            Some(next) if next.is_ascii_alphanumeric() || "-(_".contains(next) => self.numbers(),
            _ => Err(self
                .text
                .expected("an item, such as `n = 1..100`, `s = [a-z]{n}` or `\"ADD\"`")),
        }
    }

    fn numbers(&mut self) -> Result<Domain> {
        let start = self.text;
        let (least, decimals_of_least) = self.bound()?;
        let (most, decimals_of_most) = if self.text.take("..") {
            self.bound()?
        } else {
            (least.clone(), decimals_of_least)
        };
        let decimals = decimals_of_least.max(decimals_of_most);
        let mut scale = |bound: Expression, own_decimals: u32| {
            if own_decimals == decimals {
                return Ok(bound);
            }
            let ten = Expression::Constant(10);
            let zeros = Expression::Constant((decimals - own_decimals).into());
            let factor = self.combine(ten, Operator::Power, zeros, start)?;
            self.combine(bound, Operator::Multiply, factor, start)
        };
        let bounds = Bounds {
            least: scale(least, decimals_of_least)?,
            most: scale(most, decimals_of_most)?,
        };
        Ok(Domain::Number {
            bounds: in_order(bounds, start)?,
            decimals,
        })
    }

    /// A decimal or an expression, and how many of its digits are after the point.
    fn bound(&mut self) -> Result<(Expression, u32)> {
        let start = self.text;
        let sign = if self.text.take("-") { -1 } else { 1 };
        if let Some(numeral) = self.text.numeral()?.filter(|numeral| numeral.decimals > 0) {
            return Ok((Expression::Constant(sign * numeral.digits), numeral.decimals));
        }
        self.text = start;
        Ok((self.expression()?, 0))
    }

    /// Of a count: `n`, or `1..n`.
    pub(super) fn bounds(&mut self) -> Result<Bounds> {
        let start = self.text;
        let mut bounds = Bounds::exactly(self.size()?);
        if self.text.take("..") {
            bounds.most = self.size()?;
        }
        in_order(bounds, start)
    }

    fn word(&mut self) -> Result<Domain> {
        let once = Bounds::exactly(Expression::Constant(1));
        let mut pieces = Vec::new();
        while let Some(opening @ ('[' | '"')) = self.text.peek() {
            self.text.next_char();
            if opening == '"' {
                pieces.extend(self.quoted()?.into_iter().map(|letter| Letters {
                    class: vec![letter],
                    count: once.clone(),
                }));
                continue;
            }
            let class = self.class()?;
            let mut count = once.clone();
            if self.text.take("{") {
                count = self.bounds()?;
                if !self.text.sees("}") {
                    return Err(self.text.expected("`}`, as in `{n}` or `{1..n}`"));
                }
                self.text.next_char();
            }
            pieces.push(Letters { class, count });
        }
        self.text.skip_blanks();
        Ok(Domain::Word(pieces))
    }

    /// The letters up to the closing quote.
    fn quoted(&mut self) -> Result<Vec<u8>> {
        let mut letters = Vec::new();
        while letters.is_empty() || !self.text.sees("\"") {
            letters.push(self.letter('"')?);
        }
        self.text.next_char();
        Ok(letters)
    }

    /// The letters up to the closing bracket.
    fn class(&mut self) -> Result<Vec<u8>> {
        let mut class = Vec::new();
        while class.is_empty() || !self.text.sees("]") {
            let start = self.text;
            let first = self.letter(']')?;
            let mut last = first;
            if self.text.sees("-") && !self.text.sees("-]") {
                self.text.next_char();
                last = self.letter(']')?;
            }
            if last < first {
                return Err(start.expected("letters in order, as in `a-z`; write `\\-` for the sign itself"));
            }
            class.extend(first..=last);
        }
        self.text.next_char();
        class.sort_unstable();
        class.dedup();
        Ok(class)
    }

    fn letter(&mut self, closing: char) -> Result<u8> {
        let start = self.text;
        let letter = match self.text.next_char() {
            Some('\\') => self.text.next_char(),
            other => other.filter(|&letter| letter != closing),
        };
        match letter {
            Some(letter) if letter.is_ascii_graphic() => Ok(letter as u8),
            _ => Err(start.expected(&format!("visible ASCII characters, and then `{closing}`"))),
        }
    }
}

fn in_order(bounds: Bounds, start: Scanner) -> Result<Bounds> {
    if bounds.slots().is_empty() && bounds.evaluate(&[]).is_none() {
        return Err(start.mistake("this range is empty; expected the least value first"));
    }
    Ok(bounds)
}
