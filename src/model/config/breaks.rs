//! The policy's bounds on the breaks of changed lines.

use serde::{Deserialize, Serialize};

use crate::model::time::Span;

/// `[breaks]`: how much the lead may spend on breaking one proof's code.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct BreakBounds {
    /// How many breaks are tried. While the tests have noticed none, up to four times as many are.
    /// With 0, no code is broken and no test author is challenged.
    pub max_breaks: u32,
    /// No further break is started after this time.
    pub max_time: Span,
}

impl Default for BreakBounds {
    fn default() -> Self {
        Self { max_breaks: 10, max_time: Span::minutes(2) }
    }
}

impl BreakBounds {
    pub fn is_default(&self) -> bool {
        *self == Self::default()
    }
}
