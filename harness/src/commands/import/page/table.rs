//! Parts an input from its answer where a page has them side by side, as Kattis and vjudge do.
//!
//! Firefox copies a tab between the two cells. Chrome and Safari copy nothing, so the lines alone must tell.

use anyhow::{Result, ensure};

use super::explanation::{self, Surroundings};
use super::heading::Line;
use super::samples::{Cut, trimmed};
use super::words::{self, Wording};

pub const NO_BORDER: &str = "the page has its input and output side by side, and nothing in the text shows where the \
    output starts; use `harness import --clipboard` straight from the browser, or put a line `Sample Output` there";
/// How the answer to a first test starts, without its blanks and in lower case.
const FIRST_TEST_LABELS: &[&str] = &["case1:", "case#1:", "scenario#1:", "scenario1:", "dataset1:"];

pub fn split<'a>(heading: &Line, cells: &'a [Line<'a>], statement: &Wording) -> Result<Cut<'a>> {
    let middle = after_tab(cells)
        .or_else(|| at_first_test(cells))
        .or_else(|| at_quoted_sentences(cells, statement));
    // With no such mark, only a sample of two lines is certain.
    let (input, rest) = cells.split_at(middle.unwrap_or(1).min(cells.len()));
    let (input, rest) = (trimmed(input), trimmed(rest));
    let surroundings = Surroundings {
        heading,
        statement,
        input,
    };
    let answer = trimmed(&rest[..explanation::start(rest, &surroundings)?]);
    ensure!(middle.is_some() || is_one_line(answer, rest, statement), NO_BORDER);
    Ok(Cut { input, answer })
}

/// Whether the answer is surely one line. `rest` starts with it, and goes on with what was taken for an explanation.
fn is_one_line(answer: &[Line], rest: &[Line], statement: &Wording) -> bool {
    let [only] = answer else { return false };
    let Some(last) = rest[1..].last() else { return true };
    // Lines of text may as well be input that the first line counts, or an output in the statement's words.
    let explains = |line: &Line| words::is_sentence(line.text) && statement.share_of(line.text) < 0.5;
    !words::is_sentence(only.text) && last.text.contains(char::is_alphabetic) && rest.iter().any(explains)
}

fn after_tab(cells: &[Line]) -> Option<usize> {
    let mut tabs = (0..cells.len()).filter(|&at| cells[at].is_blank() && cells[at].text.contains('\t'));
    let tab = tabs.next()?;
    tabs.next().is_none().then_some(tab + 1)
}

fn at_first_test(cells: &[Line]) -> Option<usize> {
    let is_label = |line: &Line| {
        let text = line.text.to_lowercase().replace(' ', "");
        FIRST_TEST_LABELS.iter().any(|label| text.starts_with(label))
    };
    let mut labels = (0..cells.len()).filter(|&at| is_label(&cells[at]));
    let label = labels.next()?;
    (label > 0 && labels.next().is_none()).then_some(label)
}

/// Each line of input, or each test that it counts, is answered by a sentence in the statement's words.
fn at_quoted_sentences(cells: &[Line], statement: &Wording) -> Option<usize> {
    let middle = cells.iter().position(|line| words::is_sentence(line.text))?;
    let (input, answer) = cells.split_at(middle);
    let first = Wording::of(&answer[..1]);
    let is_answer = |line: &Line| first.share_of(line.text) >= 0.3 && statement.share_of(line.text) >= 0.3;
    let is_counted = input.first()?.text.trim().parse() == Ok(answer.len());
    let is_one_for_each = answer.len() == input.len() || is_counted;
    (answer.len() >= 3 && is_one_for_each && answer.iter().all(is_answer)).then_some(middle)
}
