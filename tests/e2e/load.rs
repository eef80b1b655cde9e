//! A busy repository, and other processes beside a run.
