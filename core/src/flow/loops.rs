//! Natural loops: a header, and the blocks that reach a back edge to it without passing through it.

use super::{Dominators, Graph};

#[derive(Clone, Debug)]
pub struct Loops {
    /// Inner loops come before the loops around them.
    pub loops: Vec<Loop>,
    innermost: Vec<Option<usize>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Loop {
    pub header: usize,
    /// An index into [`Loops::loops`].
    pub parent: Option<usize>,
    /// 1 for an outermost loop.
    pub depth: u32,
}

impl Loops {
    pub fn compute(graph: &Graph, dominators: &Dominators) -> Self {
        let mut found = Self { loops: Vec::new(), innermost: vec![None; graph.successors.len()] };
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
            found.innermost[header] = Some(index);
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

    pub fn depth(&self, block: usize) -> u32 {
        self.innermost[block].map_or(0, |index| self.loops[index].depth)
    }
}

/// Halves the path as it goes, so that deep nests stay cheap.
fn outermost(shortcuts: &mut [usize], mut index: usize) -> usize {
    while shortcuts[index] != index {
        shortcuts[index] = shortcuts[shortcuts[index]];
        index = shortcuts[index];
    }
    index
}
