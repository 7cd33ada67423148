//! The JUnit XML report, for CI servers.

use std::time::Duration;

use anstream::adapter::strip_str;
use anyhow::Result;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::console::{WIDTH_OF_A_FILE, print_bytes};
use super::failure;
use crate::base::text;
use crate::judge::{Judgement, Results, Verdict};

pub fn print(run: &Judgement) -> Result<()> {
    let solution = text::path(&run.solution);
    let mut tests = Vec::new();
    if let Results::NotBuilt { skipped } = &run.results {
        let log = text::log_lines(run.log.as_bytes()).join("\n");
        let status = status(Verdict::CompileError, "the solution did not build", &log);
        tests.push(test("build", status, Duration::ZERO));
        for name in skipped {
            tests.push(test(name, TestCaseStatus::skipped(), Duration::ZERO));
        }
    }
    for case in run.cases() {
        let coloured = failure::describe(case, WIDTH_OF_A_FILE).join("\n");
        let status = status(case.verdict, &case.message, &strip_str(&coloured).to_string());
        tests.push(test(&case.name, status, case.usage.wall));
    }
    for test in &mut tests {
        test.set_classname(&solution);
    }
    let mut suite = TestSuite::new(&solution);
    suite.add_test_cases(tests).set_time(run.usage().wall);
    let mut report = Report::new("harness");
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
