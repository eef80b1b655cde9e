//! What can be wrong with the change of one file.

pub enum Breach {
    /// The text completes the sentence "the role may not …".
    Rule(String),
    /// The change gives the file a syntax error, so its tests cannot be told from its code.
    Garbled,
    /// The implementer changes test settings. That is a breach only if the proof needs the change.
    Settings,
}

pub fn forbidden(text: impl Into<String>) -> Option<Breach> {
    Some(Breach::Rule(text.into()))
}
