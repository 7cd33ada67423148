//! Takes out some of the things that a size counts, wherever they stand, and mends the numbers that name them.

use std::collections::HashSet;
use std::ops::Range;

use anyhow::Result;

use super::candidates::Candidates;
use crate::base::Edited;
use crate::shape::Shape;
use crate::shape::edges::Components;
use crate::shape::layout::{Counter, Edges, Index, Layout, Run};

/// Thins out what each counter counts, from the first to the last. A cut takes only later counters with it.
pub fn all(shape: &Shape, candidates: &mut Candidates) -> Result<()> {
    for counter in 0.. {
        let layout = shape.layout(&candidates.best);
        let Some(count) = layout.and_then(|layout| Some(layout.counters.get(counter)?.count)) else {
            break;
        };
        if candidates.oracle.is_out_of_time() {
            break;
        }
        let remove = |candidates: &mut Candidates, gone: Range<usize>| {
            for smaller in without(shape, &candidates.best, counter, gone) {
                if candidates.accept(smaller)? {
                    return Ok(true);
                }
            }
            Ok(false)
        };
        if count > 0 && !remove(candidates, 0..count)? {
            candidates.remove_runs(count, remove)?;
        }
    }
    Ok(())
}

/// The input without the things at `gone`: with the numbers that the counter bounds made anew, and as they are.
fn without(shape: &Shape, input: &str, counter: usize, gone: Range<usize>) -> Vec<String> {
    let Some(layout) = shape.layout(input) else {
        return Vec::new();
    };
    let Some(counter) = layout.counters.get(counter).filter(|counter| gone.end <= counter.count) else {
        return Vec::new();
    };
    let version = |renumbers: bool| {
        let mut cut = Cut {
            layout: &layout,
            counter,
            gone: gone.clone(),
            text: Edited::new(input.as_bytes()),
        };
        cut.take_out();
        if renumbers {
            cut.renumber();
        }
        tidy(&String::from_utf8_lossy(&cut.text.finish()))
    };
    vec![version(true), version(false)]
}

struct Cut<'a> {
    layout: &'a Layout<'a>,
    counter: &'a Counter<'a>,
    /// Places from 0, where an input's numbers name them from 1.
    gone: Range<usize>,
    text: Edited<'a>,
}

impl Cut<'_> {
    fn take_out(&mut self) {
        self.lower(self.counter, self.gone.len());
        for run in &self.counter.runs {
            self.shorten(run);
        }
        for edges in &self.counter.graphs {
            self.contract(edges);
        }
    }

    fn lower(&mut self, counter: &Counter, by: usize) {
        if let Some(span) = &counter.span {
            self.text
                .replace(span.clone(), counter.count.saturating_sub(by).to_string());
        }
    }

    /// A run with fewer things than the counter, such as the parents of a tree, lacks the first.
    fn shorten(&mut self, Run { borders, step }: &Run) {
        let length = borders.len() - 1;
        let taken = self.gone.len().saturating_mul(*step).min(length);
        let kept_after = (self.counter.count - self.gone.end).saturating_mul(*step);
        let end = length.saturating_sub(kept_after).max(taken);
        self.text.remove(borders[end - taken]..borders[end]);
    }

    /// Each vertex that goes hands its edges to a neighbour, so what was connected stays so.
    fn contract(&mut self, edges: &Edges) {
        let is_gone = |vertex: usize| self.gone.contains(&(vertex - 1));
        let mut components = Components::default();
        let all_ends = || {
            edges
                .lines
                .iter()
                .map(|line| line.ends.each_ref().map(|end| end.value as usize))
        };
        for ends in all_ends() {
            match ends.map(|end| components.leader(end)) {
                [from, to] if is_gone(from) => components.join(from, to),
                [from, to] if is_gone(to) => components.join(to, from),
                _ => {}
            }
        }
        let mut kept = HashSet::new();
        for (line, ends) in edges.lines.iter().zip(all_ends()) {
            let [from, to] = ends.map(|end| components.leader(end));
            if from == to || !kept.insert(edges.graph.identity([from, to])) {
                self.text.remove(line.span.clone());
                continue;
            }
            for (end, vertex) in line.ends.iter().zip([from, to]) {
                let renamed = self.renamed(vertex as i128);
                self.text.replace(end.span.clone(), renamed.to_string());
            }
        }
        if let Some(counter) = edges.counter {
            self.lower(&self.layout.counters[counter], edges.lines.len() - kept.len());
        }
    }

    fn renumber(&mut self) {
        for indices in self.counter.indices.chunk_by(|a, b| a.distinct_list == b.distinct_list) {
            if indices[0].distinct_list.is_some() && indices.len() == self.counter.count {
                self.close_gaps(indices);
                continue;
            }
            for Index { number, .. } in indices {
                self.text
                    .replace(number.span.clone(), self.renamed(number.value).to_string());
            }
        }
    }

    /// Keeps a permutation one.
    fn close_gaps(&mut self, permutation: &[Index]) {
        let mut gaps = Vec::from_iter(permutation[self.gone.clone()].iter().map(|index| index.number.value));
        gaps.sort_unstable();
        for Index { number, .. } in permutation {
            let below = gaps.partition_point(|&gap| gap < number.value);
            self.text
                .replace(number.span.clone(), (number.value - below as i128).to_string());
        }
    }

    /// The new number of a thing, or of the one before it if it is gone.
    fn renamed(&self, number: i128) -> i128 {
        let start = self.gone.start as i128;
        let gone_so_far = number.clamp(start, self.gone.end as i128) - start;
        (number - gone_so_far).max(number.min(1))
    }
}

/// With no blank left where a line's last values stood.
fn tidy(input: &str) -> String {
    input.lines().flat_map(|line| [line.trim_ascii_end(), "\n"]).collect()
}
