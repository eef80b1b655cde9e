//! Moves files that contain the path of their worktree, as a virtual environment's do, to another.
//!
//! A path may be spelled in many ways, as in a URL. So only the names that differ between two
//! worktrees are replaced, which are plain letters and digits in every spelling.

use std::path::Path;

use serde::{Deserialize, Serialize};

/// The last three names in a worktree's path.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Location {
    /// It is a digest, so no file has it by chance.
    repository: String,
    item: String,
    worktree: String,
}

#[derive(Debug, PartialEq)]
pub enum Move {
    AsItIs,
    Rewritten,
    /// It is not text, so it could go on using the files of the first worktree.
    Impossible,
}

impl Location {
    pub fn of(worktree: &Path) -> Self {
        let name = |levels_up| {
            let name = worktree.ancestors().nth(levels_up).and_then(Path::file_name);
            name.unwrap_or_default().to_string_lossy().into_owned()
        };
        Self { repository: name(2), item: name(1), worktree: name(0) }
    }

    /// How the file at `path` with this `content` can move away from here.
    pub fn move_of(&self, path: &Path, content: &[u8]) -> Move {
        let has = |word: &str| memchr::memmem::find(content, word.as_bytes()).is_some();
        // Python corrects the path in a compiled module when it loads it.
        let is_compiled_python = path.extension().is_some_and(|extension| extension == "pyc");
        if is_compiled_python || !(has(&self.repository) || has(&format!("../{}", self.worktree))) {
            Move::AsItIs
        } else if content.contains(&0) || str::from_utf8(content).is_err() {
            Move::Impossible
        } else {
            Move::Rewritten
        }
    }

    /// `text`, with the paths of this worktree and of the folders beside it changed to those of `new`.
    pub fn moved(&self, text: &str, new: &Self) -> String {
        let folder = |of: &Self| format!("{}/{}/", of.repository, of.item);
        // An item may have a worktree's name in its own, so the two are replaced apart.
        let old_folder = folder(self);
        let parts = text.split(&old_folder).map(|part| part.replace(&self.worktree, &new.worktree));
        parts.collect::<Vec<_>>().join(&folder(new))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn first() -> Location {
        Location::of(Path::new("/my work/0a1b2c3d4e5f/slugs/judge-0"))
    }

    #[test]
    fn every_spelling_of_the_path_moves() {
        let new = Location::of(Path::new("/my work/0a1b2c3d4e5f/judge-0-fix/member-2"));
        for (before, after) in [
            (
                "#!/my work/0a1b2c3d4e5f/slugs/installed.judge-0/python",
                "#!/my work/0a1b2c3d4e5f/judge-0-fix/installed.member-2/python",
            ),
            (
                "file:///my%20work/0a1b2c3d4e5f/slugs/judge-0",
                "file:///my%20work/0a1b2c3d4e5f/judge-0-fix/member-2",
            ),
            ("../../../judge-0/src", "../../../member-2/src"),
        ] {
            assert_eq!(first().move_of(Path::new("a"), before.as_bytes()), Move::Rewritten);
            assert_eq!(first().moved(before, &new), after);
        }
    }

    #[test]
    fn a_program_that_knows_its_path_cannot_move() {
        let of = |name, content: &str| first().move_of(Path::new(name), content.as_bytes());
        let built = "\0/my work/0a1b2c3d4e5f/slugs/judge-0/lib";
        assert_eq!(of("a.so", built), Move::Impossible);
        assert_eq!(of("a.pyc", built), Move::AsItIs);
        assert_eq!(of("a.js", "const name = 'judge-0'"), Move::AsItIs);
    }
}
