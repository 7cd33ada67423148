//! Reads a statement's limits, the names of its files, and whether the problem is interactive.

use regex_lite::Regex;

use super::blocks::join;

/// POJ's limit for one case takes priority over its limit for all cases.
pub const TIME_LABELS: &str = "case time limit|time limit|时间限制|時間制限|ограничение по времени";
pub const MEMORY_LABELS: &str = "memory limit|mem limit|内存限制|メモリ制限|ограничение по памяти";
/// What follows a label. HDU writes `2000/1000 MS` with Java's limit first, and Luogu a range such as `500ms ~ 1.20s`.
const VALUE: &str = r"^(?: per test| на тест| for this problem is)?[\s:：*]*(?:\d+/|[\d.]+\w+ ~ )?([\d.]+ ?[a-z]+)";
const INTERACTIVE_PHRASES: &str = "this is an interactive|it is an interactive|problem is an interactive|\
    task is an interactive|problem is interactive|task is interactive|\ninteraction protocol\n|\
    sample interaction|\ninteraction\n|fflush(stdout)|这是一道交互题|题是交互题|インタラクティブ|это интерактивная задача";

pub fn is_interactive(statement: &[String]) -> bool {
    let text = join(statement).to_lowercase();
    INTERACTIVE_PHRASES.split('|').any(|phrase| text.contains(phrase))
}

/// Parses the number and unit after the first of the labels that has them.
pub fn limit<T: std::str::FromStr>(statement: &[String], labels: &str) -> Option<T> {
    let text = join(statement).to_lowercase();
    let text = text.replace('秒', "s").replace("секунд", "s").replace("мегабайт", "mb");
    let value = Regex::new(VALUE).ok()?;
    let mut after_labels = labels.split('|').flat_map(|label| text.split(label).skip(1));
    after_labels.find_map(|rest| value.captures(rest)?[1].parse().ok())
}

/// Finds the name in a line such as `input: sort.in` or `INPUT FORMAT (file sort.in):`.
pub fn file_name(statement: &[String], labels: &str) -> Option<String> {
    let name = r"\w[\w-]*\.(?:in|out|txt|inp|dat|ans|sol)";
    let pattern = format!(r"(?im)^[#* ]*(?:{labels})(?:(?: format)?:? \(file| file)?[\s:*]*({name})[):* ]*$");
    Some(Regex::new(&pattern).ok()?.captures(&join(statement))?[1].into())
}
