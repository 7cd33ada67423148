//! Tells a page's headings from its other lines.
//!
//! The tables hold each heading as its letters alone, in lower case.

use super::words;

/// A longer line is never a heading.
const LONGEST: usize = 160;
/// Opens and closes a code block in Markdown.
pub const FENCE: &str = "```";

#[rustfmt::skip]
const SAMPLE_INPUT: &[&str] = &[
    "sampleinput", "sampleinputs", "exampleinput", "inputexample", "inputsample", "inputsamples", "simpleinput",
    "样例输入", "输入样例", "示例输入", "输入示例", "樣例輸入", "輸入樣例", "範例輸入", "輸入範例",
    "入力例", "サンプル入力",
    "примерввода", "примервходныхданных", "примервходногофайла",
    "exemplodeentrada", "exemplosdeentrada",
];
#[rustfmt::skip]
const SAMPLE_OUTPUT: &[&str] = &[
    "sampleoutput", "sampleoutputs", "exampleoutput", "outputexample", "outputsample", "outputsamples", "simpleoutput",
    "outputforsampleinput", "outputforthesampleinput", "sampleoutputforinput",
    "样例输出", "输出样例", "示例输出", "输出示例", "樣例輸出", "輸出樣例", "範例輸出", "輸出範例",
    "出力例", "サンプル出力", "入力例に対する出力", "入力例に対する出力例",
    "примервывода", "примервыходныхданных", "примервыходногофайла",
    "exemplodesaída", "exemplosdesaída", "exemplodesaida", "exemplosdesaida",
];
#[rustfmt::skip]
const INPUT: &[&str] = &[
    "input", "standardinput", "stdin", "输入", "輸入", "入力", "входныеданные", "исходныеданные", "ввод", "стандартныйввод",
    "entrada",
];
#[rustfmt::skip]
const OUTPUT: &[&str] = &[
    "output", "standardoutput", "stdout", "输出", "輸出", "出力", "выходныеданные", "результат", "вывод", "стандартныйвывод",
    "saída",
];
#[rustfmt::skip]
const EXAMPLES: &[&str] = &[
    "example", "examples", "sample", "samples", "sampletest", "sampletests",
    "样例", "示例", "输入输出样例", "樣例", "範例", "入出力例", "例", "пример", "примеры",
];
#[rustfmt::skip]
const STATEMENT: &[&str] = &[
    "description", "problemdescription", "problemstatement", "inputformat", "outputformat",
    "inputspecification", "outputspecification",
    "题目描述", "题目背景", "输入格式", "输出格式", "問題文",
];
#[rustfmt::skip]
const AFTERWORD: &[&str] = &[
    "note", "notes", "hint", "hints", "explanation", "sampleexplanation", "explanationofsample", "explanationforsample",
    "source", "author", "authors", "recommend", "constraints", "scoring", "subtasks", "inputdetails", "outputdetails",
    "reference", "hacks",
    "提示", "说明", "说明提示", "提示说明", "样例解释", "样例说明", "数据范围", "数据范围与提示", "数据规模与约定", "来源", "备注",
    "注意", "注釈", "解説", "説明", "ヒント", "出典", "制約", "参考",
    "примечание", "примечания", "пояснение", "замечание", "системаоценки", "источник",
    // What a site has around the statement.
    "sponsor", "sourcecode", "editsubmit", "metadata", "mysubmissions", "yoursubmissions", "cputimelimit",
    "ソースコード", "言語", "题目提供者", "题目编号",
    // CSES lists the problem's section straight after the sample.
    "introductoryproblems", "sortingandsearching", "dynamicprogramming", "graphalgorithms", "rangequeries",
    "treealgorithms", "mathematics", "stringalgorithms", "geometry", "advancedtechniques", "slidingwindowproblems",
    "interactiveproblems", "bitwiseoperations", "constructionproblems", "advancedgraphproblems", "countingproblems",
    "additionalproblems", "additionalproblemsi", "additionalproblemsii",
];
/// Lines that start what follows the samples, and go on in the same line.
#[rustfmt::skip]
const AFTERWORD_OPENINGS: &[&str] = &[
    "Explanation:", "Hint:", "Note:", "SCORING:", "Problem credits:", "Contest has ended.", "Language:",
    "Codeforces (c)", "[Submit]", "Statistic |", "All Rights Reserved", "All Copyright Reserved", "Copyright Since",
    "Rule Glossary", "Server Time:", "Please log in to submit", "Problem Setter:", "Problemsetter:", "Problem setter:",
    "Writer:", "Writer :", "Submit solution!",
];
const BUTTONS: &[&str] = &[
    "copy",
    "copied",
    "复制",
    "複製",
    "运行",
    "コピー",
    "скопировать",
    "копировать",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// Of a sample, or of the statement's section on the input.
    Input,
    Output,
    /// `Input` and `Output` side by side.
    Table,
    /// Stands over one sample, or over all.
    Examples,
    /// Comes only before the samples.
    Statement,
    /// Ends a sample.
    Afterword,
}

#[derive(Clone, Copy, Debug)]
pub struct Heading {
    pub kind: Kind,
    pub number: Option<u32>,
    /// `Sample Input`, rather than `Input`.
    pub says_sample: bool,
    /// The label of a button was copied with it, as in `InputCopy`.
    pub has_button: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Line<'a> {
    pub text: &'a str,
    /// What it is, unless it turns out to be part of a sample.
    pub heading: Option<Heading>,
}

impl<'a> Line<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            text,
            heading: afterword_opening(text).or_else(|| heading(text)),
        }
    }

    pub fn is(&self, kind: Kind) -> bool {
        self.heading.is_some_and(|heading| heading.kind == kind)
    }

    /// Whether it is a heading that no section of a statement would have.
    pub fn is_marked(&self) -> bool {
        self.heading
            .is_some_and(|heading| heading.says_sample || heading.has_button || heading.number.is_some())
    }

    /// Whether it is a title such as `The Output`, which no table can list in full.
    pub fn speaks_of_output(&self) -> bool {
        let words = words::words(self.text);
        let has_word = words.iter().any(|word| OUTPUT.contains(&word.as_str()));
        has_word && words.len() <= 3 && self.text.starts_with(char::is_uppercase)
    }

    pub fn number(&self) -> Option<u32> {
        self.heading?.number
    }

    pub fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }

    pub fn is_fence(&self) -> bool {
        self.text.trim_start().starts_with(FENCE)
    }

    pub fn is_button(&self) -> bool {
        let text = self.text.trim().to_lowercase();
        !text.is_empty() && without_buttons(&text).trim().is_empty()
    }
}

fn afterword_opening(text: &str) -> Option<Heading> {
    let text = text.trim_start();
    let is_opening = AFTERWORD_OPENINGS.iter().any(|opening| text.starts_with(opening));
    is_opening.then_some(Heading {
        kind: Kind::Afterword,
        number: None,
        says_sample: false,
        has_button: false,
    })
}

fn heading(text: &str) -> Option<Heading> {
    if text.len() > LONGEST {
        return None;
    }
    // USACO names a file there.
    let text = text.split("(file ").next()?.trim();
    let is_decoration = |c: char| " \t#*_:：.-/&[]【】()（）№".contains(c);
    if !text.chars().all(|c| c.is_alphanumeric() || is_decoration(c)) || text.starts_with(char::is_numeric) {
        return None;
    }
    let letters: String = text.to_lowercase().chars().filter(|c| c.is_alphabetic()).collect();
    let name = without_buttons(&letters);
    let (kind, says_sample) = look_up(&name)?;
    let number = first_number(text);

    // Outputs are full of lines such as `note` and `Source 3`.
    let is_single_word = !text.trim_end_matches(|c: char| !c.is_alphabetic()).contains(' ') && name.is_ascii();
    let could_be_data = text.starts_with(char::is_lowercase) || (is_single_word && number.is_some());
    let is_end = matches!(kind, Kind::Afterword | Kind::Statement);
    if is_end && could_be_data && name != "explanation" {
        return None;
    }
    Some(Heading {
        kind,
        number,
        says_sample,
        has_button: name != letters,
    })
}

/// The kind of heading, and whether it says "sample".
fn look_up(name: &str) -> Option<(Kind, bool)> {
    let is_pair = |inputs: &[&str], outputs: &[&str]| {
        let mut seconds = inputs.iter().filter_map(|input| name.strip_prefix(input));
        seconds.any(|second| outputs.contains(&second))
    };
    if is_pair(SAMPLE_INPUT, SAMPLE_OUTPUT) {
        return Some((Kind::Table, true));
    }
    if is_pair(INPUT, OUTPUT) {
        return Some((Kind::Table, false));
    }
    let tables = [
        (SAMPLE_INPUT, Kind::Input),
        (SAMPLE_OUTPUT, Kind::Output),
        (INPUT, Kind::Input),
        (OUTPUT, Kind::Output),
        (EXAMPLES, Kind::Examples),
        (STATEMENT, Kind::Statement),
        (AFTERWORD, Kind::Afterword),
    ];
    let (_, kind) = tables.into_iter().find(|(names, _)| names.contains(&name))?;
    Some((kind, SAMPLE_INPUT.contains(&name) || SAMPLE_OUTPUT.contains(&name)))
}

fn without_buttons(text: &str) -> String {
    let mut text = text.to_owned();
    for button in BUTTONS {
        text = text.replace(button, "");
    }
    text
}

fn first_number(text: &str) -> Option<u32> {
    let digit = |c: char| match c {
        '０'..='９' => Some(c as u32 - '０' as u32),
        c => c.to_digit(10),
    };
    let digits = text.chars().skip_while(|&c| digit(c).is_none()).map_while(digit);
    digits.reduce(|number, digit| number.saturating_mul(10).saturating_add(digit))
}
