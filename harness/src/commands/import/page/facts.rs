//! Reads what a page states beside its samples: limits, and the names of files.

use super::heading::Line;
use crate::base::{Size, Time};

/// The first that has a value wins, so POJ's limit for one file comes before its limit for all.
#[rustfmt::skip]
const TIME_LABELS: &[&str] = &[
    "case time limit", "time limit per test", "time limit for this problem is", "time limit",
    "时间限制", "時間限制", "時間制限", "ограничение по времени на тест", "ограничение по времени", "ограничение времени",
];
#[rustfmt::skip]
const MEMORY_LABELS: &[&str] = &[
    "memory limit per test", "memory limit for this problem is", "memory limit", "mem limit",
    "内存限制", "空间限制", "記憶體限制", "メモリ制限", "ограничение по памяти на тест", "ограничение по памяти",
    "ограничение памяти",
];
/// How each unit may start, with the name that settings give it.
#[rustfmt::skip]
const UNITS: &[(&[&str], &str)] = &[
    (&["ms", "milli", "毫秒", "ミリ秒", "мс", "милли"], "ms"),
    (&["s", "秒", "с"], "s"),
    (&["k", "кб", "кило"], "K"),
    (&["mb", "mib", "mega", "mebi", "m ", "мб", "мега"], "M"),
    (&["g", "гб", "гига"], "G"),
];
#[rustfmt::skip]
const INPUT_LABELS: &[&str] = &["input format (file", "input file", "имя входного файла", "输入文件", "input", "ввод"];
#[rustfmt::skip]
const OUTPUT_LABELS: &[&str] = &[
    "output format (file", "output file", "имя выходного файла", "输出文件", "output", "вывод",
];
#[rustfmt::skip]
const INTERACTIVE: &[&str] = &[
    "is an interactive problem", "is an interactive task", "this problem is interactive", "sample interaction",
    "这是一道交互题", "インタラクティブな問題", "это интерактивная задача",
];

pub fn time_limit(lines: &[Line]) -> Option<Time> {
    quantities(lines, TIME_LABELS).find_map(|quantity| quantity.parse().ok())
}

pub fn memory_limit(lines: &[Line]) -> Option<Size> {
    quantities(lines, MEMORY_LABELS).find_map(|quantity| quantity.parse().ok())
}

pub fn input_file(lines: &[Line]) -> Option<String> {
    file(lines, INPUT_LABELS)
}

pub fn output_file(lines: &[Line]) -> Option<String> {
    file(lines, OUTPUT_LABELS)
}

pub fn is_interactive(lines: &[Line]) -> bool {
    lines.iter().any(|line| {
        let text = line.text.to_lowercase();
        INTERACTIVE.iter().any(|phrase| text.contains(phrase))
    })
}

/// The quantities that follow any of the labels, written as a settings file would have them.
fn quantities(lines: &[Line], labels: &[&str]) -> impl Iterator<Item = String> {
    let lower_case: Vec<String> = lines.iter().map(|line| line.text.to_lowercase()).collect();
    let mut found = Vec::new();
    for label in labels {
        for (at, line) in lower_case.iter().enumerate() {
            if let Some((_, rest)) = line.split_once(label) {
                found.extend(quantity(value(rest, &lines[at + 1..])));
            }
        }
    }
    found.into_iter()
}

/// What a label stands for: the rest of its line, or else the next line.
fn value<'a>(rest: &'a str, following: &[Line<'a>]) -> &'a str {
    let rest = rest.trim_start_matches([':', '：', '*', ' ', '\t']);
    if !rest.is_empty() {
        return rest;
    }
    let next = following.iter().find(|line| !line.is_blank());
    next.map_or("", |line| line.text.trim())
}

fn quantity(text: &str) -> Option<String> {
    let text = text.to_lowercase();
    // Luogu gives a range where tests differ, and its upper end is the limit.
    let text = match text.split_once('~') {
        Some((lower, upper)) if lower.len() <= "1000.00ms ".len() => upper.trim_start(),
        _ => &text,
    };
    let is_numeric = |c: char| c.is_ascii_digit() || ".,/".contains(c);
    let (numbers, unit) = text.split_at(text.find(|c| !is_numeric(c))?);
    // HDU has Java's limit first: `2000/1000 MS (Java/Others)`.
    let number = numbers.rsplit('/').next()?;
    let number = match number.split_once(',') {
        Some((_, thousands)) if thousands.len() == 3 => number.replace(',', ""),
        _ => number.replace(',', "."),
    };
    let unit = format!("{} ", unit.trim_start());
    let is_spelled = |spellings: &[&str]| spellings.iter().any(|spelling| unit.starts_with(spelling));
    let (_, unit) = UNITS.iter().find(|(spellings, _)| is_spelled(spellings))?;
    Some(format!("{number}{unit}"))
}

fn file(lines: &[Line], labels: &[&str]) -> Option<String> {
    for (at, line) in lines.iter().enumerate() {
        let text = line.text.trim_start_matches(['#', '*', ' ']);
        let Some(rest) = labels.iter().find_map(|label| strip_label(text, label)) else {
            continue;
        };
        let name = value(rest, &lines[at + 1..]).trim_end_matches([')', ':', '*', ' ']);
        if is_file_name(name) {
            return Some(name.into());
        }
    }
    None
}

/// Keeps the letter case of the rest, which matters in a file's name.
fn strip_label<'a>(text: &'a str, label: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(label.len())?;
    (start.to_lowercase() == label).then_some(rest)
}

fn is_file_name(name: &str) -> bool {
    let Some((stem, extension)) = name.rsplit_once('.') else {
        return false;
    };
    let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    let extensions = ["in", "out", "txt", "inp", "dat", "ans", "sol"];
    stem.starts_with(|c: char| c.is_ascii_alphanumeric())
        && stem.chars().all(is_plain)
        && extensions.contains(&extension.to_lowercase().as_str())
}
