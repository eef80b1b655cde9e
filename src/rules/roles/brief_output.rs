//! Cuts a suite's output down to what says why it failed, for a brief.

use crate::formats::pattern::pattern;

const MAX_BYTES: usize = 12 << 10;
const MAX_LINE_CHARS: usize = 400;
/// Output of this many lines is quoted whole, once the noise is gone.
const SHORT_LINES: usize = 30;
/// The source and the test's name stand before a failure, and the compared values after it.
const LINES_BEFORE: usize = 8;
const LINES_AFTER: usize = 12;
/// The runner's summary and the lead's own notes are at the end.
const LAST_LINES: usize = 8;
/// This many lines are kept of a run of lines that differ only in their numbers.
const MAX_ALIKE: usize = 3;

/// The failures in `output`, each with the lines around it. Output in which no failure can be
/// recognised gives its end.
pub fn failures(output: &str) -> String {
    let plain = pattern!(r"(?:\x1b|#x1B)\[[0-9;?]*[A-Za-z]").replace_all(output, "");
    let lines = without_noise(&plain);
    let mut kept = vec![lines.len() <= SHORT_LINES; lines.len()];
    let mut room = MAX_BYTES;
    let mut keep = |range: std::ops::Range<usize>| {
        for at in range.start..range.end.min(lines.len()) {
            if !kept[at] && lines[at].len() < room {
                room -= lines[at].len() + 1;
                kept[at] = true;
            }
        }
    };
    keep(lines.len().saturating_sub(LAST_LINES)..lines.len());
    let mut has_failure = false;
    // Assertions get their room first, since a test that logs errors could otherwise use it up.
    for is_wanted in [is_assertion, is_failure] {
        for at in (0..lines.len()).filter(|&at| is_wanted(&lines[at])) {
            has_failure = true;
            keep(at..at + LINES_AFTER + 1);
            keep(at.saturating_sub(LINES_BEFORE)..at);
        }
    }
    if !has_failure {
        keep(lines.len().saturating_sub(SHORT_LINES)..lines.len());
    }

    let mut text = String::new();
    for (at, line) in lines.iter().enumerate() {
        if kept[at] {
            text.extend([line, "\n"]);
        } else if at == 0 || kept[at - 1] {
            text += "[…]\n";
        }
    }
    text.trim().to_owned()
}

fn is_assertion(line: &str) -> bool {
    pattern!(
        r"(?i)assert|\bexpected\b|panicked at|^E {2,}|^\s*(?:--- FAIL|FAIL\b|●|not ok\b)|^error\b|^\w*(?:error|exception):"
    )
    .is_match(line)
}

fn is_failure(line: &str) -> bool {
    pattern!(r"(?i)\bfail|error|exception|traceback|\bpanic|\bwant\b|^\s*[✕✖×✗]|^\s*\S+\.\w+:\d+")
        .is_match(line)
}

/// Lines that a runner prints whether or not anything is wrong, and stack frames outside the project.
fn is_noise(line: &str) -> bool {
    pattern!(
        r"(?x)
        ^=+\ test\ session\ starts | ^(?:platform|rootdir:|configfile:|plugins:|cachedir:|testpaths:|collect(?:ing|ed))\s
        | \[\s*\d+%\]$ | ^[.sxFE]+$
        | ^\s*(?:Compiling|Downloading|Downloaded|Checking|Finished|Fresh|Locking|Updating|Blocking)\s
        | ^running\ \d+\ tests?$ | ^test\ .*\ \.\.\.\ (?:ok|ignored.*)$ | ^test\ result:\ ok | ^note:\ run\ with\ `RUST_BACKTRACE
        | \ \.\.\.\ ok$ | ^\s*(?:PASS\b|[✓✔√]|ok\s|---\ PASS|===\ (?:RUN|PAUSE|CONT)) | \[no\ test\ files\]$
        | ^\s*(?:at|❯)\ .*(?:node_modules/|node:|<anonymous>\)$) | ^npm\ (?:warn|notice)"
    )
    .is_match(line)
}

fn without_noise(output: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    // The pattern that ends the block of warnings that is being passed over.
    let mut block_end = None;
    let mut last_shape = String::new();
    let mut alike = 0;
    for line in output.lines() {
        // A progress bar redraws its line, and only its last state counts.
        let line = line.trim_end().rsplit('\r').next().unwrap_or_default();
        if block_end.is_some_and(|end: &regex::Regex| !end.is_match(line)) {
            continue;
        }
        block_end = None;
        if pattern!(r"^=+ warnings summary").is_match(line) {
            block_end = Some(pattern!(r"^=|^\d+ (?:passed|failed)"));
        } else if line.starts_with("warning: ") {
            block_end = Some(pattern!(r"^$|^[^\s\d.|]"));
        } else if !is_noise(line) {
            let shape = line.replace(|c: char| c.is_ascii_digit(), "");
            alike = if shape == last_shape { alike + 1 } else { 0 };
            last_shape = shape;
            let most = if line.is_empty() { 1 } else { MAX_ALIKE };
            if alike < most {
                lines.push(line.chars().take(MAX_LINE_CHARS).collect());
            } else if alike == MAX_ALIKE && !line.is_empty() {
                lines.push("[and more such lines]".to_owned());
            }
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chatter(count: usize) -> String {
        (0..count).map(|n| format!("loading {}\n", "ab".repeat(n % 7 + 1))).collect()
    }

    #[test]
    fn an_assertion_is_found_however_much_is_printed_around_it() {
        let failure = "    def test_slug():\n>       assert slug('A b') == 'a-b'\n\x1b[31mE       AssertionError: 'A b' != 'a-b'\x1b[0m\n";
        let shown = failures(&format!("{}{failure}{}1 failed\n", chatter(9000), chatter(9000)));
        assert!(shown.contains("def test_slug():\n>       assert slug"), "{shown}");
        assert!(shown.contains("\nE       AssertionError: 'A b' != 'a-b'\n"), "{shown}");
        assert!(shown.ends_with("1 failed") && shown.lines().count() < 40, "{shown}");
    }

    #[test]
    fn what_a_runner_always_prints_is_left_out() {
        let output = "   Compiling slug v0.1.0\nwarning: unused variable: `a`\n --> src/lib.rs:1:8\n  |\n1 | fn f(a: u8) {}\n\n\
            running 2 tests\ntest old ... ok\ntest new ... FAILED\n  left: 1\n right: 2\n    at run (node:internal/x:1:2)\n\
            ==== warnings summary ====\nx.py:1: DeprecationWarning\n==== 1 failed ====\n";
        assert_eq!(
            failures(output),
            "test new ... FAILED\n  left: 1\n right: 2\n==== 1 failed ===="
        );
    }

    #[test]
    fn logged_errors_do_not_crowd_out_the_assertion() {
        let logged = chatter(9000).replace("loading", "log: an error while loading");
        let shown = failures(&format!("{logged}expected 3, got 4\n{logged}"));
        assert!(shown.contains("expected 3, got 4") && shown.len() < MAX_BYTES + 100);
    }

    #[test]
    fn output_without_a_known_failure_gives_its_end() {
        let shown = failures(&format!("{}es ging schief\n", chatter(500)));
        assert!(shown.starts_with("[…]\n") && shown.ends_with("es ging schief"), "{shown}");
    }
}
