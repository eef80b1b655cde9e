//! What one start of an agent reported about itself, and whether its environment was at fault.

use crate::formats::pattern::pattern;
use crate::model::member::Usage;
use crate::model::time::Moment;

#[derive(Debug, Default)]
pub struct Transcript {
    /// What this start used.
    pub(super) usage: Usage,
    /// What the whole session has used, for a program that counts on from its earlier starts.
    pub(super) session_usage: Usage,
    /// The id by which the program can resume the session.
    pub session: Option<String>,
    /// Whether the model answered at least once.
    pub(super) has_answered: bool,
    /// Whether the program has reported the end of its work, so that all it has left to do is exit.
    pub has_ended: bool,
    /// Whether the last news is the result of a tool and no other runs, so that it is the model's turn.
    pub awaits_model: bool,
    /// The error on which the program gave up, or which it was still retrying when it ended.
    pub(super) error: Option<AgentError>,
    /// When the program's events say that a limit ends.
    pub reset: Option<Moment>,
    /// The shell commands that the agent asked to run and was not allowed to.
    pub refused: Vec<String>,
}

#[derive(Debug, Default)]
pub(super) struct AgentError {
    /// The HTTP status of the provider's answer, if it is known.
    pub status: Option<u64>,
    pub message: String,
    /// Whether the event is of the kind by which the program reports a failed request to its model.
    pub is_of_request: bool,
}

impl AgentError {
    pub fn of_request(status: Option<u64>, message: String) -> Self {
        Self { status, message, is_of_request: true }
    }
}

/// A fault of the environment, and not of the agent's work.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trouble {
    /// The agent is not logged in, or its key is refused.
    Login,
    /// A limit, or a provider that is overloaded or out of reach. Waiting may mend it.
    Busy,
    /// The program ended before any model answered, for example on an unknown model or argument.
    Unstarted,
}

impl Transcript {
    /// What this start used. `earlier` is what the session's earlier starts have been charged.
    pub fn usage(&self, earlier: Usage) -> Usage {
        // A program that was killed may have lost its count, and then starts again from nothing.
        let tokens = |total: u64| total.checked_sub(earlier.tokens.unwrap_or(0)).unwrap_or(total);
        let cost = |total: f64| total - earlier.cost.filter(|it| *it <= total).unwrap_or(0.0);
        Usage {
            tokens: self.session_usage.tokens.map(tokens).or(self.usage.tokens),
            cost: self.session_usage.cost.map(cost).or(self.usage.cost),
        }
    }

    /// Records a request that the lead has seen fail, and that the program has not reported.
    pub fn fail_request(&mut self, message: String) {
        self.error = Some(AgentError::of_request(None, message));
    }

    pub fn has_failed(&self) -> bool {
        self.error.is_some()
    }

    /// The environment's fault, if there is one, with the program's own message. Only the program's
    /// errors are looked at, never the text of a model or a tool.
    ///
    /// A failed request is the provider's trouble whatever its words, unless it shows that the login
    /// or the request itself was wrong.
    pub fn trouble(&self) -> Option<(Trouble, &str)> {
        let AgentError { status, message, is_of_request } = self.error.as_ref()?;
        let login = pattern!(
            r"(?i)unauthori[sz]ed|authenticat|not logged in|(log|sign) ?in again|api[ _]key|credit balance|environment variable"
        );
        // Some programs give no status for these.
        let wrong_request = pattern!(r"(?i)context (window|length)|too long|flagged|usage polic");
        let is_wrong = matches!(status, Some(400..500)) || wrong_request.is_match(message);
        let trouble = if self.reset.is_some() || matches!(status, Some(408 | 429 | 500..)) {
            Trouble::Busy
        } else if matches!(status, Some(401..=403)) || login.is_match(message) {
            Trouble::Login
        } else if *is_of_request && !is_wrong {
            Trouble::Busy
        } else if !self.has_answered {
            Trouble::Unstarted
        } else {
            return None;
        };
        Some((trouble, message))
    }
}
