//! Tries the inputs of one stage, in order. A search can be continued where it stopped.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use parking_lot::RwLock;

use super::{Judged, Stage, Stress};
use crate::base::{Notes, Size};
use crate::problem::cases::TemporaryCase;
use crate::process::{Runner, Usage};
use crate::shape::SizeLimit;
use crate::verdict::pool::Pool;
use crate::verdict::{CaseResult, Severity, ToolFailure, Verdict, sanitizer};

/// A generator that prints one input this many times probably ignores its seed.
const SUSPICIOUS_REPEATS: usize = 10;
/// After this many repeated inputs in a row, a stage is unlikely to have another.
const MAX_REPEATS: usize = 500;
/// Each large input may take hundreds of megabytes to make and to run.
const MAX_LARGE_JOBS: usize = 4;
/// A debug build that is stopped sooner would miss the overflow in a solution that is merely slow.
const MIN_STEP_TIME: Duration = Duration::from_millis(2500);
/// How long `--max` may take to make an input.
const MAX_GENERATION_TIME: Duration = Duration::from_secs(20);

pub struct Search {
    pub stage: Stage,
    /// How many of the stage's inputs have been dealt with.
    pub position: usize,
    pub runs: usize,
    /// How many further runs ended without a result, because the debug build needed too much time or memory.
    pub inconclusive: usize,
    /// How many inputs were skipped, because they took too long to make from the shape.
    pub not_generated: usize,
    /// The size of the largest input whose answer was checked.
    pub largest_checked: Option<Size>,
    pub peak: Usage,
    /// Why the stage cannot go on.
    pub obstacle: Option<String>,
    /// The digests of the inputs that have been run.
    pub inputs: RwLock<HashSet<u128>>,
    repeats: usize,
}

/// What ends a search.
pub struct Finding {
    pub stage: Stage,
    pub seed: u64,
    pub culprit: Culprit,
}

pub enum Culprit {
    /// The verdict may also be JE or NA.
    Solution(Box<Judged>),
    Reference(TemporaryCase, ToolFailure),
}

enum Attempt {
    OutOfTime,
    Repeated,
    NotGenerated,
    Inconclusive,
    Passed {
        result: Box<CaseResult>,
        size: Size,
        is_checked: bool,
    },
    Failed(Culprit),
}

impl Search {
    pub fn new(stage: Stage) -> Self {
        Self {
            stage,
            position: 0,
            runs: 0,
            inconclusive: 0,
            not_generated: 0,
            largest_checked: None,
            peak: Usage::default(),
            obstacle: None,
            inputs: RwLock::default(),
            repeats: 0,
        }
    }
}

impl Stress<'_> {
    pub fn is_finished(&self, search: &Search) -> bool {
        search.obstacle.is_some() || search.repeats >= MAX_REPEATS || search.position >= self.input_count(search.stage)
    }

    /// Tries up to `count` more inputs, and starts none after the deadline. It finds the same input for any number of
    /// jobs. `on_pass` gets each result that passes, with the size of its input.
    pub fn search(
        &mut self,
        runner: &Runner,
        search: &mut Search,
        count: usize,
        deadline: Option<Instant>,
        notes: &Notes,
        mut on_pass: impl FnMut(&mut CaseResult, Size) -> Result<()> + Send,
    ) -> Result<Option<Finding>> {
        let stage = search.stage;
        let end = self.input_count(stage).min(search.position.saturating_add(count));
        loop {
            let culprit = self.try_inputs(runner, search, end, deadline, notes, &mut on_pass)?;
            self.program(stage).require_unchanged()?;
            let seed = self.seed(search.position);
            if let Some(Culprit::Reference(_, failure)) = &culprit
                && let Some(tighter) = self.tighter_limit(seed, failure)
            {
                self.size_limit = tighter;
                continue;
            }
            let culprit = match culprit {
                None => return Ok(None),
                // Large inputs that run side by side slow each other down, so this one gets another chance alone.
                Some(Culprit::Solution(judged))
                    if !stage.is_small() && self.jobs(stage) > 1 && judged.result.verdict == Verdict::TimeLimit =>
                {
                    let alone = self.run_solution(runner, stage, judged.case)?;
                    if alone.result.verdict == Verdict::Accepted {
                        search.position += 1;
                        continue;
                    }
                    Culprit::Solution(alone.into())
                }
                Some(culprit) => culprit,
            };
            let case = match &culprit {
                Culprit::Solution(judged) => &judged.case,
                Culprit::Reference(case, _) => case,
            };
            if !stage.is_stored()
                && let Some(reason) = self.run_validator(runner, case)?
            {
                let source = if self.uses_generator(stage) {
                    "generator"
                } else {
                    "shape"
                };
                bail!("the validator rejects the {source}'s input for {}: {reason}", case.name);
            }
            return Ok(Some(Finding { stage, seed, culprit }));
        }
    }

    /// Stops with `search.position` at the input that failed.
    fn try_inputs(
        &self,
        runner: &Runner,
        search: &mut Search,
        end: usize,
        deadline: Option<Instant>,
        notes: &Notes,
        on_pass: &mut (impl FnMut(&mut CaseResult, Size) -> Result<()> + Send),
    ) -> Result<Option<Culprit>> {
        let Search { stage, position, .. } = *search;
        let inputs = &search.inputs;
        let attempt = |runner: &Runner, index: usize| {
            if deadline.is_some_and(|deadline| Instant::now() > deadline) {
                return Ok(Attempt::OutOfTime);
            }
            self.try_input(runner, stage, position + index, inputs)
        };
        let mut culprit = None;
        Pool::of(self.jobs(stage)).in_order(runner, end - position, attempt, |attempt| {
            search.repeats = if matches!(attempt, Attempt::Repeated) {
                search.repeats + 1
            } else {
                0
            };
            match attempt {
                Attempt::OutOfTime => return Ok(ControlFlow::Break(())),
                Attempt::Repeated => {}
                Attempt::NotGenerated => search.not_generated += 1,
                Attempt::Inconclusive => search.inconclusive += 1,
                Attempt::Passed {
                    mut result,
                    size,
                    is_checked,
                } => {
                    search.runs += 1;
                    search.peak = search.peak.max(result.usage);
                    if !stage.is_debug() {
                        let slowest = &mut self.reference_record.lock().slowest_solution;
                        *slowest = result.usage.wall.max(*slowest);
                    }
                    search.largest_checked = search.largest_checked.max(is_checked.then_some(size));
                    notes.extend(result.advice.drain(..));
                    on_pass(&mut result, size)?;
                }
                Attempt::Failed(found) => {
                    culprit = Some(found);
                    return Ok(ControlFlow::Break(()));
                }
            }
            search.position += 1;
            Ok(ControlFlow::Continue(()))
        })?;
        if self.uses_generator(stage) && search.position >= SUSPICIOUS_REPEATS && inputs.read().len() == 1 {
            notes.warn("the generator printed the same input for each seed; does it use its argument?");
        }
        Ok(culprit)
    }

    fn try_input(&self, runner: &Runner, stage: Stage, index: usize, seen: &RwLock<HashSet<u128>>) -> Result<Attempt> {
        let step_time = self.step_time();
        let generation_time = stage.is_large().then(|| step_time.unwrap_or(MAX_GENERATION_TIME));
        let Some(mut case) = runner.within(generation_time, |runner| self.input(runner, stage, index))? else {
            return Ok(Attempt::NotGenerated);
        };
        let digest = case.input.digest()?;
        // `--runs` promises a number of runs, which also helps against a solution that fails only now and then.
        let skips_repeats = self.budget.is_some() || stage.is_largest();
        if skips_repeats && seen.read().contains(&digest) {
            return Ok(Attempt::Repeated);
        }
        if let Some(failure) = self.add_answer(runner, stage, self.seed(index), &mut case)? {
            return Ok(Attempt::Failed(Culprit::Reference(case, failure)));
        }

        let size = case.input.size();
        let is_checked = !case.limits_only;
        let debug_time = step_time.filter(|_| stage.is_debug());
        let attempt = match runner.within(debug_time, |runner| self.run_solution(runner, stage, case))? {
            None => Attempt::Inconclusive,
            Some(Judged { result, .. }) if stage.is_debug() && sanitizer::lacked_resources(&result) => {
                Attempt::Inconclusive
            }
            // A stored case may be waiting for its answer.
            Some(Judged { result, .. })
                if result.verdict == Verdict::Accepted
                    || (stage.is_stored() && result.verdict.severity() == Severity::Undecided) =>
            {
                let is_checked = is_checked && result.verdict == Verdict::Accepted;
                Attempt::Passed {
                    result: result.into(),
                    size,
                    is_checked,
                }
            }
            Some(judged) => return Ok(Attempt::Failed(Culprit::Solution(judged.into()))),
        };
        // Another job may have run the same input meanwhile.
        let is_new = seen.write().insert(digest);
        Ok(if skips_repeats && !is_new {
            Attempt::Repeated
        } else {
            attempt
        })
    }

    /// Returns a failure of the reference only if the search must act on it. Otherwise the case gets no answer.
    fn add_answer(
        &self,
        runner: &Runner,
        stage: Stage,
        seed: u64,
        case: &mut TemporaryCase,
    ) -> Result<Option<ToolFailure>> {
        let size = case.input.size();
        if stage.is_stored() {
            return Ok(None);
        }
        if stage != Stage::LargestDebug && (stage.is_small() || self.reference_record.lock().may_answer(size)) {
            let Some(failure) = self.run_reference(runner, case)? else {
                return Ok(None);
            };
            let can_retry = stage.is_small() && self.tighter_limit(seed, &failure).is_some();
            let is_only_slow = failure.exceeded_limit && self.budget.is_some();
            if can_retry || (self.stops_at_tool_failure(stage) && !is_only_slow) {
                return Ok(Some(failure));
            }
            self.record_reference_failure(case, failure);
        }
        self.go_without_answer(case);
        Ok(None)
    }

    /// A shape has the problem's real bounds, which a brute-force reference is not expected to reach.
    fn tighter_limit(&self, seed: u64, failure: &ToolFailure) -> Option<SizeLimit> {
        let can_help = failure.exceeded_limit && self.generator.is_none();
        can_help.then(|| self.size_limit.tightened(seed))?
    }

    /// How long it may take to make one input, or to run a debug build on it.
    pub(super) fn step_time(&self) -> Option<Duration> {
        self.budget.map(|budget| MIN_STEP_TIME.max(budget / 4))
    }

    fn jobs(&self, stage: Stage) -> usize {
        match stage {
            // `--max` shows the time of each input, so it runs one at a time.
            Stage::Largest if self.budget.is_none() => 1,
            Stage::Small | Stage::SmallDebug => self.evaluator.jobs,
            _ => self.evaluator.jobs.min(MAX_LARGE_JOBS),
        }
    }

    pub fn uses_generator(&self, stage: Stage) -> bool {
        stage.is_small() && self.generator.is_some()
    }
}
