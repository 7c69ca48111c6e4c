//! The little that a lowering needs from the embedded LLVM IR: the triple, and how each function
//! and global is declared.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::attributes::{Attributes, Features};
use super::ids::leading_number;
use super::{Text, lines};

#[derive(Clone, Debug, Default)]
pub struct Ir {
    text: Text,
    triple: Option<Text>,
    /// By name: the `define`, `declare` or `@name =` line, and everything after it.
    symbols: FxHashMap<String, Text>,
    attribute_groups: FxHashMap<u32, Arc<Attributes>>,
    /// Indexed when first asked for: it is most of a module with debug info.
    metadata: OnceLock<FxHashMap<u32, Text>>,
    /// By name, a line that uses a symbol other than to call it and come back. Also indexed when asked for.
    other_uses: OnceLock<FxHashMap<String, Text>>,
    types: OnceLock<FxHashMap<String, Text>>,
    module_flags: OnceLock<FxHashMap<String, String>>,
}

/// A `define` or `declare`. The default stands for a function that the IR does not have.
#[derive(Clone, Debug, Default)]
pub struct IrFunction {
    /// The line itself, without indentation.
    pub header: Text,
    /// Those of its attribute group, and those on the line itself.
    attributes: [Arc<Attributes>; 2],
    rest: Text,
}

impl Ir {
    pub fn read(text: Text) -> Self {
        let mut ir = Self { text: text.clone(), ..Self::default() };
        for (start, line) in lines(&text) {
            let content = line.trim_ascii_start();
            match content.as_bytes() {
                [b'@', ..] | [b'd', b'e', b'f' | b'c', ..] => {
                    let rest = text.substr(start + line.len() - content.len()..);
                    ir.symbols.extend(symbol_name(content).map(|name| (name, rest)));
                }
                [b'a', ..] if let Some(group) = content.strip_prefix("attributes #") => {
                    let attributes = Arc::new(Attributes::read(text.substr_from(group)));
                    ir.attribute_groups.extend(leading_number(group).map(|id| (id, attributes)));
                }
                [b't', ..] if content.starts_with("target triple") => {
                    ir.triple = content.split('"').nth(1).map(|triple| text.substr_from(triple));
                }
                _ => {}
            }
        }
        ir
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn triple(&self) -> Option<&str> {
        self.triple.as_deref()
    }

    /// The line that defines a metadata node, given as `!12`.
    pub fn metadata(&self, reference: &str) -> Option<&str> {
        let number = |text: &str| leading_number(text.trim_ascii_start().strip_prefix('!')?);
        let id = number(reference)?;
        let index = || {
            lines(&self.text)
                .filter_map(|(_, line)| Some((number(line)?, self.text.substr_from(line))))
                .collect()
        };
        self.metadata.get_or_init(index).get(&id).map(Text::as_str)
    }

    /// What follows `= type` for a name such as `%struct.point`.
    pub(super) fn named_type(&self, name: &str) -> Option<&str> {
        let index = || {
            let starts = lines(&self.text).map(|(_, line)| line.trim_ascii_start());
            let head = starts.take_while(|line| !line.starts_with("define "));
            let types =
                head.filter(|line| line.starts_with('%')).filter_map(|line| line.split_once(" = type "));
            types.map(|(name, members)| (name.to_owned(), self.text.substr_from(members))).collect()
        };
        self.types.get_or_init(index).get(name).map(Text::as_str)
    }

    /// The value of an entry of `!llvm.module.flags`, without its type or its quotes.
    pub fn module_flag(&self, key: &str) -> Option<&str> {
        let read = || {
            let starts = memchr::memmem::find_iter(self.text.as_bytes(), "= !{i32 ");
            let flag = |start: usize| {
                let mut fields = self.text.as_str()[start..].split(['}', '\n']).next()?.split(", ").skip(1);
                let key = fields.next()?.strip_prefix("!\"")?.trim_end_matches('"');
                let value = fields.next()?.rsplit(' ').next()?.trim_matches(['!', '"']);
                Some((key.to_owned(), value.to_owned()))
            };
            starts.filter_map(flag).collect()
        };
        self.module_flags.get_or_init(read).get(key).map(String::as_str)
    }

    /// Whether the module neither takes the address of `@name` nor marks a call to it `tail`.
    pub fn only_calls(&self, name: &str) -> bool {
        let index = || {
            let mut uses = FxHashMap::default();
            let code = lines(&self.text).map(|(_, line)| line.trim_ascii_start());
            for line in code.filter(|line| line.contains('@') && !line.starts_with(['!', ';'])) {
                let is_tail_call = line.contains("tail call ") && !line.contains("notail call ");
                for (at, _) in line.match_indices('@') {
                    let (symbol, rest) = split_symbol(&line[at..]);
                    if is_tail_call || !rest.starts_with('(') {
                        uses.extend(symbol_name(symbol).map(|name| (name, self.text.substr_from(line))));
                    }
                }
            }
            uses
        };
        !self.other_uses.get_or_init(index).contains_key(name)
    }

    /// The line that defines or declares `@name`.
    pub fn declaration(&self, name: &str) -> Option<&str> {
        Some(lines(self.symbols.get(name)?).next()?.1.trim_ascii_end())
    }

    pub fn function(&self, name: &str) -> Option<IrFunction> {
        let (rest, header) = (self.symbols.get(name)?, self.declaration(name)?);
        let header = rest.substr_from(header);
        let own = Attributes::read(header.clone());
        let group = own.group_numbers().find_map(|number| self.attribute_groups.get(&number));
        let attributes = [group.cloned().unwrap_or_default(), Arc::new(own)];
        Some(IrFunction { header, attributes, rest: rest.clone() })
    }
}

impl IrFunction {
    /// Whether an attribute that is not found is known to be absent. A log of one function has its header
    /// without the group that the header names.
    pub fn has_all_attributes(&self) -> bool {
        let [group, own] = &self.attributes;
        !own.is_empty() && (own.group_numbers().next().is_none() || !group.is_empty())
    }

    /// Whether a bare word is on the header or among the attributes: `amdgpu_kernel`, `nounwind`,
    /// `uwtable` (which also matches `uwtable(sync)`).
    pub fn has(&self, word: &str) -> bool {
        self.attributes.iter().any(|each| each.after_word(word).is_some())
    }

    /// The value of `"key"="value"`, or an empty one for a bare `"key"`.
    pub fn attribute(&self, key: &str) -> Option<&str> {
        self.attributes.iter().find_map(|each| each.string(key))
    }

    /// What an attribute such as `vscale_range(2,4)` has in its parentheses.
    pub fn arguments(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find_map(|each| each.after_word(name)?.strip_prefix('(')?.split(')').next())
    }

    /// The attribute `target-features`.
    pub fn features(&self) -> Option<&Features> {
        self.attributes.iter().find_map(|each| each.features())
    }

    /// The lines of a definition after its header, up to the closing brace.
    pub fn body(&self) -> impl Iterator<Item = &str> {
        let rest = if self.header.ends_with('{') { self.rest.as_str() } else { "" };
        lines(rest).skip(1).map(|(_, line)| line.trim_ascii()).take_while(|line| *line != "}")
    }
}

/// The first `@name` or `@"name"` on a line, with `\XX` escapes resolved.
fn symbol_name(line: &str) -> Option<String> {
    let (_, rest) = line.split_once('@')?;
    let Some(quoted) = rest.strip_prefix('"') else {
        return rest.split(['(', ' ']).next().map(str::to_owned);
    };
    let mut pieces = quoted.split('"').next()?.split('\\');
    let mut bytes = pieces.next()?.as_bytes().to_vec();
    for piece in pieces {
        let escaped = piece.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok());
        bytes.push(escaped.unwrap_or(b'\\'));
        bytes.extend(&piece.as_bytes()[if escaped.is_some() { 2 } else { 0 }..]);
    }
    String::from_utf8(bytes).ok()
}

/// The `@name` or `@"name"` that starts `text`, and the rest.
fn split_symbol(text: &str) -> (&str, &str) {
    let end = match text.strip_prefix("@\"") {
        Some(quoted) => quoted.find('"').map(|length| length + 3),
        None => text.find(['(', ')', ' ', ',', ']', '}', '\r']),
    };
    text.split_at(end.unwrap_or(text.len()))
}
