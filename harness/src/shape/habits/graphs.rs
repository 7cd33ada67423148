//! Rules on graphs.

use super::Learner;
use crate::shape::graph::{Edges, Graph};
use crate::shape::survey::are_distinct;

const PROPERTIES: &[fn(&Graph) -> bool] = &[
    Graph::has_no_loop,
    Graph::is_tree,
    Graph::first_reaches_all,
    |graph| graph.reversed().first_reaches_all(),
    |graph| graph.undirected().first_reaches_all(),
    first_reaches_last,
    |graph| first_reaches_last(&graph.undirected()),
    |graph| are_distinct(&graph.edges),
    |graph| are_distinct(graph.unordered_edges()),
    |graph| degrees(graph).all(|degree| degree <= 2),
    |graph| degrees(graph).all(|degree| degree <= 3),
    |graph| degrees(graph).all(|degree| degree > 0),
    |graph| degrees(graph).all(|degree| degree.is_multiple_of(2)),
    |graph| graph.successors().iter().all(|next| next.len() <= 2),
    has_no_directed_cycle,
    is_forest,
    is_bipartite,
];

pub fn propose(learner: &mut Learner) {
    for edges in Edges::all(learner.survey) {
        for property in PROPERTIES {
            learner.propose_for(&edges, |edges, test| property(&edges.graph(test)));
        }
    }
}

fn first_reaches_last(graph: &Graph) -> bool {
    graph.nearest([0]).last().is_some_and(Option::is_some)
}

fn degrees(graph: &Graph) -> impl Iterator<Item = usize> {
    graph.undirected().successors().into_iter().map(|next| next.len())
}

/// Takes away the vertices that no edge enters, for as long as there are any.
fn has_no_directed_cycle(graph: &Graph) -> bool {
    let successors = graph.successors();
    let mut entering: Vec<usize> = graph.reversed().successors().iter().map(Vec::len).collect();
    let mut free: Vec<usize> = (0..graph.size).filter(|&vertex| entering[vertex] == 0).collect();
    let mut taken = 0;
    while let Some(vertex) = free.pop() {
        taken += 1;
        for &next in &successors[vertex] {
            entering[next] -= 1;
            if entering[next] == 0 {
                free.push(next);
            }
        }
    }
    taken == graph.size
}

fn is_forest(graph: &Graph) -> bool {
    let trees = depths(graph).into_iter().filter(|&depth| depth == 0).count();
    graph.edges.len() + trees == graph.size
}

fn is_bipartite(graph: &Graph) -> bool {
    let depths = depths(graph);
    graph.edges.iter().all(|&(from, to)| depths[from] % 2 != depths[to] % 2)
}

/// The depth of each vertex in some spanning forest.
fn depths(graph: &Graph) -> Vec<usize> {
    const UNSEEN: usize = usize::MAX;
    let neighbours = graph.undirected().successors();
    let mut depths = vec![UNSEEN; graph.size];
    for root in 0..graph.size {
        let mut stack = vec![(root, 0)];
        while let Some((vertex, depth)) = stack.pop() {
            if depths[vertex] == UNSEEN {
                depths[vertex] = depth;
                stack.extend(neighbours[vertex].iter().map(|&next| (next, depth + 1)));
            }
        }
    }
    depths
}
