//! Splits a `CMakeLists.txt`, which declares the tests as well as the product.

use crate::formats::pattern::pattern;
use crate::suites::source::Parts;

/// CTest runs whatever `add_test` names. So a command is the test author's if it mentions a test, or is
/// about a program that such a command declares.
pub fn parts(text: &str) -> Parts {
    let of_tests =
        pattern!(r"(?i)(^|[^a-z])[cg]?test(s|ing)?([^a-z]|$)|Catch2|doctest|(?-i:[a-z]Test)");
    let mut parts = Parts::default();
    let mut test_programs = Vec::new();
    for words in commands(text) {
        let name = words[0].to_lowercase();
        let subject = words.get(2).copied();
        let command = words.join(" ");
        if of_tests.is_match(&command) || test_programs.contains(&subject) {
            if name == "add_executable" {
                test_programs.push(subject);
            }
            parts.tests.push(command);
        } else if !name.starts_with("end") {
            parts.code.push(command);
        }
    }
    parts
}

/// Each command as its tokens, without comments.
fn commands(text: &str) -> Vec<Vec<&str>> {
    let token = pattern!(r#"(?s)#\[=*\[.*?\]=*\]|#[^\n]*|"(?:[^"\\]|\\.)*"|[()]|[^\s()"]+|""#);
    let tokens = token.find_iter(text).map(|found| found.as_str());
    let mut commands = Vec::new();
    let mut words = Vec::new();
    let mut depth = 0_usize;
    for token in tokens.filter(|token| !token.starts_with('#')) {
        words.push(token);
        if token == "(" {
            depth += 1;
        } else if token == ")" {
            depth = depth.saturating_sub(1);
            if depth == 0 {
                commands.push(std::mem::take(&mut words));
            }
        }
    }
    if !words.is_empty() {
        commands.push(words);
    }
    commands
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_commands_that_mention_tests_are_the_test_authors() {
        let found = parts(
            "add_library(slug latest.c) # no test\nadd_executable(words\n  tests/words.c)\n\
             target_link_libraries(words slug)\nADD_TEST(NAME words COMMAND words \")\")",
        );
        assert_eq!(found.code, ["add_library ( slug latest.c )"]);
        assert_eq!(found.tests.len(), 3, "{found:?}");
    }
}
