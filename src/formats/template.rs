//! Fills the templates under `templates/`.

use std::collections::HashMap;
use std::error::Error as _;

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment, Error as TemplateError, ErrorKind, UndefinedBehavior};
use serde::Serialize;

use super::escape;
use crate::error::{Context, Error, Place, Result};
use crate::model::files::Files;
use crate::model::path::RepoPath;

macro_rules! built_in {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../../templates/", $name)))),*]
    };
}

const TEMPLATES: &[(&str, &str)] = built_in![
    "agents/definition.md",
    "agents/duties.md",
    "agents/prompt.md",
    "agents/section.md",
    "answer.md",
    "briefs/brief.md",
    "briefs/implement-plan.md",
    "briefs/test-implementer.md",
    "briefs/validate-plan.md",
    "config.toml",
    "escalation.md",
    "metrics.txt",
    "new/convert.md",
    "new/converted.yaml",
    "new/handoff.yaml",
    "new/issue.yaml",
    "new/plan.yaml",
    "parity.yaml",
    "pull-request.md",
    "report.md",
    "report/breaks.md",
    "report/charts.html",
    "report/notes.txt",
    "report/page.css",
    "report/page.html",
    "report/words.txt",
];

/// Where a project keeps its own templates. Each replaces the built-in brief with the same file
/// name.
const OWN_FOLDER: &str = ".exec-lead/templates";

/// A name with this prefix means the built-in template, even if the project has one of its own.
const BUILT_IN: &str = "built-in/";

/// Fills the built-in template `name`.
pub fn render(name: &str, values: &impl Serialize) -> Result<String> {
    let fill = || environment()?.get_template(name)?.render(Serde(values));
    fill().cannot(format_args!("fill the template {name}"))
}

/// As [`render`], with the project's own templates among `files` in place of the built-in ones.
pub fn render_own(name: &str, values: &impl Serialize, files: &dyn Files) -> Result<String> {
    let folder = RepoPath::from_git(OWN_FOLDER);
    let paths = files.paths().iter().filter(|path| path.below(&folder).is_some());
    let own: HashMap<_, _> = paths.map(|path| (path.file_name(), path)).collect();
    let own_file = |name: &str| {
        if name.starts_with(BUILT_IN) {
            return None;
        }
        own.get(name.rsplit('/').next()?).copied()
    };
    let fill = || {
        let mut templates = environment()?;
        // A misspelt value must not leave a silent hole.
        templates.set_undefined_behavior(UndefinedBehavior::SemiStrict);
        for (known, _) in TEMPLATES.iter().filter(|(known, _)| known.starts_with("briefs/")) {
            if let Some(text) = own_file(known).and_then(|path| files.text(path)) {
                templates.add_template_owned(*known, text.replace("\r\n", "\n"))?;
            }
        }
        let text = templates.get_template(name)?.render(Serde(values))?;
        if text.trim().is_empty() {
            let blank = own_file(name).map_or("briefs/brief.md", |_| name);
            return Err(TemplateError::new(
                ErrorKind::InvalidOperation,
                format!("{blank} gives no text"),
            ));
        }
        Ok(text)
    };
    fill().map_err(|fault| {
        let causes = std::iter::successors(Some(&fault), |&outer| outer.source()?.downcast_ref());
        let cause: &TemplateError = causes.last().unwrap_or(&fault);
        let name = cause.name().unwrap_or(name);
        let detail = cause.detail().map(|detail| format!(": {detail}")).unwrap_or_default();
        let file = own_file(name).map_or(name, RepoPath::as_str);
        Error::input(format!("the template cannot be filled: {}{detail}", cause.kind()))
            .at(Place::new(file, cause.line().unwrap_or(1)))
            .hint("mend it, try it with `git exec-lead brief --uncommitted`, then commit it and `refresh`")
    })
}

fn environment<'a>() -> Result<Environment<'a>, TemplateError> {
    let mut templates = Environment::new();
    templates.set_syntax(
        SyntaxConfig::builder()
            .trim_blocks(true)
            .lstrip_blocks(true)
            .keep_trailing_newline(true)
            .build()?,
    );
    templates.set_auto_escape_callback(|name| {
        if name.ends_with(".html") { AutoEscape::Html } else { AutoEscape::None }
    });
    templates.set_loader(|name| {
        let name = name.strip_prefix(BUILT_IN).unwrap_or(name);
        Ok(TEMPLATES.iter().find(|(known, _)| *known == name).map(|(_, text)| (*text).to_owned()))
    });
    super::humanize::add_filters(&mut templates);
    templates.add_filter("text", escape::text);
    templates.add_filter("code", escape::code);
    templates.add_filter("yaml", escape::yaml);
    templates.add_filter("fenced", escape::fenced);
    templates.add_filter("short", |id: &str| id.chars().take(10).collect::<String>());
    templates.add_filter("quoted", |text: &str| toml::Value::from(text).to_string());
    Ok(templates)
}
