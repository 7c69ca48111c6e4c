//! Lets a search that goes backwards through the blocks pass many of them in one step.
//!
//! A passage is a run of blocks in layout order that is entered only from the block ahead of it, its head, and
//! from all of which the block behind it is reached. What is live behind it and untouched within it is then live
//! all through it, and at the end of its head.

pub struct Passages {
    /// By block, the first later one that a passage with this head cannot hold.
    limits: Vec<usize>,
    /// By block, the earliest head that a passage which leads to it may have.
    floors: Vec<usize>,
}

impl Passages {
    /// Takes the predecessors and successors of each block.
    pub fn new<'a>(blocks: impl ExactSizeIterator<Item = (&'a Vec<usize>, &'a Vec<usize>)>) -> Self {
        let (mut limits, mut floors) = (vec![blocks.len(); blocks.len()], Vec::new());
        // The blocks whose limit is still to come.
        let mut heads: Vec<usize> = Vec::new();
        // Blocks, each with the first block that a passage which holds it can lead to.
        let mut obstacles: Vec<(usize, usize)> = Vec::new();
        for (block, (predecessors, successors)) in blocks.enumerate() {
            while obstacles.pop_if(|&mut (_, first_goal)| first_goal <= block).is_some() {}
            floors.push(obstacles.last().map_or(0, |&(obstacle, _)| obstacle));

            let earliest = predecessors.iter().copied().filter(|&from| from < block).min();
            while let Some(head) = heads.pop_if(|head| earliest.is_none_or(|earliest| earliest < *head)) {
                limits[head] = block;
            }
            heads.push(block);

            let onward = successors.iter().copied().filter(|&to| to > block).min().unwrap_or(usize::MAX);
            obstacles.push((block, predecessors.iter().map(|from| from + 1).fold(onward, usize::max)));
        }
        Self { limits, floors }
    }

    /// The earliest head, from `first` on, of a passage that leads to `block`. The passage is not empty, and
    /// stands for each predecessor of `block` from its head up to `block`.
    pub fn head(&self, first: usize, block: usize) -> Option<usize> {
        let mut head = first.max(self.floors[block]);
        while head < block && self.limits[head] < block {
            head = self.limits[head];
        }
        (head + 1 < block).then_some(head)
    }
}

#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::Passages;
    use crate::flow::Graph;

    const BLOCKS: usize = 12;

    fn is_passage(graph: &Graph, head: usize, goal: usize) -> bool {
        (head + 1..goal).all(|block| {
            let (predecessors, successors) = (&graph.predecessors[block], &graph.successors[block]);
            predecessors.iter().all(|from| (head..goal).contains(from))
                && predecessors.iter().any(|&from| from < block)
                && successors.iter().any(|to| (block + 1..=goal).contains(to))
        })
    }

    proptest! {
        #[test]
        fn the_head_is_the_earliest_that_the_definition_allows(
            jumps in vec(vec(prop_oneof![4 => Just(1), 1 => -3..4_isize], 1..3), BLOCKS)
        ) {
            let targets = |(block, jumps): (usize, &Vec<isize>)| {
                jumps.iter().filter_map(|&by| block.checked_add_signed(by)).filter(|&to| to < BLOCKS).collect()
            };
            let graph = Graph::from_successors(jumps.iter().enumerate().map(targets).collect());
            let passages = Passages::new(graph.predecessors.iter().zip(&graph.successors));
            for goal in 0..BLOCKS {
                for first in 0..BLOCKS {
                    let expected = (first..goal.saturating_sub(1)).find(|&head| is_passage(&graph, head, goal));
                    prop_assert_eq!(passages.head(first, goal), expected);
                }
            }
        }
    }
}
