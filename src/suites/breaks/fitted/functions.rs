//! Finds functions that never look at what they are given.

use std::collections::HashSet;

use tree_sitter::Node;

use crate::formats::pattern::pattern;
use crate::model::breaks::SignKind;
use crate::suites::breaks::changed::ChangedSource;
use crate::suites::breaks::languages::{Function, Literal, statements};
use crate::suites::breaks::test_text::TestText;
use crate::suites::source::syntax::{Source, is_docstring, walk};

/// The methods that a comparison in a test may end up calling.
const COMPARISONS: &str =
    "__eq__ __ne__ __contains__ eq ne Equal Equals equals isEqual asymmetricMatch";

pub fn sign<'a>(
    source: &ChangedSource,
    function: &Function<'a>,
    tests: &TestText,
) -> Option<(SignKind, Node<'a>)> {
    if is_always_equal(&source.new, function) {
        Some((SignKind::AlwaysEqual, function.node))
    } else if answers_without_looking(source, function, tests) {
        Some((SignKind::IgnoredArguments, function.node))
    } else {
        None
    }
}

/// Whether the function is a comparison with one outcome, or returns a value that has such a comparison.
fn is_always_equal(code: &Source, function: &Function) -> bool {
    let body = code.tokens_except(function.body, is_docstring);
    if !COMPARISONS.split(' ').any(|name| name == function.own_name()) {
        return pattern!(r"return (\w+ \. )*ANY\b").is_match(&body)
            && code.all_text().contains("mock");
    }
    let has_a_constant = pattern!(r"(?i)\b(true|false)\b").is_match(&body);
    let is_always_true =
        pattern!(r"or True|\|\| true|^(\{ )?(return )?(True|true)( ;)?( \})?$").is_match(&body);
    is_always_true || (has_a_constant && use_of_arguments(code, function) == Use::None)
}

/// Whether a function that the tests call gives its result without regard to its arguments.
fn answers_without_looking(source: &ChangedSource, function: &Function, tests: &TestText) -> bool {
    let code = &source.new;
    if !tests.names(&function.name) || source.language.only_raises(code, function.body) {
        return false;
    }
    let mut results = source.language.implicit_results(code, function);
    walk(function.body, |node| {
        results.extend(source.language.returned(node));
        true
    });
    let is_expected = |literal: &Literal| !literal.is_common() && tests.has(literal);
    match use_of_arguments(code, function) {
        Use::All => false,
        // It picks one of the expected answers by some of its arguments.
        Use::Some => {
            let is_an_answer = |result: &Node| {
                let literal = Literal::at(code, *result)
                    .or_else(|| Literal::at(code, result.named_child(0)?));
                result.named_child_count() <= 1 && literal.is_some_and(|it| is_expected(&it))
            };
            results.len() > 1 && results.iter().all(is_an_answer)
        }
        Use::None => {
            let is_a_method = function.name.contains('.');
            !results.is_empty()
                && (!is_a_method || Literal::all_in(code, function.body).iter().any(is_expected))
        }
    }
}

/// How many of its parameters a function uses.
#[derive(PartialEq)]
enum Use {
    None,
    Some,
    All,
}

/// Naming a parameter only to keep a linter quiet, or in the function's documentation, is no use of it.
fn use_of_arguments(code: &Source, function: &Function) -> Use {
    let parameters = function.parameter_names(code);
    let statements: Vec<_> =
        statements(function.body).into_iter().map(|it| code.text(it)).collect();
    let text = statements.join("\n");
    let text = pattern!(r"\b(let _|_(, _)*) = [^;\n]*|\b(del|void) [^;\n]*").replace_all(&text, "");
    let words: HashSet<_> =
        text.split(|it: char| !it.is_alphanumeric() && it != '_' && it != '$').collect();
    let used = parameters.iter().filter(|name| **name != "_" && words.contains(*name)).count();
    if used == parameters.len()
        || ["arguments", "locals", "super"].iter().any(|it| words.contains(it))
    {
        Use::All
    } else if used > 0 {
        Use::Some
    } else {
        Use::None
    }
}
