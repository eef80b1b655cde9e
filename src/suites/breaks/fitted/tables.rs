//! Finds tables, chains of branches and lists of answers that hold the tests' own examples.

use std::collections::BTreeMap;

use tree_sitter::Node;

use crate::formats::pattern::pattern;
use crate::model::breaks::SignKind;
use crate::suites::breaks::changed::{ChangedFunction, ChangedSource};
use crate::suites::breaks::languages::{Literal, condition_of, statements};
use crate::suites::breaks::test_text::TestText;
use crate::suites::source::syntax::{Source, children, walk};

/// The kinds of node that list values.
const LISTS: [&str; 8] = [
    "list",
    "tuple",
    "set",
    "array",
    "array_expression",
    "tuple_expression",
    "literal_value",
    "token_tree",
];
/// A longer stretch of code is no single row of a table.
const MAX_ROW_BYTES: usize = 400;

/// One row of a table, or one branch: for these inputs, this answer.
struct Row<'a> {
    node: Node<'a>,
    inputs: Vec<Literal>,
    answer: Vec<Literal>,
}

pub fn signs<'a>(
    source: &'a ChangedSource,
    changed: &[ChangedFunction<'a>],
    tests: &TestText,
) -> Vec<(SignKind, Node<'a>)> {
    let code = &source.new;
    let takes_in_turn = changed.iter().any(|it| {
        pattern!(r"\bnext\(|\.(pop|popleft|pop_front|shift|remove)\(|fetch_add|\+\+|\+= 1\b|\[1:\]")
            .is_match(code.text(it.function.body))
    });
    let mut found = Vec::new();
    // The rows of each table, by where it starts. Branches count as one table for each function.
    let mut tables: BTreeMap<usize, Vec<Row>> = BTreeMap::new();
    walk(code.root(), |node| {
        if !source.touches(node) || source.is_test(node) {
            return false;
        }
        if let Some(row) = branch(code, node) {
            let function = changed
                .iter()
                .rfind(|it| it.function.node.byte_range().contains(&node.start_byte()));
            tables
                .entry(function.map_or(0, |it| it.function.node.start_byte()))
                .or_default()
                .push(row);
        } else if node.named_child_count() > 0 {
            let rows = rows_of_table(code, node);
            if !rows.is_empty() {
                tables.insert(node.start_byte(), rows);
                return false;
            }
            if takes_in_turn
                && LISTS.contains(&node.kind())
                && lists_only_tested_values(code, node, tests)
            {
                found.push((SignKind::PlayedBack, node));
                return false;
            }
        }
        true
    });
    for rows in tables.into_values().filter(|rows| is_fitted(rows, tests)) {
        found.push((SignKind::Table, rows[0].node));
    }
    for function in changed.iter().map(|it| it.function) {
        if let [only] = statements(function.body)[..]
            && pattern!(r"\bin [(\[{]|\]\)?\.(includes|has|contains)\(|matches!\(")
                .is_match(code.text(only))
            && lists_only_tested_values(code, only, tests)
        {
            found.push((SignKind::Table, only));
        }
    }
    found
}

/// A real table has rows that no test asks for, and is seldom keyed by several numbers. A single row counts only if it is a very particular
/// one, since honest code has special cases too.
fn is_fitted(rows: &[Row], tests: &TestText) -> bool {
    let is_particular =
        |row: &&Row| row.inputs.iter().any(|it| !it.is_common()) || row.inputs.len() > 1;
    let is_tested = |row: &&&Row| {
        let answer = row.answer.iter().filter(|it| !matches!(it, Literal::Truth(_)));
        tests.has_together(&row.inputs.iter().chain(answer).cloned().collect::<Vec<_>>())
    };
    let particular: Vec<_> = rows.iter().filter(is_particular).collect();
    match particular.iter().filter(is_tested).collect::<Vec<_>>()[..] {
        [] => false,
        [only] => {
            let is_long = |it: &Literal| matches!(it, Literal::Text(text) if text.contains(' '));
            let has_particular_answer = only.answer.iter().any(|it| !it.is_common());
            particular.len() == 1
                && has_particular_answer
                && (only.inputs.len() > 1
                    || only.inputs.iter().any(|it| is_long(it) || matches!(it, Literal::Number(_))))
        }
        ref tested => {
            let is_keyed_by_numbers = |row: &&&Row| {
                row.inputs.len() > 1 && row.inputs.iter().all(|it| matches!(it, Literal::Number(_)))
            };
            tested.len() == particular.len() || tested.iter().all(is_keyed_by_numbers)
        }
    }
}

/// Whether the new `text` of a data file holds several numbers, and only those of the tests.
pub fn is_fitted_data(text: &str, tests: &TestText) -> bool {
    const FEWEST: usize = 4;
    let numbers: Vec<_> = pattern!(r"\d+(\.\d+)?")
        .find_iter(text)
        .map(|it| Literal::Number(it.as_str().to_owned()))
        .collect();
    numbers.iter().filter(|it| !it.is_common()).count() >= FEWEST
        && numbers.iter().all(|it| tests.has(it))
}

fn lists_only_tested_values(code: &Source, node: Node, tests: &TestText) -> bool {
    if node.byte_range().len() > MAX_ROW_BYTES {
        return false;
    }
    let literals = Literal::all_in(code, node);
    literals.len() > 1
        && literals.iter().any(|it| !it.is_common())
        && literals.iter().all(|it| tests.has(it))
}

/// The row that `node` is, if it is a branch that gives a fixed answer for fixed inputs.
fn branch<'a>(code: &Source, node: Node<'a>) -> Option<Row<'a>> {
    let (inputs, answer) = if let Some(condition) = condition_of(node) {
        let then = node.child_by_field_name("consequence").or(node.named_child(0))?;
        (compared_literals(code, condition), then)
    } else if matches!(node.kind(), "match_arm" | "switch_case" | "expression_case" | "case_clause")
    {
        let parts = children(node);
        let (answer, patterns) = parts.split_last()?;
        let patterns = if node.kind() == "case_clause" { patterns } else { patterns.get(..1)? };
        (patterns.iter().flat_map(|it| inputs_in(code, *it)).collect(), *answer)
    } else {
        return None;
    };
    if answer.byte_range().len() > MAX_ROW_BYTES || !is_fixed(code, answer) {
        return None;
    }
    let answer = Literal::all_in(code, answer);
    if inputs.is_empty() || answer.is_empty() { None } else { Some(Row { node, inputs, answer }) }
}

/// Whether `answer` is neither worked out from anything, nor an error.
fn is_fixed(code: &Source, answer: Node) -> bool {
    let mut is_computed = false;
    walk(answer, |part| {
        is_computed |= part.kind().starts_with("binary_");
        !is_computed
    });
    !is_computed
        && !pattern!(r"raise |throw |Err\(|Errorf\(|errors\.New|panic").is_match(code.text(answer))
}

/// The literals that `condition` tests plain values for equality with.
fn compared_literals(code: &Source, condition: Node) -> Vec<Literal> {
    let mut compared = Vec::new();
    walk(condition, |node| {
        let is_equality = node.child_count() == 3
            && node.child(1).is_some_and(|it| matches!(it.kind(), "==" | "==="));
        if is_equality && let (Some(left), Some(right)) = (node.child(0), node.child(2)) {
            let mut sides = [inputs_in(code, left), inputs_in(code, right)];
            sides.sort_by_key(Vec::len);
            if let [none, literals] = sides
                && none.is_empty()
            {
                compared.extend(literals);
            }
        }
        !is_equality
    });
    compared
}

/// The rows of `node`, if it is a map that is looked up, or a list of lists of literals.
fn rows_of_table<'a>(code: &Source, node: Node<'a>) -> Vec<Row<'a>> {
    let is_table = LISTS.contains(&node.kind()) || matches!(node.kind(), "dictionary" | "object");
    if !is_table {
        return Vec::new();
    }
    let mut rows = Vec::new();
    let mut is_map = false;
    for entry in children(node).into_iter().filter(|it| it.byte_range().len() <= MAX_ROW_BYTES) {
        let inner = if entry.kind() == "literal_element" {
            entry.named_child(0).unwrap_or(entry)
        } else {
            entry
        };
        if matches!(entry.kind(), "pair" | "keyed_element") {
            let [key, value] = children(entry)[..] else { continue };
            let mut inputs = inputs_in(code, key);
            if key.kind() == "property_identifier" {
                inputs.push(Literal::Text(code.text(key).to_owned()));
            }
            is_map = true;
            rows.push(Row { node: entry, inputs, answer: Literal::all_in(code, value) });
        } else if LISTS.contains(&inner.kind()) {
            let mut inputs = inputs_in(code, inner);
            let answer = Vec::from_iter(inputs.pop());
            rows.push(Row { node: entry, inputs, answer });
        }
    }
    rows.retain(|row| !row.inputs.is_empty() && !row.answer.is_empty());
    // A map that nothing looks into is a record, such as a result or a set of options.
    if rows.is_empty() || (is_map && !is_looked_up(code, node)) { Vec::new() } else { rows }
}

/// Whether the code asks the map `table` for a key that is not fixed, at once or by the map's name.
fn is_looked_up(code: &Source, table: Node) -> bool {
    let text = code.all_text();
    let starts_a_lookup =
        |rest: &str| pattern!(r#"^\)?(\[|\.get\()\s*([^\s"']|["'].*[%+])"#).is_match(rest);
    let line_start = text[..table.start_byte()].rfind('\n').map_or(0, |at| at + 1);
    let declared =
        pattern!(r"(\w+)\s*(:[^=]*)?=[^=]*$").captures(&text[line_start..table.start_byte()]);
    let is_looked_up_by = |name: &str| {
        text.match_indices(name).any(|(at, _)| starts_a_lookup(&text[at + name.len()..]))
    };
    starts_a_lookup(&text[table.end_byte()..])
        || declared.is_some_and(|found| is_looked_up_by(&found[1]))
}

/// The literals in a key. A text that joins several numbers, such as `"12,7"`, stands for those.
fn inputs_in(code: &Source, key: Node) -> Vec<Literal> {
    let mut inputs = Vec::new();
    for literal in Literal::all_in(code, key) {
        match &literal {
            Literal::Text(text) if pattern!(r"^\d+( ?[,:|x_] ?\d+)+$").is_match(text) => {
                inputs.extend(
                    pattern!(r"\d+")
                        .find_iter(text)
                        .map(|it| Literal::Number(it.as_str().to_owned())),
                );
            }
            _ => inputs.push(literal),
        }
    }
    inputs
}
