//! Flattens a manifest into `key = value` entries, and sorts them by who may change them.

use serde_json::Value;

use super::Parts;

/// The list of [`Parts`] that an entry goes into.
pub enum Share {
    Tests,
    Settings,
    Code,
    /// None of them, because either role may change the entry.
    Either,
}

/// Parses TOML. `None` if it has a syntax error.
pub fn toml(text: &str) -> Option<Value> {
    serde_json::to_value(text.parse::<toml::Table>().ok()?).ok()
}

/// Splits a parsed manifest, where `None` is one that did not parse. `share` is called for each
/// value that is not a table, with the keys that lead to it.
pub fn split(manifest: Option<Value>, share: impl Fn(&[&str], &Value) -> Share) -> Parts {
    let Some(manifest) = manifest else { return Parts { garbled: true, ..Parts::default() } };
    let mut parts = Parts::default();
    for (keys, value) in entries(&manifest) {
        let entry = entry(&keys, value);
        match share(&keys, value) {
            Share::Tests => parts.tests.push(entry),
            Share::Settings => parts.settings.push(entry),
            Share::Code => parts.code.push(entry),
            Share::Either => {}
        }
    }
    for list in [&mut parts.tests, &mut parts.settings, &mut parts.code] {
        list.sort();
    }
    parts
}

/// Each value that is not a table, with the keys that lead to it.
pub fn entries(manifest: &Value) -> Vec<(Vec<&str>, &Value)> {
    let mut found = Vec::new();
    let mut pending = vec![(Vec::new(), manifest)];
    while let Some((keys, value)) = pending.pop() {
        let Some(table) = value.as_object() else {
            found.push((keys, value));
            continue;
        };
        for (key, inner) in table.iter().rev() {
            pending.push(([&keys[..], &[key.as_str()]].concat(), inner));
        }
    }
    found
}

/// An entry as [`Parts`] lists it.
pub fn entry(keys: &[&str], value: &Value) -> String {
    format!("{} = {value}", keys.join("."))
}

/// Parses an INI file into a table of sections. An indented line adds a line to the value above it.
pub fn ini(text: &str) -> Value {
    let mut sections = serde_json::Map::new();
    let mut section = String::new();
    let mut key = String::new();
    for line in text.lines().filter(|line| !line.trim_start().starts_with(['#', ';'])) {
        let mut value = line.trim();
        if let Some((name, _)) = line.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            section = name.trim().to_owned();
            continue;
        } else if value.is_empty() {
            continue;
        } else if !line.starts_with(char::is_whitespace) {
            let (name, first) = line.split_once(['=', ':']).unwrap_or((line, ""));
            key = name.trim().to_owned();
            value = first.trim();
        }
        let entry = &mut sections.entry(&section).or_insert(Value::Null)[&key];
        *entry = format!("{}\n{value}", entry.as_str().unwrap_or_default()).trim().into();
    }
    sections.into()
}
