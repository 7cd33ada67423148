//! Makes a shape of example inputs. Their `format` gives a loose draft. Then stricter wordings are proposed, piece by
//! piece, and each stays if all the examples still fit. So a guess can say no more than a user could.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::Shape;
use super::expression::{Interval, read_number, write_number};
use super::format::{
    A_LINE_EACH, AT_LEAST_A_LINE_EACH, Block, Count, Example, Form, Format, Frame, MOST_TAGS, Relation, Width, formats,
};

// Names, by what they are for.
const OF_A_TEST: &str = "nmkqpr";
const OF_A_ROW: &str = "xyzwuv";
const LISTS: &str = "abcd";
const WORDS: &str = "st";

impl Shape {
    /// One that all the examples fit.
    pub fn guess(examples: &[Example]) -> Option<Self> {
        examples.first()?;
        let (frame, format) = likeliest_format(examples)?;
        let mut draft = Draft::default();
        let closing = draft.frame(frame, &format, examples);
        for index in 0..format.blocks.len() {
            if index > 0 {
                draft.push("; ");
            }
            draft.block(&format, index, examples)?;
        }
        draft.push(closing);
        draft.strictest(examples)
    }
}

/// Lines are taken for tests before all else only if the answers speak for that.
fn likeliest_format<'a>(examples: &'a [Example<'a>]) -> Option<(Frame, Format<'a>)> {
    let any: Relation = |_, _| true;
    let mut by_likelihood = vec![(Frame::Counted, AT_LEAST_A_LINE_EACH), (Frame::Sentinel, any)];
    if examples.iter().any(|example| example.answer_lines.is_some()) {
        by_likelihood.push((Frame::UntilEnd, A_LINE_EACH));
    }
    by_likelihood.extend([(Frame::Single, any), (Frame::UntilEnd, any)]);
    by_likelihood.into_iter().find_map(|(frame, relation)| {
        let mut fitting = formats(frame, examples)
            .filter(|format| format.is_answered(examples, relation))
            .filter(|format| frame != Frame::UntilEnd || format.tests.iter().any(|tests| tests.len() > 1))
            .peekable();
        let fewest = fitting.peek()?.blocks.len();
        let simplest = fitting.take_while(|format| format.blocks.len() == fewest);
        Some((frame, simplest.min_by_key(oddness)?))
    })
}

/// A count that fits is no chance, and a plain one least so. Where `n` and `m` are always equal, each counts something.
/// Last, `n - 1` edges and `m` queries come before `n` and `m - 1`.
fn oddness(format: &Format) -> impl Ord + use<> {
    let counts = Vec::from_iter(format.blocks.iter().filter_map(|block| block.count()));
    let numbers = BTreeSet::from_iter(counts.iter().map(|count| (count.block, count.column)));
    let is_odd = |count: &Count| count.form != Form::Same;
    (
        Reverse(counts.len()),
        Reverse(numbers.len()),
        counts.iter().copied().filter(is_odd).count(),
        counts.iter().position(is_odd),
    )
}

#[derive(Default)]
struct Draft {
    pieces: Vec<String>,
    /// Each is a text to put in place of some pieces. Of those that overlap, the first that holds is taken.
    proposals: Vec<(Range<usize>, String)>,
    /// The integers that a test has once, by block and column.
    scalars: BTreeMap<(usize, usize), Scalar>,
    names: BTreeSet<String>,
}

#[derive(Clone)]
struct Scalar {
    name: String,
    seen: Interval,
    /// The piece that is its least value.
    least: usize,
    counts_a_block: bool,
}

/// Where in a block a value stands.
#[derive(Clone, Copy, PartialEq)]
enum Role<'a> {
    /// With its block and column.
    OfTest(usize, usize),
    OfRow,
    /// With the list's length.
    InList(&'a str),
}

impl Draft {
    fn push(&mut self, piece: impl Into<String>) -> usize {
        self.pieces.push(piece.into());
        self.pieces.len() - 1
    }

    fn push_with(&mut self, piece: impl Into<String>, stricter: impl IntoIterator<Item = String>) -> usize {
        let index = self.push(piece);
        self.proposals
            .extend(stricter.into_iter().map(|text| (index..index + 1, text)));
        index
    }

    fn strictest(mut self, examples: &[Example]) -> Option<Shape> {
        let fitting = |pieces: &[String]| {
            let shape: Shape = pieces.concat().parse().ok()?;
            examples
                .iter()
                .all(|example| shape.fits(example.input))
                .then_some(shape)
        };
        let mut shape = fitting(&self.pieces)?;
        let mut is_settled = vec![false; self.pieces.len()];
        self.proposals.sort_by_key(|(range, _)| Reverse(range.len()));
        for (range, text) in self.proposals {
            if is_settled[range.clone()].contains(&true) {
                continue;
            }
            let mut pieces = self.pieces.clone();
            pieces[range.clone()].fill(String::new());
            pieces[range.start] = text;
            if let Some(stricter) = fitting(&pieces) {
                shape = stricter;
                self.pieces = pieces;
                is_settled[range].fill(true);
            }
        }
        Some(shape)
    }

    /// Opens what is repeated, and gives the text that closes it.
    fn frame(&mut self, frame: Frame, format: &Format, examples: &[Example]) -> &'static str {
        let counts: BTreeSet<usize> = format.tests.iter().map(Vec::len).collect();
        let most = counts.last().copied().unwrap_or(1);
        let are_tests = format.is_answered(examples, AT_LEAST_A_LINE_EACH);
        let until = match (frame, examples[0].lines.last()) {
            (Frame::Sentinel, Some(last)) => format!("until {}", last.join(" ")),
            _ => "until end".into(),
        };
        let (opening, closing) = match frame {
            Frame::Single => (String::new(), ""),
            Frame::Counted => (format!("tests 1..{most}; "), ""),
            _ if are_tests => (format!("tests {until}; "), ""),
            // As on a board.
            Frame::UntilEnd if counts.len() == 1 => (format!("repeat {most}: ("), ")"),
            _ => (format!("repeat {until}: ("), ")"),
        };
        self.push(opening);
        closing
    }

    fn block(&mut self, format: &Format, index: usize, examples: &[Example]) -> Option<()> {
        let mut lines: Vec<&[&str]> = Vec::new();
        for (tests, example) in format.tests.iter().zip(examples) {
            let of_block = tests.iter().flat_map(|test| &example.lines[test[index].clone()]);
            lines.extend(of_block.map(Vec::as_slice));
        }
        let start = self.pieces.len();
        let block = format.blocks[index];
        let height = match block {
            Block::List(count) => {
                let length = self.count(count)?;
                return self.item(&lines.concat(), Role::InList(&length), None).map(drop);
            }
            Block::Rows(count) => Some(self.count(count)?),
            Block::Line => None,
        };
        self.push(
            height
                .as_ref()
                .map(|height| format!("repeat {height}: "))
                .unwrap_or_default(),
        );

        match likeliest_width(&format.widths[index], block)? {
            Width::Counted(count) => {
                let length = self.count(*count)?;
                self.item(&lines.concat(), Role::InList(&length), None)?;
            }
            Width::Own => {
                let most = lines.iter().map(|line| line.len() - 1).max()?;
                let least = lines.iter().map(|line| line.len() - 1).min()?.min(1);
                let name = self.name(OF_A_TEST);
                self.push(format!("{name} = {least}..{most}, "));
                let values = Vec::from_iter(lines.iter().flat_map(|line| &line[1..]).copied());
                self.item(&values, Role::InList(&name), None)?;
            }
            Width::Tagged(_) => self.queries(&lines)?,
            Width::Steady(_) if height.is_some() && are_queries(&lines) => self.queries(&lines)?,
            Width::Steady(_) => match height {
                Some(height) => self.rows(&lines, &height, start)?,
                None => drop(self.columns(&lines, 0, |column| Role::OfTest(index, column))?),
            },
        }
        Some(())
    }

    fn queries(&mut self, lines: &[&[&str]]) -> Option<()> {
        let tags: BTreeSet<&str> = lines.iter().map(|line| line[0]).collect();
        for (index, tag) in tags.into_iter().enumerate() {
            let or = if index > 0 { " or " } else { "" };
            let quote = if read_number(tag, 0).is_some() { "" } else { "\"" };
            self.push(format!("{or}{quote}{tag}{quote}"));
            let own = Vec::from_iter(lines.iter().copied().filter(|line| line[0] == tag));
            self.columns(&own, 1, |_| Role::OfRow)?;
        }
        Some(())
    }

    /// They may be the edges of a graph. `start` is the piece that says `repeat`.
    fn rows(&mut self, lines: &[&[&str]], height: &str, start: usize) -> Option<()> {
        let columns = self.columns(lines, 0, |_| Role::OfRow)?;
        let ends = Vec::from_iter(lines.iter().flat_map(|line| line.iter().take(2)).copied());
        if let (Some((_, after_ends)), Some(seen)) = (columns.get(1), range_of(&ends, 0)) {
            for vertices in self.bounds_for(seen, Role::OfRow) {
                let graph = |kind| format!("graph {vertices} {height}{kind}");
                let tree = (height == format!("{vertices}-1")).then(|| format!("tree {vertices}"));
                let kinds = [" connected", "", " directed"].map(graph);
                self.proposals
                    .extend(tree.into_iter().chain(kinds).map(|text| (start..*after_ends, text)));
            }
        } else if let [(name, _)] = &columns[..] {
            self.push_with("", [format!("; distinct {name}")]);
        }
        Some(())
    }

    /// An item for each column from `first` on. Gives its name, and the index of the piece after it.
    fn columns<'a>(
        &mut self,
        lines: &[&[&str]],
        first: usize,
        role: impl Fn(usize) -> Role<'a>,
    ) -> Option<Vec<(String, usize)>> {
        let mut columns: Vec<(String, usize)> = Vec::new();
        let mut seen_before: Option<Interval> = None;
        for column in first..lines.first()?.len() {
            if column > 0 {
                self.push(", ");
            }
            let tokens = Vec::from_iter(lines.iter().map(|line| line[column]));
            let seen = range_of(&tokens, 0);
            // Where two columns share no value, their order says nothing.
            let overlaps = seen
                .zip(seen_before)
                .is_some_and(|(own, before)| own.least <= before.most);
            let previous = columns.last().filter(|_| overlaps && lines.len() > 3);
            let name = self.item(&tokens, role(column), previous.map(|(name, _)| name.as_str()))?;
            seen_before = seen;
            columns.push((name, self.pieces.len()));
        }
        Some(columns)
    }

    /// Gives its name. `previous` is that of the item before it on the line.
    fn item(&mut self, tokens: &[&str], role: Role, previous: Option<&str>) -> Option<String> {
        let decimals = tokens
            .iter()
            .map(|token| token.split_once('.').map_or(0, |(_, after)| after.len()));
        let decimals = decimals.max()?.try_into().ok()?;
        let seen = range_of(tokens, decimals);
        let name = match (role, seen) {
            (Role::InList(_), _) => self.name(LISTS),
            (_, None) => self.name(WORDS),
            (Role::OfTest(..), _) => self.name(OF_A_TEST),
            (Role::OfRow, _) => self.name(OF_A_ROW),
        };
        match role {
            Role::InList(length) => self.push(format!("{name}[{length}] = ")),
            _ => self.push(format!("{name} = ")),
        };
        let Some(seen) = seen else {
            self.word(tokens)?;
            return Some(name);
        };

        let start = self.pieces.len();
        if decimals > 0 {
            self.push(format!(
                "{}..{}",
                decimal(seen.least, decimals),
                decimal(seen.most, decimals)
            ));
        } else {
            self.integers(seen, role, previous);
        }
        if let Role::InList(_) = role {
            self.push_with("", [" distinct".into()]);
            self.push_with("", [" sorted".into()]);
        } else {
            // Digits may be a string, as in `1011`.
            let words = self.words_of_a_length(tokens);
            self.proposals
                .extend(words.into_iter().map(|word| (start..self.pieces.len(), word)));
        }
        if let (Role::OfTest(block, column), 0) = (role, decimals) {
            let has_variety = BTreeSet::from_iter(tokens).len() > 4;
            let parities = [0, 1].map(|rest| format!(" if {name} % 2 == {rest}"));
            self.push_with("", parities.into_iter().filter(|_| has_variety));
            let name = name.clone();
            self.scalars.insert(
                (block, column),
                Scalar {
                    name,
                    seen,
                    least: start,
                    counts_a_block: false,
                },
            );
        }
        Some(name)
    }

    /// Pushes three pieces: the least, the dots and the most.
    fn integers(&mut self, seen: Interval, role: Role, previous: Option<&str>) {
        let start = self.pieces.len();
        let mut bounds = self.bounds_for(seen, role);
        if let Role::InList(length) = role {
            // A list's values are positions in it only if they count from 1, or are a permutation.
            bounds.retain(|bound| bound != length || seen.least == 1);
            let from_zero = format!("0..{length}-1 distinct");
            self.proposals
                .extend((seen.least == 0).then_some((start..start + 4, from_zero)));
            if length.ends_with("-1") {
                bounds.insert(0, "i".into());
            }
        }
        // The least position must be there for the others to move up to.
        let least = if bounds.is_empty() {
            seen.least
        } else {
            seen.least.min(1)
        };
        let after_previous = previous.map(|previous| [format!("{previous}+1"), previous.into()]);
        self.push_with(least.to_string(), after_previous.into_iter().flatten());
        self.push("..");
        let below = |bound: &String| (seen.least == 0).then(|| format!("{bound}-1"));
        let stricter = Vec::from_iter(
            bounds
                .iter()
                .flat_map(|bound| below(bound).into_iter().chain([bound.clone()])),
        );
        self.push_with(seen.most.to_string(), stricter);
    }

    /// The names of the earlier numbers that these values come near to, but do not pass.
    fn bounds_for(&mut self, values: Interval, role: Role) -> Vec<String> {
        let is_near = |scalar: &Scalar| values.most <= scalar.seen.most && values.most > scalar.seen.most / 2;
        let near = self
            .scalars
            .values()
            .filter(|scalar| values.least >= 0 && is_near(scalar));
        let near: Vec<Scalar> = near.cloned().collect();
        if !matches!(role, Role::OfTest(..)) {
            near.iter().for_each(|scalar| self.take_for_size(scalar, 1));
        }
        near.into_iter().map(|scalar| scalar.name).collect()
    }

    fn word(&mut self, tokens: &[&str]) -> Option<()> {
        let longest = tokens.iter().map(|token| token.len()).max()?;
        let shortest = tokens.iter().map(|token| token.len()).min()?;
        let mut stricter = self.words_of_a_length(tokens);
        if shortest == longest && longest <= 3 {
            let at = |place: usize| class(tokens.iter().map(|token| token.as_bytes()[place]));
            stricter.push((0..longest).map(at).collect());
        }
        let letters = class(tokens.iter().flat_map(|token| token.bytes()));
        self.push_with(format!("{letters}{{{shortest}..{longest}}}"), stricter);
        Some(())
    }

    /// Words whose length an earlier number may give.
    fn words_of_a_length(&mut self, tokens: &[&str]) -> Vec<String> {
        let longest = tokens.iter().map(|token| token.len()).max().unwrap_or(0);
        let lengths = self
            .scalars
            .values()
            .filter(|scalar| longest > 1 && scalar.seen.most == longest as i128);
        let mut lengths: Vec<Scalar> = lengths.cloned().collect();
        lengths.sort_by_key(|scalar| scalar.counts_a_block);
        lengths.iter().for_each(|scalar| self.take_for_size(scalar, 1));
        let letters = class(tokens.iter().flat_map(|token| token.bytes()));
        lengths
            .iter()
            .map(|scalar| format!("{letters}{{{}}}", scalar.name))
            .collect()
    }

    fn count(&mut self, count: Count) -> Option<String> {
        let scalar = self.scalars.get_mut(&(count.block, count.column))?;
        scalar.counts_a_block = true;
        let scalar = scalar.clone();
        self.take_for_size(&scalar, if count.form == Form::OneLess { 2 } else { 1 });
        Some(match count.form {
            Form::Same => scalar.name,
            Form::OneLess => format!("{}-1", scalar.name),
            Form::Twice => format!("2*{}", scalar.name),
        })
    }

    /// A generator may make only large inputs, while one that goes down to 2 or 3 has a reason to stop there.
    fn take_for_size(&mut self, scalar: &Scalar, least: i128) {
        if scalar.seen.least > 3 && self.pieces[scalar.least] != "2" {
            self.pieces[scalar.least] = least.to_string();
            self.proposals
                .retain(|(range, _)| *range != (scalar.least..scalar.least + 1));
        }
    }

    fn name(&mut self, letters: &str) -> String {
        let numbered = (2..).map(|number| format!("{}{number}", &letters[..1]));
        let mut names = letters.chars().map(String::from).chain(numbered);
        names.find(|name| self.names.insert(name.clone())).unwrap_or_default()
    }
}

/// A few numbers are a record, while many are a list.
fn likeliest_width<'a>(widths: &'a [Width<'a>], block: Block) -> Option<&'a Width<'a>> {
    widths.iter().min_by_key(|width| match width {
        Width::Steady(..=3) => 0,
        Width::Counted(count) if Some(*count) != block.count() && count.form == Form::Same => 1,
        Width::Counted(_) => 2,
        Width::Own => 3,
        Width::Steady(_) => 4,
        Width::Tagged(_) => 5,
    })
}

/// Whether the first of the columns says what the others mean.
fn are_queries(lines: &[&[&str]]) -> bool {
    let tags = Vec::from_iter(BTreeSet::from_iter(lines.iter().map(|line| line[0])));
    let others = Vec::from_iter(lines.iter().flat_map(|line| &line[1..]).copied());
    let are_small = match (range_of(&tags, 0), range_of(&others, 0)) {
        (Some(tags), Some(others)) => tags.least >= 0 && tags.most <= 3 && others.most > 5,
        (None, Some(_)) => true,
        (_, None) => false,
    };
    are_small && (2..=MOST_TAGS).contains(&tags.len()) && lines.len() > 2 * tags.len()
}

/// None unless they are all numbers.
fn range_of(tokens: &[&str], decimals: u32) -> Option<Interval> {
    let numbers: Vec<i128> = tokens
        .iter()
        .map(|token| read_number(token, decimals))
        .collect::<Option<_>>()?;
    Interval::new(*numbers.iter().min()?, *numbers.iter().max()?)
}

fn decimal(number: i128, decimals: u32) -> String {
    let mut text = Vec::new();
    write_number(&mut text, number, decimals);
    String::from_utf8_lossy(&text).into()
}

/// Several of the digits, or of the letters of one case, stand for all between them.
fn class(letters: impl Iterator<Item = u8>) -> String {
    let mut letters: BTreeSet<char> = letters.map(char::from).collect();
    let mut text = String::new();
    for kind in ['0'..='9', 'a'..='z', 'A'..='Z'] {
        let of_kind = Vec::from_iter(letters.range(kind.clone()).copied());
        if let [first, _, _, _, .., last] = of_kind[..] {
            text += &format!("{first}-{last}");
            letters.retain(|letter| !kind.contains(letter));
        }
    }
    for letter in letters {
        text.extend(r"\]-".contains(letter).then_some('\\'));
        text.push(letter);
    }
    format!("[{text}]")
}
