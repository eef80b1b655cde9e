//! Detects a JavaScript or TypeScript project from its `package.json`.

mod build_output;
mod bun;
mod manager;
mod package;
mod scripts;
mod step;
mod workspace;

use self::manager::{Manager, dependencies};
use self::package::Package;
use self::step::Step;
use super::found::{Detected, Line};
use super::project::Project;
use crate::formats::pattern::pattern;
use crate::model::config::RunnerKind;

pub fn detect(project: &Project) -> Option<Detected> {
    if !project.has("package.json") {
        return None;
    }
    let manifest = project.json("package.json");
    if !manifest.is_object() {
        let note =
            format!("{} is not valid JSON, so it was not read.", project.path_of("package.json"));
        return Some(Detected { notes: vec![note], ..Detected::default() });
    }
    let manager = Manager::of(project, &manifest);
    let root =
        Package { project, manifest: &manifest, root_manifest: &manifest, manager: &manager };
    let members = workspace::members(project, &manifest);

    let by_scripts = root
        .by_test_script()
        .or_else(|| bun::detect(&root))
        .or_else(|| workspace::suites(&root, &members));
    let is_guess = by_scripts.is_none();
    let mut detected = by_scripts.unwrap_or_else(|| root.by_dependencies());
    let Some(first) = detected.suites.first_mut() else { return Some(detected) };
    if is_guess && first.runner == RunnerKind::Node && is_only_for_tools(project) {
        return None;
    }

    if dependencies(&manifest).next().is_some() || !members.is_empty() || !manager.suits_defaults()
    {
        let mut setup = manager.install(project);
        if workspace::needs_build(&members) {
            let build = if root.scripts().steps("build").is_empty() {
                manager.run_everywhere("build")
            } else {
                manager.run("build")
            };
            setup.command += &format!(" && {build}");
        }
        if let Some(dir) = &first.dir {
            let up = vec![".."; dir.split('/').count()].join("/");
            setup.command.insert_str(0, &format!("cd {up} && "));
        }
        first.setup = Some(setup);
    }
    if members.is_empty() {
        build_before_tests(&root, &mut detected);
    }
    root.add_lint_scripts(&mut detected);
    workspace::add_lint_scripts(&root, &members, &mut detected);
    detected.notes.extend(manager.note.clone());
    Some(detected)
}

/// Puts the build in front of a test script that needs its output, and does not run it.
fn build_before_tests(package: &Package, detected: &mut Detected) {
    let Some(suite) = detected.suites.first_mut() else { return };
    let steps = package.scripts().steps("test");
    let builds = |step: &Step| {
        step.scripts.iter().any(|name| name.starts_with("build")) || package.compiles(step)
    };
    if steps.iter().any(builds)
        || !build_output::is_imported_by_tests(package.project, package.manifest)
    {
        return;
    }
    // At red, a build that also compiles the tests may fail, and still write its output.
    let build = Line::new(package.manager.run("build"), &suite.from);
    suite.command = Some(format!("{}; {}", build.command, suite.command_or_default()));
    detected.add_check("build", build);
}

/// Whether the project is written in another language, and has no tests in JavaScript.
fn is_only_for_tools(project: &Project) -> bool {
    let is_other = |path: &str| [".py", ".rs", ".go"].iter().any(|ending| path.ends_with(ending));
    let test = pattern!(r"(\.test|(^|/)test/.*)\.[cm]?[jt]s$");
    project.paths().any(is_other) && !project.paths().any(|path| test.is_match(path))
}
