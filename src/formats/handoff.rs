//! Reads a handoff. A malformed value is an error here, while a missing one is left for intake to
//! report.

use std::path::Path;

use serde::Deserialize;

use super::forge::address::IssueName;
use super::node::{Node, Value, yaml};
use super::suggestion::suggestion;
use crate::error::{Error, Place, Result};
use crate::model::handoff::{
    Field, FieldUse, Grade, Handoff, MarkedGap, OpenDecision, Requirement, Scope, Selected, Source,
    TaskOverride,
};
use crate::model::id::RequirementId;
use crate::model::path::RepoPath;
use crate::model::plan::TaskKeys;

pub const OPTIONAL_KEYS: [&str; 8] = [
    "checklist",
    "select",
    "plan_sections",
    "side_by_side",
    "appetite",
    "convictions",
    "tasks",
    "issue",
];

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RequirementKeys {
    id: RequirementId,
    text: Option<String>,
    grade: Option<Grade>,
    #[serde(default)]
    derived: bool,
}

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DecisionKeys {
    id: String,
    text: String,
    #[serde(default)]
    blocking: bool,
    status: Option<String>,
}

pub fn read(file: &str, text: &str) -> Result<Handoff> {
    let mut document = yaml::parse(file, text)?;
    if !matches!(document.value, Value::Map(_)) {
        return Err(Error::input("this is no handoff: it holds no `key: value` fields")
            .at(Place::new(file, document.line))
            .hint(
                "write the 13 fields, from `item_id: …` on; `git exec-lead demo` leaves an example",
            ));
    }
    let mut marked = Vec::new();
    if let Value::Map(fields) = &mut document.value {
        for (key, node) in fields {
            take_placeholders(key, node, &mut marked);
        }
    }
    let reader = Reader { file, document: &document };
    let mut requirements = reader.requirements(Field::MustHave, Scope::MustHave)?;
    requirements.extend(reader.requirements(Field::NiceToHave, Scope::NiceToHave)?);
    Ok(Handoff {
        fields: reader.fields()?,
        file: file.to_owned(),
        item_id: match reader.filled(Field::ItemId.as_str()) {
            Some(node) => node.decode(file)?,
            None => {
                let stem = Path::new(file).file_stem().unwrap_or_default().to_string_lossy();
                reader.parse(&stem, 1, "add an `item_id` field")?
            }
        },
        workspace: match reader.filled(Field::Workspace.as_str()) {
            Some(node) => node.decode(file)?,
            None => RepoPath::root(),
        },
        sources: reader.sources()?,
        requirements,
        decisions: reader.decisions()?,
        risks: reader.items(Field::Risks.as_str()).iter().map(free_text).collect(),
        convictions: reader.items("convictions").iter().map(free_text).collect(),
        appetite: reader
            .filled("appetite")
            .map(|node| node.decode(file))
            .transpose()?
            .unwrap_or_default(),
        overrides: reader.overrides()?,
        select: (reader.items("select").iter())
            .map(|node| Ok(Selected { name: node.decode(file)?, line: node.line }))
            .collect::<Result<_>>()?,
        plan_sections: (reader.items("plan_sections").iter())
            .map(|node| node.decode(file))
            .collect::<Result<_>>()?,
        side_by_side: reader.filled("side_by_side").map_or(Ok(false), |node| node.decode(file))?,
        checklist: (reader.items("checklist").iter())
            .map(|node| node.decode(file))
            .collect::<Result<_>>()?,
        issue: reader.issue()?,
        marked,
    })
}

/// Moves each value that is only `TODO` or `TBD` out of `node`, and notes it in `marked`. `key` is
/// the field of the handoff that `node` is in.
fn take_placeholders(key: &str, node: &mut Node, marked: &mut Vec<MarkedGap>) {
    let gap = |node: &Node| MarkedGap { key: key.to_owned(), line: node.line };
    if is_placeholder(node) {
        marked.push(gap(node));
        node.value = Value::Blank;
    }
    match &mut node.value {
        Value::List(items) => {
            marked.extend(items.extract_if(.., |item| is_placeholder(item)).map(|item| gap(&item)));
            for item in items {
                take_placeholders(key, item, marked);
            }
        }
        Value::Map(entries) => {
            for (_, entry) in entries {
                take_placeholders(key, entry, marked);
            }
        }
        _ => {}
    }
}

fn is_placeholder(node: &Node) -> bool {
    matches!(&node.value, Value::Text(text) if matches!(text.trim(), "TODO" | "TBD"))
}

/// An entry of free text. YAML takes one with a colon for a map, and people also write
/// `{id: …, text: …}`, so maps and lists are turned back into text.
fn free_text(node: &Node) -> String {
    match &node.value {
        Value::Blank => String::new(),
        Value::Text(text) => text.trim().to_owned(),
        Value::List(items) => items.iter().map(free_text).collect::<Vec<_>>().join(", "),
        Value::Map(entries) => {
            let entry = |(key, value): &(String, Node)| format!("{key}: {}", free_text(value));
            entries.iter().map(entry).collect::<Vec<_>>().join(", ")
        }
    }
}

struct Reader<'a> {
    file: &'a str,
    document: &'a Node,
}

impl Reader<'_> {
    /// The value of `key`, unless it is absent or blank.
    fn filled(&self, key: &str) -> Option<&Node> {
        self.document.get(key).filter(|node| !matches!(node.value, Value::Blank))
    }

    fn items(&self, key: &str) -> &[Node] {
        self.document.get(key).map_or(&[], Node::items)
    }

    fn error(&self, message: impl std::fmt::Display, line: usize, hint: &str) -> Error {
        Error::input(message).at(Place::new(self.file, line)).hint(hint)
    }

    fn parse<T: std::str::FromStr<Err = String>>(
        &self,
        text: &str,
        line: usize,
        hint: &str,
    ) -> Result<T> {
        text.trim().parse().map_err(|fault| self.error(fault, line, hint))
    }

    fn issue(&self) -> Result<Option<String>> {
        let Some(node) = self.filled("issue") else { return Ok(None) };
        let text = free_text(node);
        if IssueName::parse(&text).is_none() {
            let hint = "give the address of the issue's page, or its number";
            return Err(self.error("`issue` names no issue", node.line, hint));
        }
        Ok(Some(text))
    }

    /// The entries of a field that maps ids to values.
    fn keyed(&self, key: &str) -> Result<&[(String, Node)]> {
        let Some(node) = self.document.get(key) else { return Ok(&[]) };
        if !matches!(node.value, Value::Map(_)) && !node.items().is_empty() {
            return Err(self.error(
                format!("`{key}` must map ids to values"),
                node.line,
                "write one `ID: …` line for each, with no dash before it",
            ));
        }
        Ok(node.entries())
    }

    /// The standard fields that the handoff has. An unknown key is an error.
    fn fields(&self) -> Result<Vec<FieldUse>> {
        let known: Vec<_> =
            Field::ALL.iter().map(|field| field.as_str()).chain(OPTIONAL_KEYS).collect();
        let mut fields = Vec::new();
        for (key, node) in self.document.entries() {
            if !known.contains(&key.as_str()) {
                return Err(self.error(
                    format!("unknown key `{key}`"),
                    node.line,
                    &suggestion(key, &known),
                ));
            }
            if let Ok(field) = key.parse() {
                fields.push(FieldUse {
                    field,
                    line: node.line,
                    blank: matches!(node.value, Value::Blank),
                });
            }
        }
        Ok(fields)
    }

    fn sources(&self) -> Result<Vec<Source>> {
        use Field::{ApiDesign, Plan, Research, Shape, Spec, TestSpec};
        if let [_, second, ..] = self.items(Plan.as_str()) {
            return Err(self.error(
                "`plan_source` names more than one plan",
                second.line,
                "name one file or folder",
            ));
        }
        let mut sources = Vec::new();
        for field in [Shape, Spec, Research, ApiDesign, TestSpec, Plan] {
            for node in self.items(field.as_str()).iter().filter(|node| !node.is_nothing()) {
                sources.push(self.source(field, None, node)?);
            }
        }
        for (id, evidence) in self.keyed(Field::Traceability.as_str())? {
            let id: RequirementId = self.parse(id, evidence.line, "use a requirement's id")?;
            for node in evidence.items().iter().filter(|node| !node.is_nothing()) {
                sources.push(self.source(Field::Traceability, Some(id.clone()), node)?);
            }
        }
        Ok(sources)
    }

    fn source(
        &self,
        field: Field,
        requirement: Option<RequirementId>,
        node: &Node,
    ) -> Result<Source> {
        let text: String = node.decode(self.file)?;
        // A `#` that is followed by `.md` belongs to the file's name.
        let (path, heading) =
            text.rsplit_once('#').filter(|(_, end)| !end.contains(".md")).unwrap_or((&text, ""));
        let path = self.parse(
            path,
            node.line,
            "commit the document to the repository, and name it there",
        )?;
        let heading = Some(heading.trim().to_owned()).filter(|heading| !heading.is_empty());
        Ok(Source { field, requirement, path, heading, line: node.line })
    }

    fn requirements(&self, field: Field, scope: Scope) -> Result<Vec<Requirement>> {
        let requirement = |node: &Node| {
            let RequirementKeys { id, text, grade, derived } = node.decode(self.file)?;
            Ok(Requirement {
                id,
                text: text.unwrap_or_default(),
                scope,
                grade,
                derived,
                line: node.line,
            })
        };
        self.items(field.as_str())
            .iter()
            .filter(|node| !node.is_nothing())
            .map(requirement)
            .collect()
    }

    fn decisions(&self) -> Result<Vec<OpenDecision>> {
        let decision = |node: &Node| {
            let DecisionKeys { id, text, blocking, status } = node.decode(self.file)?;
            Ok(OpenDecision { id, text, blocking, status, line: node.line })
        };
        self.items(Field::Decisions.as_str())
            .iter()
            .filter(|node| !node.is_nothing())
            .map(decision)
            .collect()
    }

    fn overrides(&self) -> Result<Vec<TaskOverride>> {
        let entry = |(id, node): &(String, Node)| {
            let task = self.parse(id, node.line, "use a task's id")?;
            let keys: TaskKeys = node.decode(self.file)?;
            if keys.id.as_ref().is_some_and(|id| *id != task) {
                return Err(self.error(
                    "a task's id cannot be overridden",
                    node.line,
                    "change it in the plan",
                ));
            }
            Ok(TaskOverride { task, keys, line: node.line })
        };
        self.keyed("tasks")?.iter().map(entry).collect()
    }
}
