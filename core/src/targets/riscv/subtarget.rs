//! The extensions and the ABI, as far as they shape a frame.

use super::registers::{RA, Register};
use crate::isa::PhysicalRegister;
use crate::mir::{Function, StackObject};
use crate::targets::Config;

/// These processors fuse `lui` with `addi`.
const FUSING: [&str; 2] = ["sifive-p", "veyron"];

#[derive(Clone, Copy, Debug)]
pub struct Subtarget {
    /// The size of a general register.
    pub word: i64,
    /// How much of a floating-point register a callee preserves: 0, 4 or 8 bytes.
    pub saved_float: u8,
    /// The `ilp32e` and `lp64e` ABIs save fewer registers, and align the stack to a word only.
    pub is_embedded: bool,
    /// The least and the greatest size of a vector register, if there are any.
    pub vector_bytes: Option<(i64, i64)>,
    pub compresses: bool,
    pub multiplies: bool,
    pub has_zba: bool,
    pub has_zbs: bool,
    pub fuses_constants: bool,
}

impl Subtarget {
    pub fn of(function: &Function, config: &Config) -> Self {
        let enabled: Vec<&str> = config.features.enabled().collect();
        let has = |names: &[&str]| enabled.iter().any(|name| names.contains(name));
        let has_double = has(&["d", "q", "v", "zve64d", "zcd"]);
        let has_float = has_double || has(&["f", "zfh", "zfhmin", "zfa", "zcf", "zve32f", "zve64f"]);
        let usual = if has(&["e"]) {
            'e'
        } else if has_double {
            'd'
        } else if has_float {
            'f'
        } else {
            ' '
        };
        let abi = stated_abi(function, config).map_or(usual, |abi| abi.chars().next_back().unwrap_or(usual));
        let tuning = config.definition.attribute("tune-cpu").unwrap_or(&config.cpu.value);
        Self {
            word: word(config),
            saved_float: match abi {
                'd' => 8,
                'f' => 4,
                _ => 0,
            },
            is_embedded: abi == 'e',
            vector_bytes: vector_bytes(&enabled, function, config),
            compresses: has(&["c", "zca", "zcb", "zcd", "zce", "zcf", "zcmp", "zcmt", "zcmop"]),
            multiplies: has(&["m", "zmmul"]),
            has_zba: has(&["b", "zba"]),
            has_zbs: has(&["b", "zbs"]),
            fuses_constants: has(&["lui-addi-fusion"]) || FUSING.iter().any(|name| tuning.starts_with(name)),
        }
    }

    pub fn stack_alignment(self) -> i64 {
        if self.is_embedded { self.word } else { 16 }
    }

    /// The size of a vector register, if the compiler was promised one.
    pub fn exact_vector_bytes(self) -> Option<i64> {
        self.vector_bytes.and_then(|(least, most)| (least == most).then_some(least))
    }

    /// The scalar registers that a callee preserves, in the order they are saved from the top of the frame.
    pub fn preserved(self) -> impl Iterator<Item = Register> + Clone {
        let numbers = [8, 9].into_iter().chain(18..if self.is_embedded { 18 } else { 28 });
        let floats = numbers.clone().filter(move |_| self.saved_float > 0);
        let general = [RA].into_iter().chain(numbers.map(Register::X));
        general.chain(floats.map(move |number| Register::Float(0, self.saved_float).plus(number)))
    }

    pub fn bytes(self, register: Register) -> i64 {
        match register {
            Register::Float(_, bytes) => bytes.into(),
            Register::Vectors(_, count) => super::VECTOR_UNIT * i64::from(count),
            Register::X(_) | Register::Temporary(_) => self.word,
        }
    }
}

pub fn word(config: &Config) -> i64 {
    if config.triple.value.starts_with("riscv32") { 4 } else { 8 }
}

/// Such as `lp64d`: from the RUN line, the module, or the mask of a call.
fn stated_abi<'a>(function: &'a Function, config: &'a Config) -> Option<&'a str> {
    let of_call = || {
        let mut masks = function.code().filter_map(|(_, each)| each.register_mask());
        masks.find_map(|mask| {
            mask.strip_prefix("csr_")?.split('_').next().filter(|abi| abi.starts_with("ilp32"))
        })
    };
    config.run_line.flag("target-abi").or_else(|| config.ir.module_flag("target-abi")).or_else(of_call)
}

fn vector_bytes(enabled: &[&str], function: &Function, config: &Config) -> Option<(i64, i64)> {
    let promised = enabled.iter().filter_map(|name| match *name {
        "v" => Some(128),
        name if name.starts_with("zve64") => Some(64),
        name if name.starts_with("zve32") => Some(32),
        name => name.strip_prefix("zvl")?.strip_suffix('b')?.parse::<u16>().ok().map(i64::from),
    });
    let has_slots = || function.frame().objects().any(StackObject::is_scalable).then_some(128);
    let least = promised.max().or_else(has_slots)? / 8;
    let range = config.definition.arguments("vscale_range").unwrap_or_default();
    let mut scales = range.split(',').filter_map(|scale| scale.trim().parse::<u16>().ok());
    let [first, second] = [scales.next(), scales.next()].map(|it| Some(super::VECTOR_UNIT * i64::from(it?)));
    Some((least.max(first.unwrap_or(0)), second.or(first).unwrap_or(0)))
}
