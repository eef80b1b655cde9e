//! The trouble that the provider of an agent's model can have, and a run's waits.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::model::string_enum::string_enum;
use crate::model::time::Moment;

/// Why one start of an agent could not reach its model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProviderFault {
    pub cause: Cause,
    /// The agent's own words. They may quote a part of a key, so they are never stored in the state.
    pub message: String,
    /// When the provider says that it will serve again.
    pub reset: Option<Moment>,
}

string_enum! {
    Cause {
        /// The provider has said when the limit ends.
        Limit = "usage limit",
        /// The provider is overloaded, is out of reach, or refuses without saying for how long.
        Outage = "outage",
        Login = "failed login",
    }
}

/// A time in which no member of one provider is started.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outage {
    /// As [`super::Member::provider`] gives it.
    pub provider: String,
    pub cause: Cause,
    /// When it is tried again. `None` if the run has given it up.
    pub until: Option<Moment>,
}

impl fmt::Display for Outage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.provider, self.cause)?;
        match self.until {
            Some(until) => write!(f, ", until {until}"),
            None => Ok(()),
        }
    }
}

string_enum! {
    /// What a run that has nothing under way waits for. That time is not charged to the appetite.
    Awaited {
        Provider = "provider",
        /// Other items of the same run have all the slots.
        Slot = "slot",
    }
}
