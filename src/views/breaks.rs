//! What the breaks of each proof have shown, for the report, the pull request and the briefs.

use indexmap::IndexSet;
use serde::Serialize;

use crate::formats::humanize::counted;
use crate::model::breaks::{Bound, BreakKind, Breaks, SignKind};
use crate::model::id::{RequirementId, TaskId};
use crate::model::item::Item;
use crate::model::path::RepoPath;
use crate::model::proof::{Challenge, Phase, Proof};
use crate::rules::proof::breaks;

#[derive(Serialize)]
pub struct ProofBreaks<'a> {
    pub tasks: &'a [TaskId],
    pub requirements: IndexSet<&'a RequirementId>,
    /// `added-tests` or `no-change`. `None` if the test author was not challenged.
    pub challenge: Option<&'static str>,
    #[serde(flatten)]
    pub shown: Shown<'a>,
}

#[derive(Serialize)]
pub struct Shown<'a> {
    pub summary: String,
    pub noticed: usize,
    pub survivors: Vec<Survivor<'a>>,
    pub signs: Vec<ShownSign<'a>>,
    pub hollow: bool,
    pub bound: Option<Bound>,
    pub untried: usize,
}

impl Shown<'_> {
    pub fn needs_a_look(&self) -> bool {
        !self.survivors.is_empty() || !self.signs.is_empty() || self.bound.is_some()
    }
}

#[derive(Serialize)]
pub struct Survivor<'a> {
    pub file: &'a RepoPath,
    pub line: usize,
    pub function: Option<&'a str>,
    pub kind: BreakKind,
    pub diff: String,
}

#[derive(Serialize)]
pub struct ShownSign<'a> {
    pub file: &'a RepoPath,
    pub line: usize,
    pub kind: SignKind,
    pub text: &'static str,
}

/// The landed proofs whose breaks were tried, and then the hollow ones that wait for a person.
pub fn of_item(item: &Item) -> Vec<ProofBreaks<'_>> {
    let is_held = |proof: &&Proof| proof.phase() == Phase::Queued && proof.is_hollow();
    let mut all = Vec::new();
    for proof in item.landed_proofs().chain(item.proofs.values().filter(is_held)) {
        let Some(tried) = &proof.breaks else { continue };
        all.push(ProofBreaks {
            tasks: &proof.tasks,
            requirements: item.tasks_of(proof).flat_map(|task| &task.covers).collect(),
            challenge: match proof.challenge {
                Challenge::Answered => Some("added-tests"),
                Challenge::Unanswered => Some("no-change"),
                Challenge::NotHeld | Challenge::Open(_) => None,
            },
            shown: shown(tried),
        });
    }
    all
}

pub fn shown(tried: &Breaks) -> Shown<'_> {
    let survivors = breaks::survivors(tried).map(|it| Survivor {
        file: &it.file,
        line: it.line,
        function: it.function.as_deref(),
        kind: it.kind,
        diff: it.diff(),
    });
    let mut survivors: Vec<_> = survivors.collect();
    survivors.sort_by_key(|it| (it.file, it.line));
    let signs = tried.signs.iter().map(|sign| ShownSign {
        file: &sign.file,
        line: sign.line,
        kind: sign.kind,
        text: sign.kind.statement(),
    });
    Shown {
        summary: summary(tried),
        noticed: breaks::noticed(tried),
        survivors,
        signs: signs.collect(),
        hollow: tried.is_hollow,
        bound: tried.bound,
        untried: tried.untried,
    }
}

/// The outcome in a few words, such as "the tests noticed 4 of 5 breaks".
pub fn summary(tried: &Breaks) -> String {
    let noticed = breaks::noticed(tried);
    let all = noticed + breaks::survivors(tried).count();
    let mut words = if tried.is_hollow {
        "the tests check nothing that the code does".to_owned()
    } else if all == 0 {
        "no break could be tried".to_owned()
    } else {
        format!("the tests noticed {noticed} of {}", counted(all, "break"))
    };
    if let Some(bound) = tried.bound {
        words += &format!(", and {bound} left {} untried", tried.untried);
    }
    if tried.signs.iter().any(|sign| sign.kind.is_of_fitted_code()) {
        words += "; the code looks fitted to the tests";
    }
    words
}
