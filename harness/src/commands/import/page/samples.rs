//! Finds where each sample's input and answer begin and end.

use anyhow::{Context, Result, bail, ensure};

use super::explanation::{self, Surroundings};
use super::heading::{FENCE, Kind, Line};
use super::words::{self, Wording};
use super::{Sample, facts, table};
use crate::base::text;

pub struct Found<'a> {
    pub samples: Vec<Sample>,
    /// What was taken, but deserves a look.
    pub doubts: Vec<String>,
    /// The lines after the last sample.
    pub rest: &'a [Line<'a>],
}

/// A sample, cut out of the lines from its heading to the next sample's.
pub struct Cut<'a> {
    pub input: &'a [Line<'a>],
    pub answer: &'a [Line<'a>],
}

/// The positions of the headings that start a sample.
pub fn starts(lines: &[Line]) -> Vec<usize> {
    let openings: Vec<usize> = (0..lines.len())
        .filter(|&at| lines[at].is(Kind::Input) || lines[at].is(Kind::Table))
        .collect();
    let says_sample = |&&at: &&usize| lines[at].heading.is_some_and(|heading| heading.says_sample);
    let first = openings
        .iter()
        .find(says_sample)
        .or_else(|| openings.iter().find(|&&at| is_sample_by_position(lines, at)));
    let Some(&first) = first else {
        return Vec::new();
    };
    let is_like_first = |at: usize| at >= first && are_alike(&lines[at], &lines[first]);
    openings.into_iter().filter(|&at| is_like_first(at)).collect()
}

/// Whether a mere `Input` heads a sample, rather than the statement's section of that name.
fn is_sample_by_position(lines: &[Line], at: usize) -> bool {
    let before = lines[..at].iter().rfind(|line| !line.is_blank());
    let after = lines[at + 1..].iter().find(|line| !line.is_blank());
    match (before, after) {
        _ if lines[at].is_marked() => true,
        (_, Some(after)) if after.is_button() => true,
        (Some(before), _) => before.is(Kind::Examples),
        (None, Some(after)) => !after.text.contains(char::is_alphabetic),
        (None, None) => false,
    }
}

/// A page sets all its samples' headings in one way, which tells them from data such as the word `input`.
fn are_alike(a: &Line, b: &Line) -> bool {
    let (Some(first), Some(second)) = (a.heading, b.heading) else {
        return false;
    };
    if first.says_sample || second.says_sample {
        return first.says_sample == second.says_sample;
    }
    let is_lower_case = |line: &Line| line.text.trim_start().starts_with(char::is_lowercase);
    first.has_button == second.has_button
        && first.number.is_some() == second.number.is_some()
        && is_lower_case(a) == is_lower_case(b)
}

pub fn read<'a>(lines: &'a [Line<'a>], starts: &[usize]) -> Result<Found<'a>> {
    let statement = &lines[..starts[0]];
    let wording = Wording::of(statement);
    let mut found = Found {
        samples: Vec::new(),
        doubts: Vec::new(),
        rest: &[],
    };
    let mut last_number = None;
    let mut last_body: &[Line] = &[];
    for (index, &start) in starts.iter().enumerate() {
        let end = starts.get(index + 1).copied().unwrap_or(lines.len());
        let heading = &lines[start];
        let body = &lines[start + 1..end];
        let name = format!("sample {}", index + 1);
        let (cut, rest) = cut(heading, body, &wording).with_context(|| format!("{name} is ambiguous"))?;
        let has_open_block = |lines: &[Line]| lines.iter().any(|line| line.text == FENCE);
        ensure!(
            !has_open_block(cut.input) && !has_open_block(cut.answer),
            "{name} is ambiguous: only a part of it is a code block"
        );
        let sample = Sample {
            input: joined(cut.input),
            answer: joined(cut.answer),
        };

        // A page in two languages has every sample twice.
        if !found.samples.contains(&sample) {
            let starts_over = heading.number() == Some(1) && last_number > Some(1);
            ensure!(
                !starts_over && !starts_a_problem(last_body),
                "the text seems to hold more than one problem; copy them one at a time"
            );
            if let Some(line) = explanation::doubtful_line(&cut, &wording) {
                let line = text::quoted(line.text);
                found
                    .doubts
                    .push(format!("check that {line} belongs to the answer of {name}"));
            }
            found.samples.push(sample);
        }
        found.rest = rest;
        last_number = heading.number();
        // A statement may go on between a sample's input and its output.
        last_body = &body[body
            .iter()
            .position(|line| line.is(Kind::Output) && line.is_marked())
            .unwrap_or(0)..];
    }
    Ok(found)
}

fn starts_a_problem(lines: &[Line]) -> bool {
    let has = |kind| lines.iter().any(|line| line.is(kind));
    let describes_input =
        has(Kind::Input) && has(Kind::Output) && lines.iter().any(|line| words::is_sentence(line.text));
    has(Kind::Statement) || describes_input || facts::time_limit(lines).is_some()
}

/// The sample in `body`, and the lines from the next heading on.
fn cut<'a>(heading: &Line, body: &'a [Line<'a>], statement: &Wording) -> Result<(Cut<'a>, &'a [Line<'a>])> {
    if heading.is(Kind::Table)
        && let Some((input, rest)) = fenced(body)
        && let Some((answer, rest)) = fenced(rest)
    {
        return Ok((Cut { input, answer }, rest));
    }
    // In a table, the user may have typed this heading to show where the answer starts.
    let is_typed = |line: &Line| heading.is(Kind::Table) && line.is_marked();
    let heads_answer = |line: &Line| line.is(Kind::Output) && (are_alike(line, heading) || is_typed(line));
    let Some(middle) = body.iter().position(heads_answer) else {
        ensure!(
            heading.is(Kind::Table),
            "no heading for its output follows {}; was all of it copied?",
            text::quoted(heading.text)
        );
        let (cells, rest) = up_to_next_heading(body, &[]);
        return Ok((table::split(heading, cells, statement)?, rest));
    };
    if let (Some(input), Some(output)) = (heading.number(), body[middle].number()) {
        ensure!(input == output, "input {input} is followed by output {output}");
    }

    let (input, answer) = without_buttons(&body[..middle], &body[middle + 1..]);
    if let (Some((input, after_input)), Some((answer, rest))) = (fenced(input), fenced(answer)) {
        ensure!(fenced(after_input).is_none(), "its input is several code blocks");
        // HDU puts its hint into the answer's block.
        let answer = match answer.iter().position(|line| line.text.trim() == "Hint") {
            Some(hint) if hint > 0 => trimmed(&answer[..hint]),
            _ => answer,
        };
        return Ok((Cut { input, answer }, rest));
    }
    ensure!(!input.is_empty() || heading.is_marked(), table::NO_BORDER);
    let input = up_to_next_section(input);
    let (answer, rest) = up_to_next_heading(answer, input);
    if answer.iter().any(heads_answer) {
        bail!("it has the heading {} twice", text::quoted(body[middle].text));
    }
    ensure!(
        !answer.is_empty() || !rest.is_empty() || heading.number() > Some(1),
        "nothing follows {}; was all of it copied?",
        text::quoted(body[middle].text)
    );
    let surroundings = Surroundings {
        heading,
        statement,
        input,
    };
    let answer = trimmed(&answer[..explanation::start(answer, &surroundings)?]);
    let input = trimmed(&input[..explanation::start_in_input(input, heading)]);
    Ok((Cut { input, answer }, rest))
}

/// Only a word that stands over both parts is a button: `copy` can be data.
fn without_buttons<'a>(input: &'a [Line<'a>], answer: &'a [Line<'a>]) -> (&'a [Line<'a>], &'a [Line<'a>]) {
    let (mut input, mut answer) = (trimmed(input), trimmed(answer));
    let has_button = |lines: &[Line]| lines.first().is_some_and(Line::is_button);
    if has_button(input) && has_button(answer) {
        answer = trimmed(&answer[1..]);
        // Luogu has a second button, over the input alone.
        let has_second = input
            .get(1)
            .is_some_and(|line| line.is_button() && !line.text.is_ascii());
        let buttons = if has_second { 2 } else { 1 };
        input = trimmed(&input[buttons..]);
    }
    (input, answer)
}

/// The inside of the Markdown code block that `lines` start with, and what follows it.
fn fenced<'a>(lines: &'a [Line<'a>]) -> Option<(&'a [Line<'a>], &'a [Line<'a>])> {
    let opening = lines
        .iter()
        .position(|line| !line.is_blank())
        .filter(|&at| lines[at].is_fence())?;
    let rest = &lines[opening + 1..];
    let closing = rest.iter().position(|line| line.text.trim() == FENCE)?;
    let start = rest[..closing]
        .iter()
        .position(|line| !line.text.is_empty())
        .unwrap_or(0);
    let end = rest[..closing]
        .iter()
        .rposition(|line| !line.text.is_empty())
        .map_or(0, |last| last + 1);
    Some((&rest[start..end], &rest[closing + 1..]))
}

/// Older statements describe the input or the output between a sample's two parts.
fn up_to_next_section<'a>(input: &'a [Line<'a>]) -> &'a [Line<'a>] {
    let starts_section = |&at: &usize| {
        let is_prose = |line: &Line| {
            words::is_sentence(line.text)
                || line.text.trim_end().ends_with('.') && line.text.contains(char::is_lowercase)
        };
        let is_over_prose = || {
            input[at + 1..]
                .iter()
                .find(|line| !line.is_blank())
                .is_some_and(is_prose)
        };
        let line = &input[at];
        let is_heading = line.is(Kind::Afterword) || line.is(Kind::Output) || line.speaks_of_output();
        line.is(Kind::Statement) || line.text.trim() == "Constraints" || (is_heading && is_over_prose())
    };
    &input[..(1..input.len()).find(starts_section).unwrap_or(input.len())]
}

fn up_to_next_heading<'a>(lines: &'a [Line<'a>], input: &[Line]) -> (&'a [Line<'a>], &'a [Line<'a>]) {
    // `Example 2` over the next sample is the last line here. Elsewhere it is data.
    let last = lines.iter().rposition(|line| !line.is_blank());
    let input = Wording::of(input);
    let ends_sample = |at: usize| {
        let line = &lines[at];
        if line.is(Kind::Examples) {
            return Some(at) == last;
        }
        if !line.is(Kind::Afterword) && !line.is(Kind::Statement) {
            return false;
        }
        // An answer may repeat a word such as `Source` from the input.
        let next = lines[at + 1..].iter().find(|line| !line.is_blank());
        input.share_of(line.text) < 1.0 || next.is_some_and(|next| words::is_sentence(next.text))
    };
    let end = (0..lines.len()).find(|&at| ends_sample(at)).unwrap_or(lines.len());
    (trimmed(&lines[..end]), &lines[end..])
}

/// Without blank lines at either end, but for rows of spaces that belong to it, as those of a picture do.
pub fn trimmed<'a>(lines: &'a [Line<'a>]) -> &'a [Line<'a>] {
    // A single space is only the page's layout, unless the picture is that narrow.
    let is_narrow_row = |line: &Line| line.text.len() <= 1 && !line.text.contains(char::is_alphanumeric);
    let is_narrow = lines.iter().all(is_narrow_row);
    let is_row = |line: &&Line| {
        !line.text.is_empty() && line.text.bytes().all(|byte| byte == b' ') && (is_narrow || line.text.len() > 1)
    };
    let Some(first) = lines.iter().position(|line| !line.is_blank()) else {
        let start = lines.iter().take_while(|line| !is_row(line)).count();
        return &lines[start..start + lines[start..].iter().take_while(is_row).count()];
    };
    let end = lines.len() - lines.iter().rev().take_while(|line| line.is_blank()).count();
    let rows_before = lines[..first].iter().rev().take_while(is_row).count();
    let rows_after = lines[end..].iter().take_while(is_row).count();
    &lines[first - rows_before..end + rows_after]
}

fn joined(lines: &[Line]) -> String {
    lines.iter().flat_map(|line| [line.text, "\n"]).collect()
}
