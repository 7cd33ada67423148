//! Recognizes the headings of samples.

/// The labels of buttons that are copied together with a heading.
pub const BUTTONS: &[&str] = &["copy", "复制", "运行", "скопировать"];
/// The spellings of each heading, reduced to their letters in lower case.
#[rustfmt::skip]
const SPELLINGS: &[(Heading, &str)] = &[
    (Heading::SampleInput, "sampleinput exampleinput inputexample inputsample inputsamples 样例输入 输入样例 入力例 \
        サンプル入力 exemplodeentrada exemplosdeentrada"),
    (Heading::SampleOutput, "sampleoutput exampleoutput outputexample outputsample outputsamples 样例输出 输出样例 出力例 \
        サンプル出力 exemplodesaída exemplosdesaída outputforsampleinput outputforthesampleinput"),
    (Heading::SideBySide, "sampleinputsampleoutput inputoutput inputsampleoutputsample inputsamplesoutputsamples \
        exemplodeentradaexemplodesaída exemplosdeentradaexemplosdesaída"),
    (Heading::Input, "input 输入 входныеданные"),
    (Heading::Output, "output outputformat 输出 выходныеданные"),
    (Heading::Examples, "example examples sample 样例 输入输出样例 пример примеры"),
];

#[derive(Clone, Copy, PartialEq)]
pub enum Heading {
    SampleInput,
    SampleOutput,
    /// `Input` and `Output` are also sections of the statement.
    Input,
    Output,
    /// The headings of two table columns, copied as one line.
    SideBySide,
    Examples,
}

impl Heading {
    pub fn of(line: &str) -> Option<Self> {
        // USACO adds a file's name, as in `SAMPLE INPUT (file moo.in):`.
        let line = line.split("(file ").next()?;
        if !line.chars().all(|c| c.is_alphanumeric() || " \t#*:：().".contains(c)) {
            return None;
        }
        let name = BUTTONS.iter().fold(letters(line), |name, it| name.replace(it, ""));
        let (heading, _) = SPELLINGS.iter().find(|(_, all)| all.split(' ').any(|it| it == name))?;
        Some(*heading)
    }
}

pub fn letters(line: &str) -> String {
    line.to_lowercase().replace(|c: char| !c.is_alphabetic(), "")
}
