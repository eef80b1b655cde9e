//! People change the plan and the branch under an item.

mod branch;
mod plan;
mod standing;
