//! The JUnit XML report, for CI servers.

use std::time::Duration;

use anyhow::Result;
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::console::{DEFAULT_WIDTH, print_bytes};
use super::{Line, failure};
use crate::base::text;
use crate::verdict::{Run, Verdict};

pub fn print(run: &Run) -> Result<()> {
    let solution = text::path(&run.solution);
    let mut suite = TestSuite::new(&solution);
    let mut add_test = |name: &str, status, time| {
        let mut test = TestCase::new(text::escape(name), status);
        test.set_classname(&solution).set_time(time);
        suite.add_test_case(test);
    };
    if !run.is_built() {
        let log = text::log_lines(run.build_log.as_bytes()).join("\n");
        let status = status(Verdict::CompileError, "the solution did not build", &log);
        add_test("build", status, Duration::ZERO);
    }
    for case in &run.cases {
        let lines = failure::describe(case, DEFAULT_WIDTH);
        let details = Vec::from_iter(lines.iter().map(Line::plain)).join("\n");
        let status = status(case.verdict, &case.message, &details);
        add_test(&case.name, status, case.usage.wall);
    }
    suite.set_time(run.usage().wall);
    let mut report = quick_junit::Report::new("harness");
    report.set_time(run.usage().wall).add_test_suite(suite);
    print_bytes(report.to_string()?.as_bytes())
}

fn status(verdict: Verdict, message: &str, details: &str) -> TestCaseStatus {
    let kind = match verdict {
        Verdict::Accepted => return TestCaseStatus::success(),
        Verdict::Skipped => return TestCaseStatus::skipped(),
        // CI servers count a skipped test as a pass, so a case that could not be judged is an error.
        Verdict::NoAnswer | Verdict::JudgeError => NonSuccessKind::Error,
        _ => NonSuccessKind::Failure,
    };
    let mut status = TestCaseStatus::non_success(kind);
    status
        .set_type(verdict.code())
        .set_message(format!("{verdict}: {}", text::escape(message)))
        .set_description(details);
    status
}
