//! The parts of a test that can be read as a graph.

use std::collections::VecDeque;

use super::format::{Test, Variable};
use super::survey::{Index, Survey};

#[derive(Clone)]
pub enum Edges {
    /// A row for each edge.
    Pairs { from: Index, to: Index },
    /// A list with each vertex's parent or successor. It starts at vertex `first`.
    Parents { parents: Index, first: usize },
}

/// Its vertices count from 0.
pub struct Graph {
    pub size: usize,
    pub edges: Vec<(usize, usize)>,
}

impl Edges {
    pub fn all(survey: &Survey) -> Vec<Self> {
        let mut all = Vec::new();
        for index in &survey.indices {
            let shape = survey.format.blocks[index.field.block];
            let is_next = |other: &&Index| {
                other.field.is_beside(&index.field)
                    && other.field.columns.start == index.field.columns.end
                    && other.dimension == index.dimension
            };
            if let Some(next) = survey.indices.iter().find(is_next).filter(|_| shape.height.is_some()) {
                let (from, to) = (index.clone(), next.clone());
                all.push(Self::Pairs { from, to });
            }
            let has_partner = survey.indices.iter().any(|other| other.field.is_beside(&index.field));
            if let [count] = shape.counts().collect::<Vec<_>>()[..]
                && count.variable == index.dimension
                && (count.offset == 0 || (count.offset == -1 && !has_partner))
                && index.field.kind.is_none()
            {
                let first = count.offset.unsigned_abs() as usize;
                let parents = index.clone();
                all.push(Self::Parents { parents, first });
            }
        }
        all
    }

    pub fn dimension(&self) -> Variable {
        match self {
            Self::Pairs { from: index, .. } | Self::Parents { parents: index, .. } => index.dimension,
        }
    }

    /// Leaves out an edge with an end that is no vertex, such as the root's parent.
    pub fn graph(&self, test: &Test) -> Graph {
        let size = self.dimension().value(test).unwrap_or(0).max(0) as usize;
        let vertices =
            |index: &Index| -> Vec<i64> { index.field.numbers(test).map(|number| number - index.base).collect() };
        let ends: Vec<(i64, i64)> = match self {
            Self::Pairs { from, to } => vertices(from).into_iter().zip(vertices(to)).collect(),
            Self::Parents { parents, first } => vertices(parents).into_iter().zip(*first as i64..).collect(),
        };
        let vertex = |end: i64| usize::try_from(end).ok().filter(|&vertex| vertex < size);
        let edges = ends
            .into_iter()
            .filter_map(|(from, to)| vertex(from).zip(vertex(to)))
            .collect();
        Graph { size, edges }
    }
}

impl Graph {
    pub fn reversed(&self) -> Self {
        let edges = self.edges.iter().map(|&(from, to)| (to, from)).collect();
        Self { edges, ..*self }
    }

    /// With each edge in both directions.
    pub fn undirected(&self) -> Self {
        let edges = [self.edges.clone(), self.reversed().edges].concat();
        Self { edges, ..*self }
    }

    pub fn successors(&self) -> Vec<Vec<usize>> {
        let mut successors = vec![Vec::new(); self.size];
        for &(from, to) in &self.edges {
            successors[from].push(to);
        }
        successors
    }

    /// For each vertex, the nearest of `sources` that reaches it.
    pub fn nearest(&self, sources: impl IntoIterator<Item = usize>) -> Vec<Option<usize>> {
        let successors = self.successors();
        let mut nearest = vec![None; self.size];
        let mut queue: VecDeque<usize> = sources.into_iter().filter(|&source| source < self.size).collect();
        for &source in &queue {
            nearest[source] = Some(source);
        }
        while let Some(vertex) = queue.pop_front() {
            for &next in &successors[vertex] {
                if nearest[next].is_none() {
                    nearest[next] = nearest[vertex];
                    queue.push_back(next);
                }
            }
        }
        nearest
    }

    pub fn first_reaches_all(&self) -> bool {
        self.nearest([0]).iter().all(Option::is_some)
    }

    pub fn is_tree(&self) -> bool {
        self.edges.len() + 1 == self.size && self.undirected().first_reaches_all()
    }

    pub fn has_no_loop(&self) -> bool {
        self.edges.iter().all(|(from, to)| from != to)
    }

    /// Each edge with its lower end first.
    pub fn unordered_edges(&self) -> impl Iterator<Item = (usize, usize)> {
        self.edges.iter().map(|&(from, to)| (from.min(to), from.max(to)))
    }
}
