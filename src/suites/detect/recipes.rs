//! Detects RSpec, CTest and .NET, and gives each a command for the runner `junit`.

use super::found::{Detected, Line, Suite};
use super::project::{Project, quoted};
use crate::formats::pattern::pattern;

pub fn rspec(project: &Project) -> Option<Detected> {
    let spec = project.paths().find(|it| it.starts_with("spec/") && it.ends_with("_spec.rb"));
    let from = project.first_of(&[".rspec"]).or(spec)?;
    let has_bundle = project.has("Gemfile");
    let program = if has_bundle { "bundle exec rspec" } else { "rspec" };
    let command = format!(
        r#"{program} --no-fail-fast --format progress --format json --out "$EXEC_LEAD_JUNIT""#
    );
    let mut suite = Suite::junit(Line::new(command, project.path_of(from)), &["rb"]);
    if has_bundle {
        // A confined command cannot add to the user's gems, so missing ones go into the worktree.
        let install =
            "bundle check || { bundle config set --local path .bundle/gems && bundle install; }";
        suite.setup = Some(Line::new(install, project.path_of("Gemfile")));
    }
    let mut detected = Detected { suites: vec![suite], ..Detected::default() };
    let gems = project.text("Gemfile") + &project.text("Gemfile.lock");
    if project.has(".rubocop.yml") && gems.contains("rubocop") {
        detected
            .add_check("lint", Line::new("bundle exec rubocop", project.path_of(".rubocop.yml")));
    }
    Some(detected)
}

pub fn ctest(project: &Project) -> Option<Detected> {
    let top = project.text(project.first_of(&["CMakeLists.txt"])?);
    if !pattern!(r"(?im)^\s*(enable_testing\s*\(|include\s*\(\s*CTest\b)").is_match(&top) {
        return None;
    }
    // Many projects build their tests only if they are asked to.
    let switches =
        pattern!(r"(?m)^\s*(?i:option)\s*\(\s*((?:\w+_)?(?:BUILD|ENABLE|WITH)_?TEST(?:S|ING)?)\b");
    let switches: String =
        switches.captures_iter(&top).map(|found| format!(" -D{}=ON", &found[1])).collect();
    // Worktrees keep `target/`, so that only what has changed is built. CMake's cache would keep the
    // options of an earlier commit.
    let command = format!(
        "rm -f target/cmake/CMakeCache.txt && cmake -S . -B target/cmake{switches} && \
         cmake --build target/cmake && ctest --test-dir target/cmake --output-on-failure \
         --output-junit \"$EXEC_LEAD_JUNIT\""
    );
    let line = Line::new(command, project.path_of("CMakeLists.txt"));
    let suite = Suite::junit(line, &["c", "cc", "cpp", "cxx", "h", "hpp"]);
    Some(Detected { suites: vec![suite], ..Detected::default() })
}

pub fn dotnet(project: &Project) -> Option<Detected> {
    let at_top = |name: &regex::Regex| project.paths().find(|path| name.is_match(path));
    let from = at_top(pattern!(r"^[^/]+\.slnx?$")).or_else(|| {
        let file = at_top(pattern!(r"^[^/]+\.(cs|fs|vb)proj$"))?;
        pattern!(r"Test\.Sdk|MSTest|IsTestProject").is_match(&project.text(file)).then_some(file)
    })?;
    if project.json("global.json")["test"]["runner"] == "Microsoft.Testing.Platform" {
        let note = "global.json selects Microsoft.Testing.Platform. Use the runner \"junit\", with a \
            command that writes TRX reports to the folder $EXEC_LEAD_JUNIT.";
        return Some(Detected { notes: vec![note.to_owned()], ..Detected::default() });
    }
    // The build comes first, so that a test project that does not compile leaves no report at all.
    let file = quoted(from);
    let command = format!(
        "dotnet build {file} --disable-build-servers && \
         dotnet test {file} --no-build --logger trx --results-directory \"$EXEC_LEAD_JUNIT\""
    );
    let suite = Suite::junit(Line::new(command, project.path_of(from)), &["cs", "fs", "vb"]);
    Some(Detected { suites: vec![suite], ..Detected::default() })
}
