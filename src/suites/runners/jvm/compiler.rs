//! Reads the compilers' errors from the output of Maven and Gradle.

use std::collections::BTreeSet;

use crate::formats::pattern::pattern;
use crate::model::path::RepoPath;
use crate::suites::runners::suite_run::SuiteRun;

/// Whether the build tool itself says that a compiler has failed. A test may print such errors too.
pub fn has_failed(output: &str) -> bool {
    let of_maven = pattern!(r"Failed to execute goal \S+:(?i:(test-?)?compile(Tests)?) ");
    let of_gradle = pattern!(r"Execution failed for task '[^']*:(compile|kapt)\w*'");
    of_maven.is_match(output) || of_gradle.is_match(output)
}

/// The files of the commit that have errors. Generated sources are left out.
pub fn files_with_errors(output: &str, run: &SuiteRun) -> BTreeSet<RepoPath> {
    let files = paths_with_errors(output).into_iter().filter_map(|path| run.repo_path(path));
    files.filter(|file| run.files.paths().binary_search(file).is_ok()).collect()
}

/// The absolute paths that the errors of Java, Kotlin, Groovy and Scala name.
pub fn paths_with_errors(output: &str) -> BTreeSet<String> {
    let error = pattern!(
        r"(?mx)
        (?: ^(?:\x1b\[[\d;]*m)* \[ (?:\x1b\[[\d;]*m)* (?:ERROR|Error) (?:\x1b\[[\d;]*m)* \] | ^e: )
            \ (?:file://)? (/.+?\.(?:java|kt|groovy|scala)) :
        | ^\ * (/.+?\.java) :\d+:\ error:
        | ^ (/.+?\.groovy) :\ \d+:"
    );
    let found = error.captures_iter(output);
    found
        .filter_map(|found| {
            let path = found.iter().skip(1).flatten().next()?.as_str();
            if found[0].contains("file://") {
                return Some(percent_encoding::percent_decode_str(path).decode_utf8_lossy().into());
            }
            Some(path.to_owned())
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn errors_name_their_files_and_warnings_do_not() {
        let output = "[ERROR] /w/my app/A.java:[3,9] cannot find symbol\n\
            [\u{1b}[1;31mERROR\u{1b}[m] /w/B.java:[3,9] cannot find symbol\n\
            [WARNING] /w/Old.java:[1,1] deprecated\n\
            /w/C.java:3: error: cannot find symbol\n\
            /w/Old.java:3: warning: [removal]\n\
            e: file:///w/my%20app/D.kt:3:9 Unresolved reference 'join'.\n\
            w: file:///w/Old.kt:3:9 unused\n\
            /w/E.groovy: 3: unable to resolve class Words\n";
        assert_eq!(
            Vec::from_iter(paths_with_errors(output)),
            ["/w/B.java", "/w/C.java", "/w/E.groovy", "/w/my app/A.java", "/w/my app/D.kt"]
        );
        assert!(!has_failed(output));
    }

    #[test]
    fn only_a_compilers_goal_or_task_is_a_failure_to_compile() {
        let goal = "[ERROR] Failed to execute goal org.apache.maven.plugins:maven";
        assert!(has_failed(&format!("{goal}-compiler-plugin:3.10.1:testCompile (default) on")));
        assert!(!has_failed(&format!("{goal}-surefire-plugin:2.22.3:test (default-test) on")));
        assert!(has_failed("Execution failed for task ':core:compileTestJava'."));
        assert!(!has_failed("Execution failed for task ':compiler:test'."));
    }
}
