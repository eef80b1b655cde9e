//! Reads Gradle's scripts and properties: which of their entries say how the tests run.
//!
//! A script is a program in Groovy or Kotlin, and any statement of it could reach the test tasks. So
//! every statement is a test setting, except those of a few kinds that are known to be harmless.

use crate::formats::pattern::pattern;
use crate::model::files::Files;
use crate::model::path::RepoPath;
use crate::suites::source::Parts;
use crate::suites::source::manifest::Share;

/// The blocks whose statements are judged one by one.
const GROUPS: [&str; 7] =
    ["allprojects", "subprojects", "project", "buildscript", "dependencies", "constraints", "ext"];
const MAX_GROUP_DEPTH: usize = 8;

pub fn is_script(path: &RepoPath) -> bool {
    path.as_str().ends_with(".gradle") || path.as_str().ends_with(".gradle.kts")
}

pub fn parts(text: &str) -> Parts {
    let mut parts = Parts::default();
    add_statements(&tokens(text), &[], &mut parts);
    parts
}

/// Splits `gradle.properties`. A script may use any property to set up the tests.
pub fn property_parts(text: &str) -> Parts {
    let mut parts = Parts::default();
    let lines = text.lines().map(str::trim);
    for line in lines.filter(|line| !line.is_empty() && !line.starts_with(['#', '!'])) {
        let key = line.split(['=', ':', ' ']).next().unwrap_or(line);
        let share = match key {
            "version" | "group" | "description" | "VERSION_NAME" => Share::Code,
            _ if key.to_lowercase().ends_with("version") => Share::Either,
            _ => Share::Settings,
        };
        parts.add(share, line.to_owned());
    }
    parts
}

/// The folders that the scripts name for the sources and resources of the tests.
pub fn test_paths(files: &dyn Files) -> Vec<String> {
    let mut paths = Vec::new();
    for script in files.paths().iter().filter(|path| is_script(path)) {
        let text = files.text(script).unwrap_or_default();
        for line in text.lines().filter(|line| pattern!(r"[sS]rcDirs?\b").is_match(line)) {
            let folders = pattern!(r#"["']((?:[\w.-]+/)*tests?(?:/[\w./-]*)?)["']"#);
            // The name of a source set, as in `sourceSets["test"].java.srcDir(…)`, comes first.
            let arguments = line.split_once("rcDir").map_or("", |(_, arguments)| arguments);
            for folder in folders.captures_iter(arguments) {
                paths.extend(script.join(&format!("../{}", &folder[1])).map(|it| it.to_string()));
            }
        }
    }
    paths
}

/// Words, whole strings, line ends and single marks. Comments are left out.
fn tokens(text: &str) -> Vec<&str> {
    let token = pattern!(
        r#"(?sx) //[^\n]* | /\*.*?\*/ | """.*?""" | '''.*?'''
        | "(?:[^"\\\n]|\\.)*" | '(?:[^'\\\n]|\\.)*' | \w+ | \n | \S"#
    );
    let all = token.find_iter(text).map(|found| found.as_str());
    all.filter(|token| !token.starts_with("//") && !token.starts_with("/*")).collect()
}

fn statements<'a>(tokens: &'a [&'a str]) -> Vec<&'a [&'a str]> {
    let mut found = Vec::new();
    let mut depth = 0_usize;
    let mut start = 0;
    for (at, token) in tokens.iter().enumerate() {
        match *token {
            "{" | "(" | "[" => depth += 1,
            "}" | ")" | "]" => depth = depth.saturating_sub(1),
            "\n" | ";" if depth == 0 => {
                let is_unfinished = at > start && [",", "=", "+", "."].contains(&tokens[at - 1]);
                let is_continued = tokens.get(at + 1).is_some_and(|it| [".", "{"].contains(it));
                if !is_unfinished && !is_continued {
                    found.push(&tokens[start..at]);
                    start = at + 1;
                }
            }
            _ => {}
        }
    }
    found.push(&tokens[start..]);
    found.retain(|statement| !statement.is_empty());
    found
}

/// Adds the statements of a script, or of the block that the headers `groups` lead to.
fn add_statements(tokens: &[&str], groups: &[String], parts: &mut Parts) {
    for statement in statements(tokens) {
        if let Some((header, body)) = as_group(statement)
            && groups.len() < MAX_GROUP_DEPTH
        {
            add_statements(body, &[groups, &[header]].concat(), parts);
            continue;
        }
        let text = joined(statement);
        let is_dependency = groups.iter().any(|header| header == "dependencies");
        parts.add(share(&text, is_dependency), format!("{} > {text}", groups.join(" > ")));
    }
}

/// The header and the body of a statement that is one of the [`GROUPS`].
fn as_group<'a>(statement: &'a [&'a str]) -> Option<(String, &'a [&'a str])> {
    let open = statement.iter().position(|token| *token == "{")?;
    let header = joined(&statement[..open]);
    let body = statement[open + 1..].strip_suffix(&["}"])?;
    let is_plain = pattern!(r#"^\w+( \( ["'][\w:.-]*["'] \))?$"#).is_match(&header);
    (is_plain && GROUPS.contains(&statement[0])).then_some((header, body))
}

fn joined(tokens: &[&str]) -> String {
    tokens.iter().filter(|token| **token != "\n").copied().collect::<Vec<_>>().join(" ")
}

fn share(statement: &str, is_dependency: bool) -> Share {
    // Every new module needs this one, and without it the module's tests are missed.
    let chooses_junit = pattern!(
        r#"^(tasks \. )?(test|named( < Test >)? \( ["']test["'] \)|withType( < Test >( \( \))?| \( Test \))( \. configureEach)?) \{ useJUnitPlatform \( \) \}$"#
    );
    let names_a_version =
        pattern!(r#"^((def|val|ext \.) )?\w*[vV]ersion = ["'][\w.+-]*["']$"#).is_match(statement);
    if chooses_junit.is_match(statement) || (names_a_version && !statement.starts_with("version")) {
        return Share::Either;
    }

    // A string matters only if it holds code.
    let strings = pattern!(r#""[^"$]*(\$\w[^"$]*|\$\{[\w.]+(\(\))?\}[^"$]*)*"|'[^']*'"#);
    let code = strings.replace_all(statement, "");
    let (first, rest) = code.split_once(' ').unwrap_or((&code, ""));
    let reaches_far = pattern!(
        r"\b(tasks|gradle|sourceSets|afterEvaluate|doFirst|doLast|files?|fileTree|File|exec|execute|includeBuild|evaluate)\b"
    );
    if is_dependency {
        let uses_test_task = pattern!(r"[^.] test [.{]").is_match(&code);
        if reaches_far.is_match(&code) || uses_test_task || rest.starts_with(['.', '{', '=']) {
            return Share::Settings;
        }
        let is_for_tests = first.starts_with("test") || first.contains("Test");
        return if is_for_tests { Share::Either } else { Share::Code };
    }
    let describes_the_product = pattern!(
        r"(?x) ^( application | apply\ plugin | dependency(Resolution)?Management | description | group
        | import | include | (tasks\ \.\ )?(jar|javadoc) | java | kotlin | mainClassName
        | pluginManagement | plugins | publishing | repositories | rootProject\ \.\ name
        | (source|target)Compatibility | version )\b"
    )
    .is_match(&code);
    let mentions_tests = pattern!(r"\btest|Test").is_match(&code);
    if describes_the_product && !mentions_tests && !reaches_far.is_match(rest) {
        Share::Code
    } else {
        Share::Settings
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::files::MemoryFiles;

    fn share_of(parts: &Parts) -> &'static str {
        match (parts.settings.is_empty(), parts.code.is_empty()) {
            (false, _) => "settings",
            (true, false) => "code",
            (true, true) => "neither",
        }
    }

    #[test]
    fn a_statement_is_a_test_setting_unless_it_is_known_to_be_harmless() {
        for (script, expected) in [
            ("// test.enabled = false\n/* tasks */", "neither"),
            ("dependencies {\n  testImplementation 'a:b:1',\n    'a:c:1'\n}", "neither"),
            ("subprojects { dependencies { testImplementation(libs.junit.api) } }", "neither"),
            (
                "dependencies { testRuntimeOnly(\"a:b:${versions.b}\") { exclude(group = \"c\") } }",
                "neither",
            ),
            ("val mockitoVersion = \"5.1\"", "neither"),
            ("tasks.named<Test>(\"test\") {\r\n    useJUnitPlatform()\r\n}\r\n", "neither"),
            ("dependencies { api(project(\":testkit\")); implementation 'a:latest:1' }", "code"),
            ("plugins { `java-library` }\nversion = '2'\ninclude 'tests'", "code"),
            ("repositories { maven { url = 'https://example.invalid/test' } }", "code"),
            ("tasks.jar { manifest { attributes('Main-Class': 'a.App') } }", "code"),
            ("test { useJUnitPlatform(); exclude '**/New*' }", "settings"),
            ("subprojects { test.enabled = false }", "settings"),
            ("tasks['te' + 'st'].onlyIf { false }", "settings"),
            ("sourceSets.test.java.srcDirs = ['fake']", "settings"),
            ("java { test.enableAssertions = false }", "settings"),
            ("dependencies { test.enabled = false }", "settings"),
            ("dependencies { testImplementation('a:b:1') { test.enabled = false } }", "settings"),
            ("dependencies { testImplementation files('fake.jar') }", "settings"),
            ("version = \"${test.enabled = false}\"", "settings"),
            ("apply from: 'other.gradle'", "settings"),
        ] {
            assert_eq!(share_of(&parts(script)), expected, "{script}");
        }
    }

    #[test]
    fn a_property_is_a_test_setting_unless_it_is_a_version() {
        for (line, expected) in [
            ("junitVersion=5.9", "neither"),
            ("version = 2", "code"),
            ("systemProp.junit.jupiter.conditions.deactivate=*", "settings"),
            ("skipSlow=true", "settings"),
        ] {
            assert_eq!(share_of(&property_parts(line)), expected, "{line}");
        }
    }

    #[test]
    fn a_script_can_name_the_folders_of_its_tests() {
        let script = "sourceSets {\n main.java.srcDirs = ['src']\n test.java.srcDirs = ['test']\n}";
        assert_eq!(test_paths(&MemoryFiles::from_iter([("a/build.gradle", script)])), ["a/test"]);
    }
}
