//! The JSON report. Scripts rely on it: fields may be added, never removed or renamed.

use std::time::Duration;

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
    /// Gives `score` and `groups`.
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
        let first_with_lines = run.cases.iter().find(|case| input_lines(case).is_some());
        let case = |case: &'a CaseResult| JsonCase {
            name: &case.name,
            verdict: case.verdict,
            cpu_ms: milliseconds(case.usage.cpu),
            wall_ms: milliseconds(case.usage.wall),
            memory_kib: case.usage.memory / 1024,
            message: &case.message,
            points: case.points,
            input_lines: first_with_lines
                .filter(|first| first.name == case.name)
                .and_then(input_lines),
        };
        Self {
            version: 1,
            solution: text::lossless(run.solution.as_os_str().as_encoded_bytes()),
            judge: settings.judge.as_ref().map(|judge| judge.name.as_str()),
            verdict: run.verdict,
            build: JsonBuild {
                cached: run.is_cached,
                log: &run.build_log,
            },
            cases: run.cases.iter().map(case).collect(),
            score: &run.score,
            notes: notes.all(),
        }
    }
}

fn input_lines(case: &CaseResult) -> Option<[usize; 2]> {
    let lines = &case.details.as_ref()?.failing_test.as_ref()?.lines;
    Some([*lines.start(), *lines.end()])
}

fn milliseconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1e3
}

pub fn print(value: &impl Serialize) -> Result<()> {
    let mut json = String::new();
    for c in serde_json::to_string(value)?.chars() {
        // JSON lets these through, but a terminal would obey them.
        if c.is_control() {
            json += &format!("\\u{:04x}", u32::from(c))
        } else {
            json.push(c)
        }
    }
    print_bytes((json + "\n").as_bytes())
}
