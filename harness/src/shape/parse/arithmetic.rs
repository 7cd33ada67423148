//! Expressions and comparisons. Whatever is constant is worked out at once.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use anyhow::Result;

use super::Parser;
use super::names::Kind;
use super::scanner::Scanner;
use crate::shape::Slot;
use crate::shape::expression::{Comparison, Expression, Operator};

type Operators = &'static [(&'static str, Operator)];

const SUMS: Operators = &[("+", Operator::Add), ("-", Operator::Subtract)];
const PRODUCTS: Operators = &[
    ("*", Operator::Multiply),
    ("/", Operator::Divide),
    ("%", Operator::Remainder),
];
const FUNCTIONS: Operators = &[("min", Operator::Min), ("max", Operator::Max)];
const RELATIONS: [(&str, &[Ordering]); 6] = [
    ("==", &[Equal]),
    ("!=", &[Less, Greater]),
    ("<=", &[Less, Equal]),
    (">=", &[Greater, Equal]),
    ("<", &[Less]),
    (">", &[Greater]),
];

impl Parser<'_> {
    pub(super) fn comparison(&mut self) -> Result<Comparison> {
        if let Some(left) = self.take_word() {
            let start = self.text;
            let relation = self.take_one_of(&RELATIONS[..2]);
            let (Some(allowed), Some(right)) = (relation, self.take_word()) else {
                return Err(start.expected("`==` or `!=`, and the name of another word"));
            };
            return Ok(Comparison {
                left: Expression::Variable(left),
                right: Expression::Variable(right),
                allowed,
            });
        }
        let left = self.expression()?;
        let Some(allowed) = self.take_one_of(&RELATIONS) else {
            return Err(self.text.expected("`==`, `!=`, `<`, `<=`, `>` or `>=`"));
        };
        let right = self.expression()?;
        Ok(Comparison { left, right, allowed })
    }

    /// An expression that says how many there are of something.
    pub(super) fn size(&mut self) -> Result<Expression> {
        let size = self.expression()?;
        self.names.mark_as_sizes(size.slots());
        Ok(size)
    }

    pub(super) fn expression(&mut self) -> Result<Expression> {
        self.chain(SUMS, |parser| parser.chain(PRODUCTS, Self::factor))
    }

    fn chain(&mut self, operators: Operators, operand: fn(&mut Self) -> Result<Expression>) -> Result<Expression> {
        let start = self.text;
        let mut left = operand(self)?;
        while let Some(operator) = self.take_one_of(operators) {
            let right = operand(self)?;
            left = self.combine(left, operator, right, start)?;
        }
        Ok(left)
    }

    fn factor(&mut self) -> Result<Expression> {
        let start = self.text;
        if self.text.take("-") {
            let negated = self.nested(Self::factor)?;
            return self.combine(Expression::Constant(0), Operator::Subtract, negated, start);
        }
        let base = self.nested(Self::atom)?;
        if !self.text.take("^") {
            return Ok(base);
        }
        let exponent = self.nested(Self::factor)?;
        self.combine(base, Operator::Power, exponent, start)
    }

    fn atom(&mut self) -> Result<Expression> {
        let start = self.text;
        if let Some(numeral) = self.text.numeral()? {
            if numeral.decimals > 0 {
                return Err(start.expected("a whole number"));
            }
            return Ok(Expression::Constant(numeral.digits));
        }
        if self.text.take("(") {
            let inner = self.expression()?;
            self.text.expect(")")?;
            return Ok(inner);
        }
        if self.text.take("len") {
            return self.length();
        }
        if let Some(function) = self.take_one_of(FUNCTIONS) {
            return self.arguments(function, start);
        }
        let slot = self.names.take_known(&mut self.text)?;
        match self.names[slot].kind {
            Kind::Integer | Kind::Place => Ok(Expression::Variable(slot)),
            Kind::Decimal => Err(start.expected("a whole number, not a decimal")),
            Kind::Word => Err(start.expected(&format!("a number, such as `len({})`", self.names[slot].name))),
        }
    }

    fn length(&mut self) -> Result<Expression> {
        self.text.expect("(")?;
        let start = self.text;
        let slot = self.names.take_known(&mut self.text)?;
        if self.names[slot].kind != Kind::Word {
            return Err(start.expected("the name of a word"));
        }
        self.text.expect(")")?;
        Ok(Expression::Length(slot))
    }

    /// Two or more.
    fn arguments(&mut self, function: Operator, start: Scanner) -> Result<Expression> {
        self.text.expect("(")?;
        let mut result = self.expression()?;
        self.text.expect(",")?;
        loop {
            let next = self.expression()?;
            result = self.combine(result, function, next, start)?;
            if !self.text.take(",") {
                self.text.expect(")")?;
                return Ok(result);
            }
        }
    }

    pub(super) fn combine(
        &mut self,
        left: Expression,
        operator: Operator,
        right: Expression,
        start: Scanner,
    ) -> Result<Expression> {
        match (left.constant(), operator, right.constant()) {
            (Some(left), _, Some(right)) => {
                let result = operator.apply(left, right).map(Expression::Constant);
                return result.ok_or_else(|| start.mistake("this gives no whole number of at most 38 digits"));
            }
            (None, Operator::Multiply, None) | (_, Operator::Divide, None) => self.has_product = true,
            _ => {}
        }
        Ok(Expression::Binary(left.into(), operator, right.into()))
    }

    fn take_one_of<T: Copy>(&mut self, symbols: &[(&str, T)]) -> Option<T> {
        let (_, meaning) = symbols.iter().find(|(symbol, _)| self.text.take(symbol))?;
        Some(*meaning)
    }

    /// Takes the name that comes next, if it is that of a word.
    fn take_word(&mut self) -> Option<Slot> {
        let name = self.text.peek_name()?;
        let slot = self.names.visible(name)?;
        (self.names[slot].kind == Kind::Word && self.text.take(name)).then_some(slot)
    }
}
