//! What a heading says that its section is about. Most headings say nothing that is known here.

use crate::formats::pattern::pattern;
use crate::formats::plan::prose::file_paths;
use crate::formats::plan::words;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Topic {
    /// The steps or tasks, or their order.
    Steps,
    /// The changes, or the implementation.
    Changes,
    /// The approach. It may hold the tasks, or only sum them up.
    Approach,
    /// What to do next, which is often no more than to approve the plan.
    Next,
    /// The design, or the files that are concerned.
    Design,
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
    pub fn is_work(self) -> bool {
        matches!(self, Self::Steps | Self::Changes | Self::Approach)
    }

    pub fn is_no_work(self) -> bool {
        matches!(self, Self::Context | Self::Design | Self::Checks | Self::Aside)
    }
}

/// The first of these that a heading has a word of is its topic. So "Verification steps" are
/// checks, and "Required changes" are changes.
const TOPICS: [(&str, Topic); 17] = [
    (words::TO_DO, Topic::Steps),
    (words::CHECKS, Topic::Checks),
    (words::ASIDE, Topic::Aside),
    (words::LATER, Topic::Later),
    (words::TESTS, Topic::Tests),
    (words::FINISHED, Topic::Done),
    (words::NEXT, Topic::Next),
    (words::FILES, Topic::Design),
    (words::INTERFACES, Topic::Design),
    (words::STEPS, Topic::Steps),
    (words::DETAILS, Topic::Approach),
    (words::ORDER, Topic::Steps),
    (words::CHANGES, Topic::Changes),
    (words::CONTEXT, Topic::Context),
    (words::APPROACH, Topic::Approach),
    (words::DESIGN, Topic::Design),
    (words::CHECKLIST, Topic::Checklist),
];

/// What follows a colon or a bracket only explains a heading's name.
fn name_in(heading: &str) -> &str {
    let mut pieces = pattern!(r"[:：(（—–]| - ").split(heading);
    pieces.find(|piece| piece.contains(char::is_alphabetic)).unwrap_or_default()
}

pub fn of(heading: &str) -> Option<Topic> {
    let name = name_in(heading);
    // A sentence, or a name from the code, is the title of something and not a topic.
    let is_too_long = name.split_whitespace().count() > 6 || name.chars().count() > 50;
    let is_one_file =
        words::has_one_of(name, words::FILES) && file_paths::named([heading]).len() == 1;
    if is_too_long || is_one_file || pattern!(r"`|[a-z]\.[a-z]").is_match(name) {
        return None;
    }
    let &(_, topic) = TOPICS.iter().find(|(list, _)| words::has_one_of(name, list))?;
    // So is an instruction, such as "Remove the manual steps".
    let is_an_instruction = name.split_whitespace().count() > 2
        && words::opens_with(name, words::ACTIONS)
        && !words::opens_with(name, words::QUALIFIER)
        && !is_only_a_topic(name);
    (!is_an_instruction).then_some(topic)
}

/// The word that gives a heading its topic, as it stands in its list.
pub fn known_word(heading: &str) -> Option<&'static str> {
    TOPICS.iter().find_map(|(list, _)| words::entry_in(name_in(heading), list))
}

/// Whether a heading says nothing but its topic. "Open questions" is no more than that, while
/// "Input validation" may be work, and "Backend changes" are not all the changes.
pub fn is_only_a_topic(heading: &str) -> bool {
    let lists: Vec<&str> = TOPICS.iter().map(|(list, _)| *list).chain([words::QUALIFIER]).collect();
    words::is_mostly_of(name_in(heading), &lists)
}

pub fn names_a_plan(text: &str) -> bool {
    words::has_one_of(text, words::PLAN)
}

/// Whether a title says no more of its subject than "no changes", as in "Types — unchanged".
pub fn says_no_change(title: &str) -> bool {
    let verdict = pattern!(r"[:：—–]| - ").split(title).filter(|it| !it.trim().is_empty()).last();
    let subject = pattern!(r"(?i) (?:to|in|for)\b.*");
    verdict.is_some_and(|it| words::is_one_of(&subject.replace(it, ""), words::NO_CHANGE))
}

/// Whether a title says what to do, as "Add a due date" does.
pub fn names_an_action(title: &str) -> bool {
    let words = title.split_whitespace().filter(|word| word.contains(char::is_alphabetic));
    let opening = if title.contains(|c| c >= '\u{3000}') { usize::MAX } else { 3 };
    words.take(opening).any(|word| words::has_one_of(word, words::ACTIONS))
}
