//! The JSON Schemas and the CI jobs, checked by the tools that they are published for.

use crate::harness::*;

const SOURCE: &str = env!("CARGO_MANIFEST_DIR");

fn validate(project: &Project, schema: &str, files: &[&str]) -> Outcome {
    let schema = format!("{SOURCE}/schemas/{schema}.schema.json");
    Outcome::of(project.command("check-jsonschema").args(["--schemafile", &schema]).args(files))
}

#[test]
fn the_schemas_take_what_the_lead_takes_and_name_what_it_refuses() {
    let project = Project::new("- {id: 1, title: A, covers: R1, needs: none, estimate: 20m}");
    project.write("init.toml", &project.lead(&["init", "--print", "--runner", "go"]).stdout);
    project.write(
        "result.yaml",
        "status: PASS\ncost: 0.3\nlearnings: {issues: []}\ndefects: [{class: prep, summary: S}]\n",
    );
    let example = |file| format!("{SOURCE}/.exec-lead.example/{file}");
    for (schema, file, other, (good, bad)) in [
        ("handoff", HANDOFF, example("handoffs/slugs.yaml"), ("accepted_risks", "accepted_risk")),
        ("plan", "docs/plan.yaml", example("slugs/plan.yaml"), ("estimate", "estimat")),
        ("result", "result.yaml", "result.yaml".to_owned(), ("prep", "nobody")),
        ("config", "init.toml", example("config.toml"), ("\"go\"", "\"goo\"")),
    ] {
        project.lead(&["check", file]).exits(0);
        validate(&project, schema, &[file, &other]).exits(0);
        let text = project.read(file);
        project.edit(file, good, bad).lead(&["check", file]).exits(1);
        validate(&project, schema, &[file]).exits(1).says(bad.trim_matches('"'));
        project.write(file, &text);
    }
}
