//! What a heading says that its section is about. Most headings say nothing that is known here.

use crate::formats::pattern::pattern;
use crate::formats::plan::words;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    /// The steps or tasks, by that name.
    Steps,
    /// The changes, or the implementation.
    Changes,
    /// The approach or the order of the work. It may hold the tasks, or only sum them up.
    Approach,
    /// The design.
    Design,
    /// The files that are concerned.
    Files,
    /// The goal, the requirements, or how things are now.
    Context,
    /// Tests, which may be work to do or a way to check it.
    Tests,
    /// A checklist that does not say of what.
    Checklist,
    /// How to tell that the work is done.
    Checks,
    /// Decisions, risks, notes, and what is out of scope.
    Aside,
    /// Work that is put off.
    Later,
    /// Work that is finished.
    Done,
}

impl Topic {
    /// How much likelier it makes what stands right under it to be the tasks.
    pub fn weight(self) -> i32 {
        match self {
            Self::Steps => 5,
            Self::Changes => 4,
            Self::Approach => 2,
            _ => 0,
        }
    }

    pub fn is_work(self) -> bool {
        self.weight() > 0
    }
}

/// The first of these that a heading has a word of is its topic. So "Verification steps" are
/// checks, and "Required changes" are changes.
const TOPICS: [(&str, Topic); 13] = [
    (words::CHECKS, Topic::Checks),
    (words::ASIDE, Topic::Aside),
    (words::LATER, Topic::Later),
    (words::TESTS, Topic::Tests),
    (words::FINISHED, Topic::Done),
    (words::FILES, Topic::Files),
    (words::INTERFACES, Topic::Design),
    (words::ORDER, Topic::Approach),
    (words::STEPS, Topic::Steps),
    (words::CHANGES, Topic::Changes),
    (words::CONTEXT, Topic::Context),
    (words::APPROACH, Topic::Approach),
    (words::DESIGN, Topic::Design),
];

pub fn of(heading: &str) -> Option<Topic> {
    // What follows a colon or a bracket only explains the name.
    let mut pieces = pattern!(r"[:：(（—–]| - ").split(heading);
    let name = pieces.find(|piece| piece.contains(char::is_alphabetic))?;
    // A sentence, or a name from the code, is the title of something and not a topic.
    let is_too_long = name.split_whitespace().count() > 6 || name.chars().count() > 50;
    if is_too_long || pattern!(r"`|[a-z]\.[a-z]").is_match(name) {
        return None;
    }
    let known = TOPICS.iter().find(|(list, _)| words::has_one_of(name, list));
    let checklist = words::has_one_of(name, words::CHECKLIST).then_some(Topic::Checklist);
    known.map(|(_, topic)| *topic).or(checklist)
}

/// Whether a heading that has a topic says nothing else. "Open questions" does not, while
/// "Add input validation" may well be work.
pub fn is_only_a_topic(heading: &str) -> bool {
    let name = heading.split([':', '：', '(', '（']).next().unwrap_or_default();
    let all: Vec<&str> =
        name.split(|c: char| !c.is_alphabetic()).filter(|it| !it.is_empty()).collect();
    let is_known = |word: &str| of(word).is_some() || words::is_one_of(word, words::QUALIFIER);
    match all[..] {
        [] => false,
        [only] => only.len() <= 12 || !only.starts_with(|c| c >= '\u{3000}'),
        [first, .., last] => {
            let is_pair = name.contains(['&', '/']) || all.contains(&"and");
            TOPICS.iter().any(|(list, _)| words::is_one_of(name, list))
                || (is_known(first) && (is_known(last) || is_pair))
        }
    }
}

pub fn names_a_plan(text: &str) -> bool {
    words::has_one_of(text, words::PLAN)
}
