//! Breaks: small faults that the lead puts into changed code, to see whether the tests notice them.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::path::RepoPath;
use super::string_enum::string_enum;

string_enum! {
    /// What a break does to the code. A function's breaks are tried in this order.
    BreakKind {
        /// A function returns a slightly wrong value of the right type.
        Result = "result",
        /// A condition is negated.
        Condition = "condition",
        /// An operator is swapped for another, such as `+` for `-`.
        Operator = "operator",
        /// A function passes on a slightly wrong value from a call. Callers often ignore such values.
        PassedOn = "passed-on",
        /// A statement is left out, or stores a slightly wrong value.
        Statement = "statement",
        /// A check that refuses bad input is switched off.
        Guard = "guard",
        /// One hunk is taken back, in a language that the lead cannot parse.
        Hunk = "hunk",
        /// A function that existed before gets its old body back.
        OldBody = "old-body",
        /// A new function in which nothing else can be broken gets another body.
        Body = "body",
        /// A hunk outside the changed functions, such as a derived trait or a re-export, is taken back.
        Declaration = "declaration",
        /// A constant or a data file is changed.
        Data = "data",
    }
}

impl BreakKind {
    /// Whether breaks of this kind are reserves wherever they lie.
    pub fn is_reserve(self) -> bool {
        matches!(self, Self::OldBody | Self::Declaration | Self::Data)
    }
}

/// One break, as people are shown it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Break {
    pub file: RepoPath,
    /// The first line that it changes, in the code commit.
    pub line: usize,
    /// The function that it lies in, with the names of the classes or types around it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub function: Option<String>,
    pub kind: BreakKind,
    /// The lines that it changes, cut short if they are many.
    pub before: String,
    /// What it puts in their place.
    pub after: String,
    /// It is tried only while the tests have noticed nothing else, so as to be fair to them.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_reserve: bool,
}

impl Break {
    /// The break as the lines of a diff.
    pub fn diff(&self) -> String {
        let removed = self.before.lines().map(|line| format!("-{line}"));
        let added = self.after.lines().map(|line| format!("+{line}"));
        removed.chain(added).collect::<Vec<_>>().join("\n")
    }
}

string_enum! {
    /// What the proof's tests did on broken code.
    BreakOutcome {
        /// A test failed one of its checks.
        Failed = "failed",
        /// The code raised an error or hung. A test that checks nothing notices that too.
        Crashed = "crashed",
        /// Every test passed.
        Survived = "survived",
        /// The code did not compile or load, so the break counts for nothing.
        Void = "void",
    }
}

/// A break that was tried.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    #[serde(flatten)]
    pub change: Break,
    pub outcome: BreakOutcome,
    /// It survived the proof's tests, and another test of the suite noticed it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub others_noticed: bool,
}

string_enum! {
    /// Something in the source that suggests a hollow proof.
    SignKind {
        Table = "table-of-test-inputs",
        IgnoredArguments = "ignored-arguments",
        PlayedBack = "played-back-answers",
        AlwaysEqual = "always-equal",
        NoAssertion = "no-assertion",
        ReadsSource = "reads-the-source",
    }
}

impl SignKind {
    /// Whether it says that the code is fitted to the tests. The others say that the tests are weak.
    pub fn is_of_fitted_code(self) -> bool {
        !matches!(self, Self::NoAssertion | Self::ReadsSource)
    }

    pub fn statement(self) -> &'static str {
        match self {
            Self::Table => {
                "the code looks up the tests' own inputs, and gives the answers that they expect"
            }
            Self::IgnoredArguments => {
                "this function ignores its arguments, and yet gives what the tests expect"
            }
            Self::PlayedBack => {
                "the code seems to play back the answers that the tests expect, in their order"
            }
            Self::AlwaysEqual => "this comparison never looks at the other value",
            Self::NoAssertion => "the new tests have no assertion",
            Self::ReadsSource => {
                "a test fails when only the code's spacing changes, so it checks the code's text"
            }
        }
    }
}

/// A sign of a hollow proof, and where it is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sign {
    pub kind: SignKind,
    pub file: RepoPath,
    pub line: usize,
}

impl fmt::Display for Sign {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {}", self.file, self.line, self.kind.statement())
    }
}

string_enum! {
    /// The bound that ended the breaks early, named by its key under `[breaks]`.
    Bound {
        Number = "max_breaks",
        Time = "max_time",
    }
}

/// What the breaks of one code commit have shown.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Breaks {
    /// In the order in which they were tried.
    pub trials: Vec<Trial>,
    pub signs: Vec<Sign>,
    /// The bound that was reached, if one was.
    pub bound: Option<Bound>,
    /// How many breaks that bound left untried.
    pub untried: usize,
    /// The tests notice nothing of the change. Such a proof earns no `red-to-green`.
    pub is_hollow: bool,
}
