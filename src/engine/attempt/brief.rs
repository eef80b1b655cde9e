//! Gathers what a member is told, and fills its role's template. It runs no configured command.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::engine::exec::logs;
use crate::error::Result;
use crate::formats::template;
use crate::git::Git;
use crate::model::attempt::{AttemptId, Ending, Start};
use crate::model::defect::Origin;
use crate::model::files::Files;
use crate::model::handoff::Source;
use crate::model::id::{Oid, RequirementId};
use crate::model::item::Item;
use crate::model::member::Member;
use crate::model::plan::{Task, Verification};
use crate::model::proof::{Proof, Setback};
use crate::model::role::Role;
use crate::rules::proof::auto;
use crate::rules::proof::coverage;
use crate::rules::roles::allowed_commands::AllowedCommands;
use crate::rules::roles::brief_excerpts::{Excerpt, Mentions};
use crate::rules::roles::{brief_context, brief_excerpts, brief_files, brief_output};
use crate::rules::schedule::member_choice;
use crate::store::local;
use crate::suites::Suites;
use crate::views::breaks;

/// A brief quotes at most this much of a diff.
const EXCERPT_BYTES: usize = 24 << 10;
/// This much of the end of a suite's output is searched for its failures.
const SEARCHED_BYTES: u64 = 4 << 20;

/// The brief of one attempt at `proof`. With no proof, it is that of the review.
pub struct Brief<'a> {
    git: &'a Git,
    item: &'a Item,
    proof: Option<&'a Proof>,
    pub attempt: AttemptId,
    /// The worktree holds the files of the last attempt.
    has_earlier_files: bool,
    /// `None` for a claim.
    member: Option<&'a Member>,
}

impl<'a> Brief<'a> {
    pub(super) fn of(git: &'a Git, item: &'a Item, start: &Start, has_earlier_files: bool) -> Self {
        let proof = start.proof.as_ref().and_then(|id| item.proofs.get(id));
        let member = member_choice::member_of(item, start);
        Self { git, item, proof, attempt: start.id.clone(), has_earlier_files, member }
    }

    /// The brief that the next attempt of `role` would get.
    pub fn next(git: &'a Git, item: &'a Item, proof: Option<&'a Proof>, role: Role) -> Self {
        let attempt = item.next_attempt(proof.map(Proof::first_task), role);
        let has_earlier_files =
            proof.is_some_and(|it| it.resume_from.is_some() && it.phase().role() == Some(role));
        let member = member_choice::choose(item, proof, role)
            .map(|chosen| chosen.member)
            .filter(|it| !it.manual);
        Self { git, item, proof, attempt, has_earlier_files, member }
    }

    /// Renders the brief. A project's own templates are read from `templates`, or else from the item's base.
    pub fn fill(&self, templates: Option<&dyn Files>) -> Result<String> {
        let base = self.git.tree(&self.item.package.base);
        let name = format!("briefs/{}.md", self.attempt.role);
        let text = template::render_own(&name, &self.values(&base)?, templates.unwrap_or(&base));
        base.checked(text)?
    }

    /// What a template can use. Projects' own templates rely on these names, so none may change.
    pub fn values(&self, base: &dyn Files) -> Result<Value> {
        let Self { item, proof, .. } = *self;
        let handoff = item.handoff();
        let plan = &item.package.plan;
        let role = self.attempt.role;
        let suites = Suites::new(item.config(), &handoff.workspace);
        let tasks: Vec<_> = proof.into_iter().flat_map(|proof| item.tasks_of(proof)).collect();
        let is_served =
            |id: &RequirementId| proof.is_none() || tasks.iter().any(|it| it.covers.contains(id));
        let requirements: Vec<_> =
            handoff.requirements.iter().filter(|wanted| is_served(&wanted.id)).collect();
        let sources = handoff.sources.iter();
        let sources: Vec<_> =
            sources.filter(|source| source.requirement.as_ref().is_none_or(is_served)).collect();
        let named = sources.iter().map(|source| {
            json!({"field": source.field, "requirement": source.requirement, "name": source.to_string()})
        });
        let steps = |task: &&Task| {
            (task.id.to_string(), json!(brief_excerpts::steps(&task.description, role)))
        };
        let is_its_turn = proof.is_none_or(|proof| proof.phase().role() == Some(role));
        let setback = proof.map_or(item.review.setback.as_ref(), |proof| proof.setback.as_deref());
        let setback = if is_its_turn { setback } else { None };
        let red =
            if role == Role::Implement { proof.and_then(|proof| proof.red.as_ref()) } else { None };
        let repairs = proof.iter().flat_map(|proof| &proof.repairs);
        let red_tests = red.iter().flat_map(|red| {
            red.set.failing.iter().chain(red.set.awaited.iter().map(|awaited| &awaited.test))
        });
        let tip = self.git.tree(&item.tip);

        Ok(json!({
            "item": item.id(),
            "role": role,
            "attempt": self.attempt.number,
            "kind": proof.map(|proof| auto::required_kind(item, proof)),
            "no_tests_because": self.why_no_tests(),
            "challenge": self.challenge()?,
            "disputed_work": self.disputed_work()?,
            "workspace": handoff.workspace,
            "tasks": tasks,
            "steps": Value::Object(tasks.iter().map(steps).collect()),
            "requirements": requirements,
            "sources": named.collect::<Vec<_>>(),
            "excerpts": self.excerpts(&sources, &tasks, base),
            "convictions": handoff.convictions,
            "checklist": handoff.checklist,
            "decisions": handoff.decisions,
            "risks": handoff.risks,
            "plan": {"goal": plan.goal, "constraints": plan.constraints, "out_of_scope": plan.out_of_scope,
                "criteria": plan.criteria, "notes": brief_excerpts::notes(item, &tasks)},
            "files": proof.map(|proof| brief_files::of(item, &suites, proof, role, &tip)),
            "test_paths": suites.test_paths(),
            "test_commands": suites.commands(),
            "own_test_commands": suites.commands_for(item.config(), &Vec::from_iter(red_tests), &tip),
            "checks": item.config().checks,
            "verification": self.verification(&suites, &tasks),
            "context": brief_context::snapshot(item, proof),
            "answers": self.answers(),
            "repairs": repairs.filter_map(|id| item.defects.get(id)).collect::<Vec<_>>(),
            "requests": self.requests(),
            "messages": proof.map_or(&[][..], |proof| &proof.messages),
            "pace": member_choice::pace(item, proof, role),
            "red": red.map(|red| json!({"tests": red.set.names(), "output": self.suite_output(&red.evidence.tree)})),
            "by_hand": self.member.is_none(),
            "territory": self.member.map_or(&[][..], |member| &member.territory),
            "carried": self.has_earlier_files,
            "setback": setback.map(|it| self.last_failure(it)).transpose()?,
            "review": proof.is_none().then(|| self.review()).transpose()?,
        }))
    }

    /// The quotations from `sources`. For tasks, they leave out what is only about other tasks.
    fn excerpts(&self, sources: &[&Source], tasks: &[&Task], base: &dyn Files) -> Vec<Excerpt> {
        let handoff = self.item.handoff();
        let mut excerpts = brief_excerpts::of(handoff, sources, base);
        // If a task names no requirement, any of them may be its own.
        if !tasks.is_empty() && tasks.iter().all(|task| !task.covers.is_empty()) {
            let own = Mentions::of(handoff, tasks.iter().copied());
            let all = Mentions::of(handoff, self.item.tasks.values());
            for excerpt in &mut excerpts {
                excerpt.text = brief_excerpts::without_other_tasks(&excerpt.text, &own, &all);
            }
            excerpts.retain(|excerpt| !excerpt.text.trim().is_empty());
        }
        excerpts
    }

    /// The tasks that this item has landed, which are the ones that a review answers for.
    fn landed_tasks(&self) -> impl Iterator<Item = &'a Task> {
        let item = self.item;
        let is_landed = |task: &&Task| item.proof_for(&task.id).is_some_and(|it| it.was_landed);
        item.tasks.values().filter(is_landed)
    }

    /// The commands with which the plan says to verify the tasks: those that a person has approved, and the rest.
    fn verification(&self, suites: &Suites, tasks: &[&Task]) -> Value {
        let Self { item, proof, .. } = *self;
        let mut all: Vec<&Verification> = tasks.iter().flat_map(|task| &task.verify).collect();
        if proof.is_none() {
            all.extend(&item.package.plan.verify);
            all.extend(self.landed_tasks().flat_map(|task| &task.verify));
        }
        let nobody = Member::default();
        let member = self.member.or(item.config().roles.get(&self.attempt.role));
        let consent = AllowedCommands::of(item.config(), suites, member.unwrap_or(&nobody));
        let (approved, others): (Vec<_>, Vec<_>) = all.iter().partition(|it| consent.approves(it));
        let commands = |list: Vec<&&'_ Verification>| -> indexmap::IndexSet<String> {
            list.into_iter().map(|it| it.command.clone()).collect()
        };
        let approved = commands(approved);
        json!({"approved": approved, "unapproved": &commands(others) - &approved})
    }

    /// What is quoted from the pull request, by the defect's id. The validator gets only the comments.
    fn requests(&self) -> BTreeMap<&str, String> {
        let mut requests = BTreeMap::new();
        for request in self.item.forge.requests.values() {
            if self.proof.is_some() || request.job().is_none() {
                let log = local::job_log(self.git, self.item.id(), &request.defect);
                let log = std::fs::read_to_string(log).unwrap_or_default();
                let quoted = format!("{}\n\n{log}", request.quoted).trim().to_owned();
                requests.insert(request.defect.as_str(), quoted);
            }
        }
        requests
    }

    /// The closed defects of these tasks, whose notes answer what a member or a person had raised.
    fn answers(&self) -> Vec<Value> {
        let closed = self.item.defects.values().filter(|defect| {
            let is_here = match (self.proof, &defect.task) {
                (Some(proof), Some(task)) => proof.tasks.contains(task),
                (Some(_), None) => false,
                (None, _) => true,
            };
            is_here
                && !defect.is_live()
                && !matches!(defect.origin, Origin::Intake | Origin::Breach)
        });
        closed.map(|defect| json!(defect)).collect()
    }

    /// For the implementer: the reason that the test author gave for leaving no tests.
    fn why_no_tests(&self) -> Option<&str> {
        if self.attempt.role != Role::Implement || self.proof?.red.is_some() {
            return None;
        }
        let last = self.item.last_attempt(self.attempt.task.as_ref(), Role::Test)?;
        auto::reason_for_no_change(Role::Test, last.answer()?)
    }

    /// For the test author: what the implementer had changed when it disputed a test.
    fn disputed_work(&self) -> Result<Option<Value>> {
        let last = self.item.last_attempt(self.attempt.task.as_ref(), Role::Implement);
        if self.attempt.role == Role::Test
            && self.proof.is_some_and(|proof| proof.open_challenge().is_none())
            && let Some(end) = last.and_then(|attempt| attempt.end.as_ref())
            && end.ending == Ending::Parked
            && let Some(commit) = end.commit.as_ref().filter(|commit| self.git.has_commit(commit))
        {
            let diff = self.patch(&self.git.parent_of(commit)?, commit)?;
            return Ok(Some(json!({"commit": commit, "diff": diff})));
        }
        Ok(None)
    }

    /// For the test author: the code that it is challenged with, and what the breaks have found.
    fn challenge(&self) -> Result<Option<Value>> {
        let Some(open) = self.proof.and_then(Proof::open_challenge) else { return Ok(None) };
        let code = open.chain.head();
        if self.attempt.role != Role::Test || !self.git.has_commit(code) {
            return Ok(None);
        }
        let diff = self.patch(&self.git.parent_of(code)?, code)?;
        Ok(Some(json!({"diff": diff, "breaks": breaks::shown(&open.breaks)})))
    }

    fn review(&self) -> Result<Value> {
        let item = self.item;
        let base = &item.package.base;
        let of_plan = item.package.plan.criteria.iter().map(|text| (None, text));
        let of_tasks = self
            .landed_tasks()
            .flat_map(|task| task.criteria.iter().map(|text| (Some(&task.id), text)));
        let criteria = of_plan.chain(of_tasks).zip(1..).map(|((task, text), number)| {
            json!({"id": format!("criterion-{number}"), "task": task, "text": text})
        });
        let files: Vec<_> =
            self.git.changes(base, &item.tip)?.into_iter().map(|change| change.path).collect();
        Ok(json!({
            "base": base,
            "tip": item.tip,
            "evidence": item.evidence.as_ref().map(ToString::to_string),
            "coverage": coverage::of(item),
            "without_red": auto::without_red(item),
            "breaks": breaks::of_item(item),
            "changed_settings": auto::changed_settings(item),
            "criteria": criteria.collect::<Vec<_>>(),
            "files": files,
            "diff": self.patch(base, &item.tip)?,
        }))
    }

    fn patch(&self, from: &Oid, to: &Oid) -> Result<String> {
        let mut diff = self.git.patch(from, to)?;
        if diff.len() > EXCERPT_BYTES {
            diff.truncate(diff.floor_char_boundary(EXCERPT_BYTES));
            diff += "\n[cut here]";
        }
        Ok(diff)
    }

    fn suite_output(&self, tree: &Oid) -> Option<String> {
        let log = local::suite_log(self.git, self.item.id(), tree);
        Some(brief_output::failures(&logs::plain_tail(&log, SEARCHED_BYTES)?))
    }

    fn last_failure(&self, setback: &Setback) -> Result<Value> {
        let Self { git, item, attempt, .. } = self;
        let own_output = || {
            let last = item.last_attempt(attempt.task.as_ref(), attempt.role)?;
            let folder = local::attempt_dir(git, item.id(), &last.start.id);
            // An agent's output is a stream of events, which tells the next one nothing.
            if folder.join("prompt.md").exists() {
                return None;
            }
            logs::plain_tail(&folder.join("output.log"), 4 << 10)
        };
        // A failed attempt's commit is never pushed, so this clone may lack it.
        let commit = setback.commit.as_ref().filter(|commit| git.has_commit(commit));
        let diff = commit.map(|it| self.patch(&git.parent_of(it)?, it));
        let output = setback.tree.as_ref().map_or_else(own_output, |tree| self.suite_output(tree));
        Ok(json!({
            "failure": setback.failure,
            "commit": commit,
            "diff": diff.transpose()?,
            "output": output,
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::attempt::Attempt;
    use crate::model::proof::Chain;
    use crate::ops::handoff_file::HandoffFile;
    use crate::ops::intake::hand_over;
    use crate::sys::text;

    /// An item of 500 tasks in a line, which all change one file.
    fn long_item(folder: &std::path::Path) -> (Git, Item) {
        git2::Repository::init(folder).unwrap();
        let git = Git::open(folder).unwrap();
        let task =
            |n| format!("- {{id: t{n:03}, title: Task {n:03}, files: [src/all], covers: [R1]}}\n");
        let roles = Role::ALL.iter().map(|role| format!("roles.{role}.command = 'true'\n"));
        for (path, content) in [
            ("docs/plan.yaml", format!("tasks:\n{}", (1..=500).map(task).collect::<String>())),
            ("docs/spec.md", "## Acceptance\n\nIt works.\n".to_owned()),
            (".exec-lead/config.toml", roles.collect::<String>() + "test.runner = 'pytest'"),
        ] {
            text::write(&folder.join(path), content).unwrap();
        }
        for call in ["config user.name T", "config user.email t@example.invalid", "add -f ."] {
            git.call(&call.split(' ').collect::<Vec<_>>()).text().unwrap();
        }
        git.call(&["commit", "--no-gpg-sign", "--no-verify", "--message=Start"]).text().unwrap();
        let handoff = include_str!("../../../tests/harness/handoff.yaml");
        let answered =
            hand_over(&git, HandoffFile::parse("h.yaml", handoff).unwrap(), None).unwrap();
        (git, Item::clone(&answered.item))
    }

    /// Lands the next task, whose member has learnt one thing.
    fn land_next(item: &mut Item) {
        let task = format!("t{:03}", item.landed.len() + 1);
        let id = item.proof_for(&task.parse().unwrap()).unwrap().id.clone();
        let attempt = json!({"task": task, "role": Role::Implement, "number": 1});
        let answer = json!({"status": "PASS", "summary": task, "learnings": {"issues": [format!("Mind {task}")]}});
        let attempt = json!({
            "start": {"id": attempt, "proof": id, "on": Chain::on(item.tip.clone()), "member": "m", "slot": 0, "worktree": 0},
            "started": "2026-01-01T00:00:00Z",
            "end": {"id": attempt, "ending": "delivered", "breached": false, "files": [], "answer": answer, "usage": {}},
        });
        item.attempts.push(serde_json::from_value::<Attempt>(attempt).unwrap());
        let files = ["src/all", &format!("src/{task}")].map(|file| file.parse().unwrap());
        item.proofs[&id].files.insert(Role::Implement, files.to_vec());
        item.landed.push(id);
    }

    #[test]
    fn a_brief_at_task_500_is_no_longer_than_at_task_20() {
        let folder = tempfile::tempdir().unwrap();
        let (git, mut item) = long_item(folder.path());
        let [early, late] = [20, 500].map(|number| {
            (item.landed.len() + 1..number).for_each(|_| land_next(&mut item));
            let proof = item.proof_for(&format!("t{number:03}").parse().unwrap());
            Brief::next(&git, &item, proof, Role::Implement).fill(None).unwrap()
        });
        assert!(late.len() <= early.len(), "{early}\n{late}");
        assert!(late.contains("Mind t499") && late.contains("`src/t499`"), "{late}");
        assert_eq!(brief_context::of(&item).learnings.len(), 499);
    }
}
