//! Suites that flake, die or leave old reports, where one run would give a wrong result.
