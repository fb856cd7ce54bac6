//! JUnit XML.

use std::io;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use crate::report::printable;
use crate::{Outcome, Record};

pub fn write(
    suite: &str,
    records: &[Record],
    [_, failed, skipped]: [usize; 3],
) -> io::Result<Vec<u8>> {
    let seconds: f64 = records.iter().map(|record| record.time.as_secs_f64()).sum();
    let totals = [
        ("name", printable(suite)),
        ("tests", records.len().to_string()),
        ("failures", failed.to_string()),
        ("errors", "0".to_owned()),
        ("skipped", skipped.to_string()),
        ("time", format!("{seconds:.3}")),
    ];
    let mut xml = Writer::new_with_indent(Vec::new(), b' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    xml.create_element("testsuites").write_inner_content(|xml| {
        xml.create_element("testsuite")
            .with_attributes(totals.iter().map(|(key, value)| (*key, value.as_str())))
            .write_inner_content(|xml| {
                records.iter().try_for_each(|record| write_case(xml, suite, record))
            })
            .map(drop)
    })?;
    Ok([xml.into_inner(), b"\n".to_vec()].concat())
}

fn write_case(xml: &mut Writer<Vec<u8>>, suite: &str, record: &Record) -> io::Result<()> {
    let (name, time) = (printable(&record.name), format!("{:.3}", record.time.as_secs_f64()));
    let attributes = [("classname", suite), ("name", &name), ("time", &time)];
    let case = xml.create_element("testcase").with_attributes(attributes);
    let (element, reason) = match &record.outcome {
        Outcome::Pass => return case.write_empty().map(drop),
        Outcome::Fail(reason) | Outcome::Differ(reason) => ("failure", printable(reason)),
        Outcome::Skip(reason) => ("skipped", printable(reason)),
    };
    case.write_inner_content(|xml| {
        xml.create_element(element)
            .with_attribute(("message", reason.lines().next().unwrap_or_default()))
            .write_text_content(BytesText::new(&reason))
            .map(drop)
    })
    .map(drop)
}
