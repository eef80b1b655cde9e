//! The texts that pass between the lead and a forge: addresses, answers, logins, and what is posted.

pub mod address;
pub mod inert;
pub mod logins;
pub mod response;
pub mod visible;
