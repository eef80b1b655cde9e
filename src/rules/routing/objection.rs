//! Decides what follows when a member objects to its task, rather than failing at it.
//!
//! Such an attempt is *parked*: it does not count as failed, so a member loses nothing by being
//! honest.

use super::retry;
use crate::model::answer::Finding;
use crate::model::attempt::{Attempt, End, Ending};
use crate::model::defect::{Class, Defect, Origin, Proposal, Severity};
use crate::model::event::Fact;
use crate::model::failure::{Failure, FailureKind, first_few};
use crate::model::item::Item;
use crate::model::oversight::{Act, Symptom};
use crate::model::path::PathSet;
use crate::model::plan::TestsKind;
use crate::model::proof::{Proof, Setback};
use crate::model::role::Role;
use crate::rules::defects::{DefectFactory, is_about, raised};
use crate::rules::forge::requests;
use crate::rules::oversight::health;
use crate::rules::planning;
use crate::rules::proof::auto;
use crate::rules::schedule::blockers::is_blocking;
use crate::rules::schedule::list_order;

/// Parks `end` if the member has objected, and returns the facts that follow. `defects` are those
/// that the member stated.
pub fn park_if_objected(
    item: &Item,
    proof: &Proof,
    attempt: &Attempt,
    end: &mut End,
    defects: &mut Vec<Defect>,
    factory: &mut DefectFactory,
) -> Vec<Fact> {
    if end.breached || end.ending == Ending::Interrupted {
        return Vec::new();
    }
    if finds_rewording_done(item, proof, end) {
        end.ending = Ending::Delivered;
        return Vec::new();
    }
    let facts = needs_earlier_task(item, proof, end, defects)
        .or_else(|| dispute(item, proof, end, defects, factory))
        .or_else(|| nothing_needed(item, proof, end, defects))
        .or_else(|| declined_request(item, proof, end))
        .or_else(|| proposal(item, proof, end, factory))
        .or_else(|| outside_territory(item, attempt, end, factory));
    let parks = |defect: &Defect| {
        let is_about_own_task = defect.task == end.id.task;
        let is_for_others = defect.class != Class::Execution || !is_about_own_task;
        is_blocking(defect)
            && (is_for_others || defect.severity == Severity::Critical)
            // Delivered work is still taken if the defect is about another task.
            && (is_about_own_task || end.ending != Ending::Delivered)
            && holds_up(item, defect, proof)
    };
    if facts.is_some() || defects.iter().any(parks) {
        end.ending = Ending::Parked;
    }
    facts.unwrap_or_default()
}

/// Whether `defect` will keep `proof` from starting again. Only such a defect parks an attempt,
/// since a parked attempt costs nothing and could otherwise repeat for ever.
fn holds_up(item: &Item, defect: &Defect, proof: &Proof) -> bool {
    let its_proof = defect.task.as_ref().and_then(|task| item.proof_of.get(task));
    let is_about_a_dependency = its_proof.is_some_and(|id| proof.dependencies().any(|it| it == id));
    defect.severity == Severity::Critical || is_about(defect, proof) || is_about_a_dependency
}

/// Whether a task was reworded after it had landed, and its first member says that the branch does
/// what the new words ask. The task then goes on as one of the kind `auto`, so no person is asked.
fn finds_rewording_done(item: &Item, proof: &Proof, end: &End) -> bool {
    let is_idle = matches!(&end.ending, Ending::Failed(it) if it.kind == FailureKind::NoChange);
    let says_so = end.answer.as_ref().is_some_and(|answer| answer.already_done.is_some());
    proof.after_rewording
        && proof.red.is_none()
        && proof.repairs.is_empty()
        && is_idle
        && says_so
        && auto::required_kind(item, &Proof { kind: TestsKind::Auto, ..proof.clone() })
            == TestsKind::Auto
}

/// Handles a member that cannot do without a task that its own only follows in the plan. It says so
/// with `needs` in its result, or by giving up with a defect of that task.
fn needs_earlier_task(
    item: &Item,
    proof: &Proof,
    end: &End,
    defects: &[Defect],
) -> Option<Vec<Fact>> {
    let answer = end.answer.as_ref()?;
    let mut blamed = Vec::new();
    if end.ending != Ending::Delivered {
        blamed.extend(defects.iter().filter(|it| is_blocking(it)).flat_map(|it| &it.task));
    }
    if answer.needs.is_empty() && blamed.is_empty() {
        return None;
    }
    let missing = list_order::missing(item, proof).into_iter().map(|task| &task.id);
    let mut tasks: Vec<_> =
        missing.filter(|id| answer.needs.contains(id) || blamed.contains(id)).cloned().collect();
    // A defect of work that has landed holds up what depends on that work.
    for id in blamed {
        let is_followed = item.proof_of.get(id).is_some_and(|it| proof.follows.contains(it));
        if is_followed && !tasks.contains(id) {
            tasks.push(id.clone());
        }
    }
    tasks.retain(|id| !proof.found_needs.contains(id));
    (!tasks.is_empty()).then(|| vec![Act::Needed { proof: proof.id.clone(), tasks }.into()])
}

/// Handles an implementer that says a test is wrong, be it a new one or an old one. It says so with `dispute` in its result, or by
/// giving up with a defect that cites one of the tests.
///
/// The proof goes back to the test author. If the defect is for preparation, it waits for that
/// first.
fn dispute(
    item: &Item,
    proof: &Proof,
    end: &End,
    defects: &mut Vec<Defect>,
    factory: &mut DefectFactory,
) -> Option<Vec<Fact>> {
    // In a bootstrap, the implementer may change the tests itself.
    if end.id.role != Role::Implement || proof.kind == TestsKind::Bootstrap {
        return None;
    }
    let red = proof.red.as_ref();
    let files = proof.files.get(&Role::Test).into_iter().flatten().map(ToString::to_string);
    let names: Vec<String> = files.chain(red.into_iter().flat_map(|red| red.set.names())).collect();
    let cites_a_test = |defect: &Defect| {
        defect.evidence.iter().any(|entry| {
            names
                .iter()
                .any(|name| entry.starts_with(name) || name.ends_with(&format!("::{entry}")))
        })
    };
    let cited = defects.iter().position(|defect| {
        end.ending != Ending::Delivered
            && defect.severity < Severity::Critical
            && cites_a_test(defect)
    });
    let index = cited.or_else(|| {
        let reason = end.answer.as_ref()?.dispute.clone()?;
        defects.push(factory.defect(
            Finding { task: end.id.task.clone(), ..Finding::new(Class::Execution, reason) },
            Origin::Member,
        ));
        Some(defects.len() - 1)
    })?;
    let defect = &mut defects[index];
    if defect.class == Class::Execution {
        defect.origin = Origin::Dispute;
        defect.owner = Role::Test.to_string();
        defect.action = "mend the test, or stand by it".to_owned();
    }
    let failure = Failure {
        evidence: defect.evidence.clone(),
        ..Failure::new(
            FailureKind::TestFailure,
            format!("the implementer disputes the tests: {}", defect.summary),
        )
    };
    // Where nobody said beforehand which tests to write, the first dispute only asks for a test to be
    // changed, and the test author has not failed.
    let is_first =
        !item.defects.values().any(|it| it.origin == Origin::Dispute && is_about(it, proof));
    let free = is_first
        && defect.origin == Origin::Dispute
        && (red.is_none() || proof.kind == TestsKind::Auto);
    let allowed = retry::allowance(item, Some(proof), failure.kind);
    let failures = proof.failures.get(&Role::Test).copied().unwrap_or(0) + 1;
    let mut facts = Vec::new();
    if !free && failures >= allowed {
        let why = "is out of attempts at its tests";
        facts.push(factory.exhausted(Some(proof.first_task()), Some(Role::Test), why, &failure));
    }
    let setback =
        Setback { failure, commit: red.map(|red| red.evidence.commit.clone()), tree: None };
    facts.insert(0, Act::Disputed { proof: proof.id.clone(), setback, free }.into());
    Some(facts)
}

/// Handles a member that changes nothing for a task such as "Run the linter and fix what it finds".
/// The plan allows for that, so no person needs to approve it. The task is then proved by running
/// the suite on the tip.
fn nothing_needed(item: &Item, proof: &Proof, end: &End, defects: &[Defect]) -> Option<Vec<Fact>> {
    let is_idle = matches!(&end.ending, Ending::Failed(it) if it.kind == FailureKind::NoChange);
    let is_allowed = proof.kind == TestsKind::Existing
        && proof.repairs.is_empty()
        && item.tasks_of(proof).all(planning::is_conditional);
    let by = "the plan, which asks for a change only if one is needed".to_owned();
    (is_idle && is_allowed && !defects.iter().any(is_blocking))
        .then(|| vec![Act::Waived { proof: proof.id.clone(), kind: TestsKind::Check, by }.into()])
}

/// Handles an implementer that changes nothing for a request on the pull request, and says why.
fn declined_request(item: &Item, proof: &Proof, end: &End) -> Option<Vec<Fact>> {
    let is_idle = end.id.role == Role::Implement && end.files.is_empty() && proof.red.is_none();
    if !is_idle {
        return None;
    }
    requests::decline(item, proof, auto::reason_for_no_change(end.id.role, end.answer.as_ref()?)?)
}

/// Asks a person to approve a member's word that the task is untestable or already done. Once the
/// task has red tests, neither can be true. An `auto` task needs no approval, unless it is a repair.
fn proposal(
    item: &Item,
    proof: &Proof,
    end: &End,
    factory: &mut DefectFactory,
) -> Option<Vec<Fact>> {
    if proof.red.as_ref().is_some_and(|red| red.set.is_red()) {
        return None;
    }
    let is_idle_repair = !proof.repairs.is_empty() && end.ending != Ending::Delivered;
    if auto::required_kind(item, proof) == TestsKind::Auto && !is_idle_repair {
        return None;
    }
    let answer = end.answer.as_ref()?;
    let role = end.id.role;
    let (proposal, word, reason) = match &answer.untestable {
        Some(reason) if role == Role::Test => (Proposal::Untestable, "untestable", reason),
        _ => (Proposal::AlreadyDone, "already done", answer.already_done.as_ref()?),
    };
    let task = proof.first_task();
    let summary = format!("{role} says that task {task} is {word}: {reason}");
    Some(vec![factory.proposal(task, proposal, summary)])
}

/// Raises a defect for the owner of the files, if a member changed any outside its territory. Once
/// that defect is closed, the task may change the files that it names.
fn outside_territory(
    item: &Item,
    attempt: &Attempt,
    end: &End,
    factory: &mut DefectFactory,
) -> Option<Vec<Fact>> {
    let members = &item.config().members;
    let workspace = &item.handoff().workspace;
    let own = members.get(&attempt.start.member)?;
    if own.territory.is_empty() || end.ending != Ending::Delivered {
        return None;
    }
    let territory = PathSet::of(&own.territory);
    let agreed = item.defects.values().filter(|defect| {
        defect.origin == Origin::Territory && !defect.is_live() && defect.task == end.id.task
    });
    let agreed: Vec<_> = agreed.flat_map(|defect| &defect.evidence).collect();
    let outside: Vec<_> = end
        .files
        .iter()
        .filter(|file| {
            !territory.matches_in(file, workspace)
                && !agreed.iter().any(|path| *path == file.as_str())
        })
        .collect();
    let first = outside.first()?;
    let owner = members
        .iter()
        .find(|(_, member)| PathSet::of(&member.territory).matches_in(first, workspace))
        .map(|(name, _)| name.clone());
    let whose = owner.as_ref().map_or("nobody's".to_owned(), |owner| format!("{owner}'s"));
    let summary = format!(
        "{} changed files outside its territory ({first} is {whose}): {}",
        attempt.start.member,
        first_few(&outside)
    );
    let finding = Finding {
        task: end.id.task.clone(),
        evidence: outside.iter().map(ToString::to_string).collect(),
        ..Finding::new(Class::Decision, summary)
    };
    let defect = factory.defect(finding, Origin::Territory);
    Some(vec![
        health::react(Symptom::OutsideTerritory, &end.id, &first_few(&outside)),
        raised(Defect { owner: owner.unwrap_or(defect.owner.clone()), ..defect }),
    ])
}
