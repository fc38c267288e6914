//! The results of `check` as JUnit XML, one test case a design.

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::Entry;
use crate::cli::PROGRAM;

pub(super) fn report(entries: &[Entry]) -> String {
    let mut suite = TestSuite::new("check");
    suite.add_test_cases(entries.iter().map(test_case));
    let mut report = Report::new(PROGRAM);
    report.add_test_suite(suite);
    let text = report.to_string().expect("writing to memory does not fail");
    // The library drops control characters, but XML forbids these two as well.
    text.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

/// A design that could not be run is an error, and one that ran wrongly a failure.
fn test_case(entry: &Entry) -> TestCase {
    let messages = entry.messages().join("\n");
    let (mut status, headline) = match &entry.result {
        Ok(outcome) if outcome.passed() => (TestCaseStatus::success(), String::new()),
        Ok(outcome) => (TestCaseStatus::non_success(NonSuccessKind::Failure), outcome.to_string()),
        Err(error) => (TestCaseStatus::non_success(NonSuccessKind::Error), error.to_string()),
    };
    status.set_message(headline.lines().next().unwrap_or("")).set_description(&messages);
    let mut case = TestCase::new(&entry.file, status);
    case.set_classname(PROGRAM).set_time(entry.time);
    case.set_system_out(entry.summary()).set_system_err(messages);
    case
}
