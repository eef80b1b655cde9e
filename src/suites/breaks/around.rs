//! The reserve breaks of what a change does around its functions' bodies.
//!
//! The point of a change may be a constant, a default value or a derived trait, while a function is
//! only tidied up. Tests that notice one of these breaks are therefore not hollow.

use std::collections::HashSet;

use super::changed::{ChangedFunction, ChangedSource, Functions};
use super::edit::{Edit, PlannedBreak};
use super::languages::{Function, Literal};
use crate::formats::pattern::pattern;
use crate::model::breaks::BreakKind;
use crate::suites::source::identifiers;
use crate::suites::source::syntax::{is_docstring, walk};

/// More breaks of one sort than this, in one file, would never be tried.
const MOST: usize = 40;

/// `changed` are those of the file's `functions` that have changed, and `new_names` the parts of the
/// names of all changed functions in any file.
pub fn breaks(
    functions: &Functions,
    changed: &[ChangedFunction],
    new_names: &HashSet<&str>,
) -> Vec<PlannedBreak> {
    let source = functions.source;
    let mut edits = changed_literals(source);
    edits.extend(old_defaults(functions));
    edits.extend(hunks_taken_back(source, changed, new_names));
    edits
        .into_iter()
        .map(|(kind, edit)| PlannedBreak::new(&source.path, &source.text, kind, edit))
        .collect()
}

/// Changes each new literal that lies in no function.
fn changed_literals(source: &ChangedSource) -> Vec<(BreakKind, Edit)> {
    let code = &source.new;
    let mut edits = Vec::new();
    let mut rows = HashSet::new();
    walk(code.root(), |node| {
        let is_of_names = node.kind().contains("import") || code.text(node).starts_with("__all__");
        let is_function = Function::at(source.language, code, node).is_some();
        let is_top = node == code.root();
        if !is_top && (is_of_names || is_function || is_docstring(node) || source.is_test(node)) {
            return false;
        }
        if edits.len() >= MOST || !source.touches(node) {
            return false;
        }
        let Some(literal) = Literal::at(code, node) else { return true };
        // An import of a module that does not exist would not load.
        let is_module = node.prev_sibling().is_some_and(|before| before.kind() == "from");
        if !is_module && rows.insert(node.start_position().row) {
            edits.push((
                BreakKind::Data,
                Edit::new(node.byte_range(), literal.changed(code.text(node))),
            ));
        }
        false
    });
    edits
}

/// Puts back each list of parameters that has the same names as before, and so other default values.
fn old_defaults(functions: &Functions) -> Vec<(BreakKind, Edit)> {
    let source = functions.source;
    let mut edits = Vec::new();
    for (old, new) in functions.with_a_past().filter(|(_, new)| source.touches(new.node)) {
        let lists = old
            .node
            .child_by_field_name("parameters")
            .zip(new.node.child_by_field_name("parameters"));
        if let Some((before, after)) = lists
            && source.new.text(after).contains('=')
            && source.old.tokens(before) != source.new.tokens(after)
            && before.named_child_count() == after.named_child_count()
        {
            edits.push((BreakKind::Data, Edit::new(after.byte_range(), source.old.text(before))));
        }
    }
    edits.truncate(MOST);
    edits
}

/// Takes back each hunk that has nothing to do with a changed function. Even a test that only asks
/// whether such a function exists would miss its definition or its export.
fn hunks_taken_back(
    source: &ChangedSource,
    functions: &[ChangedFunction],
    new_names: &HashSet<&str>,
) -> Vec<(BreakKind, Edit)> {
    let mut edits = Vec::new();
    for hunk in &source.hunks {
        let text = &source.text[hunk.bytes.clone()];
        let of_functions = functions.iter().map(|it| it.function.node.byte_range());
        let mut taken = of_functions.chain(source.test_ranges.iter().cloned());
        let is_near_one =
            taken.any(|range| range.start < hunk.bytes.end && hunk.bytes.start < range.end);
        let names_one = identifiers(text).any(|word| new_names.contains(word));
        if edits.len() >= MOST || is_near_one || names_one || text.trim().is_empty() {
            continue;
        }
        // Without one of these, a sound test crashes or does not compile.
        let is_needed = pattern!(r"(?m)derive\(|^\s*(impl\b|def __|@|pub use |export .* from )")
            .is_match(text)
            || (source.path.file_name() == "__init__.py" && text.contains("import "));
        let kind = if is_needed { BreakKind::Declaration } else { BreakKind::Data };
        let old_text = &source.old.all_text()[hunk.old_bytes.clone()];
        edits.push((kind, Edit::new(hunk.bytes.clone(), old_text)));
    }
    edits
}
