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
        // One round settles a reducible graph. A second would walk the length of every loop.
        tree.improve(graph, rest);
        tree.number(entry, rest);
        let enters_a_loop_sideways = |&block: &usize| {
            let mut later =
                graph.predecessors[block].iter().filter(|&&from| tree.rank[from] > tree.rank[block]);
            later.any(|&from| tree.is_reachable(from) && !tree.dominates(block, from))
        };
        if rest.iter().any(enters_a_loop_sideways) {
            while tree.improve(graph, rest) {}
            tree.number(entry, rest);
        }
        tree
    }

    /// One round of the iteration; whether it changed anything.
    fn improve(&mut self, graph: &Graph, blocks: &[usize]) -> bool {
        let mut changed = false;
        for &block in blocks {
            let known =
                graph.predecessors[block].iter().rev().copied().filter(|&from| self.is_reachable(from));
            let parent = known.reduce(|a, b| self.meet(a, b));
            changed |= self.parent[block] != parent;
            self.parent[block] = parent;
        }
        changed
    }

    fn number(&mut self, entry: usize, rest: &[usize]) {
        let mut size = vec![1; self.parent.len()];
        for &block in rest.iter().rev() {
            size[self.parent[block].unwrap_or(entry)] += size[block];
        }
        let mut next_free = vec![1; self.parent.len()];
        self.subtree[entry] = 0..size[entry];
        for &block in rest {
            let parent = self.parent[block].unwrap_or(entry);
            let start = next_free[parent];
            self.subtree[block] = start..start + size[block];
            (next_free[parent], next_free[block]) = (start + size[block], start + 1);
        }
    }

    pub fn is_reachable(&self, block: usize) -> bool {
        self.parent[block].is_some()
    }

    /// `None` for the entry and for unreachable blocks.
    pub fn immediate(&self, block: usize) -> Option<usize> {
        self.parent[block].filter(|&parent| parent != block)
    }

    /// The numbers that a walk of the tree gives to a reachable block, which is first, and those that it dominates.
    pub fn subtree(&self, block: usize) -> Option<std::ops::Range<usize>> {
        self.is_reachable(block).then(|| self.subtree[block].clone())
    }

    /// A reachable block dominates itself.
    pub fn dominates(&self, above: usize, below: usize) -> bool {
        self.is_reachable(below) && self.subtree[above].contains(&self.subtree[below].start)
    }

    /// The nearest block that dominates both. An unreachable block defers to the other.
    ///
    /// It climbs from `a` only, so folding it over many blocks takes one climb in all.
    pub fn common(&self, a: usize, b: usize) -> usize {
        let mut above = std::iter::successors(Some(a), |&below| self.immediate(below));
        if self.is_reachable(b) { above.find(|&above| self.dominates(above, b)).unwrap_or(b) } else { a }
    }

    /// [`Self::common`] while the tree is still changing.
    fn meet(&self, mut a: usize, mut b: usize) -> usize {
        while a != b {
            if self.rank[a] < self.rank[b] {
                (a, b) = (b, a);
            }
            a = self.parent[a].unwrap_or(b);
        }
        a
    }
}
