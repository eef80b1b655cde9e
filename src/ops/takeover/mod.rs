//! Taking over from another orchestrator: reading the log, and moving it from stage to stage.

pub mod observe;
pub mod sides;

use serde_json::json;

use super::look;
use super::team::{self, Link, sync};
use crate::error::{Error, Result};
use crate::formats::parity;
use crate::formats::template::{self, one_line};
use crate::git::Git;
use crate::model::files::Files;
use crate::model::path::RepoPath;
use crate::model::takeover::{Entry, MATRIX_PATH, Matrix, Stage, Staging, Step};
use crate::rules::takeover::conditions::{self, Ground};
use crate::rules::takeover::{Takeover, critical};
use crate::store::head;
use crate::store::takeover::{self as log, Decide};
use crate::sys::{clock, text};

pub fn history(git: &Git) -> Result<Vec<Entry>> {
    log::log(git, head::current(git)?.as_ref())
}

/// The fold of `history`, rolled back if the items show a regression.
pub fn weighed(git: &Git, history: &[Entry]) -> Result<Takeover> {
    let mut takeover = Takeover::of(history);
    if takeover.is_on_trial() {
        takeover.weigh(look::all_items(git)?.iter().map(AsRef::as_ref));
    }
    Ok(takeover)
}

pub fn ground(git: &Git) -> Result<Ground> {
    Ok(Ground { matrix: matrix(git), caution: team::own_config(git)?.shadow, now: clock::now() })
}

fn matrix(git: &Git) -> Result<Matrix> {
    let text = git.tree(&git.head()?.0).text(&RepoPath::from_git(MATRIX_PATH));
    let text = text.ok_or_else(|| Error::input(format!("{MATRIX_PATH} is not committed")))?;
    parity::read(MATRIX_PATH, &text)
}

/// Where there is a remote, the steps count only once that has taken them, so two clones cannot
/// decide against each other. Returns what the user should hear of.
fn change(git: &Git, by: &str, decide: Decide) -> Result<Vec<String>> {
    let link = Link::of(git)?;
    if let Link::Online(remote) = &link {
        let exchanged = sync::exchange(git, remote, Some(&|| log::propose(git, by, decide)));
        return Ok(exchanged.map_err(team::or_offline)?.warnings);
    }
    log::record(git, by, decide)?;
    let risk = "offline: other clones will not know of this until you sync";
    Ok(matches!(link, Link::Offline).then(|| risk.to_owned()).into_iter().collect())
}

fn staged(stage: Stage, other: &str, reason: Option<&str>) -> Vec<Step> {
    let (other, reason) = (one_line(other), reason.map(str::to_owned));
    vec![Step::Staged(Staging {
        stage,
        other,
        reason,
        overridden: Vec::new(),
        weighed: Vec::new(),
    })]
}

pub fn start(git: &Git, other: &str, by: &str) -> Result<Vec<String>> {
    change(git, by, &|history| match Takeover::of(history) {
        Takeover { stage: Stage::None | Stage::Retired, .. } => {
            Ok(staged(Stage::Shadow, other, None))
        }
        Takeover { stage: Stage::Shadow, other: known, .. } if known == one_line(other) => {
            Ok(Vec::new())
        }
        Takeover { other, .. } => {
            Err(Error::refused(format!("a takeover from {other} is under way"))
                .hint("to call it off: git exec-lead shadow cancel --reason TEXT"))
        }
    })
}

/// Returns false, and writes nothing, if there is a matrix already.
pub fn draft_matrix(git: &Git, other: &str) -> Result<bool> {
    let path = git.root.join(MATRIX_PATH);
    if path.symlink_metadata().is_ok() {
        return Ok(false);
    }
    let draft = template::render("parity.yaml", &json!({"other": one_line(other)}))?;
    text::write(&path, draft).map(|()| true)
}

/// Calls the takeover off. Items keep their owners.
pub fn cancel(git: &Git, by: &str, reason: &str) -> Result<Vec<String>> {
    change(git, by, &|history| match Takeover::of(history) {
        Takeover { stage: Stage::None | Stage::Retired, .. } => Ok(Vec::new()),
        Takeover { other, .. } => Ok(staged(Stage::None, &other, Some(reason))),
    })
}

pub fn advance(git: &Git, to: Stage, by: &str, excuse: Option<&str>) -> Result<Vec<String>> {
    change(git, by, &|history| {
        let takeover = weighed(git, history)?;
        if takeover.stage == to {
            return Ok(Vec::new());
        }
        let mut staging = conditions::advance(&takeover, to, &ground(git)?, excuse)?;
        if to == Stage::CutOver {
            let items = look::all_items(git)?;
            let known = items.iter().flat_map(|item| critical(item));
            staging.weighed = known.map(|defect| defect.id.clone()).collect();
        }
        Ok(vec![Step::Staged(staging)])
    })
}
