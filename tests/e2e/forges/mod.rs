//! From an issue to a pull request and back: on a real Gitea, and with the real `gh` and `glab`.

mod gitea;
mod gitea_server;
mod github;
mod gitlab;
mod mock;
mod user;
