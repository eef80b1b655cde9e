//! The real `gh` against a mock of GitHub's API.

use serde_json::{Value, json};

use super::mock::{Documents, Mock, TOKEN};
use super::user::{assert_has, assert_lacks};
use crate::harness::*;

/// For this host, `gh` speaks plain HTTP, and so reaches the mock as its proxy.
const SITE: &str = "http://github.localhost";
const API: &str = "http://api.github.localhost/";
const PULL: &str = "repos/shop/slugs/pulls/7";
const ON_CODE: &str = "repos/shop/slugs/pulls/7/comments";
const CONVERSATION: &str = "repos/shop/slugs/issues/7/comments";

fn comment(id: usize, login: &str, body: &str) -> Value {
    let kind = if login.ends_with("[bot]") { "Bot" } else { "User" };
    json!({"id": id, "user": {"login": login, "id": 1, "type": kind}, "body": body, "html_url": SITE, "path": "src/issue-2", "line": 1})
}

fn change(documents: &mut Documents, method: &str, path: &str, body: &Value) -> Value {
    let text = body["body"].as_str().unwrap_or_default();
    match (method, path) {
        ("POST", "graphql") => graphql(documents, body),
        ("POST", "repos/shop/slugs/pulls") => {
            assert_eq!(
                (&body["head"], &body["base"]),
                (&json!("shop:exec-lead/slugs"), &json!("main"))
            );
            let pull = json!({
                "number": 7, "node_id": "PR_7", "html_url": format!("{SITE}/shop/slugs/pull/7"),
                "state": "open", "title": body["title"], "body": text, "draft": body["draft"],
                "user": {"login": "ann"}, "head": {"ref": BRANCH, "repo": {"full_name": "shop/slugs"}},
            });
            documents.put(PULL, pull.clone());
            pull
        }
        ("PATCH", PULL) => {
            documents.of(PULL)["body"] = json!(text);
            json!({})
        }
        ("POST", CONVERSATION) => {
            documents.push(CONVERSATION, comment(90, "ann", text));
            json!({})
        }
        ("POST", "repos/shop/slugs/pulls/7/comments/13/replies") => {
            let mut reply = comment(91, "ann", text);
            reply["in_reply_to_id"] = json!(13);
            documents.push(ON_CODE, reply);
            json!({})
        }
        _ => panic!("the lead must not {method} {path}"),
    }
}

/// Of the two threads, the first is resolved. Each is on a page of its own.
fn graphql(documents: &mut Documents, body: &Value) -> Value {
    let query = body["query"].as_str().unwrap();
    assert_eq!(body["variables"]["id"], "PR_7");
    if query.starts_with("mutation") {
        documents.of(PULL)["draft"] = json!(query.contains("convertPullRequestToDraft"));
        documents.requests.push(query.to_owned());
        return json!({"data": {}});
    }
    let is_first = body["variables"]["after"].is_null();
    let id = if is_first { "12" } else { "13" };
    let thread = json!({"isResolved": is_first, "comments": {"nodes": [{"fullDatabaseId": id}]}});
    let threads =
        json!({"nodes": [thread], "pageInfo": {"hasNextPage": is_first, "endCursor": id}});
    json!({"data": {"node": {"reviewThreads": threads}}})
}

#[test]
fn gh_carries_an_issue_with_sub_issues_through_its_review() {
    let mock = Mock::start(API, change);
    let mut ann = mock.user(Project::without_handoff(), &format!("{SITE}/shop/slugs.git"));
    ann.write_side("config/gh/config.yml", "version: \"1\"\n");
    ann.write_side("config/gh/hosts.yml", "github.localhost:\n    user: ann\n");
    ann.members_repair("issue-2");
    let issue = |number: u32, title: &str, state: &str| {
        let url = format!("{SITE}/shop/slugs/issues/{number}");
        json!({"number": number, "title": title, "body": null, "state": state, "html_url": url, "user": {"login": "bob", "id": 1}})
    };
    let at = |path: &str| format!("repos/shop/slugs/{path}");
    let mut documents = mock.documents();
    documents.put(&at("issues/1"), issue(1, "Slugs", "open"));
    let subs = [issue(3, "Old", "closed"), issue(4, "Older", "closed"), issue(2, "Join", "open")];
    documents.put(&at("issues/1/sub_issues"), json!(subs));
    documents.put(&at("pulls"), json!([]));
    for (login, permission) in [("ann", "admin"), ("bob", "write"), ("eve", "read")] {
        documents.put(
            &at(&format!("collaborators/{login}/permission")),
            json!({"permission": permission}),
        );
    }
    let limit = "403 Forbidden\r\nX-Ratelimit-Remaining: 0\r\nX-Ratelimit-Reset: 1";
    documents.refusals = vec![limit.to_owned()];
    drop(documents);

    let new = ["new", ITEM, "--from", &format!("{SITE}/shop/slugs/issues/1"), "--run"];
    ann.variables.push(("GH_TOKEN", "expired".to_owned()));
    ann.lead(&new).exits(2).says("gh auth login --hostname github.localhost");
    ann.variables.push(("GH_TOKEN", TOKEN.to_owned()));
    ann.lead(&new).exits(0).says("for the rate limit").says("left out: Old (closed)");
    assert_eq!(ann.states(), "issue-2:landed");
    ann.lead(&["pr", ITEM]).exits(0);

    let mut documents = mock.documents();
    assert_has(documents.of(PULL)["body"].to_string(), "Closes #1");
    documents.of(PULL)["head"]["sha"] = json!(ann.tip());
    let review = |id, state: &str, body| {
        let mut review = comment(id, "bob", body);
        review["state"] = json!(state);
        review
    };
    let reviews = [review(1, "DISMISSED", "make-dismissed"), review(2, "PENDING", "make-pending")];
    documents.put(&at("pulls/7/reviews"), json!(reviews));
    let mut strangers = comment(14, "eve", "make-backdoor");
    strangers["in_reply_to_id"] = json!(13);
    documents.put(
        ON_CODE,
        json!([comment(12, "bob", "make-resolved"), strangers, comment(13, "bob", "make-dashes")]),
    );
    documents.put(CONVERSATION, json!([comment(1, "helper[bot]", "make-bot")]));
    let run = |id: u32, name: &str, conclusion: Value| json!({"id": id, "name": name, "conclusion": conclusion, "app": {"slug": "github-actions"}});
    let runs = [
        run(3, "slow", Value::Null),
        run(4, "gone", json!("cancelled")),
        run(5, "lint", json!("failure")),
    ];
    documents.put(
        &at(&format!("commits/{}/check-runs", ann.tip())),
        json!({"total_count": 3, "check_runs": runs}),
    );
    documents.put(
        &at(&format!("commits/{}/status", ann.tip())),
        json!({"total_count": 0, "statuses": []}),
    );
    let log = "2026-03-02T09:15:56.1Z \x1b[31merror: make-tidy\x1b[0m\n2026-03-02T09:15:57.1Z Post job cleanup.\nmake-cleanup";
    documents.put(&at("actions/jobs/5/logs"), json!(log));
    drop(documents);

    ann.review().exits(0).says("ignored eve, who cannot write");
    ann.review().exits(0);
    assert_eq!(
        ann.git(&["diff", "--name-only", "main", BRANCH, "--", "src"]),
        "src/dashes\nsrc/issue-2\nsrc/tidy"
    );
    assert_has(ann.briefs(), "```\nerror: make-tidy\n```");
    assert_lacks(ann.read_side("variables"), TOKEN);
    assert_lacks(ann.git(&["log", "--patch", STATE]), "error: make-tidy");
    let mut documents = mock.documents();
    for (path, count, test) in [(ON_CODE, 4, "dashes"), (CONVERSATION, 2, "tidy")] {
        let comments = documents.of(path).as_array().unwrap();
        assert_eq!(comments.len(), count, "{comments:#?}");
        assert_has(comments[count - 1]["body"].to_string(), test);
    }
    assert_has(documents.requests.join("\n"), "convertPullRequestToDraft");
    assert_eq!(documents.of(PULL)["draft"], false);
    let is_stray = |request: &&String| !request.contains(API) && !request.starts_with("mutation");
    assert_eq!(documents.requests.iter().find(is_stray), None);
}
