//! Detects Bun's own test runner, and gives it a command for the runner `junit`.

use super::package::Package;
use super::step::Step;
use crate::formats::pattern::pattern;
use crate::model::config::RunnerKind;
use crate::suites::detect::found::Detected;
use crate::suites::detect::project::{starts_with, without_assignments};

const REPORTER: &str = r#"--reporter=junit --reporter-outfile="$EXEC_LEAD_JUNIT""#;

pub fn detect(package: &Package) -> Option<Detected> {
    let project = package.project;
    let is_bun = |step: &Step| starts_with(without_assignments(&step.words), &["bun", "test"]);
    let mut steps = package.scripts().steps("test");
    let is_test = |path: &&str| pattern!(r"[._](test|spec)\.[cm]?[jt]sx?$").is_match(path);
    let mut tests = project.paths().filter(is_test).map(|path| project.text(path));
    if steps.is_empty() && tests.any(|text| text.contains("bun:test")) {
        steps.push(Step { words: vec!["bun".to_owned(), "test".to_owned()], scripts: Vec::new() });
    }
    if !steps.iter().any(is_bun) || !project.accepts(RunnerKind::Junit) {
        return None;
    }
    let mut detected = package.divide(&steps, RunnerKind::Junit, &is_bun);
    let suite = detected.suites.first_mut()?;
    let command = suite.command.as_mut()?;
    // npm passes on only the arguments that follow `--`.
    let ends_with_npm = pattern!(r"(^|[&;] )npm [^&;]*$").is_match(command);
    *command += &format!("{} {REPORTER}", if ends_with_npm { " --" } else { "" });
    suite.sources = &["js", "jsx", "mjs", "ts", "tsx"];
    Some(detected)
}
