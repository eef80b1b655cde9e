//! Gives a manifest the test settings that it has in another tree, and leaves the rest of it as it is.

use serde_json::{Map, Value};

use super::source::manifest;
use super::suite::Suites;
use crate::model::files::{Files, MemoryFiles};
use crate::model::path::RepoPath;

impl Suites {
    /// The text of the manifest `path` in `files`, with the test settings that it has in `source`. Its
    /// comments and its layout are lost. `None` if it is no manifest, or its settings cannot be exchanged.
    pub fn with_settings_from(
        &self,
        path: &RepoPath,
        files: &dyn Files,
        source: &dyn Files,
    ) -> Option<String> {
        let unwanted = self.parts(path, files)?.settings;
        let wanted = self.parts(path, source)?.settings;
        let is_json = path.as_str().ends_with(".json");
        let parse = |text: String| {
            if is_json { serde_json::from_str(&text).ok() } else { manifest::toml(&text) }
        };
        let original = parse(files.text(path)?)?;
        let mut changed = original.clone();
        for (keys, value) in manifest::entries(&original) {
            if unwanted.contains(&manifest::entry(&keys, value)) {
                remove(changed.as_object_mut()?, &keys);
            }
        }
        let source = source.text(path).and_then(parse).unwrap_or_default();
        for (keys, value) in manifest::entries(&source) {
            if wanted.contains(&manifest::entry(&keys, value)) {
                insert(changed.as_object_mut()?, &keys, value)?;
            }
        }

        let text = if is_json { changed.to_string() } else { toml::to_string(&changed).ok()? };
        // A setting may be more than an entry, as that of a Cargo target without a harness is.
        let result = MemoryFiles::from_iter([(path.as_str(), text.as_str())]);
        let settings = self.parts(path, &result)?.settings;
        (settings == wanted).then_some(text)
    }
}

/// Also removes the tables that it empties, since a tool may go by whether its table is there.
fn remove(table: &mut Map<String, Value>, keys: &[&str]) {
    let Some((first, rest)) = keys.split_first() else { return };
    if let Some(Value::Object(inner)) = table.get_mut(*first) {
        remove(inner, rest);
        if !inner.is_empty() {
            return;
        }
    }
    table.shift_remove(*first);
}

/// `None` if one of the keys on the way holds something other than a table.
fn insert(mut table: &mut Map<String, Value>, keys: &[&str], value: &Value) -> Option<()> {
    let (last, outer) = keys.split_last()?;
    for key in outer {
        table = table.entry(*key).or_insert(Map::new().into()).as_object_mut()?;
    }
    table.insert((*last).to_owned(), value.clone());
    Some(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats;

    fn exchanged(runner: &str, name: &str, text: &str, source: &str) -> Option<String> {
        let config = formats::config::read(&format!("[test]\nrunner = '{runner}'")).unwrap();
        let files = |text| MemoryFiles::from_iter([(name, text)]);
        let suites = Suites::new(&config, &RepoPath::root());
        suites.with_settings_from(&RepoPath::from_git(name), &files(text), &files(source))
    }

    #[test]
    fn the_settings_are_exchanged_and_the_dependencies_stay() {
        let old = r#"{"scripts":{"test":"jest"},"devDependencies":{"jest":"29"}}"#;
        let new =
            r#"{"scripts":{"test":"jest -i"},"jest":{"ci":true},"devDependencies":{"jest":"30"}}"#;
        let expected = r#"{"devDependencies":{"jest":"30"},"scripts":{"test":"jest"}}"#;
        assert_eq!(exchanged("jest", "package.json", new, old).unwrap(), expected);

        let new = "[project]\ndependencies = ['idna']\n[tool.uv]\n[tool.pytest.ini_options]\naddopts = '-x'";
        let text = exchanged("pytest", "pyproject.toml", new, "[project]").unwrap();
        let expected = "[project]\ndependencies = ['idna']\n[tool.uv]";
        assert_eq!(manifest::toml(&text), manifest::toml(expected));
    }

    #[test]
    fn settings_that_are_no_plain_entries_are_not_exchanged() {
        let without_harness = "[[bin]]\nname = 'a'\nharness = false";
        assert_eq!(exchanged("cargo", "Cargo.toml", without_harness, ""), None);
        assert_eq!(exchanged("pytest", "setup.cfg", "[tool:pytest]\naddopts = -x", ""), None);
        assert_eq!(exchanged("pytest", "pytest.ini", "[pytest]", ""), None);
    }
}
