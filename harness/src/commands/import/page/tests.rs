use proptest::prelude::*;

use super::*;
use crate::base::testing::{seeded, text_of};
use crate::base::{Size, Time};

#[track_caller]
fn assert_samples(text: &str, expected: &[(&str, &str)]) -> Page {
    let page = parse(text).unwrap();
    let samples: Vec<(&str, &str)> = page
        .samples
        .iter()
        .map(|sample| (&*sample.input, &*sample.answer))
        .collect();
    assert_eq!(samples, expected);
    assert!(looks_like_page(text));
    page
}

/// The limits and files, as settings have them.
fn facts_of(page: &Page) -> String {
    let facts = [
        page.time_limit.map(Time::setting),
        page.memory_limit.map(Size::setting),
        page.input_file.clone(),
        page.output_file.clone(),
    ];
    facts.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

fn refusal(text: &str) -> String {
    format!("{:#}", parse(text).unwrap_err())
}

#[test]
fn poj() {
    let text = "Rook Walks\nTime Limit: 5000MS\t\tMemory Limit: 65536K\nCase Time Limit: 2000MS\nDescription\n\n\
        A rook walks.\nInput\n\nTwo squares on each line.\nOutput\n\nOne line for each walk.\n\
        Sample Input\n\na1 a2\n\nb1 c3\nSample Output\n\nThe walk is 1 move long.\n\nThere is no such walk for you.\n\
        Hint\n\nThink of rows.\nSource\n\nLocal 2001\n[Submit]   [Go Back]\n";
    let answer = "The walk is 1 move long.\n\nThere is no such walk for you.\n";
    let page = assert_samples(text, &[("a1 a2\n\nb1 c3\n", answer)]);
    assert_eq!(facts_of(&page), "2s 64M");
    assert!(page.warnings.is_empty());
}

#[test]
fn hdu_has_limits_for_java_first() {
    let text = "Sums\nTime Limit: 2000/1000 MS (Java/Others)    Memory Limit: 65536/32768 K (Java/Others)\n\
        Problem Description\nAdd.\n\u{a0}\n\nSample Input\n1\u{a0}\u{2212}2\n\u{a0}\n\nSample Output\n\u{2212}1\n\u{a0}\n\n\
        Author\nNobody\n";
    assert_eq!(facts_of(&assert_samples(text, &[("1 -2\n", "-1\n")])), "1s 32M");
}

#[test]
fn uva_repeats_a_head_on_each_page() {
    let text = "Input\nNumbers.\nOutput\nBars.\nSample Input\n1\nUniversidad de Valladolid OJ: 1 – Bars 2/2\n2\n\
        Output for Sample Input\n  #\n ##";
    assert_samples(text, &[("1\n2\n", "  #\n ##\n")]);
}

#[test]
fn codeforces() {
    for (input, output) in [
        ("InputCopy", "OutputCopy"),
        ("input\nCopy", "output\nCopy"),
        ("Input", "Output"),
    ] {
        let text = format!(
            "A. Pairs\ntime limit per test1.5 seconds\nmemory limit per test\n256 megabytes\ninputpairs.in\n\
             outputstandard output\nInput\nOne number.\nOutput\nIts half.\nExamples\n{input}\n4\n{output}\n2\n\
             {input}\n6\n{output}\n3\n\nCodeforces (c) Copyright\n"
        );
        let page = assert_samples(&text, &[("4\n", "2\n"), ("6\n", "3\n")]);
        assert_eq!(facts_of(&page), "1500ms 256M pairs.in");
    }
}

#[test]
fn codeforces_in_russian() {
    let text = "ограничение по времени на тест2 секунды\nограничение по памяти на тест64 мегабайта\n\
        вводinput.txt\nвыводoutput.txt\nВходные данные\nЧисло.\nВыходные данные\nЕго квадрат.\nПример\n\
        Входные данныеСкопировать\n3\nВыходные данныеСкопировать\n9\nПримечание\nТрижды три.\n";
    let page = assert_samples(text, &[("3\n", "9\n")]);
    assert_eq!(facts_of(&page), "2s 64M input.txt output.txt");
}

#[test]
fn atcoder_explains_without_a_heading() {
    let text = "Time Limit: 2 sec / Memory Limit: 1024 MiB\nGiven \nN\nN and \nK\nK, count.\nInput\nN\nN\nOutput\nPrint it.\n\
        Sample Input 1Copy\nCopy\n3\nSample Output 1Copy\nCopy\n1\n2\nThere are two ways to do it.\n\n\
        Sample Input 2Copy\nCopy\n4\nSample Output 2Copy\nCopy\n1\n1\n(\n1\n,\n3\n)\n(1,3) is the only pair.\n\n\
        Sample Input 3Copy\nCopy\n5\nSample Output 3Copy\nCopy\nNo\nFor \nK\n=\n2\nK=2 it fails.\n\
        Sample Input 4Copy\nCopy\n0\nSample Output 4Copy\nCopy\nThere may be nothing to print.\n";
    let page = assert_samples(
        text,
        &[("3\n", "1\n2\n"), ("4\n", "1\n1\n"), ("5\n", "No\n"), ("0\n", "")],
    );
    assert_eq!(facts_of(&page), "2s 1024M");
}

#[test]
fn atcoder_in_both_languages_has_each_sample_once() {
    let text = "実行時間制限: 3 sec / メモリ制限: 256 MB\n入力\nN\n出力\n答えを出力せよ。\n\
        入力例 1\n1\n出力例 1\n2\n答えは 2 です。\n入力例 ２\n5\n出力例 ２\n6\n";
    let twice = format!("{text}入力例 1\n1\n出力例 1\n2\n");
    let page = assert_samples(&twice, &[("1\n", "2\n"), ("5\n", "6\n")]);
    assert_eq!(facts_of(&page), "3s 256M");
}

#[test]
fn cses() {
    let text = "Time limit: 1.00 s Memory limit: 512 MB\nInput\nA number.\nOutput\nIts digits.\n\
        Example 1\nInput:\n\n12\nOutput:\n\n1 2\nExplanation: it has two.\n\
        Example 2\nInput:\n\n7\nOutput:\n\n7\nIntroductory Problems\nDigits\n";
    let page = assert_samples(text, &[("12\n", "1 2\n"), ("7\n", "7\n")]);
    assert_eq!(facts_of(&page), "1s 512M");
}

#[test]
fn usaco() {
    let text = "INPUT FORMAT (file Hay.in):\nBales.\nOUTPUT FORMAT (file Hay.out):\nSay \"No hay is left.\" if so.\n\
        SAMPLE INPUT:\n2\nSAMPLE OUTPUT:\n4\nNo hay is left.\nBessie eats all of the hay.\n\n\
        SAMPLE INPUT:\n3\nSAMPLE OUTPUT:\n5\nSCORING:\nNote: the time limit for this problem is 4s, twice the default.\n";
    let page = assert_samples(text, &[("2\n", "4\nNo hay is left.\n"), ("3\n", "5\n")]);
    assert_eq!(facts_of(&page), "4s Hay.in Hay.out");
}

#[test]
fn luogu_as_a_page_and_as_markdown() {
    let text = "时间限制\n500ms ~ 1.20s\n内存限制\n125.00MB\n输入格式\n两个数。\n输出格式\n和。\n输入输出样例\n\
        输入 #1复制运行\n\n1 2\n输出 #1复制运行\n\n3\n说明/提示\n很简单。\n";
    assert_eq!(facts_of(&assert_samples(text, &[("1 2\n", "3\n")])), "1200ms 125M");
    let markdown =
        "## 输入输出样例 #1\n\n### 输入 #1\n\n```\n1 2\n```\n\n### 输出 #1\n\n```\n3\nNote\n```\n\n和是 3。\n";
    assert_samples(markdown, &[("1 2\n", "3\nNote\n")]);
}

#[test]
fn side_by_side_samples_are_taken_where_the_text_shows_the_border() {
    let kattis = "Sample Input 1\tSample Output 1\n1 2\n3\nSample Input 2\tSample Output 2\n\n2\n4\n\n\t\n\n6\n8\n\
        Sample Input 3\tSample Output 3\n1\n2\nSample Output\n3\nMetadata\nCPU Time limit\n1 second\nMemory limit 1024 MB\n";
    let page = assert_samples(kattis, &[("1 2\n", "3\n"), ("2\n4\n", "6\n8\n"), ("1\n2\n", "3\n")]);
    assert_eq!(facts_of(&page), "1s 1024M");

    let vjudge = "Time limit\n1000 ms\nMem limit\n65536 kB\nPrint \"It takes n steps to get there.\"\n\
        Sample 1\nInputcopy\tOutputcopy\n1\n7\nCase 1: 8\nSample 2\nInputcopy\tOutputcopy\n";
    let steps = "It takes 2 steps to get there.\n".repeat(3);
    let page = assert_samples(
        &format!("{vjudge}a\nb\nc\n{steps}Sponsor\n"),
        &[("1\n7\n", "Case 1: 8\n"), ("a\nb\nc\n", &steps)],
    );
    assert_eq!(facts_of(&page), "1s 64M");
}

#[test]
fn the_html_of_a_copy_shows_the_border_that_its_text_lacks() {
    let html = r#"<meta charset="utf-8"><dl><dt>Time limit</dt><dd>3000 ms</dd></dl><table title="a > b"><tr>
        <th>Input<div>copy</div></th> <th>Output<span>copy</span></th></tr>
        <tr><td><pre style="x">2&nbsp;&lt;
 &amp;lt;<br>7
</pre></td><td><PRE><div>It is so.</div><div>Note</div></PRE></td></tr></table><p>Because.</p>"#;
    let page = parse(&html::to_text(html)).unwrap();
    assert_eq!(page.samples[0].input, "2 <\n &lt;\n7\n");
    assert_eq!(page.samples[0].answer, "It is so.\nNote\n");
    assert_eq!(facts_of(&page), "3s");
}

#[test]
fn a_statement_may_go_on_between_an_input_and_its_output() {
    for between in [
        "OUTPUT FORMAT\nTheir sum.",
        "INPUT DETAILS:\n\nThere are two numbers.",
        "Output\nTheir sum.",
        "The Output\nPrint their sum.",
        "Formato de Saída\nA soma.",
        "Constraints\n1 <= a <= 9",
    ] {
        let text = format!("SAMPLE INPUT (file add.in)\n1 2\n{between}\nSAMPLE OUTPUT (file add.out)\n3\n");
        assert_samples(&text, &[("1 2\n", "3\n")]);
    }
}

#[test]
fn rows_of_spaces_at_either_end_stay() {
    assert_samples(
        "Sample Input\n\n   \n # \n   \n \nSample Output\n  \n",
        &[("   \n # \n   \n", "  \n")],
    );
}

#[test]
fn a_single_space_between_sections_is_no_row() {
    assert_samples(
        "Sample Input\n \n2\n3\n \n\nSample Output\n \n5\n",
        &[("2\n3\n", "5\n")],
    );
}

#[test]
fn a_pre_block_keeps_its_empty_lines_and_loses_a_hint() {
    let page = "<p>Sample Input</p><pre><div>2</div><div></div><div>1 2</div></pre>\
        <p>Sample Output</p><pre><div>3\n\n<div><div><i>Hint</i></div>\nAdd them.\n</div></div></pre>";
    assert_samples(&html::to_text(page), &[("2\n\n1 2\n", "3\n")]);
}

#[test]
fn all_inputs_may_come_before_all_outputs() {
    let inputs = "Sample Input 1\n1\n\nSample Input 2\n2\n";
    let outputs = "Sample Output 1\n3\n\nSample Output 2\n4\n";
    for text in [
        format!("{inputs}{outputs}"),
        format!("Sample Input\n\n{inputs}Sample Output\n\n{outputs}Source\nLocal\n"),
        html::to_text(&format!(
            "<p>Sample Input</p><pre>{inputs}</pre><p>Sample Output</p><pre>{outputs}</pre>"
        )),
    ] {
        assert_samples(&text, &[("1\n", "3\n"), ("2\n", "4\n")]);
    }
}

#[test]
fn beecrowd() {
    assert_samples("Exemplo de Entrada\n1\nExemplo de Saída\n2\n", &[("1\n", "2\n")]);
    let table = "<table><tr><td>Exemplos de Entrada</td><td>Exemplos de Saída</td></tr>
        <tr><td><p>1<br>\n  2 </p></td><td><p>3</p></td></tr><tr><td>4</td><td>5</td></tr></table>";
    assert_samples(&html::to_text(table), &[("1\n2\n", "3\n"), ("4\n", "5\n")]);
}

#[test]
fn data_may_look_like_a_heading() {
    let text = "Example\nInputCopy\ncopy\ninput\nOutput\nNote\nOutputCopy\nnote\nSource 2\nExample\nNote\nend\nNote\nIt is an easy one.\n";
    assert_samples(
        text,
        &[("copy\ninput\nOutput\nNote\n", "note\nSource 2\nExample\nNote\nend\n")],
    );
}

#[test]
fn a_typeset_dash_is_a_minus() {
    assert_samples(
        "Sample Input\n\u{2013}1 \u{2217} 2\nSample Output\n\u{2011}2\n",
        &[("-1 * 2\n", "-2\n")],
    );
}

#[test]
fn ambiguous_text_is_refused_with_the_reason() {
    for (text, reason) in [
        ("", "no samples"),
        ("Input\nA number.\nOutput\nIts square.\n", "no samples"),
        ("Read\tSample Interaction 1\tWrite\n5\n", "interactive"),
        ("Sample Input\n1\n", "no heading for its output"),
        ("Sample Input\n1\nSample Output\n", "nothing follows"),
        (
            "Sample Input 1\n1\nSample Output 1\n\nThere is nothing to print.\n",
            "an empty one",
        ),
        (
            "Sample Input\n1\nSample Output\n\nIn this example nothing is printed\n",
            "an empty one",
        ),
        ("Sample Input\n1\nSample Output\n(no output)\n", "an empty one"),
        ("Sample 1:\nInput\nOutput\n1 2\n3\n", "side by side"),
        (
            "Sample Input\n```\n1\n```\n```\n2\n```\nSample Output\n```\n1\n```\n",
            "several",
        ),
        ("Sample Input\n1\nSample Output\n2\nSample Output\n3\n", "twice"),
        (
            "Sample Input 1\n1\nSample Output 2\n2\n",
            "input 1 is followed by output 2",
        ),
        ("Sample Input 1\tSample Output 1\n2\n5 6\n11\n", "side by side"),
        ("Input Samples\tOutput Samples\n10\n9\n\nX = 19\n", "side by side"),
        (
            "Print the sum is S.\nSample Input 1\tSample Output 1\n1\n2\nThe sum is 3.\n",
            "side by side",
        ),
        (
            "Sample Input 1\n1\nSample Output 1\nIt is a tie.\nBoth have the same score.\n",
            "or an explanation",
        ),
        (
            "Sample Input\n1\nSample Output\n2\nSource\nB\nTime Limit: 1s\nSample Input\n3\nSample Output\n4\n",
            "more than one problem",
        ),
        (&"Sample Input\n1\nSample Output\n2\n".repeat(101), "over 100 samples"),
        (&"x".repeat(LARGEST.0 as usize + 1), "over 1 MiB"),
    ] {
        assert!(refusal(text).contains(reason), "{reason}: {}", refusal(text));
    }
}

#[test]
fn stray_words_and_interaction_are_noticed() {
    let page = parse("This is an interactive problem.\nSample Input\n1\nSample Output\n2\n\nJane Roe\n").unwrap();
    assert!(page.warnings[0].contains("`Jane Roe`"));
    assert!(page.is_interactive);
}

#[test]
fn inputs_are_not_pages() {
    for input in [
        "e2 e4\n",
        "Input\n1\nOutput\n2\n",
        "example\ninput\nfoo\noutput\nbar\n",
        "Example\nInput\nOutput\nNote\n",
        "4\nSample Input\nfoo\nSample Output\nbar\n",
        "sample input\nfoo\nsample output\nbar\n",
        "input 1\ncopy\noutput 1\n",
        "INPUT 1\nADD 2\nOUTPUT 1\nEND\n",
        "Time limit: 1 s\n",
    ] {
        assert!(!looks_like_page(input), "{input}");
    }
}

/// The headings over an input and its output, with % for their number, and what may follow a sample.
const STYLES: &[[&str; 3]] = &[
    ["Sample Input\n", "Sample Output\n", "Hint\nAny text.\n"],
    ["InputCopy\n", "OutputCopy\n", "Note\nAny text.\n"],
    [
        "Sample Input %Copy\nCopy\n",
        "Sample Output %Copy\nCopy\n",
        "This is the best way.\n",
    ],
    ["入力例 %\n\n", "\n出力例 %\n\n", "\nこれが最善です。\n"],
    ["SAMPLE INPUT:\n", "SAMPLE OUTPUT:\n", "In this example, it is so.\n"],
    ["输入 #%复制\n\n", "输出 #%复制\n\n", "说明/提示\n略。\n"],
    [
        "входные данныеСкопировать\n",
        "выходные данныеСкопировать\n",
        "Примечание\nТак.\n",
    ],
];
const DATA: &str = "(-?[0-9]{1,3}|YES|[#.]{3})( [0-9]| ab){0,2}\n(\n?[ ]?(-?[0-9]{1,3}|NO|[#.]{3})\n){0,3}";
#[rustfmt::skip]
const PIECES: &[&[u8]] = &[
    b"Sample Input", b"Sample Output", b"Input", b"Output", b"Example\n", b"Copy", b" 1", b"\n", b"\n", b"\t", b"```\n",
    b"Note\n", b"It is the end. ", b"N\nN ", b"Case 1:", b"Time limit ", b"2,5 s", b"~", b"\xC4\xB0", b"\xE4\xBE\x8B",
];

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn samples_come_back_from_every_style(
        samples in prop::collection::btree_map(DATA, DATA, 1..4),
        [input_heading, output_heading, afterword] in prop::sample::select(STYLES),
        is_explained: bool,
        line_end in "\r?\n",
        blank in "[ \u{a0}]",
    ) {
        let mut text = "\u{feff}Input\nThere is a number.\nOutput\nPrint it.\n".to_owned();
        for (number, (input, answer)) in (1..).zip(&samples) {
            let numbered = |heading: &str| heading.replace('%', &format!("{number}"));
            text += &format!("{}{input}{}{answer}", numbered(input_heading), numbered(output_heading));
            if is_explained {
                text += afterword;
            }
        }
        let text = text.replace('\n', &line_end).replace(' ', &blank);
        let expected: Vec<Sample> = samples.into_iter().map(|(input, answer)| Sample { input, answer }).collect();
        prop_assert_eq!(parse(&text).unwrap().samples, expected);
        prop_assert!(looks_like_page(&text));
    }

    #[test]
    fn whatever_is_taken_is_a_passage_of_the_text(text in text_of(PIECES, 24)) {
        let text = String::from_utf8(text).unwrap() + "\n";
        if looks_like_page(&text) {
            prop_assert!(text.contains("Input"));
        }
        for sample in parse(&text).map(|page| page.samples).unwrap_or_default() {
            prop_assert!(text.contains(&sample.input) && text.contains(&sample.answer));
        }
    }
}
