//! Finds the test that failed, in an input of many: the first tests alone pass, and with one more they do not.
//! When in any doubt it names none.

use std::io::Read;
use std::ops::{Range, RangeInclusive};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::case_run::CaseRun;
use super::result::VerdictWithReason;
use super::{CaseResult, Evaluator, Preview, Verdict, attempt};
use crate::base::text::filled_lines;
use crate::base::{Notes, Size, Time, files};
use crate::check::{self, Comparison};
use crate::compile::Program;
use crate::problem::{Case, CaseFile};
use crate::process::{Runner, Scratch};
use crate::settings::Limits;
use crate::shape::Split;

const TIME_TO_SEARCH: Duration = Duration::from_secs(1);
/// No search takes fewer.
const FEWEST_RUNS: u32 = 4;
const LARGEST: Size = Size::mib(16);
const MOST_LINES_LEFT_OUT: usize = 3;

#[derive(Debug)]
pub struct FailingTest {
    /// Of the input, from 1.
    pub lines: RangeInclusive<usize>,
    /// Its number and how many there are, if a shape says that they are tests. They may be the queries of one.
    pub place: Option<(usize, usize)>,
    pub text: Preview,
    pub passes_alone: bool,
}

impl Evaluator<'_> {
    /// Adds the test to the details of a wrong answer or a crash, if it can be found.
    pub fn find_failing_test(
        &self,
        runner: &Runner,
        program: &Program,
        case: &Case,
        result: &mut CaseResult,
        notes: &Notes,
    ) {
        let is_findable = matches!(result.verdict, Verdict::WrongAnswer | Verdict::RuntimeError)
            && !self.settings.has_referee()
            && result.usage.wall * FEWEST_RUNS <= TIME_TO_SEARCH;
        if !is_findable {
            return;
        }
        let failing_test = self.failing_test(runner, program, case, result, notes);
        if let Some(details) = &mut result.details {
            details.failing_test = failing_test;
        }
    }

    fn failing_test(
        &self,
        runner: &Runner,
        program: &Program,
        case: &Case,
        failure: &CaseResult,
        notes: &Notes,
    ) -> Option<FailingTest> {
        let deadline = Instant::now() + TIME_TO_SEARCH;
        let input = case.input.text(LARGEST).ok()??;
        let answer = match &case.answer {
            Some(answer) => answer.text(LARGEST).ok()??,
            None => String::new(),
        };
        let shape = self.settings.shape().unwrap_or_else(|mistake| {
            notes.warn(format!("{mistake:#}"));
            None
        });
        if shape.as_ref().is_some_and(|shape| !shape.has_tests()) {
            return None;
        }
        let by_shape = shape.and_then(|shape| Split::by_shape(&shape, &input));
        let is_known = by_shape.is_some();
        let split = by_shape.or_else(|| Split::by_guess(&input, &answer))?;

        // A part of the input that takes longer than the whole has gone astray.
        let limits = Limits {
            time: self.limits.time.min(Time(failure.usage.cpu + TIME_TO_SEARCH / 4)),
            ..self.limits
        };
        let mut search = Search {
            case_run: CaseRun::new(self, program, case, limits),
            runner,
            failure,
            has_line_for_each: filled_lines(answer.as_bytes()) == split.count(),
            counts_lines: false,
            split,
            answer: answer.as_bytes(),
            folder: Scratch::new().ok()?,
            deadline,
        };
        let (index, before) = search.first_failing()?;
        let (test, lines) = search.split.test(index);
        let mut text = Preview::default();
        text.push(test.as_bytes());
        Some(FailingTest {
            lines,
            place: is_known.then_some((index + 1, search.split.count())),
            text,
            passes_alone: index > 0 && search.passes_alone(index, &before),
        })
    }
}

struct Search<'a> {
    case_run: CaseRun<'a>,
    runner: &'a Runner,
    failure: &'a CaseResult,
    split: Split<'a>,
    answer: &'a [u8],
    /// Whether the answer has as many lines as there are tests.
    has_line_for_each: bool,
    /// Whether the output has not, so that a test without its one line is the one at fault.
    counts_lines: bool,
    folder: Scratch,
    deadline: Instant,
}

/// What the solution did with some of the tests.
#[derive(Clone, Default)]
struct Probe {
    tests: usize,
    output: Vec<u8>,
    fault: Option<VerdictWithReason>,
}

impl Search<'_> {
    /// Its index, and the run of all before it.
    fn first_failing(&mut self) -> Option<(usize, Probe)> {
        let whole = self.run(0..self.split.count())?;
        self.counts_lines = self.has_line_for_each && filled_lines(&whole.output) != whole.tests;
        let mut passing = Probe::default();
        let mut failing = whole.clone();
        let difference = self.failure.details.as_ref()?.difference.as_ref();
        let line = difference
            .filter(|_| self.has_line_for_each)
            .map(|it| it.expected.line as usize);
        let mut likely = line.into_iter().flat_map(|line| [line - 1, line]);
        while passing.tests + 1 < failing.tests {
            let open = passing.tests + 1..failing.tests;
            let count = likely.find(|count| open.contains(count));
            let probe = self.run(0..count.unwrap_or(passing.tests.midpoint(failing.tests)))?;
            if self.fails(&probe) {
                failing = probe;
            } else {
                passing = probe;
            }
        }
        let is_sure = match &failing.fault {
            _ if failing.tests == 0 => false,
            Some(crash) => self.is_the_crash(&passing, crash),
            None => self.fails(&whole) && self.is_the_mistake(&passing, &failing, &whole),
        };
        is_sure.then_some((passing.tests, passing))
    }

    fn fails(&self, probe: &Probe) -> bool {
        match self.failure.verdict {
            Verdict::RuntimeError => probe.fault.is_some(),
            _ => !self.is_right(probe, self.answer),
        }
    }

    fn is_the_crash(&self, passing: &Probe, crash: &VerdictWithReason) -> bool {
        let was_on_course = if passing.tests == 0 {
            // It may crash at the end of any input.
            self.run(0..0).is_some_and(|none| none.fault.is_none())
        } else {
            // After a wrong answer it may have lost its place in the input, and then crashes anywhere.
            self.answer.is_empty() || self.is_right(passing, self.answer)
        };
        crash.message == self.failure.message && was_on_course
    }

    fn is_the_mistake(&self, passing: &Probe, failing: &Probe, whole: &Probe) -> bool {
        // Fewer tests may fail for a reason of their own, as where they are not tests at all.
        let starts_whole = whole.output.starts_with(failing.output.trim_ascii_end());
        let Some(own) = failing.output.strip_prefix(passing.output.trim_ascii_end()) else {
            return false;
        };
        // What an earlier test leaves out, a line or a line's end, shows only in this one.
        let is_apart = passing.output.is_empty() || own.first().is_none_or(u8::is_ascii_whitespace);
        let is_line_for_line = self.has_line_for_each && filled_lines(&passing.output) == passing.tests;
        let has_all_lines = filled_lines(&whole.output) == filled_lines(self.answer);
        let is_in_step = is_line_for_line || (has_all_lines && !self.is_right_further_on(passing, own));
        starts_whole && (passing.tests == 0 || (is_apart && is_in_step))
    }

    /// Whether `output` is what the answer has a few lines after that of `before`.
    fn is_right_further_on(&self, before: &Probe, output: &[u8]) -> bool {
        let rest = self.answer_after(before);
        let mut starts = memchr::memchr_iter(b'\n', rest).take(MOST_LINES_LEFT_OUT);
        starts.any(|end| self.matches_start(output, &rest[end + 1..]))
    }

    fn answer_after(&self, before: &Probe) -> &[u8] {
        &self.answer[start_like(&before.output, self.answer).len()..]
    }

    fn passes_alone(&self, index: usize, before: &Probe) -> bool {
        let rest = self.answer_after(before);
        let alone = self.run(index..index + 1);
        alone.is_some_and(|alone| filled_lines(&alone.output) > 0 && self.is_right(&alone, rest))
    }

    fn is_right(&self, probe: &Probe, answer: &[u8]) -> bool {
        let is_complete = !self.counts_lines || filled_lines(start_like(&probe.output, answer)) == probe.tests;
        probe.fault.is_none() && is_complete && self.matches_start(&probe.output, answer)
    }

    /// Layout aside.
    fn matches_start(&self, output: &[u8], answer: &[u8]) -> bool {
        let comparison = check::compare(output, start_like(output, answer), self.case_run.rules());
        matches!(comparison, Ok(Comparison::Same(_) | Comparison::Layout(_)))
    }

    /// None when time is up, or after any error, because the verdict does not depend on this.
    fn run(&self, tests: Range<usize>) -> Option<Probe> {
        if Instant::now() + self.failure.usage.wall > self.deadline {
            return None;
        }
        let input = CaseFile::raw(self.folder.join("input"));
        files::write(&input.path, self.split.only(tests.clone()).as_bytes()).ok()?;
        let probe = attempt::fairly(self.runner, |attempt| {
            let mut output = Vec::new();
            let keep = |stream: &mut dyn Read| -> Result<()> { Ok(stream.read_to_end(&mut output).map(drop)?) };
            let named_files = &self.case_run.evaluator.settings.named_files();
            let fault = self.case_run.solution.solve(attempt, named_files, &input, keep)?.fault;
            let tests = tests.len();
            Ok(Probe { tests, output, fault })
        });
        probe.ok()
    }
}

/// The first lines of `answer`, which have as many tokens as `output` has, or just more.
fn start_like<'a>(output: &[u8], answer: &'a [u8]) -> &'a [u8] {
    let tokens = |text: &[u8]| text.split(u8::is_ascii_whitespace).filter(|it| !it.is_empty()).count();
    let mut missing = tokens(output);
    let mut length = 0;
    for line in answer.split_inclusive(|&byte| byte == b'\n') {
        if missing == 0 {
            break;
        }
        missing = missing.saturating_sub(tokens(line));
        length += line.len();
    }
    &answer[..length]
}
