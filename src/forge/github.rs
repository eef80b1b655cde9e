//! GitHub's REST API, and its GraphQL API for what only that one has.

use serde_json::{Value, json};

use super::api::Api;
use super::github_json::{
    allows_writing, comment, conversation, issue, job_state, jobs_of_actions, number_among, pull,
    status, summary,
};
use super::interface::Forge;
use super::json::{encoded, place, text};
use crate::error::Result;
use crate::model::forge::{Author, Issue, Job, NewPull, Pull, Repository, Thread, ThreadKind};

pub struct GitHub<'a> {
    pub api: Api<'a>,
    pub repository: Repository,
}

impl GitHub<'_> {
    fn at(&self, path: impl AsRef<str>) -> String {
        format!("repos/{}/{}", self.repository.path, path.as_ref())
    }

    /// The `fields` of each node in the `connection` of a pull request.
    fn nodes_of(&self, pull: &Pull, connection: &str, fields: &str) -> Result<Vec<Value>> {
        let query = format!(
            "query($id: ID!, $after: String) {{ node(id: $id) {{ ... on PullRequest {{ \
             {connection}(first: 100, after: $after) {{ nodes {{ {fields} }} \
             pageInfo {{ hasNextPage endCursor }} }} }} }} }}"
        );
        let variables = json!({"id": pull.details["node_id"]});
        self.api.nodes(&query, variables, |data| &data["node"][connection])?
    }

    /// The threads on the code. `pending` holds the ids of the reviews that are not submitted.
    fn discussions(&self, pull: &Pull, pending: &[&Value]) -> Result<Vec<Thread>> {
        let mut all = self.api.list(&self.at(format!("pulls/{}/comments", pull.number)), None)?;
        all.retain(|it| !pending.contains(&&it["pull_request_review_id"]));
        if all.is_empty() {
            return Ok(Vec::new());
        }
        let fields = "isResolved comments(first: 1) { nodes { fullDatabaseId } }";
        let mut threads = Vec::new();
        for thread in self.nodes_of(pull, "reviewThreads", fields)? {
            let id: Option<u64> =
                text(&thread["comments"]["nodes"][0]["fullDatabaseId"]).parse().ok();
            let Some(first) = all.iter().find(|it| it["id"].as_u64() == id) else { continue };
            let own = all.iter().filter(|it| *it == first || it["in_reply_to_id"] == first["id"]);
            let kind = ThreadKind::Discussion {
                place: place(&first["path"], [&first["line"], &first["original_line"]]),
                is_resolved: thread["isResolved"] == true,
                handle: first["id"].clone(),
            };
            threads.push(Thread { kind, comments: own.map(|it| comment("d", it)).collect() });
        }
        Ok(threads)
    }

    fn check_run(&self, run: &Value) -> Job {
        let output = &run["output"];
        let is_of_actions = run["app"]["slug"] == "github-actions" || run["run_id"].is_u64();
        Job {
            name: text(&run["name"]),
            suite: run["check_suite"]["id"].as_u64().or(run["run_id"].as_u64()),
            number: run["id"].as_u64().unwrap_or(0),
            state: job_state(&run["conclusion"]),
            url: text(&run["html_url"]),
            description: ["title", "summary", "text"].map(|key| text(&output[key])).join(" "),
            log: is_of_actions.then(|| self.at(format!("actions/jobs/{}/logs", run["id"]))),
        }
    }
}

impl Forge for GitHub<'_> {
    fn own_login(&self) -> Result<Option<String>> {
        Ok(self.api.get_if_shown("user")?.map(|user| text(&user["login"])))
    }

    fn issue(&self, number: u64) -> Result<Issue> {
        issue(&self.api.get(&self.at(format!("issues/{number}")))?)
    }

    fn sub_issues(&self, number: u64) -> Result<Vec<Issue>> {
        let path = self.at(format!("issues/{number}/sub_issues"));
        self.api.list_if_shown(&path, None)?.iter().flatten().map(issue).collect()
    }

    fn find_pull(&self, source: &Repository, branch: &str) -> Result<Option<u64>> {
        let head = encoded(&format!("{}:{branch}", source.owner()));
        let open = self.api.list(&self.at(format!("pulls?state=open&head={head}")), None)?;
        Ok(number_among(&open, source, branch))
    }

    fn pull(&self, number: u64) -> Result<Pull> {
        pull(self.api.get(&self.at(format!("pulls/{number}")))?)
    }

    fn open_pull(&self, new: &NewPull) -> Result<Pull> {
        let mut body = json!({
            "head": format!("{}:{}", new.source.owner(), new.branch), "base": new.target,
            "title": new.title, "body": new.body, "draft": new.is_draft,
        });
        // The owner alone does not tell a fork from a repository of the same organization.
        if *new.source != self.repository && new.source.owner() == self.repository.owner() {
            body["head_repo"] = json!(new.source.path);
        }
        pull(self.api.send("POST", &self.at("pulls"), &body)?)
    }

    fn set_body(&self, pull: &Pull, body: &str) -> Result<()> {
        let path = self.at(format!("pulls/{}", pull.number));
        self.api.send("PATCH", &path, &json!({"body": body})).map(drop)
    }

    fn set_draft(&self, pull: &Pull, is_draft: bool) -> Result<()> {
        let change =
            if is_draft { "convertPullRequestToDraft" } else { "markPullRequestReadyForReview" };
        let query = format!(
            "mutation($id: ID!) {{ {change}(input: {{pullRequestId: $id}}) {{ clientMutationId }} }}"
        );
        self.api.graphql(&query, &json!({"id": pull.details["node_id"]}))?.map(drop)
    }

    fn threads(&self, pull: &Pull) -> Result<Vec<Thread>> {
        let reviews = self.api.list(&self.at(format!("pulls/{}/reviews", pull.number)), None)?;
        let pending = reviews.iter().filter(|it| it["state"] == "PENDING").map(|it| &it["id"]);
        let mut threads = self.discussions(pull, &pending.collect::<Vec<_>>())?;
        threads.extend(reviews.iter().filter_map(summary));
        let comments = self.api.list(&self.at(format!("issues/{}/comments", pull.number)), None)?;
        threads.push(conversation(&comments));
        Ok(threads)
    }

    /// Only those who can push are told the rights of others. Anybody is told those of reviewers.
    fn can_write(&self, author: &Author, pull: Option<&Pull>) -> Result<Option<bool>> {
        let path = self.at(format!("collaborators/{}/permission", encoded(&author.login)));
        if let Some(said) = self.api.get_if_shown(&path)? {
            return Ok(Some(allows_writing(&said["permission"])));
        }
        if author.login.eq_ignore_ascii_case(self.repository.owner()) {
            return Ok(Some(true));
        }
        let Some(pull) = pull else { return Ok(None) };
        let reviews =
            self.nodes_of(pull, "reviews", "author { login } authorCanPushToRepository")?;
        let own = reviews.iter().find(|it| it["author"]["login"] == author.login);
        Ok(own.and_then(|review| review["authorCanPushToRepository"].as_bool()))
    }

    fn jobs(&self, pull: &Pull) -> Result<Vec<Job>> {
        let of_head = |what| self.at(format!("commits/{}/{what}", encoded(&pull.head)));
        let runs = match self.api.list_if_shown(&of_head("check-runs"), Some("check_runs"))? {
            Some(runs) => runs,
            // A fine-grained token may be unable to read checks.
            None => jobs_of_actions(&self.api, &self.at("actions"), &pull.head)?,
        };
        let statuses = self.api.list(&of_head("status"), Some("statuses"))?;
        let runs = runs.iter().map(|run| self.check_run(run));
        Ok(runs.chain(statuses.iter().map(|it| status(it, &it["state"]))).collect())
    }

    fn log(&self, job: &Job) -> Result<String> {
        self.api.log(job.log.as_deref())
    }

    fn post(&self, pull: &Pull, handle: Option<&Value>, text: &str) -> Result<()> {
        let path = match handle {
            Some(first) => format!("pulls/{}/comments/{first}/replies", pull.number),
            None => format!("issues/{}/comments", pull.number),
        };
        self.api.send("POST", &self.at(path), &json!({"body": text})).map(drop)
    }
}
