//! The parts of git's configuration that a confined command gets a copy of.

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
    /// Those whose names match the regular expression `names`, with the one that wins last.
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
        read.cannot("read git's configuration").map(|()| found)
    }

    /// The files that the configuration includes, as it spells them.
    pub fn included_settings(&self) -> Vec<String> {
        self.settings(INCLUDES).into_iter().flatten().map(|setting| setting.value).collect()
    }

    /// The user's own settings as one file, with what they include written out.
    pub fn global_settings(&self) -> Result<String> {
        let mut settings = self.settings(".")?;
        settings.retain(|it| matches!(it.level, ConfigLevel::Global | ConfigLevel::XDG));
        settings.retain(|it| !it.name.starts_with("include"));
        Ok(settings.iter().map(|it| lines(&it.name, &it.value)).collect())
    }
}

/// One setting, as it stands in a file.
pub(super) fn lines(name: &str, value: &str) -> String {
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
