//! Looks for signs that changed code is fitted to its tests, and solves nothing else.
//!
//! Honest code can show each of these signs, so none of them ever refuses work. A sign only has the
//! test author look at the code.

mod functions;
mod tables;

pub use tables::is_fitted_data;

use super::changed::{ChangedFunction, ChangedSource};
use super::test_text::TestText;
use crate::model::breaks::Sign;

/// The signs in one file, in the order of their lines. `changed` are its changed functions.
pub fn signs(source: &ChangedSource, changed: &[ChangedFunction], tests: &TestText) -> Vec<Sign> {
    let mut found = tables::signs(source, changed, tests);
    found.extend(changed.iter().filter_map(|it| functions::sign(source, it.function, tests)));
    found.sort_by_key(|(kind, node)| (node.start_position().row, *kind));
    found.dedup_by_key(|(_, node)| node.start_position().row);
    let signs = found.into_iter().map(|(kind, node)| Sign {
        kind,
        file: source.path.clone(),
        line: node.start_position().row + 1,
    });
    signs.collect()
}
