// Knight Moves (POJ 2243): for each line such as "e2 e4", print the fewest knight moves
// from the first square to the second.
//
// A board has only 64 squares, so one breadth-first search from each of them answers every
// possible query in advance.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufWriter, Read, Write};
use std::process;

/// 8 * file + rank: a1 is 0, a2 is 1, h8 is 63.
type Square = usize;

const FILE_STEPS: [i32; 8] = [1, 2, 2, 1, -1, -2, -2, -1];
const RANK_STEPS: [i32; 8] = [2, 1, -1, -2, -2, -1, 1, 2];
const UNSEEN: u8 = 255;

/// The search spreads ring by ring, so its first arrival at a square is by a shortest route.
fn distances_from(start: Square) -> [u8; 64] {
    let mut distance = [UNSEEN; 64];
    let mut queue = VecDeque::new();
    distance[start] = 0;
    queue.push_back(start);
    while let Some(square) = queue.pop_front() {
        for (file_step, rank_step) in FILE_STEPS.iter().zip(&RANK_STEPS) {
            let file = square as i32 / 8 + file_step;
            let rank = square as i32 % 8 + rank_step;
            if (0..8).contains(&file) && (0..8).contains(&rank) {
                let next = (8 * file + rank) as Square;
                if distance[next] == UNSEEN {
                    distance[next] = distance[square] + 1;
                    queue.push_back(next);
                }
            }
        }
    }
    distance
}

fn skip_blanks(text: &[u8]) -> &[u8] {
    let blanks = text.iter().take_while(|c| c.is_ascii_whitespace()).count();
    &text[blanks..]
}

/// Reads a square such as "e2" or "E2", and returns it with the text after it.
fn parse_square(text: &[u8]) -> Option<(Square, &[u8])> {
    let text = skip_blanks(text);
    let file = text.first()?.to_ascii_lowercase().wrapping_sub(b'a') as usize;
    let rank = text.get(1)?.wrapping_sub(b'1') as usize;
    if file < 8 && rank < 8 { Some((8 * file + rank, &text[2..])) } else { None }
}

/// Whether only blanks are left. DOS editors close a file with Ctrl-Z, so one may end it.
fn is_finished(text: &[u8], input: &mut impl BufRead) -> bool {
    match skip_blanks(text).split_first() {
        None => true,
        Some((&0x1a, after)) => {
            after.chain(input).bytes().all(|byte| byte.map(|c| c.is_ascii_whitespace()).unwrap_or(false))
        }
        Some(_) => false,
    }
}

fn name(square: Square) -> [u8; 2] {
    [b'a' + square as u8 / 8, b'1' + square as u8 % 8]
}

fn solve(mut input: impl BufRead, output: &mut impl Write) -> io::Result<()> {
    let distance: Vec<[u8; 64]> = (0..64).map(distances_from).collect();
    // Filling in the blanks of one sentence is several times faster than formatting it anew.
    let mut answer = *b"To get from __ to __ takes _ knight moves.\n";
    let mut line = Vec::new();
    let mut number = 0;
    while input.read_until(b'\n', &mut line)? > 0 {
        number += 1;
        let has_byte_order_mark = number == 1 && line.starts_with(b"\xEF\xBB\xBF");
        let text = &line[if has_byte_order_mark { 3 } else { 0 }..];
        let query = parse_square(text).and_then(|(from, rest)| Some((from, parse_square(rest)?)));
        if !is_finished(query.map_or(text, |(_, (_, rest))| rest), &mut input) {
            let message = format!("line {}: expected two squares, such as e2 e4", number);
            return Err(io::Error::new(io::ErrorKind::InvalidData, message));
        }
        if let Some((from, (to, _))) = query {
            answer[12..14].copy_from_slice(&name(from));
            answer[18..20].copy_from_slice(&name(to));
            answer[27] = b'0' + distance[from][to];
            output.write_all(&answer)?;
        }
        line.clear();
    }
    Ok(())
}

fn main() {
    let stdin = io::stdin();
    let mut output = BufWriter::with_capacity(1 << 16, io::stdout());
    let solved = solve(stdin.lock(), &mut output);
    // Flushed even after a bad line, so that the answers before it are kept.
    if let Err(error) = solved.and(output.flush()) {
        eprintln!("{}", error);
        process::exit(1);
    }
}
