//! Random programs in the teaching language. Every one ends, and stays inside its arrays.

use fastrand::Rng;
use spillscope_core::backend::{Backend, Threads};
use spillscope_core::regalloc::steps::Overrule;
use spillscope_core::regalloc::{Algorithm, ValueClass};
use spillscope_core::teach::interpret::Argument;
use spillscope_core::teach::{CompiledProgram, Options};

const ELEMENTS: usize = 8;
const OPERATORS: [&str; 17] =
    ["+", "+", "-", "-", "*", "&", "|", "^", "^", "<<", ">>", "==", "!=", "<", "<=", ">", ">="];
const COMPARISONS: usize = 11;

pub struct Generated {
    /// Its first function is `main`, and it may call `outside`, which it does not define.
    pub source: String,
    pub arguments: Vec<Argument>,
}

/// About `lines` lines for `main`, and a function for it to call. With `threads` it uses `tid`.
pub fn generate(seed: u64, lines: usize, threads: bool) -> Generated {
    generate_with(seed, lines, threads, Extras::default())
}

/// The same, with all that this machine takes and some other does not.
pub fn generate_for(seed: u64, lines: usize, backend: &dyn Backend) -> Generated {
    let threads = backend.threads();
    let extras = Extras {
        live_outs: true,
        division: backend.divides(),
        memory: threads == Threads::One,
        divergence: threads == Threads::Lanes && seed % 2 == 1,
    };
    generate_with(seed, lines, threads != Threads::One, extras)
}

#[derive(Clone, Copy, Default)]
struct Extras {
    live_outs: bool,
    division: bool,
    memory: bool,
    /// In a function that makes no call.
    divergence: bool,
}

fn generate_with(seed: u64, lines: usize, threads: bool, extras: Extras) -> Generated {
    let mut rng = Rng::with_seed(seed);
    let integers = if rng.u8(..4) == 0 { rng.usize(7..11) } else { rng.usize(1..4) };
    let array = |rng: &mut Rng| Argument::Array((0..ELEMENTS).map(|_| rng.i32(..)).collect());
    let mut arguments = vec![array(&mut rng)];
    arguments.extend((0..integers).map(|_| Argument::Integer(rng.i32(-9..9))));
    arguments.push(array(&mut rng));
    let (calls, stores, names) = (rng.bool(), rng.bool(), rng.usize(3..16));
    let mut writer = Writer {
        rng,
        source: String::new(),
        integers,
        threads,
        extras,
        calls,
        stores,
        names,
        labels: 0,
        lines: 0,
        callees: &["outside", "helper"],
    };
    writer.function("main", lines);
    if writer.source.contains("helper") {
        writer.callees = &["outside"];
        writer.calls &= !extras.divergence;
        writer.function("helper", 10);
    }
    Generated { source: writer.source, arguments }
}

/// Options with this many registers in one class; the rest is left to chance, overrules included.
pub fn options(rng: &mut Rng, compiled: &CompiledProgram, algorithm: Algorithm, registers: usize) -> Options {
    let overrule = |decision| Overrule { function: 0, decision, victim: format!("u{}", decision % 4) };
    Options {
        target: compiled.machine.to_owned(),
        registers,
        vector_registers: Some(compiled.fewest_registers(ValueClass::Vector) + rng.usize(..3)),
        algorithm,
        callee_saved: rng.bool(),
        rematerialize: rng.bool(),
        share_slots: rng.bool(),
        overrules: (0..rng.usize(..2) * 20).map(overrule).collect(),
        one_pass: rng.bool(),
        order: (0..rng.usize(..2) * 20).map(|_| format!("u{}", rng.usize(..6))).collect(),
    }
}

/// The variables that are set on every path to here, and whether each may depend on `tid`.
type Scope = Vec<(String, bool)>;

struct Writer {
    rng: Rng,
    source: String,
    integers: usize,
    threads: bool,
    extras: Extras,
    calls: bool,
    stores: bool,
    names: usize,
    labels: usize,
    lines: usize,
    callees: &'static [&'static str],
}

impl Writer {
    fn function(&mut self, name: &str, lines: usize) {
        let integers: Vec<String> = (0..self.integers).map(|index| format!("p{index}")).collect();
        self.source += &format!("fn {name}(a, {}, b):\n", integers.join(", "));
        let varies = self.threads && name != "main";
        let mut scope: Scope = integers.into_iter().map(|name| (name, varies)).collect();
        scope.extend(self.threads.then(|| ("tid".to_owned(), true)));
        self.line("first = a[0]");
        self.line("last = b[7]");
        scope.extend([("first".to_owned(), false), ("last".to_owned(), false)]);
        if self.extras.live_outs && self.rng.bool() {
            self.line("live-out: p0, last");
        }
        self.block(&mut scope, self.lines + lines, 0);
        self.line("sum = 0");
        for (name, _) in &scope {
            if self.rng.bool() {
                self.line("sum = sum * 3");
                self.line(&format!("sum = sum + {name}"));
            }
        }
        self.line("return sum");
    }

    fn block(&mut self, scope: &mut Scope, end: usize, depth: usize) {
        while self.lines < end {
            let inner = end.min(self.lines + self.rng.usize(3..14));
            match self.rng.u8(..if depth < 2 { 12 } else { 1 }) {
                1 => self.choice(scope, inner, depth + 1),
                2 => self.repeat(scope, inner, depth + 1),
                _ => self.statement(scope),
            }
        }
    }

    fn choice(&mut self, scope: &Scope, end: usize, depth: usize) {
        let (other, join) = (self.label(), self.label());
        self.branch(scope, &other);
        self.block(&mut scope.clone(), end, depth);
        let leave = if self.rng.u8(..10) == 0 {
            format!("return {}", self.operand(scope, true))
        } else {
            format!("goto {join}")
        };
        self.line(&leave);
        self.line(&format!("{other}:"));
        let end = self.lines + self.rng.usize(..4);
        self.block(&mut scope.clone(), end, depth);
        self.line(&format!("{join}:"));
    }

    /// A loop that is entered at its top, at its test, or at both, and may be left early.
    fn repeat(&mut self, scope: &Scope, end: usize, depth: usize) {
        let (top, test, exit, counter) = (self.label(), self.label(), self.label(), format!("i{depth}"));
        let start = if self.may_diverge() && self.rng.bool() { "tid" } else { "0" };
        self.line(&format!("{counter} = {start}"));
        match self.rng.u8(..4) {
            0 => self.line(&format!("goto {test}")),
            1 => self.branch(scope, &test),
            _ => {}
        }
        self.line(&format!("{top}:"));
        let mut inner = [scope.clone(), vec![(counter.clone(), false)]].concat();
        self.block(&mut inner, end, depth);
        if self.rng.bool() {
            self.branch(&inner, &exit);
        }
        self.line(&format!("{counter} = {counter} + 1"));
        self.line(&format!("{test}: if {counter} < 3 goto {top}"));
        self.line(&format!("{exit}:"));
    }

    fn branch(&mut self, scope: &Scope, label: &str) {
        let comparison = OPERATORS[self.rng.usize(COMPARISONS..OPERATORS.len())];
        let (left, right) = (self.operand(scope, self.may_diverge()), self.operand(scope, false));
        self.line(&format!("if {left} {comparison} {right} goto {label}"));
    }

    fn may_diverge(&self) -> bool {
        self.extras.divergence && !self.calls
    }

    fn statement(&mut self, scope: &mut Scope) {
        let varies = self.threads && self.rng.bool();
        let (left, right) = (self.operand(scope, varies), self.operand(scope, varies));
        let array = if self.rng.bool() { "a" } else { "b" };
        let value = match self.rng.u8(..14) {
            0 | 1 => left,
            2 => self.constant().to_string(),
            3 | 4 => format!("{array}[{}]", self.index(&left)),
            5 if self.stores => {
                let index = self.index(&left);
                return self.line(&format!("{array}[{index}] = {right}"));
            }
            6 if self.calls && (varies || !self.threads) => {
                let integers: Vec<String> = (0..self.integers).map(|_| self.operand(scope, true)).collect();
                format!(
                    "{}(b, {}, a)",
                    self.callees[self.rng.usize(..self.callees.len())],
                    integers.join(", ")
                )
            }
            7 if self.extras.division => {
                self.line(&format!("divisor = {right} & 255"));
                self.line("divisor += 1");
                format!("{left} {} divisor", if self.rng.bool() { '/' } else { '%' })
            }
            8 if self.extras.memory => format!("M[{} - 1]", self.index(&left)),
            9 if self.extras.memory => {
                let address = self.index(&left);
                return self
                    .line(&format!("M[{address} + {}] = {right}", ["-2", "0", "65536"][self.lines % 3]));
            }
            _ => format!("{left} {} {right}", OPERATORS[self.rng.usize(..OPERATORS.len())]),
        };
        let name = format!("{}{}", if varies { 'v' } else { 'u' }, self.rng.usize(..self.names));
        self.line(&format!("{name} = {value}"));
        if scope.iter().all(|(known, _)| *known != name) {
            scope.push((name, varies));
        }
    }

    /// One name serves scalar and vector indices alike.
    fn index(&mut self, from: &str) -> String {
        if self.rng.u8(..4) == 0 {
            return self.rng.usize(..ELEMENTS).to_string();
        }
        self.line(&format!("index = {from} & {}", ELEMENTS - 1));
        "index".to_owned()
    }

    fn operand(&mut self, scope: &Scope, may_vary: bool) -> String {
        let usable: Vec<&String> =
            scope.iter().filter(|(_, varies)| may_vary || !varies).map(|(name, _)| name).collect();
        if self.rng.u8(..5) == 0 {
            self.constant().to_string()
        } else {
            usable[self.rng.usize(..usable.len())].clone()
        }
    }

    /// Favours the edges of what the targets can encode.
    fn constant(&mut self) -> i32 {
        let edges = [0, 1, -1, 3, 31, 32, 64, 65, -16, -17, 4095, 4096, i32::MIN, self.rng.i32(..)];
        edges[self.rng.usize(..edges.len())]
    }

    fn label(&mut self) -> String {
        self.labels += 1;
        format!("l{}", self.labels)
    }

    fn line(&mut self, text: &str) {
        self.lines += 1;
        self.source += &format!("    {text}\n");
    }
}
