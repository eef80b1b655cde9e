//! The real `glab` against a mock of GitLab's API.

use serde_json::{Value, json};

use super::mock::{Documents, Mock, TOKEN};
use super::user::{User, assert_has, assert_lacks};
use crate::harness::*;

const PROJECT: &str = "v4/projects/shop%2Fweb%2Fslugs";

fn at(path: &str) -> String {
    format!("{PROJECT}/{path}")
}

fn note(id: u32, (user, name): (u32, &str), body: &str) -> Value {
    json!({"id": id, "author": {"id": user, "username": name}, "body": body, "system": false, "resolved": false})
}

fn change(documents: &mut Documents, method: &str, path: &str, body: &Value) -> Value {
    for text in [&body["body"], &body["description"]] {
        let is_quick_action = |line: &str| line.trim_start().starts_with("/merge");
        assert!(!text.as_str().unwrap_or_default().lines().any(is_quick_action), "{text}");
    }
    let answer = note(90, (1, "ann"), body["body"].as_str().unwrap_or_default());
    match (method, path.trim_start_matches(PROJECT)) {
        ("POST", "graphql") => {
            assert_eq!(body["variables"], json!({"path": "shop/web/slugs", "iid": "1"}));
            let child =
                json!({"iid": "2", "title": "Join", "description": "/merge", "state": "OPEN"});
            let widgets =
                json!([{}, {"children": {"nodes": [child], "pageInfo": {"hasNextPage": false}}}]);
            return json!({"data": {"project": {"workItems": {"nodes": [{"widgets": widgets}]}}}});
        }
        ("POST", "/merge_requests") => {
            assert_eq!(
                (&body["source_branch"], &body["target_project_id"]),
                (&json!(BRANCH), &json!(5))
            );
            let pull = json!({
                "iid": 7, "web_url": "http://127.0.0.1/shop/web/slugs/-/merge_requests/7", "state": "opened",
                "title": body["title"], "description": body["description"], "author": {"username": "ann"},
            });
            documents.put(&at("merge_requests/7"), pull);
        }
        ("PUT", "/merge_requests/7") => {
            let pull = documents.of(&at("merge_requests/7"));
            pull.as_object_mut().unwrap().extend(body.as_object().unwrap().clone());
            pull["draft"] = json!(pull["title"].as_str().unwrap().starts_with("Draft:"));
        }
        ("POST", "/merge_requests/7/notes") => {
            let discussion = json!({"id": "new", "individual_note": true, "notes": [answer]});
            documents.push(&at("merge_requests/7/discussions"), discussion);
        }
        ("POST", "/merge_requests/7/discussions/open/notes") => {
            let discussions = documents.of(&at("merge_requests/7/discussions"));
            discussions[2]["notes"].as_array_mut().unwrap().push(answer);
        }
        _ => panic!("the lead must not {method} {path}"),
    }
    documents.of(&at("merge_requests/7")).clone()
}

#[test]
fn glab_carries_an_issue_with_tasks_through_its_review() {
    let mock = Mock::start("/api/", change);
    let host = &mock.address;
    let ann = mock.user(Project::without_handoff(), &format!("http://{host}/shop/web/slugs.git"));
    let log_in = |token: &str| {
        let settings = format!(
            "check_update: false\ntelemetry: false\nhost: {host}\nhosts:\n  {host}:\n    api_protocol: http\n    api_host: {host}\n    token: {token}\n"
        );
        ann.write_side("config/glab-cli/config.yml", &settings);
        ann.sh("chmod 600 \"$SIDE/config/glab-cli/config.yml\"");
    };
    ann.members_repair("issue-2");
    let bob = (2, "bob");
    let mut documents = mock.documents();
    documents.put(PROJECT, json!({"id": 5}));
    let url = format!("http://{host}/shop/web/slugs/-/issues/1");
    documents.put(
        &at("issues/1"),
        json!({"iid": 1, "title": "Slugs", "state": "opened", "web_url": url}),
    );
    documents.put(&at("merge_requests"), json!([{"iid": 6, "source_project_id": 99}]));
    for (user, level) in [(1, 40), (2, 30), (3, 20)] {
        documents.put(&at(&format!("members/all/{user}")), json!({"access_level": level}));
    }
    documents.refusals = vec!["429 Too Many Requests\r\nRetry-After: 1".to_owned()];
    drop(documents);

    let new = ["new", ITEM, "--from", "#1", "--run"];
    ann.configure("[forge]\nkind = 'gitlab'");
    ann.lead(&new).exits(2).says("name the host in GH_HOST or GITLAB_HOST");
    assert_eq!(mock.documents().requests, [""; 0], "the configuration alone directs no token");
    log_in("expired");
    ann.lead(&new).exits(2).says("glab auth login");
    log_in(TOKEN);
    ann.lead(&new).exits(0).says("for the rate limit");
    ann.lead(&["pr", ITEM]).exits(0).says("merge_requests/7 (open)");

    let mut documents = mock.documents();
    let pull = documents.of(&at("merge_requests/7"));
    assert_has(pull["description"].to_string(), "Closes #1");
    pull["sha"] = json!(ann.tip());
    pull["head_pipeline"] =
        json!({"id": 8, "project_id": 5, "sha": "abc", "ref": "refs/merge-requests/7/merge"});
    documents
        .put("v4/projects/5/repository/commits/abc", json!({"parent_ids": ["def", ann.tip()]}));
    let with = |key: &str, mut note: Value| {
        note[key] = json!(true);
        note
    };
    let discussions = json!([
        {"id": "a", "individual_note": true, "notes": [with("system", note(1, bob, "make-system"))]},
        {"id": "b", "individual_note": false, "notes": [with("resolved", note(2, bob, "make-resolved"))]},
        {"id": "open", "individual_note": false, "notes": [note(3, bob, "make-dashes")]},
        {"id": "c", "individual_note": true, "notes": [note(4, (3, "eve"), "make-backdoor")]},
        {"id": "d", "individual_note": true, "notes": [with("internal", note(5, bob, "make-internal"))]},
    ]);
    documents.put(&at("merge_requests/7/discussions"), discussions);
    let job = |id: u32, name: &str| json!({"id": id, "name": name, "status": "failed"});
    documents
        .put("v4/projects/5/pipelines/8/jobs", json!([with("allow_failure", job(1, "optional"))]));
    let bridge = json!({"name": "child", "downstream_pipeline": {"id": 9, "project_id": 5}});
    documents.put("v4/projects/5/pipelines/8/bridges", json!([bridge]));
    documents.put("v4/projects/5/pipelines/9/jobs", json!([job(2, "deploy")]));
    let log = "section_start:1:step_script\r\x1b[0Kerror: no runner has a key\n";
    documents.put("v4/projects/5/jobs/2/trace", json!(log));
    drop(documents);

    ann.review().exits(0).says("ignored eve, who cannot write");
    assert_eq!(mock.documents().of(&at("merge_requests/7"))["title"], "Slugs");

    // A second clone posts nothing while the first holds the item, and nothing again afterwards.
    ann.sync();
    ann.lead(&["pr", ITEM]).exits(0);
    let other = User { project: Project::unborn(), variables: ann.variables.clone() };
    other.sh(&format!(
        "cp {0:?}/.git/config .git; cp -a {1:?}/config \"$SIDE\"; git pull -q origin main",
        ann.root, ann.side
    ));
    other.sync();
    other.review().exits(4);
    other.lead(&["owner", "take", ITEM, "--reason", "Ann is away"]).exits(0);
    other.review().exits(0).says("merge_requests/7 (open)");
    assert_eq!(
        ann.git(&["diff", "--name-only", "main", BRANCH, "--", "src"]),
        "src/dashes\nsrc/issue-2"
    );
    assert_has(ann.briefs(), "```\nerror: no runner has a key\n```");
    assert_lacks(ann.briefs(), "make-internal");

    // Commits that a person has only reworded are not pushed over either.
    other.sh(&format!("git switch -qc mine {BRANCH}; git commit -q --amend -s --no-edit; git push -qf origin mine:{BRANCH}"));
    other
        .lead(&["defect", "add", ITEM, "--class", "prep", "--severity", "low", "--summary", "News"])
        .exits(0);
    other.lead(&["pr", ITEM]).exits(1).says("it was left as it is");
    assert_has(other.git(&["ls-remote", "origin", BRANCH]), &other.git(&["rev-parse", "mine"]));

    let mut documents = mock.documents();
    let discussions = documents.of(&at("merge_requests/7/discussions")).as_array().unwrap();
    assert_eq!(
        (discussions.len(), discussions[2]["notes"].as_array().unwrap().len()),
        (6, 2),
        "{discussions:#?}"
    );
    assert_has(discussions[2]["notes"][1]["body"].to_string(), "dashes");
    assert_has(
        discussions[5].to_string(),
        "On the failing job `child / deploy`:\\n\\nNothing was changed",
    );
    assert_eq!(documents.of(&at("merge_requests/7"))["title"], "Draft: Slugs");
    assert_eq!(documents.requests.iter().find(|request| !request.contains(" /api/")), None);
}
