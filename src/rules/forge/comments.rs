//! Decides which comments on a pull request ask for a change.
//!
//! The lead calls no model, so it sets aside only what plainly asks for nothing. Whether the rest
//! is a request or a question is for the members to say.

use std::collections::{BTreeMap, BTreeSet};

use super::marks::{self, Mark};
use super::requests::Asked;
use crate::formats::forge::visible::visible;
use crate::formats::one_line::one_line;
use crate::formats::pattern::pattern;
use crate::model::forge::record::{OnForge, Outcome, Request, Source};
use crate::model::forge::{Author, Comment, ForgePolicy, ReviewVerdict, Thread, ThreadKind};

/// How many of the comments before a request are quoted with it.
const MOST_EARLIER: usize = 6;
const MOST_CHARS_OF_COMMENT: usize = 8000;

/// A comment of only these words is praise, thanks or assent.
const PLEASANTRIES: &str = "1 a agreed all approved awesome catch cheers cool done excellent fine \
    fixed fixing for good got great is it job lgtm looking looks lot makes many me much nice now ok \
    okay perfect s sense sgtm ship so sounds tada thank thanks that this thumbsup thx to ty very well \
    work works you";

/// All that people have written on a pull request, and who they are.
pub struct Review<'a> {
    pub threads: Vec<Thread>,
    /// Whether each login can write to the repository. `None` if the forge does not say.
    pub can_write: BTreeMap<String, Option<bool>>,
    /// The login with which the lead posts. From a fork, it has no right to write.
    pub own_login: String,
    pub policy: &'a ForgePolicy,
}

/// Bots are not listened to, so nobody needs to ask what they may do.
pub fn is_bot(author: &Author, policy: &ForgePolicy) -> bool {
    let name = pattern!(r"(?i)\[bot\]$|[-_]bot$|^(?:project|group)_\d+_bot|^service_account_");
    author.is_bot || name.is_match(&author.login) || is_among(&policy.ignore, author)
}

fn is_among(logins: &[String], author: &Author) -> bool {
    logins.iter().any(|login| login.eq_ignore_ascii_case(&author.login))
}

impl Review<'_> {
    /// The requests that neither `known` nor an answer on the forge has dealt with.
    pub fn new_requests(&self, known: &OnForge) -> Vec<Asked> {
        let is_final = |mark: &Mark| mark.outcome != Outcome::Stuck;
        let mut handled: BTreeSet<&str> =
            self.marks().filter(is_final).flat_map(|mark| mark.keys).collect();
        for request in known.requests.values() {
            let is_reopened =
                known.has_answered(request, Outcome::Withdrawn) && !self.has_withdrawn(request);
            if !is_reopened {
                handled.extend(request.comments().iter().map(String::as_str));
            }
        }
        let mut groups: Vec<Group> = Vec::new();
        for thread in self.standing_threads() {
            let is_new = |comment: &&Comment| {
                !handled.contains(comment.id.as_str())
                    && self.is_heard(&comment.author)
                    && self.may_ask(&comment.body)
                    && !self.is_for_another(thread, comment)
            };
            let new: Vec<_> = thread.comments.iter().filter(is_new).collect();
            match thread.kind {
                // A discussion has one subject, and the conversation has many.
                ThreadKind::Conversation => {
                    groups.extend(new.into_iter().map(|it| (thread, vec![it])))
                }
                _ if new.is_empty() => {}
                _ => groups.push((thread, new)),
            }
        }
        let requests = with_summaries_joined(groups).into_iter();
        requests.map(|(thread, comments)| self.request(thread, &comments, known)).collect()
    }

    /// Whether the comment that starts `request` has been resolved, dismissed or deleted.
    pub fn has_withdrawn(&self, request: &Request) -> bool {
        let mut standing = self.standing_threads().flat_map(|thread| &thread.comments);
        request.job().is_none() && !standing.any(|it| request.comments().first() == Some(&it.id))
    }

    pub fn thread_of(&self, request: &Request) -> Option<&Thread> {
        let has_it = |comment: &Comment| request.comments().first() == Some(&comment.id);
        self.threads.iter().find(|thread| thread.comments.iter().any(has_it))
    }

    /// A line for each person and each comment that is passed over, with the reason.
    pub fn passed_over(&self) -> BTreeSet<String> {
        let mut lines = BTreeSet::new();
        for thread in self.standing_threads() {
            for comment in &thread.comments {
                let author = &comment.author;
                if is_bot(author, self.policy) || !self.may_ask(&comment.body) {
                    continue;
                }
                let login = one_line(&author.login);
                if !self.is_writer(author) {
                    lines.insert(match self.can_write.get(&author.login) {
                        Some(Some(_)) => format!("ignored {login}, who cannot write to the repository"),
                        _ => format!(
                            "ignored {login}, since the forge does not say whether they can write; if they can, list them in `writers` under [forge]"
                        ),
                    });
                } else if self.is_for_another(thread, comment) {
                    lines.insert(format!(
                        "ignored {}, which seems meant for somebody else",
                        one_line(&comment.url)
                    ));
                }
            }
        }
        lines
    }

    /// The marks of the lead's answers. A stranger's copy of one counts for nothing.
    pub(super) fn marks(&self) -> impl Iterator<Item = Mark<'_>> {
        let comments = self.threads.iter().flat_map(|thread| &thread.comments);
        comments.filter(|it| self.is_answer(it)).filter_map(|it| marks::read(&it.body))
    }

    fn is_answer(&self, Comment { author, body, .. }: &Comment) -> bool {
        marks::read(body).is_some() && (author.login == self.own_login || self.is_writer(author))
    }

    fn is_writer(&self, author: &Author) -> bool {
        let said = self.can_write.get(&author.login).copied().flatten();
        said.unwrap_or_else(|| is_among(&self.policy.writers, author))
    }

    fn is_heard(&self, author: &Author) -> bool {
        self.is_writer(author) && !is_bot(author, self.policy)
    }

    /// False for the lead's own comments, and for pleasantries.
    fn may_ask(&self, body: &str) -> bool {
        let own = own_words(body);
        let mut words = own.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        let is_pleasant = |word: &str| {
            word.eq_ignore_ascii_case(&self.own_login)
                || PLEASANTRIES.split(' ').any(|it| it == word)
        };
        let is_pleasantry = words.all(is_pleasant) && !own.contains('?') && !own.contains("-1");
        !marks::is_the_leads(body) && !is_pleasantry
    }

    /// Whether `comment` is a bot's `/command`, or starts with the `@name` of somebody else than the
    /// user. At the start of a discussion, that is more likely a path or a decorator.
    fn is_for_another(&self, thread: &Thread, comment: &Comment) -> bool {
        if matches!(thread.kind, ThreadKind::Discussion { .. })
            && thread.comments[0].id == comment.id
        {
            return false;
        }
        let own = own_words(&comment.body);
        let name = pattern!(r"^@([\w.-]*\w)").captures(&own);
        name.is_some_and(|found| !found[1].eq_ignore_ascii_case(&self.own_login))
            || pattern!(r"^/[a-z-]+(?: \S+)?$").is_match(&own)
    }

    /// The threads that nobody has resolved, dismissed, or followed with an approval.
    fn standing_threads(&self) -> impl Iterator<Item = &Thread> {
        let reviewer = |thread: &Thread| thread.comments.first().map(|it| it.author.login.clone());
        let stands = move |(at, thread): &(usize, &Thread)| match thread.kind {
            ThreadKind::Conversation => true,
            ThreadKind::Discussion { is_resolved, .. } => !is_resolved,
            ThreadKind::Review(ReviewVerdict::Approved | ReviewVerdict::Dismissed) => false,
            ThreadKind::Review(_) => !self.threads[*at..].iter().any(|later| {
                matches!(later.kind, ThreadKind::Review(ReviewVerdict::Approved))
                    && reviewer(later) == reviewer(thread)
            }),
        };
        self.threads.iter().enumerate().filter(stands).map(|(_, thread)| thread)
    }

    /// The request that `comments` make. There is at least one, and the first is in `thread`.
    fn request(&self, thread: &Thread, comments: &[&Comment], known: &OnForge) -> Asked {
        let first = comments[0];
        let place = match &thread.kind {
            ThreadKind::Discussion { place, .. } => place.as_deref().map(one_line),
            _ => None,
        };
        let start = thread.comments.iter().position(|it| it.id == first.id).unwrap_or(0);
        let mut parts = Vec::new();
        for earlier in &thread.comments[start.saturating_sub(MOST_EARLIER)..start] {
            if self.is_answer(earlier) {
                parts.push(quote("Earlier, the lead answered", earlier));
            } else if self.is_heard(&earlier.author) && !marks::is_the_leads(&earlier.body) {
                parts.push(quote(&format!("Earlier, {} wrote", earlier.author.login), earlier));
            }
        }
        parts.extend(comments.iter().map(|it| quote(&format!("{} writes", it.author.login), it)));
        let subject = place.as_deref().unwrap_or("the pull request");
        // A thread that is reopened needs a new defect.
        let earlier_requests =
            known.requests.values().filter(|it| it.comments().contains(&first.id));
        Asked {
            seed: first.id.clone() + &"+".repeat(earlier_requests.count()),
            source: Source::Comments(comments.iter().map(|it| it.id.clone()).collect()),
            summary: format!("{} has commented on {subject}", one_line(&first.author.login)),
            evidence: Vec::from_iter(place),
            url: first.url.clone(),
            quoted: parts.join("\n\n"),
        }
    }
}

/// The comments that make one request, and the thread of the first.
type Group<'a> = (&'a Thread, Vec<&'a Comment>);

/// A review's summary mostly points at its comments on the code. So it goes with the first of those,
/// and is a request by itself only if there is none.
fn with_summaries_joined(groups: Vec<Group>) -> Vec<Group> {
    let (summaries, mut joined): (Vec<Group>, Vec<Group>) =
        groups.into_iter().partition(|(thread, _)| matches!(thread.kind, ThreadKind::Review(_)));
    for (thread, summary) in summaries {
        let is_in_it = |comment: &&Comment| comment.review.as_ref() == Some(&summary[0].id);
        match joined.iter_mut().find(|(_, comments)| comments.iter().any(is_in_it)) {
            Some((_, comments)) => comments.extend(summary),
            None => joined.push((thread, summary)),
        }
    }
    joined
}

/// What a comment says apart from its quotations, in lower case.
fn own_words(body: &str) -> String {
    let text = visible(body).to_lowercase();
    let unquoted: Vec<_> = text.lines().filter(|line| !line.starts_with('>')).collect();
    unquoted.join("\n").trim().to_owned()
}

fn quote(introduction: &str, comment: &Comment) -> String {
    let text = visible(&comment.body);
    let kept: String = text.chars().take(MOST_CHARS_OF_COMMENT).collect();
    let end = if kept.len() < text.len() { " […]" } else { "" };
    format!("{introduction}:\n{kept}{end}")
}
