//! What a cubin records of its kernels, as `nvdisasm` and `cuobjdump -elf -res-usage` print it.

use rustc_hash::FxHashMap;

use super::instruction::hexadecimal;
use super::printout::split_address;
use crate::mir::lines;

/// The kind of annotation that marks a spill or a reload.
const SPILL_REFILL: u32 = 1;

/// One cubin. A program has one for each source file and GPU.
#[derive(Default)]
pub struct Cubin<'a> {
    /// Where its text starts.
    pub start: usize,
    pub cpu: Option<String>,
    /// By the name of a kernel, or of a function that is compiled by itself.
    pub sections: FxHashMap<&'a str, Recorded>,
    /// By the number of their section and their address, the names of functions.
    symbols: FxHashMap<(&'a str, u64), &'a str>,
    /// By its name, the number of each function's section.
    section_numbers: FxHashMap<&'a str, &'a str>,
    /// Whether any of its sections has a record of spills.
    pub records_spills: bool,
    has_code: bool,
}

/// What it says of one section of code.
#[derive(Default)]
pub struct Recorded {
    /// With those of the functions that it calls.
    pub registers: Option<u32>,
    /// Without those of other sections.
    pub own_registers: Option<u32>,
    /// What `-maxrregcount`, `__maxnreg__` or `__launch_bounds__` allowed.
    pub register_limit: Option<u32>,
    /// Static. From sm_90 on, with what the driver keeps.
    pub shared_bytes: Option<u32>,
    pub barriers: Option<u32>,
    /// The most threads in a block, or the number required.
    pub threads: Option<u32>,
    /// The addresses of spills and reloads. Older toolkits record none.
    pub spills: Vec<u64>,
    /// By the address of an indirect jump, its targets.
    pub jump_tables: Vec<(u64, Vec<u64>)>,
    /// Whether its attributes are in the text.
    pub is_described: bool,
}

/// One `EIATTR_…` entry.
#[derive(Default)]
struct Attribute<'a> {
    name: &'a str,
    /// The function that it is about.
    subject: &'a str,
    /// As nvdisasm prints it: four bytes of header, of which the last two may be the value, and then words.
    bytes: Vec<u8>,
    /// As cuobjdump prints it.
    values: Vec<u32>,
}

#[derive(Default)]
struct CubinReader<'a> {
    done: Vec<Cubin<'a>>,
    cubin: Cubin<'a>,
    /// The ELF section that the lines belong to, or after `-res-usage` the function.
    section: &'a str,
    attribute: Option<Attribute<'a>>,
    follows_function: bool,
}

pub fn read(text: &str) -> Vec<Cubin<'_>> {
    let mut reader = CubinReader::default();
    for (offset, line) in lines(text) {
        let line = line.trim_ascii();
        match split_address(line) {
            Some((_, data)) if data.starts_with('.') => reader.read_data(data),
            Some(_) => reader.cubin.has_code = true,
            None if line.is_empty() || line.starts_with("/*") => {}
            None => reader.read_line(line, offset),
        }
    }
    reader.end_cubin(text.len());
    reader.done
}

fn number(text: &str) -> Option<u32> {
    hexadecimal(text).map_or_else(|| text.parse().ok(), |number| number.try_into().ok())
}

/// The digits that follow `key`.
fn number_after(line: &str, key: &str) -> Option<u32> {
    number(line.split_once(key)?.1.trim_start().split(|c: char| !c.is_ascii_alphanumeric()).next()?)
}

impl<'a> Cubin<'a> {
    /// The name of the function that starts at an address in the section of `kernel`.
    pub fn symbol(&self, kernel: &str, address: u64) -> Option<&'a str> {
        self.symbols.get(&(*self.section_numbers.get(kernel)?, address)).copied()
    }
}

impl<'a> CubinReader<'a> {
    fn section_of(&mut self, name: &'a str) -> &mut Recorded {
        self.cubin.sections.entry(name).or_default()
    }

    fn end_cubin(&mut self, offset: usize) {
        self.end_attribute();
        let next = Cubin { start: offset, ..Cubin::default() };
        self.done.push(std::mem::replace(&mut self.cubin, next));
    }

    fn read_line(&mut self, line: &'a str, offset: usize) {
        const HEADINGS: [&str; 7] =
            ["Fatbin ", "64bit elf", "64-bit ELF", "Resource usage:", "code for ", ".target", ".headerflags"];
        // cuobjdump repeats the flags under each function's name.
        let follows_function = std::mem::replace(&mut self.follows_function, line.starts_with("Function : "));
        let is_heading = HEADINGS.iter().any(|heading| line.starts_with(heading));
        if is_heading && !follows_function && (self.cubin.has_code || line.starts_with("Fatbin ")) {
            self.end_cubin(offset);
        }
        if is_heading {
            self.enter("");
            let named = line.split_ascii_whitespace().find(|word| word.starts_with("sm_")).map(str::to_owned);
            let flagged = || Some(format!("sm_{}", number_after(line, "EF_CUDA_SM")?));
            self.cubin.cpu = self.cubin.cpu.take().or(named).or_else(flagged);
        } else if let Some(name) = line.strip_prefix(".section").filter(|rest| rest.starts_with([' ', '\t']))
        {
            self.enter(name.trim_start().split([',', '\t']).next().unwrap_or_default());
        } else if (line.starts_with(".nv.") || line.starts_with(".text.")) && !line.contains([':', ' ']) {
            self.enter(line);
        } else if let Some(name) = line.strip_prefix("Function ").and_then(|rest| rest.strip_suffix(':')) {
            self.enter(name);
        } else if line.starts_with("REG:") {
            let section = self.section_of(self.section);
            section.registers = number_after(line, "REG:");
            section.shared_bytes = number_after(line, "SHARED:");
        } else if let Some(name) = self.section.strip_prefix(".nv.shared.") {
            if let Some(bytes) = number_after(line, ".zero") {
                let shared = self.section_of(name).shared_bytes.get_or_insert(0);
                *shared = shared.saturating_add(bytes);
            }
        } else if let Some(name) = self.section.strip_prefix(".text.") {
            self.read_code_header(name, line);
        } else if self.section == ".symtab" {
            self.read_symbol(line);
        } else if self.section.starts_with(".nv.info") {
            self.read_attribute(line);
        }
    }

    fn enter(&mut self, section: &'a str) {
        self.end_attribute();
        self.section = section;
        if let Some(name) = section.strip_prefix(".nv.info.") {
            self.section_of(name).is_described = true;
        }
    }

    /// Reads `SHI_REGISTERS=32` and `SHF_BARRIERS=1`, or `bar = 1 reg = 32 lmem=0 smem=6144`.
    fn read_code_header(&mut self, name: &'a str, line: &str) {
        if !line.starts_with(".section") && !line.starts_with("bar = ") {
            return;
        }
        let section = self.section_of(name);
        section.own_registers = section.own_registers.or(number_after(line, "SHI_REGISTERS="));
        let barriers = number_after(line, "SHF_BARRIERS=").or(number_after(line, "bar = "));
        section.barriers = section.barriers.max(barriers);
        section.shared_bytes = section.shared_bytes.or(number_after(line, "smem="));
    }

    /// The columns are index, value, size, info, other, section and name. The low bits of info are 2 for a function.
    fn read_symbol(&mut self, line: &'a str) {
        let columns: Vec<&str> = line.split_ascii_whitespace().collect();
        if let [_, address, _, info, _, section, name] = columns[..]
            && let (Some(address), Some(2)) = (number(address), number(info).map(|info| info & 15))
        {
            self.cubin.symbols.insert((section, address.into()), name);
            self.cubin.section_numbers.insert(name, section);
        }
    }

    fn read_attribute(&mut self, line: &'a str) {
        let subject = self.section.strip_prefix(".nv.info.").unwrap_or_default();
        if let Some((_, name)) = line.split_once("EIATTR_") {
            self.end_attribute();
            self.attribute = Some(Attribute { name: name.trim(), subject, ..Attribute::default() });
            return;
        }
        let Some(attribute) = &mut self.attribute else { return };
        let value = line.strip_prefix("Value:").map(str::trim_start);
        if let Some(address) = number_after(line, "Offset :")
            && line.contains("SpillRefill")
        {
            attribute.values.extend([SPILL_REFILL, address]);
        } else if let Some(address) = number_after(line, "Indirect Branch:") {
            self.section_of(subject).jump_tables.push((address.into(), Vec::new()));
        } else if let Some(targets) = line.strip_prefix("Targets:") {
            if let Some((_, table)) = self.section_of(subject).jump_tables.last_mut() {
                table.extend(targets.split_ascii_whitespace().filter_map(number).map(u64::from));
            }
        } else if let Some((name, rest)) =
            value.and_then(|value| value.strip_prefix("function: ")?.split_once('('))
        {
            attribute.subject = name;
            attribute.values.extend(rest.split_ascii_whitespace().next_back().and_then(number));
        } else if let Some(value) = value {
            attribute.values.extend(value.split_ascii_whitespace().filter_map(number));
        }
    }

    /// Reads `.byte 0x04, 0x2f` or `.word index@(name)`.
    fn read_data(&mut self, data: &'a str) {
        let Some(attribute) = &mut self.attribute else { return };
        let (directive, items) = data.split_once([' ', '\t']).unwrap_or((data, ""));
        let size = match directive {
            ".byte" => 1,
            ".short" => 2,
            ".word" => 4,
            _ => return,
        };
        for item in items.split(',').map(str::trim) {
            match item.strip_prefix("index@(").and_then(|name| name.strip_suffix(')')) {
                Some(name) => attribute.subject = name,
                None => attribute.bytes.extend(&number(item).unwrap_or(0).to_le_bytes()[..size]),
            }
        }
    }

    fn end_attribute(&mut self) {
        let Some(Attribute { name, subject, bytes, mut values }) = self.attribute.take() else { return };
        match bytes[..] {
            [2, _, value, ..] => values.push(value.into()),
            [3, _, low, high] => values.push(u16::from_le_bytes([low, high]).into()),
            [4, _, _, _, ref words @ ..] => {
                values.extend(words.as_chunks().0.iter().copied().map(u32::from_le_bytes))
            }
            _ => {}
        }
        let first = values.first().copied();
        self.cubin.records_spills |= name == "ANNOTATIONS";
        let section = self.section_of(subject);
        match name {
            "REGCOUNT" => section.registers = first,
            "MAXREG_COUNT" => section.register_limit = first,
            "NUM_BARRIERS" => section.barriers = first,
            "MAX_THREADS" | "REQNTID" => section.threads = values.into_iter().reduce(u32::saturating_mul),
            "ANNOTATIONS" => {
                let spills = values.as_chunks().0.iter().filter(|[kind, _]| *kind == SPILL_REFILL);
                section.spills.extend(spills.map(|&[_, address]| u64::from(address)));
            }
            _ => {}
        }
    }
}
