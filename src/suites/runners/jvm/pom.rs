//! Reads `pom.xml`: which of its entries say how the tests run, and where the tests are.

use crate::formats::pattern::pattern;
use crate::model::files::Files;
use crate::model::path::RepoPath;
use crate::suites::source::Parts;
use crate::suites::source::manifest::Share;
use crate::suites::source::xml_tree::Element;

/// The elements whose children are entries of their own.
const LISTS: [&str; 10] = [
    "project",
    "profiles",
    "profile",
    "build",
    "pluginManagement",
    "plugins",
    "dependencyManagement",
    "dependencies",
    "properties",
    "modules",
];

pub fn parts(text: &str) -> Parts {
    let Some(project) = Element::parse(text) else {
        return Parts { garbled: true, settings: vec![text.to_owned()], ..Parts::default() };
    };
    let mut entries = Vec::new();
    add_entries(&project, "", &mut entries);
    let (properties, others): (Vec<_>, Vec<_>) =
        entries.into_iter().partition(|(place, _)| place.ends_with("/properties"));

    let mut parts = Parts::default();
    for (place, element) in others {
        parts.add(share(&place, element), format!("{place}/{element}"));
    }
    // A property belongs to whatever uses it.
    let settings = parts.settings.concat();
    let code = parts.code.concat();
    for (place, property) in properties {
        let reference = format!("${{{}}}", property.name);
        let is_version = property.name.to_lowercase().contains("version");
        let share = if settings.contains(&reference) {
            Share::Settings
        } else if is_version && !code.contains(&reference) {
            Share::Either
        } else if !is_version && is_test_option(&property.name) {
            Share::Settings
        } else {
            Share::Code
        };
        parts.add(share, format!("{place}/{property}"));
    }
    parts
}

/// Adds each entry below `list`, with the path of the list that it is in.
fn add_entries<'a>(list: &'a Element, above: &str, entries: &mut Vec<(String, &'a Element)>) {
    let place = format!("{above}/{}{}", list.name, list.text_of("id"));
    for child in &list.children {
        if LISTS.contains(&child.name.as_str()) {
            add_entries(child, &place, entries);
        } else {
            entries.push((place.clone(), child));
        }
    }
}

/// Whether Surefire, Failsafe or the compiler takes a property of this name as an option for the tests.
fn is_test_option(name: &str) -> bool {
    pattern!(
        r"(^|[.-])(test|surefire|failsafe|junit)|Test|[sS]kip|argLine|[gG]roups|Assertions|^jvm$"
    )
    .is_match(name)
}

fn share(place: &str, entry: &Element) -> Share {
    let is_setting = match entry.name.as_str() {
        // A file on the disk could hold any code under a library's name.
        "dependency" if entry.text_of("scope") == "system" => true,
        "dependency" if entry.text_of("scope") == "test" => return Share::Either,
        "dependency" if place.contains("/dependencyManagement") => return Share::Either,
        "plugin" => configures_tests(entry),
        "activation" | "directory" | "outputDirectory" | "extensions" => true,
        "resources" => entry.to_string().contains("targetPath"),
        name => name.starts_with("test"),
    };
    if is_setting { Share::Settings } else { Share::Code }
}

/// Whether a plugin is told something about the tests, or runs a script that can do anything. One that
/// is only named with its version is no more than a dependency.
fn configures_tests(plugin: &Element) -> bool {
    let is_only_named =
        plugin.children.iter().all(|it| ["groupId", "artifactId", "version"].contains(&&*it.name));
    let telling =
        pattern!(r"\btest|Test|surefire|failsafe|antrun|exec-maven|groovy|gmaven|scripting");
    !is_only_named && telling.is_match(&plugin.to_string())
}

/// The folders that a `pom.xml` names for tests and their resources.
pub fn test_paths(files: &dyn Files) -> Vec<String> {
    let mut paths = Vec::new();
    for pom in files.paths().iter().filter(|path| path.file_name() == "pom.xml") {
        let text = files.text(pom).unwrap_or_default();
        if !text.contains("<testSourceDirectory") && !text.contains("<testResource") {
            continue;
        }
        let Some(project) = Element::parse(&text) else { continue };
        for build in project.named("build") {
            let resources = build.named("testResources").flat_map(|it| it.named("testResource"));
            let folders = resources.map(|it| it.text_of("directory"));
            for folder in folders.chain([build.text_of("testSourceDirectory")]) {
                let folder = pattern!(r"^\$\{(project\.)?basedir\}/").replace(folder, "");
                // Some projects give their tests the top folder, or the product's, as a resource.
                if folder.to_lowercase().contains("test") && !folder.contains('$') {
                    paths.extend(pom.join(&format!("../{folder}")).map(|it| it.to_string()));
                }
            }
        }
    }
    paths
}

/// Whether Surefire is set to report the tests in `file` by their display names.
pub fn reports_display_names(file: &RepoPath, files: &dyn Files) -> bool {
    poms_above(file, files).any(|text| pattern!(r"<usePhrasedTestCase\w+>\s*true").is_match(&text))
}

/// Whether the project gives Surefire classes to exclude, in place of its default.
pub fn has_excludes(file: &RepoPath, files: &dyn Files) -> bool {
    let excludes = |text: String| {
        let settings = parts(&text).settings;
        settings.iter().any(|it| it.contains("maven-surefire-plugin") && it.contains("<excludes>"))
    };
    poms_above(file, files).any(excludes)
}

fn poms_above(file: &RepoPath, files: &dyn Files) -> impl Iterator<Item = String> {
    let folders = std::iter::successors(file.join("..").ok(), |folder| folder.join("..").ok());
    folders.filter_map(|folder| files.text(&folder.join("pom.xml").ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::files::MemoryFiles;

    /// Which parts of a `pom.xml` change when `added` is put in.
    fn changed(added: &str) -> &'static str {
        let pom = |added| {
            let surefire = "<artifactId>maven-surefire-plugin</artifactId>\
                <configuration><excludes>${left.out}</excludes></configuration>";
            format!(
                "<project><build><plugins><plugin>{surefire}</plugin></plugins></build>{added}</project>"
            )
        };
        let old = parts(&pom(""));
        let new = parts(&pom(added));
        match (old.settings != new.settings, old.code != new.code) {
            (true, _) => "settings",
            (false, true) => "code",
            (false, false) => "neither",
        }
    }

    #[test]
    fn a_dependency_is_no_setting_and_a_switch_for_the_tests_is() {
        let dependency = |rest| {
            format!(
                "<dependencies><dependency><artifactId>a</artifactId>{rest}</dependency></dependencies>"
            )
        };
        let plugin = |name, rest| {
            format!(
                "<build><plugins><plugin><artifactId>{name}</artifactId>{rest}</plugin></plugins></build>"
            )
        };
        let property = |name| format!("<properties><{name}>1</{name}></properties>");
        for (added, expected) in [
            ("<!-- skipTests -->\n".to_owned(), "neither"),
            (dependency("<scope>test</scope>"), "neither"),
            (property("testng.version"), "neither"),
            (dependency(""), "code"),
            ("<modules><module>testkit</module></modules>".to_owned(), "code"),
            (property("maven.compiler.release"), "code"),
            (plugin("maven-surefire-plugin", "<version>3</version>"), "code"),
            (
                plugin(
                    "maven-compiler-plugin",
                    "<configuration><release>21</release></configuration>",
                ),
                "code",
            ),
            (dependency("<scope>system</scope>"), "settings"),
            (property("skipTests"), "settings"),
            (property("maven.test.skip"), "settings"),
            (property("argLine"), "settings"),
            (property("left.out"), "settings"),
            (format!("<profiles><profile>{}</profile></profiles>", property("test")), "settings"),
            (plugin("maven-antrun-plugin", "<executions/>"), "settings"),
            (
                plugin("maven-compiler-plugin", "<configuration><testExcludes/></configuration>"),
                "settings",
            ),
            ("<build><testSourceDirectory>x</testSourceDirectory></build>".to_owned(), "settings"),
            ("<build>".to_owned(), "settings"),
        ] {
            assert_eq!(changed(&added), expected, "{added}");
        }
    }

    #[test]
    fn a_pom_can_name_the_folders_of_its_tests() {
        let pom = "<project><build><testSourceDirectory>${basedir}/test</testSourceDirectory>\
            <testResources><testResource><directory>.</directory></testResource></testResources></build></project>";
        assert_eq!(test_paths(&MemoryFiles::from_iter([("core/pom.xml", pom)])), ["core/test"]);
    }
}
