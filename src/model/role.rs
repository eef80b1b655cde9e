//! The three roles that a member can fill.

use super::words::words;

words! {
    Role {
        Test = "test-implementer",
        Implement = "implement-plan",
        Validate = "validate-plan",
    }
}
