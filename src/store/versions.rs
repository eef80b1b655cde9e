//! Tells what a later release has stored from what is damaged.
//!
//! Teams run mixed versions. A release that does not understand all of the state must neither add
//! to it nor repair it, so it asks for an upgrade and stops.

use std::fmt::Display;
use std::fs;
use std::path::PathBuf;

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::{events, takeover, tree};
use crate::error::{Context, Error, Result};
use crate::git::Git;
use crate::model::event::{Event, FORMAT};
use crate::model::files::Files;
use crate::model::id::Oid;
use crate::model::path::RepoPath;
use crate::model::takeover::Entry;
use crate::sys::text;

/// What the state's `format` file says. It is the highest format of anything in the state.
pub fn format(git: &Git, commit: &Oid) -> Option<u32> {
    git.tree(commit).text(&RepoPath::from_git("format"))?.trim().parse().ok()
}

pub fn ensure_format(format: u32) -> Result<()> {
    if format <= FORMAT {
        return Ok(());
    }
    Err(outdated(format_args!(
        "the state has format {format}, and this program reads up to {FORMAT}"
    )))
}

fn outdated(reason: impl Display) -> Error {
    let error = Error::environment(format!("git-exec-lead needs upgrading: {reason}"));
    Error { needs_upgrade: true, ..error }
        .hint("install a newer git-exec-lead; this one leaves the state as it is")
}

/// The keys that every release writes in each event and each entry of the takeover's log.
#[derive(Deserialize)]
struct Header {
    format: u32,
    seq: Option<IgnoredAny>,
}

/// Reads an event or an entry. Messages call it `name`.
///
/// A well-formed file with a fact, a key or a value that this release does not know is taken for a
/// later release's, whatever format it states. A file that is garbled or lacks a key is damaged.
pub fn decode<T: DeserializeOwned>(name: &str, bytes: &[u8]) -> Result<T> {
    let mut unknown_key = None;
    let decoded = serde_saphyr::with_deserializer_from_slice_with_options(
        bytes,
        events::yaml_options(),
        |yaml| serde_ignored::deserialize(yaml, |key| unknown_key = Some(key.to_string())),
    );
    let starts_with_known_format =
        (1..=FORMAT).any(|format| bytes.starts_with(format!("format: {format}\n").as_bytes()));
    let decoded = match decoded {
        Ok(value) if unknown_key.is_none() && starts_with_known_format => return Ok(value),
        other => other,
    };

    let garbled = |fault| Error::input(format!("{name}: {fault}"));
    let header: Header = events::parse(bytes).map_err(garbled)?;
    ensure_format(header.format)?;
    match (decoded, unknown_key) {
        // A key of an earlier format may have been retired since.
        (_, Some(key)) if header.format == FORMAT => {
            Err(outdated(format_args!("{name} has the key `{key}`, which a later release added")))
        }
        (Ok(value), _) => Ok(value),
        (Err(fault @ serde_saphyr::Error::SerdeMissingField { .. }), _) => Err(garbled(fault)),
        (Err(fault), _) if header.seq.is_none() => Err(garbled(fault)),
        (Err(fault), _) => {
            Err(outdated(format_args!("{name} was written by a later release: {fault}")))
        }
    }
}

/// Fails if any part of the state is a later release's. Damage is left for its reader to report.
/// It reads only the files that are new since the last commit that passed.
pub fn ensure_understood(git: &Git, commit: &Oid) -> Result<()> {
    let known = last_understood(git);
    if known.as_ref() == Some(commit) {
        return Ok(());
    }
    let Some(format) = format(git, commit) else { return Ok(()) };
    ensure_format(format)?;
    let known = known.filter(|known| git.has_commit(known));
    let mut outcomes = vec![read_new::<Entry>(git, known.as_ref(), commit, takeover::FOLDER, 1)];
    for id in events::items(git, Some(commit)).unwrap_or_default() {
        let folder = format!("items/{id}/events");
        outcomes.push(read_new::<Event>(git, known.as_ref(), commit, &folder, 2));
    }
    let faults: Vec<_> = outcomes.into_iter().filter_map(Result::err).collect();
    if faults.is_empty() {
        remember_understood(git, commit);
    }
    faults.into_iter().find(|fault| fault.needs_upgrade).map_or(Ok(()), Err)
}

/// Decodes the files `depth` levels below `folder` that `known` does not have.
fn read_new<T: DeserializeOwned>(
    git: &Git,
    known: Option<&Oid>,
    commit: &Oid,
    folder: &str,
    depth: usize,
) -> Result<()> {
    let find = |commit| git.tree(commit).entry(&RepoPath::from_git(folder)).map(|it| it.oid);
    let Some(new) = find(commit) else { return Ok(()) };
    tree::files(git, known.and_then(find).as_ref(), &new, folder, depth, &mut |path, _, blob| {
        match decode::<T>(path, &git.blob(blob).cannot(format_args!("read {path}"))?) {
            Err(fault) if fault.needs_upgrade => Err(fault),
            _ => Ok(()),
        }
    })
}

/// A line that tells this build from any other. It starts each local cache of the state, since
/// another build may read the same events otherwise.
pub fn build() -> Option<String> {
    let program = fs::metadata(std::env::current_exe().ok()?).ok()?;
    Some(format!("{} {:?}\n", program.len(), program.modified().ok()?))
}

fn cache(git: &Git) -> PathBuf {
    git.local_dir().join("state.understood")
}

fn last_understood(git: &Git) -> Option<Oid> {
    fs::read_to_string(cache(git)).ok()?.strip_prefix(&build()?)?.parse().ok()
}

/// If this cannot be written, the next command reads more files, and nothing else follows.
pub fn remember_understood(git: &Git, commit: &Oid) {
    if let Some(build) = build() {
        let _ = text::replace(&cache(git), format!("{build}{commit}"));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decoded(format: u32, rest: &str) -> Result<Event> {
        let header = "id: x\nseq: 2\nafter: []\nat: 2026-01-01T00:00:00Z\nby: Ann\n";
        decode("the event", format!("format: {format}\n{header}{rest}\n").as_bytes())
    }

    #[test]
    fn an_unknown_fact_key_or_value_asks_for_an_upgrade() {
        for rest in [
            "facts: [teleported]",
            "facts: [{teleported: {to: mars}}]",
            "facts: [run-started]\nsigned: true",
            "facts: [{skipped: {proof: a, reason: b, until: later}}]",
            "facts: [{defect-changed: {id: a, status: snoozed, note: b}}]",
            "facts: [{skipped: {proof: a, reason: {text: b}}}]",
        ] {
            assert!(decoded(FORMAT, rest).unwrap_err().needs_upgrade, "{rest}");
        }
        assert!(decoded(FORMAT + 1, "facts: [run-started]").unwrap_err().needs_upgrade);
        assert!(decoded(FORMAT + 1, "deeds: []").unwrap_err().needs_upgrade);
    }

    #[test]
    fn a_garbled_or_incomplete_event_is_damage() {
        for rest in ["facts: [", "", "facts: [{skipped: {proof: a}}]"] {
            assert!(!decoded(FORMAT, rest).unwrap_err().needs_upgrade, "{rest}");
        }
        assert!(!decode::<Event>("the event", b"some words").unwrap_err().needs_upgrade);
    }

    #[test]
    fn an_earlier_format_is_read_even_with_a_retired_key() {
        assert_eq!(decoded(1, "facts: [run-started]\nretired: true").unwrap().facts.len(), 1);
    }
}
