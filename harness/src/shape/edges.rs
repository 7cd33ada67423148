//! Makes the edges of a simple graph, and tells which vertices they join. Vertices count from 1.

use std::collections::{HashMap, HashSet};

use super::Graph;
use super::dice::{Dice, Extreme, Random};

pub type Edge = [usize; 2];

impl Graph {
    /// The same for both ways of writing one edge.
    pub fn identity(&self, [from, to]: Edge) -> Edge {
        if self.is_directed {
            [from, to]
        } else {
            [from.min(to), from.max(to)]
        }
    }

    /// None if there is no such graph.
    pub fn draw(&self, vertices: usize, count: usize, dice: &mut Dice) -> Option<Vec<Edge>> {
        let tree_size = vertices.checked_sub(1)?;
        let ordered_pairs = vertices.saturating_mul(tree_size);
        let most = if self.is_directed {
            ordered_pairs
        } else {
            ordered_pairs / 2
        };
        if count > most || (self.is_connected && count < tree_size) {
            return None;
        }
        let arrangement = dice.arrangement();
        // The longest path is deepest from vertex 1, where most searches start.
        let keeps_order = dice.extreme().is_some() && matches!(arrangement, Extreme::Path | Extreme::Star);
        let random = &mut dice.random;

        let children = 2..=tree_size.min(count) + 1;
        let mut edges: Vec<Edge> = match arrangement {
            Extreme::Path => children.map(|child| [child - 1, child]).collect(),
            Extreme::Star => children.map(|child| [1, child]).collect(),
            _ if self.is_connected => children.map(|child| [1 + random.below(child - 1), child]).collect(),
            _ => Vec::new(),
        };
        if !keeps_order && edges.len() == tree_size {
            let mut names: Vec<usize> = (1..=vertices).collect();
            random.shuffle(&mut names);
            edges = edges.iter().map(|edge| edge.map(|vertex| names[vertex - 1])).collect();
        }
        if edges.len() < count {
            self.fill_up(&mut edges, vertices, count, random);
        }
        if !keeps_order {
            random.shuffle(&mut edges);
            if !self.is_directed {
                edges.iter_mut().for_each(|edge| random.shuffle(edge));
            }
        }
        Some(edges)
    }

    fn fill_up(&self, edges: &mut Vec<Edge>, vertices: usize, count: usize, random: &mut Random) {
        let mut taken: HashSet<Edge> = edges.iter().map(|&edge| self.identity(edge)).collect();
        let missing = count - edges.len();
        let is_new = |edge: &Edge| edge[0] != edge[1] && taken.insert(self.identity(*edge));
        // In a dense graph, most random pairs would be taken.
        if vertices.saturating_mul(vertices) <= 4 * count {
            let pairs = (1..=vertices).flat_map(|from| (1..=vertices).map(move |to| [from, to]));
            let mut pairs: Vec<Edge> = pairs.collect();
            random.shuffle(&mut pairs);
            edges.extend(pairs.into_iter().filter(is_new).take(missing));
        } else {
            let pairs = std::iter::repeat_with(|| [1 + random.below(vertices), 1 + random.below(vertices)]);
            edges.extend(pairs.filter(is_new).take(missing));
        }
    }
}

/// Sets of vertices, each with a leader.
#[derive(Default)]
pub struct Components {
    /// A leader has no entry.
    towards_leader: HashMap<usize, usize>,
}

impl Components {
    pub fn leader(&mut self, mut vertex: usize) -> usize {
        while let Some(&next) = self.towards_leader.get(&vertex) {
            let after_next = *self.towards_leader.get(&next).unwrap_or(&next);
            self.towards_leader.insert(vertex, after_next);
            vertex = after_next;
        }
        vertex
    }

    /// The leader of `to` leads both sets from now on.
    pub fn join(&mut self, from: usize, to: usize) {
        let [from, to] = [from, to].map(|vertex| self.leader(vertex));
        if from != to {
            self.towards_leader.insert(from, to);
        }
    }

    /// How many vertices follow another.
    pub fn followers(&self) -> usize {
        self.towards_leader.len()
    }
}
