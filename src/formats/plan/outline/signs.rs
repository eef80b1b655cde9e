//! The signs that a series is a plan's tasks, or is not, and the points that each is worth.
//!
//! The points were fitted to public plans, as `docs/plans.md` describes. Two more points make a
//! series about twice as likely to be the tasks. At 0, it is as likely that no series is.

#[derive(Clone, Copy, Debug)]
pub enum Sign {
    /// Its headings count a word that is known to mean a piece of work, as in "Phase 2".
    KnownSteps,
    /// Of all headings that count some word, these take up the most lines.
    LargestSteps,
    /// Other such headings take up more than twice as many.
    MinorSteps,
    /// It is the numbered sections right under the title.
    NumberedChapters,
    /// Its headings have no numbers, and name no files.
    PlainHeadings,
    Bullets,
    Table,
    /// A column of its table is called "Task".
    TableOfTasks,
    /// It has all the checkboxes that are no checks, and the plan has no steps.
    Checklist,
    /// It has all the checkboxes that are no checks, in a file such as `TODO.md`.
    WholeTodoList,
    /// Its checkboxes stand under three headings or more.
    SpreadCheckboxes,
    /// The plan has no list or table outside it.
    OnlyList,
    /// It is a list with fewer items than the plan has steps, so it cannot stand for them.
    FewerThanSteps,
    /// It goes on under another heading.
    Joined,
    /// It has one member.
    Lone,
    /// Its first number is not 0 or 1.
    StartsLate,

    /// At least half of its members name a file.
    NamesFiles,
    /// None does, although the rest of the plan names files.
    NamesNoFile,
    /// At least half of its titles say "Add", "Remove" or the like.
    NamesActions,
    /// Most of its members have checkboxes in them.
    HoldsCheckboxes,
    /// A member is ticked or has a ticked checkbox, so this is where the author keeps track of the work.
    Ticks,
    /// A member has a series of steps in it.
    HoldsSteps,
    /// Its items only name the steps that have sections of their own.
    SumsUpSteps,
    /// The plan ticks off work in checkboxes that could stand for it, and ticks none here.
    MissesTicks,

    /// It is checkboxes that follow the work, under a heading that does not call them work.
    ClosingCheckboxes,
    /// Its checkboxes start in numbered sections and go on after them, as a closing checklist would.
    PastTheSections,
    /// It lies in one of several steps, and so is only that step's details.
    InAStep,
    /// It lies in "Backend changes", and there are "Frontend changes" too.
    InAHalf,
    /// It lies in one of several sections that are numbered or name files.
    InANumberedSection,
    /// It lies in a section of a section.
    Deep,
    /// The heading over it stands elsewhere too.
    RepeatedHeading,
    /// It ends in the first 30% of the plan.
    Early,
    /// A third of the headings at its level are about context, design, risks or checks.
    AmongChapters,
    /// A heading at its level is called "Steps", "Changes" or the like.
    BesideTheWork,
    /// Another section, next to the one that holds it, is about the work too.
    OtherWork,

    // What the heading right over it is about.
    UnderSteps,
    UnderChanges,
    UnderApproach,
    UnderNext,
    UnderChecklist,
    UnderFiles,
    UnderResults,
    /// Decisions, risks, notes or checks.
    UnderRemarks,
    UnderTitle,
    /// That heading calls it the work and says no more, unlike "Backend changes".
    HeadingSaysNoMore,
}

impl Sign {
    pub fn points(self) -> i32 {
        match self {
            Self::KnownSteps => 6,
            Self::LargestSteps => 2,
            Self::MinorSteps => -7,
            Self::NumberedChapters => -1,
            Self::PlainHeadings => -7,
            Self::Bullets => -6,
            Self::Table => -2,
            Self::TableOfTasks => 8,
            Self::Checklist => 1,
            Self::WholeTodoList => 8,
            Self::SpreadCheckboxes => 4,
            Self::OnlyList => 1,
            Self::FewerThanSteps => -6,
            Self::Joined => 8,
            Self::Lone => -5,
            Self::StartsLate => -11,
            Self::NamesFiles => 4,
            Self::NamesNoFile => -2,
            Self::NamesActions => 2,
            Self::HoldsCheckboxes => 3,
            Self::Ticks => 3,
            Self::HoldsSteps => -4,
            Self::SumsUpSteps => -8,
            Self::MissesTicks => -8,
            Self::ClosingCheckboxes => -6,
            Self::PastTheSections => -11,
            Self::InAStep => -9,
            Self::InAHalf => -5,
            Self::InANumberedSection => -2,
            Self::Deep => -5,
            Self::RepeatedHeading => -8,
            Self::Early => -3,
            Self::AmongChapters => -1,
            Self::BesideTheWork => -4,
            Self::OtherWork => -1,
            Self::UnderSteps => 10,
            Self::UnderChanges => 7,
            Self::UnderApproach => 6,
            Self::UnderNext => 4,
            Self::UnderChecklist => 2,
            Self::UnderFiles => 3,
            Self::UnderResults => 9,
            Self::UnderRemarks => -14,
            Self::UnderTitle => 6,
            Self::HeadingSaysNoMore => 5,
        }
    }
}
