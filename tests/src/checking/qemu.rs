//! Compiles a function on from MIR and runs it, called by `sources/runs/driver.c`: natively if it is for
//! this machine, and otherwise under qemu.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use super::Behaviour;
use super::document::{Document, blocks_named, defined_name, with_stubs};
use super::verifier::without_hints;
use crate::{llvm, path};

const ARCHITECTURES: [&str; 3] = ["x86_64", "riscv64", "aarch64"];

/// The compiled drivers, in a folder that lasts as long as this does.
pub struct Driver {
    folder: PathBuf,
}

/// A function's object file, and what the driver prints for it.
pub struct Reference {
    name: String,
    object: Vec<u8>,
    output: String,
}

/// Apple calls the last of them otherwise.
fn architecture(mir: &str) -> &'static str {
    let is_named = |name: &&str| mir.contains(&format!("target triple = \"{name}"));
    ARCHITECTURES.into_iter().find(is_named).unwrap_or("aarch64")
}

/// MIR does not record which calls a landing pad serves, so labels become entries in the driver's table.
fn with_call_sites(mir: &str) -> String {
    let mut document = Document::read(mir);
    let pads = document.blocks.iter().filter(|block| block.label.contains("landing-pad"));
    let pads: Vec<u32> = pads.map(|block| block.number).collect();
    for block in &mut document.blocks {
        let (number, pad) = (block.number, blocks_named(&block.successors).find(|next| pads.contains(next)));
        let mut lines = Vec::new();
        if pads.contains(&number) {
            lines.push(format!(".Lpad{number}:"));
        }
        if let Some(pad) = pad {
            let entry = format!(".quad .Lbegin{number}, .Lend{number}, .Lpad{pad}");
            lines.push(format!(".Lbegin{number}:"));
            lines.push(format!(r".Lend{number}: .pushsection call_sites,\22a\22\0A{entry}\0A.popsection"));
        }
        let labels = block.instructions.iter_mut().filter(|text| text.starts_with("EH_LABEL"));
        for (label, line) in labels.zip(lines) {
            *label = format!("INLINEASM &\"{line}\", 1");
        }
        block.instructions.retain(|text| !text.starts_with("EH_LABEL"));
    }
    document.print().replace("@__gxx_personality_v0", "@personality")
}

/// At `-O0`, so that later passes change as little as they can, and under a mark that keeps the verifier away.
fn compile(mir: &str, name: &str) -> Result<Vec<u8>, String> {
    let declare = |line: &str| format!("  declare void @{}()\n", defined_name(line).unwrap_or_default());
    let mir = with_stubs(&with_call_sites(&without_hints(mir)), name, declare)
        .replace("failedISel:      false", "failedISel: true");
    // Once Apple's frames are built, they run on Linux too.
    let mir = mir.replace("e-m:o-", "e-m:e-");
    let start = if mir.contains("preferred-register:") {
        // Only RISC-V's vectors have been allocated.
        "after=regallocfast"
    } else if mir.contains("isCalleeSavedInfoValid: false") {
        "before=prologepilog"
    } else {
        "after=prologepilog"
    };
    let command = format!(
        "60 llc-22 -mtriple={}-linux-gnu -x mir -O0 -start-{start} -disable-symbolication -filetype=obj -o -",
        architecture(&mir)
    );
    let output = llvm::output("timeout", &command.split(' ').collect::<Vec<_>>(), &mir);
    if output.status.success() {
        Ok(output.stdout)
    } else {
        Err(String::from_utf8_lossy(&output.stderr).into())
    }
}

impl Driver {
    pub fn build() -> Self {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let name = format!("spillscope-{}-{}", std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed));
        let driver = Self { folder: std::env::temp_dir().join(name) };
        std::fs::create_dir_all(&driver.folder).expect("a temporary folder");
        driver
    }

    fn file(&self, name: &str) -> String {
        self.folder.join(name).display().to_string()
    }

    fn run(&self, object: &[u8], mir: &str, name: &str) -> Result<String, String> {
        let architecture = architecture(mir);
        let target = format!("--target={architecture}-linux-gnu");
        let [driver, subject, program] = [architecture, "subject.o", "program"].map(|name| self.file(name));
        if !Path::new(&driver).exists() {
            let source = path("sources/runs/driver.c").display().to_string();
            llvm::run("clang-22", &[&target, "-O1", "-w", "-c", &source, "-o", &driver], "")
                .unwrap_or_else(|error| panic!("{error}"));
        }
        std::fs::write(&subject, object).expect("a temporary file");
        let alias = format!("-Wl,--defsym=subject={name},--threads=1");
        let link = [&target, "-static", "--ld-path=ld.lld-22", &driver, &subject, &alias, "-o", &program];
        llvm::run("clang-22", &link, "")?;
        let header = mir.lines().find(|line| defined_name(line) == Some(name)).unwrap_or_default();
        let types = [("double @", "double"), ("[2 x i64] @", "pair"), ("{ i64, i64 } @", "pair")];
        let result = types.into_iter().find(|(text, _)| header.contains(text)).map_or("long", |it| it.1);
        let emulator: &[&str] = match architecture {
            "riscv64" => &["qemu-riscv64", "-cpu", "rv64,v=true,vext_spec=v1.0,vlen=256"],
            _ if architecture == std::env::consts::ARCH => &[],
            _ => &[&format!("qemu-{architecture}")],
        };
        llvm::run("timeout", &[&["60"], emulator, &[&program, result]].concat(), "")
    }

    /// An error unless every run of the function ends.
    pub fn reference(&self, mir: &str, name: &str) -> Result<Reference, String> {
        let object = compile(mir, name)?;
        let output = self.run(&object, mir, name)?;
        if !output.ends_with("done\n") {
            return Err(output);
        }
        Ok(Reference { name: name.to_owned(), object, output })
    }

    pub fn compare(&self, reference: &Reference, mutant: &str) -> Behaviour {
        let Ok(object) = compile(mutant, &reference.name) else { return Behaviour::NotRun };
        if object == reference.object {
            return Behaviour::Same;
        }
        let output = match self.run(&object, mutant, &reference.name) {
            Ok(output) => output,
            Err(error) => {
                return Behaviour::Changed(format!("it fails: {}", error.lines().next().unwrap_or("")));
            }
        };
        let lines = reference.output.lines().zip(output.lines().chain(std::iter::repeat("no output")));
        for (seed, (old, new)) in lines.enumerate() {
            if let Some((old_word, new_word)) =
                old.split(' ').zip(new.split(' ')).find(|(old, new)| old != new)
            {
                let how =
                    if new.starts_with("seed=") { format!("{new_word} for {old_word}") } else { new.into() };
                return Behaviour::Changed(format!("with seed {seed}: {how}"));
            }
        }
        Behaviour::Same
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        _ = std::fs::remove_dir_all(&self.folder);
    }
}
