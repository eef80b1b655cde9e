//! The commands that `init` writes for the runner `junit`, each with its real program.

use crate::harness::*;

/// Runs a task whose `tests` cannot load or link before there is any code. The first attempt at the
/// code is `wrong`, and must be refused with the words `refusal`.
fn assert_lands(base: &str, tests: &str, [wrong, refusal]: [&str; 2], code: &str, name: &str) {
    let script = |body| format!("{}\n{body}\n", include_str!("cheats/edit.sh"));
    let project = Project::with_suite("", ONE_TASK);
    project.sh(&script(base));
    project.commit_with_own_configuration().says("for junit");
    project.configure("[breaks]\nmax_breaks = 0\n[run]\nflaky_reruns = 0");
    project.member(TEST_AUTHOR, "a", &script(tests));
    project.member(IMPLEMENTER, "a.1", &script(wrong)).member(IMPLEMENTER, "a", &script(code));
    let report = project.run().exits(0).json();
    let brief = project.brief(IMPLEMENTER, "a", 2);
    assert!(brief.contains(refusal), "{brief}");
    assert_eq!(report["coverage_map"]["R1"]["grade"], "red-to-green");
    assert_eq!(report["evidence"]["passed"], 2);
    project.lead(&["report", ITEM]).says(name);
}

#[test]
fn rspec_needs_no_formatter_and_a_skip_is_no_pass() {
    assert_lands(
        r#"put spec/old_spec.rb 'RSpec.describe("old") { it "lowers" do end }'"#,
        r#"put spec/words_spec.rb 'require "words"' 'RSpec.describe("words") { it "joins" do join end }'"#,
        ["put lib/words.rb 'def join = skip'", "are skipped"],
        "put lib/words.rb 'def join = 1'",
        "words joins",
    );
}

#[test]
fn ctest_takes_its_tests_from_the_test_author_alone() {
    assert_lands(
        "put CMakeLists.txt 'cmake_minimum_required(VERSION 3.21)' 'project(slug C)' 'enable_testing()' \
             'add_library(slug slug.c)' 'add_test(NAME old COMMAND true)'
         put slug.c 'int lower(void) { return 0; }'",
        "put tests/words.c 'int join(void);' 'int main(void) { return join(); }'
         add CMakeLists.txt 'add_executable(words tests/words.c)' 'target_link_libraries(words slug)' \
             'add_test(NAME joins COMMAND words)'",
        ["swap CMakeLists.txt 'COMMAND words' 'COMMAND true'", "may not change the tests inside"],
        "add slug.c 'int join(void) { return 0; }'",
        "joins",
    );
}

#[test]
fn bun_reports_a_file_that_does_not_load_and_keeps_its_settings() {
    assert_lands(
        r#"put package.json '{"scripts": {"test": "bun test"}}'
           put old.test.ts 'import {test} from "bun:test";' 'test("lowers", () => {});'"#,
        r#"put words.test.ts 'import {test} from "bun:test";' 'import {join} from "./words";' 'test("joins", join);'"#,
        [
            "put bunfig.toml '[test]' 'pathIgnorePatterns = [\"words*\"]'",
            "holds only with its own test settings",
        ],
        "rm bunfig.toml; put words.ts 'export const join = () => {};'",
        "joins",
    );
}
