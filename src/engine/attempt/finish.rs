//! Ends an attempt: commits what the member left, and records how the attempt went.

use std::path::Path;

use super::challenge;
use super::commit::{self, Committed};
use crate::engine::exec::pool::Pool;
use crate::engine::member::left_out;
use crate::engine::session::Session;
use crate::error::Result;
use crate::model::answer::Answer;
use crate::model::attempt::{End, Ending, Start};
use crate::model::member::Usage;
use crate::model::oversight::Symptom;
use crate::model::plan::TestsKind;
use crate::model::results::Exit;
use crate::rules::proof::auto;
use crate::rules::roles::outcome::{self, Observed};
use crate::rules::routing;
use crate::store::local;
use crate::sys::bounded_log::FLOOD_BYTES;
use crate::sys::process::Finished;
use crate::sys::stop::Stop;
use crate::sys::text;
use crate::{formats, ops};

/// How the member's process ended.
#[derive(Default)]
pub struct Outcome<'a> {
    /// `None` if the lead stopped the member.
    pub finished: Option<&'a Finished>,
    pub usage: Usage,
    /// A result that was given to `submit`. It takes the place of the attempt's result file.
    pub result: Option<Answer>,
}

/// Ends an attempt without counting it, and saves its files. No configured command runs.
pub fn interrupt(session: &Session, start: &Start) -> Result<()> {
    record(session, start, &Outcome::default(), &Stop::default())
}

/// Commits the worktree's files, and records the attempt's end with whatever follows from it.
pub fn record(session: &Session, start: &Start, outcome: &Outcome, stop: &Stop) -> Result<()> {
    let git = session.git;
    let item = session.item()?;
    let proof = start.proof.as_ref().and_then(|id| item.proofs.get(id));
    let answer = match &outcome.result {
        Some(given) => Ok(Some(given.clone())),
        None => read_answer(&local::attempt_dir(git, item.id(), &start.id).join("result.yaml")),
    };
    let mut exit = outcome.finished.map(|finished| finished.exit);
    let was_silent =
        start.claim.is_none() && item.oversight.has_shown(&start.id, Symptom::Abandoned);
    // The result is the last thing that a member writes, so one that hangs after it has finished.
    if matches!(answer, Ok(Some(_))) && (was_silent || exit == Some(Exit::TimedOut)) {
        exit = Some(Exit::Code(0));
    }
    let has_succeeded = exit == Some(Exit::Code(0));

    // The stop of a silent member is set, and must not keep its work from being formatted.
    let stop = if was_silent { &Stop::default() } else { stop };
    let Committed { commit, files, mut breach } =
        git.retry_after_gc(|| commit::save(session, &item, proof, start, has_succeeded, stop))?;
    let worktree = Pool::of(start).worktree(&session.executor, start.worktree);
    if has_succeeded && let Some(operation) = worktree.unfinished() {
        breach = Some(outcome::half_done(operation));
    }

    let breached = breach.is_some();
    let ending = outcome::ending(Observed {
        role: start.id.role,
        proof,
        kind: proof.map_or(TestsKind::Check, |proof| auto::required_kind(&item, proof)),
        exit,
        timeout: item.config().run.attempt_timeout,
        flooded: outcome.finished.is_some_and(|finished| finished.printed >= FLOOD_BYTES),
        answer: &answer,
        breach,
        changed: commit.is_some(),
        denials: outcome.finished.map_or(&[], |finished| &finished.denials),
        has_worktree: worktree.exists(),
    });
    let mut ending = match ending {
        Ending::Failed(failure) => {
            Ending::Failed(failure.explained_by(&left_out::of_attempt(git, item.id(), &start.id)))
        }
        other => other,
    };
    let mut with_tests = None;
    if ending == Ending::Delivered
        && let Some(proof) = proof.filter(|proof| proof.open_challenge().is_some())
        && let Some(added) = &commit
    {
        match challenge::with_added_tests(session, proof, &start.on, added)? {
            Ok(chain) => with_tests = Some(chain),
            Err(failure) => ending = Ending::Failed(failure),
        }
    }
    let end = End {
        id: start.id.clone(),
        ending,
        tree: commit.as_ref().map(|commit| git.tree_of(commit)).transpose()?,
        commit,
        breached,
        files,
        answer: answer.ok().flatten(),
        usage: outcome.usage,
    };
    session.record(|item| {
        Ok(routing::after_attempt(item, end, with_tests, &mut ops::defect_factory(item)))
    })
}

fn read_answer(path: &Path) -> Result<Option<Answer>> {
    // An error here is recorded in the state, so it names the variable and no path of this machine.
    const NAME: &str = "$EXEC_LEAD_RESULT";
    if !path.exists() {
        return Ok(None);
    }
    formats::answer::read(NAME, &text::read(path, NAME, formats::answer::MAX_BYTES)?)
}
