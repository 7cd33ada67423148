use anyhow::Result;
use proptest::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::{PIECES_OF_INPUTS, SHAPES, generated, shape};
use crate::base::testing::{seeded, text_of};
use crate::shape::{Oracle, shrink};

/// An oracle that accepts any input as valid, and records the inputs that it was asked about.
struct Recorder<F> {
    fails: F,
    asked: Vec<String>,
}

impl<F: Fn(&str) -> bool> Oracle for Recorder<F> {
    fn still_fails(&mut self, input: &str) -> Result<bool> {
        self.asked.push(input.into());
        Ok((self.fails)(input))
    }

    fn is_out_of_time(&self) -> bool {
        self.asked.len() > 300
    }
}

fn recorder<F>(fails: F) -> Recorder<F> {
    let asked = Vec::new();
    Recorder { fails, asked }
}

fn fails_at_random(input: &str) -> bool {
    xxh3_64(input.as_bytes()).is_multiple_of(3)
}

fn has_77(input: &str) -> bool {
    input.split_whitespace().any(|token| token == "77")
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, ..seeded() })]

    #[test]
    fn generated_and_shrunk_inputs_fit_their_shape(seed in 0..300u64) {
        for shape in SHAPES.iter().map(|text| shape(text)) {
            let input = generated(&shape, seed);
            let mut oracle = recorder(fails_at_random);
            shrink(&input, Some(&shape), false, &mut oracle).unwrap();
            for input in [&input].into_iter().chain(&oracle.asked) {
                prop_assert!(shape.check(input).is_ok(), "{}: {:?}\n{input}", shape.source, shape.check(input));
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, ..seeded() })]

    #[test]
    fn any_text_shrinks_to_one_that_still_fails(input in text_of(PIECES_OF_INPUTS, 14)) {
        let input = String::from_utf8(input).unwrap() + " 77\n";
        let smaller = shrink(&input, None, true, &mut recorder(has_77)).unwrap();
        prop_assert!(has_77(&smaller) && smaller.len() <= input.len());
    }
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
        (
            "n = 1..9, m = 0..99; graph n m connected, w = 0..99",
            "5 10\n1 2 1\n1 3 1\n1 4 1\n1 5 1\n2 3 1\n2 4 1\n2 5 1\n3 4 1\n3 5 77\n4 5 1\n",
            "2 1\n1 2 77\n",
        ),
        ("n = 1..9; s = [a-z]{n}; a[n] = 1..99", "3\nabc\n5 77 6\n", "1\nb\n77\n"),
        ("n k = 1..9 if k <= n; a[n] = 1..99", "3 3\n5 77 6\n", "1 1\n77\n"),
        ("k = 0..9, a[k] = 1..9, x = 1..99", "2 4 5 77\n", "0 77\n"),
        ("tests until 0; n = 1..99", "5\n77\n6\n0\n", "77\n0\n"),
    ] {
        let smallest = shrink(input, Some(&shape(text)), false, &mut recorder(has_77)).unwrap();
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
    let smallest = shrink("99999 -500 abxcd\n", None, true, &mut recorder(is_valid_and_fails));
    assert_eq!(smallest.unwrap(), "1234 -1 x\n");
}
