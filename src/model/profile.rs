//! What a task or the policy may say about how to go about the work. None of it is required.

use serde::{Deserialize, Serialize};

use super::words::words;

/// A way from a symptom to its fix, for the brief.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Trace {
    pub vector: Option<String>,
    pub signal: Option<String>,
    pub hypothesis: Option<String>,
    pub root_cause: Option<String>,
    pub fix_site: Option<String>,
    pub verify: Option<String>,
}

words! {
    Pace {
        Careful = "careful",
        Fast = "fast",
    }
}
