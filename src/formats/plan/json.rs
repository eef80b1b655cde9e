//! JSON as planning tools write it: keys that vary, numbers for text, and each object's line.

use serde_json::Value;

use super::draft::{Draft, Entry};
use super::{mentions, paths};
use crate::error::{Error, Place, Result};
use crate::model::plan::Priority;

/// The key under which `parse` notes an object's line. No tool writes it.
const LINE: &str = "\0line";

/// Every value in `text`: one, or one on each line.
pub fn parse(file: &str, text: &str) -> Result<Vec<Value>> {
    let values = serde_json::Deserializer::from_str(text).into_iter();
    let mut values: Vec<Value> = values.collect::<Result<_, _>>().map_err(|fault| {
        Error::input(format!("this is not valid JSON: {fault}"))
            .at(Place::new(file, fault.line()))
            .hint("mend it there: JSON has no comments, trailing commas or conflict markers")
    })?;
    let mut lines = object_lines(text).into_iter();
    values.iter_mut().for_each(|value| note_lines(value, &mut lines));
    Ok(values)
}

/// The line of each `{` outside strings, which is the order in which objects are visited.
fn object_lines(text: &str) -> Vec<usize> {
    let (mut lines, mut line, mut is_text) = (Vec::new(), 0, false);
    let mut bytes = text.bytes();
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => drop(bytes.next()),
            b'"' => is_text = !is_text,
            b'\n' => line += 1,
            b'{' if !is_text => lines.push(line),
            _ => {}
        }
    }
    lines
}

fn note_lines(value: &mut Value, lines: &mut impl Iterator<Item = usize>) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| note_lines(item, lines)),
        Value::Object(fields) => {
            let line = lines.next();
            fields.values_mut().for_each(|field| note_lines(field, lines));
            fields.insert(LINE.to_owned(), line.into());
        }
        _ => {}
    }
}

/// Each method takes the spellings of one key, and reads the first that is there.
pub trait Json {
    fn field(&self, keys: &[&str]) -> Option<&Value>;

    fn line(&self) -> usize {
        self.field(&[LINE]).and_then(Value::as_u64).unwrap_or(0) as usize
    }

    /// A string or a number as text, and otherwise nothing.
    fn text(&self, keys: &[&str]) -> String {
        self.field(keys).and_then(scalar).unwrap_or_default()
    }

    fn list(&self, keys: &[&str]) -> &[Value] {
        match self.field(keys) {
            Some(Value::Array(items)) => items,
            other => other.map_or(&[], std::slice::from_ref),
        }
    }

    fn texts(&self, keys: &[&str]) -> Vec<String> {
        let text = |item: &Value| {
            scalar(item).or_else(|| {
                item.field(&["id", "text", "description", "criterion"]).and_then(scalar)
            })
        };
        self.list(keys).iter().filter_map(text).filter(|text| !text.is_empty()).collect()
    }
}

impl Json for Value {
    fn field(&self, keys: &[&str]) -> Option<&Value> {
        keys.iter().find_map(|key| self.get(key).filter(|value| !value.is_null()))
    }
}

fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.trim().to_owned()),
        // Some writers spell the id 12 as `12.0`.
        Value::Number(number) => Some(number.to_string().trim_end_matches(".0").to_owned()),
        Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

/// `object` as a task that waits only for what it declares. Its text is the fields named in `prose`.
pub fn entry(draft: &mut Draft, object: &Value, id: &str, prose: &[&str]) -> Entry {
    let line = object.line();
    let title = object.text(&["title", "subject", "name"]);
    let position = format!("item-{}", draft.entries.len() + 1);
    if id.is_empty() {
        draft.warn(line, format!("this task has no id, and is called {position}"));
    }
    if title.is_empty() {
        draft.warn(line, "this task has no title".to_owned());
    }
    let mut entry = draft.entry(if id.is_empty() { &position } else { id }, &title, line..line + 1);
    entry.follows = false;
    let task = &mut entry.task;
    let paragraphs: Vec<String> = prose.iter().flat_map(|key| object.texts(&[key])).collect();
    task.description = paragraphs.join("\n\n");
    task.criteria = object.texts(&["acceptanceCriteria", "acceptance_criteria", "testStrategy"]);
    let listed = object.texts(&["files"]);
    let texts = [&title].into_iter().chain(&listed).chain(&paragraphs).chain(&task.criteria);
    task.files = paths::named(texts.flat_map(|text| text.lines()));
    task.tags = object.texts(&["labels", "tags"]);
    task.priority = priority(draft, object);
    let minutes = object.text(&["estimated_minutes", "estimatedMinutes"]);
    task.estimate = minutes.parse().ok().and_then(mentions::minutes);
    entry
}

/// A number that is no priority may be a place in a queue, which its format's reader knows.
pub fn priority(draft: &mut Draft, object: &Value) -> Priority {
    let word = object.text(&["priority"]);
    let known = mentions::priority(&word);
    if known.is_none() && !word.is_empty() && word.parse::<f64>().is_err() {
        let usual = Priority::default();
        draft.warn(
            object.line(),
            format!("the priority `{word}` is unknown, and counts as {usual}"),
        );
    }
    known.unwrap_or_default()
}

/// Adds `entry`, with the commands that its criteria quote.
pub fn add(draft: &mut Draft, mut entry: Entry) {
    let task = &mut entry.task;
    task.verify = draft.commands_in(entry.lines.start, &task.criteria.join("\n"), task.mark);
    draft.add(entry);
}
