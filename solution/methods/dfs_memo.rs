// Depth-first search with a memo: remember the fewest steps that have reached each square, and cut
// any path that arrives no sooner, or that is already as long as the best route to the goal.
//
// Cost of a query: a square is explored again only when its entry drops, which happens fewer times
// than there are squares, so O(squares * moves).

mod board;

use board::{SQUARES, Square};

fn search(square: Square, to: Square, steps: u32, fewest: &mut [u32; SQUARES]) {
    if steps >= fewest[square] || steps >= fewest[to] {
        return;
    }
    fewest[square] = steps;
    for next in board::moves(square) {
        search(next, to, steps + 1, fewest);
    }
}

fn main() {
    board::answer_queries(|from, to| {
        let mut fewest = [SQUARES as u32; SQUARES];
        search(from, to, 0, &mut fewest);
        fewest[to]
    });
}
