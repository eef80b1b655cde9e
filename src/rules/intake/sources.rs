//! Gaps in the documents that a handoff names, and in its workspace.

use std::collections::BTreeMap;

use super::findings::{AtBase, Findings};
use crate::formats::headings::Headings;
use crate::model::defect::Class;
use crate::model::failure::first_few;
use crate::model::handoff::{Field, Package, Source};
use crate::model::path::RepoPath;
use crate::model::plan::TestsKind;

pub fn check(package: &Package, base: &AtBase, found: &mut Findings) {
    let handoff = &package.handoff;
    // One document may be named thousands of times, and is read once.
    let mut by_path: BTreeMap<&RepoPath, Vec<&Source>> = BTreeMap::new();
    for source in &handoff.sources {
        by_path.entry(&source.path).or_default().push(source);
    }
    for (path, mut sources) in by_path {
        let text = base.files.text(path);
        let fault = document_fault(path, text.as_deref(), base);
        let needs_headings = sources.iter().any(|source| source.heading.is_some());
        let headings = match &text {
            Some(text) if needs_headings => Headings::of(text),
            _ => Headings::of(""),
        };
        // One commit mends this for every field that names the file.
        if base.uncommitted.iter().any(|file| path.covers(file)) && fault.is_some() {
            sources.truncate(1);
        }
        for source in sources {
            let lacking = source.heading.as_ref().filter(|name| headings.section(name).is_none());
            let Some((what, action)) =
                fault.clone().or_else(|| Some(heading_fault(lacking?, &headings)))
            else {
                continue;
            };
            let of = source.requirement.as_ref().map(|id| format!(" of {id}")).unwrap_or_default();
            found.gap(
                Class::Prep,
                (&handoff.file, source.line),
                format!("{}{of} names {path}, which {what}", source.field),
                action,
            );
        }
    }

    let workspace = &handoff.workspace;
    // A bootstrap task may create the workspace.
    let has_bootstrap = package.plan.tasks.iter().any(|task| task.tests == TestsKind::Bootstrap);
    if !workspace.is_root() && !is_folder(workspace, base) && !has_bootstrap {
        let summary = format!("workspace_path names {workspace}, which is no committed folder");
        found.gap(
            Class::Prep,
            (&handoff.file, handoff.line_of(Field::Workspace)),
            summary,
            "name a folder of the repository, or `.`",
        );
    }
}

fn is_folder(path: &RepoPath, base: &AtBase) -> bool {
    base.files.paths().iter().any(|file| file.below(path).is_some())
}

/// What is wrong with the document, and what would mend it.
fn document_fault(path: &RepoPath, text: Option<&str>, base: &AtBase) -> Option<(String, String)> {
    let commit =
        format!("git add {} && git commit", shlex::try_quote(path.as_str()).unwrap_or_default());
    let is_edited = base.uncommitted.contains(path);
    let (what, action) = match text {
        Some(_) if is_edited => ("has changes that are not committed", commit),
        Some(text) if text.trim().is_empty() => ("is empty", "write it, and commit it".to_owned()),
        Some(_) => return None,
        None if is_folder(path, base) => return None,
        None if is_edited || base.uncommitted.iter().any(|file| file.below(path).is_some()) => {
            ("is not committed", commit)
        }
        None => (
            "does not exist",
            "write it and commit it, or mend the path (it counts from the repository's root)"
                .to_owned(),
        ),
    };
    Some((what.to_owned(), action))
}

fn heading_fault(name: &str, headings: &Headings) -> (String, String) {
    let action = match headings.titles() {
        titles if titles.is_empty() => "add that heading, or name the whole document".to_owned(),
        titles => format!("add that heading, or name one that it has: {}", first_few(&titles)),
    };
    (format!("has no heading `#{name}`"), action)
}
