//! Dominators, by Cooper, Harvey and Kennedy's iteration over reverse postorder.

use super::Graph;

#[derive(Clone, Debug)]
pub struct Dominators {
    /// The entry is its own parent; an unreachable block has none.
    parent: Vec<Option<usize>>,
    /// A block's place in reverse postorder.
    rank: Vec<usize>,
    /// The preorder numbers that a block's subtree covers.
    subtree: Vec<std::ops::Range<usize>>,
}

impl Dominators {
    pub fn compute(graph: &Graph) -> Self {
        let (count, order) = (graph.successors.len(), &graph.reverse_postorder);
        let mut tree =
            Self { parent: vec![None; count], rank: vec![usize::MAX; count], subtree: vec![0..0; count] };
        let Some((&entry, rest)) = order.split_first() else { return tree };
        order.iter().enumerate().for_each(|(rank, &block)| tree.rank[block] = rank);
        tree.parent[entry] = Some(entry);
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &block in rest {
                let known = graph.predecessors[block]
                    .iter()
                    .rev()
                    .copied()
                    .filter(|&from| tree.parent[from].is_some());
                let parent = known.reduce(|a, b| tree.common(a, b));
                changed |= std::mem::replace(&mut tree.parent[block], parent) != parent;
            }
        }
        let mut size = vec![1; count];
        for &block in rest.iter().rev() {
            size[tree.parent[block].unwrap_or(entry)] += size[block];
        }
        let mut next_free = vec![1; count];
        tree.subtree[entry] = 0..size[entry];
        for &block in rest {
            let parent = tree.parent[block].unwrap_or(entry);
            let start = next_free[parent];
            tree.subtree[block] = start..start + size[block];
            (next_free[parent], next_free[block]) = (start + size[block], start + 1);
        }
        tree
    }

    pub fn is_reachable(&self, block: usize) -> bool {
        self.parent[block].is_some()
    }

    /// `None` for the entry and for unreachable blocks.
    pub fn immediate(&self, block: usize) -> Option<usize> {
        self.parent[block].filter(|&parent| parent != block)
    }

    /// A reachable block dominates itself.
    pub fn dominates(&self, above: usize, below: usize) -> bool {
        self.is_reachable(below) && self.subtree[above].contains(&self.subtree[below].start)
    }

    /// The nearest block that dominates both. An unreachable block defers to the other.
    pub fn common(&self, mut a: usize, mut b: usize) -> usize {
        while a != b {
            if self.rank[a] < self.rank[b] {
                (a, b) = (b, a);
            }
            a = self.parent[a].unwrap_or(b);
        }
        a
    }
}
