//! Gives each case one result. A verdict is a value, and an error means that the harness could not judge.
//!
//! An `Evaluator` holds a problem's limits, checker and interactor, and judges several cases at once in a `Pool`.
//!
//! 1. The solution runs as a `Call`, which finds out whether it exceeded a limit or crashed.
//! 2. If it did not, its output is compared with the answer, or is judged by a `Checker`.
//! 3. If other work on the machine may have decided the result, `attempt` repeats both steps with nothing else running.
//!
//! Each case yields a `CaseResult`, and together they are a `Run`. If a failed input has several tests, `failing_test`
//! finds the one that failed.

mod attempt;
mod call;
mod case_run;
mod checker;
mod conversation;
mod details;
mod evaluator;
pub mod expectation;
mod failing_test;
mod hints;
mod interaction;
mod kattis;
mod points;
pub mod pool;
mod relay;
mod result;
mod run;
pub mod sanitizer;
mod score;
mod testlib;

pub use self::call::{Call, ToolFailure};
pub use self::details::{FailingTest, FailureDetails, Preview, Speaker};
pub use self::evaluator::Evaluator;
pub use self::result::{CaseResult, Severity, Verdict};
pub use self::run::{MAX_DETAILED_FAILURES, Run, failures_to_show};
pub use self::score::{GroupResult, Score};
