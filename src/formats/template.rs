//! Fills the templates under `templates/`, with filters that keep users' text as text.

use std::collections::HashMap;
use std::error::Error as _;

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment, Error as Fault, ErrorKind, UndefinedBehavior};
use serde::Serialize;

use super::pattern::pattern;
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
    "briefs/brief.md",
    "briefs/implement-plan.md",
    "briefs/test-implementer.md",
    "briefs/validate-plan.md",
    "config.toml",
    "escalation.md",
    "metrics.txt",
    "new/handoff.yaml",
    "new/plan.yaml",
    "parity.yaml",
    "pull-request.md",
    "report.md",
    "report/charts.html",
    "report/notes.txt",
    "report/page.css",
    "report/page.html",
    "report/words.txt",
];

/// Where a project keeps templates of its own. They are known by their file's name.
const OWN_FOLDER: &str = ".exec-lead/templates";

/// Before a template's name, it means the built-in one even where the project has its own.
const BUILT_IN: &str = "built-in/";

pub fn render(name: &str, values: &impl Serialize) -> Result<String> {
    let fill = || environment()?.get_template(name)?.render(Serde(values));
    fill().cannot(format_args!("fill the template {name}"))
}

/// As [`render`], with the project's own templates among `files` in place of the built-in ones.
pub fn render_own(name: &str, values: &impl Serialize, files: &dyn Files) -> Result<String> {
    let folder = RepoPath::from_git(OWN_FOLDER);
    let paths = files.paths().iter().filter(|path| path.below(&folder).is_some());
    let own: HashMap<_, _> = paths.map(|path| (path.file_name(), path)).collect();
    let own_for = |name: &str| {
        own.get(name.rsplit('/').next()?).copied().filter(|_| !name.starts_with(BUILT_IN))
    };
    let fill = || {
        let mut templates = environment()?;
        // A misspelt value must not leave a silent hole.
        templates.set_undefined_behavior(UndefinedBehavior::SemiStrict);
        for (known, _) in TEMPLATES.iter().filter(|(known, _)| known.starts_with("briefs/")) {
            if let Some(text) = own_for(known).and_then(|path| files.text(path)) {
                templates.add_template_owned(*known, text.replace("\r\n", "\n"))?;
            }
        }
        let text = templates.get_template(name)?.render(Serde(values))?;
        if text.trim().is_empty() {
            let blank = own_for(name).map_or("briefs/brief.md", |_| name);
            return Err(Fault::new(ErrorKind::InvalidOperation, format!("{blank} gives no text")));
        }
        Ok(text)
    };
    fill().map_err(|fault| {
        let causes = std::iter::successors(Some(&fault), |&outer| outer.source()?.downcast_ref());
        let cause: &Fault = causes.last().unwrap_or(&fault);
        let name = cause.name().unwrap_or(name);
        let detail = cause.detail().map(|detail| format!(": {detail}")).unwrap_or_default();
        let file = own_for(name).map_or(name, RepoPath::as_str);
        Error::input(format!("the template cannot be filled: {}{detail}", cause.kind()))
            .at(Place::new(file, cause.line().unwrap_or(1)))
            .hint("mend it, try it with `git exec-lead brief --uncommitted`, then commit it and `refresh`")
    })
}

fn environment<'a>() -> Result<Environment<'a>, Fault> {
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
    super::amount::add_filters(&mut templates);
    templates.add_filter("text", text);
    templates.add_filter("code", code);
    templates.add_filter("yaml", yaml);
    templates.add_filter("fenced", fenced);
    templates.add_filter("short", |id: &str| id.chars().take(10).collect::<String>());
    templates.add_filter("quoted", |text: &str| toml::Value::from(text).to_string());
    Ok(templates)
}

/// Users' text with nothing in it that could end a line or drive a terminal.
pub fn one_line(text: &str) -> String {
    let is_break = |c: char| c.is_control() || c.is_whitespace();
    text.split(is_break).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// `text` on one line of at most `limit` characters.
pub fn clipped(text: &str, limit: usize) -> String {
    let line = one_line(text);
    if line.chars().count() <= limit {
        return line;
    }
    line.chars().take(limit - 1).chain(['…']).collect()
}

/// A YAML scalar that reads back as `raw`, also inside brackets.
fn yaml(raw: &str) -> String {
    let is_plain = pattern!(r"^[A-Za-z.][A-Za-z0-9_./-]*(?:[ #][A-Za-z0-9_./-]+)*$").is_match(raw);
    if is_plain && !pattern!(r"(?i)^(?:null|true|false|yes|no|on|off|\.inf|\.nan)$").is_match(raw) {
        return raw.to_owned();
    }
    let escaped = raw.chars().map(|c| match c {
        '"' | '\\' | '\n' => c.escape_default().to_string(),
        '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => {
            format!("\\u{:04x}", c as u32)
        }
        _ if c.is_control() => format!("\\u{:04x}", c as u32),
        _ => c.to_string(),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

/// Markdown that reads as `raw`, on one line and fit for a table's cell.
fn text(raw: &str) -> String {
    let chars: Vec<char> = one_line(raw).chars().collect();
    let mut escaped = String::new();
    for (index, c) in chars.iter().enumerate() {
        let is_inside_word = index > 0
            && chars[index - 1].is_alphanumeric()
            && chars.get(index + 1).is_some_and(|next| next.is_alphanumeric());
        match c {
            '<' => escaped += "&lt;",
            '&' => escaped += "&amp;",
            '_' if is_inside_word => escaped.push('_'),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '#' | '>' | '$' => {
                escaped.extend(['\\', *c])
            }
            _ => escaped.push(*c),
        }
    }
    escaped
}

/// A code span, or escaped text where a span could be broken out of.
fn code(raw: &str) -> String {
    if raw.contains(['`', '|', '<']) || raw.trim().is_empty() {
        text(raw)
    } else {
        format!("`{}`", one_line(raw))
    }
}

/// A code block whose fence is longer than any run of backticks in it.
fn fenced(raw: &str) -> String {
    let longest = raw.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(3.max(longest + 1));
    format!("{fence}\n{}\n{fence}", raw.trim_end())
}

#[cfg(test)]
mod tests {
    use pulldown_cmark::{Event, Options, Parser};

    use super::*;

    #[test]
    fn markup_in_users_text_reads_back_as_the_same_text() {
        for raw in [
            "<script>x</script>",
            "a | b",
            "[x](http://y) ![i](z)",
            "`a` *b* __c__ d_e",
            "# h &amp; \\",
        ] {
            for markdown in [text(raw), code(raw)] {
                let mut read = String::new();
                for event in
                    Parser::new_ext(&markdown, Options::all() - Options::ENABLE_SMART_PUNCTUATION)
                {
                    match event {
                        Event::Text(part) | Event::Code(part) => read += &part,
                        Event::Start(pulldown_cmark::Tag::Paragraph) | Event::End(_) => {}
                        other => panic!("{raw:?} gave {other:?}"),
                    }
                }
                assert_eq!(read, raw);
            }
        }
    }
}
