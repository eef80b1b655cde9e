//! JSON Schemas of the files that people and agents write, made from the types that read them.

use schemars::generate::SchemaSettings;
use schemars::transform::transform_subschemas;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::{Map, Value, json};

use super::handoff::{DecisionKeys, OPTIONAL_KEYS, RequirementKeys};
use crate::model::answer::Answer;
use crate::model::config::{Appetite, Config};
use crate::model::handoff::{ChecklistEntry, Field};
use crate::model::plan::TaskKeys;
use crate::model::string_enum::string_enum;
use crate::model::takeover::Matrix;

string_enum! {
    Document {
        Handoff = "handoff",
        Plan = "plan",
        Result = "result",
        Config = "config",
        Parity = "parity",
    }
}

impl Document {
    /// The schema in draft 7, which is the newest that every editor takes.
    pub fn schema(self) -> Value {
        let settings = SchemaSettings::draft07().with(|it| it.inline_subschemas = true);
        let types = &mut settings.clone().into_generator();
        let mut schema = match self {
            Self::Handoff => handoff(types),
            Self::Plan => plan(types),
            Self::Result => Answer::json_schema(types),
            Self::Config => Config::json_schema(types),
            Self::Parity => Matrix::json_schema(types),
        };
        transform_subschemas(
            &mut |inner: &mut Schema| self.allow_lenient_forms(inner),
            &mut schema,
        );
        schema.insert("$schema".to_owned(), json!(settings.meta_schema));
        schema.insert("title".to_owned(), json!(format!("git exec-lead: {self}")));
        schema.to_value()
    }

    /// Widens `schema` to what the decoder accepts in YAML: a number for text, `none` for an empty
    /// list or map, and a single value for a list of one.
    fn allow_lenient_forms(self, schema: &mut Schema) {
        transform_subschemas(&mut |inner: &mut Schema| self.allow_lenient_forms(inner), schema);
        if schema.get("default").is_some_and(Value::is_null) {
            schema.remove("default");
        }
        if self == Self::Config {
            return;
        }
        let kinds = match schema.get("type") {
            Some(Value::Array(kinds)) => kinds.clone(),
            Some(kind) => vec![kind.clone()],
            None => return,
        };
        let is = |kind: &str| kinds.contains(&json!(kind));
        let is_map = is("object") && schema.get("required").is_none();
        if is("string") && schema.get("enum").or(schema.get("const")).is_none() {
            schema.insert("type".to_owned(), json!([&kinds[..], &[json!("number")]].concat()));
        } else if is("array") || is_map {
            let description = schema.remove("description");
            let shorter = schema.get("items").cloned().unwrap_or(json!({"const": []}));
            *schema = json_schema!({"anyOf": [schema, shorter, {"const": "none"}]});
            schema.ensure_object().extend(description.map(|it| ("description".to_owned(), it)));
        }
    }
}

fn plan(types: &mut SchemaGenerator) -> Schema {
    let mut task = TaskKeys::json_schema(types);
    task.insert("required".to_owned(), json!(["id", "title"]));
    json_schema!({
        "type": "object",
        "properties": {"tasks": {"type": "array", "items": task}},
        "required": ["tasks"],
        "additionalProperties": false,
    })
}

fn handoff(types: &mut SchemaGenerator) -> Schema {
    let mut properties = Map::new();
    for field in Field::ALL {
        let (mut schema, description) = field_of(*field, types);
        schema.insert("description".to_owned(), json!(description));
        properties.insert(field.to_string(), schema.to_value());
    }
    for key in OPTIONAL_KEYS {
        let schema = match key {
            "appetite" => Appetite::json_schema(types),
            "side_by_side" => bool::json_schema(types),
            "issue" => json_schema!({"type": ["string", "integer"]}),
            "plan_sections" => <Vec<String>>::json_schema(types),
            "tasks" => <MapOf<TaskKeys>>::json_schema(types),
            "checklist" => <Vec<ChecklistEntry>>::json_schema(types),
            _ => free_text(),
        };
        properties.insert(key.to_owned(), schema.to_value());
    }
    json_schema!({
        "type": "object",
        "properties": properties,
        "required": Field::ALL,
        "additionalProperties": false,
    })
}

type MapOf<T> = std::collections::BTreeMap<String, T>;

fn free_text() -> Schema {
    json_schema!({"type": "array", "items": {"type": ["string", "object"]}})
}

/// The schema of a field of the handoff, and its description.
fn field_of(field: Field, types: &mut SchemaGenerator) -> (Schema, &'static str) {
    let text = String::json_schema(types);
    let documents = <Vec<String>>::json_schema(types);
    let requirements = <Vec<RequirementKeys>>::json_schema(types);
    match field {
        Field::ItemId => (text, "A short name, which becomes part of a branch's name."),
        Field::Workspace => (text, "The folder where members and tests run, or `.`."),
        Field::Shape => (documents, "The problem and its bounds: PATH or PATH#heading."),
        Field::Spec => (documents, "What is to be built: PATH or PATH#heading."),
        Field::Research => (documents, "Committed documents, or `none`."),
        Field::ApiDesign => (documents, "Committed documents on the interfaces, or `none`."),
        Field::TestSpec => (documents, "What the tests must show: PATH or PATH#heading."),
        Field::Plan => (text, "The committed plan: a file, or a folder that holds one."),
        Field::MustHave => (requirements, "What the item is not complete without."),
        Field::NiceToHave => (requirements, "What may be cut, or `none`."),
        Field::Decisions => (<Vec<DecisionKeys>>::json_schema(types), "Open questions, or `none`."),
        Field::Risks => (free_text(), "Risks that were seen and taken, or `none`."),
        Field::Traceability => (
            <MapOf<Vec<String>>>::json_schema(types),
            "Each requirement's id, with the documents that it comes from.",
        ),
    }
}
