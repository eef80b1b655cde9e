//! Reads TRX, the one report that `dotnet test` writes without a further package.

use std::collections::HashMap;
use std::io::BufRead;

use quick_xml::XmlVersion;
use quick_xml::events::{BytesStart, Event};

use super::xml;
use crate::model::results::{Outcome, Report, WHOLE_SUITE};

/// Adds the tests of one file to `report`. Returns `None` if the file is not a whole TRX report.
///
/// A project has a file for each framework that it targets. A test's worst result in them counts.
pub fn read_into(source: impl BufRead, report: &mut Report) -> Option<()> {
    let mut reader = xml::reader(source);
    let mut buffer = Vec::new();
    let mut results = Vec::new();
    // By a test's id. The definitions come after the results.
    let mut classes = HashMap::new();
    let mut defined = String::new();
    let mut has_failed = false;
    loop {
        buffer.clear();
        match reader.read_event_into(&mut buffer).ok()? {
            Event::Start(tag) => match tag.local_name().as_ref() {
                "UnitTestResult" => {
                    let outcome = match attribute(&tag, "outcome")?.as_str() {
                        "Passed" => Outcome::Passed,
                        "NotExecuted" | "Inconclusive" => Outcome::Skipped,
                        _ => Outcome::Failed,
                    };
                    results.push((
                        attribute(&tag, "testId")?,
                        attribute(&tag, "testName")?,
                        outcome,
                    ));
                }
                "ResultSummary" => has_failed = attribute(&tag, "outcome")? == "Failed",
                "UnitTest" => defined = attribute(&tag, "id")?,
                "TestMethod" => {
                    classes.insert(defined.clone(), attribute(&tag, "className")?);
                }
                _ => {}
            },
            Event::End(tag) if tag.local_name().as_ref() == "TestRun" => break,
            Event::Eof => return None,
            _ => {}
        }
    }
    // The tests' process did not start, or has crashed.
    if has_failed && results.iter().all(|(_, _, outcome)| *outcome != Outcome::Failed) {
        report.broken.insert(WHOLE_SUITE.to_owned());
    }
    for (id, name, outcome) in results {
        let class = classes.get(&id).map_or("", String::as_str);
        // xUnit.net puts the class in front of a test's name, and NUnit and MSTest do not.
        let name = name.strip_prefix(&format!("{class}.")).unwrap_or(&name);
        report.record(WHOLE_SUITE, &format!("{class}::{name}"), outcome);
    }
    Some(())
}

fn attribute(tag: &BytesStart, name: &str) -> Option<String> {
    let found = tag.try_get_attribute(name).ok()??;
    Some(found.normalized_value(XmlVersion::Implicit1_0).ok()?.into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    const REPORT: &str = "\u{feff}<?xml version='1.0' encoding='utf-8'?>
        <TestRun xmlns='http://microsoft.com/schemas/VisualStudio/TeamTest/2010'><Results>
        <UnitTestResult testId='1' testName='A.SlugTests.Joins(text: &quot;a&quot;)' outcome='Passed'/>
        <UnitTestResult testId='2' testName='Lowers' outcome='Failed'><Output/></UnitTestResult>
        <UnitTestResult testId='3' testName='Lowers' outcome='NotExecuted'/>
        </Results><TestDefinitions>
        <UnitTest id='1'><Execution id='7'/><TestMethod className='A.SlugTests' name='Joins'/></UnitTest>
        <UnitTest id='2'><Execution id='8'/><TestMethod className='A.SlugTests' name='Lowers'/></UnitTest>
        <UnitTest id='3'><Execution id='9'/><TestMethod className='A.TitleTests' name='Lowers'/></UnitTest>
        </TestDefinitions></TestRun>";

    #[test]
    fn each_result_gets_the_class_of_its_definition() {
        let mut report = Report::new("test");
        read_into(REPORT.as_bytes(), &mut report).unwrap();
        let found = report.cases.iter().map(|(id, case)| format!("{id} {:?}", case.outcome));
        let expected = [
            "A.SlugTests::Joins(text: \"a\") Passed",
            "A.SlugTests::Lowers Failed",
            "A.TitleTests::Lowers Skipped",
        ];
        assert_eq!(Vec::from_iter(found), expected);
    }

    #[test]
    fn a_run_that_was_aborted_is_no_empty_suite() {
        let mut report = Report::new("test");
        read_into(&b"<TestRun><ResultSummary outcome='Failed'/></TestRun>"[..], &mut report)
            .unwrap();
        assert!(report.is_broken(WHOLE_SUITE));
    }

    #[test]
    fn half_a_report_is_no_report() {
        let half = REPORT.trim_end_matches("</TestRun>");
        assert!(read_into(half.as_bytes(), &mut Report::new("test")).is_none());
    }
}
