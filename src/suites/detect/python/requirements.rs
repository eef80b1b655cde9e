//! Reads the lists in which a Python project declares its dependencies.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::formats::pattern::pattern;
use crate::model::path::RepoPath;
use crate::suites::detect::project::{Project, entries, strings};

/// How an installer is told to install a list.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// The project's own dependencies, which come with it.
    Main,
    /// An entry of `[dependency-groups]`.
    Group,
    PoetryGroup,
    Extra,
    /// A requirements file.
    File,
    /// A list in the settings of a tool such as tox. Its requirements have to be repeated.
    Settings,
}

#[derive(Clone, Debug, PartialEq)]
pub struct List {
    pub kind: Kind,
    /// The name of the group, extra or environment, or the path of the file.
    pub name: String,
    /// The file that holds it.
    pub from: String,
    /// With those of the lists that it includes.
    pub requirements: Vec<String>,
}

impl List {
    pub fn new(kind: Kind, name: &str, from: &str, requirements: Vec<String>) -> Self {
        Self { kind, name: name.to_owned(), from: from.to_owned(), requirements }
    }

    pub fn requirement_for(&self, package: &str) -> Option<&String> {
        self.requirements.iter().find(|requirement| package_of(requirement) == package)
    }

    pub fn has(&self, package: &str) -> bool {
        self.requirement_for(package).is_some()
    }

    /// Whether its name is one of `names`, as `tests` and `requirements/tests.txt` both are.
    pub fn is_named(&self, names: &[&str]) -> bool {
        let words = self.name.split(['/', '.', '-', '_']);
        let words: Vec<_> =
            words.filter(|it| !["requirements", "txt", "hatch"].contains(it)).collect();
        matches!(words.as_slice(), [only] if names.contains(only))
    }
}

/// The normalised name of the package that a requirement is for.
pub fn package_of(requirement: &str) -> String {
    let name = pattern!(r"^[A-Za-z0-9._-]*").find(requirement.trim()).map_or("", |it| it.as_str());
    name.to_lowercase().replace(['_', '.'], "-")
}

pub fn all(project: &Project, pyproject: &Value) -> Vec<List> {
    let mut lists = of_pyproject(pyproject);
    lists.extend(of_setuptools(project));
    let is_requirements = pattern!(r"^((tests?/)?[^/]*requirements[^/]*|requirements/[^/]*)\.txt$");
    for path in project.paths().filter(|path| is_requirements.is_match(path)) {
        lists.push(of_file(project, path));
    }
    let pipfile = project.toml("Pipfile");
    for (table, name) in [("packages", "main"), ("dev-packages", "dev")] {
        let requirement = |(package, entry): (&String, &Value)| of_pipfile_entry(package, entry);
        let requirements = entries(&pipfile[table]).map(requirement).collect();
        lists.push(List::new(Kind::Settings, name, "Pipfile", requirements));
    }
    lists.retain(|list| list.kind != Kind::Settings || !list.requirements.is_empty());
    lists
}

/// An entry of a `Pipfile`, as pip takes it.
fn of_pipfile_entry(package: &str, entry: &Value) -> String {
    let mut extras = strings(&entry["extras"]).join(",");
    if !extras.is_empty() {
        extras = format!("[{extras}]");
    }
    if let Some(path) = entry["path"].as_str() {
        let start = if path.starts_with(['.', '/']) { "" } else { "./" };
        let option = if entry["editable"] == true { "--editable=" } else { "" };
        return format!("{option}{start}{path}{extras}");
    }
    let mut requirement = format!("{package}{extras}");
    if let Some(url) = entry["git"].as_str() {
        requirement += &format!(" @ git+{}", url.trim_start_matches("git+"));
        requirement.extend(entry["ref"].as_str().map(|name| format!("@{name}")));
    } else if let Some(url) = entry["file"].as_str() {
        requirement += &format!(" @ {url}");
    } else if let Some(version) = entry.as_str().or(entry["version"].as_str()) {
        requirement += version.trim_start_matches('*');
    }
    let mut markers = strings(&entry["markers"]);
    for key in ["os_name", "platform_system", "python_version", "sys_platform"] {
        markers.extend(entry[key].as_str().map(|condition| format!("{key} {condition}")));
    }
    if !markers.is_empty() {
        requirement += &format!(" ; ({})", markers.join(") and ("));
    }
    requirement
}

pub fn of_file(project: &Project, path: &str) -> List {
    let mut requirements = Vec::new();
    let mut pending = vec![RepoPath::from_git(path)];
    let mut seen = BTreeSet::new();
    while let Some(file) = pending.pop() {
        if !seen.insert(file.clone()) {
            continue;
        }
        for line in project.text(file.as_str()).lines().map(without_comment) {
            if let Some(included) = included_file(line) {
                pending.extend(file.join(&format!("../{included}")));
            } else if line.starts_with(|c: char| c.is_ascii_alphanumeric()) {
                let unhashed = line.split(" --").next().unwrap_or(line);
                requirements.push(unhashed.trim_end_matches(['\\', ' ']).to_owned());
            }
        }
    }
    List::new(Kind::File, path, path, requirements)
}

pub fn without_comment(line: &str) -> &str {
    line.split(" #").next().unwrap_or(line).trim()
}

/// The file that a line such as `-r base.txt` names.
pub fn included_file(line: &str) -> Option<&str> {
    let file = line.strip_prefix("--requirement").or_else(|| line.strip_prefix("-r"))?;
    Some(file.trim_start_matches([' ', '=']))
}

fn of_pyproject(pyproject: &Value) -> Vec<List> {
    let list =
        |kind, name: &str, requirements| List::new(kind, name, "pyproject.toml", requirements);
    let keys = |table: &Value| entries(table).map(|(name, _)| name.clone()).collect();
    let tool = &pyproject["tool"];
    let mut lists = vec![
        list(Kind::Main, "", strings(&pyproject["project"]["dependencies"])),
        list(Kind::Main, "", keys(&tool["poetry"]["dependencies"])),
    ];
    let groups = &pyproject["dependency-groups"];
    for (name, _) in entries(groups) {
        lists.push(list(Kind::Group, name, of_group(groups, name, &mut BTreeSet::new())));
    }
    if tool["uv"]["dev-dependencies"].is_array() {
        lists.push(list(Kind::Group, "dev", strings(&tool["uv"]["dev-dependencies"])));
    }
    for (name, group) in entries(&tool["poetry"]["group"]) {
        lists.push(list(Kind::PoetryGroup, name, keys(&group["dependencies"])));
    }
    if tool["poetry"]["dev-dependencies"].is_object() {
        lists.push(list(Kind::PoetryGroup, "dev", keys(&tool["poetry"]["dev-dependencies"])));
    }
    let extras = entries(&pyproject["project"]["optional-dependencies"])
        .chain(entries(&tool["poetry"]["extras"]))
        .chain(entries(&tool["flit"]["metadata"]["requires-extra"]));
    for (name, extra) in extras {
        lists.push(list(Kind::Extra, name, strings(extra)));
    }
    for (name, group) in entries(&tool["pdm"]["dev-dependencies"]) {
        let mut requirements = strings(group);
        requirements.retain(|requirement| !requirement.starts_with('-'));
        lists.push(list(Kind::Settings, name, requirements));
    }
    lists
}

fn of_group(groups: &Value, name: &str, seen: &mut BTreeSet<String>) -> Vec<String> {
    if !seen.insert(name.to_owned()) {
        return Vec::new();
    }
    let mut requirements = strings(&groups[name]);
    let entries = groups[name].as_array().into_iter().flatten();
    for included in entries.filter_map(|entry| entry["include-group"].as_str()) {
        requirements.extend(of_group(groups, included, seen));
    }
    requirements
}

fn of_setuptools(project: &Project) -> Vec<List> {
    let settings = project.ini("setup.cfg");
    let main = strings(&settings["options"]["install_requires"]);
    let mut lists = vec![List::new(Kind::Main, "", "setup.cfg", main)];
    for (name, extra) in entries(&settings["options.extras_require"]) {
        lists.push(List::new(Kind::Extra, name, "setup.cfg", strings(extra)));
    }

    // `setup.py` is a program, so only the lists that it spells out can be read.
    let program = project.text("setup.py");
    let Some((_, rest)) = program.split_once("extras_require") else { return lists };
    let table = rest.split('}').next().unwrap_or_default();
    let entry = pattern!(r#"["']([\w-]+)["']\s*:\s*(?:\[((?:"[^"]*"|'[^']*'|[^\]"'])*)\])?"#);
    for found in entry.captures_iter(table) {
        let items =
            pattern!(r#""[^"]*"|'[^']*'"#).find_iter(found.get(2).map_or("", |it| it.as_str()));
        let items = items.map(|item| item.as_str()[1..item.len() - 1].to_owned());
        lists.push(List::new(Kind::Extra, &found[1], "setup.py", items.collect()));
    }
    lists
}
