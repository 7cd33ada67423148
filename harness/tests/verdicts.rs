//! Every way in which a solution can behave, and the verdict for it.

use crate::support::*;

#[test]
fn outputs() {
    Project::acting().expect(
        "",
        &[
            ("say 1", "AC", ""),
            ("echo\n1", "AC", ""),
            (r"print 1\r\n", "AC", ""),
            (r"print 1\s\n", "AC", ""),
            ("log-lines 100000; say 1", "AC", ""),
            ("say 2", "WA", "line 1: expected 1, got 2"),
            ("", "WA", "the output ended"),
            (r"say \xFF", "WA", r"got \xFF"),
            (r"say \s1", "PE", "line 1: the spacing differs"),
            ("say 1; exit 3", "RE", "exit status 3"),
            ("say 2; exit 3", "RE", "exit status 3"),
            (
                "say 1; crash",
                "RE",
                if cfg!(windows) { "ACCESS_VIOLATION" } else { "SIGSEGV" },
            ),
            ("say 1; flood", "OLE", "64 MiB"),
            ("say 2; flood", "OLE", "64 MiB"),
        ],
    );
}

#[test]
fn a_large_echo_does_not_deadlock() {
    let text = "0123456789abcde\n".repeat(1 << 17);
    Project::echoing().case("big", &text, &text).run("").exits(0);
}

#[test]
fn time() {
    Project::acting().expect(
        "--time-limit 200ms -j 5",
        &[
            ("say 1; spin", "TLE", "200 ms of CPU time"),
            ("say 1; sleep", "TLE", "sleeping or waiting"),
            ("say 1; child spin", "TLE", "CPU time"),
            ("say 2; spin", "TLE", "CPU time"),
            // Over the limit by the clock, and far from the backstop.
            ("sleep 250; say 1", "AC", ""),
        ],
    );
}

#[test]
fn memory() {
    Project::acting().expect(
        "--memory-limit 64M",
        &[
            ("touch 300; say 1", "MLE", "64 MiB"),
            ("touch 70; say 1", "MLE", ""),
            ("touch 70; exit 1", "MLE", ""),
            ("child touch 100; say 1", "MLE", ""),
            ("touch 40; child touch 40, sleep 2000; say 1", "MLE", ""),
            ("reserve 1000; say 1", "AC", ""),
            ("touch 50; say 1", "AC", ""),
        ],
    );
}

#[test]
#[cfg_attr(target_os = "macos", ignore = "the stack has a ceiling of 64 MiB")]
fn the_stack_grows_to_the_memory_limit() {
    let project = Project::acting();
    project.expect("--memory-limit 256M", &[("recurse 1000000; say 1", "AC", "")]);
    project.expect("--memory-limit 64M", &[("recurse 1000000; say 1", "MLE", "")]);
}

#[test]
#[cfg(target_os = "linux")]
fn reported_memory_is_the_programs_own_peak() {
    for mib in [0, 100] {
        let case = &Project::acting()
            .case("a", &format!("touch {mib}; show-peak"), "peak")
            .json("")["cases"][0];
        let reported = case["memory_kib"].as_u64().unwrap();
        let truth: u64 = case["message"]
            .as_str()
            .unwrap()
            .rsplit(' ')
            .next()
            .unwrap()
            .parse()
            .unwrap();
        assert!(
            reported.abs_diff(truth) < 2048 && truth > mib << 10,
            "{reported} KiB against {truth}"
        );
    }
}

#[test]
fn the_output_limit_is_exact_and_follows_the_answer() {
    let project = Project::acting();
    project.expect(
        "--output-limit 3B",
        &[(r"print 1\n\n", "AC", ""), (r"print 1\n\n\n", "OLE", "3 B")],
    );
    if cfg!(unix) {
        project.expect("--output-limit 1M", &[("flood-file 2; say 1", "OLE", "file")]);
    }
    let text = ("x".repeat(1023) + "\n").repeat(65 << 10);
    Project::echoing()
        .case("big", &text, &text)
        .run("--time-limit 10")
        .exits(0);
}

#[test]
fn each_case_starts_in_an_empty_folder() {
    let project = Project::acting();
    project.expect(
        "-j 1",
        &[("mark a; count-files", "AC", ""), ("mark b; count-files", "AC", "")],
    );
    assert_eq!(project.files("").len(), 5);
}

#[test]
fn a_run_takes_its_first_fault_and_never_passes_on_less_than_all() {
    let project = Project::acting();
    project.case("1", "say 1", "1").write("cases/2.in", "say 7");
    project.run("").exits(2).says("1 NA").says("output  7");
    assert_eq!(project.verdict(""), "NA");
    project
        .case("3", "exit 1", "1")
        .case("4", "say 2", "1")
        .case("5", "say 1", "1");
    assert_eq!(project.run("--format json").exits(1).json()["verdict"], "RE");
    assert_eq!(
        project.verdicts("--fail-fast -j 4"),
        ["1 AC", "2 NA", "3 RE", "4 SKIP", "5 SKIP"]
    );
    assert_eq!(project.write("cases/2.in", "exit 1").verdicts("--only 2"), ["2 RE"]);
}

#[test]
fn a_compile_error_is_a_verdict() {
    let project = Project::new();
    project.write("main.rs", "fn main() { nonsense }").case("1", "", "");
    project
        .run("")
        .exits(1)
        .says("cannot find value `nonsense`")
        .says("CE ");
    let report = project.json("");
    assert_eq!(
        (&report["verdict"], &report["cases"][0]["verdict"]),
        (&"CE".into(), &"SKIP".into())
    );
    assert!(report["build"]["log"].as_str().unwrap().contains("nonsense"));
}

#[test]
fn matching_follows_the_flags() {
    let project = Project::echoing();
    project
        .case("case", "Yes\n", "YES\n")
        .case("close", "0.33334\n", "0.33333\n")
        .case("layout", "1\n2\n", "1 2\n")
        .case("space", "1 \n", "1\n");
    for (flags, expected) in [
        ("", "WA WA PE AC"),
        ("--match exact", "WA WA PE PE"),
        ("--match tokens", "WA WA AC AC"),
        ("--tolerance 1e-4", "WA AC AC AC"),
        ("--ignore-case", "AC WA PE AC"),
    ] {
        let verdicts: Vec<String> = project
            .verdicts(flags)
            .iter()
            .map(|row| row[row.len() - 2..].into())
            .collect();
        assert_eq!(verdicts.join(" "), expected, "{flags}");
    }
}

#[test]
fn a_named_output_file_is_judged_and_stdout_is_not() {
    let table = [
        (r"say noise; save sum.out 1\n", "AC", ""),
        (r"say 1; save sum.out 2\n", "WA", "expected 1, got 2"),
        ("", "WA", "did not write the output file sum.out"),
        ("say 1", "WA", "did not write"),
        (r"save other.txt 1\n", "WA", "did not write"),
        (r"save sum.out 1\n; exit 3", "RE", ""),
        (r"save sum.out 1\n\n\n\n\n\n\n\n\n", "OLE", "8 B"),
    ];
    Project::acting().expect("--output-file sum.out --output-limit 8B", &table);
    Project::acting().expect(
        "--output-file sum.out --checker ACTOR",
        &[
            ("save sum.out 7\nshow 1; exit 1", "WA", r#""7""#),
            ("say 7\nexit 0", "WA", "did not write"),
        ],
    );
}

#[test]
fn a_named_input_file_is_decoded_and_leaves_stdin_empty() {
    let project = Project::new();
    project.write(
        "main.rs",
        r#"fn main() {
            let stdin = std::io::read_to_string(std::io::stdin()).unwrap();
            println!("{stdin:?} {:?}", std::fs::read_to_string("sum.in").unwrap());
        }"#,
    );
    project.case("1", "\u{feff}1 2\r\n", r#""" "1 2\n""#);
    project.run("--input-file sum.in").exits(0);
}

#[test]
fn a_reference_that_writes_a_file_and_prints_nothing_gives_no_answer() {
    let project = Project::acting();
    project.write("cases/1.in", "save sum.out 1\n");
    project
        .run("add --missing --answer-with ACTOR")
        .exits(2)
        .says("wrote sum.out");
    assert_eq!(project.files("cases"), ["1.in", "problem.toml"]);
}

#[test]
fn what_the_judge_is_known_to_forgive_gets_no_note() {
    let project = Project::acting();
    for (judge, output, has_note) in [
        ("none", "1", true),
        ("usaco", "1", false),
        ("usaco", r"1\n\n", true),
        ("luogu", "1", false),
        ("luogu", r"1\n\n", false),
    ] {
        project.case("1", &format!("save 1.txt {output}\n"), "1\n");
        let report = project
            .run(&format!("--judge {judge} --output-file 1.txt"))
            .exits(0)
            .stdout;
        assert_eq!(report.contains("some judges reject"), has_note, "{report}");
    }
}

#[test]
fn a_failing_case_that_looks_pasted_says_so() {
    let project = Project::acting();
    for (input, answer, cause) in [
        ("say 2\n1\u{a0}2\n", "1\n", "no-break space"),
        ("say -1\n", "\u{2212}1\n", "minus sign"),
    ] {
        project.case("1", input, answer).run("").exits(1).says(cause);
        assert_eq!(project.read("cases/1.in"), input);
    }
    project.case("1", "say 1\n\u{a0}", "1\n").run("").exits(0).omits("note");
    project.case("1", "say 2\né 骑士\n", "1").run("").exits(1).omits("note");
}

#[test]
fn node_loses_no_output_when_it_exits() {
    if lacks("node") {
        return;
    }
    let project = Project::new();
    project.write("main.js", "console.log('1234567\\n'.repeat(250000)); process.exit(0)");
    project.case("1", "", &"1234567\n".repeat(250_000));
    project.run("").exits(0);
    assert_eq!(project.verdict("--output-limit 1M"), "OLE");
}

#[test]
fn a_long_stderr_keeps_its_start_and_its_end() {
    let project = Project::acting();
    project.case("1", "log the cause; log-lines 100000; log last words; exit 1\n", "");
    project.run("").exits(1).says("the cause\n").says("last words\n");
}

#[test]
#[cfg(target_os = "linux")]
fn nothing_that_a_program_does_with_its_stdin_changes_a_case() {
    let project = Project::acting();
    let script = "save /dev/stdin lost; save /proc/self/fd/0 lost; say 1\n";
    project
        .case("1", script, "1\n")
        .case("large", &format!("{script}{}", "padding\n".repeat(1 << 20)), "1\n");
    let before = ["cases/1.in", "cases/large.in"].map(|name| project.read(name));
    let redirected = std::fs::File::open(project.path("cases/1.in")).unwrap();
    Output::of(project.command("exec").stdin(redirected)).exits(0);
    for line in [
        "",
        "--raw",
        "--checker ACTOR",
        "exec --case 1",
        "add --force 2 --input cases/1.in --answer-with ACTOR",
    ] {
        project.run(line);
        assert!(
            before == ["cases/1.in", "cases/large.in"].map(|name| project.read(name)),
            "{line}"
        );
    }
    assert_eq!(project.read("cases/2.in"), script);
}
