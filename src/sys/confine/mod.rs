//! Has the system hold a command to its [`Access`](crate::model::confinement::Access).
//!
//! Each system gives two functions. `lack` says why it cannot confine, if it cannot, and `spawn`
//! starts a command confined.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;

#[cfg(target_os = "linux")]
pub use linux::{lack, spawn};
#[cfg(target_os = "macos")]
pub use macos::{lack, spawn};
