//! The operating system: processes, locks, files and the clock.

pub mod background;
pub mod bounded_log;
pub mod clock;
pub mod command_line;
pub mod confine;
pub mod descendants;
pub mod disk;
pub mod failpoint;
pub mod files;
pub mod lock;
pub mod notice;
pub mod plan_folder;
pub mod process;
pub mod read_tracker;
pub mod stop;
pub mod supervisor;
pub mod text;
pub mod virtual_environment;
pub mod wait;
pub mod wakeup;
