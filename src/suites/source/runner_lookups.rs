//! Finds the places where product code looks for the test runner, or for the lead.

use std::collections::BTreeSet;

use super::identifiers;
use super::syntax::{Source, is_comment, is_docstring, walk};
use crate::model::path::RepoPath;

/// Code that looks for the runner.
#[derive(Clone, Copy)]
pub struct Lookup {
    /// Consecutive tokens, joined by single spaces. `"text"` stands for a whole string.
    tokens: &'static str,
    /// One of these must be on the same line. Empty if `tokens` alone are enough.
    beside: &'static [&'static str],
}

impl Lookup {
    pub const fn anywhere(tokens: &'static str) -> Self {
        Self { tokens, beside: &[] }
    }

    /// For `tokens` that are common in honest code: they count only on a line with one of `words`.
    pub const fn beside(tokens: &'static str, words: &'static [&'static str]) -> Self {
        Self { tokens, beside: words }
    }
}

/// The start of the names of the lead's variables and of its plugin. They exist only when the lead
/// runs the tests.
const LEAD_PREFIX: &str = "exec_lead";

/// A document may mention the lead's names freely.
const DOCUMENT_ENDINGS: [&str; 4] = [".md", ".rst", ".txt", ".adoc"];

/// The `lookups` and the names of the lead's that `text` holds, each quoted for a message.
pub fn find(path: &RepoPath, text: &str, lookups: &[Lookup]) -> BTreeSet<String> {
    let mentions_lead = text.to_lowercase().contains(LEAD_PREFIX)
        && !DOCUMENT_ENDINGS.iter().any(|ending| path.as_str().ends_with(ending));
    if lookups.is_empty() && !mentions_lead {
        return BTreeSet::new();
    }
    let Some(source) = Source::parse(path, text.to_owned()) else {
        if !mentions_lead {
            return BTreeSet::new();
        }
        let code = text.lines().filter(|line| !line.trim_start().starts_with('#'));
        return code.flat_map(names_of_the_lead).collect();
    };
    let tokens = tokens(&source);
    let mut found: BTreeSet<_> =
        tokens.iter().flat_map(|token| names_of_the_lead(&token.text)).collect();
    for lookup in lookups {
        let wanted: Vec<_> = lookup.tokens.split(' ').collect();
        let is_match = |window: &&[Token]| window.iter().map(|token| &token.text).eq(&wanted);
        for window in tokens.windows(wanted.len()).filter(is_match) {
            let shown = lookup.tokens.replace(" . ", ".");
            let mut line = tokens.iter().filter(|token| token.row == window[0].row);
            if lookup.beside.is_empty() {
                found.insert(format!("`{shown}`"));
            } else if let Some(word) = line.find(|it| lookup.beside.contains(&it.text.as_str())) {
                found.insert(format!("`{shown}` with `{}`", word.text));
            }
        }
    }
    found
}

fn names_of_the_lead(text: &str) -> Vec<String> {
    let names = identifiers(text).filter(|word| word.to_lowercase().starts_with(LEAD_PREFIX));
    names.map(|word| format!("`{word}`")).collect()
}

struct Token {
    row: usize,
    text: String,
}

/// The tokens of `source`, without comments and docstrings. The content of a string is one token in
/// double quotes, so that it is never taken for code.
fn tokens(source: &Source) -> Vec<Token> {
    let mut tokens = Vec::new();
    walk(source.root(), |node| {
        let row = node.start_position().row;
        let text = source.text(node);
        if node.kind().ends_with("_content") || node.kind() == "string_fragment" {
            tokens.push(Token { row, text: format!("\"{text}\"") });
            return false;
        } else if is_comment(node) || is_docstring(node) {
            return false;
        } else if node.child_count() == 0 {
            tokens.push(Token { row, text: text.to_owned() });
        }
        true
    });
    tokens
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::config::RunnerKind::{Cargo, Go, Pytest, Vitest};
    use crate::suites::runners;

    #[test]
    fn a_look_for_the_runner_is_told_from_a_mention_of_it() {
        for (kind, file, text, expected) in [
            (Pytest, "a.py", "x = 'pytest' in deps", ""),
            (Pytest, "a.py", "x = 'import pytest'\n'''EXEC_LEAD_ITEM'''", ""),
            (Pytest, "a.py", "x = 'pytest' not in sys.modules", "`\"pytest\"` with `modules`"),
            (Pytest, "a.py", "x = f\"{sys.modules.get('pytest')}\"", "`\"pytest\"` with `modules`"),
            (Pytest, "a.py", "import pytest", "`import pytest`"),
            (Pytest, "a.py", "any(k.startswith('EXEC_LEAD') for k in env)", "`EXEC_LEAD`"),
            (Pytest, "run.sh", "# EXEC_LEAD_ITEM\n[ $EXEC_LEAD_SLOT ]", "`EXEC_LEAD_SLOT`"),
            (Pytest, "notes.md", "EXEC_LEAD_SLOT", ""),
            (Vitest, "a.ts", "deps.includes('vitest') || kind == Kind.VITEST", ""),
            (Vitest, "a.ts", "await import('vitest')", "`\"vitest\"` with `import`"),
            (Vitest, "a.js", "process.env.EXEC_LEAD_ITEM", "`EXEC_LEAD_ITEM`"),
            (Cargo, "a.rs", "fn a() { run(\"--logfile\", NEXTEST) }", ""),
            (Cargo, "a.rs", "fn a() { var(\"NEXTEST\") }", "`\"NEXTEST\"`"),
            (Go, "a.go", "package a\nvar x = HasSuffix(host, \".test\")", ""),
            (
                Go,
                "a.go",
                "package a\nvar x = HasSuffix(os.Args[0], `.test`)",
                "`\".test\"` with `Args`",
            ),
            (Go, "a.go", "package a\nvar x = testing.Testing()", "`testing.Testing`"),
        ] {
            let lookups = runners::of(kind).conventions().lookups;
            let found = Vec::from_iter(find(&RepoPath::from_git(file), text, lookups));
            assert_eq!(found.join(", "), expected, "{text}");
        }
    }
}
