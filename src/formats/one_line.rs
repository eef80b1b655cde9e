//! Fits a user's text on one line.

/// `text` with single spaces in place of its white space and control characters, so that it can
/// neither end a line nor drive a terminal.
pub fn one_line(text: &str) -> String {
    let is_printable_ascii = text.bytes().all(|byte| matches!(byte, b' '..=b'~'));
    if is_printable_ascii && !text.contains("  ") {
        return text.trim_ascii().to_owned();
    }
    let is_break = |c: char| c.is_control() || c.is_whitespace();
    let mut line = String::with_capacity(text.len());
    for word in text.split(is_break).filter(|word| !word.is_empty()) {
        if !line.is_empty() {
            line.push(' ');
        }
        line.push_str(word);
    }
    line
}

/// `text` on one line of at most `limit` characters.
pub fn clipped(text: &str, limit: usize) -> String {
    let line = one_line(text);
    if line.chars().count() <= limit {
        return line;
    }
    line.chars().take(limit - 1).chain(['…']).collect()
}
