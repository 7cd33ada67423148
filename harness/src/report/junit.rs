//! The JUnit XML report, for CI servers.

use std::time::Duration;

use anstream::adapter::strip_str;
use anyhow::Result;
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::console::{WIDTH_OF_A_FILE, print_bytes};
use super::failure;
use crate::base::text;
use crate::verdict::{Run, Verdict};

pub fn print(run: &Run) -> Result<()> {
    let solution = text::path(&run.solution);
    let mut tests = Vec::new();
    if !run.is_built() {
        let log = text::log_lines(run.build_log.as_bytes()).join("\n");
        tests.push(test(
            "build",
            status(Verdict::CompileError, "the solution did not build", &log),
            Duration::ZERO,
        ));
    }
    for case in &run.cases {
        let coloured = failure::describe(case, WIDTH_OF_A_FILE).join("\n");
        let status = status(case.verdict, &case.message, &strip_str(&coloured).to_string());
        tests.push(test(&case.name, status, case.usage.wall));
    }
    for test in &mut tests {
        test.set_classname(&solution);
    }
    let mut suite = TestSuite::new(&solution);
    suite.add_test_cases(tests).set_time(run.usage().wall);
    let mut report = quick_junit::Report::new("harness");
    report.set_time(run.usage().wall).add_test_suite(suite);
    print_bytes(report.to_string()?.as_bytes())
}

fn test(name: &str, status: TestCaseStatus, time: Duration) -> TestCase {
    let mut test = TestCase::new(text::escape(name), status);
    test.set_time(time);
    test
}

fn status(verdict: Verdict, message: &str, details: &str) -> TestCaseStatus {
    let kind = match verdict {
        Verdict::Accepted => return TestCaseStatus::success(),
        Verdict::Skipped => return TestCaseStatus::skipped(),
        // A server takes a skip for a pass, so a case that could not be judged is an error.
        Verdict::NoAnswer | Verdict::JudgeError => NonSuccessKind::Error,
        _ => NonSuccessKind::Failure,
    };
    let mut status = TestCaseStatus::non_success(kind);
    status
        .set_type(verdict.code())
        .set_message(format!("{verdict}: {message}"))
        .set_description(details);
    status
}
