//! The hooks and `check`. They read git, and execute nothing that the state or a branch supplies.

pub mod check;
mod checkout;
pub mod ci;
pub mod commits;
mod contracts;
pub mod hook;
pub mod install;
pub mod terms;
