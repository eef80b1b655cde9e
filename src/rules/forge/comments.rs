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
use crate::model::forge::record::{OnForge, Request, Source};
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
    /// The login that opened the pull request. From a fork, the lead posts with no right to write.
    pub opener: String,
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
        let mut handled: BTreeSet<&str> = self.marks().flat_map(|mark| mark.keys).collect();
        handled.extend(known.requests.values().flat_map(Request::comments).map(String::as_str));
        let mut asked = Vec::new();
        for thread in self.standing_threads() {
            let is_new = |comment: &&Comment| {
                !handled.contains(comment.id.as_str())
                    && self.is_heard(&comment.author)
                    && self.may_ask(&comment.body)
            };
            let new: Vec<_> = thread.comments.iter().filter(is_new).collect();
            // A discussion has one subject, and the conversation has many.
            let at_once =
                if matches!(thread.kind, ThreadKind::Conversation) { 1 } else { usize::MAX };
            asked.extend(new.chunks(at_once).map(|comments| self.request(thread, comments)));
        }
        asked
    }

    /// Whether all the comments of `request` have been resolved, dismissed or deleted.
    pub fn has_withdrawn(&self, request: &Request) -> bool {
        let mut standing = self.standing_threads().flat_map(|thread| &thread.comments);
        request.job().is_none() && !standing.any(|it| request.comments().contains(&it.id))
    }

    pub fn thread_of(&self, request: &Request) -> Option<&Thread> {
        let has_it = |comment: &Comment| request.comments().contains(&comment.id);
        self.threads.iter().find(|thread| thread.comments.iter().any(has_it))
    }

    /// A line for each person whose comments are passed over, with the reason.
    pub fn passed_over(&self) -> BTreeSet<String> {
        let mut lines = BTreeSet::new();
        for Comment { author, body, .. } in self.standing_threads().flat_map(|it| &it.comments) {
            if self.is_heard(author) || is_bot(author, self.policy) || !self.may_ask(body) {
                continue;
            }
            let login = one_line(&author.login);
            lines.insert(match self.can_write.get(&author.login) {
                Some(Some(_)) => format!("ignored {login}, who cannot write to the repository"),
                _ => format!(
                    "ignored {login}, since the forge does not say whether they can write; if they can, list them in `writers` under [forge]"
                ),
            });
        }
        lines
    }

    /// The marks of the lead's answers. A stranger's copy of one counts for nothing.
    pub(super) fn marks(&self) -> impl Iterator<Item = Mark<'_>> {
        let comments = self.threads.iter().flat_map(|thread| &thread.comments);
        comments.filter(|it| self.is_answer(it)).filter_map(|it| marks::read(&it.body))
    }

    fn is_answer(&self, Comment { author, body, .. }: &Comment) -> bool {
        marks::read(body).is_some() && (author.login == self.opener || self.is_writer(author))
    }

    fn is_writer(&self, author: &Author) -> bool {
        let said = self.can_write.get(&author.login).copied().flatten();
        said.unwrap_or_else(|| is_among(&self.policy.writers, author))
    }

    fn is_heard(&self, author: &Author) -> bool {
        self.is_writer(author) && !is_bot(author, self.policy)
    }

    /// False for the lead's own comments, and for pleasantries. Also for one that starts with a bot's
    /// `/command`, or with the `@name` of anybody but the pull request's opener: it is meant for them.
    fn may_ask(&self, body: &str) -> bool {
        let text = visible(body).to_lowercase();
        let unquoted: Vec<_> = text.lines().filter(|line| !line.starts_with('>')).collect();
        let own = unquoted.join("\n");
        let is_for_another = pattern!(r"^\s*(?:/[a-z-]+(?:\s|$)|@([\w.-]*\w))")
            .captures(&own)
            .is_some_and(|found| {
                found.get(1).is_none_or(|name| !name.as_str().eq_ignore_ascii_case(&self.opener))
            });
        let mut words = own.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        let is_pleasantry = words.all(|word| {
            word.eq_ignore_ascii_case(&self.opener) || PLEASANTRIES.split(' ').any(|it| it == word)
        });
        !marks::is_the_leads(body) && !is_for_another && !is_pleasantry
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

    /// The request that `comments` make. There is at least one, and all are in `thread`.
    fn request(&self, thread: &Thread, comments: &[&Comment]) -> Asked {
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
        Asked {
            seed: first.id.clone(),
            source: Source::Comments(comments.iter().map(|it| it.id.clone()).collect()),
            summary: format!("{} has commented on {subject}", one_line(&first.author.login)),
            evidence: Vec::from_iter(place),
            url: first.url.clone(),
            quoted: parts.join("\n\n"),
        }
    }
}

fn quote(introduction: &str, comment: &Comment) -> String {
    let text = visible(&comment.body);
    let kept: String = text.chars().take(MOST_CHARS_OF_COMMENT).collect();
    let end = if kept.len() < text.len() { " […]" } else { "" };
    format!("{introduction}:\n{kept}{end}")
}
