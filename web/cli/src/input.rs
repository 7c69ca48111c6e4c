//! Turns whatever the user names into text that the core reads, by way of their own tools where it must.

use std::ffi::OsString;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use spillscope_core::engine::{Document, Input, MAX_INPUT_BYTES};
use spillscope_core::{Options, decode};
use walkdir::{DirEntry, WalkDir};

use crate::arguments::{Passes, Subject};
use crate::compiler::{self, Wanted};
use crate::tools::{self, Folder};

/// ELF's `e_machine` for a cubin.
const ELF_CUDA: u16 = 190;

enum Format {
    Text,
    Bitcode,
    Cubin,
    /// CUDA's bundle of cubins, or a host's object that holds one.
    Fatbin,
    Object,
}

impl Format {
    fn of(bytes: &[u8]) -> Self {
        let holds_cubins = || bytes.windows(10).any(|name| name == b"nv_fatbin\0");
        match bytes {
            [b'B', b'C', 0xc0, 0xde, ..] | [0xde, 0xc0, 0x17, 0x0b, ..] => Self::Bitcode,
            [0x7f, b'E', b'L', b'F', ..] if bytes.get(18..20) == Some(&ELF_CUDA.to_le_bytes()) => Self::Cubin,
            [0x50, 0xed, 0x55, 0xba, ..] => Self::Fatbin,
            // ELF, an archive, Mach-O alone and universal, PE, and COFF for x86-64, AArch64 and x86.
            [0x7f, b'E', b'L', b'F', ..]
            | [b'!', b'<', b'a', b'r', b'c', b'h', b'>', ..]
            | [0xce | 0xcf, 0xfa, 0xed, 0xfe, ..]
            | [0xca, 0xfe, 0xba, 0xbe, ..]
            | [b'M', b'Z', 0x90 | 0x78, 0, ..]
            | [0x64, 0x86 | 0xaa, ..]
            | [0x4c, 0x01, ..] => {
                if holds_cubins() {
                    Self::Fatbin
                } else {
                    Self::Object
                }
            }
            _ => Self::Text,
        }
    }
}

impl Passes {
    pub fn wanted(&self) -> Wanted<'_> {
        if self.passes { Wanted::Log(self.function.as_deref()) } else { Wanted::Assembly }
    }
}

impl Subject {
    pub fn load(&self, wanted: Wanted) -> Result<Input> {
        load(self.file.as_deref(), &self.command, wanted)
    }
}

/// A file, or else what a compiler command makes.
pub fn load(file: Option<&Path>, command: &[OsString], wanted: Wanted) -> Result<Input> {
    match file {
        Some(file) => read(file, wanted),
        None => compiler::compile(command, wanted),
    }
}

pub fn is_standard_input(file: &Path) -> bool {
    file == Path::new("-")
}

pub fn read(file: &Path, wanted: Wanted) -> Result<Input> {
    let (name, bytes) = (name_of(file), bytes_of(file)?);
    let format = Format::of(&bytes);
    if matches!(format, Format::Text) {
        let input = Input::new(&name, decode(&bytes));
        if !input.is_llvm_ir() {
            return Ok(input);
        }
    }
    // A tool needs a file that it can open, and a pipe has been emptied by now.
    let folder = Folder::new()?;
    let mut path = std::path::absolute(file)?;
    if is_standard_input(file) || !path.is_file() || path.starts_with("/dev") {
        path = folder.path().join("input");
        std::fs::write(&path, &bytes)?;
    }
    let text = match (format, wanted) {
        (Format::Text | Format::Bitcode, _) => compiler::compile_ir(&path, wanted)?,
        (Format::Cubin, Wanted::Assembly) => disassemble_cubins(&[path])?,
        (Format::Fatbin, Wanted::Assembly) => disassemble_fatbin(&path)?,
        (Format::Object, Wanted::Assembly) => disassemble(&path, has_section_labels(&bytes))?,
        _ => bail!(
            "{name} is machine code, which has no passes left to run; give LLVM IR or a compiler command"
        ),
    };
    Ok(Input::new(name, decode(&text)))
}

/// All that is in a folder, in order of name and without what is hidden.
pub fn walk(folder: &Path) -> impl Iterator<Item = walkdir::Result<DirEntry>> {
    let is_shown =
        |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.');
    WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_shown)
}

pub fn is_machine_code(file: &Path) -> bool {
    let mut start = Vec::new();
    let read = std::fs::File::open(file).and_then(|file| file.take(64).read_to_end(&mut start));
    read.is_ok() && !matches!(Format::of(&start), Format::Text)
}

fn name_of(file: &Path) -> String {
    if is_standard_input(file) { "standard input".to_owned() } else { file.display().to_string() }
}

pub fn bytes_of(file: &Path) -> Result<Vec<u8>> {
    bytes_within_limit(file).with_context(|| format!("cannot read {}", name_of(file)))
}

fn bytes_within_limit(file: &Path) -> Result<Vec<u8>> {
    let reader: Box<dyn Read> = if is_standard_input(file) {
        Box::new(std::io::stdin())
    } else {
        Box::new(std::fs::File::open(file)?)
    };
    let mut bytes = Vec::new();
    reader.take(MAX_INPUT_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > MAX_INPUT_BYTES {
        bail!("it is over the limit of {} MB", MAX_INPUT_BYTES / 1_000_000);
    }
    Ok(bytes)
}

/// Objects for Apple's arm64 have, alone or in an archive.
fn has_section_labels(object: &[u8]) -> bool {
    object.windows(7).any(|name| name == b"\0ltmp0\0")
}

fn disassemble(object: &Path, has_section_labels: bool) -> Result<Vec<u8>> {
    let mut objdump = tools::find("SPILLSCOPE_OBJDUMP", &["llvm-objdump", "objdump"])?;
    objdump.args(["-d", "-l", "-r", "--no-show-raw-insn"]);
    // Otherwise a section's first function goes by that label.
    if has_section_labels {
        objdump.arg("--show-all-symbols");
    }
    tools::run(objdump.arg(object))
}

pub fn disassemble_fatbin(file: &Path) -> Result<Vec<u8>> {
    let folder = Folder::new()?;
    let mut extract = tools::find("SPILLSCOPE_CUOBJDUMP", &["cuobjdump"])?;
    tools::run(extract.args(["-xelf", "all"]).arg(file).current_dir(folder.path()))?;
    let cubins = folder.files("cubin")?;
    if cubins.is_empty() {
        bail!(
            "this holds only PTX, whose registers are not allocated yet; compile for a real GPU, as with -arch=sm_90"
        );
    }
    disassemble_cubins(&cubins)
}

pub fn disassemble_cubins(cubins: &[PathBuf]) -> Result<Vec<u8>> {
    let mut text = Vec::new();
    for cubin in cubins {
        let mut nvdisasm = tools::find("SPILLSCOPE_NVDISASM", &["nvdisasm"])?;
        text.extend(tools::run(nvdisasm.arg("--print-line-info-inline").arg(cubin))?);
    }
    Ok(text)
}

/// Opens one input, or two in the order given, whatever they are called.
pub fn open(before: Option<Input>, after: Input, options: Options) -> Result<Document> {
    let mut name = after.name.clone();
    if after.is_source() {
        name += " (to have it compiled, give your compiler command after `--`)";
    }
    match before {
        Some(before) => Ok(Document::open_builds(&before, &after, options)?),
        None => Document::open(vec![after], options).context(name),
    }
}
