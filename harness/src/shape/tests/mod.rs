use std::collections::HashSet;

use anyhow::Result;
use proptest::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::*;
use crate::base::testing::{seeded, text_of};

/// Between them they use all of the language.
const SHAPES: &[&str] = &[
    "tests until end; from to = [a-h][1-8] if from != to",
    "tests 1..1e4; n = 1..2e3, k = 1..n; a[n] = 1..1e9; sum n <= 2e3",
    "tests 1..50 until 0 0; n m = 0..9",
    "tests; n = 0..9; a[n] = -5..5 sorted; b[2*n] = 1..2^62 distinct",
    "n = 2..99; p[n-1] = 1..i; q[n] = 1..n distinct if q != i",
    "n q = 1..99; repeat q: 1, l = 1..n, r = l..n or \"ADD\", x = 0.00..1.00 or (2; s = [a-c\\]]{1..n})",
    "n = 1..99, m = 0..199; graph n m connected, w = -9..9",
    "n = 1..9, m = 0..99; graph n m directed",
    "tests 1..9\nn m = 1..40\nrepeat n: [.#]{m}\nsum n*m <= 400",
    "n = 1..99; tree n; repeat n: x y = 1..10; distinct x y",
    "n = 2..99 if n % 2 == 0 and n != 4; w[n] = [ab]{1..9}\"!\" distinct; sum len(w) <= 900",
    "repeat until -1: k = 1..3, a[k] = 0..min(k, 2, 10/k)",
    "n = 0..3; s = [01]{n}; repeat n: repeat i: x = -1e18..1e18",
];

fn shape(text: &str) -> Shape {
    text.parse().unwrap_or_else(|error| panic!("{error}"))
}

fn generated(shape: &Shape, seed: u64) -> String {
    String::from_utf8(shape.generate(seed, SizeLimit::NONE).unwrap()).unwrap()
}

fn largest(text: &str, extreme: Extreme) -> String {
    String::from_utf8(shape(text).largest(extreme, 1).unwrap()).unwrap()
}

/// Stands for a reference that answers anything, and keeps every input that it was asked about.
struct Careless<F> {
    fails: F,
    asked: Vec<String>,
}

impl<F: Fn(&str) -> bool> Oracle for Careless<F> {
    fn still_fails(&mut self, input: &str) -> Result<bool> {
        self.asked.push(input.into());
        Ok((self.fails)(input))
    }

    fn is_out_of_time(&self) -> bool {
        self.asked.len() > 300
    }
}

fn careless<F>(fails: F) -> Careless<F> {
    let asked = Vec::new();
    Careless { fails, asked }
}

fn by_chance(input: &str) -> bool {
    xxh3_64(input.as_bytes()).is_multiple_of(3)
}

fn has_77(input: &str) -> bool {
    input.split_whitespace().any(|token| token == "77")
}

#[rustfmt::skip]
const PIECES_OF_SHAPES: &[&[u8]] = &[
    b"n = 0..3; ", b"m = 1..n", b"; ", b", ", b"a[n] = ", b"i", b"n", b"1", b"9e37", b"..", b"-", b"^", b"/", b"*", b"(", b")",
    b"repeat n: ", b"repeat until 0: ", b"tests; ", b"tests until end; ", b" or ", b" if n < ", b"tree n", b"graph n ",
    b" distinct", b" sorted", b"sum n <= ", b"[a-c]", b"{n}", b"{", b"\"", b"\\", b"0.5", b"\xC3\xA9", b"\n", b"len(", b"min(n,",
];

#[rustfmt::skip]
const PIECES_OF_INPUTS: &[&[u8]] = &[
    b"1 ", b"2 ", b"3 ", b"1\n", b"2\n", b"3\n", b"0\n", b"-1 ", b"77 ", b"abc\n", b"\n", b"0.5 ", b"\xC3\xA9",
    b"170141183460469231731687303715884105727 ", b"-170141183460469231731687303715884105728\n",
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, ..seeded() })]

    #[test]
    fn what_a_shape_generates_it_accepts_and_so_for_every_cut(seed in 0..300u64) {
        for shape in SHAPES.iter().map(|text| shape(text)) {
            let input = generated(&shape, seed);
            let mut oracle = careless(by_chance);
            shrink(&input, Validity::Shape(&shape), &mut oracle).unwrap();
            for input in [&input].into_iter().chain(&oracle.asked) {
                prop_assert!(shape.check(input).is_ok(), "{shape}: {:?}\n{input}", shape.check(input));
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_text_makes_a_panic(text in text_of(PIECES_OF_SHAPES, 9), input in text_of(PIECES_OF_INPUTS, 9)) {
        let input = String::from_utf8(input).unwrap();
        match String::from_utf8(text).unwrap().parse::<Shape>() {
            Ok(shape) => prop_assert_eq!(shape.check(&input).is_ok(), shape.fits(&input)),
            Err(error) => prop_assert!(error.to_string().ends_with('^'), "{error}"),
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, ..seeded() })]

    #[test]
    fn any_text_shrinks_to_one_that_still_fails(input in text_of(PIECES_OF_INPUTS, 14)) {
        let input = String::from_utf8(input).unwrap() + " 77\n";
        let smaller = shrink(&input, Validity::Validator(None), &mut careless(has_77)).unwrap();
        prop_assert!(has_77(&smaller) && smaller.len() <= input.len());
    }
}

#[test]
fn the_largest_inputs_fit() {
    for text in SHAPES {
        for extreme in Extreme::ALL {
            let fit = shape(text).check(&largest(text, extreme));
            assert!(fit.is_ok(), "{text}, {extreme:?}: {fit:?}");
        }
    }
}

#[test]
fn the_largest_inputs_are_as_they_are_called() {
    let list = "tests 1..3; n = 1..4; a[n] = 1..n distinct; sum n <= 4";
    for (text, extreme, expected) in [
        (list, Extreme::Sorted, "1\n4\n1 2 3 4\n"),
        (list, Extreme::Reversed, "1\n4\n4 3 2 1\n"),
        ("tests 1..3; n = 1..4; sum n <= 4", Extreme::MostTests, "3\n1\n1\n2\n"),
        ("tests 1..9; n = 1..4; sum n <= 9", Extreme::Random, "3\n4\n4\n1\n"),
        ("n = 1..3, k = 1..n; a[n] = -7..9", Extreme::Least, "3 1\n-7 -7 -7\n"),
        (
            "n = 1..3; a[n] = 0.5..2; [a-z]{n}",
            Extreme::Greatest,
            "3\n2.0 2.0 2.0\nzzz\n",
        ),
        ("n = 1..9, q = 1..2; repeat q: x = 1..n", Extreme::Least, "9 2\n1\n1\n"),
        ("n = 1..4; tree n", Extreme::Path, "4\n1 2\n2 3\n3 4\n"),
        ("n = 1..4; tree n", Extreme::Star, "4\n1 2\n1 3\n1 4\n"),
        ("n m = 1..1e6; sum n*m <= 1e6", Extreme::Random, "1000000 1\n"),
        ("n m = 1..1e6; sum n*m <= 1e6", Extreme::Square, "1000 1000\n"),
        (
            "x = -7/2, y = -7%2, z = -2^2, w = 2^3^2, v = 2.5e1",
            Extreme::Random,
            "-4 1 -4 512 25\n",
        ),
    ] {
        assert_eq!(largest(text, extreme), expected, "{text}");
    }
}

#[test]
fn a_seed_gives_the_same_input_everywhere() {
    let shape = shape("tests 1..2; n = 1..5; a[n] = 1..1e9; tree n");
    assert_eq!(
        generated(&shape, 100),
        "2\n1\n2\n3\n265694705 134693381 668510179\n3 1\n2 3\n"
    );
}

#[test]
fn inputs_start_tiny_and_come_to_the_ends_of_their_ranges() {
    let shape = shape("n = 1..30; a[n] = -1e9..1e9");
    let numbers = |seeds: std::ops::Range<u64>| -> HashSet<i64> {
        let text: String = seeds.map(|seed| generated(&shape, seed)).collect();
        text.split_whitespace().map(|token| token.parse().unwrap()).collect()
    };
    assert!(numbers(1..8).iter().all(|number| number.abs() <= 5));
    assert!(numbers(1..200).is_superset(&[-1_000_000_000, 0, 1_000_000_000].into()));
    assert!((1..1000).any(|seed| generated(&shape, seed).starts_with("30\n")));
}

#[test]
fn what_cannot_be_made_is_refused() {
    for (text, cause) in [
        ("n = 5..9; a[n] = 1..4 distinct", "`a[n] = 1..4 distinct` fails"),
        ("tests 1..99; n = 1..1e9 if n < 0", "`n < 0` fails"),
        ("n = 1..9, k = n+1..n", "`k = n+1..n` fails"),
        ("tests 5..9; n = 3..4; sum n <= 10", "`sum n <= 10` fails"),
        ("graph 3 4", "`graph 3 4` fails"),
        ("a[1e9] = 1..9", "over 256 MiB"),
        ("repeat 1e5: repeat 1e5: 1", "over 256 MiB"),
        ("repeat 1e18: a[0] = 1", "over 256 MiB"),
        ("tree 1e9", "over 256 MiB"),
        ("[a-z]{1e30}", "over 256 MiB"),
    ] {
        for made in [
            shape(text).generate(1, SizeLimit::NONE),
            shape(text).largest(Extreme::Random, 1),
        ] {
            let error = made.unwrap_err().to_string();
            assert!(error.contains(cause), "{text}: {error}");
        }
    }
}

#[test]
fn a_mistake_is_pointed_at() {
    // The `|` is where the caret belongs.
    for (marked, cause) in [
        ("n |1..5", "expected `=`"),
        ("n = 1..|m", "no earlier item is called `m`"),
        ("n = |5..1", "range is empty"),
        ("n = 1..9; a[2|n] = 1..9", "expected `]`"),
        ("n = 1..9; repeat n |x = 1", "expected `:`"),
        ("n = 1..9; |n = 2", "expected a new name"),
        ("a[3] = 1..9; k = 1..|a", "no one value"),
        ("s = [a-z]; a[|s] = 1", "`len(s)`"),
        ("s = [a-z|", "and then `]`"),
        ("n = 1..9; |tests 1..9", "only be the first"),
        ("tests 1..9|", "the lines of a test"),
        ("n = 1..9; sum n <= |n", "expected a number"),
        ("n = 1..9 |distinct", "for a list"),
        ("n = 1..|10^40", "38 digits"),
        ("n = 1..9 if n |= 3", "`==`"),
        ("|", "expected an item"),
    ] {
        let error = marked.replace('|', "").parse::<Shape>().unwrap_err().to_string();
        let caret = format!("\n  {}^", " ".repeat(marked.find('|').unwrap()));
        assert!(error.contains(cause) && error.ends_with(&caret), "{marked}: {error}");
    }
    assert!(
        "(".repeat(3000)
            .parse::<Shape>()
            .unwrap_err()
            .to_string()
            .contains("nested")
    );
}

#[test]
fn a_misfit_is_named_by_line_and_item() {
    let list = "tests 1..2; n = 1..3; a[n] = 1..9 distinct sorted; sum n <= 4";
    let graph = "n m = 1..9; graph n m connected";
    for (text, input, expected) in [
        (list, "1\n\n4\n", "line 3: expected `n = 1..3`, got `4`"),
        (
            list,
            "1\n2\n1\n2\n",
            "line 3: expected `a[n] = 1..9 distinct sorted`, got the end of the line",
        ),
        (
            list,
            "1\n2\n2 1\n",
            "line 3: expected `a[n] = 1..9 distinct sorted`, got `1`",
        ),
        (list, "1\n1\n1 2\n", "line 3: expected the end of the line, got `2`"),
        (list, "1\n1\n1\n1\n", "line 4: expected the end of the input, got `1`"),
        (
            list,
            "2\n1\n1\n",
            "line 4: expected `n = 1..3`, got the end of the input",
        ),
        (list, "2\n3\n1 2 3\n2\n", "line 4: expected `sum n <= 4`, got `2`"),
        (list, "3\n1\n1\n1\n1\n1\n1\n", "line 1: expected `tests 1..2`, got `3`"),
        (
            graph,
            "3 2\n1 2\n2 1\n",
            "line 3: expected no loop, and no edge twice, got `1`",
        ),
        (
            graph,
            "3 1\n1 2\n",
            "line 2: expected edges that join all the vertices, got `1`",
        ),
        ("1, x = 1..2 or 2, y = 3", "2 4", "line 1: expected `y = 3`, got `4`"),
        (
            "[a-c]{1..3}[c-d]{2}",
            "abcccc",
            "line 1: expected `[a-c]{1..3}[c-d]{2}`, got `abcccc`",
        ),
    ] {
        assert_eq!(shape(text).check(input).unwrap_err().to_string(), expected);
    }
    assert!(shape(list).fits("\n2 \r\n\n1\n\t5\n2\n1  2"));
    assert!(shape("[a-c]{1..3}[c-d]{2}").fits("acc"));
}

#[test]
fn a_shape_shrinks_to_the_least_that_fails() {
    for (text, input, expected) in [
        (
            "tests 1..9; n = 1..9; a[n] = 1..99",
            "2\n1\n5\n3\n4 77 6\n",
            "1\n1\n77\n",
        ),
        (
            "n = 1..9; p[n] = 1..n distinct; a[n] = 1..99",
            "3\n2 3 1\n5 77 6\n",
            "1\n1\n77\n",
        ),
        (
            "n = 2..9; tree n, w = 0..99",
            "4\n1 2 5\n2 3 6\n3 4 77\n",
            "2\n1 2 77\n",
        ),
        ("n m = 1..9; repeat n: a[m] = -99..99", "2 2\n1 2\n3 77\n", "1 1\n77\n"),
        ("n = 1..9; a[2*n] = -99..99", "2\n1 2 77 -4\n", "1\n77 0\n"),
        ("tests until 0; n = 1..99", "5\n77\n6\n0\n", "77\n0\n"),
    ] {
        let smallest = shrink(input, Validity::Shape(&shape(text)), &mut careless(has_77)).unwrap();
        assert_eq!(smallest, expected, "{text}");
    }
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
        Validity::Validator(None),
        &mut careless(is_valid_and_fails),
    );
    assert_eq!(smallest.unwrap(), "1234 -1 x\n");
}

#[test]
fn tests_are_split_only_where_all_formats_agree() {
    let input = "3\n\n2\n5 6\n\n1\n7\n\n3\n8 9 4\n";
    let split = Split::by_guess(input, "a\nb\nc\n").unwrap();
    assert_eq!(split.test(1), ("1\n7", 6..=7));
    assert_eq!(split.only(1..2), "1\n1\n7\n\n");
    assert!(Split::by_guess(input, "one line\n").is_none());
    // The tests may be `n` and so many rows, or two lines each.
    assert!(Split::by_guess("2\n2\n0\n0\n0\n", "a\nb\n").is_none());
}
