//! One case in full: what a person needs to see why it failed.

use colored::Colorize;
use unicode_width::UnicodeWidthStr;

use super::crash::Crash;
use super::site::Site;
use super::{diff, paint, stderr};
use crate::base::{Size, Time, text};
use crate::process::Usage;
use crate::verdict::{CaseResult, FailingTest, FailureDetails, Preview, Speaker, Verdict};

const INDENT: &str = "  ";
const LABEL_WIDTH: usize = 8;

/// What a runtime says first about a crash, before it goes on at length.
const CRASH_HEADLINES: [&str; 7] = [
    "ERROR: AddressSanitizer",
    ": runtime error: ",
    "Assertion '",
    "Exception in thread",
    "panic: ",
    "fatal error: ",
    " panicked at ",
];

/// How much of one input, output or log may be shown.
#[derive(Clone, Copy)]
struct Room {
    width: usize,
    /// A text that fits in this many rows of the terminal is shown whole.
    rows: usize,
    /// Of a longer one, this many lines are.
    lines_if_cut: usize,
}

impl Room {
    fn usual(width: usize) -> Self {
        Self {
            width: width - INDENT.len() - LABEL_WIDTH,
            rows: 30,
            lines_if_cut: 8,
        }
    }

    fn verbose(width: usize) -> Self {
        Self {
            rows: 1000,
            lines_if_cut: 500,
            ..Self::usual(width)
        }
    }

    /// Long lines are left for the terminal to wrap, so that they can be copied from it.
    fn holds(self, lines: &[String]) -> bool {
        let rows = lines.iter().map(|line| line.width().div_ceil(self.width).max(1));
        rows.sum::<usize>() <= self.rows
    }
}

pub fn labelled(label: &str, line: &str) -> String {
    format!("{INDENT}{}{line}", format!("{label:LABEL_WIDTH$}").dimmed())
}

/// The label stands beside the first line. An empty body takes no room.
fn section(label: &str, body: Vec<String>) -> Vec<String> {
    let labels = [label].into_iter().chain(std::iter::repeat(""));
    labels.zip(body).map(|(label, line)| labelled(label, &line)).collect()
}

pub fn describe(case: &CaseResult, width: usize) -> Vec<String> {
    describe_in(case, Room::usual(width))
}

/// With ever less of its input and its logs.
pub fn ever_shorter(case: &CaseResult, width: usize) -> impl Iterator<Item = Vec<String>> {
    [(30, 8), (12, 6), (6, 3), (3, 1)]
        .into_iter()
        .map(move |(rows, lines_if_cut)| {
            describe_in(
                case,
                Room {
                    rows,
                    lines_if_cut,
                    ..Room::usual(width)
                },
            )
        })
}

fn describe_in(case: &CaseResult, room: Room) -> Vec<String> {
    let mut lines = vec![title(case)];
    if let Some(details) = &case.details {
        if case.verdict != Verdict::Accepted {
            lines.extend(match &details.failing_test {
                Some(failing_test) => describe_failing_test(failing_test, room),
                None => section("input", preview(&details.input, room)),
            });
            lines.extend(what_it_printed(case.verdict, details, room));
        }
        lines.extend(logs(case, details, room));
    }
    lines
}

/// All that is known of a case, whatever its verdict.
pub fn describe_fully(case: &CaseResult, width: usize) -> Vec<String> {
    let Usage { cpu, wall, memory } = case.usage;
    let used = format!("{:#} cpu · {:#} wall · {:#}", Time(cpu), Time(wall), Size(memory));
    let mut lines = vec![title(case), labelled("used", &used)];
    let Some(details) = &case.details else {
        return lines;
    };
    let room = Room::verbose(width);
    lines.extend(section("input", preview(&details.input, room)));
    if let Some(failing_test) = &details.failing_test {
        lines.extend(describe_failing_test(failing_test, room));
    }
    match &details.conversation {
        Some(conversation) => lines.extend(section("talk", talk(conversation, room.width))),
        None => lines.extend(section("output", preview(&details.output, room))),
    }
    if let Some(answer) = &details.answer {
        lines.extend(section("answer", preview(answer, room)));
    }
    if details.difference.is_some() {
        lines.extend(what_it_printed(case.verdict, details, room));
    }
    lines.extend(logs(case, details, room));
    lines
}

fn title(case: &CaseResult) -> String {
    let verdict = paint(case.verdict, case.verdict.code());
    let name = text::escape(&case.name).bold();
    if case.message.is_empty() {
        format!("{verdict} {name}")
    } else {
        format!("{verdict} {name}: {}", case.message)
    }
}

fn describe_failing_test(failing_test: &FailingTest, room: Room) -> Vec<String> {
    let mut place = match (failing_test.lines.start(), failing_test.lines.end()) {
        (first, last) if first == last => format!("input line {first}"),
        (first, last) => format!("input lines {first} to {last}"),
    };
    if let Some((number, count)) = failing_test.place {
        place = format!("test {number} of {count}, {place}");
    }
    let mut lines = vec![format!("{place}:").cyan().to_string()];
    lines.extend(preview(&failing_test.text, room));
    if failing_test.passes_alone {
        let remark = "it passes alone, so something carries over from earlier tests";
        lines.push(remark.yellow().to_string());
    }
    section("failed", lines)
}

fn what_it_printed(verdict: Verdict, details: &FailureDetails, room: Room) -> Vec<String> {
    if let Some(difference) = &details.difference {
        let is_layout = verdict == Verdict::Presentation;
        return section("diff", diff::render(difference, is_layout, room.width));
    }
    if let Some(conversation) = &details.conversation {
        return section("talk", talk(conversation, room.width));
    }
    // After a crash or a broken limit, an empty output is no news.
    let was_read = verdict == Verdict::NoAnswer || !details.referee.is_empty();
    if was_read || details.output.size > 0 {
        return section("output", preview(&details.output, room));
    }
    Vec::new()
}

fn logs(case: &CaseResult, details: &FailureDetails, room: Room) -> Vec<String> {
    let mut lines = Vec::new();
    let said = text::log_lines(&details.referee);
    let title_says_it_all = said.iter().all(|line| case.message.contains(line.trim()));
    if !title_says_it_all {
        lines.extend(section("judge", shorten(said, room)));
    }
    let crash = Crash::of(case);
    let shown = shorten(crash.without_noise(stderr::plain_lines(&details.stderr)), room);
    lines.extend(section("stderr", stderr::recolour(shown, &details.stderr)));
    let caller = crash.in_solution.filter(|site| Some(site) != crash.innermost.as_ref());
    lines.extend(crash.innermost.map(|site| labelled("at", &with_code(&site, room))));
    lines.extend(caller.map(|site| labelled("from", &with_code(&site, room))));
    lines
}

/// As in `a.cpp:7: v[n] = 1;`.
fn with_code(site: &Site, room: Room) -> String {
    let code = text::clip(&site.code().unwrap_or_default(), room.width / 2);
    format!("{}: {code}", format!("{}:{}", text::path(&site.file), site.line).bold())
}

fn preview(preview: &Preview, room: Room) -> Vec<String> {
    let Preview { head, size } = preview;
    if *size == 0 {
        return vec!["(empty)".dimmed().to_string()];
    }
    let lines: Vec<String> = text::lossless(head).lines().map(text::escape).collect();
    if preview.is_whole() && room.holds(&lines) {
        return lines;
    }
    let start = lines.iter().take(room.lines_if_cut);
    let mut shown: Vec<String> = start.map(|line| text::clip(line, room.width)).collect();
    shown.push(format!("… {} in all", Size(*size)).dimmed().to_string());
    shown
}

fn talk(conversation: &[(Speaker, Vec<u8>)], width: usize) -> Vec<String> {
    if conversation.is_empty() {
        return vec!["(nothing was said)".dimmed().to_string()];
    }
    let mut lines = Vec::new();
    for (speaker, said) in conversation {
        let who = match speaker {
            Speaker::Solution => "  solution: ".cyan(),
            Speaker::Interactor => "interactor: ".magenta(),
        };
        let said = text::clip(&text::escape(said.trim_ascii_end()), width - who.len());
        lines.push(format!("{who}{said}"));
    }
    lines
}

/// Cuts a long log down to its telling start and its end.
fn shorten(mut lines: Vec<String>, room: Room) -> Vec<String> {
    lines.retain(|line| !line.is_empty());
    if room.holds(&lines) {
        return lines;
    }
    let end = lines.len().saturating_sub(room.lines_if_cut);
    // A headline among the last lines is shown anyway.
    let is_headline = |line: &String| CRASH_HEADLINES.iter().any(|headline| line.contains(headline));
    let start = lines[..end].iter().position(is_headline).unwrap_or(0);
    let after_start = end.min(start + room.lines_if_cut);

    let gap = || "…".dimmed().to_string();
    let mut shown = Vec::from_iter((start > 0).then(gap));
    shown.extend(
        lines[start..after_start]
            .iter()
            .flat_map(|line| both_ends(line, room.width)),
    );
    shown.extend((after_start < end).then(gap));
    shown.extend(lines[end..].iter().flat_map(|line| both_ends(line, room.width)));
    shown
}

/// A long line keeps its start and its end, either of which may hold the news.
fn both_ends(line: &str, width: usize) -> Vec<String> {
    let clipped = text::clip(line, width);
    if clipped == line {
        return vec![clipped];
    }
    let start = clipped.strip_suffix('…').unwrap_or(&clipped);
    vec![start.into(), text::clip_start(&line[start.len()..], width)]
}
