// A*: always expand the square with the lowest steps so far plus estimate of the steps left. The
// estimate never overshoots, so the goal is first expanded by a shortest route. Straight-line and
// Manhattan distances would overshoot, and give wrong answers.
//
// Cost of a query: O(moves * log squares) at worst, but it mostly walks straight to the goal.

mod board;

use board::{SQUARES, Square};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

fn distance(from: Square, to: Square) -> u32 {
    let mut fewest = [SQUARES as u32; SQUARES];
    // Of two squares with equal totals, the one further along comes first.
    let mut open = BinaryHeap::new();
    fewest[from] = 0;
    open.push((Reverse(board::lower_bound(from, to)), 0, from));
    while let Some((_, steps, square)) = open.pop().filter(|&(_, _, square)| square != to) {
        for next in board::moves(square) {
            if steps + 1 < fewest[next] {
                fewest[next] = steps + 1;
                open.push((Reverse(steps + 1 + board::lower_bound(next, to)), steps + 1, next));
            }
        }
    }
    fewest[to]
}

fn main() {
    board::answer_queries(distance);
}
