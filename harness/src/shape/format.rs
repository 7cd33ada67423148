//! Finds how the lines of an input fall into tests and blocks, where no shape says so.
//!
//! A format is up to 6 blocks: a line, a list of `v` values, or `v` rows, for an earlier number `v`, or `v - 1` or
//! `2v`. It fits if it takes just the lines that there are, and something explains the width of each.

use std::collections::VecDeque;
use std::ops::Range;

const MOST_BLOCKS: usize = 6;
/// A wider line is a list, whose numbers count nothing.
const WIDEST_HEADER: usize = 6;
const MOST_TAGS: usize = 6;
/// The search looks at so many lines, and a few more for each line of the input.
const EFFORT: usize = 200_000;
/// Of a block's rows, so many are looked at until all else fits.
const ROWS_AT_A_GLANCE: usize = 20;

/// How many tests an input has.
#[derive(Clone, Copy, PartialEq)]
pub enum Frame {
    /// The first line says.
    Counted,
    /// They go on up to a last line such as `0 0`.
    Sentinel,
    UntilEnd,
}

#[derive(Clone, Copy)]
enum Block {
    Line,
    /// One line, which is missing if it has no values.
    List(Count),
    Rows(Count),
}

/// A number on an earlier `Block::Line` of the same test.
#[derive(Clone, Copy, PartialEq)]
struct Count {
    block: usize,
    column: usize,
    form: Form,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Same,
    OneLess,
    Twice,
}

/// What explains the number of tokens on each line of a block.
enum Width<'a> {
    Steady(usize),
    Counted(Count),
    /// The first token counts the others.
    Own,
    /// The first token is the kind of a query, which has a width of its own.
    Tagged(Vec<(&'a str, usize)>),
}

/// For each block, the indices of its lines.
pub type Test = Vec<Range<usize>>;

/// Gives the tests by each format that fits, with the fewest blocks first, for as long as the effort lasts.
///
/// `lines` has the tokens of each line that is not blank.
pub fn fitting_tests<'a>(frame: Frame, lines: &'a [Vec<&'a str>]) -> impl Iterator<Item = Vec<Test>> {
    let mut effort_left = EFFORT + 20 * lines.len();
    let mut queue = VecDeque::from([vec![Block::Line]]);
    std::iter::from_fn(move || {
        while effort_left > 0 {
            let blocks = queue.pop_front()?;
            let mut fitting = Fitting::new(frame, &blocks);
            let mut found = None;
            if let Some(counts) = fitting.first_test(lines) {
                found = fitting
                    .tests(lines, ROWS_AT_A_GLANCE)
                    .and_then(|_| fitting.tests(lines, usize::MAX));
                let lists = counts.iter().map(|&count| Block::List(count));
                let rows = counts.iter().map(|&count| Block::Rows(count));
                let further = lists.chain([Block::Line]).chain(rows);
                if blocks.len() < MOST_BLOCKS {
                    queue.extend(further.map(|block| [&blocks[..], &[block]].concat()));
                }
                fitting.effort += counts.len();
            }
            effort_left = effort_left.saturating_sub(fitting.effort);
            if found.is_some() {
                return found;
            }
        }
        None
    })
}

/// Holds blocks against the lines.
struct Fitting<'a, 'b> {
    frame: Frame,
    blocks: &'b [Block],
    widths: Vec<Vec<Width<'a>>>,
    effort: usize,
}

impl<'a, 'b> Fitting<'a, 'b> {
    fn new(frame: Frame, blocks: &'b [Block]) -> Self {
        Self {
            frame,
            blocks,
            widths: blocks.iter().map(|_| Vec::new()).collect(),
            effort: 1,
        }
    }

    /// If the blocks can start the first test, gives the counts that a further block may use.
    fn first_test(&mut self, lines: &'a [Vec<&'a str>]) -> Option<Vec<Count>> {
        let (body, _) = self.frame.body(lines)?;
        let test = self.test(&lines[..body.end], body.start, ROWS_AT_A_GLANCE)?;
        let mut counts = self.counts(lines, &test);
        counts.retain(|count| count.of(lines, &test).is_some());
        Some(counts)
    }

    fn tests(&mut self, lines: &'a [Vec<&'a str>], rows_to_check: usize) -> Option<Vec<Test>> {
        let (body, stated) = self.frame.body(lines)?;
        let lines = &lines[..body.end];
        let mut next = body.start;
        let mut tests = Vec::new();
        while next < lines.len() && stated != Some(tests.len()) {
            let test = self.test(lines, next, rows_to_check)?;
            next = test.last()?.end;
            tests.push(test);
        }
        let is_complete = next == lines.len() && stated.is_none_or(|stated| stated == tests.len());
        (is_complete && !tests.is_empty()).then_some(tests)
    }

    fn test(&mut self, lines: &'a [Vec<&'a str>], mut next: usize, rows_to_check: usize) -> Option<Test> {
        let mut test = Test::new();
        for (index, &block) in self.blocks.iter().enumerate() {
            self.effort += 1;
            let height = match block {
                Block::Line => 1,
                Block::List(count) => count.of(lines, &test)?.min(1),
                Block::Rows(count) => count.of(lines, &test)?,
            };
            let range = next..next.checked_add(height)?;
            for line in lines.get(range.clone())?.iter().take(rows_to_check) {
                let is_explained = match block {
                    Block::List(count) => count.of(lines, &test) == Some(line.len()),
                    _ => self.explains(index, line, lines, &test),
                };
                if !is_explained {
                    return None;
                }
            }
            next = range.end;
            test.push(range);
        }
        Some(test)
    }

    /// Drops those explanations of a block that the line disproves, and says whether any is left.
    fn explains(&mut self, block: usize, line: &[&'a str], lines: &[Vec<&str>], test: &Test) -> bool {
        self.effort += 1;
        if self.widths[block].is_empty() {
            self.widths[block] = vec![Width::Steady(line.len()), Width::Own, Width::Tagged(Vec::new())];
            if matches!(self.blocks[block], Block::Rows(_)) {
                let counts = self.counts(lines, test);
                self.widths[block].extend(counts.into_iter().map(Width::Counted));
            }
        }
        self.widths[block].retain_mut(|width| match width {
            Width::Steady(width) => *width == line.len(),
            Width::Counted(count) => count.of(lines, test) == Some(line.len()),
            Width::Own => line[0].parse() == Ok(line.len() - 1),
            Width::Tagged(tags) => match tags.iter().find(|(tag, _)| *tag == line[0]) {
                Some((_, width)) => *width == line.len(),
                None => {
                    tags.push((line[0], line.len()));
                    tags.len() <= MOST_TAGS && line.len() <= WIDEST_HEADER
                }
            },
        });
        !self.widths[block].is_empty()
    }

    /// All that the start of a test offers.
    fn counts(&self, lines: &[Vec<&str>], test: &Test) -> Vec<Count> {
        let mut counts = Vec::new();
        for form in [Form::Same, Form::OneLess, Form::Twice] {
            for (block, range) in test.iter().enumerate() {
                if matches!(self.blocks[block], Block::Line) && lines[range.start].len() <= WIDEST_HEADER {
                    counts.extend((0..lines[range.start].len()).map(|column| Count { block, column, form }));
                }
            }
        }
        counts
    }
}

impl Frame {
    /// The lines that the tests take, and how many tests there must be.
    fn body(self, lines: &[Vec<&str>]) -> Option<(Range<usize>, Option<usize>)> {
        match self {
            Self::Counted => {
                let [count] = lines.first()?[..] else { return None };
                let count = count.parse().ok().filter(|&count| count < lines.len())?;
                Some((1..lines.len(), Some(count)))
            }
            Self::Sentinel => {
                let is_sentinel = lines
                    .last()?
                    .iter()
                    .all(|token| ["0", "-1", "END", "#"].contains(token));
                is_sentinel.then_some((0..lines.len() - 1, None))
            }
            Self::UntilEnd => Some((0..lines.len(), None)),
        }
    }
}

impl Count {
    fn of(self, lines: &[Vec<&str>], test: &Test) -> Option<usize> {
        let number: usize = lines[test[self.block].start].get(self.column)?.parse().ok()?;
        match self.form {
            Form::Same => Some(number),
            Form::OneLess => number.checked_sub(1),
            Form::Twice => number.checked_mul(2),
        }
    }
}
