//! What the exit of a checker or interactor means under testlib's protocol, which `oj` shares.

use super::referee::Decision;

const POINTS_STATUS: i32 = 7;
/// Where `TESTSYS` is defined, `_pc(n)` exits with this plus `n`. Elsewhere it exits with `n`.
const PARTIAL_BASE_STATUS: i32 = 50;

/// The words that testlib puts before a message.
const PREFIXES: [&str; 7] = [
    "ok ",
    "wrong answer",
    "wrong output format",
    "unexpected eof",
    "points ",
    "partially correct (",
    "FAIL ",
];

/// `stderr` matters because `_pc(n)` may exit with any status, those of other results included.
pub fn decision(status: i32, stderr: &[String]) -> Decision {
    if let Some(points) = stderr.iter().rev().find_map(|line| partial_credit(line, status)) {
        return Decision::Points(points);
    }
    match status {
        0 => Decision::Accepted,
        1 | 4 | 8 => Decision::Wrong,
        2 => Decision::Presentation,
        3 => Decision::OwnFailure,
        POINTS_STATUS => match stderr.iter().rev().find_map(|line| points(line)) {
            Some(points) => Decision::Points(points),
            None => Decision::Wrong,
        },
        42 | 43 => Decision::Nonsense(format!("exited with {status}; is it for --protocol kattis?")),
        _ => Decision::Nonsense(format!("exited with {status}, which testlib does not define")),
    }
}

/// The line with the result, which a checker's own logging may come before.
pub fn headline(lines: &[String]) -> Option<&String> {
    let is_result = |line: &&String| PREFIXES.iter().any(|prefix| line.starts_with(prefix));
    lines.iter().rfind(is_result).or(lines.first())
}

/// `quitf(_pc(n), …)` says `partially correct (n) …`.
fn partial_credit(line: &str, status: i32) -> Option<f64> {
    let (before, rest) = line.split_once("partially correct (")?;
    let (number, _) = rest.split_once(')')?;
    let credit: u16 = number.parse().ok()?;
    // In the middle of a line, the words may only quote the output. Unix keeps one byte of a status.
    let explains_status = [0, PARTIAL_BASE_STATUS]
        .iter()
        .any(|base| (base + i32::from(credit)) as u8 == status as u8);
    (before.is_empty() || explains_status).then_some(credit.into())
}

/// `quitp(x, …)` says `points x …`.
fn points(line: &str) -> Option<f64> {
    let (_, rest) = line.split_once("points ")?;
    let points: f64 = rest.split(' ').next()?.parse().ok()?;
    points.is_finite().then_some(points)
}
