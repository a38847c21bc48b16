//! A tool's parameters: the schema that clients see, and the checking of a call against it.

use std::sync::OnceLock;

use jsonschema::Validator;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

use crate::base::error::{Error, Result};
use crate::base::text::json::{entries, strings};
use crate::base::text::prose;
use crate::context::registry::Registry;

/// The parameter that names the project, which a project's tools take in a workspace.
pub(super) const PROJECT: &str = "project";
/// The parameter that names the folder that the agent works in, which the lean server's tools take.
pub(super) const CWD: &str = "cwd";

pub(super) struct Parameters {
    /// The JSON Schema of the tool's struct of arguments.
    schema: Value,
    clearable: &'static [&'static str],
    validator: OnceLock<Option<Validator>>,
}

impl Parameters {
    pub(super) fn of<T: JsonSchema>(clearable: &'static [&'static str]) -> Self {
        let generator = SchemaSettings::draft07().into_generator();
        let schema = generator.into_root_schema_for::<T>().to_value();
        Self { schema, clearable, validator: OnceLock::new() }
    }

    /// Adds the optional parameter [`PROJECT`].
    pub(super) fn add_project(&mut self) {
        self.schema["properties"][PROJECT] = json!({"type": "string"});
    }

    /// Adds the optional parameter [`CWD`].
    pub(super) fn add_cwd(&mut self) {
        let description = "Your folder, if it is another worktree";
        self.schema["properties"][CWD] = json!({"type": "string", "description": description});
    }

    pub(super) fn set_description(&mut self, description: &str) {
        self.schema["description"] = json!(description);
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        entries(&self.schema["properties"]).map(|(name, _)| name)
    }

    /// Returns the doc comment of the tool's struct, on one line.
    pub(super) fn description(&self) -> String {
        prose::one_line(self.schema["description"].as_str().unwrap_or_default())
    }

    /// Returns the schema for `tools/list`, without what would only cost the agent tokens.
    pub(super) fn published_schema(&self) -> Map<String, Value> {
        published_object(&self.schema)
    }

    /// Tidies the arguments of a call, leaving out unknown ones, and checks them against the schema.
    pub(super) fn check(&self, given: &Map<String, Value>) -> Result<Map<String, Value>> {
        let mut arguments = Map::new();
        for (name, property) in entries(&self.schema["properties"]) {
            let Some(value) = given.get(name).filter(|value| !value.is_null()) else { continue };
            let value = tidy(value, property);
            // Some models fill in every parameter, with an empty string where they mean none.
            let keeps_empty = self.clearable.contains(&name)
                || property.get("enum").is_some()
                || strings(&self.schema["required"]).any(|required| required == name);
            if value != "" || keeps_empty {
                arguments.insert(name.to_owned(), value);
            }
        }
        let validator = self.validator.get_or_init(|| jsonschema::validator_for(&self.schema).ok());
        let instance = Value::Object(arguments.clone());
        if let Some(Err(problem)) =
            validator.as_ref().map(|validator| validator.validate(&instance))
        {
            let description = prose::shorten(&problem.to_string(), 200);
            return Err(Error::invalid_input(
                match problem.instance_path().as_str().split('/').nth(1) {
                    Some(name) => format!("`{name}` is not valid: {description}"),
                    None => description,
                },
            ));
        }
        Ok(arguments)
    }
}

/// Returns the type of a property. An optional one has the types `[T, "null"]`.
fn type_of(property: &Value) -> &str {
    strings(&property["type"]).next().unwrap_or_default()
}

fn published_object(object: &Value) -> Map<String, Value> {
    let properties: Value = entries(&object["properties"])
        .map(|(name, property)| (name, published(property)))
        .collect();
    let mut schema = Map::new();
    schema.insert("type".to_owned(), json!("object"));
    schema.insert("properties".to_owned(), properties);
    if let Some(required) = object.get("required") {
        schema.insert("required".to_owned(), required.clone());
    }
    schema
}

fn published(property: &Value) -> Value {
    let mut published = json!({"type": type_of(property)});
    // Nearly every count has a minimum of 1, which is only worth stating as one end of a range.
    let range: &[&str] =
        if property.get("maximum").is_some() { &["minimum", "maximum"] } else { &[] };
    for key in range.iter().chain(&["items", "enum", "description"]) {
        if let Some(value) = property.get(key) {
            published[key] = value.clone();
        }
    }
    if type_of(&property["items"]) == "object" {
        published["items"] = published_object(&property["items"]).into();
    }
    published
}

/// Mends the slips of models whose meaning is plain: a quoted number or list, one item in place of
/// a list, stray spaces, or a choice in the wrong letter case.
fn tidy(value: &Value, property: &Value) -> Value {
    let unquoted = value.as_str().and_then(|text| serde_json::from_str(text).ok());
    let unquoted: &Value = unquoted.as_ref().unwrap_or(value);
    match (type_of(property), value.as_str()) {
        ("string", Some(text)) => {
            let choice =
                strings(&property["enum"]).find(|choice| choice.eq_ignore_ascii_case(text));
            json!(choice.unwrap_or(text.trim()))
        }
        ("string", None) => value.clone(),
        ("array", _) => {
            let items = unquoted.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
            items
                .iter()
                .map(|item| tidy(item, &property["items"]))
                .filter(|item| item != "")
                .collect()
        }
        ("object", _) if value.is_object() => entries(value)
            .filter(|(_, field)| !field.is_null())
            .map(|(key, field)| (key, field.clone()))
            .collect(),
        ("integer", _) => match unquoted.as_f64() {
            Some(number) if number >= 0.0 && number.fract() == 0.0 => json!(number as u64),
            _ => unquoted.clone(),
        },
        _ => unquoted.clone(),
    }
}

/// Removes [`PROJECT`] from `arguments`, and the `project:` from each path that has one. Returns
/// the one project that they name.
pub(super) fn take_project(
    arguments: &mut Map<String, Value>,
    path_parameters: &[&str],
    registry: &Registry,
) -> Result<Option<String>> {
    let mut project = match arguments.remove(PROJECT) {
        Some(Value::String(name)) => Some(registry.find(&name)?.label().to_owned()),
        _ => None,
    };
    for &name in path_parameters {
        let paths = match arguments.get_mut(name) {
            Some(Value::Array(paths)) => paths.as_mut_slice(),
            Some(path) => std::slice::from_mut(path),
            None => continue,
        };
        for path in paths {
            let Some((label, inner)) =
                path.as_str().and_then(|typed| registry.split_project_path(typed))
            else {
                continue;
            };
            if project.get_or_insert_with(|| label.to_owned()) != label {
                return Err(Error::invalid_input(format!(
                    "{path} is in another project; a call takes one at a time"
                )));
            }
            *path = json!(inner);
        }
    }
    Ok(project)
}
