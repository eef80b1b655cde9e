//! When an agent that prints nothing counts as silent. A script plays the agent's program.

use crate::harness::*;

/// Starts a run whose implementer is a fake `claude`, which runs `script` and then does its task.
/// `keys` are further lines for that member's configuration.
fn start(keys: &str, script: &str) -> (Project, Running) {
    let project = Project::new("- {id: a, title: A, covers: [R1], tests: existing}");
    project.configure(&format!(
        "[run]\nmax_attempts = 1\n[members.own]\nrole = '{IMPLEMENTER}'\nagent = 'claude'\n{keys}"
    ));

    let bin = project.side.join("bin");
    project.executable(bin.join("claude"), &format!("{script}\ntouch src/a"));
    let mut command = project.lead_command(&["run", HANDOFF]);
    command.env("PATH", format!("{}:{}", bin.display(), std::env::var("PATH").unwrap()));
    (project, Running::start(command))
}

#[test]
fn an_agents_working_child_is_a_sign_of_life() {
    let work = "python3 -c 'import time\nend = time.time() + 6\nwhile time.time() < end: pass'";
    let (project, lead) =
        start("[health]\nflag_after = '4s'\nalert_after = '4s'\nend_after = '4s'", work);
    lead.finish().exits(0);
    assert_eq!(project.report()["filled_by"][IMPLEMENTER][0], "own (claude)");
}
