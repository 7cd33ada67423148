//! The JSON report. Scripts rely on it: fields may be added, never removed or renamed.

use std::time::Duration;

use anyhow::Result;
use serde::Serialize;

use super::console::print_bytes;
use super::table::Row;
use crate::base::{Notes, text};
use crate::judge::{CaseResult, Judgement, Results, Score, Verdict};
use crate::settings::Settings;

#[derive(Serialize)]
struct Report<'a> {
    version: u32,
    solution: String,
    judge: Option<&'a str>,
    verdict: Verdict,
    #[serde(skip_serializing_if = "Option::is_none")]
    expected: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    as_expected: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a str>,
    build: Build<'a>,
    cases: Vec<Case<'a>>,
    /// Gives `score` and `groups`.
    #[serde(flatten)]
    score: &'a Score,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct Build<'a> {
    cached: bool,
    log: &'a str,
}

#[derive(Serialize)]
struct Case<'a> {
    name: &'a str,
    verdict: Verdict,
    cpu_ms: f64,
    wall_ms: f64,
    memory_kib: u64,
    message: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    points: Option<f64>,
}

impl<'a> Case<'a> {
    fn judged(case: &'a CaseResult) -> Self {
        Self {
            name: &case.name,
            verdict: case.verdict,
            cpu_ms: milliseconds(case.usage.cpu),
            wall_ms: milliseconds(case.usage.wall),
            memory_kib: case.usage.memory / 1024,
            message: &case.message,
            points: case.points,
        }
    }

    fn skipped(name: &'a str) -> Self {
        Self {
            name,
            verdict: Verdict::Skipped,
            cpu_ms: 0.0,
            wall_ms: 0.0,
            memory_kib: 0,
            message: "",
            points: None,
        }
    }
}

fn milliseconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1e3
}

fn report<'a>(run: &'a Judgement, score: &'a Score, settings: &'a Settings, notes: &Notes) -> Report<'a> {
    let cases = match &run.results {
        Results::NotBuilt { skipped } => skipped.iter().map(|name| Case::skipped(name)).collect(),
        Results::Judged(cases) => cases.iter().map(Case::judged).collect(),
    };
    Report {
        version: 1,
        solution: text::lossless(run.solution.as_os_str().as_encoded_bytes()),
        judge: settings.judge.as_deref(),
        verdict: run.verdict(),
        expected: None,
        as_expected: None,
        reason: None,
        build: Build {
            cached: run.is_cached,
            log: &run.log,
        },
        cases,
        score,
        notes: notes.all(),
    }
}

pub fn print_run(run: &Judgement, score: &Score, settings: &Settings, notes: &Notes) -> Result<()> {
    print(&report(run, score, settings, notes))
}

pub fn print_rows(rows: &[Row], settings: &Settings, notes: &Notes) -> Result<()> {
    let reports = rows.iter().map(|row| Report {
        expected: Some(&row.expected.name),
        as_expected: Some(row.is_as_expected()),
        reason: row.reason.as_deref(),
        ..report(&row.run, &row.score, settings, notes)
    });
    print(&reports.collect::<Vec<_>>())
}

fn print(value: &impl Serialize) -> Result<()> {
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
