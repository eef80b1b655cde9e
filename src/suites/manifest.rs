//! Manifests as lists of settings, which a runner then sorts by owner.

use serde_json::Value;

use super::runner::Parts;

pub enum Share {
    Tests,
    Settings,
    Code,
    Either,
}

pub fn toml(text: &str) -> Option<Value> {
    serde_json::to_value(text.parse::<toml::Table>().ok()?).ok()
}

/// Splits a parsed manifest. `share` is given each value that is no table, with its keys.
pub fn split(manifest: Option<Value>, share: impl Fn(&[&str], &Value) -> Share) -> Parts {
    let Some(manifest) = manifest else { return Parts { garbled: true, ..Parts::default() } };
    let mut parts = Parts::default();
    let mut open = vec![(Vec::new(), &manifest)];
    while let Some((keys, value)) = open.pop() {
        if let Some(table) = value.as_object() {
            open.extend(
                table.iter().map(|(key, inner)| ([&keys[..], &[key.as_str()]].concat(), inner)),
            );
            continue;
        }
        let entry = format!("{} = {value}", keys.join("."));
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

/// An INI file as a table of sections.
pub fn ini(text: &str) -> Value {
    let mut sections = serde_json::Map::new();
    let (mut section, mut key) = (String::new(), String::new());
    for line in text.lines().filter(|line| !line.trim_start().starts_with(['#', ';'])) {
        let mut value = line.trim();
        if let Some((name, _)) = line.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            section = name.trim().to_owned();
            continue;
        } else if value.is_empty() {
            continue;
        } else if !line.starts_with(char::is_whitespace) {
            let (name, first) = line.split_once(['=', ':']).unwrap_or((line, ""));
            (key, value) = (name.trim().to_owned(), first.trim());
        }
        let entry = &mut sections.entry(&section).or_insert(Value::Null)[&key];
        *entry = format!("{} {value}", entry.as_str().unwrap_or_default()).trim().into();
    }
    sections.into()
}
