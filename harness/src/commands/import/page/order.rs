//! Puts each sample's output straight after its input, where a page has all inputs first, as POJ may.

use std::collections::HashSet;

use super::heading::{Heading, Kind, Line};

pub fn in_pairs(lines: Vec<Line>) -> Vec<Line> {
    let lines = without_outer_headings(lines);
    let numbered =
        |kind| Vec::from_iter((0..lines.len()).filter(|&at| lines[at].is(kind) && is_numbered_sample(&lines[at])));
    let inputs = numbered(Kind::Input);
    let outputs = numbered(Kind::Output);
    if inputs.len() < 2 || inputs.len() != outputs.len() || inputs.last() > outputs.first() {
        return lines;
    }
    let borders = [&inputs[..], &outputs, &[lines.len()]].concat();
    let section = |index: usize| &lines[borders[index]..borders[index + 1]];
    let mut paired = lines[..inputs[0]].to_vec();
    for index in 0..inputs.len() {
        paired.extend(section(index));
        paired.extend(section(inputs.len() + index));
    }
    paired
}

fn is_numbered_sample(line: &Line) -> bool {
    line.heading
        .is_some_and(|heading| heading.says_sample && heading.number.is_some())
}

/// Drops a `Sample Input` that stands right over `Sample Input 1`, and the code block that it opens.
fn without_outer_headings(lines: Vec<Line>) -> Vec<Line> {
    let mut dropped = HashSet::new();
    for (at, outer) in lines.iter().enumerate() {
        let Some(Heading {
            kind,
            number: None,
            says_sample: true,
            ..
        }) = outer.heading
        else {
            continue;
        };
        let mut following = (at + 1..lines.len())
            .filter(|&later| !lines[later].is_blank())
            .peekable();
        let opening = following.next_if(|&later| lines[later].is_fence());
        if following
            .next()
            .is_some_and(|inner| lines[inner].is(kind) && is_numbered_sample(&lines[inner]))
        {
            let closing = opening.and_then(|_| following.find(|&later| lines[later].is_fence()));
            dropped.extend([Some(at), opening, closing].into_iter().flatten());
        }
    }
    (0..lines.len())
        .filter(|at| !dropped.contains(at))
        .map(|at| lines[at])
        .collect()
}
