use proptest::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::*;
use crate::base::testing::{seeded, text_of};

/// Stands for a reference that answers anything, and keeps every input that it was asked about.
struct Careless<F> {
    fails: F,
    has_separate_answers: bool,
    asked: Vec<String>,
}

impl<F: Fn(&str) -> bool> Oracle for Careless<F> {
    fn still_fails(&mut self, input: &str) -> Result<bool> {
        self.asked.push(input.into());
        Ok((self.fails)(input))
    }

    fn answers_separately(&mut self, _: &str, _: &str) -> Result<bool> {
        Ok(self.has_separate_answers)
    }

    fn is_out_of_time(&self) -> bool {
        false
    }
}

fn careless<F>(fails: F) -> Careless<F> {
    Careless {
        fails,
        has_separate_answers: true,
        asked: Vec::new(),
    }
}

fn has_77(input: &str) -> bool {
    input.split_whitespace().any(|token| token == "77")
}

struct Random(u64);

impl Random {
    fn between(&mut self, least: usize, most: usize) -> usize {
        self.0 = xxh3_64(&self.0.to_le_bytes());
        least + self.0 as usize % (most - least + 1)
    }

    /// The numbers from 1 to `n`.
    fn permutation(&mut self, n: usize) -> Vec<usize> {
        let mut numbers: Vec<usize> = (1..=n).collect();
        for at in 1..n {
            numbers.swap(at, self.between(0, at));
        }
        numbers
    }

    fn values(&mut self, n: usize) -> String {
        joined((0..n).map(|_| self.between(0, 999)))
    }

    fn tree(&mut self, n: usize) -> Vec<(usize, usize)> {
        let names = self.permutation(n);
        (1..n)
            .map(|child| (names[child], names[self.between(0, child - 1)]))
            .collect()
    }

    fn ranges(&mut self, count: usize, n: usize) -> String {
        let range = |_| {
            let left = self.between(1, n);
            (left, self.between(left, n))
        };
        pairs(&(0..count).map(range).collect::<Vec<_>>())
    }
}

fn joined(numbers: impl IntoIterator<Item = usize>) -> String {
    let numbers: Vec<String> = numbers.into_iter().map(|number| number.to_string()).collect();
    numbers.join(" ") + "\n"
}

fn pairs(pairs: &[(usize, usize)]) -> String {
    pairs.iter().map(|&(a, b)| joined([a, b])).collect()
}

/// Validates as it reads.
struct Reader<'a>(std::str::Lines<'a>);

impl Reader<'_> {
    fn line(&mut self, count: usize, most: usize) -> Option<Vec<usize>> {
        let numbers = self.0.next()?.split(' ').map(|token| token.parse().ok());
        let numbers: Vec<usize> = numbers.collect::<Option<_>>()?;
        (numbers.len() == count && numbers.iter().all(|&number| number <= most)).then_some(numbers)
    }

    fn header<const N: usize>(&mut self) -> Option<[usize; N]> {
        self.indices(N, usize::MAX)?.try_into().ok()
    }

    fn indices(&mut self, count: usize, n: usize) -> Option<Vec<usize>> {
        self.line(count, n).filter(|numbers| !numbers.contains(&0))
    }

    fn connected_simple_graph(&mut self, n: usize, m: usize) -> Option<()> {
        let mut component: Vec<usize> = (0..=n).collect();
        let mut seen = Vec::new();
        for _ in 0..m {
            let mut edge = self.indices(2, n)?;
            edge.sort();
            require(edge[0] != edge[1] && !seen.contains(&edge))?;
            let (a, b) = (component[edge[0]], component[edge[1]]);
            component = component.iter().map(|&it| if it == a { b } else { it }).collect();
            seen.push(edge);
        }
        require(component[1..].iter().all(|&it| it == component[1]))
    }

    fn ranges(&mut self, count: usize, n: usize) -> Option<()> {
        (0..count).try_for_each(|_| require(self.indices(2, n)?.is_sorted()))
    }
}

fn require(condition: bool) -> Option<()> {
    condition.then_some(())
}

struct Shape {
    name: &'static str,
    /// Makes one test of size `n`.
    generate: fn(&mut Random, usize) -> String,
    validate: fn(&mut Reader) -> Option<()>,
}

const SHAPES: &[Shape] = &[
    Shape {
        name: "tree",
        generate: |random, n| format!("{n}\n{}", pairs(&random.tree(n))),
        validate: |reader| {
            let [n] = reader.header()?;
            reader.connected_simple_graph(n, n - 1)
        },
    },
    Shape {
        name: "tree with values and queries",
        generate: |random, n| {
            let q = random.between(1, 7);
            format!(
                "{n} {q}\n{}{}{}",
                random.values(n),
                pairs(&random.tree(n)),
                random.ranges(q, n)
            )
        },
        validate: |reader| {
            let [n, q] = reader.header()?;
            reader.line(n, 999)?;
            reader.connected_simple_graph(n, n - 1)?;
            reader.ranges(q, n)
        },
    },
    Shape {
        name: "parents",
        generate: |random, n| format!("{n}\n{}", joined((1..n).map(|before| random.between(1, before)))),
        validate: |reader| {
            let [n] = reader.header()?;
            require(
                reader
                    .indices(n - 1, n)?
                    .into_iter()
                    .zip(2..)
                    .all(|(parent, child)| parent < child),
            )
        },
    },
    Shape {
        name: "connected graph",
        generate: |random, n| {
            let mut edges = random.tree(n);
            for _ in 0..n {
                let (a, b) = (random.between(1, n), random.between(1, n));
                if a != b && !edges.contains(&(a, b)) && !edges.contains(&(b, a)) {
                    edges.push((a, b));
                }
            }
            format!("{n} {}\n{}", edges.len(), pairs(&edges))
        },
        validate: |reader| {
            let [n, m] = reader.header()?;
            reader.connected_simple_graph(n, m)
        },
    },
    Shape {
        name: "permutation",
        generate: |random, n| format!("{n}\n{}", joined(random.permutation(n))),
        validate: |reader| {
            let [n] = reader.header()?;
            let numbers = reader.indices(n, n)?;
            require((1..=n).all(|number| numbers.contains(&number)))
        },
    },
    Shape {
        name: "range queries",
        generate: |random, n| format!("{n}\n{}9\n{}", random.values(n), random.ranges(9, n)),
        validate: |reader| {
            let [n] = reader.header()?;
            reader.line(n, 999)?;
            let [q] = reader.header()?;
            reader.ranges(q, n)
        },
    },
    Shape {
        name: "maze",
        generate: |random, n| {
            let mut cells: Vec<char> = (0..n * 7).map(|_| ['.', '.', '#'][random.between(0, 2)]).collect();
            let spots = random.permutation(cells.len());
            cells[spots[0] - 1] = 'S';
            cells[spots[1] - 1] = 'T';
            let rows: String = cells.chunks(7).map(|row| String::from_iter(row) + "\n").collect();
            format!("{n} 7\n{rows}")
        },
        validate: |reader| {
            let [height, width] = reader.header()?;
            let rows: Vec<&str> = reader.0.by_ref().take(height).collect();
            require(rows.len() == height && rows.iter().all(|row| row.len() == width))?;
            require(['S', 'T'].iter().all(|&mark| rows.concat().matches(mark).count() == 1))
        },
    },
];

impl Shape {
    fn input(&self, seed: u64, is_counted: bool, size: Option<usize>) -> String {
        let mut random = Random(seed);
        let count = if is_counted { random.between(1, 3) } else { 1 };
        let mut text = if is_counted { joined([count]) } else { String::new() };
        for _ in 0..count {
            let n = size.unwrap_or_else(|| random.between(2, 14));
            text += &(self.generate)(&mut random, n);
        }
        text
    }

    fn accepts(&self, input: &str, is_counted: bool) -> Option<()> {
        let mut reader = Reader(input.lines());
        let [count] = if is_counted { reader.header()? } else { [1] };
        (0..count).try_for_each(|_| (self.validate)(&mut reader))?;
        require(reader.0.next().is_none())
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, ..seeded() })]

    #[test]
    fn every_input_that_is_tried_is_valid(seed: u32, is_counted: bool, size in prop::option::of(6..13usize)) {
        for shape in SHAPES {
            let input = |offset| shape.input(u64::from(seed) + offset, is_counted, size);
            let others: Vec<String> = (1..30).map(input).collect();
            let mut oracle = careless(|input: &str| xxh3_64(input.as_bytes()).is_multiple_of(3));
            shrink(&input(0), &others, Validity::Guessed, &mut oracle).unwrap();
            for asked in &oracle.asked {
                prop_assert!(shape.accepts(asked, is_counted).is_some(), "{}:\n{asked}", shape.name);
            }
        }
    }
}

#[test]
fn each_shape_becomes_small() {
    for shape in SHAPES {
        for is_counted in [false, true] {
            let inputs: Vec<String> = (0..30).map(|seed| shape.input(seed, is_counted, Some(12))).collect();
            let smallest = shrink(&inputs[0], &inputs, Validity::Guessed, &mut careless(|_: &str| true)).unwrap();
            assert!(smallest.split_whitespace().count() <= 10, "{}:\n{smallest}", shape.name);
        }
    }
}

#[test]
fn a_count_and_its_values_shrink_to_one_value_in_any_layout() {
    for (after_count, per_line, expected) in [
        ("\n", 60, "1\n77\n"),
        ("\n", 1, "1\n77\n"),
        ("\n", 7, "1\n77\n"),
        (" ", 60, "1 77\n"),
    ] {
        let input = |seed| {
            let mut random = Random(seed);
            let mut values: Vec<usize> = (0..60).map(|_| random.between(0, 999)).collect();
            values[random.between(0, 59)] = 77;
            let lines: String = values.chunks(per_line).map(|line| joined(line.to_vec())).collect();
            format!("60{after_count}{lines}")
        };
        let inputs: Vec<String> = (0..20).map(input).collect();
        let smallest = shrink(&inputs[0], &inputs, Validity::Guessed, &mut careless(has_77));
        assert_eq!(smallest.unwrap(), expected);
    }
}

#[test]
fn lines_without_a_count_are_removed_only_if_each_has_its_own_answer() {
    let inputs = ["a 1\nb 77\nc 3\nd 4\n", "e 5\nf 6\n"].map(String::from);
    let mut oracle = careless(has_77);
    assert_eq!(
        shrink(&inputs[0], &inputs, Validity::Guessed, &mut oracle).unwrap(),
        "b 77\n"
    );
    oracle.has_separate_answers = false;
    assert_eq!(
        shrink(&inputs[0], &inputs, Validity::Guessed, &mut oracle).unwrap(),
        inputs[0]
    );
}

#[test]
fn an_unknown_format_is_left_alone() {
    // Each has 2n values.
    let inputs = ["3\n5 6 77 8 9 4\n", "2\n9 8 7 6\n", "4\n9 8 7 6 5 9 8 7\n"].map(String::from);
    let smallest = shrink(&inputs[0], &inputs, Validity::Guessed, &mut careless(|_: &str| true));
    assert_eq!(smallest.unwrap(), inputs[0]);
}

#[test]
fn with_a_validator_values_are_lowered() {
    let is_valid_and_fails = |input: &str| {
        let tokens: Vec<&str> = input.split_whitespace().collect();
        let [high, low, word] = tokens[..] else { return false };
        high.parse::<i64>().is_ok_and(|high| high >= 1234) && low.starts_with('-') && word.contains('x')
    };
    let smallest = shrink(
        "99999 -500 abxcd\n",
        &[],
        Validity::Checked,
        &mut careless(is_valid_and_fails),
    );
    assert_eq!(smallest.unwrap(), "1234 -1 x\n");
}

#[rustfmt::skip]
const PIECES: &[&[u8]] = &[
    b"1 ", b"2 ", b"3 ", b"1\n", b"2\n", b"3\n", b"0\n", b"-1 ", b"77 ", b"abc\n", b"\n", b"2305843009213693951 ",
];

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_text_shrinks_to_one_that_still_fails(input in text_of(PIECES, 14), is_checked: bool) {
        let input = String::from_utf8(input).unwrap() + "77\n";
        let validity = if is_checked { Validity::Checked } else { Validity::Guessed };
        let smaller = shrink(&input, &[], validity, &mut careless(has_77)).unwrap();
        prop_assert!(has_77(&smaller) && smaller.len() <= input.len());
    }
}
