//! What the breaks need to know about each language that the lead can parse.

mod go;
mod javascript;
mod language;
mod literal;
mod nodes;
mod python;
mod records;
mod rust;

pub use language::{Function, Language, WRONG};
pub use literal::Literal;
pub use nodes::{condition_of, is_call, statements};

use crate::model::path::RepoPath;

pub fn of(path: &RepoPath) -> Option<&'static dyn Language> {
    match path.file_name().rsplit_once('.')?.1 {
        "py" => Some(&python::Python),
        "rs" => Some(&rust::Rust),
        "go" => Some(&go::Go),
        "js" | "cjs" | "mjs" | "jsx" | "ts" | "cts" | "mts" | "tsx" => {
            Some(&javascript::JavaScript)
        }
        _ => None,
    }
}

/// Whether the tests, whose `output` this is, failed only because the broken code in `file` raised
/// an error. When in doubt, the answer is no.
pub fn shows_a_crash(file: &RepoPath, output: &str) -> bool {
    of(file).is_some_and(|language| language.shows_a_crash(output))
}
