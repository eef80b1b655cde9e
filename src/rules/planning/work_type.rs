//! Recognises, by its title and its files, a task that is plainly not an ordinary change.
//!
//! In doubt a task is ordinary, and its members' work then shows how it is proved. A task that is
//! wrongly taken for a check would land with nothing done.

use crate::formats::pattern::pattern;
use crate::model::plan::{Format, Task, TestsKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WorkType {
    /// Creates the project or its test set-up.
    Setup,
    /// Any other change.
    Code,
    /// Writes tests, and nothing else.
    Test,
    /// Only runs or inspects what is there.
    Check,
    /// Needs a person.
    Manual,
}

pub fn of(task: &Task, format: Format) -> WorkType {
    use Format::{Backlog, Beads, ClaudeTasks, Ralph, TaskMaster};
    // In these formats, a task's files are only those that its prose happens to name.
    let has_files = !task.files.is_empty()
        && !matches!(format, Backlog | Beads | ClaudeTasks | Ralph | TaskMaster);
    // Names in backticks and labels such as "F01:" say nothing of the sort of work.
    let title = pattern!(r"`[^`]*`|\S*/\S*").replace_all(&task.title, "_").to_lowercase();
    let title = pattern!(r"^[^\p{L}_]*(?:[a-z]{0,5}[ -]?\d+[.:] )?").replace(&title, "");
    let test_file =
        pattern!(r"(?:^|/)(?:tests?|__tests__|e2e)(?:/|$)|(?:^|/)test_|[._](?:test|spec)\.");
    let has_only_test_files =
        has_files && task.files.iter().all(|file| test_file.is_match(file.as_str()));
    // Some formats say themselves that a task is a person's.
    if task.tests == TestsKind::Manual || is_manual(&title) {
        WorkType::Manual
    } else if is_setup(&title) {
        WorkType::Setup
    } else if is_check(&title) && !runs_a_command_that_writes(task) {
        WorkType::Check
    } else if is_test(&title) || has_only_test_files {
        WorkType::Test
    } else {
        WorkType::Code
    }
}

/// Whether `task` writes tests and nothing else.
pub fn writes_tests(task: &Task, format: Format) -> bool {
    of(task, format) == WorkType::Test
}

/// Whether a test task says that it comes before its code.
pub fn is_written_first(task: &Task) -> bool {
    pattern!(r"(?i)\bfailing\b|must fail|\(red\)").is_match(&task.title)
}

/// Whether a task asks for a change only if one turns out to be needed.
pub fn is_conditional(task: &Task) -> bool {
    pattern!(
        r"(?xi)\b(?:if|as|where|when)\ (?:needed|necessary|required|applicable|any)\b
        | \b(?:fix|resolve|address|remove|clean\ up)\ any\b
        | ^\W*(?:run|re-?run|check|verify|review|audit|ensure)\b.*(?:\band|\bthen|&|,)\ (?:fix|resolve|address)\b"
    )
    .is_match(&task.title)
}

fn is_manual(title: &str) -> bool {
    pattern!(
        r"(?x)^(?:manually\ (?:test|try|verify|check|review|inspect|confirm|validate|run)|manual\ (?:test|verif|check|qa|review|smoke|valid)|deploy\ (?:\S+\ ){0,3}to\ (?:the\ )?(?:staging|prod)|announce\ (?:the\ )?release|decide\ (?:on|whether|which)\b)
        | ^publish\ (?:\S+\ ){0,3}to\ (?:the\ )?(?:registry|npm|pypi|crates|marketplace|(?:app|play)\ store) | ^publish\ (?:the\ |a\ )?(?:package|release|crate)\.?$
        | ^(?:run|test|verify|validate|perform|check|confirm|conduct|review)\b.*
          (?:\bmanual|by\ hand|quickstart|user\ testing|in\ (?:a\ |the\ )?browser|real\ device|on\ (?:staging|production))
        | ^(?:commit\ and\ |push\ and\ )?(?:open|create|submit|raise)\ (?:an?\ |the\ )?(?:pr|pull\ request|merge\ request)(?:$|\ (?:to|against|with|and)\b)
        | ^(?:code|peer)\ review$ | ^test\ (?:\S+\ ){0,3}on\ (?:ios|android|mobile|safari|devices?)\b
        | ^(?:get|obtain|request)\ .*(?:approval|sign-off) | 수동\ 테스트 | 手動テスト | 手动测试"
    )
    .is_match(title)
}

fn is_setup(title: &str) -> bool {
    pattern!(
        r"(?x)^(?:initiali[sz]e|scaffold|bootstrap)\ (?:\S+\ ){0,4}(?:project|package|repository|workspace|crate)\b
        | ^(?:set\ ?up|create)\ (?:the\ |a\ |new\ |initial\ |\S+\ )?project\b(?:$|\ (?:structure|skeleton|scaffold|with|and))
        | ^project\ (?:set-?up|scaffold|initiali)
        | ^(?:set\ ?up|configure|install|create)\b.*\b(?:test(?:ing)?\ (?:infrastructure|framework|runner|dependencies|setup|environment)
            |(?:jest|vitest|pytest|playwright)\ config|configure\ (?:jest|vitest|pytest))
        | ^(?:set\ ?up|configure)\ (?:jest|vitest|pytest|playwright)\b
        | プロジェクト.*(?:セットアップ|初期化) | [專项][案目].*初始化"
    )
    .is_match(title)
}

fn is_check(title: &str) -> bool {
    let checks = pattern!(
        r"(?x)^(?:(?:final|full)\ )?(?:checkpoint(?:$|\ *[-–—:])|verification$|validation$) | ^(?:end-to-end|e2e|overall)\ verification
        | ^validate\ (?:full|all\ (?:fixes|changes|tests))\b | ^final\ (?:validation|check|commit)
        | ^(?:verify|confirm|ensure|check)\ (?:that\ )?(?:\S+\ ){0,4}(?:tests?|suite|build|ci|lint\w*|_)\ (?:\S+\ ){0,2}(?:pass(?:es|ing)?|succeeds|green|clean)\.?$
        | ^(?:run|re-?run)\ (?:\S+\ ){0,4}(?:tests|suite|lint\w*|vet|clippy|type.?check\w*|_)(?:\.?$|\ (?:to|and)\ (?:verify|validate|confirm|ensure)\b)
        | ^(?:(?:make\ sure|ensure)\ (?:that\ )?)?(?:all\ |the\ |existing\ )*(?:\S+\ )?(?:tests|suite|build|ci|lint|_)\ (?:still\ )?(?:pass(?:es)?|succeeds|(?:is|are)\ green)\.?$
        | ^commit(?:\ (?:all|the))?(?:\ changes)?$"
    );
    // A task to fix regressions is only a check, since no regression can land.
    let regressions = pattern!(
        r"(?x)(?:^(?:run|re-?run)\b.*\b(?:tests|suite)\b.*\b|^)(?:fix|resolve|address)\ (?:any\ |all\ |the\ )?(?:remaining\ |new\ )?
          (?:regressions?|breakages?)(?:\ found)?\.?$
        | ^(?:run|re-?run)\b.*\b(?:tests|suite)\b.*\b(?:fix|resolve|address)\ (?:any\ |all\ |the\ )?(?:(?:test\ )?failures|failing\ tests)\.?$"
    );
    let mends = pattern!(
        r"\b(?:and|then|&) (?:fix|resolve|address|update|add|packag)|\bensure .* (?:is|are|has)\b"
    );
    regressions.is_match(title) || checks.is_match(title) && !mends.is_match(title)
}

/// Whether the title is like "Run `cargo fmt`", which asks for a change although it reads as a check.
fn runs_a_command_that_writes(task: &Task) -> bool {
    let writes = pattern!(
        r"(?xi)^\W*(?:re-?)?run\ [^`]*`[^`]*\b
        (?:fmt|gofmt|format|prettier|black|fix|write|generate|codegen|tidy|\w*migrat\w+|\w*update|upgrade|add|install|lock)\b"
    );
    writes.is_match(&task.title) && !task.title.contains("check")
}

fn is_test(title: &str) -> bool {
    let tests = pattern!(
        r"(?x)^(?:write|add|create|update|extend|implement|build|fix)\ (?:[^\s,]+\ ){0,4}(?:tests?|testing\ suite)(?:$|[:,]|\ \(|\ (?:for|in|to|that|of|with|covering|verifying|suite|cases?|coverage|file)\b)
        | ^(?:(?:unit|integration|contract|e2e|end-to-end|property|regression|smoke|performance)\ )?(?:tests?|testing)\b
        | ^create\ \S+[._](?:test|spec)\.[a-z]+\b | ^(?:ensure|increase|improve|reach|achieve)\ (?:\S+\ ){0,2}(?:test|code)\ coverage | test(?:ing)?\ suite$ | テスト(?:の(?:実装|作成|追加))?$ | 테스트\ (?:작성|추가) | ^[測测][試试]"
    );
    let with_code = pattern!(r"(?:\band|\bwith|&|\+) (?:\S+ ){0,2}tests?\b");
    let only_tests = pattern!(r"^\S+ (?:unit|integration|e2e) and ");
    tests.is_match(title) && (!with_code.is_match(title) || only_tests.is_match(title))
}
