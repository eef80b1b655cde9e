//! Lets a test kill the program between any two of its durable writes. A release build has none of it.

use std::sync::atomic::{AtomicUsize, Ordering};

use rustix::process::{Signal, getpid, kill_process};

/// With `EXEC_LEAD_TEST_DIE_AT=N`, the process is killed as it passes its Nth point.
pub fn pass() {
    static PASSED: AtomicUsize = AtomicUsize::new(0);
    if cfg!(debug_assertions)
        && let Ok(last) = std::env::var("EXEC_LEAD_TEST_DIE_AT")
        && last.parse() == Ok(PASSED.fetch_add(1, Ordering::Relaxed) + 1)
    {
        let _ = kill_process(getpid(), Signal::KILL);
    }
}
