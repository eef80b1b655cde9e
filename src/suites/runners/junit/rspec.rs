//! Reads the JSON that RSpec writes without a further gem.

use std::io::BufRead;

use serde::Deserialize;

use crate::model::results::{Outcome, Report, WHOLE_SUITE};

#[derive(Deserialize)]
struct Run {
    examples: Vec<Example>,
}

#[derive(Deserialize)]
struct Example {
    description: String,
    full_description: String,
    file_path: String,
    status: String,
}

/// Adds the examples to `report`, under the names that the gem `rspec_junit_formatter` gives them.
/// Returns `None` if the file is not a whole report.
pub fn read_into(source: impl BufRead, report: &mut Report) -> Option<()> {
    let run: Run = serde_json::from_reader(source).ok()?;
    for example in run.examples {
        let outcome = match example.status.as_str() {
            "passed" => Outcome::Passed,
            "pending" => Outcome::Skipped,
            _ => Outcome::Failed,
        };
        // An example without a title is named by its matcher. If it fails before that, it has no name yet.
        if outcome == Outcome::Failed && example.description.starts_with("example at ") {
            report.broken.insert(WHOLE_SUITE.to_owned());
            continue;
        }
        let file = example.file_path.trim_start_matches("./").trim_end_matches(".rb");
        let name = format!("{}::{}", file.replace('/', "."), example.full_description);
        report.record_another(WHOLE_SUITE, &name, outcome);
    }
    Some(())
}

/// If a file does not load, RSpec runs nothing, and its report is that of an empty suite.
pub fn note_load_errors(output: &str, report: &mut Report) {
    if !output.contains("occurred outside of examples") {
        return;
    }
    report.broken.insert(WHOLE_SUITE.to_owned());
    let errors = output.split("hile loading ").skip(1).filter(|it| it.contains("SyntaxError"));
    let files = errors.filter_map(|error| error.split_whitespace().next());
    report
        .unparsed
        .extend(files.map(|it| it.trim_start_matches("./").trim_end_matches('.').to_owned()));
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_example_that_fails_before_it_has_a_name_is_no_test_yet() {
        let example = |title: &str, status| {
            json!({"description": title, "full_description": format!("Slug {title}"),
                "file_path": "./spec/slug_spec.rb", "status": status})
        };
        let examples = [example("joins", "pending"), example("example at ./spec/a.rb:2", "failed")];
        let mut report = Report::new("test");
        read_into(json!({"examples": examples}).to_string().as_bytes(), &mut report).unwrap();
        let found = report.cases.iter().map(|(id, case)| format!("{id} {:?}", case.outcome));
        assert_eq!(Vec::from_iter(found), ["spec.slug_spec::Slug joins Skipped"]);
        assert!(report.is_broken(WHOLE_SUITE));
    }
}
