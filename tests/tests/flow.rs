//! Sets, dominators, liveness and loops, against their definitions.

use proptest::collection::{btree_set, vec};
use proptest::prelude::*;
use spillscope_core::flow::{BitSet, Dominators, Graph, Loops, Mentions};

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 32,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn it_agrees_with_a_plain_set(a in btree_set(0..400_u32, 0..30), b in btree_set(0..400_u32, 0..30)) {
        let [mut bits, other] = [&a, &b].map(|set| set.iter().rev().copied().collect::<BitSet>());
        assert!(bits.and(&other).iter().eq(&a & &b) && bits.without(&other).iter().eq(&a - &b));
        assert_eq!(bits.insert_all(&other), !b.is_subset(&a));
        assert_eq!(bits.len(), (&a | &b).len());
        a.iter().for_each(|&member| bits.remove(member));
        assert_eq!(bits, (&b - &a).into_iter().collect());
        bits.toggle_all(&other);
        assert_eq!(bits, (&a & &b).into_iter().collect());
    }

    #[test]
    fn a_column_holds_the_rows_that_hold_it(rows in vec(vec(0..150_u32, 0..9), 150)) {
        let rows: Vec<BitSet> = rows.into_iter().map(BitSet::from_iter).collect();
        for (number, column) in (0..).zip(BitSet::transposed(&rows)) {
            assert!(column.iter().eq((0..150).filter(|&row| rows[row as usize].contains(number))));
        }
    }
}

/// Every graph of four blocks, against the definition.
#[test]
fn a_dominator_is_on_every_path() {
    for edges in 0..1u32 << 16 {
        let without = |cut: usize| {
            let targets =
                |from: usize| (0..4).filter(|&to| to != cut && edges >> (4 * from + to) & 1 == 1).collect();
            Graph::from_successors((0..4).map(targets).collect())
        };
        let whole = without(usize::MAX);
        let dominators = Dominators::compute(&whole);
        for above in 1..4 {
            let reached = without(above).reverse_postorder;
            for &below in &whole.reverse_postorder {
                assert_eq!(dominators.dominates(above, below), !reached.contains(&below), "{whole:?}");
            }
        }
    }
}

#[test]
fn a_value_read_in_a_loop_is_live_around_it_and_no_further() {
    // 0 -> 1 -> 2 -> {1, 3}
    let predecessors = [vec![], vec![0, 2], vec![1], vec![2]];
    let mut mentions = Mentions::default();
    mentions.write(0, 70);
    mentions.read(1, 70);
    mentions.write(1, 3);
    mentions.read(2, 3);
    let live_out = mentions.live_out(&predecessors);
    let live: Vec<Vec<u32>> = live_out.iter().map(|units| units.iter().collect()).collect();
    assert_eq!(live, [vec![70], vec![3, 70], vec![70], vec![]]);
}

#[test]
fn nested_loops_and_an_unreachable_block() {
    let graph = Graph::from_successors(vec![vec![1], vec![2], vec![2, 3], vec![1, 4], vec![], vec![2]]);
    let dominators = Dominators::compute(&graph);
    let loops = Loops::compute(&graph, &dominators);
    assert_eq!([0, 1, 2, 3, 4, 5].map(|block| loops.depth(block)), [0, 1, 2, 1, 0, 0]);
    assert!(dominators.dominates(1, 4) && !dominators.dominates(3, 2) && !dominators.dominates(0, 5));
}
