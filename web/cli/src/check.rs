//! `spillscope check`: pairs files and functions, and prints what the core's gate says of each.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use spillscope_core::Options;
use spillscope_core::engine::report::{Allowances, GateFigures, Objection, counted};
use spillscope_core::engine::{Input, readable_name};

use crate::arguments::{Check, CheckFormat};
use crate::compiler::{self, Wanted};
use crate::terminal::{self, BAD, GOOD, UNSURE, inline, styled};
use crate::{Status, input, progress};

/// In a folder, the files that are taken to be builds. So is any other that is machine code, as `libk.so.1` is.
const EXTENSIONS: [&str; 22] = [
    "s", "asm", "amdgcn", "sass", "dis", "txt", "mir", "log", "ll", "bc", "json", "o", "obj", "a", "so",
    "dylib", "dll", "exe", "cubin", "fatbin", "hsaco", "co",
];

/// One file's functions.
#[derive(Default)]
struct Build {
    functions: Vec<GateFigures>,
    /// The paths of the source files that it names.
    sources: Vec<String>,
}

struct Gate<'a> {
    arguments: &'a Check,
    options: Options,
    /// How many functions both builds have, and how many were judged.
    shared: usize,
    judged: usize,
    /// The status of each line that was printed.
    printed: Vec<Status>,
}

pub fn run(arguments: &Check) -> Result<Status> {
    let options = arguments.settings.options()?;
    let mut gate = Gate { arguments, options, shared: 0, judged: 0, printed: Vec::new() };
    match (&arguments.old, &arguments.new) {
        (old, Some(new)) if old.is_dir() && new.is_dir() => gate.folders(old, new)?,
        (old, new) if old.is_dir() || new.as_ref().is_some_and(|new| new.is_dir()) => {
            bail!("give two files or two folders, not one of each")
        }
        (old, new) => {
            let old = gate.read(old)?;
            let new = match new {
                Some(new) => input::read(new, Wanted::Assembly)?,
                None => compiler::compile(&arguments.command, Wanted::Assembly)?,
            };
            let name = new.name.clone();
            let new = gate.build(new)?;
            gate.compare(&name, old, new)?;
        }
    }
    gate.finish()
}

impl Gate<'_> {
    fn read(&self, file: &Path) -> Result<Build> {
        self.build(input::read(file, Wanted::Assembly)?)
    }

    fn build(&self, input: Input) -> Result<Build> {
        if let Some(saved) = GateFigures::of_saved_report(&input.text) {
            return Ok(Build { functions: saved.context(input.name)?, sources: Vec::new() });
        }
        let name = input.name.clone();
        let document = input::open(None, input, self.options.clone())?;
        if document.is_partial() {
            bail!("{name} may have functions that cannot be read. {}", document.notes.join(" "));
        }
        let report = progress::in_parallel("Reading", 0, |workers| document.report_on(workers));
        Ok(Build {
            functions: report.functions.iter().map(GateFigures::of).collect(),
            sources: document.source_paths(),
        })
    }

    fn folders(&mut self, old: &Path, new: &Path) -> Result<()> {
        let (mut old_files, new_files) = (builds_in(old)?, builds_in(new)?);
        for (key, file) in &new_files {
            // A saved report stands for `k.s` as `k.s.json` or as `k.json`.
            let saved = [key.with_added_extension("json"), key.with_extension("json")];
            let earlier = [key].into_iter().chain(&saved).find_map(|key| old_files.remove(key));
            let name = file.display().to_string();
            let earlier = earlier.map_or_else(|| Ok(Build::default()), |file| self.read(&file));
            match earlier.and_then(|earlier| Ok((earlier, self.read(file)?))) {
                Ok((old, new)) => self.compare(&name, old, new)?,
                Err(error) => self.print(Status::Undecided, &format!("{error:#}"), None)?,
            }
        }
        for (key, file) in old_files {
            let message = format!("{} has no counterpart {}", file.display(), new.join(key).display());
            self.print(Status::Undecided, &message, None)?;
        }
        Ok(())
    }

    /// Functions pair up by name, and namesakes in order.
    fn compare(&mut self, file: &str, old: Build, new: Build) -> Result<()> {
        let Check { allow_loops, allow_scratch, allow_waves, allow_new, .. } = *self.arguments;
        let allowances =
            Allowances { loops_percent: allow_loops, scratch_bytes: allow_scratch, waves: allow_waves };
        let mut earlier: HashMap<&str, VecDeque<&GateFigures>> = HashMap::new();
        for function in &old.functions {
            earlier.entry(function.name()).or_default().push_back(function);
        }
        for function in &new.functions {
            let before = earlier.get_mut(function.name()).and_then(VecDeque::pop_front);
            if before.is_none() && allow_new {
                continue;
            }
            self.shared += usize::from(before.is_some());
            self.judged += 1;
            for Objection { is_certain, message, source } in allowances.objections(before, function) {
                let status = if is_certain { Status::Failed } else { Status::Undecided };
                let place = source.as_deref().and_then(|source| place(source, &new.sources));
                self.print(
                    status,
                    &format!("{} in {file}: {message}", readable_name(function.name())),
                    place,
                )?;
            }
        }
        Ok(())
    }

    fn print(&mut self, status: Status, message: &str, place: Option<(String, &str)>) -> Result<()> {
        self.printed.push(status);
        let (style, title) = if status == Status::Failed { (BAD, "worse") } else { (UNSURE, "undecided") };
        let line = match self.arguments.format {
            CheckFormat::Text => format!("{}: {}\n", styled(style, title), inline(message)),
            CheckFormat::Github => {
                let data = |text: &str| inline(&text.replace('%', "%25").replace('\n', "%0A")).into_owned();
                let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
                let place =
                    place.map(|(file, line)| format!("file={},line={},", property(&file), property(line)));
                format!("::error {}title=Spills {title}::{}\n", place.unwrap_or_default(), data(message))
            }
        };
        terminal::print_styled(&line)
    }

    fn finish(mut self) -> Result<Status> {
        if self.shared == 0 && self.printed.is_empty() {
            self.print(Status::Undecided, "the two builds have no function in common", None)?;
        }
        let count = |status| self.printed.iter().filter(|&&each| each == status).count();
        let (worse, undecided) = (count(Status::Failed), count(Status::Undecided));
        let functions = counted(self.judged, "function");
        terminal::print_styled(&if self.printed.is_empty() {
            format!("{}: nothing got worse in {functions}.\n", styled(GOOD, "fine"))
        } else {
            format!("Checked {functions}: {worse} worse, {undecided} undecided.\n")
        })?;
        Ok(self.printed.into_iter().max().unwrap_or(Status::Fine))
    }
}

/// The path from the working folder and the line, for a report's `name.c:12`.
fn place<'a>(source: &'a str, paths: &[String]) -> Option<(String, &'a str)> {
    let (name, line) = source.rsplit_once(':')?;
    let path = paths.iter().map(Path::new).find(|path| path.ends_with(name)).unwrap_or(Path::new(name));
    let relative = path.strip_prefix(std::env::current_dir().ok()?).unwrap_or(path);
    Some((relative.display().to_string(), line))
}

/// By their paths within the folder.
fn builds_in(folder: &Path) -> Result<BTreeMap<PathBuf, PathBuf>> {
    let mut files = BTreeMap::new();
    for entry in input::walk(folder) {
        let path = entry?.into_path();
        let extension = path.extension().unwrap_or_default();
        let is_known = EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known));
        if path.is_file() && (is_known || input::is_machine_code(&path)) {
            files.insert(path.strip_prefix(folder)?.to_owned(), path);
        }
    }
    if files.is_empty() {
        bail!("{} has no file that ends in .{}", folder.display(), EXTENSIONS.join(", ."));
    }
    Ok(files)
}
