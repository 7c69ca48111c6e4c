//! Natural loops: a header, and the blocks that reach a back edge to it without passing through it.
//! And, for a graph that has them, cycles with several entries.

use super::{Dominators, Graph};

/// Where a graph has a cycle with several entries, each level of loops takes a pass over it.
const MOST_LEVELS: u32 = 64;

#[derive(Clone, Debug)]
pub struct Loops {
    /// Inner loops come before the loops around them.
    pub loops: Vec<Loop>,
    innermost: Vec<Option<usize>>,
    /// By block, whether its innermost loop can be entered there.
    is_entry: Vec<bool>,
}

#[derive(Clone, Copy, Debug)]
pub struct Loop {
    /// Of several entries, the first in layout order.
    pub header: usize,
    /// An index into [`Loops::loops`].
    pub parent: Option<usize>,
    /// 1 for an outermost loop.
    pub depth: u32,
}

impl Loops {
    /// Natural loops, and every other cycle as well.
    pub fn of_every_cycle(graph: &Graph, dominators: &Dominators) -> Self {
        let mut is_passed = vec![false; graph.successors.len()];
        let is_reducible = graph.reverse_postorder.iter().all(|&block| {
            is_passed[block] = true;
            graph.successors[block].iter().all(|&to| !is_passed[to] || dominators.dominates(to, block))
        });
        if is_reducible { Self::compute(graph, dominators) } else { Self::of_components(graph, dominators) }
    }

    fn none(graph: &Graph) -> Self {
        let count = graph.successors.len();
        Self { loops: Vec::new(), innermost: vec![None; count], is_entry: vec![false; count] }
    }

    /// Steensgaard's forest: a loop is a strongly connected component, and its inner loops are the
    /// components that remain without the edges to its entries.
    fn of_components(graph: &Graph, dominators: &Dominators) -> Self {
        let mut found = Self::none(graph);
        for depth in 1..=MOST_LEVELS {
            let is_kept = |from: usize, to: usize| {
                dominators.is_reachable(from)
                    && found.depth(from) == depth - 1
                    && found.innermost[from] == found.innermost[to]
                    && !found.is_entry[to]
            };
            let cycles = cycles(graph, is_kept);
            if cycles.is_empty() {
                break;
            }
            for mut blocks in cycles {
                let (index, parent) = (found.loops.len(), found.innermost[blocks[0]]);
                blocks.iter().for_each(|&block| found.innermost[block] = Some(index));
                let is_outside =
                    |&from: &usize| dominators.is_reachable(from) && found.innermost[from] != Some(index);
                blocks.retain(|&block| block == 0 || graph.predecessors[block].iter().any(is_outside));
                blocks.iter().for_each(|&block| found.is_entry[block] = true);
                found.loops.push(Loop { header: blocks.into_iter().min().unwrap_or(0), parent, depth });
            }
        }
        found.loops.reverse();
        let count = found.loops.len();
        let indices = found.loops.iter_mut().map(|each| &mut each.parent).chain(&mut found.innermost);
        indices.flatten().for_each(|index| *index = count - 1 - *index);
        found
    }

    /// Only natural loops.
    pub fn compute(graph: &Graph, dominators: &Dominators) -> Self {
        let mut found = Self::none(graph);
        // For each loop, itself or some loop around it.
        let mut shortcuts = Vec::new();
        for &header in graph.reverse_postorder.iter().rev() {
            let latches =
                graph.predecessors[header].iter().filter(|&&from| dominators.dominates(header, from));
            let mut pending: Vec<usize> = latches.copied().collect();
            if pending.is_empty() {
                continue;
            }
            let index = found.loops.len();
            found.loops.push(Loop { header, parent: None, depth: 1 });
            (found.innermost[header], found.is_entry[header]) = (Some(index), true);
            shortcuts.push(index);
            while let Some(block) = pending.pop() {
                let entered_at = match found.innermost[block].map(|inner| outermost(&mut shortcuts, inner)) {
                    Some(inner) if inner == index => continue,
                    Some(inner) => {
                        (found.loops[inner].parent, shortcuts[inner]) = (Some(index), index);
                        found.loops[inner].header
                    }
                    None => {
                        found.innermost[block] = Some(index);
                        block
                    }
                };
                pending.extend(
                    graph.predecessors[entered_at].iter().filter(|&&from| dominators.is_reachable(from)),
                );
            }
        }
        for index in (0..found.loops.len()).rev() {
            found.loops[index].depth +=
                found.loops[index].parent.map_or(0, |parent| found.loops[parent].depth);
        }
        found
    }

    /// The indices of the loops that hold `block`, innermost first.
    pub fn around(&self, block: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.innermost[block], |&index| self.loops[index].parent)
    }

    pub fn innermost(&self, block: usize) -> Option<usize> {
        self.innermost[block]
    }

    /// Whether a trip of the block's innermost loop can start there.
    pub fn is_entry(&self, block: usize) -> bool {
        self.is_entry[block]
    }

    pub fn holds(&self, index: usize, block: usize) -> bool {
        self.around(block).find(|&each| each >= index) == Some(index)
    }

    pub fn depth(&self, block: usize) -> u32 {
        self.innermost[block].map_or(0, |index| self.loops[index].depth)
    }
}

/// The strongly connected components that have a cycle, over the edges that are kept, by Kosaraju's two walks.
fn cycles(graph: &Graph, is_kept: impl Fn(usize, usize) -> bool) -> Vec<Vec<usize>> {
    // Node 0 leads to every block, so block `n` is node `n + 1`.
    let count = graph.successors.len();
    let mut successors = vec![Vec::from_iter(1..=count)];
    for (from, targets) in graph.successors.iter().enumerate() {
        successors.push(targets.iter().filter(|&&to| is_kept(from, to)).map(|to| to + 1).collect());
    }
    let kept = Graph::from_successors(successors);
    let mut is_taken = vec![false; count + 1];
    let mut cycles = Vec::new();
    for &root in &kept.reverse_postorder {
        let (mut pending, mut nodes) = (vec![root], Vec::new());
        while let Some(node) = pending.pop() {
            if !std::mem::replace(&mut is_taken[node], true) {
                nodes.push(node);
                pending.extend(&kept.predecessors[node]);
            }
        }
        if nodes.len() > 1 || nodes.len() == 1 && kept.successors[root].contains(&root) {
            cycles.push(nodes.into_iter().map(|node| node - 1).collect());
        }
    }
    cycles
}

/// Halves the path as it goes, so that deep nests stay cheap.
fn outermost(shortcuts: &mut [usize], mut index: usize) -> usize {
    while shortcuts[index] != index {
        shortcuts[index] = shortcuts[shortcuts[index]];
        index = shortcuts[index];
    }
    index
}
