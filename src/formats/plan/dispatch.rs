//! Agent Dispatch: the agent rows of a sprint's waves, or the chains of one agent's file.

use std::collections::HashMap;

use super::draft::Draft;
use super::numbered::{self, Section};
use super::{mentions, paths};
use crate::formats::markdown::Document;
use crate::formats::pattern::pattern;
use crate::model::path::{PathSet, Pattern};
use crate::model::plan::Format;

pub fn read(file: &str, document: &Document) -> Option<Draft> {
    let mut draft = Draft::new(Format::AgentDispatch, file);
    let chains = numbered::sections(&mut draft, document, pattern!(r"(?i)^chain\s+(\d+[a-z]?)\b"));
    if document.has_heading(pattern!("(?i)^wave assignments")) {
        sprint(&mut draft, document, &chains);
    } else if pattern!(r"(?i)\bagent\b").is_match(document.title()) {
        agent(&mut draft, document, &chains);
    }
    Some(draft)
}

fn sprint(draft: &mut Draft, document: &Document, chains: &[Section]) {
    let mut head: &[String] = &[];
    let mut rows_of: HashMap<String, usize> = HashMap::new();
    for (at, is_head, cells) in &document.rows {
        if *is_head {
            head = cells;
            continue;
        }
        let Some(wave) = document.headings_in(0..*at).last() else { continue };
        let [agent, focus, others @ ..] = &cells[..] else { continue };
        let is_of_agents = head.first().is_some_and(|name| name.contains("Agent"));
        if !is_of_agents || !pattern!(r"(?i)^wave\s+\d").is_match(&wave.text) {
            continue;
        }
        let agent = agent.trim_matches(['*', '`']).to_lowercase();
        let nth = rows_of.entry(agent.clone()).and_modify(|nth| *nth += 1).or_insert(1);
        let id = if *nth > 1 { format!("{agent}-{nth}") } else { agent.clone() };
        let mut entry = draft.entry(&id, focus, *at..at + 1);
        entry.step = wave.lines.start;
        let task = &mut entry.task;
        task.phase = Some(wave.text.clone());
        task.tags = vec![agent];
        task.files = paths::named([focus.as_str()]);
        let columns = head.iter().skip(2).zip(others);
        let mut text: Vec<_> = columns.map(|(name, cell)| format!("{name}: {cell}")).collect();
        let links = text.join(" ");
        let lists = pattern!(r"Chains?:? \d[\d, –-]*").find_iter(&links);
        let numbers: Vec<_> = lists.flat_map(|list| mentions::ids(list.as_str())).collect();
        let is_all = links.contains("All chains");
        let own = || chains.iter().take(100).filter(|chain| is_all || numbers.contains(&chain.id));
        text.extend(own().map(|chain| document.text(chain.lines.clone())));
        task.description = text.join("\n\n");
        let priorities = own().filter_map(|chain| mentions::stated_priority(&chain.title));
        task.priority = priorities.min().unwrap_or_default();
        draft.add(entry);
    }
    for part in document.parts(document.all(), pattern!("(?i)^merge order")) {
        let message =
            "tasks land in the order of the waves; the merge order is only shown to members";
        draft.warn(part.start, message.to_owned());
    }
}

fn agent(draft: &mut Draft, document: &Document, chains: &[Section]) {
    let allowed = document.parts(document.all(), pattern!("(?i)^(?:can|may) modify"));
    let territory =
        paths::named(allowed.into_iter().flat_map(|p| document.prose(p)).map(|(_, l)| l));
    let inside = PathSet::of(&territory);
    for chain in chains {
        let mut entry = numbered::entry(draft, document, chain);
        numbered::keep_criteria(draft, document, &mut entry);
        // A chain traces the fault through files that belong to other agents.
        let files = &mut entry.task.files;
        files.retain(|file: &Pattern| territory.is_empty() || inside.matches(file.as_str()));
        if files.is_empty() {
            files.clone_from(&territory);
        }
        draft.add(entry);
    }
    draft.check_numbering();
}
