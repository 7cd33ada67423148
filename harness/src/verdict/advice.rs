//! Reasons to trust a result less. Many cases may draw the same one, so each note has a topic.

use std::collections::BTreeSet;

use super::call::Finished;
use super::case_run::CaseRun;
use super::{CaseResult, Verdict};
use crate::base::{Note, Size, lookalike, text};
use crate::check::{self, Comparison, Leniency, Match, Rules, Tolerance};
use crate::problem::CaseFile;
use crate::process;
use crate::settings::NamedFiles;

/// Nobody pastes a larger file.
const LARGEST_PASTE: Size = Size::mib(1);

const MUCH_STDERR: Size = Size::kib(256);

/// How the names of an output file and of its input file usually end.
const USUAL_ENDINGS: [(&str, &str); 4] = [
    (".out", ".in"),
    ("output.txt", "input.txt"),
    ("OUTPUT.TXT", "INPUT.TXT"),
    ("out.txt", "in.txt"),
];

/// For a pass that needed a leniency, unless the real judge is known to have it too.
pub fn on_leniency(case_run: &CaseRun, leniency: Leniency) -> Option<Note> {
    if case_run
        .evaluator
        .settings
        .judge
        .as_ref()
        .is_some_and(|judge| judge.forgives.contains(&leniency))
    {
        return None;
    }
    let habit = match leniency {
        Leniency::NoFinalNewline => "lacks the last newline",
        Leniency::TrailingBlanks => "has trailing spaces",
        Leniency::TrailingBlankLines => "ends in blank lines",
    };
    let case = text::escape(&case_run.case.name);
    Some(Note::on(
        habit,
        format!("the output {habit} (first on {case}), which some judges reject"),
    ))
}

/// For a solution that did not pass.
pub fn on_what_it_did(case_run: &CaseRun, solution: &Finished) -> Option<Note> {
    // Named files would hide what the caveat is about, and give a pass that the judge will not.
    if let Some(caveat) = &case_run.solution.program.caveat {
        return Some(Note::on("caveat", caveat.clone()));
    }
    let advice = on_stray_file(
        solution.stray_file.as_ref()?,
        &case_run.evaluator.settings.named_files(),
    );
    Some(Note::on("stray file", format!("the solution {advice}")))
}

pub fn on_stderr(case_run: &CaseRun, solution: &Finished) -> Option<Note> {
    let size = Size(solution.outcome.stderr_size);
    let is_slow = solution.outcome.usage.cpu > case_run.solution.limits.time.0 / 2;
    (is_slow && size >= MUCH_STDERR).then(|| {
        let case = text::escape(&case_run.case.name);
        Note::on(
            "stderr",
            format!("case {case} wrote {size:#} to stderr, which may be what makes it slow"),
        )
    })
}

/// Only an output that was kept whole can be matched again.
fn on_looser_matching(case_run: &CaseRun, result: &CaseResult) -> Option<Note> {
    let details = result
        .details
        .as_ref()
        .filter(|_| result.verdict == Verdict::WrongAnswer)?;
    let rules = details.difference.as_ref()?.rules;
    let output = &details.output;
    let passes = |rules: Rules| {
        let answer = case_run.case.answer.as_ref().and_then(|answer| answer.open().ok());
        answer.is_some_and(|answer| matches!(check::compare(&output.head[..], answer, rules), Ok(Comparison::Same(_))))
    };
    let within = |error| Rules {
        mode: Match::Tokens,
        tolerance: Some(Tolerance::new(error)),
        ..rules
    };
    let looser = [
        (
            "--ignore-case",
            Rules {
                ignore_case: true,
                ..rules
            },
        ),
        ("--tolerance 1e-9", within(1e-9)),
        ("--tolerance 1e-6", within(1e-6)),
        ("--tolerance 1e-4", within(1e-4)),
    ];
    let (flag, _) = looser
        .into_iter()
        .find(|&(_, rules)| output.is_whole() && passes(rules))?;
    let case = text::escape(&case_run.case.name);
    Some(Note::on(
        flag,
        format!("case {case} would pass with {flag}, if the statement allows that"),
    ))
}

/// What follows "it", or "the solution".
pub fn on_stray_file(name: &str, named: &NamedFiles) -> String {
    let argument = |name: &str| process::quote(&text::escape(name));
    let output = argument(name);
    let input = USUAL_ENDINGS
        .iter()
        .find_map(|(ending, other)| Some(name.strip_suffix(ending)?.to_owned() + other));
    let flags = match input {
        _ if named.input.is_some() => format!("--output-file {output}"),
        Some(input) => format!("--input-file {} --output-file {output}", argument(&input)),
        None => format!("--output-file {output}, and --input-file if it reads one"),
    };
    format!("printed nothing but wrote {output}; if the problem uses named files, give {flags}")
}

/// Looks for causes outside the solution, such as the damage that copying from a page does.
pub fn on_failure(case_run: &CaseRun, result: &CaseResult) -> Vec<Note> {
    let case = case_run.case;
    let name = text::escape(&case.name);
    let mut notes = Vec::from_iter(on_looser_matching(case_run, result));
    let read_small = |file: &CaseFile| {
        if file.size() > LARGEST_PASTE {
            None
        } else {
            file.read(LARGEST_PASTE).ok()
        }
    };
    let input = read_small(&case.input).unwrap_or_default();
    let answer = case.answer.as_ref().and_then(read_small).unwrap_or_default();
    for (file, content) in [("input", &input), ("answer", &answer)] {
        for character in lookalike_characters(content) {
            let article = if character.starts_with(['a', 'e', 'i', 'o', 'u']) {
                "an"
            } else {
                "a"
            };
            let text = format!(
                "the {file} of case {name} holds {article} {character}, as text pasted from a page may; \
                 a judge's would not"
            );
            notes.push(Note::on(&format!("{character} in {file}"), text));
        }
    }
    if case_run.evaluator.interactor.is_none() && !input.is_empty() && !input.ends_with(b"\n") {
        let text = format!("the input of case {name} lacks its last newline, which can fail a right solution");
        notes.push(Note::on("input's last newline", text));
    }
    if result.verdict == Verdict::WrongAnswer && result.points.is_some() && case.options.points.is_none() {
        let text = format!("points count as a pass only at full marks, and those of case {name} are not known");
        notes.push(Note::on("full marks", text));
    }
    if matches!(
        result.verdict,
        Verdict::RuntimeError | Verdict::MemoryLimit | Verdict::JudgeError
    ) {
        notes.extend(process::shell_limits().map(|hint| Note::on("shell", hint)));
    }
    notes
}

fn lookalike_characters(bytes: &[u8]) -> BTreeSet<&'static str> {
    match str::from_utf8(bytes) {
        Ok(text) => text.chars().filter_map(lookalike::name_of).collect(),
        // A no-break space in Latin-1. Beside other high bytes it is part of something else.
        Err(_) if bytes.iter().all(|&byte| byte.is_ascii() || byte == 0xA0) => {
            lookalike::name_of('\u{A0}').into_iter().collect()
        }
        Err(_) => BTreeSet::new(),
    }
}
