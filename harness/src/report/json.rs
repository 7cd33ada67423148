//! The JSON report. Scripts rely on it, so fields may be added but never removed or renamed.

use anyhow::Result;
use serde::Serialize;

use super::console::print_bytes;
use crate::base::{Notes, text};
use crate::settings::Settings;
use crate::verdict::{CaseResult, Run, Score, Verdict};

#[derive(Serialize)]
pub struct JsonRun<'a> {
    version: u32,
    solution: String,
    judge: Option<&'a str>,
    verdict: Verdict,
    build: JsonBuild<'a>,
    cases: Vec<JsonCase<'a>>,
    /// Adds the fields `score` and `groups`.
    #[serde(flatten)]
    score: &'a Score,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct JsonBuild<'a> {
    cached: bool,
    log: &'a str,
}

#[derive(Serialize)]
struct JsonCase<'a> {
    name: &'a str,
    verdict: Verdict,
    cpu_ms: f64,
    wall_ms: f64,
    memory_kib: u64,
    message: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    points: Option<f64>,
    /// The first and last line of the test that failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    input_lines: Option<[usize; 2]>,
}

impl<'a> JsonRun<'a> {
    pub fn new(run: &'a Run, settings: &'a Settings, notes: &Notes) -> Self {
        let mut cases = Vec::from_iter(run.cases.iter().map(JsonCase::new));
        // The format promises `input_lines` only on the first case that has them.
        for case in cases.iter_mut().filter(|case| case.input_lines.is_some()).skip(1) {
            case.input_lines = None;
        }
        Self {
            version: 1,
            solution: text::lossless(run.solution.as_os_str().as_encoded_bytes()),
            judge: settings.judge.as_ref().map(|judge| judge.name.as_str()),
            verdict: run.verdict,
            build: JsonBuild {
                cached: run.is_cached,
                log: &run.build_log,
            },
            cases,
            score: &run.score,
            notes: notes.all(),
        }
    }
}

impl<'a> JsonCase<'a> {
    fn new(case: &'a CaseResult) -> Self {
        let failing_test = case.details.as_ref().and_then(|it| it.failing_test.as_ref());
        Self {
            name: &case.name,
            verdict: case.verdict,
            cpu_ms: case.usage.cpu.as_micros() as f64 / 1e3,
            wall_ms: case.usage.wall.as_micros() as f64 / 1e3,
            memory_kib: case.usage.memory / 1024,
            message: &case.message,
            points: case.points,
            input_lines: failing_test.map(|test| [*test.lines.start(), *test.lines.end()]),
        }
    }
}

pub fn print(value: &impl Serialize) -> Result<()> {
    let mut json = String::new();
    for c in serde_json::to_string(value)?.chars() {
        // JSON allows DEL and the C1 controls unescaped, but a terminal would act on them.
        if c.is_control() {
            json += &format!("\\u{:04x}", u32::from(c))
        } else {
            json.push(c)
        }
    }
    print_bytes((json + "\n").as_bytes())
}
