//! The dependencies between tasks: their order, their cycles, and the longest paths through them.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::time::Duration;

use petgraph::algo::{kosaraju_scc, toposort};
use petgraph::graph::{DiGraph, NodeIndex};

use crate::model::id::TaskId;
use crate::model::plan::Task;
use crate::model::time::Span;

/// The estimate of a task that states none.
pub const DEFAULT_ESTIMATE: Span = Span::minutes(10);

/// Nodes by index, each with the nodes that it waits for.
pub struct Graph {
    pub needs: Vec<Vec<usize>>,
}

impl Graph {
    /// Dependencies on unknown ids are left out.
    pub fn of_tasks(tasks: &[&Task]) -> Self {
        Self::of_needs(tasks, |_, _| true)
    }

    /// As [`Graph::of_tasks`], with only those needs of a task that `count`.
    pub fn of_needs(tasks: &[&Task], count: impl Fn(&Task, &TaskId) -> bool) -> Self {
        let index: HashMap<&TaskId, usize> =
            tasks.iter().enumerate().rev().map(|(at, task)| (&task.id, at)).collect();
        let known = |task: &&Task| {
            let needs = task.needs.iter().filter(|need| count(task, need));
            needs.filter_map(|id| index.get(id).copied()).collect()
        };
        Self { needs: tasks.iter().map(known).collect() }
    }

    fn edges(&self) -> DiGraph<(), (), usize> {
        let mut graph = DiGraph::default();
        for _ in &self.needs {
            graph.add_node(());
        }
        for (node, needs) in self.needs.iter().enumerate() {
            graph.extend_with_edges(needs.iter().map(|need| (*need, node)));
        }
        graph
    }

    /// Every node after those that it waits for. Empty if there is a cycle.
    pub fn order(&self) -> Vec<usize> {
        toposort(&self.edges(), None)
            .unwrap_or_default()
            .into_iter()
            .map(NodeIndex::index)
            .collect()
    }

    /// One cycle from each strongly connected component that has any. Each node in a cycle waits
    /// for the next, and the last for the first.
    pub fn cycles(&self) -> Vec<Vec<usize>> {
        let cycle_in = |component: Vec<NodeIndex<usize>>| {
            let members: HashSet<usize> = component.into_iter().map(NodeIndex::index).collect();
            let mut path = Vec::new();
            let mut seen = HashMap::new();
            let mut node = *members.iter().min()?;
            while !seen.contains_key(&node) {
                seen.insert(node, path.len());
                path.push(node);
                node = *self.needs[node].iter().find(|need| members.contains(need))?;
            }
            Some(path.split_off(seen[&node]))
        };
        let mut cycles: Vec<_> =
            kosaraju_scc(&self.edges()).into_iter().filter_map(cycle_in).collect();
        cycles.sort();
        cycles
    }

    /// Every node that is on a cycle with another.
    pub fn nodes_on_cycles(&self) -> HashSet<usize> {
        let components =
            kosaraju_scc(&self.edges()).into_iter().filter(|component| component.len() > 1);
        components.flatten().map(NodeIndex::index).collect()
    }

    /// For each node, the longest path from its start to the end of the plan.
    pub fn remaining(&self, length: impl Fn(usize) -> Duration) -> Vec<Duration> {
        let mut remaining = vec![Duration::ZERO; self.needs.len()];
        for node in self.order().into_iter().rev() {
            remaining[node] = remaining[node].saturating_add(length(node));
            for need in &self.needs[node] {
                remaining[*need] = remaining[*need].max(remaining[node]);
            }
        }
        remaining
    }

    /// The same graph, in which no node waits for a node that `is_bypassed`. It waits for the
    /// dependencies of that node instead.
    pub fn bypassing(&self, is_bypassed: impl Fn(usize) -> bool) -> Self {
        let mut needs = vec![Vec::new(); self.needs.len()];
        for node in self.order() {
            let reach =
                |need: &usize| if is_bypassed(*need) { needs[*need].clone() } else { vec![*need] };
            let reached: BTreeSet<usize> = self.needs[node].iter().flat_map(reach).collect();
            needs[node] = reached.into_iter().collect();
        }
        Self { needs }
    }

    /// The graph in which each of `units`, a set of this graph's nodes, has become one node.
    pub fn contracted(&self, units: &[Vec<usize>]) -> Self {
        let members = units
            .iter()
            .enumerate()
            .flat_map(|(unit, nodes)| nodes.iter().map(move |node| (*node, unit)));
        let unit_of: HashMap<usize, usize> = members.collect();
        let needs_of = |(unit, nodes): (usize, &Vec<usize>)| {
            let needed = nodes
                .iter()
                .flat_map(|node| &self.needs[*node])
                .filter_map(|need| unit_of.get(need));
            needed
                .copied()
                .filter(|other| *other != unit)
                .collect::<BTreeSet<_>>()
                .into_iter()
                .collect()
        };
        Self { needs: units.iter().enumerate().map(needs_of).collect() }
    }
}

/// Divides `tasks` into the sets that share a proof, by index and in the order of the plan. A task
/// that `stands_alone` has a proof of its own, whatever its group.
pub fn units(tasks: &[&Task], stands_alone: impl Fn(usize) -> bool) -> Vec<Vec<usize>> {
    let mut units: Vec<Vec<usize>> = Vec::new();
    let mut unit_of_group = HashMap::new();
    for (index, task) in tasks.iter().enumerate() {
        let unit = match &task.group {
            Some(group) if !stands_alone(index) => {
                *unit_of_group.entry(group).or_insert(units.len())
            }
            _ => units.len(),
        };

        match units.get_mut(unit) {
            Some(members) => members.push(index),
            None => units.push(vec![index]),
        }
    }
    units
}

#[cfg(test)]
mod tests {
    use super::*;

    fn graph(needs: &[&[usize]]) -> Graph {
        Graph { needs: needs.iter().map(|needs| needs.to_vec()).collect() }
    }

    #[test]
    fn each_component_gives_one_cycle() {
        assert_eq!(graph(&[&[2], &[0], &[1], &[0], &[4]]).cycles(), [vec![0, 2, 1], vec![4]]);
        assert!(graph(&[&[], &[0], &[0, 1]]).cycles().is_empty());
    }

    #[test]
    fn the_remaining_path_is_the_longest_one() {
        let lengths = graph(&[&[], &[0], &[0], &[1]])
            .remaining(|node| Duration::from_secs([1, 1, 5, 1][node]));
        assert_eq!(lengths, [6, 2, 5, 1].map(Duration::from_secs));
    }

    #[test]
    fn order_holds_across_a_task_that_is_passed_over() {
        assert_eq!(graph(&[&[], &[0], &[1]]).bypassing(|node| node == 1).needs[2], [0]);
    }
}
