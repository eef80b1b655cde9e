//! Folds what has happened on the item's pull request.

use crate::model::forge::record::{ForgeFact, OnForge};

pub fn apply(forge: &mut OnForge, fact: &ForgeFact) {
    match fact {
        ForgeFact::Published(published) => forge.pull_request = Some(published.clone()),
        ForgeFact::Requested(request) => {
            let is_new = forge.requests.insert(request.defect.clone(), request.clone()).is_none();
            if is_new && let Some(job) = request.job() {
                *forge.failures.entry(job.to_owned()).or_default() += 1;
            }
        }
        ForgeFact::Answered { defect, outcome } => {
            forge.answers.entry(defect.clone()).or_default().insert(*outcome);
        }
        ForgeFact::Passed { job } => {
            forge.failures.remove(job);
        }
        ForgeFact::Followed(followed) => forge.followed = Some(followed.clone()),
    }
}
