//! Checks the keys of a lesson's settings. A misspelt one would change the answer in silence.

use super::{OPEN, settings};
use crate::engine::Input;
use crate::teach::{CompiledProgram, language, target_for};
use crate::{Error, Result};

/// Those of a lesson alone.
const OWN: [&str; 5] = ["answer", "given", "hint", "version", OPEN];

/// All that a lesson with these files can set.
pub(super) fn known(files: &[Input], of_the_page: &[&str]) -> Vec<String> {
    let fixed = OWN.into_iter().chain(settings::KEYS).chain(of_the_page.iter().copied());
    let mut keys: Vec<String> = fixed.map(str::to_owned).collect();
    for file in files.iter().filter(|file| language::is_source(&file.text)) {
        let Some(Ok(compiled)) =
            target_for(&file.text).map(|target| CompiledProgram::new(&file.text, target))
        else {
            continue;
        };
        let parameters = compiled.program.signatures.iter().flat_map(|signature| &signature.parameters);
        keys.extend(parameters.map(|parameter| format!("{}{}", settings::INPUT, parameter.name)));
    }
    keys
}

/// A key that looks like a known one is an error. Any other, such as `author`, gets a note.
pub(super) fn check(key: &str, line: u32, known: &[String]) -> Result<Option<String>> {
    if known.iter().any(|own| own == key) {
        return Ok(None);
    }
    let letters = |word: &str| word.to_lowercase().replace(['-', '_', ' '], "");
    let distance = |own: &&String| strsim::damerau_levenshtein(&letters(own), &letters(key));
    match known.iter().min_by_key(distance) {
        Some(nearest) if distance(&nearest) <= if key.len() > 6 { 2 } else { 1 } => {
            Err(Error::invalid(line, format!("there is no setting `{key}`; did you mean `{nearest}`?")))
        }
        _ => Ok(Some(format!("There is no setting `{key}`, so it has no effect."))),
    }
}
