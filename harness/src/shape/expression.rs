//! Exact arithmetic on the values that an input has given so far.

use std::cmp::Ordering;

use super::{Bounds, Slot};

#[derive(Clone, Copy, Debug, Default)]
pub struct Value {
    /// Of a word this is a hash, which serves to tell words apart.
    pub number: i128,
    /// Of a word.
    pub length: i128,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Expression {
    Constant(i128),
    Variable(Slot),
    Length(Slot),
    Binary(Box<Self>, Operator, Box<Self>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
    Min,
    Max,
}

#[derive(Debug)]
pub struct Comparison {
    pub left: Expression,
    pub right: Expression,
    /// How the left may compare with the right.
    pub allowed: &'static [Ordering],
}

/// The whole numbers from `least` to `most`, of which there is at least one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub least: i128,
    pub most: i128,
}

impl Value {
    pub fn of_number(number: i128) -> Self {
        Self { number, length: 0 }
    }

    pub fn of_word(word: &[u8]) -> Self {
        Self {
            number: xxhash_rust::xxh3::xxh3_128(word).cast_signed(),
            length: word.len() as i128,
        }
    }
}

impl Expression {
    /// None after an overflow or a division by zero.
    pub fn evaluate(&self, values: &[Value]) -> Option<i128> {
        match self {
            Self::Constant(number) => Some(*number),
            Self::Variable(slot) => Some(values[*slot].number),
            Self::Length(slot) => Some(values[*slot].length),
            Self::Binary(left, operator, right) => operator.apply(left.evaluate(values)?, right.evaluate(values)?),
        }
    }

    pub fn constant(&self) -> Option<i128> {
        match self {
            Self::Constant(number) => Some(*number),
            _ => None,
        }
    }

    /// The variables that it speaks of.
    pub fn slots(&self) -> Vec<Slot> {
        match self {
            Self::Constant(_) => Vec::new(),
            Self::Variable(slot) | Self::Length(slot) => vec![*slot],
            Self::Binary(left, _, right) => [left.slots(), right.slots()].concat(),
        }
    }
}

impl Operator {
    pub fn apply(self, left: i128, right: i128) -> Option<i128> {
        match self {
            Self::Add => left.checked_add(right),
            Self::Subtract => left.checked_sub(right),
            Self::Multiply => left.checked_mul(right),
            Self::Divide => divide_down(left, right),
            Self::Remainder => left.checked_sub(divide_down(left, right)?.checked_mul(right)?),
            Self::Power => left.checked_pow(right.try_into().ok()?),
            Self::Min => Some(left.min(right)),
            Self::Max => Some(left.max(right)),
        }
    }
}

fn divide_down(left: i128, right: i128) -> Option<i128> {
    if right < 0 {
        return left.checked_neg()?.checked_div_euclid(right.checked_neg()?);
    }
    left.checked_div_euclid(right)
}

impl Comparison {
    pub fn holds(&self, values: &[Value]) -> bool {
        match (self.left.evaluate(values), self.right.evaluate(values)) {
            (Some(left), Some(right)) => self.allowed.contains(&left.cmp(&right)),
            _ => false,
        }
    }

    /// Whether it is like `n*m <= 1e6` for `m`: a bound from above.
    pub fn limits(&self, slot: Slot) -> bool {
        self.allowed.contains(&Ordering::Less)
            && !self.allowed.contains(&Ordering::Greater)
            && !self.right.slots().contains(&slot)
    }
}

impl Bounds {
    pub fn exactly(expression: Expression) -> Self {
        Self {
            least: expression.clone(),
            most: expression,
        }
    }

    /// None if no number lies between them.
    pub fn evaluate(&self, values: &[Value]) -> Option<Interval> {
        Interval::new(self.least.evaluate(values)?, self.most.evaluate(values)?)
    }

    pub fn slots(&self) -> Vec<Slot> {
        [self.least.slots(), self.most.slots()].concat()
    }
}

impl Interval {
    pub fn new(least: i128, most: i128) -> Option<Self> {
        (least <= most).then_some(Self { least, most })
    }

    pub fn contains(self, number: i128) -> bool {
        self.least <= number && number <= self.most
    }

    /// How many numbers it has beside the first.
    pub fn span(self) -> i128 {
        self.most.saturating_sub(self.least)
    }

    /// Its numbers that are at most `distance` from `centre`, or from its end that is nearest to that.
    pub fn around(self, centre: i128, distance: i128) -> Self {
        let centre = centre.clamp(self.least, self.most);
        Self {
            least: centre.saturating_sub(distance).max(self.least),
            most: centre.saturating_add(distance).min(self.most),
        }
    }
}

/// Reads `-1.5` with 2 `decimals` as -150. None if it has more of them, or is not written as a judge would.
pub fn read_number(token: &str, decimals: u32) -> Option<i128> {
    let (whole, fraction) = token.split_once('.').unwrap_or((token, ""));
    let digits = whole.strip_prefix('-').unwrap_or(whole);
    let is_plain = digits == "0" || digits.starts_with(|c| matches!(c, '1'..='9'));
    if !is_plain || token.ends_with('.') {
        return None;
    }
    if decimals == 0 {
        return token.parse().ok();
    }
    let missing = decimals.checked_sub(fraction.len().try_into().ok()?)?;
    let number: i128 = format!("{whole}{fraction}").parse().ok()?;
    number.checked_mul(10_i128.checked_pow(missing)?)
}

pub fn write_number(text: &mut Vec<u8>, number: i128, decimals: u32) {
    if number < 0 {
        text.push(b'-');
    }
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format(number.unsigned_abs());
    if decimals == 0 {
        return text.extend(digits.as_bytes());
    }
    let digits = format!("{digits:0>width$}", width = decimals as usize + 1);
    let (whole, fraction) = digits.split_at(digits.len() - decimals as usize);
    text.extend(format!("{whole}.{fraction}").as_bytes());
}
