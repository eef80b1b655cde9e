//! The state on `refs/exec-lead/state`: events, the views written with them, and notes.

mod events;
pub mod local;
pub mod notes;
mod snapshot;
mod views;

use std::cell::OnceCell;
use std::sync::Arc;

use crate::error::{Context, Error, Result};
use crate::git::{Git, raw, refs, typed};
use crate::model::event::{Event, FORMAT, Fact};
use crate::model::id::{ItemId, Oid};
use crate::model::item::Item;
use crate::rules::{fold, narration};
use crate::sys::clock;
use crate::sys::lock::Lock;
use snapshot::Folded;

/// The ids of all items, sorted.
pub fn items(git: &Git) -> Result<Vec<ItemId>> {
    events::items(git, git.resolve(refs::STATE)?.as_ref())
}

/// One item's state. Every change to it goes through [`Journal::record`].
pub struct Journal<'a> {
    git: &'a Git,
    id: ItemId,
    /// The state commit that `folded` is up to date with.
    commit: Option<Oid>,
    folded: Option<Folded>,
    /// Looked up by the first write.
    identity: OnceCell<(String, String)>,
}

impl<'a> Journal<'a> {
    /// Starts from the local snapshot, if there is one.
    pub fn open(git: &'a Git, id: &ItemId) -> Result<Self> {
        Self::starting_from(git, id, snapshot::load(git, id))
    }

    /// Folds every event anew, for callers that may trust no file a member could have written.
    pub fn open_afresh(git: &'a Git, id: &ItemId) -> Result<Self> {
        Self::starting_from(git, id, None)
    }

    fn starting_from(git: &'a Git, id: &ItemId, folded: Option<Folded>) -> Result<Self> {
        let mut journal =
            Self { git, id: id.clone(), commit: None, folded, identity: OnceCell::new() };
        journal.catch_up()?;
        Ok(journal)
    }

    /// `None` until the item has been handed over.
    pub fn state(&self) -> Option<&Arc<Item>> {
        self.folded.as_ref().map(|folded| &folded.item)
    }

    pub fn item(&self) -> Result<Arc<Item>> {
        self.state().cloned().ok_or_else(|| self.unknown())
    }

    fn unknown(&self) -> Error {
        let known = items(self.git).unwrap_or_default();
        let names: Vec<_> = known.iter().map(ItemId::as_str).collect();
        let error =
            Error::input(format!("there is no item `{}` in this repository's state", self.id));
        let error = if names.is_empty() {
            error
        } else {
            error.hint(crate::formats::lenient::suggestion(self.id.as_str(), &names))
        };
        error.hint(format!(
            "to hand it over: git exec-lead intake .exec-lead/handoffs/{}.yaml",
            self.id
        ))
    }

    /// Every event, in the order of the fold.
    pub fn history(&self) -> Result<Vec<Event>> {
        let folded = self.folded.as_ref().ok_or_else(|| self.unknown())?;
        events::read(self.git, &self.id, None, &folded.events).map(Option::unwrap_or_default)
    }

    /// As [`Journal::catch_up`], and returns the events that it took in.
    pub fn news(&mut self) -> Result<Vec<Event>> {
        let known = self.folded.as_ref().map(|folded| folded.events.clone());
        self.catch_up()?;
        let Some(folded) = &self.folded else { return Ok(Vec::new()) };
        events::read(self.git, &self.id, known.as_ref(), &folded.events)
            .map(Option::unwrap_or_default)
    }

    /// Takes in what other processes have recorded.
    pub fn catch_up(&mut self) -> Result<()> {
        let commit = self.git.resolve(refs::STATE)?;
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

    /// Under the lock, shows `decide` the latest state and stores its facts as one event.
    /// With no facts, nothing is written.
    pub fn record(
        &mut self,
        decide: impl FnOnce(&Item) -> Result<Vec<Fact>>,
    ) -> Result<Option<Event>> {
        let _lock = self.lock()?;
        let facts = decide(&*self.item()?)?;
        self.append(clock::random_id(), facts)
    }

    /// As [`Journal::record`], for an item that may not exist yet. `decide` gives the event's id
    /// too, so that two clones that take in the same handoff write one event.
    pub fn record_intake(
        &mut self,
        decide: impl FnOnce(Option<&Item>) -> Result<(String, Vec<Fact>)>,
    ) -> Result<Option<Event>> {
        let _lock = self.lock()?;
        let (id, facts) = decide(self.state().map(Arc::as_ref))?;
        self.append(id, facts)
    }

    fn lock(&mut self) -> Result<Lock> {
        if self.identity.get().is_none() {
            let identity = self.git.identity()?;
            self.git.make_durable()?;
            self.identity = identity.into();
        }
        let lock = Lock::wait(&self.git.local_dir().join("state.lock"))?;
        self.catch_up()?;
        Ok(lock)
    }

    fn append(&mut self, id: String, facts: Vec<Fact>) -> Result<Option<Event>> {
        let Some((name, email)) = self.identity.get().filter(|_| !facts.is_empty()) else {
            return Ok(None);
        };
        let (seq, after) = self
            .folded
            .as_ref()
            .map_or((1, Vec::new()), |folded| (folded.seq + 1, folded.heads.clone()));
        let event =
            Event { format: FORMAT, id, seq, after, at: clock::now(), by: name.clone(), facts };
        let signature = git2::Signature::now(name, email).cannot("sign a state commit")?;

        // If the write fails, the next read folds the stored events again.
        let (before, parent) = (self.folded.take(), self.commit.take());
        let item = fold::apply(before.map(|folded| Arc::unwrap_or_clone(folded.item)), &event);
        let item = item.ok_or_else(|| self.unknown())?;
        let mut files = views::touched(&item, &event)?;
        files.push((events::path(&event), to_yaml(&event)?));
        let message = narration::commit_message(&self.id, &event);
        let commit = self
            .commit_files(parent.as_ref(), &files, &signature, &message)
            .cannot("write the state")?;
        self.git.swap(refs::STATE, parent.as_ref(), &commit, "record")?;

        if let Some(events) = events::tree(self.git, Some(&commit), &self.id)? {
            let folded =
                Folded { item: Arc::new(item), events, seq, heads: vec![event.id.clone()] };
            folded.save_if_due(self.git, &event);
            self.folded = Some(folded);
            self.commit = Some(commit);
        }
        Ok(Some(event))
    }

    fn commit_files(
        &self,
        parent: Option<&Oid>,
        files: &[(String, String)],
        signature: &git2::Signature,
        message: &str,
    ) -> Result<Oid, git2::Error> {
        let repository = self.git.objects();
        let parent = parent.map(|parent| repository.find_commit(raw(parent)?)).transpose()?;
        let mut update = git2::build::TreeUpdateBuilder::new();
        for (path, text) in files {
            let blob = repository.blob(text.as_bytes())?;
            update.upsert(format!("items/{}/{path}", self.id), blob, git2::FileMode::Blob)?;
        }
        let baseline = match &parent {
            Some(parent) => parent.tree()?,
            None => {
                update.upsert(
                    "format",
                    repository.blob(format!("{FORMAT}\n").as_bytes())?,
                    git2::FileMode::Blob,
                )?;
                repository.find_tree(repository.treebuilder(None)?.write()?)?
            }
        };
        let tree = repository.find_tree(update.create_updated(&repository, &baseline)?)?;
        let parents: Vec<_> = parent.iter().collect();
        repository.commit(None, signature, signature, message, &tree, &parents).map(typed)
    }
}

pub fn to_yaml(value: &impl serde::Serialize) -> Result<String> {
    let options = serde_saphyr::ser_options! { prefer_block_scalars: false };
    serde_saphyr::to_string_with_options(value, options).cannot("write YAML")
}
