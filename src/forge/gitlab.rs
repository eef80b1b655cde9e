//! GitLab's REST API, and its GraphQL API for an issue's tasks.

use serde_json::{Value, json};

use super::api::Api;
use super::interface::Forge;
use super::json::{encoded, list, number, place, text};
use crate::error::Result;
use crate::model::forge::{
    Author, Comment, Issue, Job, JobState, NewPull, Pull, PullState, Repository, Thread, ThreadKind,
};
use crate::rules::forge::description::title_as;

/// A merge request is a draft if its title starts so.
const DRAFT: &str = "Draft:";
/// The lowest role that can push.
const DEVELOPER: u64 = 30;

const CHILDREN: &str = "query($path: ID!, $iid: String!, $after: String) { \
    project(fullPath: $path) { workItems(iid: $iid) { nodes { widgets { \
    ... on WorkItemWidgetHierarchy { children(first: 100, after: $after) { \
    nodes { iid title description state webUrl author { username } } \
    pageInfo { hasNextPage endCursor } } } } } } } }";

pub struct GitLab<'a> {
    pub api: Api<'a>,
    pub repository: Repository,
}

fn project(repository: &Repository) -> String {
    format!("projects/{}", encoded(&repository.path))
}

impl GitLab<'_> {
    fn at(&self, path: impl AsRef<str>) -> String {
        format!("{}/{}", project(&self.repository), path.as_ref())
    }

    fn id_of(&self, repository: &Repository) -> Result<u64> {
        number(&self.api.get(&project(repository))?, "id")
    }

    fn edit(&self, pull: &Pull, fields: &Value) -> Result<()> {
        self.api.send("PUT", &self.at(format!("merge_requests/{}", pull.number)), fields).map(drop)
    }

    /// Whether `pipeline` has run on `head`, or on the result of merging that into the target.
    fn is_on(&self, pipeline: &Value, head: &str) -> Result<bool> {
        let commit = text(&pipeline["sha"]);
        if commit == head || commit.is_empty() {
            return Ok(commit == head);
        }
        if !text(&pipeline["ref"]).starts_with("refs/merge-requests/") {
            return Ok(false);
        }
        let path =
            format!("projects/{}/repository/commits/{}", pipeline["project_id"], encoded(&commit));
        let merge = self.api.get_if_shown(&path)?.unwrap_or_default();
        Ok(list(&merge["parent_ids"]).iter().any(|parent| parent == head))
    }

    /// The jobs of `pipeline` and of the pipelines that it has started. `prefix` starts their names.
    fn jobs_of(&self, pipeline: &Value, prefix: &str) -> Result<Vec<Job>> {
        let project = format!("projects/{}", pipeline["project_id"]);
        let listed = |what| {
            self.api.list_if_shown(&format!("{project}/pipelines/{}/{what}", pipeline["id"]), None)
        };
        let mut jobs = Vec::new();
        for found in listed("jobs")?.unwrap_or_default() {
            let log = Some(format!("{project}/jobs/{}/trace", found["id"]));
            jobs.push(Job { log, ..job(&found, prefix) });
        }
        for bridge in listed("bridges")?.unwrap_or_default() {
            let child = &bridge["downstream_pipeline"];
            // A pipeline of another project tests other code.
            if child["project_id"] == pipeline["project_id"] && bridge["allow_failure"] != true {
                jobs.extend(self.jobs_of(child, &format!("{prefix}{} / ", text(&bridge["name"])))?);
            }
        }
        Ok(jobs)
    }
}

impl Forge for GitLab<'_> {
    fn own_login(&self) -> Result<Option<String>> {
        Ok(self.api.get_if_shown("user")?.map(|user| text(&user["username"])))
    }

    fn issue(&self, iid: u64) -> Result<Issue> {
        let issue = self.api.get(&self.at(format!("issues/{iid}")))?;
        Ok(Issue {
            number: number(&issue, "iid")?,
            url: text(&issue["web_url"]),
            title: text(&issue["title"]),
            body: text(&issue["description"]),
            author: author(&issue["author"]),
            is_open: issue["state"] == "opened",
            is_pull_request: false,
        })
    }

    fn sub_issues(&self, number: u64) -> Result<Vec<Issue>> {
        fn children(data: &Value) -> &Value {
            let widgets = list(&data["project"]["workItems"]["nodes"][0]["widgets"]);
            widgets.iter().find_map(|widget| widget.get("children")).unwrap_or(&Value::Null)
        }
        let variables = json!({"path": self.repository.path, "iid": number.to_string()});
        // A GitLab from before work items refuses the query.
        let found = self.api.nodes(CHILDREN, variables, children)?.unwrap_or_default();
        let issue = |child: &Value| Issue {
            number: text(&child["iid"]).parse().unwrap_or(0),
            url: text(&child["webUrl"]),
            title: text(&child["title"]),
            body: text(&child["description"]),
            author: author(&child["author"]),
            is_open: child["state"] == "OPEN",
            is_pull_request: false,
        };
        Ok(found.iter().map(issue).collect())
    }

    fn find_pull(&self, source: &Repository, branch: &str) -> Result<Option<u64>> {
        let path =
            self.at(format!("merge_requests?state=opened&source_branch={}", encoded(branch)));
        let source = self.id_of(source)?;
        let open = self.api.list(&path, None)?;
        Ok(open
            .iter()
            .find(|it| it["source_project_id"] == source)
            .and_then(|it| it["iid"].as_u64()))
    }

    fn pull(&self, number: u64) -> Result<Pull> {
        pull(self.api.get(&self.at(format!("merge_requests/{number}")))?)
    }

    fn open_pull(&self, new: &NewPull) -> Result<Pull> {
        let body = json!({
            "source_branch": new.branch, "target_branch": new.target,
            "target_project_id": self.id_of(&self.repository)?,
            "title": title_as(new.title, DRAFT, new.is_draft), "description": new.body,
        });
        pull(self.api.send("POST", &format!("{}/merge_requests", project(new.source)), &body)?)
    }

    fn set_body(&self, pull: &Pull, body: &str) -> Result<()> {
        self.edit(pull, &json!({"description": body}))
    }

    fn set_draft(&self, pull: &Pull, is_draft: bool) -> Result<()> {
        self.edit(pull, &json!({"title": title_as(&pull.title, DRAFT, is_draft)}))
    }

    fn threads(&self, pull: &Pull) -> Result<Vec<Thread>> {
        let comment = |note: &&Value| Comment {
            id: format!("n{}", note["id"]),
            review: None,
            author: author(&note["author"]),
            body: text(&note["body"]),
            url: format!("{}#note_{}", pull.url, note["id"]),
        };
        let mut threads = Vec::new();
        let mut conversation = Vec::new();
        for found in
            self.api.list(&self.at(format!("merge_requests/{}/discussions", pull.number)), None)?
        {
            // An internal note is not for all who can read the report and the state.
            let is_public = |note: &&Value| note["system"] != true && note["internal"] != true;
            let notes: Vec<_> = list(&found["notes"]).iter().filter(is_public).collect();
            let Some(first) = notes.first() else { continue };
            if found["individual_note"] == true {
                conversation.extend(notes.iter().map(comment));
                continue;
            }
            let position = &first["position"];
            let kind = ThreadKind::Discussion {
                place: place(&position["new_path"], [&position["new_line"], &position["old_line"]]),
                is_resolved: notes.iter().all(|note| note["resolved"] == true),
                handle: found["id"].clone(),
            };
            threads.push(Thread { kind, comments: notes.iter().map(comment).collect() });
        }
        threads.push(Thread { kind: ThreadKind::Conversation, comments: conversation });
        Ok(threads)
    }

    fn can_write(&self, author: &Author, _: Option<&Pull>) -> Result<Option<bool>> {
        let member = self.api.get_if_shown(&self.at(format!("members/all/{}", author.id)))?;
        Ok(Some(member.is_some_and(|it| it["access_level"].as_u64() >= Some(DEVELOPER))))
    }

    fn jobs(&self, pull: &Pull) -> Result<Vec<Job>> {
        let pipeline = &pull.details["head_pipeline"];
        if !self.is_on(pipeline, &pull.head)? {
            return Ok(Vec::new());
        }
        let mut jobs = self.jobs_of(pipeline, "")?;
        // Services outside GitLab add their statuses to the pipeline, where they are no jobs.
        let statuses = format!(
            "projects/{}/repository/commits/{}/statuses?pipeline_id={}",
            pipeline["project_id"],
            encoded(&text(&pipeline["sha"])),
            pipeline["id"]
        );
        for found in self.api.list_if_shown(&statuses, None)?.unwrap_or_default() {
            if found["target_url"].is_string() && jobs.iter().all(|job| found["name"] != job.name) {
                jobs.push(job(&found, ""));
            }
        }
        Ok(jobs)
    }

    fn log(&self, job: &Job) -> Result<String> {
        self.api.log(job.log.as_deref())
    }

    fn post(&self, pull: &Pull, handle: Option<&Value>, body: &str) -> Result<()> {
        let path = match handle {
            Some(id) => {
                format!("merge_requests/{}/discussions/{}/notes", pull.number, encoded(&text(id)))
            }
            None => format!("merge_requests/{}/notes", pull.number),
        };
        self.api.send("POST", &self.at(path), &json!({"body": body})).map(drop)
    }
}

fn author(user: &Value) -> Author {
    let id = user["id"].as_u64().unwrap_or(0);
    Author { login: text(&user["username"]), id, is_bot: user["bot"] == true }
}

fn pull(pull: Value) -> Result<Pull> {
    let state = match pull["state"].as_str() {
        Some("merged") => PullState::Merged,
        Some("closed") => PullState::Closed,
        _ => PullState::Open,
    };
    Ok(Pull {
        number: number(&pull, "iid")?,
        url: text(&pull["web_url"]),
        title: text(&pull["title"]),
        body: text(&pull["description"]),
        author: author(&pull["author"]),
        state,
        is_draft: pull["draft"] == true,
        head: text(&pull["sha"]),
        details: pull,
    })
}

fn job(job: &Value, prefix: &str) -> Job {
    let state = match job["status"].as_str() {
        Some("success") => JobState::Passed,
        Some("failed") if job["allow_failure"] != true => JobState::Failed,
        _ => JobState::Undecided,
    };
    // A job has the first key of each pair, and a status the second.
    let either = |one: &str, other: &str| text(job.get(one).unwrap_or(&job[other]));
    Job {
        name: format!("{prefix}{}", text(&job["name"])),
        suite: None,
        number: job["id"].as_u64().unwrap_or(0),
        state,
        url: either("web_url", "target_url"),
        description: either("failure_reason", "description"),
        log: None,
    }
}
