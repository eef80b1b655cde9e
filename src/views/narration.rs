//! Puts a fact into one line, for a run's progress, for `log` and for the state's commit messages.

use super::breaks;
use crate::formats::humanize::{counted, length};
use crate::formats::one_line::one_line;
use crate::model::answer::Answer;
use crate::model::attempt::Ending;
use crate::model::event::{Event, Fact, Grouping};
use crate::model::failure::first_few;
use crate::model::forge::record::ForgeFact;
use crate::model::id::ItemId;
use crate::model::item::Item;
use crate::model::oversight::{Act, Symptom};
use crate::model::proof::{ChallengeStep, Landing};
use crate::rules::proof::auto;

/// The message of the commit that adds `event` to the state.
pub fn commit_message(item: &ItemId, event: &Event) -> String {
    let mut lines = event.facts.iter().map(line);
    let subject: String = lines.next().unwrap_or_default().chars().take(160).collect();
    let body: String = lines.map(|line| format!("\n- {line}")).collect();
    format!("{item}: {subject}\n{body}")
}

/// Whether a person who watches a run wants to see `fact`.
pub fn is_news(fact: &Fact) -> bool {
    match fact {
        Fact::RunStarted | Fact::RunEnded | Fact::SuitesRan(_) | Fact::LandingIntended(_) => false,
        Fact::TimeSpent(_) => false,
        // The run tells of an outage in a note, which has the agent's own words.
        Fact::Outages(_) | Fact::WaitStarted(_) => false,
        Fact::Act(Act::Reacted(reaction)) => {
            !matches!(reaction.symptom, Symptom::FailedCheck | Symptom::Crash)
        }
        Fact::Forge(ForgeFact::Requested(_)) => false,
        Fact::Forge(ForgeFact::Published(published)) => !published.is_switching,
        Fact::LandingDone { proofs } => !proofs.is_empty(),
        Fact::AttemptEnded(end) => end.ending != Ending::Delivered || end.id.task.is_none(),
        _ => true,
    }
}

/// Like [`line`], but names every task of a group that lands, which takes the item.
pub fn line_in(item: &Item, fact: &Fact) -> String {
    let Fact::LandingDone { .. } = fact else { return line(fact) };
    let tasks: Vec<_> = fact.proofs(item).into_iter().flat_map(|proof| &proof.tasks).collect();
    if tasks.is_empty() { line(fact) } else { format!("{}: landed", first_few(&tasks)) }
}

pub fn line(fact: &Fact) -> String {
    one_line(&match fact {
        Fact::Intake(round) => {
            let answer = &round.acknowledgment;
            match answer.blocking_gaps.len() {
                0 => format!("handoff round {} accepted at {}", answer.round, answer.base.short()),
                gaps => {
                    format!("handoff round {} rejected with {}", answer.round, counted(gaps, "gap"))
                }
            }
        }
        Fact::Team(fact) => fact.to_string(),
        Fact::Forge(fact) => fact.to_string(),
        Fact::RunStarted => "run started".to_owned(),
        Fact::RunEnded => "run ended".to_owned(),
        Fact::Measured(evidence) => format!("suite at {}: {evidence}", evidence.commit.short()),
        Fact::SuitesRan(runs) => {
            let whole = runs.baseline.saturating_add(runs.whole);
            let mut line = format!("suite runs: {whole} whole, {} selected", runs.selected);
            if runs.of_breaks > 0 {
                line += &format!(", {} for breaks", runs.of_breaks);
            }
            line
        }
        Fact::TimeSpent(spent) => {
            let parts = spent.on.iter().map(|(it, time)| format!("{it} {}", length(time.0)));
            format!("time spent: {}", parts.collect::<Vec<_>>().join(", "))
        }
        Fact::RanUnconfined { reason } => {
            format!("warning: members and suites run unconfined, with all your rights: {reason}")
        }
        Fact::Outages(outages) if outages.is_empty() => "every provider is tried again".to_owned(),
        Fact::Outages(outages) => first_few(outages),
        Fact::WaitStarted(awaited) => format!("waiting for a {awaited}"),
        Fact::AttemptStarted(start) if !start.ahead.is_empty() => {
            format!("{} started ahead of the queue, on {}", start.id, first_few(&start.ahead))
        }
        Fact::AttemptStarted(start) => format!("{} started", start.id),
        Fact::AttemptEnded(end) => match (&end.ending, &end.answer) {
            (Ending::Delivered, Some(answer)) if end.id.task.is_none() => {
                format!("{} says {}", end.id, answer.status)
            }
            (Ending::Delivered, Some(answer))
                if end.commit.is_none()
                    && let Some(reason) = auto::reason_for_no_change(end.id.role, answer) =>
            {
                format!("{} changed nothing: {reason}", end.id)
            }
            (Ending::Delivered, _) => {
                format!("{} delivered {}", end.id, counted(end.files.len(), "file"))
            }
            (Ending::Failed(failure), _) => format!("{} failed: {}", end.id, failure.summary),
            (Ending::Parked, answer)
                if end.files.is_empty() && !answer.iter().any(has_objection) =>
            {
                format!("{} found nothing to change, and does not count", end.id)
            }
            (Ending::Parked, _) => format!("{} raised an objection, and does not count", end.id),
            (Ending::Interrupted, _) => format!("{} was interrupted, and does not count", end.id),
        },
        Fact::RedProven { proof, red } => match red.set.names().len() {
            0 if red.set.characterized.is_empty() => {
                format!("{proof}: no test is red, and none is new ({})", red.evidence)
            }
            0 => format!("{proof}: the new tests pass at once ({})", red.evidence),
            count => format!("{proof}: red, {} ({})", counted(count, "test"), red.evidence),
        },
        Fact::GreenProven { proof, green } if green.evidence.scope.is_nothing() => {
            format!("{proof}: has no tests of its own, and goes to the queue")
        }
        Fact::GreenProven { proof, green } => format!("{proof}: green ({})", green.evidence),
        Fact::BreaksTried { proof, breaks } => format!("{proof}: {}", breaks::summary(breaks)),
        Fact::Challenge { proof, step } => match step {
            ChallengeStep::Opened => {
                format!("{proof}: test-implementer is challenged to add tests")
            }
            ChallengeStep::TestsAdded { .. } => format!("{proof}: the challenge has added tests"),
            ChallengeStep::Refused { setback } => {
                format!(
                    "{proof}: the answer to the challenge is refused: {}",
                    setback.failure.summary
                )
            }
            ChallengeStep::Closed => format!("{proof}: the challenge has added no test"),
        },
        Fact::Refuted { proof, setback } => {
            format!("{proof}: the attempt failed: {}", setback.failure.summary)
        }
        Fact::Requeued { proof, role, setback } => {
            format!("{proof}: back to {role} on the new tip: {}", setback.failure.summary)
        }
        Fact::Reproved { proof, .. } => {
            format!("{proof}: what it was built on has changed, so it is proved again")
        }
        Fact::LandingIntended(Landing { rollback: Some(rollback), evidence, .. }) => {
            format!("rolling back {} ({evidence}): {}", first_few(&rollback.tasks), rollback.reason)
        }
        Fact::LandingIntended(landing) => format!(
            "moving the branch to {} ({})",
            landing.evidence.commit.short(),
            landing.evidence
        ),
        Fact::LandingDone { proofs } if proofs.is_empty() => "the branch has moved".to_owned(),
        Fact::LandingDone { proofs } => format!("{}: landed", first_few(proofs)),
        Fact::Retried { proof: Some(proof) } => format!("{proof}: gets its attempts afresh"),
        Fact::Retried { proof: None } => "the branch will be reviewed again".to_owned(),
        Fact::Skipped { proof, reason } => format!("{proof}: skipped: {reason}"),
        Fact::Regrouped(Grouping { tasks, group, tests }) => {
            let how = if group.is_some() { "share one proof" } else { "on its own" };
            let kind = tests.map(|kind| format!(", with tests: {kind}")).unwrap_or_default();
            format!("{}: now {how}{kind}", first_few(tasks))
        }
        Fact::Act(act) => of_act(act),
        Fact::DefectRaised(defect) => format!(
            "defect {} ({}, for {}): {}",
            defect.id, defect.class, defect.owner, defect.summary
        ),
        Fact::DefectChanged { id, status, note } => format!("defect {id} is {status}: {note}"),
        Fact::Delivered { target, commit, rewritten_as, .. } => {
            format!("{} is on {target}", rewritten_as.as_ref().unwrap_or(commit).short())
        }
        Fact::Joined(joined) => {
            let gone = joined.withdrawn.iter().map(|task| format!("{task}: taken off the branch"));
            let new = joined.commits.iter().map(|it| {
                format!(
                    "{}: {}'s commit goes to the queue: {}",
                    it.task_id(),
                    it.author,
                    it.subject
                )
            });
            first_few(&Vec::from_iter(gone.chain(new)))
        }
        Fact::Discarded { reason } => format!("thrown away: {reason}"),
        Fact::Restored => "brought back".to_owned(),
    })
}

fn has_objection(answer: &Answer) -> bool {
    let words = [&answer.dispute, &answer.untestable, &answer.already_done];
    !answer.defects.is_empty()
        || !answer.needs.is_empty()
        || words.iter().any(|reason| reason.is_some())
}

fn of_act(act: &Act) -> String {
    match act {
        Act::Tripped { reason } => format!("the breaker has tripped: {reason}"),
        Act::Decided(it) => format!("{} decided to {}: {}", it.by, it.decision, it.reason),
        Act::Overridden(it) => format!("{} overrode the gate {}: {}", it.by, it.gate, it.reason),
        Act::Paused => "paused: what runs will finish, and nothing starts".to_owned(),
        Act::Resumed => "resumed".to_owned(),
        Act::Archived => "archived".to_owned(),
        Act::Added { task, reason } => format!("{}: added, unplanned: {reason}", task.id),
        Act::Disputed { proof, setback, .. } => {
            format!("{proof}: back to test-implementer: {}", setback.failure.summary)
        }
        Act::Needed { proof, tasks } => {
            format!("{proof}: its member needs {}, so it waits", first_few(tasks))
        }
        Act::Waived { proof, kind, by } => {
            format!("{proof}: goes on with tests: {kind}, approved by {by}")
        }
        Act::Attested { proof, attestation } => format!("{proof}: attested by {}", attestation.by),
        Act::Reopened { task, defects } => {
            format!("{task}: reopened to repair {}", first_few(defects))
        }
        Act::Messaged { proof, text } => format!("{proof}: a message for its member: {text}"),
        Act::Reacted(it) => {
            format!("{}: {} ({}): {}", it.attempt, it.symptom, it.diagnosis, it.action)
        }
        Act::Staged { proof, stage } => format!("{proof}: its member is at the step {stage}"),
        Act::Mirrored { task, mirror } => {
            format!("{task}: {} is {} in its tracker", mirror.id, mirror.status)
        }
    }
}
