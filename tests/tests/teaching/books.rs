//! Examples of the books' shapes take the books' steps.

use spillscope_core::regalloc::steps::{MoveObstacle, StepEvent};
use spillscope_core::regalloc::{Algorithm, AllocatedFunction};
use spillscope_core::teach::{Options, allocate};

/// The shape of the running example in chapter 11 of Appel's book: ten variables, two moves, four registers.
const BLOCK: &str = "
live-in: k, j
    g = M[j + 3]
    h = k - 2
    f = g * h
    e = M[j + 2]
    m = M[j + 5]
    b = M[f]
    c = e + 6
    d = c
    k = m + 7
    j = b
live-out: d, k, j";

/// That of its example with precoloured nodes: arguments in `r1` and `r2`, and `r3` to be preserved.
const PRODUCT: &str = "
fn product(r1, r2, r3):
    c = r3
    a = r1
    b = r2
    d = 0
    e = a
again:
    d += b
    e -= 1
    if e > 0 goto again
    r1 = d
    r3 = c
live-out: r1, r3";

/// The shape of Poletto and Sarkar's five intervals.
const FIVE: &str =
    "fn five():\n A = 1\n B = 2\n C = 3\n D = A + 1\n E = B + 1\n D += E\n D += 1\n C += D\n return C";

fn on_textbook(algorithm: Algorithm, registers: usize) -> Options {
    Options { target: "textbook".to_owned(), algorithm, registers, ..Options::default() }
}

fn allocated(source: &str, options: &Options) -> AllocatedFunction {
    allocate(source, options).unwrap().functions.swap_remove(0)
}

/// The steps that shrink the graph, and the spills.
fn steps(allocated: &AllocatedFunction) -> String {
    let word = |event: &StepEvent| match event {
        StepEvent::Start { spilled, .. } if !spilled.is_empty() => Some("|".to_owned()),
        StepEvent::Simplify { value, .. } => Some(value.to_string()),
        StepEvent::Coalesce { kept, merged, .. } | StepEvent::CoalesceWithRegister { kept, merged } => {
            Some(format!("{kept}={merged}"))
        }
        StepEvent::RefuseMove { one, other, obstacle: MoveObstacle::Interference } => {
            Some(format!("{one}≠{other}"))
        }
        StepEvent::Freeze { value } => Some(format!("freeze:{value}")),
        StepEvent::Victim(choice) => Some(format!("{}?", choice.victim().value)),
        StepEvent::ActualSpill { value } => Some(format!("{value}!")),
        _ => None,
    };
    allocated.steps.iter().filter_map(|step| word(&step.event)).collect::<Vec<_>>().join(" ")
}

fn spilled(allocated: &AllocatedFunction) -> Vec<&str> {
    allocated.slots.iter().flat_map(|slot| &slot.values).map(|name| name.as_str()).collect()
}

fn listing(source: &str, options: &Options) -> String {
    let allocation = allocate(source, options).unwrap();
    allocation.assembly(&allocation.lower().unwrap()).unwrap()
}

#[test]
fn the_block_needs_four_registers_and_loses_both_moves() {
    let mut options = on_textbook(Algorithm::IteratedCoalescing, 4);
    assert!(spilled(&allocated(BLOCK, &options)).is_empty());
    options.order = "g h k c=d j=b f m e".split(' ').map(str::to_owned).collect();
    let allocated = allocated(BLOCK, &options);
    assert!(steps(&allocated).starts_with("g h k c=d b=j f m e"), "{}", steps(&allocated));
    assert!(spilled(&allocated).is_empty());
}

#[test]
fn the_preserved_register_is_spilled_and_one_move_is_left() {
    let options = on_textbook(Algorithm::IteratedCoalescing, 3);
    let rounds = "c? a=e r2=b r1=a r1≠d d c! | r3=c.1 a=e r3=c.2 r2=b r1=a r1≠d d";
    assert_eq!(steps(&allocated(PRODUCT, &options)), rounds);
}

#[test]
fn the_product_is_printed_as_the_book_would() {
    let body = "M[s0] = r3; r3 = 0; bb.1:; r3 = r3 + r2; r1 = r1 - 1; if r1 > 0 goto bb.1; r1 = r3; r3 = M[s0]; return";
    let listing = listing(PRODUCT, &on_textbook(Algorithm::IteratedCoalescing, 3));
    assert!(listing.lines().map(str::trim).collect::<Vec<_>>().join("; ").ends_with(body), "{listing}");
}

#[test]
fn one_pass_of_linear_scan_spills_only_the_interval_that_ends_last() {
    let options = Options { one_pass: true, ..on_textbook(Algorithm::LinearScan, 2) };
    assert_eq!(spilled(&allocated(FIVE, &options)), ["C"]);
    let intervals = "intervals:\n A: 1 4\n B = [2, 6]\n C: 3..9\n D = [5, 9)\n E: 7-8";
    assert_eq!(spilled(&allocated(intervals, &on_textbook(Algorithm::LinearScan, 2))), ["C"]);
    assert!(spilled(&allocated(intervals, &on_textbook(Algorithm::GraphColoring, 3))).is_empty());
}

#[test]
fn a_bare_graph_is_coloured() {
    let with = |source, registers| allocated(source, &on_textbook(Algorithm::LinearScan, registers));
    let diamond = with("graph:\n w - x - y - z - w", 2);
    assert!(steps(&diamond).starts_with("w?") && spilled(&diamond).is_empty());
    assert_eq!(spilled(&with("graph:\n a: b, c\n b -- c\n cost a = 5\n cost b = 9", 2)), ["c"]);
    assert_eq!(spilled(&with("graph:\n a: r1 r2\n b: r1", 2)), ["a"]);
    assert_eq!(steps(&with("graph:\n a - b - c - d\n a = d", 2)), "freeze:a d a c b");
}

#[test]
fn ssa_places_phis_spills_first_and_swaps_on_an_edge() {
    let source = "fn f(a, b, n):\ntop:\n t = a\n a = b\n b = t\n n -= 1\n if n goto top\n a -= b\n return a";
    let allocated = allocated(source, &on_textbook(Algorithm::Ssa, 3));
    let count =
        |test: fn(&StepEvent) -> bool| allocated.steps.iter().filter(|step| test(&step.event)).count();
    assert_eq!(count(|event| matches!(event, StepEvent::Phi { .. })), 3);
    assert_eq!(count(|event| matches!(event, StepEvent::EdgeCopies { moves } if moves.len() == 2)), 1);
    assert!(spilled(&allocated).is_empty());
    let tight = self::allocated(source, &on_textbook(Algorithm::Ssa, 2));
    let last_victim = tight.steps.iter().rposition(|step| matches!(step.event, StepEvent::Victim(_)));
    let first_colour = tight.steps.iter().position(|step| matches!(step.event, StepEvent::Define { .. }));
    assert!(last_victim.unwrap() < first_colour.unwrap());
}

#[test]
fn x86_says_what_its_instructions_demand() {
    let source = "fn f(a, b, c):\n q = a / b\n s = q << c\n s += a\n return s";
    let options = Options { target: "x86_64".to_owned(), ..on_textbook(Algorithm::IteratedCoalescing, 5) };
    let said: Vec<String> =
        allocated(source, &options).steps.iter().map(|step| step.event.to_string()).collect();
    for part in [
        "overwrites eax, edx. Live across it, so they cannot stay there: a, c.",
        "overwrites ecx.",
        "two-address",
    ] {
        assert!(said.iter().any(|sentence| sentence.contains(part)), "{part}: {said:#?}");
    }
    let assembly = listing(source, &options);
    assert!(assembly.contains("idivl") && assembly.contains("shll %cl"), "{assembly}");
}

#[test]
fn a_precoloured_name_that_cannot_be_kept_is_refused() {
    let error = |source, options| allocate(source, &options).err().unwrap().to_string();
    assert!(
        error(PRODUCT, on_textbook(Algorithm::GraphColoring, 2)).contains("names `r3`, and there are only 2")
    );
    assert!(error(PRODUCT, on_textbook(Algorithm::Ssa, 3)).contains("the precoloured `r1`"));
    let crossing = "fn f(r1):\n g()\n return r1";
    assert!(
        error(crossing, on_textbook(Algorithm::LinearScan, 3)).starts_with("line 2: `r1` is live across")
    );
}
