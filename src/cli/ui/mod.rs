//! What the commands print.

// Writing to the terminal.
pub mod escape;
pub mod events;
pub mod output;
pub mod screen;
pub mod table;

// Showing a run while it lasts.
pub mod board;
pub mod follow;
pub mod progress;

// Text that several commands print.
pub mod claim;
pub mod decision;
pub mod defect;
pub mod findings;
pub mod help;
pub mod intake;
pub mod overview;
pub mod plan;
pub mod status;
pub mod stop;
