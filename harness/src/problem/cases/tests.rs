use proptest::prelude::*;
use proptest::sample::select;

use super::layout::Files;
use super::words::{ANSWER_WORDS, INPUT_WORDS};
use super::*;
use crate::base::files::to_slash;
use crate::base::testing::{seeded, text_of};

fn layout(paths: &[impl AsRef<Path>]) -> Layout {
    Layout::of(paths.iter().map(|path| path.as_ref().into()).collect())
}

/// "NAME: INPUTS > ANSWERS (SPARE ANSWERS)" for each case, and "? PATH" for each lookalike.
fn described(paths: &str) -> Vec<String> {
    let layout = layout(&paths.split(' ').collect::<Vec<_>>());
    let list = |paths: &[PathBuf]| paths.iter().map(|path| to_slash(path)).collect::<Vec<_>>().join(" ");
    let mut lines = Vec::new();
    for (name, files) in &layout.named {
        let mut line = format!("{name}: {} > {}", list(&files.inputs), list(&files.answers));
        if !files.spare_answers.is_empty() {
            line += &format!(" ({})", list(&files.spare_answers));
        }
        lines.push(line.trim_end().to_owned());
    }
    lines.extend(layout.lookalikes.iter().map(|path| format!("? {}", to_slash(path))));
    lines
}

const PLAIN: [(&str, &str, &str); 10] = [
    ("a.in", "a.out", "a"),
    ("deep/er/a.b.IN", "deep/er/a.b.Ans", "deep/er/a.b"),
    ("骑士.in", "骑士.sol", "骑士"),
    ("a.in.txt", "a.out.TXT", "a"),
    ("01", "01.a", "01"),
    ("input07.txt", "output07.txt", "07"),
    ("set/input/input07.txt", "set/output/output07.txt", "set/07"),
    ("in/a.in", "out/a.out", "a"),
    ("in/a.txt", "out/a.txt", "a"),
    ("in1.in", "in1.out", "in1"),
];

const MIRRORED: [(&str, &str, &str); 31] = [
    ("in/sample_01", "out/sample_01", "sample_01"),
    ("in/01.in", "out/01.in", "01"),
    ("in/1", "ans/1", "1"),
    ("in/1.out", "out/1.out", "1.out"),
    ("in1.txt", "ans1.txt", "1"),
    ("in_1.txt", "out_1.txt", "1"),
    ("I.1", "O.1", "1"),
    ("i1.dat", "o1.dat", "1"),
    ("q1.txt", "a1.txt", "1"),
    ("paint.in.1", "paint.out.1", "paint.1"),
    ("paint.dummy.in.1a", "paint.dummy.out.1a", "paint.dummy.1a"),
    ("paint.in1", "paint.ou1", "paint.1"),
    ("grader.in.2", "grader.expect.2", "grader.2"),
    ("1.input", "1.output", "1"),
    ("1.input.txt", "1.output", "1"),
    ("Test01/x.INP", "Test01/x.OUT", "Test01/x"),
    ("001.dat", "001.ans", "001"),
    ("1-sum.in", "1-sum.ok", "1-sum"),
    ("be1.txt", "ki1.txt", "1"),
    ("7/input.txt", "7/output.txt", "7"),
    ("7/in", "7/out", "7"),
    ("input.txt", "output.txt", "input.txt"),
    ("sampleInput2.txt", "sampleOutput2.txt", "sample2"),
    ("testin2", "testout2", "test2"),
    ("ts1_input.txt", "ts1_expected_output.txt", "ts1"),
    ("input1.in", "output1.out", "input1"),
    ("Inputs/easy/1.txt", "Outputs/easy/1.txt", "easy/1"),
    ("in/easy/1.in", "out/easy/1.out", "in/easy/1"),
    ("log_in.inp", "log_in.out", "log_in"),
    ("样例输入1.txt", "样例输出1.txt", "样例1"),
    ("entrada/a.dat", "salida/a.dat", "a"),
];

#[test]
fn every_layout_pairs_up() {
    for (input, answer, name) in PLAIN.iter().chain(&MIRRORED) {
        assert_eq!(
            described(&format!("{input} {answer}")),
            [format!("{name}: {input} > {answer}")]
        );
    }
}

#[test]
fn a_plain_input_finds_the_answer_that_is_saved_for_it() {
    for (input, _, name) in PLAIN {
        let place = layout(&[input]).named[name].answer_place().unwrap();
        assert_eq!(layout(&[input.as_ref(), place.as_path()]).named[name].answers, [place]);
    }
}

#[test]
fn a_missing_answer_belongs_where_its_neighbours_are() {
    for (paths, name, place) in [
        (["in1.txt", "ans1.txt", "in2.txt"], "2", "ans2.txt"),
        (["in/a.in", "out/a.in", "in/b.in"], "b", "out/b.in"),
        (["in/small", "out/small", "in/big"], "big", "out/big"),
        (["1/x.INP", "1/x.OUT", "2/x.INP"], "2/x", "2/x.OUT"),
        (["p.in.1a", "p.out.1a", "p.in.2"], "p.2", "p.out.2"),
        (["I.1", "O.1", "I.2"], "2", "O.2"),
    ] {
        assert_eq!(to_slash(&layout(&paths).named[name].answer_place().unwrap()), place);
    }
}

#[test]
fn crowded_folders_are_sorted_out() {
    let table: [(&str, &[&str]); 12] = [
        ("1.in.gz 1.out.gz", &["? 1.in.gz", "? 1.out.gz"]),
        ("in1.txt out1.txt ans1.txt", &["1: in1.txt > ans1.txt (out1.txt)"]),
        ("1.in 1.out 1.ok", &["1: 1.in > 1.out (1.ok)"]),
        ("1.inp 1.out 1.ans", &["1: 1.inp > 1.ans (1.out)"]),
        ("1.in 1.out 1.inp", &["1: 1.in > 1.out", "? 1.inp"]),
        (
            "1.in 1.out in1.txt out1.txt",
            &["1: 1.in > 1.out", "in1.txt: in1.txt > out1.txt"],
        ),
        (
            "a_in.inp a_in.out a_out.inp a_out.out",
            &["a_in: a_in.inp > a_in.out", "a_out: a_out.inp > a_out.out"],
        ),
        ("in1.txt ans1.txt in.txt", &["1: in1.txt > ans1.txt", "? in.txt"]),
        ("i.in o.in", &["i: i.in >", "o: o.in >"]),
        ("I/1 O/1", &["I/1: I/1 >", "O/1: O/1 >"]),
        ("a.in a.o", &["a: a.in >"]),
        ("x_h.txt x_i.txt x_o.txt", &[]),
    ];
    for (paths, expected) in table {
        assert_eq!(described(paths), expected, "{paths}");
    }
}

#[test]
fn a_numbered_input_need_not_say_what_it_is() {
    let table: [(&str, &[&str]); 12] = [
        (
            "2.txt 2.ans stdin2 stdout2",
            &["2: 2.txt > 2.ans", "stdin2: stdin2 > stdout2"],
        ),
        ("1.input 1.output ans1.txt", &["1: 1.input > 1.output", "? ans1.txt"]),
        ("1.txt 1.ans", &["1: 1.txt > 1.ans"]),
        ("g/1.txt g/1.a", &["g/1: g/1.txt > g/1.a"]),
        ("test3 test3.out", &["test3: test3 > test3.out"]),
        ("t1.txt t1_out.txt", &["t1: t1.txt > t1_out.txt"]),
        ("1.txt expected/1.txt", &["1: 1.txt > expected/1.txt"]),
        ("1.in 1.out 1.txt", &["1: 1.in > 1.out", "? 1.txt"]),
        ("1.txt 1.ans 1.out", &["1: 1.txt > 1.ans (1.out)"]),
        ("1.txt 1a.txt", &["? 1.txt"]),
        ("notes.txt notes.out", &["notes:  > notes.out"]),
        ("1.md 1.out", &["1:  > 1.out"]),
    ];
    for (paths, expected) in table {
        assert_eq!(described(paths), expected, "{paths}");
    }
}

#[test]
fn near_misses_are_told_from_other_files() {
    for path in [
        "input.txt",
        "1.input",
        "in1.txt",
        "sample_output_1.txt",
        "1.txt",
        "in/a.dat",
        "inputs/big",
        "a.in.1",
        "I.1",
        "test3.txt",
        "1.in ",
    ] {
        assert_eq!(layout(&[path]).lookalikes, [PathBuf::from(path)]);
    }
    for paths in [
        "README.md problem.toml LICENSE.txt 1.in~ 1.desc libm.a",
        "input_validator.cpp output_validator.cpp",
        "input_validators/run output_validators/run",
        "statement/input.tex statement/output.tex",
        "in/README out/README",
    ] {
        assert_eq!(described(paths), [""; 0], "{paths}");
    }
}

/// `@` stands for the word, and `#` for the case's number.
const FRAMES: &[&str] = &[
    "#.@", "@#.txt", "@_#", "task.@.#", "@/#.txt", "@/big_#", "#/@.txt", "@/x/@-#",
];
#[rustfmt::skip]
const PIECES: &[&[u8]] = &[b"in", b"out", b"ans", b"ok", b"i", b"o", b".in", b".out", b".txt", b"1", b"2", b"_", b"x/", b"in/", b"out/"];

fn any_paths() -> impl Strategy<Value = Vec<PathBuf>> {
    let path = text_of(PIECES, 3).prop_map(|bytes| String::from_utf8(bytes).unwrap());
    let path = path.prop_filter("a file", |path| {
        !path.is_empty() && !path.ends_with('/') && !path.split('/').any(|part| part.starts_with('.'))
    });
    prop::collection::btree_set(path.prop_map(PathBuf::from), 0..40).prop_map(Vec::from_iter)
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_spelling_pairs_in_any_place(
        frame in select(FRAMES),
        input_word in select(INPUT_WORDS),
        answer_word in select(ANSWER_WORDS),
        is_upper: bool,
    ) {
        let path = |word: &str, number: u8| {
            let word = if is_upper { word.to_ascii_uppercase() } else { word.into() };
            PathBuf::from(frame.replace('@', &word).replace('#', &number.to_string()))
        };
        let mut paths = vec![path(input_word, 1), path(answer_word, 1), path(input_word, 2)];
        let before = layout(&paths);
        let cases: Vec<&Files> = before.named.values().collect();
        prop_assert_eq!(cases.len(), 2);
        prop_assert_eq!(cases[0].all().collect::<Vec<_>>(), [&paths[0], &paths[1]]);
        prop_assert_eq!(cases[1].all().collect::<Vec<_>>(), [&paths[2]]);

        // The answer that is saved for the second is found, and no name changes.
        paths.push(cases[1].answer_place().unwrap());
        let after = layout(&paths);
        prop_assert!(after.named.keys().eq(before.named.keys()));
        prop_assert!(after.named.values().all(Files::is_whole));
    }

    #[test]
    fn plain_pairs_stay_and_no_file_plays_twice(paths in any_paths()) {
        let found = layout(&paths);
        let mut plain = Layout::default();
        for path in &paths {
            if let Some((name, side)) = words::plain_role(path) {
let files = plain.named.entry(name).or_default();
if side == words::Side::Input { &mut files.inputs } else { &mut files.answers }.push(path.clone());
}
        }
        for (name, files) in plain.named.iter().filter(|(_, files)| files.is_whole()) {
            let kept = &found.named[name];
            let set = |paths: &[PathBuf]| paths.iter().cloned().collect::<HashSet<_>>();
            prop_assert_eq!(set(&kept.inputs), set(&files.inputs));
            prop_assert_eq!(set(&kept.answers), set(&files.answers));
        }
        // Several inputs or answers can be an error, and the rule must never be its cause.
        for (name, files) in &found.named {
            let by_name = plain.named.get(name);
            prop_assert!(files.inputs.len() <= by_name.map_or(0, |files| files.inputs.len()).max(1));
            prop_assert!(files.answers.len() <= by_name.map_or(0, |files| files.answers.len()).max(1));
        }
        let mut seen = HashSet::new();
        for path in found.named.values().flat_map(Files::all).chain(&found.lookalikes) {
            prop_assert!(seen.insert(path), "{path:?}");
        }
        prop_assert!(plain.named.values().flat_map(Files::all).all(|path| seen.contains(path)));

        let reversed: Vec<_> = paths.iter().rev().collect();
        prop_assert_eq!(layout(&reversed), found);
    }
}

#[test]
fn order_is_natural() {
    let names = "0 1 02 3 10 99999999999999999999999 a/2 a/10 a-1 B c9x c10";
    assert!(names.split(' ').is_sorted_by_key(super::natural_key));
}
