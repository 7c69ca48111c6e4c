//! Random AArch64 functions with frames of every shape, which `llc` can read too.

use std::fmt::Write;

use fastrand::Rng;

/// The data letters of a load or store, its register's letter, and its size.
const WIDTHS: [(&str, char, usize); 6] =
    [("BB", 'w', 1), ("HH", 'w', 2), ("W", 'w', 4), ("X", 'x', 8), ("D", 'd', 8), ("Q", 'q', 16)];

/// A file of `count` functions, each with one of these calling conventions and one of these attributes.
pub fn file(seed: u64, count: usize, triple: &str, conventions: &[&str], attributes: &[&str]) -> String {
    let is_apple = triple.contains("apple");
    let rng = &mut Rng::with_seed(seed);
    let mut text = format!("# RUN: llc -mtriple={triple} -run-pass=prologepilog\n--- |\n");
    text += "  declare void @other()\n";
    for number in 0..count {
        let convention = pick(rng, conventions);
        let unwind = pick(rng, &["", "nounwind", "uwtable", "uwtable(sync)"]);
        let pointer = pick(rng, &["none", "none", "all", "non-leaf"]);
        let more = attributes[number % attributes.len()];
        writeln!(
            text,
            "  define {convention} void @f{number}() {unwind} {more} \"frame-pointer\"=\"{pointer}\" {{ ret void }}"
        )
        .unwrap();
    }
    (0..count).fold(text + "...\n", |text, number| text + &function(number, is_apple, rng))
}

fn function(number: usize, is_apple: bool, rng: &mut Rng) -> String {
    let (mut stack, mut stores, mut reloads) = (String::new(), String::new(), String::new());
    let objects = rng.usize(..8);
    for id in 0..objects {
        if rng.u8(..3) == 0 {
            let (size, alignment) =
                (pick(rng, &[3, 40, 230, 470, 4100, 40_000, 70_001]), pick(rng, &[1, 4, 8, 16, 16, 64]));
            writeln!(stack, "  - {{ id: {id}, size: {size}, alignment: {alignment} }}").unwrap();
            writeln!(stores, "    STRBBui $w0, %stack.{id}, {}", rng.usize(..size.min(4096))).unwrap();
            writeln!(reloads, "    $x1 = ADDXri %stack.{id}, 1, 0\n    HINT 0, implicit $x1").unwrap();
        } else {
            let (data, view, size) = pick(rng, &WIDTHS);
            writeln!(stack, "  - {{ id: {id}, type: spill-slot, size: {size}, alignment: {size} }}").unwrap();
            writeln!(stores, "    HINT 0, implicit-def ${view}2\n    STR{data}ui ${view}2, %stack.{id}, 0")
                .unwrap();
            writeln!(reloads, "    ${view}3 = LDR{data}ui %stack.{id}, 0\n    HINT 0, implicit ${view}3")
                .unwrap();
        }
    }
    let is_dynamic = rng.u8(..5) == 0;
    if is_dynamic {
        writeln!(stack, "  - {{ id: {objects}, type: variable-sized, alignment: 1 }}").unwrap();
        stores += "    HINT 0, implicit-def $x4\n    $sp = COPY $x4\n";
    }
    // With all of these live across the stores, a far slot needs the emergency slot.
    let is_crowded = rng.u8(..6) == 0;
    let general = (5..29).filter(|&number| number != 18 || !is_apple);
    let general = general.filter(|&number| (number != 19 || !is_dynamic) && (is_crowded || rng.u8(..4) == 0));
    let mut busy: Vec<_> = general.map(|number| format!("$x{number}")).collect();
    busy.extend((8..18).filter(|_| rng.u8(..4) == 0).map(|number| format!("$q{number}")));
    let [defined, read] = ["implicit-def", "implicit"].map(|role| {
        busy.iter().fold("    HINT 0".to_owned(), |line, register| line + ", " + role + " " + register)
    });
    let (calls, bytes) = (rng.bool(), pick(rng, &[0, 0, 8, 24, 264]));
    let marker = |name| format!("    ADJCALLSTACK{name} {bytes}, 0, implicit-def $sp, implicit $sp\n");
    let mask = if is_apple { "csr_darwin_aarch64_aapcs" } else { "csr_aarch64_aapcs" };
    let call = &format!("    BL @other, {mask}, implicit-def $lr, implicit $sp\n");
    let call = if calls { marker("DOWN") + call + &marker("UP") } else { String::new() };
    let stack = if stack.is_empty() { " []\n".to_owned() } else { format!("\n{stack}") };
    format!(
        "---\nname: f{number}\ntracksRegLiveness: true\n\
         frameInfo: {{ adjustsStack: {calls}, hasCalls: {calls}, maxCallFrameSize: {} }}\nstack:{stack}body: |\n  \
         bb.0:\n    liveins: $x0\n{defined}\n{stores}{read}\n    CBZX $x0, %bb.2\n  \
         bb.1:\n{call}{reloads}    RET_ReallyLR\n  bb.2:\n{reloads}    RET_ReallyLR\n...\n",
        if calls { bytes } else { 0 }
    )
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}
