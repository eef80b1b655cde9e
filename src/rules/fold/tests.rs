//! The transitions between a proof's states, and what each kind of fact does to the clock.

use std::time::{Duration, SystemTime};

use super::apply;
use crate::model::attempt::{End, Ending, Start};
use crate::model::event::{Event, FORMAT, Fact, FactKind, Round};
use crate::model::evidence::Evidence;
use crate::model::failure::{Failure, FailureKind};
use crate::model::id::{Oid, ProofId};
use crate::model::item::Item;
use crate::model::member::Usage;
use crate::model::oversight::Act;
use crate::model::plan::{Mark, Task, TestsKind};
use crate::model::proof::{
    Attestation, Chain, GreenProof, Landed, Landing, Phase, Proof, ProofState, RedProof, Rollback,
    Setback, Slot,
};
use crate::model::results::{Proven, Red};
use crate::model::role::Role;
use crate::model::scope::Runs;
use crate::model::team::{Hold, Holder, LeftBehind, TeamFact};
use crate::model::time::Moment;
use crate::rules::forecast::unstarted_item;

const TESTS: char = 'a';
const CODE: char = 'b';

fn commit(digit: char) -> Oid {
    digit.to_string().repeat(40).parse().unwrap()
}

fn evidence(digit: char) -> Evidence {
    Evidence::untested(commit(digit), commit(digit))
}

fn setback(kind: FailureKind, refused: char) -> Setback {
    Setback { failure: Failure::new(kind, "it failed"), commit: Some(commit(refused)), tree: None }
}

fn id() -> ProofId {
    "t".parse().unwrap()
}

fn task(tests: TestsKind) -> Task {
    Task { tests, ..Task::new("t".parse().unwrap(), "Title".to_owned()) }
}

fn red_proven() -> Fact {
    let red = RedProof { base: commit('1'), set: Red::default(), evidence: evidence(TESTS) };
    Fact::RedProven { proof: id(), red }
}

fn green_proven() -> Fact {
    let green = GreenProof {
        proven: Proven::default(),
        evidence: evidence(CODE),
        side_effects: Default::default(),
        has_breaks: false,
    };
    Fact::GreenProven { proof: id(), green }
}

fn skipped(proof: &str) -> Fact {
    Fact::Skipped { proof: proof.parse().unwrap(), reason: "not needed".to_owned() }
}

/// An item with the one task `t`. Each fact is recorded a minute after the one before.
struct OneTask {
    item: Item,
    minutes: u64,
}

impl OneTask {
    fn new(task: Task) -> Self {
        Self { item: unstarted_item::with_tasks(vec![task]), minutes: 0 }
    }

    /// A task with new tests, whose proof has come as far as `phase` without a setback.
    fn at(phase: Phase) -> Self {
        let steps: [fn(&mut Self); 5] = [
            |it| it.deliver(Role::Test, TESTS),
            |it| it.record(red_proven()),
            |it| it.deliver(Role::Implement, CODE),
            |it| it.record(green_proven()),
            Self::land,
        ];
        let mut it = Self::new(task(TestsKind::New));
        for step in steps {
            if it.phase() != phase {
                step(&mut it);
            }
        }
        assert_eq!(it.phase(), phase);
        it
    }

    fn record(&mut self, fact: impl Into<Fact>) {
        self.minutes += 1;
        let event = Event {
            format: FORMAT,
            id: String::new(),
            seq: self.minutes,
            after: Vec::new(),
            line: None,
            at: Moment(SystemTime::UNIX_EPOCH + Duration::from_secs(self.minutes * 60)),
            by: String::new(),
            facts: vec![fact.into()],
        };
        self.item = apply(Some(self.item.clone()), &event).unwrap();
    }

    /// The task's latest proof.
    fn proof(&self) -> &Proof {
        self.item.proof_for(&self.item.tasks[0].id).unwrap()
    }

    fn phase(&self) -> Phase {
        self.proof().phase()
    }

    fn chain(&self) -> &Chain {
        self.proof().chain.as_ref().unwrap()
    }

    fn start(&mut self, role: Role, claim: Option<&str>) {
        let proof = self.proof();
        let start = Start {
            id: self.item.next_attempt(Some(proof.first_task()), role),
            proof: Some(proof.id.clone()),
            on: proof.chain.clone().unwrap_or_else(|| Chain::on(self.item.tip.clone())),
            ahead: Vec::new(),
            member: role.to_string(),
            claim: claim.map(str::to_owned),
            slot: 0,
            worktree: 0,
        };
        self.record(Fact::AttemptStarted(start));
    }

    fn end(&mut self, ending: Ending, left: Option<char>) {
        let end = End {
            id: self.item.attempts.last().unwrap().start.id.clone(),
            ending,
            commit: left.map(commit),
            tree: None,
            breached: false,
            files: Vec::new(),
            answer: None,
            usage: Usage::default(),
        };
        self.record(Fact::AttemptEnded(Box::new(end)));
    }

    fn deliver(&mut self, role: Role, work: char) {
        self.start(role, None);
        self.end(Ending::Delivered, Some(work));
    }

    fn land(&mut self) {
        let landed = Landed { proof: id(), chain: self.chain().clone(), proven: Proven::default() };
        let evidence = evidence(CODE);
        let landing = Landing { old: None, proofs: vec![landed], rollback: None, evidence };
        self.record(Fact::LandingIntended(landing));
        self.record(Fact::LandingDone { proofs: vec![id()] });
    }

    /// Hands the same plan over again on another base.
    fn move_base(&mut self, contained: Vec<ProofId>) {
        let mut package = self.item.package.clone();
        package.base = commit('2');
        package.plan.tasks = self.item.tasks.values().cloned().collect();
        let acknowledgment = self.item.acknowledgment().clone();
        self.record(Fact::Intake(Box::new(Round { acknowledgment, package, contained })));
    }
}

#[test]
fn a_proof_starts_where_its_kind_and_its_mark_say() {
    for (kind, phase) in [
        (TestsKind::New, Phase::Tests),
        (TestsKind::Characterize, Phase::Tests),
        (TestsKind::Existing, Phase::Code),
        (TestsKind::Bootstrap, Phase::Code),
        (TestsKind::Check, Phase::Queued),
        (TestsKind::Manual, Phase::Manual),
    ] {
        assert_eq!(OneTask::new(task(kind)).phase(), phase, "{kind}");
    }
    for (mark, phase) in [(Mark::Done, Phase::Ticked), (Mark::Skipped, Phase::Skipped)] {
        assert_eq!(OneTask::new(Task { mark, ..task(TestsKind::New) }).phase(), phase);
    }
}

#[test]
fn a_proof_goes_through_red_and_green_and_lands_with_both() {
    let it = OneTask::at(Phase::Landed);
    let phases: Vec<_> =
        it.item.history.phase_changes_of(&id()).iter().map(|it| it.phase).collect();
    use Phase::{Code, Landed, ProvingGreen, ProvingRed, Queued, Tests};
    assert_eq!(phases, [Tests, ProvingRed, Code, ProvingGreen, Queued, Landed]);
    assert_eq!(it.proof().red.as_ref().unwrap().evidence.commit, commit(TESTS));
    assert_eq!(it.proof().green().unwrap().evidence.commit, commit(CODE));
    assert_eq!(it.proof().slot, Slot::None);
    assert_eq!(it.item.landed, [id()]);
    assert_eq!(it.item.tip, commit(CODE));
}

#[test]
fn a_fact_that_finds_the_proof_in_another_state_changes_nothing() {
    use Phase::{Code, Landed, ProvingGreen, ProvingRed, Queued, Tests};
    let setback = || setback(FailureKind::TestFailure, CODE);
    let attestation = Attestation { by: "Ada".to_owned(), note: None, commit: commit('1') };
    let open = [Tests, ProvingRed, Code, ProvingGreen, Queued];
    let expected_states: [(Fact, &[Phase]); 8] = [
        (red_proven(), &[ProvingRed]),
        (green_proven(), &[ProvingGreen]),
        (Fact::Refuted { proof: id(), setback: setback() }, &[ProvingRed, ProvingGreen, Queued]),
        (Fact::Reproved { proof: id(), chain: Chain::on(commit('2')) }, &[Queued]),
        (Act::Disputed { proof: id(), setback: setback(), free: false }.into(), &[Code]),
        (Act::Attested { proof: id(), attestation }.into(), &[]),
        (Fact::Requeued { proof: id(), role: Role::Test, setback: setback() }, &open),
        (skipped("t"), &open),
    ];
    for (fact, expected) in expected_states {
        for phase in open.into_iter().chain([Landed]) {
            let mut it = OneTask::at(phase);
            let before = it.proof().clone();
            it.record(fact.clone());
            assert_eq!(*it.proof() != before, expected.contains(&phase), "{phase}: {fact:?}");
        }
    }
}

#[test]
fn only_a_failed_attempt_counts_and_only_a_parked_one_gives_up_the_slot() {
    let failed = Ending::Failed(Failure::new(FailureKind::Timeout, "too slow"));
    for (ending, failures, slot) in [
        (failed, Some(&1), Slot::Held),
        (Ending::Parked, None, Slot::GivenUp),
        (Ending::Interrupted, None, Slot::Held),
    ] {
        let mut it = OneTask::at(Phase::Tests);
        it.start(Role::Test, None);
        it.end(ending, Some(TESTS));
        assert_eq!(it.proof().state, ProofState::Tests(None));
        assert_eq!(it.proof().failures.get(&Role::Test), failures);
        assert_eq!(it.proof().slot, slot);
        assert_eq!(it.proof().resume_from, Some(commit(TESTS)));
    }
}

#[test]
fn a_claim_and_an_unread_message_last_only_as_long_as_their_attempt() {
    let mut it = OneTask::at(Phase::Code);
    it.start(Role::Implement, Some("branch"));
    it.record(Act::Messaged { proof: id(), text: "look here".to_owned() });
    assert!(it.proof().is_claimed());
    assert!(it.proof().open_attempt().unwrap().has_unread_message);

    it.end(Ending::Interrupted, None);
    it.start(Role::Implement, None);
    assert!(!it.proof().is_claimed());
    assert!(!it.proof().open_attempt().unwrap().has_unread_message);
    assert_eq!(it.proof().messages, ["look here"]);
}

#[test]
fn refuted_code_fails_its_attempt_and_keeps_the_tests_and_the_slot() {
    for phase in [Phase::ProvingGreen, Phase::Queued] {
        let mut it = OneTask::at(phase);
        it.record(Fact::Refuted { proof: id(), setback: setback(FailureKind::Regression, CODE) });
        assert_eq!(it.proof().state, ProofState::Code(None));
        assert_eq!(*it.chain().head(), commit(TESTS));
        assert!(it.proof().red.is_some());
        assert_eq!(it.proof().slot, Slot::Held);
        assert_eq!(it.proof().failures[&Role::Implement], 1);
        let end = it.item.attempts.last().unwrap().end.as_ref().unwrap();
        assert!(matches!(end.ending, Ending::Failed(_)));
    }
}

#[test]
fn a_requeue_uses_no_attempt_and_keeps_the_work_unless_that_is_in_conflict() {
    for (kind, kept) in
        [(FailureKind::Regression, Some(commit(CODE))), (FailureKind::Conflict, None)]
    {
        let mut it = OneTask::at(Phase::Queued);
        let setback = setback(kind, CODE);
        it.record(Fact::Requeued { proof: id(), role: Role::Implement, setback });
        assert_eq!(it.phase(), Phase::Code);
        assert_eq!(it.proof().slot, Slot::GivenUp);
        assert_eq!(it.proof().requeues, 1);
        assert!(it.proof().failures.is_empty());
        assert_eq!(it.proof().resume_from, kept);
    }
}

#[test]
fn a_dispute_takes_back_the_red_and_counts_against_the_test_author() {
    let mut it = OneTask::at(Phase::Code);
    it.record(Act::Disputed {
        proof: id(),
        free: false,
        setback: setback(FailureKind::TestFailure, TESTS),
    });
    assert_eq!(it.phase(), Phase::Tests);
    assert_eq!(it.chain().tests, None);
    assert_eq!(it.proof().red, None);
    assert_eq!(it.proof().failures[&Role::Test], 1);
}

#[test]
fn a_proof_that_is_proved_again_needs_no_member() {
    let mut it = OneTask::at(Phase::Queued);
    let chain = Chain { tip: commit('2'), tests: Some(commit('c')), code: Some(commit('d')) };
    it.record(Fact::Reproved { proof: id(), chain: chain.clone() });
    assert_eq!(it.phase(), Phase::ProvingRed);
    assert_eq!(*it.chain().head(), commit('c'));
    assert_eq!(it.proof().red, None);

    it.record(red_proven());
    assert_eq!(it.phase(), Phase::ProvingGreen);
    assert_eq!(*it.chain(), chain);
}

#[test]
fn an_attempt_that_ends_after_its_task_was_skipped_changes_nothing() {
    let mut it = OneTask::at(Phase::Tests);
    it.start(Role::Test, None);
    it.record(skipped("t"));
    let before = it.proof().clone();
    it.end(Ending::Delivered, Some(TESTS));
    assert_eq!(*it.proof(), before);
    assert_eq!(it.item.open_attempts().count(), 0);
}

#[test]
fn a_skipped_proof_keeps_its_green_until_a_retry_starts_it_again() {
    let mut it = OneTask::at(Phase::Queued);
    it.record(skipped("t"));
    assert_eq!(it.proof().skip_reason(), Some("not needed"));
    assert!(it.proof().green().is_some());

    it.record(Fact::Retried { proof: Some(id()) });
    assert_eq!(it.proof().state, ProofState::Tests(None));
    assert_eq!(it.proof().chain, None);
    assert_eq!(it.proof().red, None);
}

#[test]
fn a_retry_does_not_start_a_task_that_the_plan_skips() {
    let mut it = OneTask::new(Task { mark: Mark::Skipped, ..task(TestsKind::New) });
    it.record(Fact::Retried { proof: Some(id()) });
    assert_eq!(it.phase(), Phase::Skipped);
}

#[test]
fn a_waiver_starts_the_proof_again_as_the_weaker_kind() {
    let mut it = OneTask::at(Phase::ProvingRed);
    it.record(Act::Waived { proof: id(), kind: TestsKind::Existing, by: "Ada".to_owned() });
    assert_eq!(it.proof().state, ProofState::Code(None));
    assert_eq!(it.proof().chain, None);
    assert_eq!(it.item.tasks[0].tests, TestsKind::Existing);
}

#[test]
fn an_attestation_lands_a_manual_task_without_a_commit() {
    let mut it = OneTask::new(task(TestsKind::Manual));
    let tip = it.item.tip.clone();
    let attestation = Attestation { by: "Ada".to_owned(), note: None, commit: tip.clone() };
    it.record(Act::Attested { proof: id(), attestation });
    assert_eq!(it.proof().landed().unwrap().chain, Chain::on(tip));
    assert_eq!(it.item.landed, [id()]);
}

#[test]
fn a_new_base_queues_landed_work_again_unless_it_contains_that_work() {
    let mut it = OneTask::at(Phase::Landed);
    it.move_base(Vec::new());
    assert_eq!(it.proof().replay(), Some(0));
    assert!(it.proof().green().is_some());
    assert_eq!(*it.chain().head(), commit(CODE));
    assert_eq!(it.item.landed, []);
    assert_eq!(it.item.tip, commit('2'));

    let mut it = OneTask::at(Phase::Landed);
    it.move_base(vec![id()]);
    assert_eq!(it.phase(), Phase::Landed);
    assert_eq!(it.item.landed, [id()]);
}

#[test]
fn skipping_a_repair_gives_the_task_back_to_its_landed_proof() {
    let mut it = OneTask::at(Phase::Landed);
    it.record(Act::Reopened { task: "t".parse().unwrap(), defects: vec!["d1".to_owned()] });
    assert_eq!(it.proof().id.as_str(), "t+2");
    assert_eq!(it.proof().needs, [id()]);

    // A repair need not have a test.
    it.start(Role::Test, None);
    it.end(Ending::Delivered, None);
    assert_eq!(it.phase(), Phase::Code);

    it.record(skipped("t+2"));
    assert_eq!(it.item.proofs.len(), 1);
    assert_eq!(it.phase(), Phase::Landed);
}

#[test]
fn a_rollback_leaves_the_task_as_if_it_had_never_been_started() {
    let mut it = OneTask::at(Phase::Landed);
    let tasks = it.proof().tasks.clone();
    let rollback = Some(Rollback { proofs: vec![id()], tasks, reason: String::new() });
    let landing = Landing { old: None, proofs: Vec::new(), rollback, evidence: evidence('c') };
    it.record(Fact::LandingIntended(landing));
    it.record(Fact::LandingDone { proofs: Vec::new() });
    assert_eq!(it.proof(), OneTask::at(Phase::Tests).proof());
    assert_eq!(it.item.landed, []);
}

#[test]
fn work_that_stayed_in_another_clone_is_done_again_and_is_no_failure() {
    for (role, head) in [(Role::Implement, Some(commit(TESTS))), (Role::Test, None)] {
        let mut it = OneTask::at(Phase::Queued);
        it.record(Fact::Team(TeamFact::LeftBehind(LeftBehind { proof: id(), redo: Some(role) })));
        assert_eq!(it.proof().state, ProofState::waiting_for(role));
        assert_eq!(it.proof().chain.as_ref().map(Chain::head), head.as_ref());
        assert!(it.proof().failures.is_empty());
    }
}

#[test]
fn only_the_progress_of_a_run_moves_the_clock_and_only_work_can_lose_a_merge() {
    use FactKind::{Independent, OtherWork, RunProgress};
    let hold = Hold { epoch: 1, holder: Holder::Nobody, reason: None };
    for (fact, kind) in [
        (Fact::RunEnded, RunProgress),
        (Fact::Measured(evidence('1')), RunProgress),
        (red_proven(), RunProgress),
        (Fact::LandingDone { proofs: Vec::new() }, RunProgress),
        (Act::Tripped { reason: String::new() }.into(), RunProgress),
        // After a crash, the next run's start must not charge the time in between.
        (Fact::RunStarted, OtherWork),
        (Fact::Team(TeamFact::Held(hold)), OtherWork),
        (
            Fact::Delivered {
                rewritten_as: None,
                is_edited: false,
                target: "main".to_owned(),
                commit: commit('1'),
            },
            OtherWork,
        ),
        (Fact::SuitesRan(Runs::default()), Independent),
        (skipped("t"), Independent),
        (Fact::Retried { proof: None }, Independent),
        (Act::Paused.into(), Independent),
    ] {
        assert_eq!(fact.kind(), kind, "{fact:?}");
        assert_eq!(kind.is_work(), kind != Independent);

        let mut it = OneTask::at(Phase::Tests);
        it.record(Fact::RunStarted);
        it.record(fact.clone());
        let charged = if kind == RunProgress { 60 } else { 0 };
        assert_eq!(it.item.time_spent, Duration::from_secs(charged), "{fact:?}");
    }
}
