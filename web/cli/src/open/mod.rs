//! `spillscope open`: the page with an input inside it, as a file or from a local server.

mod server;
mod watch;

use anyhow::{Context, Result, bail};
use serde::Serialize;
use spillscope_core::Options;
use spillscope_core::engine::Input;

use self::server::Server;
use crate::arguments::Open;
use crate::{Status, input, terminal};

#[cfg(feature = "page")]
const PAGE: Option<&str> = Some(include_str!("../../../../dist/spillscope.html"));
#[cfg(not(feature = "page"))]
const PAGE: Option<&str> = None;

/// What the page finds in its element `#opened`.
#[derive(Clone, Default, Serialize)]
struct Opened {
    files: Vec<Input>,
    /// Why the latest build failed. The files are then those of the one before.
    problem: Option<String>,
    /// The address that answers with the next of these, once there is one.
    next: Option<String>,
}

pub fn run(arguments: &Open) -> Result<Status> {
    let Some(page) = PAGE else {
        bail!(
            "this spillscope was built without the page. In a checkout, `./x cli` builds target/release/spillscope with it"
        );
    };
    if arguments.watch {
        return watch::run(page, arguments);
    }
    let wanted = arguments.passes.wanted();
    let before = arguments.before.as_deref().map(|file| input::read(file, wanted)).transpose()?;
    let opened = Opened::of(before, arguments.subject.load(wanted)?, arguments)?;
    match &arguments.html {
        Some(file) => {
            // In `--html hot.c -- cc -c hot.c` the page's name has been left out.
            let is_page = file
                .extension()
                .is_some_and(|it| it.eq_ignore_ascii_case("html") || it.eq_ignore_ascii_case("htm"));
            anyhow::ensure!(
                is_page || !file.is_file(),
                "{} exists and is not a page; give --html a name that ends in .html",
                file.display()
            );
            std::fs::write(file, opened.inside(page)?)
                .with_context(|| format!("cannot write {}", file.display()))?;
            for file in &opened.files {
                terminal::say("embedded", &file.name);
            }
        }
        None => Server::start(page, opened, arguments)?.wait(),
    }
    Ok(Status::Fine)
}

impl Opened {
    /// Fails as the page would, so that the user need not go there to see it.
    fn of(before: Option<Input>, after: Input, arguments: &Open) -> Result<Self> {
        let document = input::open(before.clone(), after.clone(), Options::default())?;
        // The page goes by these words for the order.
        let titled = |word: &str, input: Input| Input::new(format!("{word}: {}", input.name), input.text);
        let mut files = match before {
            Some(before) => vec![titled("before", before), titled("after", after)],
            None => vec![after],
        };
        files.extend(arguments.beside.sources(&document)?);
        if let Some(profile) = arguments.beside.profile()? {
            if !profile.is_profile() {
                bail!("the page shows what perf annotate prints as it is, so give {} as INPUT", profile.name);
            }
            document.with_profile(profile.text.clone())?;
            files.push(profile);
        }
        Ok(Self { files, ..Self::default() })
    }

    fn inside(&self, page: &str) -> Result<String> {
        // Nothing in a file can then end the element.
        let json = serde_json::to_string(self)?.replace('<', "\\u003c");
        let (head, rest) = page.split_once("</head>").context("the page has no head")?;
        Ok(format!("{head}<script type=\"application/json\" id=\"opened\">{json}</script></head>{rest}"))
    }
}
