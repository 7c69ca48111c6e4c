//! The assembler expressions in which LLVM 19 and later state the resources of a function that calls
//! others, such as `max(40, amdgpu.max_num_vgpr)`.

use rustc_hash::FxHashMap;

/// Symbols and parentheses nested deeper than this are taken as unknown. LLVM nests one level for
/// each level of the call graph.
const MAX_DEPTH: u32 = 200;

/// The file's `.set` symbols.
#[derive(Default)]
pub(super) struct Symbols<'a> {
    definitions: FxHashMap<&'a str, &'a str>,
    values: FxHashMap<&'a str, Option<u32>>,
}

impl<'a> Symbols<'a> {
    pub fn define(&mut self, name: &'a str, expression: &'a str) {
        self.definitions.insert(name, expression);
    }

    pub fn has(&self, name: &str) -> bool {
        self.definitions.contains_key(name)
    }

    /// The value of the expression that starts `text`, or `None` if something in it is unknown.
    pub fn evaluate(&mut self, mut text: &'a str) -> Option<u32> {
        self.sum(&mut text, 0)
    }

    fn sum(&mut self, text: &mut &'a str, depth: u32) -> Option<u32> {
        let mut total = self.term(text, depth)?;
        while eat(text, '+') {
            total = total.checked_add(self.term(text, depth)?)?;
        }
        // Other operators occur only in encodings of these figures, which are not read.
        (!text.starts_with(['-', '*', '/', '&', '|', '<', '>'])).then_some(total)
    }

    fn term(&mut self, text: &mut &'a str, depth: u32) -> Option<u32> {
        if depth > MAX_DEPTH {
            return None;
        }
        *text = text.trim_start();
        let end = text.find([' ', '(', ')', ',', '+', '-', '*', '/', '&', '|']).unwrap_or(text.len());
        let (name, rest) = text.split_at(end);
        *text = rest;
        if !text.starts_with('(') {
            return name.parse().ok().or_else(|| self.symbol(name, depth + 1));
        }
        let mut arguments = Vec::new();
        while eat(text, if arguments.is_empty() { '(' } else { ',' }) {
            arguments.push(self.sum(text, depth + 1)?);
        }
        if !eat(text, ')') {
            return None;
        }
        match name {
            "" | "max" => arguments.into_iter().max(),
            "or" => arguments.into_iter().reduce(|a, b| a | b),
            _ => None,
        }
    }

    fn symbol(&mut self, name: &'a str, depth: u32) -> Option<u32> {
        if let Some(&known) = self.values.get(name) {
            return known;
        }
        let mut definition = *self.definitions.get(name)?;
        // A symbol defined in terms of itself finds this entry, and so has no value.
        self.values.insert(name, None);
        let value = self.sum(&mut definition, depth);
        self.values.insert(name, value);
        value
    }
}

fn eat(text: &mut &str, symbol: char) -> bool {
    let Some(rest) = text.trim_start().strip_prefix(symbol) else { return false };
    *text = rest;
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn symbols_resolve_through_calls_and_cycles_do_not() {
        let mut symbols = Symbols::default();
        symbols.define("f.num_vgpr", "max(40, g.num_vgpr)");
        symbols.define("g.num_vgpr", "16+(max(42, 3))");
        symbols.define("loop", "max(1, loop)");
        assert_eq!(symbols.evaluate("f.num_vgpr+4"), Some(62));
        assert_eq!(symbols.evaluate("0 bytes/workgroup"), Some(0));
        assert_eq!(symbols.evaluate("loop"), None);
        assert_eq!(symbols.evaluate("f.num_vgpr/4"), None);
        assert_eq!(Symbols::default().evaluate(&"(".repeat(100_000)), None);
    }
}
