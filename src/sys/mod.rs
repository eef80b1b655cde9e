//! The operating system: processes, locks, files and the clock.

pub mod ancestry;
pub mod bell;
pub mod clock;
pub mod confine;
pub mod descendants;
pub mod disk;
pub mod failpoint;
pub mod folder;
pub mod lock;
mod log;
pub mod notice;
pub mod process;
pub mod reads;
pub mod stop;
pub mod supervisor;
pub mod text;
pub mod wait;
