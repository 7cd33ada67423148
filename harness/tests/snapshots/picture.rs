//! The README's picture, which is drawn from a real run so that it cannot go stale.

#![cfg(target_os = "linux")]

use std::path::Path;
use std::{env, fs};

use snapbox::Data;
use snapbox::data::DataFormat;

use super::{manual, mask};
use crate::support::*;

/// The colours that snapbox draws with are hard to read on a web page.
const BRIGHTER: [(&str, &str); 5] = [
    ("#000000", "#16181D"),
    ("#AAAAAA", "#E2E4E9"),
    ("#00AA00", "#5FD068"),
    ("#AA0000", "#FF6B6B"),
    ("opacity: 0.4", "opacity: 0.6"),
];

#[test]
fn a_refusal_and_a_wrong_answer() {
    if lacks("g++") {
        return;
    }
    let guide = manual::page("harness/docs/guide.md");
    let (_, first_try) = manual::blocks(&guide).find(|(kind, _)| *kind == "cpp").unwrap();
    let project = Project::with_own_cache();
    project.write("main.cpp", first_try);
    for name in ["cases/all-pairs.in", "cases/all-pairs.out"] {
        project.write(name, manual::page(name));
    }
    project.write("cases/problem.toml", "shape = 'tests until end; from to = [a-h][1-8]'");

    let refused = project.run("--judge poj --color always").exits(1).stdout;
    let wrong = project.run("--color always").exits(1).stdout;
    let session = format!("$ harness --judge poj\n{refused}\n$ harness\n{wrong}");
    let drawn = draw(mask::paths(&session, &project).trim_end());
    let path = Path::new(ROOT).join("harness/docs/report.svg");
    if env::var("SNAPSHOTS").as_deref() == Ok("overwrite") {
        fs::write(&path, &drawn).unwrap();
    }
    assert_eq!(
        without_figures(&drawn),
        without_figures(&fs::read_to_string(path).unwrap())
    );
}

fn draw(text: &str) -> String {
    let mut svg = Data::text(text).coerce_to(DataFormat::TermSvg).render().unwrap();
    for (dark, bright) in BRIGHTER {
        svg = svg.replace(dark, bright);
    }
    svg
}

/// A figure's width moves the spaces before it.
fn without_figures(svg: &str) -> String {
    mask::measurements(svg).replace(' ', "")
}
