//! Ids. Each is checked when it is made, so code that holds one can rely on its form.

use std::borrow::Borrow;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// The longest id. It leaves room in a 255-byte file name for the suffixes that git and the lead
/// add.
const MAX_BYTES: usize = 200;

/// Declares a string type whose values have all passed `$check`.
macro_rules! checked_text {
    ($(#[$doc:meta])* $name:ident, $check:expr) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, schemars::JsonSchema)]
        #[serde(try_from = "String")]
        pub struct $name(String);

        impl $name {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl TryFrom<String> for $name {
            type Error = String;

            fn try_from(text: String) -> Result<Self, String> {
                $check(&text).map(|()| Self(text))
            }
        }

        impl FromStr for $name {
            type Err = String;

            fn from_str(text: &str) -> Result<Self, String> {
                text.to_owned().try_into()
            }
        }

        impl Borrow<str> for $name {
            fn borrow(&self) -> &str {
                self.as_str()
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(&self.0)
            }
        }
    };
}

checked_text!(
    /// Names an item. It is one component of a ref name and of a path.
    ItemId, ref_component
);
checked_text!(
    /// Names a task. It is one component of a ref name and of a path.
    TaskId, ref_component
);
checked_text!(
    /// Names a proof: its first task's id, with a suffix if that task has had a proof before.
    ProofId, one_line
);
checked_text!(
    /// Names a requirement, as its source does (`R1`, `Requirement 1.2`).
    RequirementId, one_line
);
checked_text!(
    /// The full id of a git object.
    Oid, hexadecimal
);

impl TaskId {
    /// `text` if that is a valid id, or else a valid id made from it. This is for names that other
    /// tools chose.
    pub fn like(text: &str) -> Self {
        text.parse().unwrap_or_else(|_| {
            let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
            let joined = words.collect::<Vec<_>>().join("-");
            joined.parse().unwrap_or_else(|_| Self(format!("task-{:.8}", digest([text]))))
        })
    }
}

impl ProofId {
    /// The id of the `nth` proof, counted from 1, whose first task is `task`.
    pub fn of(task: &TaskId, nth: usize) -> Self {
        Self(if nth > 1 { format!("{task}+{nth}") } else { task.0.clone() })
    }
}

impl Oid {
    pub fn short(&self) -> &str {
        &self.0[..10]
    }
}

/// A hexadecimal digest of `parts`. Where one part ends and the next begins counts too.
pub fn digest<P: AsRef<[u8]>>(parts: impl IntoIterator<Item = P>) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.as_ref().len() as u64).to_le_bytes());
        hasher.update(part);
    }
    hasher.finalize()[..16].iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Checks the rules of `git check-ref-format` for one component. It also refuses a leading dash.
fn ref_component(text: &str) -> Result<(), String> {
    // Every command checks each id of a plan several times, and most are as plain as this.
    let is_plain = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
        && text.starts_with(|first| first != '-');
    if is_plain && text.len() <= MAX_BYTES {
        return Ok(());
    }
    let forbidden = |c: &char| c.is_control() || c.is_whitespace() || "~^:?*[\\/".contains(*c);
    let fault = if text.is_empty() || text == "@" {
        "it says nothing".to_owned()
    } else if text.len() > MAX_BYTES {
        format!("it is longer than {MAX_BYTES} bytes")
    } else if let Some(c) = text.chars().find(forbidden) {
        format!("it contains {c:?}")
    } else if let Some(run) = ["..", "@{"].into_iter().find(|run| text.contains(run)) {
        format!("it contains `{run}`")
    } else if text.starts_with(['.', '-']) {
        "it starts with a dot or a dash".to_owned()
    } else if text.ends_with('.') || text.ends_with(".lock") {
        "it ends with a dot or `.lock`".to_owned()
    } else {
        return Ok(());
    };
    Err(format!(
        "the id {text:?} is no valid git ref name: {fault}; use letters, digits, `-`, `_` and single dots"
    ))
}

fn one_line(text: &str) -> Result<(), String> {
    if text.trim().is_empty() || text.contains(char::is_control) {
        return Err(format!("the id {text:?} must be one line of text, such as `R1`"));
    }
    Ok(())
}

fn hexadecimal(text: &str) -> Result<(), String> {
    if matches!(text.len(), 40 | 64) && text.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return Ok(());
    }
    Err(format!("{text:?} is no git object id"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_are_what_git_takes_as_one_ref_component() {
        for good in ["slugs", "1.10", "no", "T004a", "größe", "a@b"] {
            assert!(good.parse::<ItemId>().is_ok(), "{good}");
            assert!(git2::Reference::is_valid_name(&format!("refs/heads/{good}")));
        }
        for bad in ["", "a b", "a..b", "../a", "a/b", "-f", ".a", "a.", "a.lock", "a\nb", "a@{1}"] {
            assert!(bad.parse::<ItemId>().is_err(), "{bad}");
        }
    }

    #[test]
    fn a_digest_tells_where_parts_end() {
        assert_ne!(digest(["ab", "c"]), digest(["a", "bc"]));
    }
}
