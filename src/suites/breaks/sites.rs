//! Finds the breaks on the changed lines of one source file.
//!
//! A break should give a wrong result and raise no error, since even a test that checks nothing
//! notices an error. It should also be one that a good test would notice: logging, the handling of
//! errors from elsewhere, and the difference between `<` and `<=` are left alone.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;
use tree_sitter::Node;

use super::changed::{ChangedFunction, ChangedSource};
use super::edit::{Edit, PlannedBreak};
use super::languages::{self, Function, WRONG, statements};
use crate::formats::pattern::compile;
use crate::model::breaks::BreakKind;
use crate::suites::source::syntax::walk;

/// More breaks than this, in one function, would never be tried.
const MOST_SITES: usize = 40;

/// Each operator, and the one that a break puts in its place.
const SWAPS: [(&str, &str); 13] = [
    ("+", "-"),
    ("-", "+"),
    ("*", "+"),
    ("/", "*"),
    ("//", "*"),
    ("%", "*"),
    ("**", "*"),
    ("<<", ">>"),
    (">>", "<<"),
    ("+=", "-="),
    ("-=", "+="),
    ("*=", "+="),
    ("/=", "*="),
];

/// The start of a statement that only logs, waits, locks or tidies up. No test need notice those.
static INCIDENTAL: LazyLock<Regex> = LazyLock::new(|| {
    compile(
        r"(?ix)^(await\s+)? ( ([\w.:]*[._:])? (log|logger|logging|slog|console|tracing|warnings|metrics)[.:(]
        | ([\w.:]*[.:])? (e?print(ln|f)?|debug|trace|warn|deprecate\w*|debug_assert\w*|assert\w*|sleep|close|flush
          |r?(un)?lock|drop|reserve|grow|helper)!?\( | super\( )",
    )
});

/// A call that deletes files or ends processes. A condition near one may be what keeps it safe.
static DESTRUCTIVE: LazyLock<Regex> = LazyLock::new(|| {
    compile(
        r"(?i)\b(rmtree|(rm|rmdir|rimraf|unlink)(sync)?|remove_(dir|dir_all|file)|removeall|removedirs|os\.remove|kill|killpg|terminate)\(",
    )
});

/// The breaks of one function, in the order in which they are tried.
pub fn in_function(source: &ChangedSource, changed: &ChangedFunction) -> Vec<PlannedBreak> {
    let function = changed.function;
    let mut edits = on_changed_lines(source, function);
    edits.sort_by_key(|(kind, _)| *kind);
    let language = source.language;
    // A placeholder raises an error, and so putting one back shows nothing.
    match changed.old_body.filter(|old| !language.only_raises(&source.old, *old)) {
        Some(old) => {
            let edit = Edit::new(function.body.byte_range(), source.old.text(old));
            edits.push((BreakKind::OldBody, edit));
        }
        None if edits.is_empty() => {
            edits
                .extend(language.other_body(&source.new, function).map(|it| (BreakKind::Body, it)));
        }
        None => {}
    }

    let mut breaks = Vec::new();
    let mut taken = HashSet::new();
    for (kind, edit) in edits {
        let helper =
            if edit.text.contains(WRONG) { language.helper(&source.new, function) } else { None };
        // An empty function is often meant to be so, and then no test need notice what it returns.
        let fills_an_empty_body = kind == BreakKind::Body && edit.text.contains("return");
        let mut planned = PlannedBreak::new(&source.path, &source.text, kind, edit);
        planned.change.is_reserve |= fills_an_empty_body;
        planned.helper = helper;
        planned.change.function = Some(function.name.clone());
        if taken.insert((kind, planned.change.line)) {
            breaks.push(planned);
        }
    }
    breaks
}

fn on_changed_lines(source: &ChangedSource, function: &Function) -> Vec<(BreakKind, Edit)> {
    let language = source.language;
    let code = &source.new;
    let is_destructive = DESTRUCTIVE.is_match(code.text(function.body));
    let mut edits = Vec::new();
    let mut results = language.implicit_results(code, function);
    // Within a loop that only its body can end, most breaks would make it run for ever.
    let mut open_loop_end = 0;
    // What a callback returns is not the function's own result.
    let mut callback_end = 0;
    walk(function.body, |node| {
        if !source.touches(node) || source.is_test(node) || language.is_left_alone(code, node) {
            return false;
        }
        if edits.len() + results.len() >= MOST_SITES || is_incidental(source, node) {
            return false;
        }
        if let Some(inner) = Function::at(language, code, node) {
            if inner.has_name {
                return false;
            }
            callback_end = callback_end.max(node.end_byte());
        }
        if language.is_open_loop(code, node) {
            open_loop_end = open_loop_end.max(node.end_byte());
        }
        if node.start_byte() >= callback_end {
            results.extend(language.returned(node));
        }
        if node.start_byte() < open_loop_end {
            return true;
        }
        if let Some(condition) = languages::condition_of(node) {
            if source.touches(condition) && !is_destructive {
                edits.push(broken_condition(source, node, condition));
            }
            return !is_guard(source, node);
        }
        edits.extend(swapped_operator(source, node).map(|edit| (BreakKind::Operator, edit)));
        edits.extend(language.broken_statement(code, node).map(|it| (BreakKind::Statement, it)));
        true
    });
    for value in results.into_iter().filter(|value| source.touches(*value)) {
        let is_passed_on = languages::is_call(value) || !function.has_name;
        let kind = if is_passed_on { BreakKind::PassedOn } else { BreakKind::Result };
        edits.extend(language.wrong_result(code, function, value).map(|edit| (kind, edit)));
    }
    edits
}

fn is_incidental(source: &ChangedSource, node: Node) -> bool {
    matches!(node.kind(), "expression_statement" | "assert_statement" | "defer_statement")
        && (node.kind() != "expression_statement" || INCIDENTAL.is_match(source.new.text(node)))
}

/// Whether the branch `node` does nothing but refuse its input.
fn is_guard(source: &ChangedSource, node: Node) -> bool {
    let then = node.child_by_field_name("consequence");
    node.child_by_field_name("alternative").is_none()
        && then.is_some_and(|then| source.language.only_raises(&source.new, then))
}

fn broken_condition(source: &ChangedSource, branch: Node, condition: Node) -> (BreakKind, Edit) {
    let language = source.language;
    let text = source.new.text(condition);
    let then = branch.child_by_field_name("consequence");
    // Negating a guard would raise its error for every input, so it is switched off instead.
    if then.is_some_and(|then| language.only_raises(&source.new, then)) {
        return (BreakKind::Guard, Edit::new(condition.byte_range(), language.never(text)));
    }
    let is_only_incidental = branch.child_by_field_name("alternative").is_none()
        && then.is_some_and(|then| statements(then).iter().all(|it| is_incidental(source, *it)));
    let kind = if is_only_incidental { BreakKind::Guard } else { BreakKind::Condition };
    (kind, Edit::new(condition.byte_range(), language.negated(text)))
}

fn swapped_operator(source: &ChangedSource, node: Node) -> Option<Edit> {
    let operator = node.child_by_field_name("operator")?;
    let operands = [node.child_by_field_name("left")?, node.child_by_field_name("right")?];
    let is_text = |operand: &Node| source.new.text(*operand).contains(['"', '\'', '`', '[']);
    if !source.touches(operator) || operands.iter().any(is_text) {
        return None;
    }
    let (_, other) = SWAPS.iter().find(|(own, _)| *own == source.new.text(operator))?;
    Some(Edit::new(operator.byte_range(), *other))
}
