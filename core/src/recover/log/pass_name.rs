//! What a dump's banner says of its pass, under either pass manager.

use crate::targets::TARGETS;

#[derive(Clone)]
pub(super) struct PassName {
    /// `Greedy Register Allocator`, or `RAGreedyPass`.
    pub title: String,
    /// `greedy`. It is the title where no short name is known, and empty without a banner.
    pub short: String,
    pub role: PassRole,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum PassRole {
    Allocator,
    Rewriter,
    Colouring,
    Layout,
    Other,
}

/// Each with the new pass manager's name for it, and the title, which is all that old releases print.
const KNOWN: [(&str, PassRole, [&str; 2]); 8] = [
    ("greedy", PassRole::Allocator, ["RAGreedyPass", "Greedy Register Allocator"]),
    ("regallocbasic", PassRole::Allocator, ["RABasicPass", "Basic Register Allocator"]),
    ("regallocfast", PassRole::Allocator, ["RegAllocFastPass", "Fast Register Allocator"]),
    ("regallocpbqp", PassRole::Allocator, ["RegAllocPBQPPass", "PBQP Register Allocator"]),
    ("virtregrewriter", PassRole::Rewriter, ["VirtRegRewriterPass", "Virtual Register Rewriter"]),
    ("stack-slot-coloring", PassRole::Colouring, ["StackSlotColoringPass", "Stack Slot Coloring"]),
    (
        "prologepilog",
        PassRole::Layout,
        ["PrologEpilogInserterPass", "Prologue/Epilogue Insertion & Frame Finalization"],
    ),
    (
        "postrapseudos",
        PassRole::Other,
        ["ExpandPostRAPseudosPass", "Post-RA pseudo instruction expansion pass"],
    ),
];

impl PassName {
    /// The pass, and whether the dump is from before it. `banner` is `# *** IR Dump After Title (short) ***:`,
    /// `; *** IR Dump After TitlePass on f ***`, or the machine verifier's `# After Title`.
    pub fn of_banner(banner: &str) -> (Self, bool) {
        let words = match banner.split_once("*** IR Dump ") {
            Some((_, rest)) => rest.split(" ***").next().unwrap_or(rest),
            None => banner.trim_start_matches(['#', ' ']),
        };
        let (side, pass) = words.split_once(' ').unwrap_or_default();
        // The name of the function may follow.
        let pass = match pass.split_once(") on ") {
            Some((named, _)) => &pass[..=named.len()],
            None if pass.ends_with(')') => pass,
            None => pass.split_once(" on ").map_or(pass, |(title, _)| title),
        };
        let (title, short) =
            pass.strip_suffix(')').and_then(|pass| pass.rsplit_once(" (")).unwrap_or((pass, ""));
        (Self::new(title, short), side == "Before")
    }

    /// Whatever ran between one pass and another that are both printed.
    pub fn unprinted() -> Self {
        Self {
            title: "Passes that the log does not name".to_owned(),
            short: "unnamed passes".to_owned(),
            role: PassRole::Other,
        }
    }

    /// Whether `stack-slot-coloring` is soon to come.
    pub fn awaits_colouring(&self) -> bool {
        matches!(self.role, PassRole::Allocator | PassRole::Rewriter) && self.short != "regallocfast"
    }

    fn new(title: &str, short: &str) -> Self {
        let class = title.split('<').next().unwrap_or(title);
        let is_this = |name: &str| {
            letters(name).eq(letters(short)) || letters(name).eq(letters(class.trim_end_matches("Pass")))
        };
        let known = KNOWN.iter().find(|(name, _, titles)| is_this(name) || titles.contains(&class));
        let mut lowerings = TARGETS.iter().flat_map(|target| target.about().passes);
        let (name, role) = match known {
            Some(&(name, role, _)) => (name, role),
            None => {
                (lowerings.find(|pass| is_this(pass.name)).map_or(class, |pass| pass.name), PassRole::Other)
            }
        };
        Self { title: title.to_owned(), short: if short.is_empty() { name } else { short }.to_owned(), role }
    }
}

/// What `prolog-epilog` and `PrologEpilog` have in common.
fn letters(name: &str) -> impl Iterator<Item = u8> {
    name.bytes().filter(u8::is_ascii_alphanumeric).map(|byte| byte.to_ascii_lowercase())
}
