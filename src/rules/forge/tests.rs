//! The rules on comments, jobs, repairs, answers, descriptions, pacing and issues.

use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

use serde_json::Value;

use super::comments::Review;
use super::description::{self, Body};
use super::{answers, issue, jobs, pacing, requests};
use crate::formats::forge::response::Response;
use crate::model::defect::DefectStatus;
use crate::model::event::Fact;
use crate::model::forge::record::{ForgeFact, OnForge, Published};
use crate::model::forge::*;
use crate::model::item::Status;
use crate::model::role::Role::{Implement, Test, Validate};
use crate::model::time::Moment;
use crate::rules::oversight::status::next_command;
use crate::rules::scenario::*;

static POLICY: LazyLock<ForgePolicy> = LazyLock::new(|| ForgePolicy {
    ignore: vec!["Renovate".to_owned()],
    writers: vec!["listed".to_owned(), "eve".to_owned()],
    ..ForgePolicy::default()
});

/// Each of `comments` is `ID LOGIN TEXT`.
fn thread(kind: ThreadKind, comments: &[&str]) -> Thread {
    let comment = |written: &&str| {
        let [id, login, body] =
            Vec::from_iter(written.splitn(3, ' ').map(String::from)).try_into().unwrap();
        Comment {
            id,
            review: None,
            author: Author { login, ..Author::default() },
            body,
            url: String::new(),
        }
    };
    Thread { kind, comments: comments.iter().map(comment).collect() }
}

fn on_code(is_resolved: bool, comments: &[&str]) -> Thread {
    let place = Some("src/a:1".to_owned());
    thread(ThreadKind::Discussion { place, is_resolved, handle: Value::Null }, comments)
}

fn conversation(comments: &[&str]) -> Thread {
    thread(ThreadKind::Conversation, comments)
}

/// The lead posts as `ann`. `eve` cannot write, and the forge does not say whether `listed` and `zed` can.
fn review(threads: Vec<Thread>) -> Review<'static> {
    let writers =
        ["ann", "bob", "renovate", "lint-bot"].map(|login| (login.to_owned(), Some(true)));
    let can_write = writers.into_iter().chain([("eve".to_owned(), Some(false))]).collect();
    Review { threads, can_write, own_login: "ann".to_owned(), policy: &POLICY }
}

/// The id of the first comment of each new request.
fn asked(threads: Vec<Thread>) -> Vec<String> {
    review(threads).new_requests(&OnForge::default()).into_iter().map(|it| it.seed).collect()
}

#[test]
fn a_writers_comment_counts_unless_it_plainly_asks_the_lead_for_nothing() {
    for comment in [
        "bob Rename it",
        "bob Is this ok?",
        "bob -1",
        "bob /health should give 200",
        "ann Fix this",
        "bob @ann trim it",
        "listed Trim it",
        "bob 请改名",
        "bob /src/a is wrong",
    ] {
        assert_eq!(asked(vec![conversation(&[&format!("c1 {comment}")])]), ["c1"], "{comment}");
    }
    for comment in [
        "eve Rename it",
        "zed Rename it",
        "renovate Rename it",
        "lint-bot Rename it",
        "bob Thanks @ann, LGTM! 👍",
        "bob > Rename it\n\n+1",
        "bob @carl what do you think?",
        "bob /retest",
        "bob <!-- Rename it -->",
        "ann <!-- exec-lead -->\nThe report",
    ] {
        assert_eq!(asked(vec![conversation(&[&format!("c1 {comment}")])]), [""; 0], "{comment}");
    }
    let passed_over =
        review(vec![conversation(&["c1 eve A", "c2 eve Do it", "c3 zed Do it"])]).passed_over();
    let passed_over = Vec::from_iter(passed_over).join("\n");
    assert_contains(
        &passed_over,
        "ignored eve, who cannot write to the repository\nignored zed, since",
    );
}

#[test]
fn what_is_resolved_dismissed_or_followed_by_an_approval_does_not_count() {
    let summary = |verdict, comment| thread(ThreadKind::Review(verdict), &[comment]);
    let threads = vec![
        on_code(true, &["d1 bob Rename it"]),
        on_code(false, &["d2 bob @cache is missing", "d3 ann And pad it"]),
        summary(ReviewVerdict::NotApproved, "r1 bob Split it"),
        summary(ReviewVerdict::NotApproved, "r2 ann Split it"),
        summary(ReviewVerdict::Dismissed, "r3 ann Drop it"),
        summary(ReviewVerdict::Approved, "r4 bob One nit, but go on"),
        conversation(&["c1 bob One thing", "c2 bob Another"]),
    ];
    assert_eq!(asked(threads), ["d2", "c1", "c2", "r2"]);
}

#[test]
fn an_answer_settles_its_comments_and_a_follow_up_is_quoted_with_its_thread() {
    let mark = "<!-- exec-lead: fixed d1 -->\nChanged";
    assert_eq!(asked(vec![on_code(false, &["d1 bob Trim it", &format!("d2 eve {mark}")])]), ["d1"]);
    let follow_up = format!("d4 bob > {mark}\n\nTabs too");
    let thread = on_code(
        false,
        &["d1 bob Trim it", &format!("d2 ann {mark}"), "d3 eve Leak it", &follow_up],
    );
    let asked = review(vec![thread]).new_requests(&OnForge::default());
    assert_eq!(asked.len(), 1);
    assert_contains(
        &asked[0].quoted,
        "Earlier, bob wrote:\nTrim it\n\nEarlier, the lead answered:\nChanged\n\nbob writes:",
    );
    assert!(asked[0].quoted.ends_with("Tabs too") && !asked[0].quoted.contains("Leak"));
}

#[test]
fn a_reviews_summary_goes_with_its_first_comment_on_the_code() {
    let mut first = on_code(false, &["d1 bob Trim it"]);
    first.comments[0].review = Some("r1".to_owned());
    let summary = thread(ThreadKind::Review(ReviewVerdict::NotApproved), &["r1 bob See below"]);
    let asked = review(vec![summary, first]).new_requests(&OnForge::default());
    assert_eq!(
        Vec::from_iter(asked.iter().map(|it| &it.quoted)),
        ["bob writes:\nTrim it\n\nbob writes:\nSee below"]
    );
}

fn published(is_draft: bool) -> Published {
    let text = String::new;
    Published {
        url: text(),
        number: 1,
        repository: text(),
        source: text(),
        state: PullState::Open,
        is_draft,
        is_switching: false,
    }
}

fn completed() -> Scenario {
    let mut scenario = Scenario::new(TWO_TASKS);
    assert_eq!(scenario.run(), Status::Complete);
    scenario.record(vec![Fact::Forge(ForgeFact::Published(published(false)))]);
    scenario
}

fn take_in(scenario: &mut Scenario, review: &Review) {
    scenario.route(|item, _| requests::withdraw(item, "gone", |it| review.has_withdrawn(it)));
    scenario.route(|item, _| requests::raise(item, review.new_requests(&item.forge)));
}

/// Runs the item as `pr --review` does.
fn repair(scenario: &mut Scenario) -> Status {
    loop {
        scenario.route(|item, _| requests::start_repairs(item));
        let status = scenario.run();
        if requests::start_repairs(scenario.item()).is_empty() {
            return status;
        }
    }
}

/// The texts that are posted. The answers are recorded as given.
fn answer(scenario: &mut Scenario, review: &Review) -> Vec<String> {
    let due = answers::due(scenario.item(), |_| true);
    let texts =
        due.iter().filter_map(|it| it.post(review).unwrap()).map(|post| post.text).collect();
    let facts = due.iter().flat_map(|it| it.facts()).collect();
    scenario.record(facts);
    texts
}

#[test]
fn each_comment_gets_a_repair_of_its_own_and_one_answer_once_that_is_pushed() {
    let mut scenario = completed();
    let threads =
        review(vec![on_code(false, &["d1 bob Trim it"]), on_code(false, &["d2 bob Pad it"])]);
    take_in(&mut scenario, &threads);
    assert_eq!(next_command(scenario.item(), scenario.status()), "git exec-lead pr slugs --review");
    assert_eq!(answer(&mut scenario, &threads), [""; 0]);
    assert_eq!(repair(&mut scenario), Status::Complete);
    let attempts = [(Implement, "a"), (Implement, "b"), (Validate, "")];
    assert_eq!(attempts.map(|(role, task)| scenario.attempts(role, task)), [3, 1, 2]);

    assert!(answers::due(scenario.item(), |_| false).is_empty());
    let posted = answers::due(scenario.item(), |_| true)[0].post(&threads).unwrap().unwrap().text;
    assert_contains(&posted, "Changed in 0000");
    // The first answer was posted and not recorded, and its comment was edited since.
    let threads = review(vec![
        on_code(false, &["d1 bob Trim it well", &format!("d3 ann {posted}")]),
        on_code(false, &["d2 bob Pad it"]),
    ]);
    take_in(&mut scenario, &threads);
    assert_eq!(scenario.item().defects.len(), 2);
    let texts = answer(&mut scenario, &threads);
    assert!(texts.len() == 1 && texts[0].starts_with("<!-- exec-lead: fixed d2 -->"), "{texts:?}");
    assert_eq!(answer(&mut scenario, &threads), [""; 0]);
}

#[test]
fn a_question_is_answered_with_no_change_no_person_and_no_new_review() {
    let mut scenario = completed();
    let threads = review(vec![on_code(false, &["d1 bob Why?"])]);
    scenario.member(Test, "a", Work::nothing());
    scenario.member(Implement, "a", Work::answer("{status: PASS, already_done: 'see #1'}"));
    take_in(&mut scenario, &threads);
    assert_eq!(repair(&mut scenario), Status::Complete);
    assert_eq!(scenario.attempts(Validate, ""), 1);
    assert_contains(&answer(&mut scenario, &threads)[0], "the implementer says: see \\#\u{2060}1");
}

#[test]
fn a_repair_that_fails_is_reported_and_is_dropped_when_its_thread_is_resolved() {
    let mut scenario = completed();
    let threads = |is_resolved| {
        review(vec![
            on_code(is_resolved, &["d1 bob Trim it"]),
            on_code(is_resolved, &["d2 bob Pad it"]),
        ])
    };
    scenario.member(Implement, "a", Work::crash());
    take_in(&mut scenario, &threads(false));
    let status = repair(&mut scenario);
    assert_eq!(next_command(scenario.item(), status), "git exec-lead task retry slugs a");
    assert_contains(&answer(&mut scenario, &threads(false))[0], "waits for a person: task a");
    assert_eq!(answer(&mut scenario, &threads(false)), [""; 0]);

    take_in(&mut scenario, &threads(true));
    assert_eq!(repair(&mut scenario), Status::Complete);
    assert_eq!(answer(&mut scenario, &threads(true)), [""; 0]);

    // Reopened threads count again, and only once.
    for _ in 0..2 {
        take_in(&mut scenario, &threads(false));
        assert_eq!(scenario.unresolved_defects().len(), 2);
    }
}

fn job(name: &str, number: u64, state: JobState) -> Job {
    Job {
        name: name.to_owned(),
        suite: None,
        number,
        state,
        url: String::new(),
        description: String::new(),
        log: None,
    }
}

/// Takes in the jobs of `commit`, repairs, and returns what was decided for each.
fn after_jobs(scenario: &mut Scenario, commit: &str, runs: Vec<Job>) -> Vec<jobs::Response> {
    let latest = jobs::latest(runs);
    scenario.route(|item, _| jobs::after_passing(item, &latest));
    let response = |job| jobs::response(scenario.item(), job, commit);
    let responses = latest.iter().map(response).collect();
    let failed = latest.iter().filter(|job| response(job) == jobs::Response::Repair);
    let asked = failed.map(|job| jobs::request(job, commit, "src/a.py:3: error")).collect();
    scenario.route(|item, _| requests::raise(item, asked));
    repair(scenario);
    responses
}

#[test]
fn failing_jobs_share_a_repair_and_one_that_keeps_failing_is_given_up() {
    use JobState::{Failed, Passed, Undecided};
    use jobs::Response::{GiveUp, Nothing, Repair};
    let mut scenario = completed();
    let runs = vec![
        job("a", 1, Failed),
        job("b", 1, Failed),
        job("c", 3, Passed),
        job("c", 2, Failed),
        job("d", 1, Undecided),
    ];
    assert_eq!(after_jobs(&mut scenario, "one", runs), [Repair, Repair, Nothing, Nothing]);
    let texts = answer(&mut scenario, &review(Vec::new()));
    assert!(texts.len() == 1 && texts[0].contains("jobs `a`, `b`"), "{texts:?}");
    for (commit, state, expected) in [
        ("one", Failed, Nothing),
        ("two", Failed, Repair),
        ("three", Failed, Repair),
        ("four", Failed, GiveUp),
        ("five", Passed, Nothing),
        ("six", Failed, Repair),
        ("seven", Passed, Nothing),
        ("eight", Failed, Repair),
        ("nine", Failed, Repair),
        ("ten", Failed, GiveUp),
    ] {
        assert_eq!(
            after_jobs(&mut scenario, commit, vec![job("a", 1, state)]),
            [expected],
            "{commit}"
        );
    }
}

#[test]
fn a_green_job_does_not_hide_a_red_one_of_its_name_in_another_workflow() {
    let in_suite = |suite, state| Job { suite: Some(suite), ..job("test", suite, state) };
    let latest = jobs::latest(vec![in_suite(1, JobState::Failed), in_suite(2, JobState::Passed)]);
    assert_eq!(Vec::from_iter(latest.iter().map(|job| job.state)), [JobState::Failed]);
}

#[test]
fn a_job_that_no_change_can_mend_stays_in_the_report_until_it_passes() {
    let mut scenario = completed();
    scenario.member(Test, "b", Work::nothing());
    scenario.member(Implement, "b", Work::answer("{status: PASS, already_done: no runner}"));
    for commit in ["one", "two"] {
        after_jobs(&mut scenario, commit, vec![job("a", 1, JobState::Failed)]);
    }
    assert_eq!(
        (scenario.status(), scenario.defect().status),
        (Status::Complete, DefectStatus::Deferred)
    );
    after_jobs(&mut scenario, "two", vec![job("a", 2, JobState::Passed)]);
    assert_eq!(scenario.unresolved_defects(), []);
}

#[test]
fn a_log_is_cut_to_the_failure_before_the_runner_tidies_up() {
    let steps: String = (0..999)
        .map(|it| format!("2026-03-02T09:15:56.123Z step {}\n", "x".repeat(it % 9)))
        .collect();
    let log = format!(
        "error: early\n{steps}10%\r\x1b[31mAssertionError: 1 != 2\x1b[0m\r\nPost job cleanup.\n{steps}"
    );
    let end = jobs::relevant_end(&log);
    assert!(end.ends_with("\nAssertionError: 1 != 2") && end.lines().count() < 20, "{end}");
    assert!(!end.contains("2026") && !end.contains("early"), "{end}");
}

#[test]
fn only_the_leads_unedited_part_of_a_body_is_replaced() {
    let around = |text| format!("Mine\r\n{}\r\nToo", description::section(text));
    assert_eq!(
        description::body(&around("a\nb").replace("a\n", "a\r\n"), "a\nb", false),
        Body::Current
    );
    assert_eq!(description::body(&around("old"), "$new", false), Body::Replace(around("$new")));
    assert_eq!(description::body(&around("old").replace("old", "mine"), "new", true), Body::Edited);
    assert_eq!(description::body("Mine", "new", false), Body::Edited);
    let section = description::section("new");
    assert_eq!(description::body("Mine", "new", true), Body::Replace(format!("Mine\n\n{section}")));
    assert_eq!(description::body("", "new", false), Body::Replace(section));
}

#[test]
fn a_persons_choice_of_draft_stands_until_the_leads_wish_changes() {
    let change = |is_draft, wanted: Option<bool>, wants| {
        let text = String::new;
        let state = PullState::Open;
        let pull = Pull {
            number: 1,
            url: text(),
            title: text(),
            body: text(),
            author: Author::default(),
            state,
            is_draft,
            head: text(),
            details: Value::Null,
        };
        let known = wanted.map(published);
        description::draft_change(&pull, known.as_ref(), wants)
    };
    assert_eq!(change(true, Some(true), false), Some(false));
    assert_eq!(change(false, Some(false), true), Some(true));
    assert_eq!(change(true, Some(false), false), None);
    assert_eq!(change(false, Some(true), true), None);
    assert_eq!(change(true, None, false), None);
    assert_eq!(description::title_as("[WIP] draft: Wiper", "WIP:", false), "Wiper");
}

#[test]
fn a_rate_limit_is_waited_out_as_the_forge_says_and_a_list_is_read_to_its_end() {
    let response = |head: &str| {
        Response::parse(&format!("HTTP/1.1 100 Continue\r\n\r\nHTTP/2 {head}")).unwrap()
    };
    let now = Moment(SystemTime::UNIX_EPOCH + Duration::from_secs(100));
    for (head, seconds) in [
        ("403\nRetry-After: 7\r\n\r\n", Some(7)),
        ("403\nX-RateLimit-Remaining: 0\nX-RateLimit-Reset: 130\n\n", Some(30)),
        ("429\nRateLimit-Remaining: 0\nRateLimit-Reset: 99999999\n\n", Some(3600)),
        ("403\n\nYou have exceeded a secondary rate limit", Some(240)),
        ("200\n\n{\"errors\":[{\"type\":\"RATE_LIMITED\"}]}", Some(240)),
        ("200\nX-RateLimit-Remaining: 0\n\n", None),
        ("403\n\nForbidden", None),
    ] {
        assert_eq!(
            pacing::pause(&response(head), 2, now),
            seconds.map(Duration::from_secs),
            "{head}"
        );
    }
    for (header, has_more) in [
        ("Link: <a>; rel=\"next\"", true),
        ("Link: <a>; rel=\"prev\"", false),
        ("X-Total-Count: 3", true),
        ("X-Total-Count: 2", false),
        ("X-Next-Page:", false),
    ] {
        assert_eq!(
            pacing::has_next_page(&response(&format!("200\n{header}\n\n")), 2),
            has_more,
            "{header}"
        );
    }
}

#[test]
fn an_issue_gives_its_open_boxes_and_sub_issues_or_else_itself() {
    let site = Site { kind: ForgeKind::Gitea, url: "https://h".to_owned(), host: "h".to_owned() };
    let repository = Repository { site, path: "a/b".to_owned() };
    let made = |number, body: &str| Issue {
        number,
        title: format!("T{number}"),
        body: body.to_owned(),
        is_open: number != 9,
        ..Issue::default()
    };
    let titles = |body, subs: &[Issue]| {
        let open = issue::tasks(&made(1, body), subs, &repository).open;
        Vec::from_iter(open.into_iter().map(|task| format!("{} {}", task.id, task.title)))
    };
    assert_eq!(titles("", &[]), ["issue-1 T1"]);
    assert_eq!(titles("- [ ] #34", &[]), ["issue-1 T1"]);
    assert_eq!(
        titles(
            "- [x] Done\n- [ ] I'm willing to help\n```\n- [ ] Code\n```\n<!--\n- [ ] Hidden\n-->",
            &[]
        ),
        ["issue-1 T1"]
    );
    let body = "- [ ] One\n  - [ ] Part\n- [ ] #5\n- [ ] https://h/a/b/issues/9\n- [ ] https://h/x/y/issues/2";
    assert_eq!(issue::listed_issues(&made(1, body), &repository), [5, 9]);
    let expected = ["1 One", "issue-5 T5", "4 https://h/x/y/issues/2", "issue-4 T4"];
    assert_eq!(titles(body, &[made(4, ""), made(5, ""), made(9, "")]), expected);
    assert_contains(issue::source(&made(1, "a\r\n\r\n# b"), &[]), "role.\n\n> a\n>\n> # b\n");
}
