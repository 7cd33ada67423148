// Breadth-first search: spread out ring by ring, so the first arrival is by a shortest route.
// The table of distances doubles as the set of visited squares.
//
// Cost of a query: each square is queued at most once, so O(squares + moves).

mod board;

use board::{SQUARES, Square};
use std::collections::VecDeque;

fn distance(from: Square, to: Square) -> u32 {
    let mut steps = [None; SQUARES];
    let mut queue = VecDeque::with_capacity(SQUARES);
    steps[from] = Some(0);
    queue.push_back(from);
    while let (None, Some(square)) = (steps[to], queue.pop_front()) {
        for next in board::moves(square) {
            if steps[next].is_none() {
                steps[next] = steps[square].map(|steps| steps + 1);
                queue.push_back(next);
            }
        }
    }
    steps[to].expect("a knight can reach every square")
}

fn main() {
    board::answer_queries(distance);
}
