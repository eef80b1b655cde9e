//! Decides a pull request's title, its body and whether it is a draft, and leaves alone what a person
//! has made of them.

use crate::formats::forge::address::IssueName;
use crate::formats::forge::inert::inert;
use crate::formats::markdown::Document;
use crate::formats::one_line::clipped;
use crate::formats::pattern::pattern;
use crate::model::forge::record::Published;
use crate::model::forge::{Pull, Repository};
use crate::model::id::digest;
use crate::model::item::Item;
use crate::model::proof::Phase;

const MOST_TITLE_CHARS: usize = 200;
const END: &str = "<!-- exec-lead: end -->";

/// The title of a new pull request. `shape` is the text of the document that states the problem.
///
/// One task has a title of its own, unless it comes from an issue. Otherwise the document's is used.
pub fn title(item: &Item, shape: &str) -> String {
    let document = Document::parse(shape);
    let heading = document.headings.first().filter(|heading| heading.level == 1);
    let planned: Vec<_> = item.tasks.values().filter(|task| task.place.is_some()).collect();
    let title = match (&planned[..], heading) {
        ([only], _) if item.handoff().issue.is_none() => &only.title,
        (_, Some(heading)) if !heading.text.trim().is_empty() => &heading.text,
        _ => item.id().as_str(),
    };
    inert(&clipped(title, MOST_TITLE_CHARS))
}

/// The line that links the item's issue. It closes the issue unless a task was left out.
pub fn issue_line(item: &Item, repository: &Repository) -> Option<String> {
    let name = IssueName::parse(item.handoff().issue.as_deref()?)?;
    let reference = match name.repository {
        Some(other) if !other.url().eq_ignore_ascii_case(&repository.to_string()) => {
            format!("{}/issues/{}", other.url(), name.number)
        }
        _ => format!("#{}", name.number),
    };
    let is_partial =
        item.proofs.values().any(|it| it.phase() == Phase::Skipped && it.by_person.is_none());
    Some(format!("{} {reference}", if is_partial { "Part of" } else { "Closes" }))
}

/// The lead's part of a body. Its first line has a digest of `text`, by which an edit is noticed.
pub fn section(text: &str) -> String {
    format!("<!-- exec-lead: report {} -->\n{}\n\n{END}", fingerprint(text), text.trim())
}

/// Forges change line ends and trim white space, which is no edit.
fn fingerprint(text: &str) -> String {
    digest(text.split_whitespace())[..12].to_owned()
}

#[derive(Debug, PartialEq)]
pub enum Body {
    Current,
    Replace(String),
    /// A person has edited or removed the lead's part.
    Edited,
}

/// What becomes of the body `old`, if the lead's part is to say `text`. A pull request that a person
/// opened gets that part below their own words, the first time that the lead sees it.
pub fn body(old: &str, text: &str, is_first_sight: bool) -> Body {
    let own = pattern!(r"(?s)<!-- exec-lead: report ([0-9a-f]+) -->(.*?)<!-- exec-lead: end -->");
    let Some(found) = own.captures(old) else {
        if is_first_sight || old.trim().is_empty() {
            return Body::Replace(format!("{old}\n\n{}", section(text)).trim_start().to_owned());
        }
        return Body::Edited;
    };
    if found[1] != fingerprint(&found[2]) {
        Body::Edited
    } else if found[1] == fingerprint(text) {
        Body::Current
    } else {
        Body::Replace(old.replacen(&found[0], &section(text), 1))
    }
}

/// Whether to make `pull` a draft or ready, if either. The lead acts only when its own wish changes,
/// so a person's choice stands until then. `known` is the state's record of this pull request.
pub fn draft_change(pull: &Pull, known: Option<&Published>, wants_draft: bool) -> Option<bool> {
    let wanted_draft = match known {
        Some(known) if known.is_switching => pull.is_draft,
        Some(known) => known.is_draft,
        // The lead opened it, and died before it could record that.
        None => pull.is_draft && pull.body.contains(END),
    };
    (wants_draft != wanted_draft && wants_draft != pull.is_draft).then_some(wants_draft)
}

/// `title` for a forge that knows a draft by a `prefix` of its title.
pub fn title_as(title: &str, prefix: &str, is_draft: bool) -> String {
    let prefixes = pattern!(r"(?i)^(?:\s*(?:(?:wip|draft):|\[(?:wip|draft)\]|\(draft\)))+\s*");
    let bare = prefixes.replace(title, "");
    if is_draft { format!("{prefix} {bare}") } else { bare.into_owned() }
}
