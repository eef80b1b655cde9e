//! Gathers what a member is told, and fills its role's template. It runs no configured command.

use serde_json::{Value, json};

use super::bench::Bench;
use crate::error::Result;
use crate::formats::template;
use crate::git::Git;
use crate::model::attempt::{AttemptId, Start};
use crate::model::defect::Origin;
use crate::model::files::Files;
use crate::model::id::{Oid, RequirementId};
use crate::model::item::Item;
use crate::model::member::Member;
use crate::model::plan::{Task, Verification};
use crate::model::proof::{Proof, Setback};
use crate::model::role::Role;
use crate::rules::permit::Consent;
use crate::rules::{casting, context, coverage, excerpts};
use crate::store::local;
use crate::suites::Suites;
use crate::sys::text;

/// Of a suite's or a member's output, and of a diff, a brief holds this much.
const EXCERPT_BYTES: usize = 24 << 10;

/// `is_carried` says that the worktree holds the last attempt's files.
pub fn write(bench: &Bench, item: &Item, start: &Start, is_carried: bool) -> Result<String> {
    let proof = start.proof.as_ref().and_then(|id| item.proofs.get(id));
    Brief { git: bench.git, item, proof, attempt: start.id.clone(), is_carried }.fill(None)
}

/// The brief of one attempt at `proof` or, with none, at the review.
pub struct Brief<'a> {
    git: &'a Git,
    item: &'a Item,
    proof: Option<&'a Proof>,
    pub attempt: AttemptId,
    is_carried: bool,
}

impl<'a> Brief<'a> {
    /// As the next attempt of `role` would get it.
    pub fn next(git: &'a Git, item: &'a Item, proof: Option<&'a Proof>, role: Role) -> Self {
        let attempt = item.next_attempt(proof.map(Proof::lead), role);
        let is_carried = proof.is_some_and(|it| it.carry.is_some() && it.phase.role() == Some(role));
        Self { git, item, proof, attempt, is_carried }
    }

    /// The project's own templates come from `templates` or, with none, from the item's base.
    pub fn fill(&self, templates: Option<&dyn Files>) -> Result<String> {
        let base = self.git.tree(&self.item.package.base);
        let name = format!("briefs/{}.md", self.attempt.role);
        let text = template::render_own(&name, &self.values(&base)?, templates.unwrap_or(&base));
        base.checked(text)?
    }

    /// Projects' templates rely on these names.
    pub fn values(&self, base: &dyn Files) -> Result<Value> {
        let Self { item, proof, .. } = *self;
        let (handoff, plan, role) = (item.handoff(), &item.package.plan, self.attempt.role);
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
        let steps = |task: &&Task| (task.id.to_string(), json!(excerpts::steps(&task.description, role)));
        let is_its_turn = proof.is_none_or(|proof| proof.phase.role() == Some(role));
        let setback = proof.map_or(item.review.setback.as_ref(), |proof| proof.setback.as_ref());
        let red = proof.and_then(|proof| proof.red.as_ref()).filter(|_| role == Role::Implement);

        Ok(json!({
            "item": item.id(),
            "role": role,
            "attempt": self.attempt.number,
            "kind": proof.map(|proof| proof.kind),
            "workspace": handoff.workspace,
            "tasks": tasks,
            "steps": Value::Object(tasks.iter().map(steps).collect()),
            "requirements": requirements,
            "sources": named.collect::<Vec<_>>(),
            "excerpts": excerpts::of(handoff, &sources, base),
            "convictions": handoff.convictions,
            "checklist": handoff.checklist,
            "decisions": handoff.decisions,
            "risks": handoff.risks,
            "plan": {"goal": plan.goal, "constraints": plan.constraints, "out_of_scope": plan.out_of_scope},
            "test_paths": suites.test_paths(),
            "test_commands": suites.commands(),
            "checks": item.config().checks,
            "verification": self.verification(&suites, &tasks),
            "context": context::snapshot(item, proof),
            "answers": self.answers(),
            "red": red.map(|red| json!({"tests": red.set.names(), "output": self.suite_output(&red.evidence.tree)})),
            "carried": self.is_carried,
            "setback": setback.filter(|_| is_its_turn).map(|it| self.last_time(it)).transpose()?,
            "review": proof.is_none().then(|| self.review()).transpose()?,
        }))
    }

    /// The tasks that this item has landed, which are the ones that a review answers for.
    fn landed_tasks(&self) -> impl Iterator<Item = &'a Task> {
        let item = self.item;
        let is_landed = |task: &&Task| item.proof_for(&task.id).is_some_and(|it| it.was_landed);
        item.tasks.values().filter(is_landed)
    }

    /// The plan's own commands, by whether a person has consented to them.
    fn verification(&self, suites: &Suites, tasks: &[&Task]) -> Value {
        let Self { item, proof, .. } = *self;
        let mut all: Vec<&Verification> = tasks.iter().flat_map(|task| &task.verify).collect();
        if proof.is_none() {
            all.extend(&item.package.plan.verify);
            all.extend(self.landed_tasks().flat_map(|task| &task.verify));
        }
        let nobody = Member::default();
        let cast = casting::choose(item, proof, self.attempt.role);
        let consent = Consent::of(item.config(), suites, cast.map_or(&nobody, |cast| cast.member));
        let (approved, others): (Vec<_>, Vec<_>) = all.iter().partition(|it| consent.approves(it));
        let commands = |list: Vec<&&'_ Verification>| -> indexmap::IndexSet<String> {
            list.into_iter().map(|it| it.command.clone()).collect()
        };
        let approved = commands(approved);
        json!({"approved": approved, "unapproved": &commands(others) - &approved})
    }

    /// What was said when a defect that a member or a person raised here was closed.
    fn answers(&self) -> Vec<Value> {
        let closed = self.item.defects.values().filter(|defect| {
            let is_here = match (self.proof, &defect.task) {
                (Some(proof), Some(task)) => proof.tasks.contains(task),
                (Some(_), None) => false,
                (None, _) => true,
            };
            is_here && !defect.is_live() && !matches!(defect.origin, Origin::Intake | Origin::Breach)
        });
        closed.map(|defect| json!(defect)).collect()
    }

    fn review(&self) -> Result<Value> {
        let (item, base) = (self.item, &self.item.package.base);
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
        text::tail(&local::suite_log(self.git, self.item.id(), tree), EXCERPT_BYTES as u64)
    }

    fn last_time(&self, setback: &Setback) -> Result<Value> {
        let Self { git, item, attempt, .. } = self;
        let own_output = || {
            let last = item.last_attempt(attempt.task.as_ref(), attempt.role)?;
            let folder = local::attempt_dir(git, item.id(), &last.start.id);
            // An agent's output is a stream of events, which tells the next one nothing.
            let is_agent = folder.join("prompt.md").exists();
            text::tail(&folder.join("output.log"), 4 << 10).filter(|_| !is_agent)
        };
        let diff = setback.commit.as_ref().map(|it| self.patch(&git.parent_of(it)?, it));
        let output = setback.tree.as_ref().map_or_else(own_output, |tree| self.suite_output(tree));
        Ok(json!({
            "failure": setback.failure,
            "commit": setback.commit,
            "diff": diff.transpose()?,
            "output": output,
        }))
    }
}
