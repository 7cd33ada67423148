//! The choices behind one input: how large it is, and where in their ranges its values lie.

use super::rng::Rng;
use crate::base::Size;
use crate::shape::expression::Interval;

pub const MAX_SIZE: Size = Size::mib(256);
/// A random input is larger than this only if the first attempts found no smaller one.
const SMALL_SIZE: Size = Size::mib(1);
/// No size in a random input is further than this above its lower bound.
const MAX_GROWTH: u64 = 1000;
/// The sizes may grow by 1 after this many seeds.
const SEEDS_PER_STEP: u64 = 8;
/// The rows of a random input share about this many values.
const VALUES_PER_INPUT: i128 = 2000;
/// From this seed on, every second input takes values from their whole ranges.
const FIRST_WIDE_SEED: u64 = 50;

/// Limits the growth of random inputs, for a reference that is too slow.
#[derive(Clone, Copy)]
pub struct SizeLimit {
    /// Inputs are no larger than those of this seed.
    level: u64,
    allows_wide_values: bool,
}

impl SizeLimit {
    pub const NONE: Self = Self {
        level: MAX_GROWTH * SEEDS_PER_STEP,
        allows_wide_values: true,
    };

    /// Returns a limit under which `seed` gives an easier input, if there is one.
    pub fn tightened(mut self, seed: u64) -> Option<Self> {
        if !self.has_wide_values(seed) {
            self.level = self.level.min(seed) / 2;
        }
        self.allows_wide_values = false;
        (self.level > 0).then_some(self)
    }

    fn has_wide_values(self, seed: u64) -> bool {
        self.allows_wide_values && seed >= FIRST_WIDE_SEED && seed.is_multiple_of(2)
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
    /// Sizes that limit each other are about equal.
    Square,
    /// This and `Star` have the sizes of `Square`, so that `sum n+m` leaves edges for them.
    Path,
    Star,
    /// The other kinds spend a sum on as few tests as they can.
    MostTests,
}

impl Extreme {
    pub const ALL: [(Self, &str); 9] = [
        (Self::Random, "random"),
        (Self::Least, "least"),
        (Self::Greatest, "greatest"),
        (Self::Sorted, "sorted"),
        (Self::Reversed, "reversed"),
        (Self::Square, "square"),
        (Self::Path, "path"),
        (Self::Star, "star"),
        (Self::MostTests, "most-tests"),
    ];
}

/// The part of its range that an item's values come from. A narrow one gives ties.
#[derive(Clone, Copy)]
pub enum Spread {
    /// Within a distance of a number, or of the end of the range that is closest to that number.
    Near(i128, i128),
    /// Within a distance of either end.
    Ends(i128),
}

const WHOLE_RANGE: Spread = Spread::Near(0, i128::MAX);

pub struct Plan {
    pub rng: Rng,
    /// None for a random input.
    pub extreme: Option<Extreme>,
    /// Whether the first rows may use up a sum. Otherwise each row gets an equal share.
    pub is_greedy: bool,
    pub max_size: Size,
    /// The most tests, or rows up to an end, in a random input.
    max_rows: i128,
    /// How far above its lower bound a size in a random input may be.
    growth: i128,
    has_wide_values: bool,
    /// Most items of an input have this spread.
    usual_spread: Spread,
}

impl Plan {
    pub fn small(seed: u64, size_limit: SizeLimit, attempt: u32) -> Self {
        let mut rng = Rng(Rng(seed).next() ^ u64::from(attempt));
        // The level is halved after every second attempt, in case it asks for too much.
        let level = seed.min(size_limit.level) >> (attempt / 2 % 16);
        let mut plan = Self {
            extreme: None,
            is_greedy: seed % 4 < 2,
            max_size: if attempt < 16 { SMALL_SIZE } else { MAX_SIZE },
            max_rows: level.clamp(1, MAX_GROWTH).into(),
            growth: 1 + rng.log_uniform((1 + level / SEEDS_PER_STEP).into()),
            has_wide_values: size_limit.has_wide_values(seed),
            usual_spread: WHOLE_RANGE,
            rng,
        };
        plan.usual_spread = plan.random_spread();
        plan
    }

    pub fn largest(seed: u64, extreme: Extreme) -> Self {
        Self {
            extreme: Some(extreme),
            is_greedy: extreme == Extreme::Greatest,
            max_size: MAX_SIZE,
            usual_spread: match extreme {
                Extreme::Least => Spread::Near(i128::MIN, 0),
                Extreme::Greatest => Spread::Near(i128::MAX, 0),
                _ => WHOLE_RANGE,
            },
            ..Self::small(seed, SizeLimit::NONE, 0)
        }
    }

    /// How the next list, word or graph is arranged.
    pub fn arrangement(&mut self) -> Extreme {
        use Extreme::{Path, Random, Reversed, Sorted, Star};
        let choices = [Random, Random, Random, Random, Sorted, Reversed, Path, Star];
        self.extreme.unwrap_or_else(|| self.rng.pick(&choices))
    }

    pub fn arrange<T: Ord>(&mut self, values: &mut [T]) {
        match self.arrangement() {
            Extreme::Sorted => values.sort_unstable(),
            Extreme::Reversed => values.sort_unstable_by(|a, b| b.cmp(a)),
            _ => {}
        }
    }

    /// A number of tests, or of rows up to an end, that will be chosen for `rows` more rows.
    pub fn open_rows(&mut self, range: Interval, rows: i128) -> i128 {
        let most = (self.max_rows / rows).max(2);
        match self.extreme {
            Some(_) => range.max,
            None => self.rng.log_uniform(most).clamp(range.min, range.max),
        }
    }

    /// A size that will be chosen for `rows` more rows. It may be up to `slack` further from the usual choice.
    pub fn size(&mut self, range: Interval, rows: i128, slack: i128) -> i128 {
        if self.extreme.is_some() {
            return self.rng.within(range.around(range.max, slack));
        }
        let growth = self.growth.min(VALUES_PER_INPUT / rows).max(2);
        let range = range.around(range.min, growth + slack);
        let any = self.rng.within(range);
        let choices = [range.min, range.max, range.max, any, any, any, any, any];
        self.rng.pick(&choices)
    }

    pub fn spread(&mut self) -> Spread {
        if self.extreme.is_none() && self.rng.one_in(3) {
            return self.random_spread();
        }
        self.usual_spread
    }

    fn random_spread(&mut self) -> Spread {
        if !self.has_wide_values || self.rng.one_in(4) {
            let far = 3 * self.growth - 1;
            let distances = [1, 2, self.growth, self.growth, far, far];
            return Spread::Near(0, self.rng.pick(&distances));
        }
        let distance = self.rng.pick(&[0, 1, 1, 4]);
        let magnitude = 10_i128.pow(self.rng.pick(&[1, 2, 2, 3, 6, 9]));
        self.rng.pick(&[
            WHOLE_RANGE,
            WHOLE_RANGE,
            Spread::Near(0, magnitude - 1),
            Spread::Near(i128::MIN, distance),
            Spread::Near(i128::MAX, distance),
            Spread::Ends(distance),
        ])
    }

    /// The part of `range` to draw from, widened by `slack`.
    pub fn window(&mut self, range: Interval, spread: Spread, slack: i128) -> Interval {
        let (centre, distance) = match spread {
            Spread::Near(centre, distance) => (centre, distance),
            Spread::Ends(distance) => (self.rng.pick(&[range.min, range.max]), distance),
        };
        range.around(centre, distance.saturating_add(slack))
    }

    pub fn value(&mut self, range: Interval, spread: Spread, slack: i128) -> i128 {
        let window = self.window(range, spread, slack);
        self.rng.within(window)
    }
}
