//! Decides whether an attempt delivered, failed or was interrupted, before any suite has run.

use crate::error::Error;
use crate::model::answer::{Answer, AnswerStatus};
use crate::model::attempt::Ending;
use crate::model::confinement::Denial;
use crate::model::failure::{Failure, FailureKind};
use crate::model::plan::TestsKind;
use crate::model::proof::Proof;
use crate::model::results::Exit;
use crate::model::role::Role;
use crate::model::time::Span;
use crate::rules::proof::auto;

/// What the lead saw of an attempt.
pub struct Observed<'a> {
    pub role: Role,
    /// `None` for the review.
    pub proof: Option<&'a Proof>,
    /// The kind that the proof is held to.
    pub kind: TestsKind,
    /// `None` if the lead stopped the member.
    pub exit: Option<Exit>,
    pub timeout: Span,
    /// The member printed more than the limit, and was ended.
    pub flooded: bool,
    /// The member's result file: `Ok(None)` if it wrote none, and an error if it cannot be read.
    pub answer: &'a Result<Option<Answer>, Error>,
    /// How the member crossed its boundary, if it did.
    pub breach: Option<Failure>,
    /// The member changed at least one file.
    pub changed: bool,
    /// What confinement denied to the member, as far as its output shows.
    pub denials: &'a [Denial],
    pub has_worktree: bool,
}

/// The failure of a member that left a git `operation`, such as a rebase, unfinished. The files in
/// its worktree are then not what it meant to deliver.
pub fn half_done(operation: &str) -> Failure {
    let summary = format!(
        "the member left a {operation} half done in its worktree; the lead makes the commits, so just edit the files"
    );
    Failure::new(FailureKind::Permission, summary)
}

pub fn ending(observed: Observed) -> Ending {
    let Some(exit) = observed.exit else { return Ending::Interrupted };
    let denials = observed.denials;
    match failure(observed, exit) {
        Some(failure) => Ending::Failed(failure.explained_by(denials)),
        None => Ending::Delivered,
    }
}

/// The first reason why the attempt failed, or `None` if it delivered.
fn failure(observed: Observed, exit: Exit) -> Option<Failure> {
    use FailureKind::{NoChange, Timeout, Unknown, Validation};
    let fail = |kind, summary: String| Some(Failure::new(kind, summary));
    let answer = observed.answer.as_ref().ok().and_then(Option::as_ref);
    let says_fail = answer.is_some_and(|answer| answer.status == AnswerStatus::Fail);
    if observed.breach.is_some() {
        return observed.breach;
    }
    if !observed.has_worktree {
        return fail(Unknown, "the worktree was deleted while the member ran".into());
    }
    if observed.flooded {
        let summary = "the member flooded its output and was ended; make it print less";
        return fail(Unknown, summary.into());
    }
    match exit {
        Exit::TimedOut => {
            let summary =
                format!("the member timed out after {} (attempt_timeout)", observed.timeout);
            return fail(Timeout, summary);
        }
        Exit::Signal(signal) => {
            let evidence = vec![format!("signal {signal}")];
            return Some(Failure::naming(Unknown, "the member was ended", evidence));
        }
        Exit::Code(code) if code != 0 && !says_fail => {
            let failure = Failure::new(Unknown, format!("the member exited with {code}"));
            return Some(Failure { evidence: vec![format!("exited with {code}")], ..failure });
        }
        Exit::Code(_) => {}
    }
    if let Err(garbled) = observed.answer {
        return fail(
            Validation,
            format!("the member's result cannot be read: {garbled}; {}", garbled.hints.join("; ")),
        );
    }
    if observed.role == Role::Validate {
        let missing = "the validator wrote no result; it must write at least `status: PASS` or `status: FAIL` to $EXEC_LEAD_RESULT";
        return answer.is_none().then(|| Failure::new(Validation, missing));
    }
    let gives_reason =
        answer.is_some_and(|it| auto::reason_for_no_change(observed.role, it).is_some());
    // Agents often call it a FAIL when they have written nothing, and give their reason all the same.
    let has_explained = observed.kind == TestsKind::Auto && gives_reason && !observed.changed;
    // In a challenge, they may mean by it that the code fails their new tests.
    let is_challenge = observed.proof.is_some_and(|proof| proof.open_challenge().is_some());
    if is_challenge && (observed.changed || exit == Exit::Code(0)) {
        return None;
    }
    if says_fail && !has_explained {
        let reason =
            answer.and_then(|answer| answer.summary.as_deref()).unwrap_or("it gave no reason");
        return fail(Unknown, format!("the member reported FAIL: {reason}"));
    }
    if observed.changed || may_change_nothing(&observed, gives_reason) {
        return None;
    }
    fail(NoChange, "the member changed nothing in its worktree".to_owned())
}

fn may_change_nothing(observed: &Observed, gives_reason: bool) -> bool {
    let Some(proof) = observed.proof else { return false };
    let is_auto = observed.kind == TestsKind::Auto;
    let is_repair = !proof.repairs.is_empty();
    if observed.role == Role::Test {
        // Not every finding of a review can be made a test.
        return is_repair || (is_auto && gives_reason);
    }
    if !is_auto {
        // Tests of existing behaviour need no new code.
        return observed.kind == TestsKind::Characterize && !is_repair;
    }
    match &proof.red {
        Some(red) => !red.set.is_red(),
        // A repair has been sent back once, so a reason alone is not enough again.
        None => gives_reason && !is_repair,
    }
}
