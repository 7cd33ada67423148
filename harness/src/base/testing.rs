//! What the unit tests share.

use std::io::{self, Read};
use std::iter::Cycle;
use std::vec;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

/// The same cases on every run.
pub fn seeded() -> Config {
    Config {
        cases: 1000,
        rng_seed: RngSeed::Fixed(2243),
        failure_persistence: None,
        ..Config::default()
    }
}

/// Text glued together from up to `most` of the given pieces.
pub fn text_of(pieces: &'static [&'static [u8]], most: usize) -> impl Strategy<Value = Vec<u8>> {
    prop::collection::vec(prop::sample::select(pieces), 0..=most).prop_map(|pieces| pieces.concat())
}

/// Lengths at which to cut a stream.
pub fn cuts() -> impl Strategy<Value = Vec<usize>> {
    prop::collection::vec(prop_oneof![4 => 1..4usize, 1 => 1..20_000usize], 1..6)
}

/// Hands out its bytes in chunks of the given lengths, as a pipe might.
pub struct Chunked<'a>(&'a [u8], Cycle<vec::IntoIter<usize>>);

impl<'a> Chunked<'a> {
    pub fn new(bytes: &'a [u8], lengths: &[usize]) -> Self {
        Self(bytes, Vec::from(lengths).into_iter().cycle())
    }
}

impl Read for Chunked<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.1.next().unwrap().min(buffer.len());
        self.0.read(&mut buffer[..length])
    }
}
