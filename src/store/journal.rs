//! Reads and records the events of one item.

use std::cell::OnceCell;
use std::sync::Arc;
use std::thread;

use super::snapshot::{self, Folded};
use super::yaml::to_yaml;
use super::{commit, derived_files, events, queries, state_ref, takeover, this_clone, versions};
use crate::error::{Context, Error, Result};
use crate::formats::suggestion::suggestion;
use crate::git::Git;
use crate::model::event::{Event, FORMAT, Fact};
use crate::model::id::{ItemId, Oid, digest};
use crate::model::item::Item;
use crate::model::team::{Holder, Line, TeamFact};
use crate::rules::{fold, hint, team};
use crate::sys::clock;
use crate::sys::lock::Lock;
use crate::views::narration;

/// One item's state. Every change to it goes through [`Journal::record`].
pub struct Journal<'a> {
    git: &'a Git,
    id: ItemId,
    /// The state commit that `folded` is up to date with.
    commit: Option<Oid>,
    folded: Option<Folded>,
    /// The user's name and email address, which the first write looks up.
    identity: OnceCell<(String, String)>,
}

impl<'a> Journal<'a> {
    /// Starts from the local snapshot, if there is one.
    pub fn open(git: &'a Git, id: &ItemId) -> Result<Self> {
        Self::starting_from(git, id, snapshot::load(git, id))
    }

    /// As [`Journal::open`], for a short command that is about to write. Git looks the user's identity up
    /// while the snapshot is read.
    pub fn open_to_write(git: &'a Git, id: &ItemId) -> Result<Self> {
        thread::scope(|scope| {
            let lookup = scope.spawn(|| git.identity());
            let mut journal = Self::open(git, id)?;
            // If this has failed, the write asks again, and reports why.
            if let Ok(Ok(identity)) = lookup.join() {
                journal.identity = identity.into();
            }
            Ok(journal)
        })
    }

    /// Folds every event anew. This is for callers that must not trust the snapshot, which a member
    /// could have written.
    pub fn open_afresh(git: &'a Git, id: &ItemId) -> Result<Self> {
        Self::starting_from(git, id, None)
    }

    fn starting_from(git: &'a Git, id: &ItemId, folded: Option<Folded>) -> Result<Self> {
        let mut journal =
            Self { git, id: id.clone(), commit: None, folded, identity: OnceCell::new() };
        // This repairs the ref if need be, and refuses a state that a later release wrote.
        state_ref::current(git)?;
        journal.catch_up().inspect_err(|_| state_ref::rescue_last_written(git))?;
        Ok(journal)
    }

    /// The item, or `None` if it has not been handed over, or has been thrown away.
    pub fn state(&self) -> Option<&Arc<Item>> {
        self.folded.as_ref().map(|folded| &folded.item).filter(|item| !item.oversight.discarded)
    }

    /// The item as it was when it was thrown away, if its name has not been used since.
    pub fn discarded(&self) -> Option<&Arc<Item>> {
        self.folded.as_ref().map(|folded| &folded.item).filter(|item| item.oversight.discarded)
    }

    /// Brings back an item that was thrown away.
    pub fn restore(&mut self) -> Result<()> {
        let lock = self.lock_and_catch_up()?;
        if self.discarded().is_some() {
            self.append(&lock, clock::random_id(), vec![Fact::Restored])?;
        }
        Ok(())
    }

    /// The item, or an error that says why it may be missing.
    pub fn item(&self) -> Result<Arc<Item>> {
        self.state().cloned().ok_or_else(|| self.unknown_item())
    }

    fn unknown_item(&self) -> Error {
        if let Err(owned) = self.ensure_no_other_orchestrator() {
            return owned;
        }
        if let Some(item) = self.discarded() {
            return Error::input(format!("the item `{}` was thrown away", self.id))
                .hint(format!("to start afresh: {}", hint::command(item, "new", &[])))
                .hint(format!(
                    "to bring it back: {}",
                    hint::command(item, "discard", &["--undo"])
                ));
        }
        let known = queries::items(self.git).unwrap_or_default();
        let names: Vec<_> = known.iter().map(ItemId::as_str).collect();
        let mut error =
            Error::input(format!("there is no item `{}` in this repository's state", self.id));
        if !names.is_empty() {
            error = error.hint(suggestion(self.id.as_str(), &names));
        }
        if !self.git.remotes().is_empty() {
            error = error.hint("`git clone` and `git fetch` bring no state; to get it: git exec-lead sync --fetch-only");
        }
        error.hint(format!(
            "to hand it over: git exec-lead intake .exec-lead/handoffs/{}.yaml",
            self.id
        ))
    }

    /// Every event, in the order of the fold. Those of an earlier item of this name are left out.
    pub fn history(&self) -> Result<Vec<Event>> {
        let folded = self.folded.as_ref().ok_or_else(|| self.unknown_item())?;
        let mut events = events::settled(self.git, &self.id, &folded.events)?;
        let mut start = 0;
        let mut is_discarded = false;
        for (at, event) in events.iter().enumerate() {
            for fact in &event.facts {
                match fact {
                    Fact::Discarded { .. } => is_discarded = true,
                    Fact::Restored => is_discarded = false,
                    Fact::Intake(_) if is_discarded => {
                        start = at;
                        is_discarded = false;
                    }
                    _ => {}
                }
            }
        }
        Ok(events.split_off(start))
    }

    /// As [`Journal::catch_up`], and returns the events that are new.
    pub fn read_new_events(&mut self) -> Result<Vec<Event>> {
        let known = self.folded.as_ref().map(|folded| folded.events.clone());
        self.catch_up()?;
        let Some(folded) = &self.folded else { return Ok(Vec::new()) };
        events::read(self.git, &self.id, known.as_ref(), &folded.events)
            .map(Option::unwrap_or_default)
    }

    /// Folds in the events that other processes have recorded.
    pub fn catch_up(&mut self) -> Result<()> {
        let commit = state_ref::trusted(self.git)?;
        if commit.is_some() && commit == self.commit {
            return Ok(());
        }
        self.folded = match events::tree(self.git, commit.as_ref(), &self.id)? {
            Some(tree) => Folded::up_to(self.git, &self.id, self.folded.take(), tree)?,
            None => None,
        };
        self.commit = commit;
        Ok(())
    }

    /// Takes the state's lock, calls `decide` with the latest state of the item, and stores the
    /// facts that it returns as one event. If there are no facts, nothing is written and this
    /// returns `None`.
    pub fn record(
        &mut self,
        decide: impl FnOnce(&Item) -> Result<Vec<Fact>>,
    ) -> Result<Option<Event>> {
        let lock = self.lock_and_catch_up()?;
        let facts = decide(&*self.item()?)?;
        self.append(&lock, clock::random_id(), facts)
    }

    /// As [`Journal::record`], but only writes the commit and returns it. The state's ref stays
    /// where it is.
    pub fn propose(
        mut self,
        decide: impl FnOnce(&Item) -> Result<Vec<Fact>>,
    ) -> Result<Option<Oid>> {
        let _lock = self.lock_and_catch_up()?;
        let facts = decide(&*self.item()?)?;
        let Some(event) = self.new_event(clock::random_id(), facts)? else { return Ok(None) };
        let (_, commit) = self.write(&event)?;
        Ok(Some(commit))
    }

    /// Returns the item, or refuses if this clone knows that another clone holds it or another
    /// orchestrator owns it. Without a remote there are no other clones to consider.
    pub fn ensure_ours(&self) -> Result<Arc<Item>> {
        let item = self.item()?;
        self.ensure_free(&item)?;
        Ok(item)
    }

    fn ensure_free(&self, item: &Item) -> Result<()> {
        self.ensure_no_other_orchestrator()?;
        if *item.team.holder() != Holder::Nobody && !self.git.remotes().is_empty() {
            team::ensure_free_for(item, &this_clone::id(self.git)?)?;
        }
        Ok(())
    }

    /// Refuses an item that another orchestrator owns.
    fn ensure_no_other_orchestrator(&self) -> Result<()> {
        takeover::of_item(self.git, self.commit.as_ref(), &self.id)?.ensure_not_others(&self.id)
    }

    /// As [`Journal::record`], for an item that may not exist yet. `decide` also returns the
    /// event's id, so that two clones that take in the same handoff write the same event.
    pub fn record_intake(
        &mut self,
        decide: impl FnOnce(Option<&Item>) -> Result<(String, Vec<Fact>)>,
    ) -> Result<Option<Event>> {
        let lock = self.lock_and_catch_up()?;
        let (id, facts) = decide(self.state().map(Arc::as_ref))?;
        if let Some(Fact::Intake(round)) = facts.first() {
            this_clone::trust(self.git, &round.package.config)?;
        }
        // The same handoff on top of different work must be a different event.
        let last_work = self.folded.as_ref().and_then(|folded| folded.line.as_ref());
        let id = match last_work {
            Some(last_work) => digest([&id, last_work]),
            None => id,
        };
        self.append(&lock, id, facts)
    }

    fn lock_and_catch_up(&mut self) -> Result<Lock> {
        if self.identity.get().is_none() {
            self.identity = self.git.identity()?.into();
        }
        self.git.make_durable()?;
        let lock = state_ref::lock(self.git)?;
        self.catch_up()?;
        Ok(lock)
    }

    /// The next event, with `facts` in it, or `None` if there are none. It is not stored.
    fn new_event(&self, id: String, facts: Vec<Fact>) -> Result<Option<Event>> {
        if facts.is_empty() {
            return Ok(None);
        }
        let Some((name, _)) = self.identity.get() else { return Ok(None) };
        let is_work = facts.iter().any(|fact| fact.kind().is_work());
        let line = if is_work { Some(self.line(&facts)?) } else { None };
        let (seq, after) = match &self.folded {
            Some(folded) => (folded.seq + 1, folded.heads.clone()),
            None => (1, Vec::new()),
        };
        Ok(Some(Event {
            format: FORMAT,
            id,
            seq,
            after,
            line,
            at: clock::now(),
            by: name.clone(),
            facts,
        }))
    }

    /// Where an event that does work belongs: after which work, and in which epoch of the item's
    /// holder.
    ///
    /// Every such event passes through here, so this is also where work on someone else's item is
    /// refused. Only a change of holder is exempt.
    fn line(&self, facts: &[Fact]) -> Result<Line> {
        let Some(Folded { item, line, .. }) = &self.folded else {
            return Ok(Line { on: None, epoch: 0 });
        };
        if !matches!(facts, [Fact::Team(TeamFact::Held(_))]) {
            self.ensure_free(item)?;
        }
        let is_held = item.team.epoch() > 0 && item.team.holder().is(&this_clone::id(self.git)?);
        Ok(Line { on: line.clone(), epoch: if is_held { item.team.epoch() } else { 0 } })
    }

    /// Writes the commit with `event`, and returns the item after the event and that commit.
    ///
    /// This consumes the journal's fold. If the commit never gets on the ref, the next read folds
    /// the stored events again.
    fn write(&mut self, event: &Event) -> Result<(Item, Oid)> {
        let before = self.folded.take();
        let parent = self.commit.take();
        let item = fold::apply(before.map(|folded| Arc::unwrap_or_clone(folded.item)), event);
        let item = item.ok_or_else(|| self.unknown_item())?;
        let mut files = derived_files::changed_by(&item, event)?;
        let stored = to_yaml(event)?;
        // A single unreadable event would make the item unusable for good, so it is read back
        // first.
        versions::decode::<Event>("the event", stored.as_bytes())
            .cannot("store what could not be read back")?;
        files.push((events::path(event), stored));
        for (path, _) in &mut files {
            *path = format!("items/{}/{path}", self.id);
        }
        let author = self.identity.get_or_init(|| commit::author(self.git));
        let message = narration::commit_message(&self.id, event);
        Ok((item, commit::with_files(self.git, parent.as_ref(), files, author, &message)?))
    }

    /// Stores `facts` as one event, moves the state's ref, and brings the journal up to date.
    fn append(&mut self, lock: &Lock, id: String, facts: Vec<Fact>) -> Result<Option<Event>> {
        let Some(event) = self.new_event(id, facts)? else { return Ok(None) };
        let parent = self.commit.clone();
        let line = match event.line {
            Some(_) => Some(event.id.clone()),
            None => self.folded.as_ref().and_then(|folded| folded.line.clone()),
        };
        let git = self.git;
        let (item, commit) = git.retry_after_gc(|| {
            // If this is a second try, the first has consumed the fold.
            if self.commit != parent {
                self.catch_up()?;
            }
            let (item, commit) = self.write(&event)?;
            state_ref::advance(git, lock, parent.as_ref(), &commit)?;
            Ok((item, commit))
        })?;

        if let Some(events) = events::tree(self.git, Some(&commit), &self.id)? {
            let heads = vec![event.id.clone()];
            let folded = Folded { item: Arc::new(item), events, seq: event.seq, heads, line };
            folded.save_if_due(self.git, &event);
            self.folded = Some(folded);
            self.commit = Some(commit);
        }
        Ok(Some(event))
    }
}
