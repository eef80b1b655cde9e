//! Reads what a JUnit report says about each test that failed.

use std::io::BufRead;

use quick_xml::XmlVersion;
use quick_xml::events::{BytesStart, Event};

use super::xml;

const MAX_FAILURES: usize = 50;
const MAX_FAILURE_BYTES: usize = 8 << 10;

pub struct Failed {
    pub test: String,
    /// The failure's message and its details.
    pub text: String,
}

/// The failures in `report`, up to the place where it stops being XML.
pub fn read(mut report: impl BufRead) -> Vec<Failed> {
    // Any other report would be read whole, as one text.
    let start = String::from_utf8_lossy(report.fill_buf().unwrap_or_default());
    if !start.trim_start_matches('\u{feff}').trim_start().starts_with('<') {
        return Vec::new();
    }
    let mut reader = xml::reader(report);
    let mut buffer = Vec::new();
    let mut failures = Vec::new();
    let mut test = String::new();
    // The message and the details of the failure that is being read.
    let mut open: Option<(String, String)> = None;
    while failures.len() < MAX_FAILURES
        && let Ok(event) = reader.read_event_into(&mut buffer)
    {
        match (event, &mut open) {
            (Event::Start(tag), _) => match tag.local_name().as_ref() {
                "testcase" => test = attribute(&tag, "name"),
                "failure" | "error" => open = Some((attribute(&tag, "message"), String::new())),
                _ => {}
            },
            (Event::Text(text), Some((_, details))) => details.push_str(&text),
            (Event::CData(text), Some((_, details))) => details.push_str(&text),
            (Event::GeneralRef(name), Some((_, details))) => {
                let reference = format!("&{};", &*name);
                details.push_str(&quick_xml::escape::unescape(&reference).unwrap_or_default());
            }
            (Event::End(_), Some((message, details))) => {
                let shown = if details.contains(message.as_str()) { "" } else { message };
                let mut text = format!("{shown}\n{details}").trim().to_owned();
                text.truncate(text.floor_char_boundary(MAX_FAILURE_BYTES));
                failures.push(Failed { test: test.clone(), text });
                open = None;
            }
            (Event::Eof, _) => break,
            _ => {}
        }
        buffer.clear();
    }
    failures
}

fn attribute(tag: &BytesStart, name: &str) -> String {
    let found = tag.try_get_attribute(name).ok().flatten();
    let value = found.as_ref().and_then(|it| it.normalized_value(XmlVersion::Implicit1_0).ok());
    value.unwrap_or_default().into_owned()
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_failure_comes_with_its_tests_name_its_message_and_its_details() {
        let report = "<testsuite><testcase name='ok'/><testcase name='a'><failure message='1 &lt; 2'/></testcase>\
            <testcase name='b'><error message='boom'>boom &amp; <![CDATA[<trace>]]></error></testcase><broken";
        let found = super::read(report.as_bytes())
            .into_iter()
            .map(|it| format!("{}: {}", it.test, it.text));
        assert_eq!(found.collect::<Vec<_>>(), ["a: 1 < 2", "b: boom & <trace>"]);
    }
}
