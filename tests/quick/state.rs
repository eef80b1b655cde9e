//! The state, as another git implementation reads it and as many processes write it at once.

use serde_json::Value;

use crate::harness::*;

/// The lead writes the state with libgit2, and this reads it with the `git` program.
#[test]
fn another_git_implementation_finds_one_immutable_event_in_each_state_commit() {
    let project = Project::new(ONE_TASK);
    project.member(IMPLEMENTER, "a", "echo transcript-words; usual").run().exits(0);
    project.git(&["fsck", "--strict"]);
    let files_of = |commit: &str| -> Vec<(String, String)> {
        let listing = project.git(&["ls-tree", "-r", "--format=%(path) %(objectname)", commit]);
        let files = listing.lines().map(|line| line.split_once(' ').unwrap());
        files.map(|(path, oid)| (path.to_owned(), oid.to_owned())).collect()
    };
    // The files of each commit of the state, newest first.
    let versions: Vec<_> = project.git(&["rev-list", STATE]).lines().map(files_of).collect();
    for (earlier, files) in versions.iter().rev().enumerate() {
        let events: Vec<_> =
            files.iter().filter(|(path, _)| path.starts_with("items/slugs/events/")).collect();
        assert_eq!(events.len(), earlier + 1);
        assert!(events.iter().all(|event| versions[0].contains(event)));
    }
    for (path, oid) in &versions[0] {
        let text = project.git(&["cat-file", "blob", oid]);
        assert!(serde_saphyr::from_str::<Value>(&text).is_ok(), "{path}");
        assert!(
            !text.contains("transcript-words")
                && !text.contains(project.side.parent().unwrap().to_str().unwrap()),
            "{path}"
        );
    }
    for view in ["handoff.yaml", "acknowledgment.yaml", "tasks/a.yaml", "report.yaml"] {
        assert!(
            versions[0].iter().any(|(path, _)| *path == format!("items/slugs/{view}")),
            "{view}"
        );
    }
}

#[test]
fn processes_that_write_at_once_lose_no_event() {
    let tasks: Vec<_> =
        (0..16).map(|n| format!("- {{id: t{n}, title: T, covers: [R1]}}")).collect();
    let project = Project::new(&tasks.join("\n"));
    project.lead(&["intake", HANDOFF]).exits(0);
    let writers: Vec<_> = (0..16)
        .map(|n| Running::start(project.lead_command(&["task", "skip", ITEM, &format!("t{n}")])))
        .collect();
    for writer in writers {
        writer.finish().exits(0);
    }
    assert_eq!(project.states().matches(":skipped").count(), 16);
}
