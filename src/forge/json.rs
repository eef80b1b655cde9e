//! Reads the JSON of a forge, which has `null` for any text or list that is empty.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

use crate::error::{Error, Result};

pub fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The number under `key`, without which the answer is of no use.
pub fn number(object: &Value, key: &str) -> Result<u64> {
    let missing = || Error::environment(format!("the forge's answer has no number `{key}`"));
    object[key].as_u64().ok_or_else(missing)
}

/// `FILE:LINE`, or `FILE` if none of `lines` is one.
pub fn place(file: &Value, lines: [&Value; 2]) -> Option<String> {
    let file = file.as_str()?;
    Some(match lines.iter().filter_map(|line| line.as_u64()).find(|line| *line > 0) {
        Some(line) => format!("{file}:{line}"),
        None => file.to_owned(),
    })
}

/// `text` as one part of a path, or as a value in a query.
pub fn encoded(text: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
    utf8_percent_encode(text, RESERVED).to_string()
}
