//! What a path says of its file: the words for "input" and "answer", the plain names, and what is no case at all.

use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::base::files;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Input,
    Answer,
}

#[rustfmt::skip]
pub const INPUT_WORDS: &[&str] = &[
    "in", "inp", "input", "inputs", "stdin", "infile", "question", "questions", "dat", "tst",
    // As national olympiads and schools write it.
    "be", "eingabe", "entrada", "entradas", "entree", "sis", "ul", "ulaz", "vstup", "we", "wejscie",
    "ввод", "Ввод", "输入", "輸入", "入力", "입력",
];

/// What the judge expects. Of two answers to one input the earlier word wins.
#[rustfmt::skip]
pub const ANSWER_WORDS: &[&str] = &[
    "ans", "answer", "answers", "exp", "expect", "expected", "ok", "cor", "corr", "correct", "sol", "solution",
    "expected_output", "expected-output", "expected output", "expectedoutput", "expected_outputs", "expected_out",
    "correct_output", "correct-output", "ref", "gold", "答案",
];

/// These name an answer too, but may be what some program printed.
#[rustfmt::skip]
pub const OUTPUT_WORDS: &[&str] = &[
    "out", "ou", "oup", "outp", "output", "outputs", "stdout", "outfile", "res", "result", "results",
    // As national olympiads and schools write it.
    "ki", "ausgabe", "saida", "saidas", "salida", "salidas", "sortie", "val", "iz", "izlaz", "vystup", "wy", "wyjscie",
    "вывод", "Вывод", "输出", "輸出", "出力", "출력",
];

const WORDS: &[(&[&str], Side)] = &[
    (INPUT_WORDS, Side::Input),
    (ANSWER_WORDS, Side::Answer),
    (OUTPUT_WORDS, Side::Answer),
];
const LETTERS: &[(&[&str], Side)] = &[(&["i", "q"], Side::Input), (&["a", "o"], Side::Answer)];
/// A word may follow these with nothing between, as in `samplein1`.
const GLUED_STARTS: [&str; 5] = ["case", "data", "example", "sample", "test"];
/// A word as long as `input` is no accident, even inside another.
const UNMISTAKABLE_LENGTH: usize = 5;

// The plain names, which tell with no other file beside them what part a file plays in which case.
const SUFFIXES: [(&str, Side); 4] = [
    (".in", Side::Input),
    (".out", Side::Answer),
    (".ans", Side::Answer),
    (".sol", Side::Answer),
];

const PREFIXES: [(&str, Side); 2] = [("input", Side::Input), ("output", Side::Answer)];
/// Each folder of inputs, with that of their answers.
const FOLDERS: [(&str, &str); 2] = [("in", "out"), ("input", "output")];

#[rustfmt::skip]
const OTHER_EXTENSIONS: &[&str] = &[
    "bak", "bat", "c", "cc", "cfg", "class", "cpp", "cs", "css", "ctd", "cxx", "desc", "doc", "docx", "dpr", "exe",
    "gif", "go", "h", "hint", "hpp", "hs", "htm", "html", "ini", "jar", "java", "jpeg", "jpg", "js", "kt", "log", "md",
    "pas", "pdf", "php", "pl", "png", "py", "pyc", "rb", "rs", "rst", "rtf", "sh", "svg", "swp", "tex", "toml", "ts",
    "typ", "viva", "xml", "yaml", "yml", "orig",
];

const PACKED_EXTENSIONS: [&str; 9] = ["7z", "bz2", "gz", "rar", "tar", "tgz", "xz", "zip", "zst"];
/// What follows "input" and "output" where a package describes them, as in `input_validators`.
const OTHER_SUBJECTS: [&str; 5] = ["description", "format", "spec", "validator", "visualizer"];
const OTHER_NAMES: [&str; 4] = ["cmakelists", "license", "makefile", "readme"];

#[rustfmt::skip]
const TELLING_WORDS: &[&str] = &[
    "in", "inp", "input", "stdin", "tst", "out", "output", "stdout", "ans", "answer", "exp", "expect", "expected",
    "ok", "res", "zip",
];

/// These tell only with a number, as in `test3.txt` and `O.3`.
const NUMBERED_WORDS: [&str; 9] = ["case", "example", "i", "o", "ou", "sample", "sol", "test", "testcase"];

/// One place where a path says "input" or "answer".
#[derive(Clone, Debug)]
pub struct Mark {
    pub range: Range<usize>,
    pub side: Side,
    pub word: &'static str,
}

impl Mark {
    pub fn is_letter(&self) -> bool {
        self.word.len() == 1
    }

    /// Lower is surer to be the judge's answer.
    pub fn doubt(&self) -> usize {
        let position = ANSWER_WORDS
            .iter()
            .chain(OUTPUT_WORDS)
            .position(|word| *word == self.word);
        position.unwrap_or(usize::MAX)
    }
}

/// The marks of a path, in order. Single letters count only where no word settles the matter.
pub fn marks(path: &str) -> Vec<Mark> {
    let words = find(path, WORDS);
    // Answers end in `.dat` too.
    if words.iter().any(|mark| mark.word != "dat") {
        return words;
    }
    let mut marks = find(path, LETTERS);
    marks.extend(words);
    marks.sort_by_key(|mark| mark.range.start);
    marks
}

fn find(path: &str, vocabulary: &[(&[&'static str], Side)]) -> Vec<Mark> {
    let lower = path.to_ascii_lowercase();
    let mut marks: Vec<Mark> = Vec::new();
    for (start, character) in path.char_indices() {
        if !character.is_alphabetic() || marks.last().is_some_and(|last| start < last.range.end) {
            continue;
        }
        let all = vocabulary
            .iter()
            .flat_map(|&(words, side)| words.iter().map(move |&word| (word, side)));
        let here =
            all.filter(|(word, _)| lower[start..].starts_with(word) && stands_out(path, start..start + word.len()));
        if let Some((word, side)) = here.max_by_key(|(word, _)| word.len()) {
            marks.push(Mark {
                range: start..start + word.len(),
                side,
                word,
            });
        }
    }
    marks
}

/// Whether this part of the path reads as a word, unlike the `in` of `paint`.
fn stands_out(path: &str, range: Range<usize>) -> bool {
    if range.len() >= UNMISTAKABLE_LENGTH {
        return true;
    }
    let before = path[..range.start].to_ascii_lowercase();
    let is_glued = range.len() > 1 && GLUED_STARTS.iter().any(|start| before.ends_with(start));
    (is_glued || is_word_break(path, range.start)) && is_word_break(path, range.end)
}

fn is_word_break(path: &str, at: usize) -> bool {
    let before = path[..at].chars().next_back().unwrap_or(' ');
    let after = path[at..].chars().next().unwrap_or(' ');
    let is_camel_hump = before.is_lowercase() && after.is_uppercase();
    is_camel_hump || !before.is_ascii_alphabetic() || !after.is_ascii_alphabetic()
}

/// The case and the side that a plain name tells. `path` starts below the cases folder.
pub fn plain_role(path: &Path) -> Option<(String, Side)> {
    let path = files::to_slash(path);
    let mut parts: Vec<&str> = path.split('/').collect();
    let file = parts.pop()?;
    let folder_side = parts.last().and_then(|folder| side_of_folder(folder));
    if folder_side.is_some() {
        parts.pop();
    }
    let (name, side) = read_file_name(file, folder_side)?;
    parts.push(name);
    Some((parts.join("/"), side))
}

fn side_of_folder(folder: &str) -> Option<Side> {
    for (inputs, answers) in FOLDERS {
        if folder.eq_ignore_ascii_case(inputs) {
            return Some(Side::Input);
        }
        if folder.eq_ignore_ascii_case(answers) {
            return Some(Side::Answer);
        }
    }
    None
}

fn read_file_name(file: &str, folder_side: Option<Side>) -> Option<(&str, Side)> {
    let without_txt = without_suffix(file, ".txt");
    for (suffix, side) in SUFFIXES {
        if let Some(name) = without_suffix(without_txt.unwrap_or(file), suffix) {
            return Some((name, side));
        }
    }
    if let Some(stem) = without_txt {
        for (prefix, side) in PREFIXES {
            if let Some(number) = number_after(prefix, stem) {
                return Some((number, side));
            }
        }
        return folder_side.map(|side| (stem, side));
    }
    if is_number(file) {
        return Some((file, folder_side.unwrap_or(Side::Input)));
    }
    let name = without_suffix(file, ".a")?;
    is_number(name).then_some((name, Side::Answer))
}

/// Where an input of one of these names keeps its answer.
pub fn plain_answer_place(input: &Path) -> PathBuf {
    let mut folder = files::folder_of(input).to_owned();
    for (inputs, answers) in FOLDERS {
        if files::name(&folder).eq_ignore_ascii_case(inputs) {
            folder.set_file_name(answers);
        }
    }
    // A name need not be UTF-8, so it is taken apart as a path.
    let file = Path::new(input.file_name().unwrap_or_default());
    let stem = Path::new(file.file_stem().unwrap_or_default());
    let answer = if is_number(files::name(file)) {
        file.with_extension("a")
    } else if !files::extension(file).eq_ignore_ascii_case("txt") {
        file.with_extension("out")
    } else if files::extension(stem).eq_ignore_ascii_case("in") {
        stem.with_extension("out.txt")
    } else if let Some(number) = number_after("input", files::name(stem)) {
        format!("output{number}.txt").into()
    } else {
        file.into()
    };
    folder.join(answer)
}

fn number_after<'a>(prefix: &str, name: &'a str) -> Option<&'a str> {
    let (start, number) = name.split_at_checked(prefix.len())?;
    (start.eq_ignore_ascii_case(prefix) && is_number(number)).then_some(number)
}

fn is_number(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_digit())
}

/// In any letter case, and only if something is left.
pub fn without_suffix<'a>(name: &'a str, suffix: &str) -> Option<&'a str> {
    let (stem, end) = name.split_at_checked(name.len().checked_sub(suffix.len())?)?;
    (end.eq_ignore_ascii_case(suffix) && !stem.is_empty()).then_some(stem)
}

/// Whether it is a program, a document or the like, whatever else its name says.
pub fn is_no_data(path: &Path) -> bool {
    let path = files::to_slash(path).to_ascii_lowercase();
    let file = path.rsplit('/').next().unwrap_or_default();
    is_never_a_case(file)
        || OTHER_EXTENSIONS.contains(&extension(file))
        || PACKED_EXTENSIONS.contains(&extension(file))
        || describes_the_streams(&path)
}

pub fn is_packed(path: &Path) -> bool {
    PACKED_EXTENSIONS.contains(&extension(&files::to_slash(path).to_ascii_lowercase()))
}

fn describes_the_streams(path: &str) -> bool {
    let mut after_each_word = path.split("put").skip(1);
    after_each_word.any(|rest| {
        let subject = rest.trim_start_matches(['_', '-', ' ']);
        OTHER_SUBJECTS.iter().any(|other| subject.starts_with(other))
    })
}

/// Whether a file that is part of no case is too like one to pass over in silence.
pub fn is_lookalike(path: &Path) -> bool {
    let lower = files::to_slash(path).to_ascii_lowercase();
    let mut parts = lower.rsplit('/');
    let file = parts.next().unwrap_or_default();
    let folder = parts.next().unwrap_or_default();
    if is_never_a_case(file) {
        return false;
    }

    let words: Vec<&str> = file
        .split(|c: char| !c.is_ascii_alphabetic())
        .filter(|word| !word.is_empty())
        .collect();
    let ends_tellingly = words.last().is_some_and(|word| TELLING_WORDS.contains(word));
    let is_in_telling_folder = WORDS.iter().any(|(words, _)| words.contains(&folder));
    if ends_tellingly || (is_in_telling_folder && (is_packed(path) || !is_no_data(path))) {
        return true;
    }

    let extension = extension(file);
    let is_data = matches!(extension, "" | "txt" | "dat" | "rtf")
        || extension.starts_with(|c: char| c.is_ascii_digit())
        || PACKED_EXTENSIONS.contains(&extension);
    let has_telling_word = words.iter().any(|word| TELLING_WORDS.contains(word));
    let has_number = file.contains(|c: char| c.is_ascii_digit());
    let is_only_numbered = words
        .iter()
        .all(|word| *word == extension || NUMBERED_WORDS.contains(word));
    is_data && (has_telling_word || (has_number && is_only_numbered))
}

fn is_never_a_case(file: &str) -> bool {
    file.ends_with('~') || OTHER_NAMES.iter().any(|name| file.starts_with(name))
}

fn extension(file: &str) -> &str {
    file.trim_end().rsplit_once('.').map_or("", |(_, extension)| extension)
}
