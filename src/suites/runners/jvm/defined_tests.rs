//! Finds the tests of a source file: by name in Java, and as one whole in the other languages.

use tree_sitter::Node;

use super::sources;
use crate::formats::pattern::pattern;
use crate::model::path::RepoPath;
use crate::model::results::Expect;
use crate::suites::source::DefinedTest;
use crate::suites::source::syntax::{Source, children, walk};

/// The annotations of a method that always give it a result under its own name.
const PLAIN_TESTS: [&str; 3] = ["Test", "ParameterizedTest", "RepeatedTest"];
/// Further annotations that make a test, beside those whose name ends in `Test`.
const OTHER_TESTS: [&str; 5] = ["TestFactory", "TestTemplate", "Theory", "Property", "Example"];

pub fn find(file: &RepoPath, text: &str) -> Vec<DefinedTest> {
    let Some(source) = Source::parse(file, text.to_owned()) else {
        return without_names(file, text);
    };
    let mut found = Vec::new();
    // A class may get tests in a way that its methods do not show.
    let mut inherited = Vec::new();
    walk(source.root(), |node| {
        if node.kind() == "method_declaration" {
            found.extend(test_of(&source, node, file));
            return false;
        }
        if node.kind() == "class_declaration" {
            let above = ["superclass", "interfaces"].map(|field| source.field(node, field));
            if is_named_as_test(source.field(node, "name")) && above != ["", ""] {
                inherited.push(above.concat());
            }
            return !modifiers(&source, node).split(' ').any(|word| word == "abstract");
        }
        node.kind() != "interface_declaration"
    });
    if found.is_empty() && !pattern!(r"\b(abstract\s+class|interface)\s").is_match(text) {
        return without_names(file, text);
    }
    if !inherited.is_empty() {
        found.push(unnamed(inherited.concat(), Expect::DoesNotFail));
    }
    found
}

/// One definition that stands for all the tests of a file, if it seems to have any.
pub fn without_names(file: &RepoPath, text: &str) -> Vec<DefinedTest> {
    if !is_named_as_test(sources::stem(file)) && !pattern!(r"@\w*Test\b").is_match(text) {
        return Vec::new();
    }
    let expect = if may_skip(text) { Expect::DoesNotFail } else { Expect::PassesIfRun };
    vec![unnamed(text.split_whitespace().collect(), expect)]
}

/// Whether the test `name` only makes cases, as a parameterised test does.
pub fn makes_cases(file: &RepoPath, text: &str, name: &str) -> bool {
    let annotation = pattern!(r"\b(ParameterizedTest|TestFactory|TestTemplate)\b");
    annotation.is_match(text)
        && find(file, text).iter().any(|it| it.name == name && annotation.is_match(&it.source))
}

fn unnamed(source: String, expect: Expect) -> DefinedTest {
    DefinedTest { name: "*".to_owned(), source, expect }
}

fn is_named_as_test(class: &str) -> bool {
    pattern!(r"^Test[A-Z].*Test$|(Tests?|TestCase|IT|Spec|Suite)$").is_match(class)
}

fn may_skip(text: &str) -> bool {
    pattern!(
        r"@ ?[\w. ]*(Ignore|Pending|Requires)|(?i:disabled|enabled)|\bassum|\babort|SkipException"
    )
    .is_match(text)
}

/// The test that `method` defines, if any.
fn test_of(source: &Source, method: Node, file: &RepoPath) -> Option<DefinedTest> {
    let own_modifiers = modifiers(source, method);
    let annotations = pattern!(r"@ (?:\w+ \. )*(\w+)").captures_iter(&own_modifiers);
    let annotations: Vec<_> = annotations.filter_map(|it| Some(it.get(1)?.as_str())).collect();
    let makes_a_test = |name: &&str| {
        let is_hook = name.starts_with("Before") || name.starts_with("After");
        (name.ends_with("Test") && !is_hook) || OTHER_TESTS.contains(name)
    };
    let mut names = vec![source.field(method, "name")];
    let is_of_junit_3 = names[0].starts_with("test") && own_modifiers == "public";
    if !annotations.iter().any(makes_a_test) && !is_of_junit_3 {
        return None;
    }

    let mut marks = own_modifiers.clone();
    let ancestors = std::iter::successors(method.parent(), Node::parent);
    for class in ancestors.filter(|node| node.kind().ends_with("_declaration")) {
        names.insert(0, source.field(class, "name"));
        marks += &format!(" {}", modifiers(source, class));
    }
    let is_nested = names.len() > 2;
    if names[0] == sources::stem(file) {
        names.remove(0);
    }
    // A set-up method may hold the assumption, so the whole file counts.
    let assumes = pattern!(r"\bassum(e[A-Z]|ing)|\babort\(|SkipException");
    let expect = if may_skip(&marks) || assumes.is_match(source.text(source.root())) {
        Expect::DoesNotFail
    } else if pattern!(r"\b(Tag|Tags|Category|groups|static)\b").is_match(&marks)
        || (is_nested && !marks.contains("Nested"))
        || !annotations.iter().any(|name| PLAIN_TESTS.contains(name))
    {
        Expect::PassesIfRun
    } else {
        Expect::Passes
    };
    Some(DefinedTest { name: names.join("::"), source: source.tokens(method), expect })
}

/// The tokens of the annotations and keywords before a declaration.
fn modifiers(source: &Source, declaration: Node) -> String {
    let found = children(declaration).into_iter().find(|node| node.kind() == "modifiers");
    found.map(|node| source.tokens(node)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(file: &str, text: &str) -> Vec<String> {
        let tests = find(&RepoPath::from_git(file), text);
        tests.iter().map(|test| format!("{} {}", test.name, test.expect)).collect()
    }

    #[test]
    fn java_tests_are_found_with_what_can_be_expected_of_them() {
        let text = r#"class ATest {
            @BeforeTest void prepare() {}
            void helper() {}
            @org.junit.Test public void plain() {}
            @ParameterizedTest @ValueSource(strings = {"a"}) void each(String text) {}
            @Test @DisabledOnOs(OS.LINUX) void sometimes() {}
            @Test @Tag("slow") void tagged() {}
            public void testOld() {}
            @Nested class Inner { @Test void deep() {} }
            static class Fixture { @Test void sample() {} }
        }"#;
        let expected = [
            "plain passes",
            "each passes",
            "sometimes does-not-fail",
            "tagged passes-if-run",
            "testOld passes-if-run",
            "Inner::deep passes",
            "Fixture::sample passes-if-run",
        ];
        assert_eq!(found("ATest.java", text), expected);
        let file = RepoPath::from_git("ATest.java");
        assert!(makes_cases(&file, text, "each") && !makes_cases(&file, text, "plain"));
    }

    #[test]
    fn inherited_tests_belong_to_the_class_that_runs_them() {
        assert_eq!(
            found("BaseTest.java", "abstract class BaseTest { @Test void a() {} }"),
            [""; 0]
        );
        assert_eq!(
            found("ATest.java", "class ATest extends BaseTest { @Test void b() {} }"),
            ["b passes", "* does-not-fail"]
        );
    }

    #[test]
    fn the_tests_of_another_language_are_one_whole() {
        assert_eq!(found("A.kt", "class A { @Test fun `joins words`() {} }"), ["* passes-if-run"]);
        assert_eq!(found("Helpers.kt", "fun words() = 1"), [""; 0]);
    }
}
