//! Reads git's configuration, and writes the parts of it that a confined command gets a copy of.

use git2::ConfigLevel;

use super::Git;
use crate::error::{Context, Result};

const INCLUDES: &str = r"^include(if\..*)?\.path$";

pub(super) struct Setting {
    /// `section.key` or `section.subsection.key`.
    pub name: String,
    pub value: String,
    level: ConfigLevel,
}

impl Git {
    /// The settings whose names match the regular expression `names`. Of several with one name, the
    /// last is in effect.
    pub(super) fn settings(&self, names: &str) -> Result<Vec<Setting>> {
        let mut found = Vec::new();
        let config = self.objects().config().cannot("read git's configuration")?;
        let read = config.entries(Some(names)).and_then(|entries| {
            entries.for_each(|entry| {
                let value = if entry.has_value() { entry.value_bytes() } else { b"true" };
                found.push(Setting {
                    name: String::from_utf8_lossy(entry.name_bytes()).into_owned(),
                    value: String::from_utf8_lossy(value).into_owned(),
                    level: entry.level(),
                });
            })
        });
        read.cannot("read git's configuration")?;
        Ok(found)
    }

    /// The paths of the files that the configuration includes, as they are written there.
    pub fn included_settings(&self) -> Vec<String> {
        self.settings(INCLUDES).into_iter().flatten().map(|setting| setting.value).collect()
    }

    /// The files that `credential.helper = store --file FILE` names, as they are written there.
    pub fn credential_files(&self) -> Vec<String> {
        let mut files = Vec::new();
        for helper in self.settings(r"^credential\.(.*\.)?helper$").unwrap_or_default() {
            let words =
                shlex::split(&helper.value.replace("--file=", "--file ")).unwrap_or_default();
            files.extend(words.into_iter().skip_while(|word| word != "--file").nth(1));
        }
        files
    }

    /// The user's global configuration as the text of one file, with included files written out.
    pub fn global_settings(&self) -> Result<String> {
        let mut settings = self.settings(".")?;
        settings.retain(|it| matches!(it.level, ConfigLevel::Global | ConfigLevel::XDG));
        settings.retain(|it| !it.name.starts_with("include"));
        Ok(settings.iter().map(|it| file_text(&it.name, &it.value)).collect())
    }
}

/// One setting with its section heading, as it is written in a configuration file.
pub(super) fn file_text(name: &str, value: &str) -> String {
    let quoted = |text: &str| {
        format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n"))
    };
    let (section, key) = name.rsplit_once('.').unwrap_or_default();
    let heading = match section.split_once('.') {
        Some((section, subsection)) => format!("{section} {}", quoted(subsection)),
        None => section.to_owned(),
    };
    format!("[{heading}]\n\t{key} = {}\n", quoted(value))
}
