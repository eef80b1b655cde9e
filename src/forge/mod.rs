//! Speaks to forges: GitHub through `gh`, GitLab through `glab`, and Gitea or Forgejo through `curl`.
//!
//! This layer only translates. What to make of an answer is decided in `rules::forge`.
//!
//! To add a forge, add a variant to `ForgeKind`, implement [`Forge`] in a file of its own, say in
//! `api` how it is called, and in `site` how it is recognised.

mod api;
mod gitea;
mod gitea_login;
mod github;
mod github_json;
mod gitlab;
mod interface;
mod json;
mod program;
pub mod site;

use self::api::Api;
pub use self::interface::Forge;
use crate::git::Git;
use crate::model::forge::{ForgeKind, Repository};
use crate::sys::stop::Stop;

/// The forge of `repository`. Nothing is sent yet. `stop` ends the wait for a rate limit.
pub fn connect<'a>(git: &'a Git, repository: &Repository, stop: &Stop) -> Box<dyn Forge + 'a> {
    let api = Api::new(git, repository.site.clone(), stop.clone());
    let repository = repository.clone();
    match repository.site.kind {
        ForgeKind::GitHub => Box::new(github::GitHub { api, repository }),
        ForgeKind::GitLab => Box::new(gitlab::GitLab { api, repository }),
        ForgeKind::Gitea => Box::new(gitea::Gitea { api, repository }),
    }
}
