//! Reads the lines of JSON that the plugins for pytest and for unittest write.

use std::fs::File;
use std::io::{BufRead, BufReader};

use serde::Deserialize;

use crate::model::results::{Outcome, Report};
use crate::suites::runners::suite_run::SuiteRun;

#[derive(Deserialize)]
#[serde(tag = "event", rename_all = "lowercase")]
enum Event {
    Test { file: String, name: String, outcome: Outcome },
    Retried { file: String, name: String },
    Canary { outcome: Outcome },
    Broken { file: String },
    Unparsed { file: String },
    End { complete: bool },
}

/// The report of all the files that the plugin wrote. `may_stop_early` says that the runner had a
/// good reason not to run its tests.
pub fn read(run: &SuiteRun, may_stop_early: bool) -> Report {
    let written = run.written_files("jsonl");
    let mut report = run.empty_report();
    let mut ends = 0;
    let mut canaries = 0;
    let unit = |file: &str| run.repo_path(file).map(|path| path.to_string());
    let has_stopped = |report: &Report| run.wanted.stops_at_failure && report.any_failed();
    let mut retried = Vec::new();
    let files = written.iter().filter_map(|path| File::open(path).ok());
    for line in files.flat_map(|file| BufReader::new(file).lines().map_while(Result::ok)) {
        match serde_json::from_str(&line) {
            Ok(Event::Test { file, name, outcome }) => {
                report.record(&unit(&file).unwrap_or(file), &name, outcome);
            }
            Ok(Event::Retried { file, name }) => {
                retried.push(report.id(&unit(&file).unwrap_or(file), &name));
            }
            Ok(Event::Canary { outcome: Outcome::Passed }) => return run.canary_passed(),
            Ok(Event::Canary { .. }) => canaries += 1,
            Ok(Event::Broken { file }) => report.broken.extend(unit(&file).or(Some(".".into()))),
            Ok(Event::Unparsed { file }) => report.unparsed.extend(unit(&file)),
            Ok(Event::End { complete: true }) => ends += 1,
            Ok(Event::End { .. }) if may_stop_early || has_stopped(&report) => return report,
            Ok(Event::End { .. }) | Err(_) => return run.incomplete(),
        }
    }
    for test in &retried {
        report.mark_retried(test);
    }
    if ends < written.len() {
        run.incomplete()
    } else if canaries == 0 && !report.cases.is_empty() && !has_stopped(&report) {
        run.canary_passed()
    } else {
        report
    }
}
