//! The choices that go into an input: how large it is, and where in their ranges its values lie.

use super::Slot;
use super::expression::Interval;

/// Small inputs get no larger than this in any one dimension.
const FURTHEST_REACH: i128 = 1000;
/// The rows of a small input share about this many values.
const ROOM: i128 = 2000;
/// With each so many seeds, they reach one further.
const SEEDS_FOR_A_STEP: u64 = 8;
/// From this seed on, every second one takes values from all over their ranges.
const FIRST_WILD_SEED: u64 = 50;

/// Holds back the growth of small inputs, for a reference that cannot keep up.
#[derive(Clone, Copy)]
pub struct SizeLimit {
    /// No input is larger than those of this seed.
    level: u64,
    allows_wild: bool,
}

impl SizeLimit {
    pub const NONE: Self = Self {
        level: FURTHEST_REACH as u64 * SEEDS_FOR_A_STEP,
        allows_wild: true,
    };

    /// One under which `seed` asks for less. None if it cannot.
    pub fn tightened(self, seed: u64) -> Option<Self> {
        let level = if self.is_wild(seed) {
            self.level
        } else {
            self.level.min(seed) / 2
        };
        let allows_wild = false;
        (level > 0).then_some(Self { level, allows_wild })
    }

    fn is_wild(self, seed: u64) -> bool {
        self.allows_wild && seed >= FIRST_WILD_SEED && seed.is_multiple_of(2)
    }
}

/// A kind of largest input.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Extreme {
    Random,
    Least,
    Greatest,
    Sorted,
    Reversed,
    Path,
    Star,
    /// Sizes whose product is bounded are about equal.
    Square,
    /// Under a sum, the other kinds have as few tests as they can.
    MostTests,
}

impl Extreme {
    pub const ALL: [Self; 9] = [
        Self::Random,
        Self::Least,
        Self::Greatest,
        Self::Sorted,
        Self::Reversed,
        Self::Path,
        Self::Star,
        Self::Square,
        Self::MostTests,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Random => "random",
            Self::Least => "least",
            Self::Greatest => "greatest",
            Self::Sorted => "sorted",
            Self::Reversed => "reversed",
            Self::Path => "path",
            Self::Star => "star",
            Self::Square => "square",
            Self::MostTests => "most-tests",
        }
    }
}

/// SplitMix64. A crate would not promise the same numbers in its next version.
pub struct Random(pub u64);

impl Random {
    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ (mixed >> 31)
    }

    pub fn within(&mut self, range: Interval) -> i128 {
        let count = range.most.abs_diff(range.least).saturating_add(1);
        let first = u128::from(self.next());
        let offset = if count >> 64 == 0 {
            (first * count) >> 64
        } else {
            ((first << 64) | u128::from(self.next())) % count
        };
        range.least.saturating_add_unsigned(offset)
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

    /// From 1 to `most`, with each number of bits as likely as the next.
    fn skewed(&mut self, most: i128) -> i128 {
        let most = most >> self.below(most.ilog2() as usize + 1);
        self.within(Interval {
            least: most / 2 + 1,
            most,
        })
    }
}

/// The part of its range that an item's values come from. A narrow one gives ties.
#[derive(Clone, Copy)]
pub struct Spread {
    near: Near,
    width: i128,
}

#[derive(Clone, Copy)]
enum Near {
    Zero,
    Least,
    Greatest,
    EitherEnd,
}

impl Spread {
    const WHOLE: Self = Self::new(Near::Zero, i128::MAX);

    const fn new(near: Near, width: i128) -> Self {
        Self { near, width }
    }
}

enum Aim {
    Small {
        level: i128,
        /// How far above its least value a size may be.
        reach: i128,
        is_wild: bool,
    },
    Largest {
        extreme: Extreme,
        concession: Option<Concession>,
    },
}

/// A size that gives way, since not all can be at their greatest.
#[derive(Clone, Copy)]
pub enum Concession {
    /// It loses a tenth, so many times.
    Tenths(Slot, usize),
    SquareRoot(Slot),
}

pub struct Dice {
    pub random: Random,
    aim: Aim,
    /// Most items of an input have this one.
    usual_spread: Spread,
    /// How often each spread is doubled. It rises with the tries that have failed.
    pub widening: u32,
}

impl Dice {
    /// The higher the seed, the larger the input may be.
    pub fn small(seed: u64, size_limit: SizeLimit, attempt: usize) -> Self {
        let mut random = Random(Random(seed).next() ^ attempt as u64);
        // Two tries at each level, and then at half of it, in case it asks for too much.
        let level = seed.min(size_limit.level) >> (attempt / 2 % 16);
        let aim = Aim::Small {
            level: level.max(1).into(),
            reach: 1 + random.skewed((1 + level / SEEDS_FOR_A_STEP).into()),
            is_wild: size_limit.is_wild(seed),
        };
        Self::new(random, aim)
    }

    pub fn largest(seed: u64, extreme: Extreme, concession: Option<Concession>) -> Self {
        Self::new(Random(seed), Aim::Largest { extreme, concession })
    }

    fn new(random: Random, aim: Aim) -> Self {
        let mut dice = Self {
            random,
            aim,
            usual_spread: Spread::WHOLE,
            widening: 0,
        };
        dice.usual_spread = dice.fresh_spread();
        dice
    }

    /// None for a small input.
    pub fn extreme(&self) -> Option<Extreme> {
        match self.aim {
            Aim::Small { .. } => None,
            Aim::Largest { extreme, .. } => Some(extreme),
        }
    }

    /// How one list, word or graph is arranged.
    pub fn arrangement(&mut self) -> Extreme {
        use Extreme::{Path, Random, Reversed, Sorted, Star};
        let usual = [Random, Random, Random, Random, Sorted, Reversed, Path, Star];
        self.extreme().unwrap_or_else(|| self.random.pick(&usual))
    }

    pub fn number_of_tests(&mut self, range: Interval) -> i128 {
        let Aim::Small { level, .. } = self.aim else {
            return range.most;
        };
        let wanted = self.random.skewed(level.min(FURTHEST_REACH));
        wanted.clamp(range.least, range.most)
    }

    /// It may stray `slack` further than is wished, to meet a condition.
    pub fn size(&mut self, slot: Slot, range: Interval, rows_ahead: i128, slack: i128) -> i128 {
        match self.aim {
            Aim::Small { reach, .. } => {
                let reach = reach.min(ROOM / rows_ahead).max(2);
                let range = range.around(range.least, reach + slack);
                let any = self.random.within(range);
                self.random
                    .pick(&[range.least, range.most, range.most, any, any, any, any, any])
            }
            Aim::Largest { concession, .. } => {
                let wished = match concession {
                    Some(Concession::Tenths(own, times)) if own == slot => {
                        (0..times).fold(range.most, |size, _| size - size / 10 - 1)
                    }
                    Some(Concession::SquareRoot(own)) if own == slot => range.most.max(0).isqrt(),
                    _ => range.most,
                };
                self.random.within(range.around(wished, slack))
            }
        }
    }

    pub fn spread(&mut self) -> Spread {
        if self.random.one_in(3) {
            self.fresh_spread()
        } else {
            self.usual_spread
        }
    }

    fn fresh_spread(&mut self) -> Spread {
        match self.aim {
            Aim::Small { is_wild: true, .. } if !self.random.one_in(4) => {
                let few = self.random.pick(&[1, 2, 2, 5]);
                let magnitude = 10_i128.pow(self.random.pick(&[1, 2, 2, 3, 6, 9]));
                self.random.pick(&[
                    Spread::WHOLE,
                    Spread::WHOLE,
                    Spread::new(Near::Zero, magnitude),
                    Spread::new(Near::Least, few),
                    Spread::new(Near::Greatest, few),
                    Spread::new(Near::EitherEnd, few),
                ])
            }
            Aim::Small { reach, .. } => {
                let width = self.random.pick(&[2, 3, reach + 1, reach + 1, 3 * reach, 3 * reach]);
                Spread::new(Near::Zero, width)
            }
            Aim::Largest { extreme, .. } => match extreme {
                Extreme::Least => Spread::new(Near::Least, 1),
                Extreme::Greatest => Spread::new(Near::Greatest, 1),
                _ => Spread::WHOLE,
            },
        }
    }

    /// The part of `range` to draw from. It has at least `count` numbers, if the range has.
    pub fn window(&mut self, range: Interval, spread: Spread, count: i128) -> Interval {
        let centre = match spread.near {
            Near::Zero => 0,
            Near::Least => range.least,
            Near::Greatest => range.most,
            Near::EitherEnd => self.random.pick(&[range.least, range.most]),
        };
        let width = spread.width.saturating_mul(1 << self.widening.min(126));
        range.around(centre, width.max(count) - 1)
    }

    pub fn value(&mut self, range: Interval, spread: Spread) -> i128 {
        let window = self.window(range, spread, 1);
        self.random.within(window)
    }

    /// So many different values, in any order. None if the range has too few.
    pub fn different_values(&mut self, range: Interval, spread: Spread, count: i128) -> Option<Vec<i128>> {
        // Values in order become different when each is raised by its index.
        let window = self.window(range, spread, count);
        let window = Interval::new(window.least, window.most.checked_sub(count - 1)?)?;
        let mut values: Vec<i128> = (0..count).map(|_| self.random.within(window)).collect();
        values.sort_unstable();
        for (index, value) in (0..).zip(&mut values) {
            *value += index;
        }
        self.random.shuffle(&mut values);
        Some(values)
    }
}
