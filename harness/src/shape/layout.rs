//! What each size in an input counts, and which numbers name those things. `read` notes it, for `shrink` to cut by.

use std::ops::Range;

use super::expression::{Expression, Value};
use super::{Bounds, Graph, Item, Letters, List, Repeat, Shape, Slot, Times};

pub struct Layout<'a> {
    shape: &'a Shape,
    /// In the order of the input.
    pub counters: Vec<Counter<'a>>,
    /// For each size, its latest counter. An `i` has that of its list or repeat.
    latest: Vec<Option<usize>>,
}

/// A number such as `n`, with all that depends on it.
#[derive(Default)]
pub struct Counter<'a> {
    /// Rows that go on until an end have none.
    pub span: Option<Range<usize>>,
    pub count: usize,
    pub runs: Vec<Run>,
    /// The numbers that it bounds, such as positions. They come by item, and a list's values together.
    pub indices: Vec<Index>,
    /// Those whose vertices it counts.
    pub graphs: Vec<Edges<'a>>,
}

#[derive(Clone)]
pub struct Number {
    pub span: Range<usize>,
    pub value: i128,
}

/// The rows of a repeat, the values of a list, or the letters of a word.
pub struct Run {
    /// The offset of each, and of the end of the last.
    pub borders: Vec<usize>,
    /// How many of them go when the counter falls by one.
    pub step: usize,
}

pub struct Index {
    pub number: Number,
    /// Its item, if that is a `distinct` list.
    pub distinct_list: Option<Slot>,
}

pub struct Edges<'a> {
    pub graph: &'a Graph,
    pub lines: Vec<EdgeLine>,
    /// The counter of the edges, unless the vertices' serves for both.
    pub counter: Option<usize>,
}

pub struct EdgeLine {
    pub span: Range<usize>,
    pub ends: [Number; 2],
}

impl<'a> Layout<'a> {
    pub fn new(shape: &'a Shape) -> Self {
        Self {
            shape,
            counters: Vec::new(),
            latest: vec![None; shape.variables.len()],
        }
    }

    pub fn add_number(&mut self, item: &Item, bounds: &Bounds, number: &Number) {
        let is_size = self.shape.variables[item.slot].is_size && item.list.is_none();
        if is_size {
            self.add_counter(item.slot, Some(number.clone()));
        } else if let Some(counter) = self.counter_of(&bounds.most) {
            self.counters[counter].indices.push(Index {
                number: number.clone(),
                distinct_list: item
                    .list
                    .as_ref()
                    .is_some_and(|list| list.is_distinct)
                    .then_some(item.slot),
            });
        }
    }

    fn add_counter(&mut self, slot: Slot, number: Option<Number>) {
        self.latest[slot] = Some(self.counters.len());
        self.counters.push(Counter {
            count: number.as_ref().and_then(|it| it.value.try_into().ok()).unwrap_or(0),
            span: number.map(|number| number.span),
            ..Counter::default()
        });
    }

    pub fn begin_list(&mut self, list: &List) {
        self.latest[list.place] = self.counter_of(&list.length);
    }

    /// `stated` is the number of tests, if a line gives it.
    pub fn begin_rows(&mut self, repeat: &Repeat, stated: Option<Number>) {
        match &repeat.times {
            Times::Exactly(count) => self.latest[repeat.place] = self.counter_of(count),
            Times::Free { .. } => self.add_counter(repeat.place, stated),
        }
    }

    pub fn add_rows(&mut self, repeat: &Repeat, borders: &[usize], values: &mut [Value]) {
        if let Times::Exactly(count) = &repeat.times {
            self.add_run(count, borders, values);
        } else if let Some(counter) = self.latest[repeat.place] {
            self.counters[counter].count = borders.len() - 1;
            self.counters[counter].runs.push(Run {
                borders: borders.into(),
                step: 1,
            });
        }
    }

    pub fn add_word(&mut self, pieces: &[Letters], span: &Range<usize>, values: &mut [Value]) {
        if let [Letters { count, .. }] = pieces
            && count.least == count.most
        {
            self.add_run(&count.most, &Vec::from_iter(span.start..=span.end), values);
        }
    }

    /// `values` are as they were afterwards.
    pub fn add_run(&mut self, length: &Expression, borders: &[usize], values: &mut [Value]) {
        for slot in length.slots() {
            let value = values[slot];
            values[slot] = Value::of_number(value.number.saturating_sub(1));
            let shorter = length.evaluate(values).and_then(|it| usize::try_from(it.max(0)).ok());
            values[slot] = value;
            if let Some(counter) = self.latest[slot]
                && let Some(step) = shorter.and_then(|shorter| (borders.len() - 1).checked_sub(shorter))
            {
                let borders = borders.into();
                self.counters[counter].runs.push(Run { borders, step });
            }
        }
    }

    pub fn add_graph(&mut self, graph: &'a Graph, lines: Vec<EdgeLine>) {
        let of_vertices = self.counter_of(&graph.vertices);
        let counter = self.counter_of(&graph.edges).filter(|&it| Some(it) != of_vertices);
        if let (Some(counter), Some(last)) = (counter, lines.last()) {
            let starts = lines.iter().map(|line| line.span.start);
            self.counters[counter].runs.push(Run {
                borders: starts.chain([last.span.end]).collect(),
                step: 1,
            });
        }
        if let Some(of_vertices) = of_vertices {
            self.counters[of_vertices].graphs.push(Edges { graph, lines, counter });
        }
    }

    fn counter_of(&self, expression: &Expression) -> Option<usize> {
        expression.slots().into_iter().find_map(|slot| self.latest[slot])
    }
}
