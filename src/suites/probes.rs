//! Finds the places where product code looks for the test runner, or for the lead.

use std::collections::BTreeSet;

use super::syntax::{Source, is_comment, is_docstring, walk};
use crate::model::path::RepoPath;

/// A sign of it: tokens in a row, between single spaces, where `"text"` is a whole string. If the
/// sign alone is common in honest code, one of the words after it must be on the same line.
pub type Probe = (&'static str, &'static [&'static str]);

/// The lead's variables, and its plugin, are there only when the lead runs the tests.
const LEADS_OWN: &str = "exec_lead";

const DOCUMENTS: [&str; 4] = [".md", ".rst", ".txt", ".adoc"];

/// Each as a message quotes it.
pub fn found(path: &RepoPath, text: &str, probes: &[Probe]) -> BTreeSet<String> {
    let mentions_lead = text.to_lowercase().contains(LEADS_OWN)
        && !DOCUMENTS.iter().any(|ending| path.as_str().ends_with(ending));
    if probes.is_empty() && !mentions_lead {
        return BTreeSet::new();
    }
    let Some(source) = Source::parse(path, text.to_owned()) else {
        let code = text.lines().filter(|line| mentions_lead && !line.trim_start().starts_with('#'));
        return code.flat_map(leads_own).collect();
    };
    let tokens = tokens(&source);
    let mut found: BTreeSet<_> = tokens.iter().flat_map(|(_, token)| leads_own(token)).collect();
    for (sign, company) in probes {
        let words: Vec<_> = sign.split(' ').collect();
        let places = tokens.windows(words.len());
        for place in places.filter(|it| it.iter().map(|(_, token)| token).eq(&words)) {
            let line = tokens.iter().filter(|(row, _)| *row == place[0].0);
            let sign = sign.replace(" . ", ".");
            match line.map(|(_, token)| token).find(|it| company.contains(&it.as_str())) {
                Some(word) => drop(found.insert(format!("`{sign}` with `{word}`"))),
                None => found.extend(company.is_empty().then(|| format!("`{sign}`"))),
            }
        }
    }
    found
}

fn leads_own(text: &str) -> Vec<String> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let own = words.filter(|word| word.to_lowercase().starts_with(LEADS_OWN));
    own.map(|word| format!("`{word}`")).collect()
}

/// Each token after its line, without comments and documentation. What a string holds is not code.
fn tokens(source: &Source) -> Vec<(usize, String)> {
    let mut tokens = Vec::new();
    walk(source.root(), |node| {
        let (row, text) = (node.start_position().row, source.text(node));
        if node.kind().ends_with("_content") || node.kind() == "string_fragment" {
            tokens.push((row, format!("\"{text}\"")));
            return false;
        } else if is_comment(node) || is_docstring(node) {
            return false;
        } else if node.child_count() == 0 {
            tokens.push((row, text.to_owned()));
        }
        true
    });
    tokens
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::config::RunnerKind::{Cargo, Go, Pytest, Vitest};
    use crate::suites::runner;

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
            let probes = runner::of(kind).conventions().probes;
            let found = Vec::from_iter(found(&RepoPath::from_git(file), text, probes));
            assert_eq!(found.join(", "), expected, "{text}");
        }
    }
}
