//! Writes an input of a shape, from first line to last. What breaks a rule is drawn again: first the value, then
//! its line, then its row, and at last the whole input.

use anyhow::{Result, bail};

use super::dice::{Concession, Dice, Extreme, SizeLimit, Spread};
use super::expression::{Expression, Interval, Value, write_number};
use super::ledger::Ledger;
use super::{Bounds, Domain, End, Graph, Item, Letters, List, Part, Repeat, Shape, Slot, Times};
use crate::base::{Size, text};

const LARGEST: Size = Size::mib(256);
/// An input that is meant to be small gets past this only if no smaller one was found.
const USUALLY_LARGEST: Size = Size::mib(1);
/// Where a shape sets no number of rows.
const ROWS: Interval = Interval { least: 1, most: 1000 };

const TRIES_OF_VALUE: i128 = 64;
const TRIES_OF_LINE: i128 = 8;
const TRIES_OF_ROW: i128 = 20;
const TRIES_OF_INPUT: usize = 1000;
/// How many draws one try at an input may waste, and how many all tries may take.
const WASTE: usize = 20_000;
const EFFORT: usize = 400_000;

enum Stop<'a> {
    /// Nothing was found that fits this part of the shape.
    Stuck(&'a str),
    TooLarge,
}

type Drawn<'a, T = ()> = Result<T, Stop<'a>>;

impl Shape {
    /// The same on every system. The first seeds give tiny ones.
    pub fn generate(&self, seed: u64, size_limit: SizeLimit) -> Result<Vec<u8>> {
        self.first_that_fits(|attempt| {
            let limit = if attempt < 16 { USUALLY_LARGEST } else { LARGEST };
            (Dice::small(seed, size_limit, attempt), limit)
        })
    }

    /// It is the random one, if the shape has nothing that `extreme` is about.
    pub fn largest(&self, extreme: Extreme, seed: u64) -> Result<Vec<u8>> {
        let sizes: Vec<Slot> = (0..self.variables.len())
            .filter(|&slot| self.variables[slot].is_size)
            .collect();
        self.first_that_fits(|attempt| {
            let concession = match attempt {
                _ if sizes.is_empty() => None,
                0 if extreme == Extreme::Square && self.has_product => Some(Concession::SquareRoot(sizes[0])),
                _ => Some(Concession::Tenths(sizes[attempt % sizes.len()], attempt / sizes.len())),
            };
            (
                Dice::largest(seed.wrapping_add(attempt as u64), extreme, concession),
                LARGEST,
            )
        })
    }

    fn first_that_fits(&self, plan: impl Fn(usize) -> (Dice, Size)) -> Result<Vec<u8>> {
        let mut effort = 0;
        let mut obstacle = "";
        for attempt in 0..TRIES_OF_INPUT {
            let (dice, limit) = plan(attempt);
            let mut writer = Writer {
                shape: self,
                ledger: Ledger::new(self),
                dice,
                text: Vec::new(),
                limit,
                rows_ahead: 1,
                draws: 0,
            };
            match writer.parts(&self.parts) {
                Ok(()) => return Ok(writer.text),
                Err(Stop::TooLarge) if limit == LARGEST => {
                    bail!("the shape would make an input of over {LARGEST}\nit may lack a rule such as `sum n <= 2e5`")
                }
                Err(Stop::TooLarge) => continue,
                Err(Stop::Stuck(part)) => obstacle = part,
            }
            effort += writer.draws;
            if effort > EFFORT {
                break;
            }
        }
        bail!(
            "no input of the shape was found: {} fails again and again\n\
             if it can hold but seldom does, say it with bounds, as in `b = n-a`",
            text::quoted(obstacle)
        )
    }
}

struct Writer<'a> {
    shape: &'a Shape,
    ledger: Ledger<'a>,
    dice: Dice,
    /// Each value is followed by a space, until its line ends.
    text: Vec<u8>,
    limit: Size,
    /// How often what is being written will be, from now on. Sums and room are shared among so many.
    rows_ahead: i128,
    draws: usize,
}

impl<'a> Writer<'a> {
    fn parts(&mut self, parts: &'a [Part]) -> Drawn<'a> {
        for part in parts {
            match part {
                Part::Line(items) => self.rest_of_line(items)?,
                Part::Repeat(repeat) => self.repeat(repeat)?,
                Part::Graph(graph) => self.graph(graph)?,
                Part::Choice(alternatives) => {
                    let chosen = self.dice.random.below(alternatives.len());
                    self.parts(&alternatives[chosen])?;
                }
            }
        }
        Ok(())
    }

    fn rest_of_line(&mut self, items: &'a [Item]) -> Drawn<'a> {
        self.retry(TRIES_OF_LINE, |writer, _| {
            items.iter().try_for_each(|item| writer.item(item))
        })?;
        self.text.pop_if(|last| *last == b' ');
        self.text.push(b'\n');
        Ok(())
    }

    fn repeat(&mut self, repeat: &'a Repeat) -> Drawn<'a> {
        let (range, end) = match &repeat.times {
            Times::Free { range, end } => (range.unwrap_or(ROWS), end),
            Times::Exactly(count) => {
                let count = self.count(count, &repeat.text)?;
                return (1..=count).try_for_each(|number| self.row(repeat, number, count));
            }
        };
        let wished = if repeat.is_tests {
            // No test at all would test nothing.
            let some = Interval::new(range.least.max(1), range.most);
            self.dice.number_of_tests(some.unwrap_or(range))
        } else {
            self.dice.size(repeat.place, range, self.rows_ahead, 0)
        };
        // The first tests may use up a sum, and then the others are left out.
        let is_greedy =
            repeat.is_tests && self.shape.has_sums() && self.dice.extreme().is_some_and(|it| it != Extreme::MostTests);
        let start = self.text.len();
        let mut count = 0;
        while count < wished {
            match self.row(repeat, count + 1, if is_greedy { range.least } else { wished }) {
                Err(Stop::Stuck(_)) if count >= range.least.max(1) => break,
                result => result?,
            }
            count += 1;
        }
        match end {
            End::Counted => drop(self.text.splice(start..start, format!("{count}\n").bytes())),
            End::Sentinel(words) => self.text.extend(format!("{}\n", words.join(" ")).bytes()),
            End::OfInput => {}
        }
        Ok(())
    }

    fn row(&mut self, repeat: &'a Repeat, number: i128, count: i128) -> Drawn<'a> {
        self.one_of_many(repeat.place, number, count, |writer| {
            writer.retry(TRIES_OF_ROW + writer.further_tries(repeat.place), |writer, _| {
                let start = writer.text.len();
                writer.parts(&repeat.row)?;
                if let Times::Free { end, .. } = &repeat.times
                    && end.would_be_mistaken(&writer.text[start..])
                {
                    return Err(Stop::Stuck(&repeat.text));
                }
                Ok(())
            })
        })
    }

    fn graph(&mut self, graph: &'a Graph) -> Drawn<'a> {
        let vertices = self.count(&graph.vertices, &graph.text)?;
        let count = self.count(&graph.edges, &graph.text)?;
        self.foresee(count, 2 * width(vertices))?;
        self.draws += 1;
        let edges = graph.draw(
            vertices.try_into().unwrap_or(usize::MAX),
            count as usize,
            &mut self.dice,
        );
        for (number, edge) in (1..).zip(edges.ok_or(Stop::Stuck(&graph.text))?) {
            self.one_of_many(graph.place, number, count, |writer| {
                for vertex in edge {
                    writer.put(vertex as i128, 0);
                }
                writer.rest_of_line(&graph.weights)
            })?;
        }
        Ok(())
    }

    fn item(&mut self, item: &'a Item) -> Drawn<'a> {
        let spread = self.dice.spread();
        match (&item.domain, &item.list) {
            (Domain::Number { bounds, decimals }, None) => {
                let number = self.number(item, bounds, spread)?;
                self.put(number, *decimals);
            }
            (Domain::Number { bounds, decimals }, Some(list)) => {
                for number in self.numbers(item, bounds, list, spread)? {
                    self.put(number, *decimals);
                }
            }
            (Domain::Word(pieces), None) => self.word(item, pieces, spread)?,
            (Domain::Word(pieces), Some(list)) => {
                let count = self.count(&list.length, &item.text)?;
                for number in 1..=count {
                    self.one_of_many(list.place, number, count, |writer| writer.word(item, pieces, spread))?;
                }
            }
        }
        Ok(())
    }

    fn numbers(&mut self, item: &'a Item, bounds: &Bounds, list: &List, spread: Spread) -> Drawn<'a, Vec<i128>> {
        let count = self.count(&list.length, &item.text)?;
        if count == 0 {
            return Ok(Vec::new());
        }
        self.ledger.values[list.place] = Value::of_number(1);
        let range = self.range(bounds, item)?;
        let window = self.dice.window(range, spread, 1);
        self.foresee(count, width(window.most))?;

        // With nothing to check, as in most lists, the ledger is not needed.
        let other_rules = self.shape.variables[item.slot].rules.len() - usize::from(list.is_distinct);
        let mut numbers = Vec::new();
        if list.uses_place || other_rules > 0 {
            // They are written for now, so that they count as progress.
            let start = self.text.len();
            for place in 1..=count {
                self.one_of_many(list.place, place, count, |writer| {
                    let number = writer.number(item, bounds, spread)?;
                    writer.put(number, 0);
                    numbers.push(number);
                    Ok(())
                })?;
            }
            self.text.truncate(start);
        } else if list.is_distinct {
            let different = self.dice.different_values(range, spread, count);
            numbers = different.ok_or(Stop::Stuck(&item.text))?;
        } else {
            numbers.extend((0..count).map(|_| self.dice.value(range, spread)));
        }
        self.draws += numbers.len();
        if list.is_sorted {
            numbers.sort_unstable();
        } else if !list.uses_place {
            arrange(&mut numbers, self.dice.arrangement());
        }
        Ok(numbers)
    }

    fn number(&mut self, item: &'a Item, bounds: &Bounds, spread: Spread) -> Drawn<'a, i128> {
        let range = self.range(bounds, item)?;
        let tries = self.tries_of_value(item).min(range.span().saturating_mul(16));
        let variable = &self.shape.variables[item.slot];
        let is_size = variable.is_size || (variable.is_scale && self.dice.extreme().is_some());
        self.retry(tries, |writer, attempt| {
            let number = if is_size {
                writer.size(item.slot, range, attempt, Value::of_number)
            } else {
                writer.dice.value(range, spread)
            };
            writer.enter(item, Value::of_number(number))?;
            Ok(number)
        })
    }

    fn word(&mut self, item: &'a Item, pieces: &[Letters], spread: Spread) -> Drawn<'a> {
        self.retry(self.tries_of_value(item), |writer, attempt| {
            let mut word = Vec::new();
            let mut may_have_letters = false;
            for Letters { class, count } in pieces {
                let range = writer.range(count, item)?;
                let range = Interval::new(range.least.max(0), range.most).ok_or(Stop::Stuck(&item.text))?;
                may_have_letters |= range.most > 0;
                let with_length = |added: i128| Value {
                    number: 0,
                    length: added.saturating_add(word.len() as i128),
                };
                let count = writer.size(item.slot, range, attempt, with_length);
                writer.foresee(count, 1)?;
                word.extend(writer.letters(class, count, spread));
            }
            // A reader could not see that it is there.
            if word.is_empty() && may_have_letters {
                return Err(Stop::Stuck(&item.text));
            }
            writer.enter(item, Value::of_word(&word))?;
            writer.text.extend(&word);
            writer.text.extend(may_have_letters.then_some(b' '));
            Ok(())
        })
    }

    fn letters(&mut self, class: &[u8], count: i128, spread: Spread) -> Vec<u8> {
        let indices = Interval {
            least: 0,
            most: class.len() as i128 - 1,
        };
        let mut letters = Vec::from_iter((0..count).map(|_| class[self.dice.value(indices, spread) as usize]));
        self.draws += letters.len();
        arrange(&mut letters, self.dice.arrangement());
        letters
    }

    /// One that leaves the later rows their share of each sum. `value` says what a size makes of its variable.
    fn size(&mut self, slot: Slot, range: Interval, attempt: u32, value: impl Fn(i128) -> Value) -> i128 {
        let mut affords = |size| self.ledger.affords(slot, value(size), self.rows_ahead);
        let (mut low, mut high) = (range.least, range.most);
        if affords(high) {
            low = high;
        }
        while low + 1 < high {
            let middle = low.midpoint(high);
            if affords(middle) {
                low = middle;
            } else {
                high = middle;
            }
        }
        let slack = (1 << (attempt / 3).min(30)) - 1;
        let most = low.max(range.least.saturating_add(slack)).min(range.most);
        self.dice.size(slot, Interval { most, ..range }, self.rows_ahead, slack)
    }

    /// Writes the row or value of this `number` among `count`.
    fn one_of_many(
        &mut self,
        place: Slot,
        number: i128,
        count: i128,
        write: impl FnOnce(&mut Self) -> Drawn<'a>,
    ) -> Drawn<'a> {
        let start = self.text.len();
        let rows_left = (count - number).max(0);
        let outer = self.rows_ahead;
        self.ledger.move_to(place, number);
        self.rows_ahead = outer.saturating_mul(rows_left + 1);
        let result = write(self);
        self.rows_ahead = outer;
        result?;
        // Even a row with no text takes time.
        self.foresee(rows_left, (self.text.len() - start).max(1))
    }

    /// Calls `write` until it is not stuck, with wider spreads each time. Nothing stays of a try that failed.
    fn retry<T>(&mut self, tries: i128, mut write: impl FnMut(&mut Self, u32) -> Drawn<'a, T>) -> Drawn<'a, T> {
        let length = self.text.len();
        let mark = self.ledger.mark();
        let widening = self.dice.widening;
        let mut attempt = 0;
        loop {
            self.draws += 1;
            self.dice.widening = widening + attempt;
            let result = write(self, attempt);
            self.dice.widening = widening;
            if !matches!(result, Err(Stop::Stuck(_))) {
                return result;
            }
            self.text.truncate(length);
            self.ledger.go_back(mark);
            attempt += 1;
            if i128::from(attempt) >= tries || self.draws > WASTE + 16 * length {
                return result;
            }
        }
    }

    fn tries_of_value(&self, item: &Item) -> i128 {
        TRIES_OF_VALUE + item.list.as_ref().map_or(0, |list| self.further_tries(list.place))
    }

    /// The last of a permutation takes as many tries as it has values.
    fn further_tries(&self, place: Slot) -> i128 {
        if self.shape.variables[place].has_distinct_rows {
            10 * self.ledger.values[place].number
        } else {
            0
        }
    }

    /// Stops long before an input is too large: when so many pieces of so many bytes would make it so, in each row.
    fn foresee(&self, pieces: i128, bytes: usize) -> Drawn<'a> {
        let to_come = pieces.saturating_mul(bytes as i128).saturating_mul(self.rows_ahead);
        if to_come > i128::from(self.limit.0) - self.text.len() as i128 {
            return Err(Stop::TooLarge);
        }
        Ok(())
    }

    fn enter(&mut self, item: &Item, value: Value) -> Drawn<'a> {
        self.ledger
            .enter(item.slot, value)
            .map_err(|rule| Stop::Stuck(&rule.text))
    }

    fn range(&self, bounds: &Bounds, item: &'a Item) -> Drawn<'a, Interval> {
        bounds.evaluate(&self.ledger.values).ok_or(Stop::Stuck(&item.text))
    }

    fn count(&self, count: &Expression, part: &'a str) -> Drawn<'a, i128> {
        let count = count.evaluate(&self.ledger.values);
        count.filter(|&count| count >= 0).ok_or(Stop::Stuck(part))
    }

    fn put(&mut self, number: i128, decimals: u32) {
        write_number(&mut self.text, number, decimals);
        self.text.push(b' ');
    }
}

impl End {
    /// Whether a reader would take this row for the end, or not see it.
    fn would_be_mistaken(&self, row: &[u8]) -> bool {
        let first_line = row
            .trim_ascii_start()
            .split(|&byte| byte == b'\n')
            .next()
            .unwrap_or_default();
        match self {
            Self::Counted => false,
            Self::Sentinel(words) => first_line.is_empty() || first_line == words.join(" ").as_bytes(),
            Self::OfInput => first_line.is_empty(),
        }
    }
}

fn arrange<T: Ord>(values: &mut [T], arrangement: Extreme) {
    match arrangement {
        Extreme::Sorted => values.sort_unstable(),
        Extreme::Reversed => values.sort_unstable_by(|a, b| b.cmp(a)),
        _ => {}
    }
}

/// About how many bytes a number below this one takes, with the space after it.
fn width(most: i128) -> usize {
    1 + most.unsigned_abs().checked_ilog10().unwrap_or(0).max(1) as usize
}
