//! Holds the source to its architecture: imports point down the layers, the pure layers do no I/O,
//! and no modules import each other in a circle.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use petgraph::graph::DiGraph;
use regex::Regex;

/// From the bottom up.
const LAYERS: [&str; 13] = [
    "error", "model", "formats", "suites", "rules", "views", "sys", "git", "forge", "store", "ops",
    "engine", "cli",
];
const PURE_LAYERS: [&str; 5] = ["error", "model", "formats", "rules", "views"];
const EFFECTS: [&str; 7] = [
    "std::fs",
    "std::process",
    "std::env",
    "std::thread",
    "Instant::now",
    "SystemTime::now",
    "git2::",
];

/// A module's path from the crate's root, such as `["rules", "proof", "red"]`.
type Module = Vec<String>;

#[test]
fn each_layer_imports_only_those_below_it() {
    let level = |module: &Module| {
        let found = LAYERS.iter().position(|layer| *layer == module[0]);
        found.unwrap_or_else(|| panic!("{} is no layer", module[0]))
    };
    let mut faults = Vec::new();
    for (module, imported) in imports(&sources()) {
        if level(&imported) > level(&module) {
            faults.push(format!("{} imports {}", module.join("::"), imported.join("::")));
        }
    }
    assert_eq!(faults, Vec::<String>::new());
}

#[test]
fn the_pure_layers_have_no_effects() {
    let mut faults = Vec::new();
    for (module, code) in sources() {
        if PURE_LAYERS.contains(&module[0].as_str()) {
            let paths = named_paths(&code).join(" ");
            for effect in EFFECTS.iter().filter(|it| code.contains(*it) || paths.contains(*it)) {
                faults.push(format!("{} uses {effect}", module.join("::")));
            }
        }
    }
    assert_eq!(faults, Vec::<String>::new());
}

#[test]
fn no_modules_import_each_other_in_a_circle() {
    assert_eq!(circles(&sources()), Vec::<Vec<String>>::new());
}

#[test]
fn a_circle_is_found_through_folders_and_braced_imports() {
    let sources = [
        ("rules", ""),
        ("rules::a", "use super::{b::inner::{Thing, Other}, c};"),
        ("rules::b", ""),
        ("rules::b::inner", "fn f() { crate::rules::a::g() }"),
        ("rules::c", ""),
    ];
    let sources = sources.map(|(name, code)| (split(name), code.to_owned()));
    assert_eq!(circles(&sources.into()), [["rules::a", "rules::b"]]);
}

/// The code of each module of a layer, without its comments and its tests.
fn sources() -> BTreeMap<Module, String> {
    let comment = Regex::new(r"(?m)^\s*//.*$").unwrap();
    let test_module = Regex::new(r"#\[cfg\(test\)\]\s+(?:pub(?:\(\w+\))? )?mod (\w+);").unwrap();
    let mut sources = BTreeMap::new();
    let mut only_for_tests = vec![split("lib"), split("main"), split("readers")];
    for entry in walkdir::WalkDir::new("src") {
        let path = entry.unwrap().into_path();
        if path.extension().is_none_or(|extension| extension != "rs") {
            continue;
        }
        let module = module_of(&path);
        let text = fs::read_to_string(&path).unwrap();
        for declared in test_module.captures_iter(&text) {
            only_for_tests.push([&module[..], &[declared[1].to_owned()]].concat());
        }
        let code = text.split("\n#[cfg(test)]\nmod tests {").next().unwrap();
        sources.insert(module, comment.replace_all(code, "").into_owned());
    }
    sources.retain(|module, _| !only_for_tests.iter().any(|skipped| module.starts_with(skipped)));
    sources
}

fn module_of(file: &Path) -> Module {
    let path = file.strip_prefix("src").unwrap().with_extension("");
    let names = path.iter().map(|name| name.to_str().unwrap().to_owned());
    names.filter(|name| name != "mod").collect()
}

fn split(path: &str) -> Module {
    path.split("::").map(str::to_owned).collect()
}

/// Each module, paired with each other module that it names.
fn imports(sources: &BTreeMap<Module, String>) -> BTreeSet<(Module, Module)> {
    let mut imports = BTreeSet::new();
    for (module, code) in sources {
        for path in named_paths(code) {
            let Some(mut imported) = from_the_root(module, &path) else { continue };
            while !imported.is_empty() && !sources.contains_key(&imported) {
                imported.pop();
            }
            if !imported.is_empty() {
                imports.insert((module.clone(), imported));
            }
        }
    }
    imports
}

/// The paths in `code`'s `use` declarations, and those elsewhere that start with `crate` or `super`.
fn named_paths(code: &str) -> Vec<String> {
    static DECLARED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)^\s*(?:pub(?:\(\w+\))? )?use ([^;]+);").unwrap());
    static INLINE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\b(?:crate|super)(?:::\w+)+").unwrap());
    let declared = DECLARED.captures_iter(code).flat_map(|found| without_braces(&found[1]));
    declared.chain(INLINE.find_iter(code).map(|found| found.as_str().to_owned())).collect()
}

/// `a::{b, c::{d, e}}` gives `a::b`, `a::c::d` and `a::c::e`.
fn without_braces(tree: &str) -> Vec<String> {
    let mut paths = Vec::new();
    let mut prefixes = Vec::new();
    for piece in tree.split_inclusive(['{', '}', ',']) {
        let name = piece.trim_end_matches(['{', '}', ',']).split_whitespace().next().unwrap_or("");
        if piece.ends_with('{') {
            prefixes.push(name);
            continue;
        }
        if !name.is_empty() {
            paths.push(prefixes.concat() + name);
        }
        if piece.ends_with('}') {
            prefixes.pop();
        }
    }
    paths
}

/// `None` for a path that leads to another crate, or to a child of `module`.
fn from_the_root(module: &Module, path: &str) -> Option<Module> {
    let names = split(path);
    if names[0] == "crate" {
        return Some(names[1..].to_vec());
    }
    let steps_up = names.iter().take_while(|name| *name == "super").count();
    if steps_up == 0 {
        return None;
    }
    Some([&module[..module.len() - steps_up], &names[steps_up..]].concat())
}

/// The groups of modules in one folder that import each other. A folder counts as one module, which
/// imports all that the files in it do.
fn circles(sources: &BTreeMap<Module, String>) -> Vec<Vec<String>> {
    let mut graph = DiGraph::new();
    let nodes: BTreeMap<&[String], _> =
        sources.keys().map(|module| (&module[..], graph.add_node(module.join("::")))).collect();
    for (module, imported) in imports(sources) {
        if let Some(fork) = module.iter().zip(&imported).position(|(one, other)| one != other) {
            graph.add_edge(nodes[&module[..=fork]], nodes[&imported[..=fork]], ());
        }
    }
    let mut circles = Vec::new();
    for group in petgraph::algo::tarjan_scc(&graph).into_iter().filter(|group| group.len() > 1) {
        let mut names: Vec<_> = group.into_iter().map(|node| graph[node].clone()).collect();
        names.sort();
        circles.push(names);
    }
    circles
}
