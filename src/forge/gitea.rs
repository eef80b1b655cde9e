//! The API of Gitea and Forgejo.

use serde_json::{Value, json};

use super::api::Api;
use super::github_json::{
    allows_writing, comment, conversation, issue, jobs_of_actions, number_among, pull, status,
    summary,
};
use super::interface::Forge;
use super::json::{encoded, list, place, text};
use crate::error::Result;
use crate::model::forge::{
    Author, Issue, Job, JobState, NewPull, Pull, Repository, Thread, ThreadKind,
};
use crate::rules::forge::description::title_as;
use crate::rules::forge::marks;

/// A pull request is a draft if its title starts so.
const DRAFT: &str = "WIP:";

pub struct Gitea<'a> {
    pub api: Api<'a>,
    pub repository: Repository,
}

impl Gitea<'_> {
    fn at(&self, path: impl AsRef<str>) -> String {
        format!("repos/{}/{}", self.repository.path, path.as_ref())
    }

    fn reviews(&self, pull: &Pull) -> Result<Vec<Value>> {
        let mut reviews =
            self.api.list(&self.at(format!("pulls/{}/reviews", pull.number)), None)?;
        reviews.sort_by_key(|review| review["id"].as_u64());
        // Gitea dismisses a request for changes when its reviewer makes another, and both still stand.
        let asks =
            |review: &&Value| review["state"] == "REQUEST_CHANGES" && review["dismissed"] != true;
        let asking: Vec<_> =
            reviews.iter().filter(asks).map(|it| it["user"]["id"].clone()).collect();
        for review in reviews.iter_mut().filter(|it| asking.contains(&it["user"]["id"])) {
            review["dismissed"] = json!(false);
        }
        Ok(reviews)
    }

    fn edit(&self, pull: &Pull, fields: &Value) -> Result<()> {
        self.api.send("PATCH", &self.at(format!("pulls/{}", pull.number)), fields).map(drop)
    }

    /// Whether `author` can write, where Gitea does not simply say so. It tells only administrators,
    /// and it says "read" of those who can write through a team.
    ///
    /// The list of assignees has all who can write, and also the teams that can only read. If there
    /// is such a team, a review that Gitea calls official, or a team that can write, must vouch.
    fn seems_to_write(&self, author: &Author, pull: Option<&Pull>) -> Result<Option<bool>> {
        let Some(assignees) = self.api.get_if_shown(&self.at("assignees"))? else {
            return Ok(None);
        };
        if !list(&assignees).iter().any(|user| user["login"] == author.login) {
            return Ok(Some(false));
        }
        let Some(teams) = self.api.get_if_shown(&self.at("teams"))? else {
            // Only an organization has teams, and only a person can be assigned.
            let owner = self.repository.owner();
            let mut logins = list(&assignees).iter().map(|user| text(&user["login"]));
            return Ok(logins.any(|login| login.eq_ignore_ascii_case(owner)).then_some(true));
        };
        let writes = |team: &&Value| {
            allows_writing(&team["units_map"]["repo.code"]) || team["permission"] == "owner"
        };
        if list(&teams).iter().all(|team| writes(&team)) {
            return Ok(Some(true));
        }
        for team in list(&teams).iter().filter(writes) {
            let membership = format!("teams/{}/members/{}", team["id"], encoded(&author.login));
            if self.api.get_if_shown(&membership)?.is_some() {
                return Ok(Some(true));
            }
        }
        let reviews = pull.map(|pull| self.reviews(pull)).transpose()?.unwrap_or_default();
        let is_official = |it: &Value| {
            it["user"]["login"] == author.login && it["official"] == true && summary(it).is_some()
        };
        Ok(reviews.iter().any(is_official).then_some(true))
    }
}

/// Groups comments on the code into threads, which the API does not do.
///
/// A reply on the web joins the review of the comment that it answers. The lead's reply can only be a
/// review of its own on the same line, so it is joined to the last thread there.
fn discussions(mut all: Vec<Value>) -> Vec<Thread> {
    all.sort_by_key(|it| it["id"].as_u64());
    let mut groups: Vec<Vec<Value>> = Vec::new();
    for new in all {
        let is_beside = |old: &Value| {
            ["path", "position", "original_position"].iter().all(|key| old[key] == new[key])
                && (old["pull_request_review_id"] == new["pull_request_review_id"]
                    || marks::is_the_leads(&text(&new["body"])))
        };
        match groups.iter_mut().rfind(|group| group.iter().any(is_beside)) {
            Some(group) => group.push(new),
            None => groups.push(vec![new]),
        }
    }
    let thread = |group: Vec<Value>| {
        let first = &group[0];
        let kind = ThreadKind::Discussion {
            place: place(&first["path"], [&first["position"], &first["original_position"]]),
            is_resolved: !first["resolver"].is_null(),
            handle: json!({
                "path": first["path"],
                "new_position": first["position"],
                "old_position": first["original_position"],
            }),
        };
        Thread { kind, comments: group.iter().map(|it| comment("d", it)).collect() }
    };
    groups.into_iter().map(thread).collect()
}

impl Forge for Gitea<'_> {
    fn own_login(&self) -> Result<Option<String>> {
        Ok(self.api.get_if_shown("user")?.map(|user| text(&user["login"])))
    }

    fn issue(&self, number: u64) -> Result<Issue> {
        issue(&self.api.get(&self.at(format!("issues/{number}")))?)
    }

    fn sub_issues(&self, _: u64) -> Result<Vec<Issue>> {
        Ok(Vec::new())
    }

    fn find_pull(&self, source: &Repository, branch: &str) -> Result<Option<u64>> {
        Ok(number_among(&self.api.list(&self.at("pulls?state=open"), None)?, source, branch))
    }

    fn pull(&self, number: u64) -> Result<Pull> {
        pull(self.api.get(&self.at(format!("pulls/{number}")))?)
    }

    fn open_pull(&self, new: &NewPull) -> Result<Pull> {
        let mut head = new.branch.to_owned();
        if *new.source != self.repository {
            head = format!("{}:{head}", new.source.owner());
        }
        let title = title_as(new.title, DRAFT, new.is_draft);
        let body = json!({"head": head, "base": new.target, "title": title, "body": new.body});
        pull(self.api.send("POST", &self.at("pulls"), &body)?)
    }

    fn set_body(&self, pull: &Pull, body: &str) -> Result<()> {
        self.edit(pull, &json!({"body": body}))
    }

    fn set_draft(&self, pull: &Pull, is_draft: bool) -> Result<()> {
        self.edit(pull, &json!({"title": title_as(&pull.title, DRAFT, is_draft)}))
    }

    fn threads(&self, pull: &Pull) -> Result<Vec<Thread>> {
        let reviews = self.reviews(pull)?;
        let mut on_code = Vec::new();
        for review in
            reviews.iter().filter(|it| it["state"] != "PENDING" && it["comments_count"] != 0)
        {
            let path = self.at(format!("pulls/{}/reviews/{}/comments", pull.number, review["id"]));
            on_code.extend_from_slice(list(&self.api.get(&path)?));
        }
        let mut threads = discussions(on_code);
        threads.extend(reviews.iter().filter_map(summary));
        // This list, like that of a review's comments, has no pages.
        let comments = self.api.get(&self.at(format!("issues/{}/comments", pull.number)))?;
        threads.push(conversation(list(&comments)));
        Ok(threads)
    }

    fn can_write(&self, author: &Author, pull: Option<&Pull>) -> Result<Option<bool>> {
        let path = self.at(format!("collaborators/{}/permission", encoded(&author.login)));
        if self.api.get_if_shown(&path)?.is_some_and(|said| allows_writing(&said["permission"])) {
            return Ok(Some(true));
        }
        self.seems_to_write(author, pull)
    }

    fn jobs(&self, pull: &Pull) -> Result<Vec<Job>> {
        let statuses =
            self.api.list(&self.at(format!("statuses/{}", encoded(&pull.head))), None)?;
        let mut jobs: Vec<_> = statuses.iter().map(|it| status(it, &it["status"])).collect();
        // Actions report a job that was cancelled as one that failed.
        for job in jobs.iter_mut().filter(|job| job.description == "Has been cancelled") {
            job.state = JobState::Undecided;
        }
        if jobs
            .iter()
            .any(|job| job.state == JobState::Failed && job.url.contains("/actions/runs/"))
        {
            let mut failed = jobs_of_actions(&self.api, &self.at("actions"), &pull.head)?;
            failed.retain(|it| it["conclusion"] == "failure");
            for job in &mut jobs {
                // Their statuses are called `WORKFLOW / JOB (EVENT)`.
                let is_its =
                    |it: &&Value| job.name.contains(&format!(" / {} (", text(&it["name"])));
                let log = |it: &Value| self.at(format!("actions/jobs/{}/logs", it["id"]));
                job.log = failed.iter().find(is_its).map(log);
            }
        }
        Ok(jobs)
    }

    fn log(&self, job: &Job) -> Result<String> {
        self.api.log(job.log.as_deref())
    }

    fn post(&self, pull: &Pull, handle: Option<&Value>, text: &str) -> Result<()> {
        // A new review would also submit the one that the user is still writing.
        if let Some(handle) = handle
            && self.reviews(pull)?.iter().all(|review| review["state"] != "PENDING")
        {
            let mut reply = handle.clone();
            reply["body"] = json!(text);
            let path = self.at(format!("pulls/{}/reviews", pull.number));
            return self
                .api
                .send("POST", &path, &json!({"event": "COMMENT", "comments": [reply]}))
                .map(drop);
        }
        let path = self.at(format!("issues/{}/comments", pull.number));
        self.api.send("POST", &path, &json!({"body": text})).map(drop)
    }
}
