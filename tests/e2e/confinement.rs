//! What members and suites can reach, and what they cannot.
