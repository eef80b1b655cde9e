//! What the lead asks of a forge. It has no way to merge, to close or to approve.

use serde_json::Value;

use crate::error::Result;
use crate::model::forge::{Author, Issue, Job, NewPull, Pull, Repository, Thread};

/// One repository on a forge.
pub trait Forge {
    /// The user's own login. `None` if their token may not ask for it.
    fn own_login(&self) -> Result<Option<String>>;

    fn issue(&self, number: u64) -> Result<Issue>;

    /// Empty where the forge has no such thing.
    fn sub_issues(&self, number: u64) -> Result<Vec<Issue>>;

    /// The number of the open pull request for `branch` of `source`.
    fn find_pull(&self, source: &Repository, branch: &str) -> Result<Option<u64>>;

    fn pull(&self, number: u64) -> Result<Pull>;

    fn open_pull(&self, new: &NewPull) -> Result<Pull>;

    fn set_body(&self, pull: &Pull, body: &str) -> Result<()>;

    fn set_draft(&self, pull: &Pull, is_draft: bool) -> Result<()>;

    /// Every comment that has been published on `pull`.
    fn threads(&self, pull: &Pull) -> Result<Vec<Thread>>;

    /// Whether `author` can write to the repository. `None` if the forge does not tell this user.
    /// Some forges tell more about the reviewers of a `pull`.
    fn can_write(&self, author: &Author, pull: Option<&Pull>) -> Result<Option<bool>>;

    /// The runs of jobs on the newest commit of `pull`.
    fn jobs(&self, pull: &Pull) -> Result<Vec<Job>>;

    /// Empty if the forge has none, or does not show it to this user.
    fn log(&self, job: &Job) -> Result<String>;

    /// Posts `text` in the discussion with this `handle`, or else in the conversation.
    fn post(&self, pull: &Pull, handle: Option<&Value>, text: &str) -> Result<()>;
}
