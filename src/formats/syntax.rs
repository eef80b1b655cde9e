//! The error for YAML or TOML that does not parse.

use crate::error::{Error, Place};

/// A no-break space comes with text from a web page, looks like a space, and is none to either
/// format. The parser stops at its line, or at the next.
pub fn fault(file: &str, text: &str, line: usize, said: &str, hint: &str) -> Error {
    let error = Error::input(said).at(Place::new(file, line)).hint(hint);
    let mut near = text.lines().zip(1..).take(line).skip(line.saturating_sub(2));
    match near.find(|(text, _)| text.contains('\u{a0}')) {
        Some((_, line)) => error.hint(format!(
            "line {line} holds a no-break space; type an ordinary space in its place"
        )),
        None => error,
    }
}

#[cfg(test)]
mod tests {
    use crate::formats::{toml, yaml::Node};

    #[test]
    fn a_no_break_space_is_named_with_its_own_line() {
        let named = "line 1 holds a no-break space; type an ordinary space in its place".to_owned();
        assert!(Node::parse("f", "a:\u{a0}1\nb: 2\n").unwrap_err().hints.contains(&named));
        assert!(toml::parse("f", "a =\u{a0}'x'\n").unwrap_err().hints.contains(&named));
        assert_eq!(Node::parse("f", "a: x\u{a0}y\nb: 1\nc: 1\nc: 2\n").unwrap_err().hints.len(), 1);
    }
}
