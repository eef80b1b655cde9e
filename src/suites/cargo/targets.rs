//! Which test programs a Rust file goes into, by Cargo's usual layout.

use crate::model::files::Files;
use crate::model::path::RepoPath;

/// The root file of `file`'s target, or a folder that holds the roots of all that it can be in.
pub fn selected_by(file: &RepoPath, files: &dyn Files) -> Option<RepoPath> {
    let has = |folder: &RepoPath, name| {
        folder.join(name).is_ok_and(|path| files.paths().binary_search(&path).is_ok())
    };
    file.as_str().strip_suffix(".rs")?;
    let mut above = std::iter::successors(file.join("..").ok(), |folder| folder.join("..").ok());
    let package = above.find(|folder| has(folder, "Cargo.toml"))?;
    match file.below(&package)?.split('/').collect::<Vec<_>>()[..] {
        ["src", ..] => package.join("src").ok(),
        ["tests", _] => Some(file.clone()),
        ["tests", name, ..] => {
            package.join(&format!("tests/{name}")).ok().filter(|folder| has(folder, "main.rs"))
        }
        _ => None,
    }
}

/// Whether `reader` takes `file` in by its path, or as a module that is a test program too.
pub fn loads(reader: &RepoPath, text: &str, file: &RepoPath) -> bool {
    let folder = reader.join("..");
    let is_beside = folder == file.join("..") && folder.is_ok_and(|it| it.file_name() == "tests");
    let module = format!("mod {};", file.file_name().trim_end_matches(".rs"));
    (is_beside && text.contains(&module))
        || text.split('"').any(|it| {
            it.ends_with(".rs") && reader.join(&format!("../{it}")).is_ok_and(|it| it == *file)
        })
}
