//! Finds the explanation that follows a sample's answer with no heading, and often with no blank line.

use anyhow::{Result, bail, ensure};

use super::heading::{Kind, Line};
use super::samples::Cut;
use super::words::{self, Wording};
use crate::base::text;

/// A sentence with one of these talks about a sample.
#[rustfmt::skip]
const TELLTALES: &[&str] = &[
    "this example", "this sample", "this test", "this input", "the example", "the sample", "for example",
    "for instance", "first example", "first sample", "first test", "first case", "first query", "the figure",
    "note that", "explanation",
];
/// What authors write where an answer is empty.
const NOTHING: [&str; 4] = ["no output", "print nothing", "output nothing", "empty output"];
/// The most lines that the two copies of a formula may take, and the most bytes in each.
const LONGEST_FORMULA: usize = 80;

pub struct Surroundings<'a> {
    /// Over the sample's input.
    pub heading: &'a Line<'a>,
    pub statement: &'a Wording,
    pub input: &'a [Line<'a>],
}

/// Whether the site puts explanations straight under the answer, as AtCoder, USACO and vjudge do.
/// POJ, HDU, UVa, Codeforces and Luogu give them a heading, and their answers are often sentences.
fn explains_in_place(heading: &Line) -> bool {
    let says_sample = heading.heading.is_some_and(|heading| heading.says_sample);
    let is_set_off = heading.number().is_some() || heading.text.contains(':') || heading.text.contains("入力例");
    heading.is(Kind::Table) || (says_sample && is_set_off)
}

fn is_atcoder(line: &Line) -> bool {
    let has_its_button = line
        .heading
        .is_some_and(|heading| heading.says_sample && heading.has_button);
    line.is(Kind::Input) && line.number().is_some() && (has_its_button || line.text.contains("入力例"))
}

/// Whether the line where an answer should start is the explanation of an empty one.
fn explains_empty_answer(text: &str, around: &Surroundings, input: &Wording) -> Result<bool> {
    let says_empty = NOTHING.contains(&words::words(text).join(" ").as_str());
    if says_empty && around.statement.share_of(text) < 1.0 {
        bail!(
            "{} may be its answer, or stand for an empty one; use `harness add`",
            text::quoted(text)
        );
    }
    let is_full_sentence =
        words::is_sentence(text) && (text.trim_end().ends_with(['.', '。', '．']) || has_telltale(text));
    if !is_full_sentence || input.share_of(text) >= 0.5 {
        return Ok(false);
    }
    let share = around.statement.share_of(text);
    // AtCoder's answers are never sentences of their own making.
    if is_atcoder(around.heading) {
        return Ok(share < 1.0);
    }
    ensure!(
        share >= 0.5 || !(explains_in_place(around.heading) || has_telltale(text)),
        "{} may be its answer, or an explanation of an empty one; put a line `Note` over an explanation, \
         or use `harness add`",
        text::quoted(text)
    );
    Ok(false)
}

/// The position of the first line that is no longer the answer.
pub fn start(lines: &[Line], around: &Surroundings) -> Result<usize> {
    let Some(first) = lines.first() else {
        return Ok(0);
    };
    let input = Wording::of(around.input);
    let opening = Wording::of(&lines[..1]);
    let is_in_place = explains_in_place(around.heading);
    let has_heading_for_notes = !is_in_place && around.heading.heading.is_some_and(|heading| heading.has_button);
    if has_heading_for_notes {
        return Ok(lines.len());
    }

    if explains_empty_answer(first.text, around, &input)? {
        return Ok(0);
    }

    for (at, line) in lines.iter().enumerate().skip(1) {
        let is_prose = words::is_sentence(line.text) || is_broken_sentence(line.text, around.statement);
        let is_working = is_in_place && is_formula(line.text) && !is_formula(first.text);
        if !is_prose && !is_working {
            continue;
        }
        let is_echo = opening.share_of(line.text) >= 0.5 || input.share_of(line.text) >= 0.5;
        if is_echo {
            continue;
        }
        let changes_script = first.text.is_ascii() && !words::words(line.text).concat().is_ascii();
        let is_telling = changes_script || has_telltale(line.text);
        if !is_telling && (!is_in_place || around.statement.quotes(line.text)) {
            continue;
        }
        if !is_telling && words::is_sentence(first.text) {
            bail!(
                "{} may be more of its answer, or an explanation; put a line `Note` over the explanation, \
                 or use `harness add`",
                text::quoted(line.text)
            );
        }
        return Ok(start_of_sentence(lines, at, around.statement));
    }
    Ok(lines.len())
}

/// AtCoder may also comment on the input, before the output's heading.
pub fn start_in_input(lines: &[Line], heading: &Line) -> usize {
    let is_comment = |line: &Line| {
        words::is_sentence(line.text) && (has_telltale(line.text) || line.text.trim_end().ends_with('。'))
    };
    let first_sentence = lines.iter().position(|line| words::is_sentence(line.text));
    match first_sentence {
        Some(at) if at > 0 && explains_in_place(heading) && is_comment(&lines[at]) => at,
        _ => lines.len(),
    }
}

/// A line of the answer with words that neither the statement, the input nor the answer's start has.
pub fn doubtful_line<'a>(cut: &Cut<'a>, statement: &Wording) -> Option<&'a Line<'a>> {
    let (first, rest) = cut.answer.split_first()?;
    if words::words(first.text).len() > 1 {
        return None;
    }
    let input = Wording::of(cut.input);
    rest.iter().find(|line| {
        let is_phrase = words::words(line.text).len() >= 2 && line.text.contains(char::is_lowercase);
        is_phrase && statement.share_of(line.text) < 0.5 && input.share_of(line.text) < 0.5
    })
}

fn has_telltale(text: &str) -> bool {
    let text = text.to_lowercase();
    TELLTALES.iter().any(|telltale| text.contains(telltale))
}

fn is_formula(text: &str) -> bool {
    let is_rule = text.chars().all(|c| c == '=');
    (text.contains(['=', '×', '→', '≤']) && !is_rule) || text.contains("\\times") || text.contains("\\to")
}

/// Where formulas are copied on lines of their own, a sentence breaks off at its first one: `For `.
fn is_broken_sentence(text: &str, statement: &Wording) -> bool {
    let is_capitalised = text.starts_with(char::is_uppercase) && text.contains(char::is_lowercase);
    let is_phrase = words::words(text)
        .iter()
        .any(|word| words::is_common(word) && word != "no");
    is_capitalised && text.ends_with(' ') && (is_phrase || statement.doubles_formulas)
}

/// A sentence that opens with a doubled formula starts some lines before its first word.
fn start_of_sentence(lines: &[Line], first_words: usize, statement: &Wording) -> usize {
    if !statement.doubles_formulas {
        return first_words;
    }
    let glued = |lines: &[Line]| -> String { lines.iter().flat_map(|line| line.text.split_whitespace()).collect() };
    // The second copy reaches into the line with the words, or a blank there follows it.
    let is_after_formula = lines[first_words].text.starts_with(' ');
    let is_doubled = |start: usize, middle: usize| {
        let symbols = glued(&lines[start..middle]);
        let before_words = glued(&lines[middle..first_words]);
        let reaches_words = before_words.len() < symbols.len() || (is_after_formula && before_words == symbols);
        !lines[start].is_blank() && reaches_words && glued(&lines[middle..=first_words]).starts_with(&symbols)
    };
    let is_short = |line: &&Line| line.text.len() <= LONGEST_FORMULA;
    let reach = lines[1..first_words]
        .iter()
        .rev()
        .take(LONGEST_FORMULA)
        .take_while(is_short)
        .count();
    let earliest = first_words - reach;
    (earliest..first_words)
        .find(|&start| (start + 1..=first_words).any(|middle| is_doubled(start, middle)))
        .unwrap_or(first_words)
}
