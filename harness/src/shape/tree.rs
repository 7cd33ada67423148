//! The values of an input, as a tree of positions in its text.
//!
//! An input can have millions of values, so the nodes are small and lie in one array, each before its descendants.

use std::ops::Range;

/// A shape is too short to have more variables or blocks than a `u16` can count.
#[derive(Clone, Copy)]
pub enum Content {
    /// A value of this variable.
    Value(u16),
    Vertex,
    /// The rows of this block. In a list, they are values.
    Repeat(u16),
    /// The root is a row too.
    Row,
}

pub struct Node {
    pub content: Content,
    span: Range<u32>,
    descendants: u32,
}

pub struct Tree {
    pub nodes: Vec<Node>,
    levels_left: isize,
}

impl Tree {
    /// Only this many levels are recorded, so a tree with 0 levels takes no memory.
    pub fn new(levels_left: isize) -> Self {
        let nodes = Vec::new();
        Self { nodes, levels_left }
    }

    /// Starts a node, and returns the position to `close` it with.
    pub fn open(&mut self, content: Content, start: usize) -> usize {
        let position = self.nodes.len();
        if self.levels_left > 0 {
            self.nodes.push(Node {
                content,
                span: start as u32..start as u32,
                descendants: 0,
            });
        }
        self.levels_left -= 1;
        position
    }

    pub fn close(&mut self, position: usize, end: usize) {
        self.levels_left += 1;
        if self.levels_left > 0 {
            self.nodes[position].descendants = (self.nodes.len() - position - 1) as u32;
            self.nodes[position].span.end = end as u32;
        }
    }

    pub fn span(&self, position: usize) -> Range<usize> {
        self.nodes[position].span.start as usize..self.nodes[position].span.end as usize
    }

    /// The positions of a node's children.
    pub fn children(&self, parent: usize) -> impl Iterator<Item = usize> {
        let after = |position: usize| position + 1 + self.nodes[position].descendants as usize;
        let within = move |position: usize| (position < after(parent)).then_some(position);
        std::iter::successors(within(parent + 1), move |&child| within(after(child)))
    }
}
