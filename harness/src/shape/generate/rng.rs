//! Random numbers from SplitMix64. A crate would not promise the same numbers in its next version.

use crate::shape::expression::Interval;

pub struct Rng(pub u64);

impl Rng {
    pub fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ (mixed >> 31)
    }

    pub fn within(&mut self, range: Interval) -> i128 {
        let count = range.max.abs_diff(range.min).saturating_add(1);
        let first = u128::from(self.next());
        let offset = if count >> 64 == 0 {
            (first * count) >> 64
        } else {
            ((first << 64) | u128::from(self.next())) % count
        };
        range.min.saturating_add_unsigned(offset)
    }

    pub fn below(&mut self, count: usize) -> usize {
        ((u128::from(self.next()) * count as u128) >> 64) as usize
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for index in 1..items.len() {
            items.swap(index, self.below(index + 1));
        }
    }

    /// A number from 1 to `max`, where each bit length is equally likely.
    pub fn log_uniform(&mut self, max: i128) -> i128 {
        let max = max >> self.below(max.ilog2() as usize + 1);
        self.within(Interval::spanning(max / 2 + 1, max))
    }

    /// Returns `count` different numbers in random order, or None if the range has too few.
    pub fn distinct(&mut self, range: Interval, count: i128) -> Option<Vec<i128>> {
        // Sorted numbers become different when each is raised by its index.
        let range = Interval::new(range.min, range.max.checked_sub(count - 1)?)?;
        let mut numbers: Vec<i128> = (0..count).map(|_| self.within(range)).collect();
        numbers.sort_unstable();
        for (index, number) in (0..).zip(&mut numbers) {
            *number += index;
        }
        self.shuffle(&mut numbers);
        Some(numbers)
    }
}
