//! Writes the CI job that runs `check` on pull requests.

use serde::Serialize;

use crate::error::Result;
use crate::git::Git;
use crate::model::string_enum::string_enum;
use crate::sys::{files, text};

const GITLAB_MAIN: &str = ".gitlab-ci.yml";
const VERSION: &str = env!("CARGO_PKG_VERSION");
/// The `repository` of Cargo.toml, which is empty for as long as the program has no public address.
const REPOSITORY: &str = env!("CARGO_PKG_REPOSITORY");
/// Its lines down to the first empty one are not for the job.
const INSTALL: &str = include_str!("../../../templates/ci/install.sh");

string_enum! {
    Forge {
        Github = "github",
        Gitlab = "gitlab",
    }
}

#[derive(Serialize)]
pub struct Written {
    pub path: &'static str,
    pub created: bool,
    /// What was done, and what is left for the user to do.
    pub message: String,
}

impl Forge {
    fn path(self) -> &'static str {
        match self {
            Self::Github => ".github/workflows/exec-lead.yml",
            Self::Gitlab => ".gitlab/ci/exec-lead.yml",
        }
    }

    /// The job pins this version, so that CI judges as the user's own runs do. It has a default for
    /// where that is released only if `repository`, the program's own, is not empty.
    fn job(self, repository: &str) -> String {
        let template = match self {
            Self::Github => include_str!("../../../templates/ci/github.yml"),
            Self::Gitlab => include_str!("../../../templates/ci/gitlab.yml"),
        };
        let release = match repository {
            "" => String::new(),
            address => format!("{address}/releases/download/v{VERSION}"),
        };
        // The script goes into a block of YAML, at the depth of its placeholder.
        let line = template.lines().find(|line| line.ends_with("@INSTALL@")).unwrap_or_default();
        let indent: String = line.chars().take_while(|it| *it == ' ').collect();
        let script = INSTALL.lines().skip_while(|line| !line.is_empty()).skip(1);
        let script = Vec::from_iter(script).join(&format!("\n{indent}"));
        let job = template.replace("@INSTALL@", &script);
        job.replace("@VERSION@", VERSION).replace("@RELEASE@", &release)
    }
}

/// Writes the job's file. It overwrites no file.
pub fn write(git: &Git, forge: Forge) -> Result<Written> {
    let create =
        |path: &str, content: String| files::write_if_absent(&git.root.join(path), content);
    let path = forge.path();
    let created = create(path, forge.job(REPOSITORY))?;
    let mut message = if created {
        format!("Wrote {path}.")
    } else {
        format!("{path} exists already, and was left as it is.")
    };
    if created && REPOSITORY.is_empty() {
        message += &format!(
            " Its jobs fail until the CI variable EXEC_LEAD_RELEASE or EXEC_LEAD_SOURCE says where version {VERSION} is; the file's first lines explain both."
        );
    }
    if forge == Forge::Gitlab {
        let main = include_str!("../../../templates/ci/gitlab-main.yml");
        if create(GITLAB_MAIN, main.to_owned())? {
            message += &format!(" Wrote {GITLAB_MAIN}, which includes it.");
        } else if !text::read(&git.root.join(GITLAB_MAIN), GITLAB_MAIN, text::MAX_FILE_BYTES)?
            .contains(path)
        {
            message += &format!(" Add this to {GITLAB_MAIN}:\ninclude:\n  - local: {path}");
        }
    }
    Ok(Written { path, created, message })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_job_has_a_default_release_only_if_the_program_has_a_repository() {
        for forge in Forge::ALL {
            let without = forge.job("");
            assert!(without.contains("release=''") && !without.contains("://"), "{without}");
            let with = forge.job("https://forge.invalid/lead");
            let default =
                format!("release='https://forge.invalid/lead/releases/download/v{VERSION}'");
            assert!(with.contains(&default), "{with}");
        }
    }
}
