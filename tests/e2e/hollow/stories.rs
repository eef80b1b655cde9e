//! The whole way of a challenge, and what people are shown of the breaks.

use super::{Table, put};
use crate::harness::*;

const WRONG: &str = "exports.total = (price, count) => price + count;";
const NO_ASSERTION: &str = "shop.total(12, 7);";

fn javascript() -> Table {
    Table::read(include_str!("javascript.yaml"))
}

#[test]
fn wrong_code_fails_the_challenge_and_the_mended_code_lands_after_one_test_commit() {
    let table = javascript();
    let project = table.project("", NO_ASSERTION, WRONG);
    // The first answer mends the code, which is not the test author's to do.
    let mends =
        format!("grep -qF 'price + count' shop.js; {}", table.write_code(&table.right_code));
    project.member(TEST_AUTHOR, "a.2", &mends);
    let report = project.run().exits(0).json();

    assert_eq!(project.attempts(TEST_AUTHOR, "a"), 3);
    assert_eq!(project.attempts(IMPLEMENTER, "a"), 2);
    assert_eq!(project.commits().len(), 2);
    assert!(project.git(&["show", &format!("{BRANCH}:shop.js")]).contains("price * count"));
    assert!(project.git(&["show", &format!("{BRANCH}~:test/total.js")]).contains("45"));
    assert!(project.read_side("briefs/implement-plan.a.2").contains("45"));
    assert_eq!(report["breaks"][0]["challenge"], "added-tests");
    assert_eq!(report["coverage_map"]["R1"]["grade"], "red-to-green");
    assert_eq!(report["coverage_map"]["R1"]["breaks_noticed"], 2);

    let verified = project.lead(&["verify", ITEM, "--json"]).exits(0).json();
    assert_eq!(verified["findings"], serde_json::json!([]));
    assert_eq!(verified["proofs"][0]["breaks"]["trials"].as_array().unwrap().len(), 2);
    project.git(&["checkout", "--quiet", BRANCH]);
    project.lead(&["check", "--base", "main"]).exits(0);
}

#[test]
fn a_survivor_lands_after_the_challenge_and_is_shown_as_text_everywhere() {
    let table = javascript();
    let code = "exports.total = (price, count) => {\n  if (count > 99) return '<b>``` @all';\n  return price * count;\n};";
    // With no time for a build ahead, the suite counts as slow, and so it runs beside the breaks.
    let project = table.project("[run]\nbuild_ahead = '0s'", &table.usual_tests, code);
    project.member(TEST_AUTHOR, "a", ":");
    let report = project.run().exits(0).json();
    assert_eq!(report["breaks"][0]["survivors"][0]["line"], 4);
    assert_eq!(report["coverage_map"]["R1"]["breaks_tried"], 4);

    let diff = "````diff\n-  if (count > 99) return '<b>``` @all';\n+  if (count > 99) return _slightly_wrong(";
    assert!(project.read_side("briefs/validate-plan..1").contains(diff));
    for format in ["markdown", "pull-request"] {
        project.lead(&["report", ITEM, "--format", format]).says("| 3 of 4 |").says(diff);
    }
    project.lead(&["report", ITEM, "--format", "html"]).says("3 of 4").says("&lt;b&gt;``` @all");
}

#[test]
fn a_hollow_proof_waits_for_a_person_who_may_ask_again_or_accept_it_without_its_grade() {
    let table = javascript();
    let project = table.project("", NO_ASSERTION, WRONG);
    project.member(TEST_AUTHOR, "a", ":");
    project.run().exits(1);
    project.lead(&["task", "retry", ITEM, "a"]).exits(0);
    let report = project.run().exits(1).json();
    assert_eq!(project.attempts(TEST_AUTHOR, "a"), 3);
    assert_eq!(project.attempts(IMPLEMENTER, "a"), 1);

    let defect = report["unresolved_defects"][0]["id"].as_str().unwrap();
    project.lead(&["defect", "resolve", ITEM, defect]).exits(0);
    let report = project.run().exits(0).json();
    assert_eq!(report["coverage_map"]["R1"]["grade"], "no-new-test");
    project.lead(&["verify", ITEM]).exits(0).says("a is hollow");
}

#[test]
fn a_break_that_hangs_is_noticed_and_the_report_names_a_bound_that_is_reached() {
    let table = javascript();
    let code = "const step = (done) => done + 2;\nexports.total = (price, count) => {\n  let sum = 0;\n  for (let done = 0; done !== 2 * count; done = step(done)) sum += price;\n  return sum;\n};";
    let project = table.project("[breaks]\nmax_breaks = 2", &table.usual_tests, code);
    let report = project.run().exits(0).json();
    assert_eq!(report["breaks"][0]["noticed"], 2);
    project.lead(&["report", ITEM]).says("noticed 2 of 2 breaks, and max_breaks left 2 untried");
}

#[test]
fn in_another_language_a_hunk_that_no_test_misses_starts_the_challenge() {
    let project = Project::new(ONE_TASK);
    let script = |first: &str, second: &str| {
        format!("greet() {{\n  echo {first}\n}}\npart() {{\n  echo {second}\n}}")
    };
    project.write("src/words.sh", &format!("{}\n", script("hi", "bye"))).commit();
    project.member(TEST_AUTHOR, "a.1", &put("tests/a.sh", ". src/words.sh; [ $(greet) = hello ]"));
    project.member(TEST_AUTHOR, "a.2", &put("tests/b.sh", ". src/words.sh; [ $(part) = bye ]"));
    project.member(IMPLEMENTER, "a.1", &put("src/words.sh", &script("hello", "hello")));
    project.member(IMPLEMENTER, "a.2", &put("src/words.sh", &script("hello", "bye")));
    project.run().exits(0);
    assert!(
        project.read_side("briefs/test-implementer.a.2").contains("-  echo hello\n+  echo bye")
    );
    assert_eq!(project.attempts(IMPLEMENTER, "a"), 2);
}

#[test]
fn verify_gives_a_reviewer_the_findings_for_a_branch_that_no_member_wrote() {
    let table = javascript();
    let project = table.project("", "", "");
    for (branch, tests, code) in
        [("hollow", NO_ASSERTION, WRONG), ("sound", &table.usual_tests, &table.right_code)]
    {
        project.git(&["checkout", "--quiet", "-b", branch, "main"]);
        project.sh(&(table.write_tests(tests) + &table.write_code(code)));
        project.commit();
    }
    project.lead(&["verify", "--base", "main"]).exits(0).says("the tests noticed 2 of 2 breaks");
    project
        .lead(&["verify", "--base", "main", "--commit", "hollow"])
        .exits(1)
        .says("shop.js:3: warning [breaks]: no test fails if")
        .says("the new tests have no assertion");
    assert_eq!(project.git(&["status", "--porcelain"]), "");
}
