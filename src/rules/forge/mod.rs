//! Decides what the lead takes from a forge, and what it puts there.
//!
//! - [`issue`]: the tasks that an issue gives.
//! - [`description`]: the title, the body and the draft state of a pull request.
//! - [`comments`] and [`jobs`]: which of them ask for a change.
//! - [`requests`]: how such a request becomes a defect, and gets its repair.
//! - [`answers`]: what is answered, and when. [`marks`] lets the lead know its own answers.
//! - [`pacing`]: when a call is repeated, and when a list has another page.

pub mod answers;
pub mod comments;
pub mod description;
pub mod issue;
pub mod jobs;
pub mod marks;
pub mod pacing;
pub mod requests;
#[cfg(test)]
mod tests;
