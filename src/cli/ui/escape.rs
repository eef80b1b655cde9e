//! Makes text from plans, members and suites safe to print, so that it cannot control the terminal.

/// Replaces every control character except the newline and the tab.
pub fn printable(text: &str) -> String {
    let is_safe = |c: char| !c.is_control() || matches!(c, '\n' | '\t');
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~' | b'\n')) {
        return text.to_owned();
    }
    text.replace("\r\n", "\n")
        .chars()
        .map(|c| if is_safe(c) { c } else { char::REPLACEMENT_CHARACTER })
        .collect()
}

/// A program's output without its colours. A line that the program redrew becomes several lines.
pub fn plain(output: &str) -> String {
    printable(&console::strip_ansi_codes(output).replace("\r\n", "\n").replace('\r', "\n"))
}

/// Escapes the control characters from DEL up. JSON allows them unescaped, but terminals obey some.
pub fn printable_json(json: &str) -> String {
    let mut safe = String::with_capacity(json.len());
    for c in json.chars() {
        match c {
            '\u{7f}'..='\u{9f}' => safe += &format!("\\u{:04x}", u32::from(c)),
            _ => safe.push(c),
        }
    }
    safe
}
