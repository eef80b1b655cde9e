//! Reads a JUnit report as a stream, so that a large one is never in memory whole.

use std::collections::HashSet;
use std::io::{self, BufRead, BufReader, Cursor, Read};

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::model::results::{Outcome, Report, WHOLE_SUITE};

const MAX_DEPTH: usize = 1000;

/// What is needed to make sense of the names in a report.
pub struct Naming<'a> {
    /// Each way in which a report may name a file of the project.
    pub modules: &'a HashSet<String>,
    /// The worktree's path with a closing slash, which is taken out of names.
    pub root: &'a str,
}

/// Adds the tests of one file to `report`. Returns `None` if the file is not a whole JUnit report.
pub fn read_into(source: impl BufRead, naming: &Naming, report: &mut Report) -> Option<()> {
    read_cases(source, naming.root, |case, suite| case.record(suite, naming, report))
}

/// Gives each test case of one file to `found`, with the name of the suite that it is in. `root` is as
/// in [`Naming`]. Returns `None` if the file is not a whole JUnit report.
pub fn read_cases(
    source: impl BufRead,
    root: &str,
    mut found: impl FnMut(Element, &str),
) -> Option<()> {
    let mut reader = reader(source);
    let mut buffer = Vec::new();
    let mut open: Vec<Element> = Vec::new();
    let mut has_root = false;
    loop {
        buffer.clear();
        match reader.read_event_into(&mut buffer).ok()? {
            Event::Start(tag) => {
                let element = Element::read(&tag, root)?;
                match open.last_mut() {
                    Some(parent) => parent.note_child(&element.tag),
                    None if has_root || !is_root(&element.tag) => return None,
                    None => has_root = true,
                }
                if open.len() == MAX_DEPTH {
                    return None;
                }
                open.push(element);
            }
            Event::End(_) => {
                let element = open.pop()?;
                if element.tag == "testcase" {
                    let suite = open.last().map_or("", |parent| &parent.name);
                    found(element, suite);
                }
            }
            Event::Text(text) if open.is_empty() && !text.trim().is_empty() => return None,
            Event::Text(text) => note_text(&mut open, &text),
            Event::CData(text) => note_text(&mut open, &text),
            Event::Eof => return (has_root && open.is_empty()).then_some(()),
            _ => {}
        }
    }
}

pub fn is_root(tag: &str) -> bool {
    matches!(tag, "testsuites" | "testsuite")
}

/// The name of a document's first element.
pub fn root_tag(source: impl BufRead) -> Option<String> {
    let mut reader = reader(source);
    let mut buffer = Vec::new();
    loop {
        match reader.read_event_into(&mut buffer).ok()? {
            Event::Start(tag) => return Some(tag.local_name().as_ref().to_owned()),
            Event::Eof => return None,
            _ => {}
        }
    }
}

pub(super) fn reader(source: impl BufRead) -> Reader<impl BufRead> {
    let mut reader =
        Reader::from_reader(BufReader::new(Sanitized { source, piece: Cursor::default() }));
    reader.config_mut().expand_empty_elements = true;
    reader
}

/// Marks the open elements if `text` reports a Python syntax error.
fn note_text(open: &mut [Element], text: &str) {
    if text.contains("E   SyntaxError") || text.contains("IndentationError:") {
        for element in open {
            element.mentions_syntax_error = true;
        }
    }
}

/// An element of the report, such as a test case, with what its children have shown so far.
pub struct Element {
    tag: String,
    pub name: String,
    pub class: String,
    pub outcome: Outcome,
    pub is_retried: bool,
    mentions_syntax_error: bool,
}

impl Element {
    fn read(tag: &BytesStart, root: &str) -> Option<Self> {
        let mut element = Self {
            tag: tag.local_name().as_ref().to_owned(),
            name: String::new(),
            class: String::new(),
            outcome: Outcome::Passed,
            is_retried: false,
            mentions_syntax_error: false,
        };
        for attribute in tag.attributes() {
            let attribute = attribute.ok()?;
            let value = || attribute.normalized_value(XmlVersion::Implicit1_0).ok();
            match attribute.key.as_ref() {
                "name" => element.name = value()?.replace(root, ""),
                "classname" => element.class = value()?.replace(root, ""),
                "status" => match &*value()? {
                    "fail" | "failed" | "error" => element.outcome = Outcome::Failed,
                    "skipped" | "notrun" | "disabled" => element.outcome = Outcome::Skipped,
                    "flaky" => element.is_retried = true,
                    _ => {}
                },
                "flaky" if value()? == "true" => element.is_retried = true,
                _ => {}
            }
        }
        Some(element)
    }

    fn note_child(&mut self, tag: &str) {
        match tag {
            "failure" | "error" => self.outcome = Outcome::Failed,
            "skipped" => self.outcome = self.outcome.max(Outcome::Skipped),
            // Surefire's elements for a try that failed. Gradle and nextest write them too.
            "flakyFailure" | "flakyError" | "rerunFailure" | "rerunError" | "rerun" => {
                self.is_retried = true;
            }
            _ => {}
        }
    }

    fn record(self, suite: &str, naming: &Naming, report: &mut Report) {
        let Self { name, class, outcome, .. } = self;
        if outcome == Outcome::Failed && is_load_failure(&class, &name, naming.modules) {
            report.broken.insert(WHOLE_SUITE.to_owned());
            if self.mentions_syntax_error {
                report.unparsed.insert(name);
            }
            return;
        }
        let group = if class.is_empty() { suite } else { &class };
        let name = if group.is_empty() { name } else { format!("{group}::{name}") };
        let id = report.record_another(WHOLE_SUITE, &name, outcome);
        if self.is_retried {
            report.mark_retried(&id);
        }
    }
}

/// Whether a failed test case is really a file that did not load. Runners report such a file as a
/// test, which disappears once the file loads.
fn is_load_failure(class: &str, name: &str, modules: &HashSet<String>) -> bool {
    const MARKERS: [&str; 6] = [
        "(unhandled error)",
        "[build failed]",
        "[setup failed]",
        "initializationError",
        "_FailedTest",
        "Test suite failed to run",
    ];
    MARKERS.iter().any(|mark| name.contains(mark) || class.contains(mark))
        || (modules.contains(name) && (class.is_empty() || class == name || class == "test"))
}

/// A reader that drops control characters and replaces bytes that are not UTF-8. Real tools copy
/// terminal colours and raw bytes into their reports, although XML forbids both.
struct Sanitized<R> {
    source: R,
    piece: Cursor<Vec<u8>>,
}

impl<R: BufRead> Read for Sanitized<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        const MAX_PIECE_BYTES: u64 = 1 << 20;
        while self.piece.fill_buf()?.is_empty() {
            // A piece ends with a tag, so that no character of a name is cut in two.
            let mut bytes = Vec::new();
            if self.source.by_ref().take(MAX_PIECE_BYTES).read_until(b'>', &mut bytes)? == 0 {
                return Ok(0);
            }
            let mut text = String::from_utf8_lossy(&bytes).into_owned();
            text.retain(|c| !c.is_control() || c.is_whitespace());
            self.piece = Cursor::new(text.into_bytes());
        }
        self.piece.read(buffer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(text: impl AsRef<[u8]>) -> Option<Report> {
        let mut report = Report::new("test");
        let naming = Naming { modules: &["tests.test_a".to_owned()].into(), root: "/work/" };
        read_into(text.as_ref(), &naming, &mut report).map(|()| report)
    }

    #[test]
    fn reports_are_read_as_real_tools_write_them() {
        let report = parsed(
            "\u{feff}\n<?xml version='1.0'?><testsuites><testsuite name='s'><testsuite name='t'>\
             <testcase name='a'/><testcase classname='C' name='b'><error>\u{1b}[31m</error></testcase>\
             <testcase name='c' status='notrun'/></testsuite></testsuite></testsuites>",
        );
        let outcomes: Vec<_> = report.unwrap().cases.values().map(|case| case.outcome).collect();
        assert_eq!(outcomes, [Outcome::Failed, Outcome::Passed, Outcome::Skipped]);
    }

    #[test]
    fn a_name_loses_its_escapes_and_the_path_of_the_worktree() {
        let case = b"<testsuite><testcase classname='/work/a.js' name='1 &lt;\n2'>\xff</testcase></testsuite>";
        let ids: Vec<_> =
            parsed(case).unwrap().cases.iter().map(|(id, _)| id.to_string()).collect();
        assert_eq!(ids, ["a.js::1 < 2"]);
    }

    #[test]
    fn a_test_that_passed_only_when_it_was_tried_again_is_flaky() {
        let case = |children: &str| {
            let text = format!("<testsuite><testcase name='a'>{children}</testcase></testsuite>");
            let case = parsed(text).unwrap().cases.values().next().unwrap().clone();
            (case.outcome, case.flaky)
        };
        for tag in ["flakyFailure", "flakyError", "rerunFailure", "rerunError"] {
            assert_eq!(case(&format!("<{tag}/>")), (Outcome::Passed, true), "{tag}");
            assert_eq!(case(&format!("<failure/><{tag}/>")).0, Outcome::Failed, "{tag}");
        }
        assert_eq!(case("<system-out>flakyFailure</system-out>"), (Outcome::Passed, false));
    }

    #[test]
    fn a_file_that_did_not_load_is_no_test() {
        let case =
            "<testcase classname='' name='tests.test_a'><error>E   SyntaxError</error></testcase>";
        let report = parsed(format!("<testsuite>{case}</testsuite>")).unwrap();
        assert!(report.cases.is_empty() && report.is_broken(WHOLE_SUITE));
        assert!(report.unparsed.contains("tests.test_a"));
    }

    #[test]
    fn half_a_report_is_no_report() {
        let cut_off = ["<testsuite><testcase name='a'/>", "<testsuite><testcase name='a"];
        for text in
            ["", "<html/>", "<testsuite/><testsuite/>", "<testsuite/>x"].iter().chain(&cut_off)
        {
            assert!(parsed(text).is_none(), "{text}");
        }
    }
}
