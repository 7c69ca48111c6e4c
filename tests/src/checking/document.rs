//! A `.mir` file as plain text, in the layout that llc prints.

/// What precedes the first function, and each function's name and document.
pub fn split(mir: &str) -> (&str, Vec<(&str, &str)>) {
    let starts: Vec<usize> = mir.match_indices("---\nname:").map(|(start, _)| start).collect();
    let ends = starts.iter().copied().skip(1).chain([mir.len()]);
    let functions = starts.iter().zip(ends).map(|(&start, end)| {
        let text = &mir[start..end];
        let name = text["---\nname:".len()..].lines().next().unwrap_or_default();
        (name.trim().trim_matches('\''), text)
    });
    (&mir[..starts.first().copied().unwrap_or(mir.len())], functions.collect())
}

/// The name in a `define` line of the IR.
pub fn defined_name(line: &str) -> Option<&str> {
    let (_, rest) = line.strip_prefix("  define ")?.split_once('@')?;
    Some(rest.split('(').next()?.trim_matches('"'))
}

/// `text` with the IR of each function but `kept` replaced by what `stub` makes of its first line.
pub fn with_stubs(text: &str, kept: &str, stub: impl Fn(&str) -> String) -> String {
    let (mut out, mut is_skipping) = (String::new(), false);
    for line in text.lines() {
        if is_skipping {
            is_skipping = line != "  }";
        } else if line.ends_with('{') && defined_name(line).is_some_and(|name| name != kept) {
            out += &stub(line);
            is_skipping = true;
        } else {
            out.extend([line, "\n"]);
        }
    }
    out
}

/// The file with one function, which is quick to read many times.
pub fn isolate(mir: &str, name: &str) -> Option<String> {
    let (head, functions) = split(mir);
    let (_, function) = functions.into_iter().find(|(own, _)| *own == name)?;
    Some(with_stubs(head, name, |line| format!("{line}\n    unreachable\n  }}\n")) + function)
}

/// The flags of the `RUN` line that describe the target.
pub fn target_flags(mir: &str) -> Vec<String> {
    let line = mir.lines().next().and_then(|line| line.strip_prefix("# RUN: llc")).unwrap_or_default();
    let is_kept = |word: &&str| word.starts_with("-m") || word.starts_with("-relocation-model");
    line.split_whitespace().filter(is_kept).map(str::to_owned).collect()
}

/// The N of a line that starts `bb.N`.
pub fn block_number(line: &str) -> Option<u32> {
    leading_number(line.strip_prefix("  bb.")?)
}

fn leading_number(text: &str) -> Option<u32> {
    text.split(|letter: char| !letter.is_ascii_digit()).next()?.parse().ok()
}

/// The N of each `%bb.N`.
pub fn blocks_named(line: &str) -> impl Iterator<Item = u32> {
    line.split("%bb.").skip(1).filter_map(leading_number)
}

/// A file of one function.
#[derive(Clone)]
pub struct Document {
    head: String,
    pub blocks: Vec<Block>,
}

#[derive(Clone, Default)]
pub struct Block {
    pub number: u32,
    pub label: String,
    /// The line, if there is one.
    pub successors: String,
    pub live_ins: Vec<String>,
    /// Without their indentation. The `}` that ends a bundle is one too.
    pub instructions: Vec<String>,
}

impl Document {
    pub fn read(mir: &str) -> Self {
        let start = mir.find("\n  bb.").map_or(mir.len(), |newline| newline + 1);
        let mut blocks: Vec<Block> = Vec::new();
        for line in mir[start..].lines().take_while(|line| *line != "...") {
            if let Some(number) = block_number(line) {
                blocks.push(Block { number, label: line.to_owned(), ..Block::default() });
                continue;
            }
            let (block, text) = (blocks.last_mut().expect("a label"), line.trim());
            if text.starts_with("successors:") {
                block.successors = format!("{line}\n");
            } else if let Some(list) = text.strip_prefix("liveins:") {
                block.live_ins.extend(list.split(',').map(|register| register.trim().to_owned()));
            } else if !text.is_empty() && !text.starts_with(';') {
                block.instructions.push(text.to_owned());
            }
        }
        Self { head: mir[..start].to_owned(), blocks }
    }

    pub fn instructions(&self) -> impl Iterator<Item = &String> {
        self.blocks.iter().flat_map(|block| &block.instructions)
    }

    pub fn print(&self) -> String {
        let mut out = self.head.clone();
        for block in &self.blocks {
            out.extend([&block.label, "\n", &block.successors]);
            if !block.live_ins.is_empty() {
                out.extend(["    liveins: ", &block.live_ins.join(", "), "\n"]);
            }
            block.instructions.iter().for_each(|text| out.extend(["    ", text, "\n"]));
            out.push('\n');
        }
        out + "...\n"
    }
}
