//! Which member takes an attempt.

use std::cmp::Reverse;

use crate::model::attempt::Start;
use crate::model::config::Pace;
use crate::model::item::Item;
use crate::model::member::{Agent, Member};
use crate::model::oversight::{Reaction, Symptom};
use crate::model::path::PathSet;
use crate::model::plan::Task;
use crate::model::proof::Proof;
use crate::model::role::Role;

/// A member that may take an attempt.
#[derive(Clone, Copy)]
pub struct Candidate<'a> {
    /// A named member's name. A role's own member goes by the name of the role.
    pub name: &'a str,
    pub member: &'a Member,
}

/// The members that may take `role`'s next attempt at `proof`, or at the review if that is `None`.
/// The named members that fit come first, the most specific in front, and then the role's own.
pub fn candidates<'a>(item: &'a Item, proof: Option<&Proof>, role: Role) -> Vec<Candidate<'a>> {
    let config = item.config();
    let failed_attempts = match proof {
        Some(proof) => proof.failures.get(&role).copied().unwrap_or(0),
        None => item.review.failures,
    };
    let first_attempt = |member: &Member| member.from_attempt.unwrap_or(1);
    let is_specialist = |member: &Member| !member.tags.is_empty() || !member.layers.is_empty();
    let matches_specialty = |member: &Member| {
        tasks_of(item, proof).any(|task| {
            task.tags.iter().any(|tag| member.tags.contains(tag))
                || task.layer.as_ref().is_some_and(|layer| member.layers.contains(layer))
        })
    };
    let touches_territory = |member: &Member| {
        let territory = PathSet::of(&member.territory);
        let mut files = tasks_of(item, proof).flat_map(|task| &task.files);
        files.any(|file| territory.matches(file.as_str()))
    };
    let own = config.roles.get(&role).filter(|member| member.is_filled());
    let fits = |member: &Member| {
        let suits_tasks = if is_specialist(member) {
            matches_specialty(member)
        } else {
            // A member takes work outside its territory only if the role has no member of its own.
            member.territory.is_empty() || own.is_none() || touches_territory(member)
        };
        member.role == Some(role) && first_attempt(member) <= failed_attempts + 1 && suits_tasks
    };
    // A fallback that has no tasks of its own would otherwise take all of them.
    let is_only_fallback = |name: &String, member: &Member| {
        let mut all = config.roles.values().chain(config.members.values());
        all.any(|other| other.fallback.as_ref() == Some(name))
            && !is_specialist(member)
            && member.from_attempt.is_none()
            && member.territory.is_empty()
    };

    let named = config.members.iter().filter(|(name, it)| fits(it) && !is_only_fallback(name, it));
    let mut candidates: Vec<_> = named.map(|(name, member)| Candidate { name, member }).collect();
    candidates.sort_by_cached_key(|Candidate { member, .. }| {
        Reverse((first_attempt(member), is_specialist(member), touches_territory(member)))
    });
    if let Some(member) = own {
        candidates.push(Candidate { name: role.as_str(), member });
    }
    candidates
}

/// The best of the [`candidates`]. Each attempt that was ended for its silence passes the work on
/// to the next candidate, and after the last to the first again. If that member's provider is out,
/// the first of its fallbacks that can work takes its place.
pub fn choose<'a>(item: &'a Item, proof: Option<&Proof>, role: Role) -> Option<Candidate<'a>> {
    let is_abandoned = |reaction: &&Reaction| {
        reaction.symptom == Symptom::Abandoned
            && reaction.attempt.role == role
            && reaction.attempt.task.as_ref() == proof.map(Proof::first_task)
    };
    let abandoned = item.oversight.reactions.iter().filter(is_abandoned).count();
    let best = candidates(item, proof, role).into_iter().cycle().nth(abandoned)?;
    let members = &item.config().members;
    let with_fallbacks = std::iter::successors(Some(best), |it| {
        let (name, member) = members.get_key_value(it.member.fallback.as_ref()?)?;
        Some(Candidate { name, member })
    });
    // Two members may name each other.
    with_fallbacks.take(members.len() + 1).find(|it| !is_out(item, it.member)).or(Some(best))
}

/// Whether `member` cannot work now, because of its provider.
pub fn is_out(item: &Item, member: &Member) -> bool {
    let mut outages = item.oversight.outages.iter();
    outages.any(|outage| member.provider().as_ref() == Some(&outage.provider))
}

/// The configured member that took an attempt. `None` if a person claimed it, or if the policy no
/// longer has such a member.
pub fn member_of<'a>(item: &'a Item, start: &Start) -> Option<&'a Member> {
    if start.claim.is_some() {
        return None;
    }
    let config = item.config();
    config.members.get(&start.member).or(config.roles.get(&start.id.role))
}

/// The agent that took an attempt, if an agent did.
pub fn agent(item: &Item, start: &Start) -> Option<Agent> {
    member_of(item, start)?.agent
}

/// Who took an attempt, in words for people: `Ada (by hand)`, `web (gemini)`, `claude opus`.
pub fn who(item: &Item, start: &Start) -> String {
    let Some(member) = member_of(item, start) else { return format!("{} (by hand)", start.member) };
    let program = member.agent.and(member.program()).map(|agent| match &member.model {
        Some(model) => format!("{agent} {model}"),
        None => agent.to_owned(),
    });
    let is_named = start.member != start.id.role.as_str();
    match program {
        Some(program) if is_named => format!("{} ({program})", start.member),
        Some(program) => program,
        None if is_named => start.member.clone(),
        None => "the role's command".to_owned(),
    }
}

/// The pace that the policy sets for a layer of `proof`'s tasks or, failing that, for the role.
pub fn pace(item: &Item, proof: Option<&Proof>, role: Role) -> Option<Pace> {
    let layers = tasks_of(item, proof).filter_map(|task| task.layer.as_deref());
    layers.chain([role.as_str()]).find_map(|name| item.config().pace.get(name)).copied()
}

/// The tasks that an attempt is at. The review, which has no proof, has none.
fn tasks_of<'a>(item: &'a Item, proof: Option<&'a Proof>) -> impl Iterator<Item = &'a Task> {
    proof.into_iter().flat_map(|proof| item.tasks_of(proof))
}
