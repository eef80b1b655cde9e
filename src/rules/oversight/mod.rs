//! Rules about a whole item: its status, its gates, its appetite, and what people decide about it.

pub mod breaker;
pub mod completion;
pub mod decision;
pub mod gates;
pub mod health;
pub mod question;
pub mod remedy;
pub mod rollback;
pub mod status;
