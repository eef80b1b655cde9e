//! Makes the tests that a challenge has added part of the proof's test commit.

use crate::engine::queue::replay;
use crate::engine::session::Session;
use crate::error::Result;
use crate::model::failure::{Failure, FailureKind};
use crate::model::id::Oid;
use crate::model::proof::{Chain, Proof};

/// The commits of `on`, with the change of `added` moved from on top of the code into the test
/// commit. The branch thus keeps one test commit before one code commit.
pub fn with_added_tests(
    session: &Session,
    proof: &Proof,
    on: &Chain,
    added: &Oid,
) -> Result<Result<Chain, Failure>> {
    let git = session.git;
    let Some(code) = &on.code else {
        return Ok(Err(Failure::new(
            FailureKind::Conflict,
            "the branch has the task's code already",
        )));
    };
    let tree = match git.replayed_tree(added, on.tests.as_ref().unwrap_or(&on.tip))? {
        Ok(tree) => tree,
        Err(files) => {
            let what = "the new tests touch the implementer's lines, so they cannot go before its commit; put them beside the task's other tests, and not in";
            return Ok(Err(Failure::naming(FailureKind::Conflict, what, files)));
        }
    };
    let tests = git.commit(&tree, &on.tip, &git.message_of(added)?)?;
    let code = git.commit(&git.tree_of(added)?, &tests, &git.message_of(code)?)?;
    replay::keep(session, proof, &code)?;
    Ok(Ok(Chain { tip: on.tip.clone(), tests: Some(tests), code: Some(code) }))
}
