// No search: on an endless board the lower bound is exact, except for two offsets that are too
// close for a knight. The edges of a real board matter only between a corner and its diagonal
// neighbour, where both two-move routes would leave it.
//
// Cost of a query: O(1).

mod board;

use board::Square;

const CORNERS: [Square; 4] = [0, 7, 56, 63];

fn distance(from: Square, to: Square) -> u32 {
    match board::offsets(from, to) {
        (1, 0) => 3,
        (2, 2) => 4,
        (1, 1) if CORNERS.contains(&from) || CORNERS.contains(&to) => 4,
        _ => board::lower_bound(from, to),
    }
}

fn main() {
    board::answer_queries(distance);
}
