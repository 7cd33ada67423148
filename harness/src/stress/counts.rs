//! Recognises the numbers in an input that count what follows them.

use std::ops::Range;

/// Tokens, by their positions in the input.
pub type Item = Vec<usize>;
/// The tokens of one line.
pub type Line = Range<usize>;

pub struct Count {
    pub token: usize,
    pub items: Vec<Item>,
}

/// A line with more tokens than this is data, not a header.
const WIDEST_HEADER: usize = 4;
/// Fewer rows than this are as wide as they are many by mere chance too often.
const SMALLEST_MATRIX: usize = 5;

/// The counts in an input, which may be a number of tests that each have their own.
pub fn find(tokens: &[&[u8]], lines: &[Line]) -> Vec<Count> {
    let input = Input(tokens);
    input.tests(lines).unwrap_or_else(|| input.counts(lines))
}

struct Input<'a>(&'a [&'a [u8]]);

impl Input<'_> {
    fn value(&self, token: usize) -> Option<usize> {
        str::from_utf8(self.0[token]).ok()?.parse().ok().filter(|&count| count > 0)
    }

    fn singly(&self, tokens: Range<usize>) -> Vec<Item> {
        tokens.filter(|&token| !self.0[token].is_empty()).map(|token| vec![token]).collect()
    }

    /// A lone number, then that many tests, each of which starts with a count.
    fn tests(&self, lines: &[Line]) -> Option<Vec<Count>> {
        let (header, body) = lines.split_first().filter(|(header, _)| header.len() == 1)?;
        let number = self.value(header.start).filter(|&number| number <= body.len())?;
        let of_equal_length = body.len().is_multiple_of(number).then(|| body.chunks(body.len() / number).collect());
        let of_stated_length = (0..WIDEST_HEADER).map(|column| {
            let mut rest = body;
            let next = |_| {
                let length = self.value(rest.first()?.clone().nth(column)?)?;
                rest.split_off(..length.checked_add(1)?)
            };
            (0..number).map(next).collect::<Option<Vec<&[Line]>>>().filter(|_| rest.is_empty())
        });
        [of_equal_length].into_iter().chain(of_stated_length).flatten().find_map(|tests| {
            let inner: Vec<Vec<Count>> = tests.iter().map(|test| self.counts(test)).collect();
            let items = tests.iter().map(|test| test.iter().cloned().flatten().collect()).collect();
            // Tests without counts of their own are still told apart by having a few lines each.
            let is_regular = inner.iter().all(|counts| !counts.is_empty());
            let is_plain = (2..=4).contains(&tests[0].len())
                && body.len() == number * tests[0].len()
                && self.counts(lines).is_empty();
            let inner = inner.into_iter().flatten().filter(|_| is_regular);
            (is_regular || is_plain).then(|| [Count { token: header.start, items }].into_iter().chain(inner).collect())
        })
    }

    /// The numbers in the first line that count tokens, rows or columns.
    fn counts(&self, lines: &[Line]) -> Vec<Count> {
        let (Some((header, body)), Some(last)) = (lines.split_first(), lines.last()) else { return Vec::new() };
        let following = self.singly(header.start + 1..last.end);
        if self.value(header.start) == Some(following.len()) {
            return vec![Count { token: header.start, items: following }];
        }
        let Some(top) = body.first().filter(|_| header.len() <= WIDEST_HEADER) else { return Vec::new() };

        let rows = |lines: &[Line]| lines.iter().map(|line| line.clone().collect()).collect::<Vec<Item>>();
        let (table, below) = body.split_at(body.iter().take_while(|line| line.len() == top.len()).count());
        let columns = (0..top.len()).map(|column| table.iter().map(|line| line.start + column).collect()).collect();
        // An array may be followed by queries, with their number above it or between the two.
        let queries = self.counts_below(below);
        let mut shapes: Vec<Vec<Item>> = vec![rows(body), columns, rows(below), self.singly(top.start..last.end)];
        let mut counts = Vec::new();
        for token in header.clone() {
            if let Some(shape) = shapes.iter().position(|items| self.value(token) == Some(items.len())) {
                counts.push(Count { token, items: std::mem::take(&mut shapes[shape]) });
            }
        }
        // One number gives both sides of a square matrix.
        if let [Count { items, .. }] = &mut counts[..]
            && items.len() >= SMALLEST_MATRIX
            && items.len() == shapes[1].len()
            && below.is_empty()
        {
            items.iter_mut().zip(&shapes[1]).for_each(|(row, column)| row.extend(column));
        }
        counts.extend(queries.filter(|_| !counts.is_empty() && !shapes[0].is_empty() && !shapes[2].is_empty()));
        counts
    }

    fn counts_below(&self, lines: &[Line]) -> Option<Count> {
        let (header, rows) = lines.split_first()?;
        let items = rows.iter().map(|row| row.clone().collect()).collect();
        (header.len() == 1 && self.value(header.start) == Some(rows.len()))
            .then_some(Count { token: header.start, items })
    }
}
