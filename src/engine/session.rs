//! What the steps of one run share: the item's state, and the means to run its commands.

use std::sync::Arc;

use parking_lot::Mutex;

use super::cluster::Cluster;
use super::exec::Executor;
use super::notify;
use super::results::SuiteResults;
use crate::error::Result;
use crate::git::Git;
use crate::model::attempt::Start;
use crate::model::event::{Event, Fact};
use crate::model::id::ItemId;
use crate::model::item::Item;
use crate::model::proof::Proof;
use crate::ops::Listener;
use crate::ops::team::trust;
use crate::store::Journal;

pub struct Session<'a> {
    pub git: &'a Git,
    pub listener: &'a dyn Listener,
    pub executor: Arc<Executor<'a>>,
    pub results: SuiteResults<'a>,
    /// `None` if the policy has no launcher, and so everything runs on this machine.
    pub cluster: Option<Arc<Cluster<'a>>>,
    journal: Mutex<Journal<'a>>,
    notifies: bool,
}

impl<'a> Session<'a> {
    pub fn open(git: &'a Git, id: &ItemId, listener: &'a dyn Listener) -> Result<Self> {
        let journal = Journal::open_afresh(git, id)?;
        let item = journal.item()?;
        trust::ensure(git, &item)?;
        let executor = Arc::new(Executor::for_item(git, &item));
        let cluster = Cluster::of(&executor, &item.package.base, listener);
        let results = SuiteResults::new(executor.clone(), cluster.clone());
        for evidence in item.baseline.iter().chain(&item.evidence) {
            results.learn_from(evidence);
        }
        let journal = Mutex::new(journal);
        Ok(Self { git, listener, executor, results, cluster, journal, notifies: true })
    }

    /// Turns the `notify` command off, for commands that promise to run nothing that the policy names.
    pub fn without_commands(self) -> Self {
        Self { notifies: false, ..self }
    }

    /// The cluster, if the policy sends attempts to it.
    pub fn cluster_for_attempts(&self) -> Option<&Cluster<'a>> {
        self.cluster.as_deref().filter(|cluster| cluster.launcher.attempts)
    }

    /// Whether a job on another machine has this attempt, and has not reported back yet.
    pub fn is_on_a_node(&self, start: &Start) -> bool {
        self.cluster_for_attempts().is_some_and(|cluster| cluster.has_job_for(&start.id))
    }

    /// The item as it is now, including what other processes have recorded.
    pub fn item(&self) -> Result<Arc<Item>> {
        let mut journal = self.journal.lock();
        journal.catch_up()?;
        journal.item()
    }

    /// Records the facts that `decide` gives for the item as it is now, as one event.
    pub fn record(&self, decide: impl FnOnce(&Item) -> Result<Vec<Fact>>) -> Result<()> {
        self.with_journal(|journal| {
            journal.record(|item| {
                let mut facts = decide(item)?;
                // These are not worth a write of their own, so they join the next one.
                if !facts.is_empty() {
                    facts.extend(self.results.take_run_count(&facts));
                    facts.extend(self.executor.timesheet.take(&facts));
                    facts.extend(self.executor.unconfined.unrecorded(item));
                }
                Ok(facts)
            })
        })?;
        Ok(())
    }

    /// Records `fact` if `is_due` holds for the item as it is now.
    pub fn record_if(&self, is_due: impl FnOnce(&Item) -> bool, fact: Fact) -> Result<()> {
        self.record(|item| Ok(if is_due(item) { vec![fact] } else { Vec::new() }))
    }

    /// As [`Session::record`], but only if the proof is still where it was when a step read it as
    /// `seen`. A step takes time, and meanwhile a person may skip the task or revise the plan.
    /// `decide` gets the item and the proof as they are now.
    pub fn record_if_unchanged(
        &self,
        seen: &Proof,
        decide: impl FnOnce(&Item, &Proof) -> Result<Vec<Fact>>,
    ) -> Result<()> {
        self.record(|item| match item.proofs.get(&seen.id) {
            Some(proof) if proof.is_still(seen) => decide(item, proof),
            _ => Ok(Vec::new()),
        })
    }

    /// Lets `write` record an event, and tells the listener and the `notify` command of it. Returns
    /// whether there was one.
    pub fn with_journal(
        &self,
        write: impl FnOnce(&mut Journal<'a>) -> Result<Option<Event>>,
    ) -> Result<bool> {
        let mut journal = self.journal.lock();
        let Some(event) = write(&mut journal)? else { return Ok(false) };
        let item = journal.item()?;
        self.listener.recorded(&item, &event);
        drop(journal);
        if self.notifies {
            notify::about_event(&self.executor, self.listener, &item, &event);
        }
        Ok(true)
    }
}
