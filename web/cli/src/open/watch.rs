//! `--watch`: builds again when a file that went into the build is saved.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use anyhow::{Result, bail};
use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};
use spillscope_core::Options;
use spillscope_core::engine::Input;

use super::Opened;
use super::server::Server;
use crate::arguments::Open;
use crate::{Status, compiler, input, report, terminal};

/// An editor saves in several steps, and a compiler writes in several.
const QUIET: Duration = Duration::from_millis(150);

struct Files {
    watcher: RecommendedWatcher,
    events: Receiver<notify::Result<Event>>,
    paths: BTreeSet<PathBuf>,
}

pub fn run(page: &'static str, arguments: &Open) -> Result<Status> {
    if arguments.subject.file.as_deref().is_some_and(input::is_standard_input) {
        bail!("standard input cannot be watched; name a file or a compiler command");
    }
    let (sender, events) = mpsc::channel();
    let mut files = Files { watcher: notify::recommended_watcher(sender)?, events, paths: BTreeSet::new() };
    let mut last = build(arguments, &mut files)?;
    let server = Server::start(page, Opened::of(None, last.clone(), arguments)?, arguments)?;
    loop {
        files.wait_for_save()?;
        let shown = build(arguments, &mut files).and_then(|built| {
            if built.text == last.text {
                terminal::say("built", "the same as before");
                server.update(|opened| opened.problem = None);
                return Ok(());
            }
            let next = Opened::of(Some(last.clone()), built.clone(), arguments)?;
            server.update(|opened| *opened = next);
            let document =
                input::open(Some(std::mem::replace(&mut last, built.clone())), built, Options::default())?;
            let sources = arguments.beside.sources(&document)?;
            report::print_changes(&document.with_sources(sources))
        });
        if let Err(error) = shown {
            terminal::error(&error);
            server.update(|opened| opened.problem = Some(format!("{error:#}")));
        }
    }
}

fn build(arguments: &Open, files: &mut Files) -> Result<Input> {
    let (command, wanted) = (&arguments.subject.command, arguments.passes.wanted());
    if let Some(file) = &arguments.subject.file {
        files.add(file)?;
        return input::read(file, wanted);
    }
    // A save during the first build counts too.
    compiler::sources(command)?.iter().try_for_each(|source| files.add(source))?;
    let (built, dependencies) = compiler::compile_with_dependencies(command, wanted)?;
    dependencies.iter().try_for_each(|file| files.add(file))?;
    Ok(built)
}

impl Files {
    /// Watches its folder, as many editors replace a file rather than write to it.
    fn add(&mut self, file: &Path) -> Result<()> {
        let Ok(file) = file.canonicalize() else { return Ok(()) };
        if let Some(folder) = file.parent()
            && !self.paths.contains(&file)
        {
            self.watcher.watch(folder, RecursiveMode::NonRecursive)?;
        }
        self.paths.insert(file);
        Ok(())
    }

    fn wait_for_save(&self) -> Result<()> {
        let is_save = |event: &Event| {
            !event.kind.is_access() && event.paths.iter().any(|path| self.paths.contains(path))
        };
        while !is_save(&self.events.recv()??) {}
        loop {
            std::thread::sleep(QUIET);
            if self.events.try_iter().flatten().filter(is_save).count() == 0 {
                return Ok(());
            }
        }
    }
}
