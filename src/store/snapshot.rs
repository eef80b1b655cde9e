//! The fold of an item's events so far, and the snapshot that caches it on disk.

use std::fs;
use std::io::{BufWriter, Write};
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{events, local, versions};
use crate::error::Result;
use crate::git::Git;
use crate::model::event::{Event, Fact};
use crate::model::id::{ItemId, Oid};
use crate::model::item::Item;
use crate::rules::fold;
use crate::rules::team::concurrent_work;
use crate::views::narration;

/// A snapshot is saved each time that this many events have been recorded.
const SAVE_EVERY: u64 = 16;

/// An item, and what is needed to fold further events into it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Folded {
    pub item: Arc<Item>,
    /// The tree of the events that were folded.
    pub events: Oid,
    /// The highest sequence number among those events.
    pub seq: u64,
    /// The ids of the events that no other event came after.
    pub heads: Vec<String>,
    /// The id of the last event that did work.
    pub line: Option<String>,
}

/// The snapshot's path, and the line that it must start with. Another build may fold the same
/// events to a different state, so a snapshot is valid only for the build that wrote it.
fn path_and_header(git: &Git, item: &ItemId) -> Option<(PathBuf, String)> {
    Some((local::item_dir(git, item).join("snapshot.json"), versions::build()?))
}

/// Deletes the item's snapshot.
pub fn forget(git: &Git, item: &ItemId) {
    if let Some((path, _)) = path_and_header(git, item) {
        let _ = fs::remove_file(path);
    }
}

/// The item's snapshot, if this build has saved one. It may be behind the state.
pub fn load(git: &Git, item: &ItemId) -> Option<Folded> {
    let (path, header) = path_and_header(git, item)?;
    let text = fs::read_to_string(path).ok()?;
    serde_json::from_str(text.strip_prefix(&header)?).ok()
}

impl Folded {
    /// The fold of the events in `tree`, or `None` if no event hands the item over. If the events
    /// only add to the end of `known`, just the new ones are folded.
    pub fn up_to(git: &Git, id: &ItemId, known: Option<Self>, tree: Oid) -> Result<Option<Self>> {
        if let Some(known) = known {
            let added = events::read(git, id, Some(&known.events), &tree)?;
            let only_extends = |added: &Vec<Event>| {
                added.iter().all(|event| event.seq > known.seq)
                    && concurrent_work::continues(known.line.as_deref(), added)
            };
            if let Some(added) = added.filter(only_extends) {
                return Ok(Self::extended(Some(known), &added, tree));
            }
        }
        let all = events::read(git, id, None, &tree)?.unwrap_or_default();
        // This is taken before settling, which drops the second copy of an intake. Later events
        // must still be numbered after that copy.
        let seq = all.last().map_or(0, |last| last.seq);
        let folded = Self::extended(None, &concurrent_work::settle(all, narration::line), tree)
            .map(|folded| Self { seq, ..folded });
        if let Some(folded) = &folded {
            folded.save(git);
        }
        Ok(folded)
    }

    fn extended(known: Option<Self>, added: &[Event], events: Oid) -> Option<Self> {
        let (mut item, mut seq, mut heads, mut line) = match known {
            Some(known) if added.is_empty() => return Some(Self { events, ..known }),
            Some(known) => {
                (Some(Arc::unwrap_or_clone(known.item)), known.seq, known.heads, known.line)
            }
            None => (None, 0, Vec::new(), None),
        };
        for event in added {
            item = fold::apply(item, event);
            seq = event.seq;
            heads.retain(|head| !event.after.contains(head));
            heads.push(event.id.clone());
            if concurrent_work::does_work(event) {
                line = Some(event.id.clone());
            }
        }
        Some(Self { item: Arc::new(item?), events, seq, heads, line })
    }

    pub fn save_if_due(&self, git: &Git, event: &Event) {
        let is_intake = matches!(event.facts.first(), Some(Fact::Intake(_)));
        if is_intake || event.seq.is_multiple_of(SAVE_EVERY) {
            self.save(git);
        }
    }

    /// A failure is ignored, since it only costs the next reader time.
    fn save(&self, git: &Git) -> Option<()> {
        let (path, header) = path_and_header(git, self.item.id())?;
        fs::create_dir_all(path.parent()?).ok()?;
        let mut file = BufWriter::new(tempfile::NamedTempFile::new_in(path.parent()?).ok()?);
        file.write_all(header.as_bytes()).ok()?;
        serde_json::to_writer(&mut file, self).ok()?;
        file.into_inner().ok()?.persist(path).ok()?;
        Some(())
    }
}
