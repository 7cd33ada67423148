// Backtracking: mark a square, try every move from it, unmark it. A path is cut only once it is
// as long as the best one found. That is right, but it forgets all that it learns about a square,
// and so explores it again for every path that leads there.
//
// Cost of a query: exponential in the length of the first routes that it happens to find.
//
// expect: TLE

mod board;

use board::{SQUARES, Square};

fn search(square: Square, to: Square, steps: u32, on_path: &mut [bool; SQUARES], best: &mut u32) {
    if steps >= *best || on_path[square] {
        return;
    }
    if square == to {
        *best = steps;
        return;
    }
    on_path[square] = true;
    for next in board::moves(square) {
        search(next, to, steps + 1, on_path, best);
    }
    on_path[square] = false;
}

fn main() {
    board::answer_queries(|from, to| {
        let mut best = SQUARES as u32;
        search(from, to, 0, &mut [false; SQUARES], &mut best);
        best
    });
}
