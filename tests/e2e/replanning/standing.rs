//! What the lead says of an item is true at the moment that it is said.

use serde_json::json;

use crate::harness::*;

const ONE: &str = "- {id: a, title: A, covers: [R1]}";

#[test]
fn work_that_the_suite_has_yet_to_judge_is_neither_red_nor_green() {
    let project = Project::new(ONE);
    let waiting_test = r#"if [ -f src/a ]; then step=green; else step=red; fi
        : >"$SIDE/at-$step"
        until [ -e "$SIDE/after-$step" ] || [ ! -d "$SIDE" ]; do sleep 0.05; done
        test -f src/a"#;
    project.write_side("a.sh", waiting_test);
    let lead = project.member(TESTER, "a", "cp \"$SIDE/a.sh\" tests/a.sh").start();
    for (step, state) in [("red", "tests"), ("green", "code")] {
        project.wait_for(&format!("at-{step}"));
        assert_eq!(project.states(), format!("a:{state}"));
        assert_eq!(project.report()["tasks"][0]["state"], state);
        project.signal(&format!("after-{step}"));
    }
    lead.finish().exits(0);
}

#[test]
fn an_item_that_is_worked_by_hand_is_not_paused() {
    let project = Project::new(&format!("{ONE}\n- {{id: b, title: B, needs: []}}"));
    project.configure("[report]\ncommit = true").lead(&["intake", HANDOFF]).exits(0);
    for (file, text) in [("tests/a.sh", "test -f src/a\n"), ("src/a", "a\n")] {
        let claim = project.lead(&["claim", ITEM, "a", "--json"]).exits(0).json();
        let status = project.status();
        assert_eq!(status["status"], "by-hand");
        assert_eq!(status["next"], "git exec-lead submit slugs a");
        project.write(&format!("{}/{file}", claim["worktree"].as_str().unwrap()), text);
        project.lead(&["submit", ITEM, "a"]).exits(0);
        let report = project.report();
        assert_eq!(report["status"], "by-hand");
        assert_eq!(report["next"], "git exec-lead next slugs");
    }
    assert!(project.landed(".exec-lead/reports/slugs.md").unwrap().contains("1 of 2 landed"));
    project.lead(&["pause", ITEM]).exits(0);
    assert_eq!(project.status()["status"], "paused");
}

#[test]
fn a_handoff_that_is_not_committed_is_said_to_be_so_until_it_is() {
    for script in
        ["echo 'convictions: [Be kind]' >>$0", "git rm -q --cached $0; git commit -qm Out"]
    {
        let project = Project::new(ONE);
        project.sh(&script.replace("$0", HANDOFF));
        let answer = project.lead(&["intake", HANDOFF, "--json"]).exits(0).json();
        assert_eq!(answer["handoff_uncommitted"], true);
        assert_eq!(answer["warnings"][0]["file"], HANDOFF);
        project.run().exits(0).says("this handoff is not committed as it stands");
        for format in ["markdown", "pull-request", "html"] {
            project.lead(&["report", ITEM, "--format", format]).exits(0).says("is not committed");
        }

        project.commit().lead(&["refresh", ITEM]).exits(0);
        assert_eq!(project.report()["handoff_rounds"][1]["warnings"], json!([]));
        assert!(!project.lead(&["report", ITEM]).stdout.contains("is not committed"));
    }
}
