//! Cases as people really store them.

use crate::support::*;

#[test]
fn every_layout_works_in_place_and_in_natural_order() {
    let project = Project::echoing();
    for (input, answer) in [
        ("10.in", "10.out"),
        ("2.IN", "2.Ans"),
        ("1.in.txt", "1.out.txt"),
        ("03", "03.a"),
        ("input/input04.txt", "output/output04.txt"),
        ("at/in/a.txt", "at/out/a.txt"),
        ("lib/in/a.in", "lib/out/a.out"),
    ] {
        project
            .write(format!("cases/{input}"), input)
            .write(format!("cases/{answer}"), input);
    }
    project
        .write("cases/README.md", "")
        .write("cases/.hidden.in", "")
        .write("cases/.git/1.in", "")
        .case("sub/deep/x", "1", "2");
    assert_eq!(
        project.verdicts(""),
        [
            "1 AC",
            "2 AC",
            "03 AC",
            "04 AC",
            "10 AC",
            "at/a AC",
            "lib/a AC",
            "sub/deep/x WA"
        ]
    );
    assert_eq!(project.run("").exits(1).stderr, "");
    assert_eq!(project.verdicts("--only 1 --only /a"), ["1 AC", "at/a AC", "lib/a AC"]);
    project
        .run("--only 1 --only sub/depe")
        .exits(2)
        .says("the nearest is `sub/deep/x`");
}

#[test]
fn encodings_give_the_verdicts_of_clean_files() {
    let clean = "1 é\n2\n";
    let forms = [
        clean.into(),
        "\u{feff}1 é\r\n2\r\n".into(),
        "1 é\r2\r".into(),
        utf16("1 é\r\n2\r\n"),
    ];
    let project = Project::echoing();
    for (index, form) in forms.iter().enumerate() {
        project
            .write(format!("cases/i{index}.in"), form)
            .write(format!("cases/i{index}.out"), clean);
        project
            .write(format!("cases/o{index}.in"), clean)
            .write(format!("cases/o{index}.out"), form);
    }
    let late = "x\n".repeat(100_000);
    project.case("late", &format!("{late}a\rb\n"), &format!("{late}a\nb\n"));
    project.run("--match exact").exits(0);
    assert_eq!(project.verdicts("--raw --only i"), ["i0 AC", "i1 WA", "i2 PE", "i3 WA"]);
    assert_eq!(std::fs::read(project.path("cases/i3.in")).unwrap(), forms[3]);
}

#[test]
fn files_that_pair_with_nothing_are_pointed_out() {
    let project = Project::echoing();
    project
        .case("1", "", "")
        .write("cases/2.out", "")
        .write("cases/3.input", "");
    project
        .run("")
        .exits(0)
        .says("cases/2.out has no input")
        .says("cases/3.input looks like a case")
        .says("2 case-like files not judged");
}

#[test]
fn an_ambiguous_folder_is_an_error_that_names_the_files() {
    for (name, content, cause) in [
        (
            "cases/1.in.txt",
            &b"1"[..],
            "two inputs for case 1: cases/1.in and cases/1.in.txt",
        ),
        (
            "cases/1.ans",
            b"2",
            "two different answers for case 1: cases/1.ans and cases/1.out",
        ),
        ("cases/1.expected", b"2", "cases/1.out and cases/1.expected"),
        ("cases/ans1.txt", b"2", "cases/1.out and cases/ans1.txt"),
    ] {
        Project::echoing()
            .case("1", "1", "1")
            .write(name, content)
            .run("")
            .exits(2)
            .says(cause);
    }
    Project::echoing()
        .case("1", "1", "1\n")
        .write("cases/1.ans", "1\r\n")
        .write("cases/1.expected", "1\n")
        .run("")
        .exits(0);
    Project::echoing().run("").exits(2).says("no cases in cases");
}

#[test]
#[cfg(unix)]
fn links_are_followed_unless_they_lead_nowhere() {
    for (name, target, status, cause) in [
        ("2.in", "1.in", 2, "1 NA"),
        (".#1.in", "nowhere", 0, "1 of 1"),
        ("2.in", "nowhere", 2, "cases/2.in: it is a broken link"),
        ("loop", ".", 2, "cases/loop: it is a link that loops"),
        ("2.in", "/dev/null", 2, "cases/2.in is not a regular file"),
    ] {
        let project = Project::acting();
        std::os::unix::fs::symlink(target, project.case("1", "", "").path("cases").join(name)).unwrap();
        project.run("").exits(status).says(cause);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn an_unreadable_file_is_an_error() {
    // Even root cannot read this from its start.
    for name in ["cases/1.in", "cases/1.out"] {
        let project = Project::acting();
        std::fs::remove_file(project.case("1", "", "").path(name)).unwrap();
        std::os::unix::fs::symlink("/proc/self/mem", project.path(name)).unwrap();
        project.run("").exits(2).says(&format!("`{name}`"));
    }
}

#[test]
fn a_case_in_any_spelling_is_judged() {
    for (input, answer, name) in [
        ("in/sample_01", "out/sample_01", "sample_01"),
        ("in/01.in", "out/01.in", "01"),
        ("in1.txt", "ans1.txt", "1"),
        ("in_1.txt", "out_1.txt", "1"),
        ("I.1", "O.1", "1"),
        ("paint.in.1", "paint.out.1", "paint.1"),
        ("1.input", "1.output", "1"),
        ("license.in.1", "license.out.1", "license.1"),
        ("x.INP", "x.OUT", "x"),
    ] {
        let project = Project::acting();
        project
            .case("zz", "say 1", "1")
            .write(format!("cases/{input}"), "say 1")
            .write(format!("cases/{answer}"), "2");
        assert_eq!(project.verdicts(""), [format!("{name} WA"), "zz AC".into()]);
        assert_eq!(project.run("").exits(1).stderr, "");
    }
}

#[test]
fn pairs_beside_a_source_follow_the_rule_but_its_own_files_are_no_cases() {
    let project = Project::echoing();
    for name in [
        "in1.txt",
        "ans1.txt",
        "2",
        "2.in",
        "2.out",
        "input.txt",
        "output.txt",
        "paint.in",
        "paint.out",
    ] {
        project.write(name, "1\n");
    }
    assert_eq!(project.verdicts(""), ["1 AC", "2 AC"]);
}

#[test]
fn a_diff_that_stops_early_says_so() {
    let project = Project::echoing();
    project
        .case("1", "1\n2\n", "7\n8\n")
        .run("--match tokens")
        .exits(1)
        .says("…");
    project
        .case("1", "1\n2\n", "1\n8\n")
        .run("--match tokens")
        .exits(1)
        .omits("…");
}
