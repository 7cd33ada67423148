// Knight Moves (POJ 2243): for each line such as "e2 e4", print the fewest knight moves
// from the first square to the second.
//
// A board has only 64 squares, so one breadth-first search from each of them answers every
// possible query in advance. A square is 8 * file + rank: a1 is 0, a2 is 1, h8 is 63.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, BufWriter, Write};

const JUMPS: [(i32, i32); 8] = [(1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2)];
const UNSEEN: u8 = 255;
/// Blanks, Ctrl-Z, and the bytes of a byte order mark.
const IGNORED: &[u8] = b" \t\r\x0C\x1A\xEF\xBB\xBF";

/// The search spreads ring by ring, so its first arrival at a square is by a shortest route.
fn distances_from(start: usize) -> [u8; 64] {
    let mut distance = [UNSEEN; 64];
    distance[start] = 0;
    let mut queue = VecDeque::from(vec![start]);
    while let Some(square) = queue.pop_front() {
        for &(right, up) in &JUMPS {
            let file = square as i32 / 8 + right;
            let rank = square as i32 % 8 + up;
            let next = (8 * file + rank) as usize;
            if (0..8).contains(&file) && (0..8).contains(&rank) && distance[next] == UNSEEN {
                distance[next] = distance[square] + 1;
                queue.push_back(next);
            }
        }
    }
    distance
}

fn square(name: &str) -> usize {
    let name = name.as_bytes();
    usize::from(8 * (name[0] - b'a') + (name[1] - b'1'))
}

fn main() -> io::Result<()> {
    let distance: Vec<[u8; 64]> = (0..64).map(distances_from).collect();
    let mut output = BufWriter::new(io::stdout());
    for (line, number) in BufReader::new(io::stdin()).split(b'\n').zip(1..) {
        let kept = line?.into_iter().filter(|byte| !IGNORED.contains(byte));
        let query: String = kept.map(|byte| char::from(byte.to_ascii_lowercase())).collect();
        if let [b'a'..=b'h', b'1'..=b'8', b'a'..=b'h', b'1'..=b'8'] = query.as_bytes() {
            let (from, to) = query.split_at(2);
            let moves = distance[square(from)][square(to)];
            writeln!(output, "To get from {} to {} takes {} knight moves.", from, to, moves)?;
        } else if !query.is_empty() {
            output.flush()?;
            eprintln!("line {}: expected two squares, such as e2 e4", number);
            std::process::exit(1);
        }
    }
    output.flush()
}
