//! What is printed.

use crate::support::*;

/// The lines of a report from its first failure on, without the summary.
fn details(output: &Output) -> String {
    output.stdout.split("\n\n").nth(1).unwrap().replace(HARNESS, "harness")
}

#[test]
fn a_wrong_answer_is_shown_in_full() {
    let project = Project::echoing_in_rust();
    project.case("my case", "a\nb\nc\nx is 2\ne\n", "a\nb\nc\nx is 4\ne\n");
    let expected = "\
WA my case: line 4: expected 4, got 2
  input   a
          b
          c
          x is 2
          e
  diff    - expected + got
             2 │ b
             3 │ c
          -  4 │ x is 4
          +  4 │ x is 2
             5 │ e
  rerun   harness main.rs --raw --time-limit 3s --only ";
    let output = project
        .run("main.rs --only my --fail-fast --time-limit=3 --raw")
        .exits(1);
    assert_eq!(
        details(&output)
            .trim_end_matches(['\'', '"'])
            .trim_end_matches("my case")
            .trim_end_matches(['\'', '"']),
        expected
    );
    project.run("--color always").says("\x1b[1;7;31m2\x1b[0m");
}

#[test]
fn invisible_differences_are_drawn() {
    for (output, answer, flags, shown) in [
        ("1  2\n", "1 2\n", "", "+  1 │ 1··2⏎"),
        ("1\t2\n", "1 2\n", "", r"+  1 │ 1\t2⏎"),
        ("1\u{a0}2\n", "1 2\n", "", r"+  1 │ 1\u{a0}2"),
        ("1", "1\n", "--match exact", "-  1 │ 1⏎\n          +  1 │ 1\n"),
        ("1\n\n2\n", "1\n2\n", "", "+  2 │ ⏎"),
        ("1 2\n", "1 2 3\n", "", "-  1 │ 1 2 3\n          +  1 │ 1 2\n"),
    ] {
        let project = Project::acting();
        let script = output.replace('\n', r"\n").replace(' ', r"\s");
        project
            .case("1", &format!("print {script}"), answer)
            .run(flags)
            .exits(1)
            .says(shown);
    }
}

#[test]
fn long_failures_and_many_of_them_stay_short() {
    let project = Project::echoing();
    let (start, many) = ("7 ".repeat(50_000), |line: &str| line.repeat(50_000));
    project
        .case(
            "0",
            &format!("{start}needle {start}"),
            &format!("{start}thread {start}"),
        )
        .case("1", &many("a\n"), &many("b\n"));
    for index in 2..300 {
        project.case(&index.to_string(), "1\n", "2\n");
    }
    let output = project
        .run("")
        .exits(1)
        .says("7 needle 7")
        .says("280 more")
        .says("0 of 300 passed, 300 WA");
    assert!(
        output.stdout.lines().count() < 70 && output.stdout.lines().all(|line| line.chars().count() < 200),
        "{}",
        output.stdout
    );
}

#[test]
#[cfg(target_os = "linux")]
fn the_smallest_failure_comes_last_on_a_terminal_and_first_in_a_file() {
    if lacks("script") {
        return;
    }
    let project = Project::echoing();
    for (name, lines) in [("a", 80), ("b", 25), ("c", 70), ("d", 90)] {
        project.case(name, &"1\n".repeat(lines), "2\n");
    }
    let shown = |output: Output| -> String {
        let titles = output.stdout.lines().filter_map(|line| line.split_once(": line 1"));
        titles.map(|(title, _)| title.replace("WA ", "")).collect()
    };
    let script = format!("'{HARNESS}' --color never");
    let on_terminal = Output::of(&mut project.shell("script", &["-qec", &script, "/dev/null"]));
    assert_eq!(shown(on_terminal), "acb");
    assert_eq!(shown(project.run("")), "bca");
}

#[test]
fn a_judge_error_is_shown_however_many_failures_come_first() {
    let project = Project::acting();
    for (name, status) in [("a", 1), ("b", 1), ("c", 1), ("d", 1), ("e", 3)] {
        project.case(name, &format!("\nexit {status}\n"), "");
    }
    let output = project.run("--checker ACTOR").exits(2);
    output.says("JE e: ").says("WA a: ").says("WA b: ").omits("WA c: ");
}

#[test]
fn a_crash_shows_the_end_of_stderr() {
    Project::acting()
        .case("1", "log-lines 5000; log last words; crash", "")
        .run("")
        .exits(1)
        .says("          last words");
}

#[test]
fn a_small_case_is_shown_whole() {
    let rows: String = (1..=20).map(|row| format!("row {row}\n")).collect();
    let long_line = "12345 ".repeat(60) + "end";
    let remarks: String = (1..=20).map(|remark| format!("log remark {remark}; ")).collect();
    let project = Project::acting();
    project.case("1", &format!("{remarks}say 2\n{rows}{long_line}\n"), "1");
    let output = project.run("").exits(1).says(&long_line).omits("…");
    for number in 1..=20 {
        assert!(output.stdout.contains(&format!("  row {number}\n")));
        assert!(output.stdout.contains(&format!("  remark {number}\n")));
    }
}

#[test]
fn a_long_stderr_shows_its_telling_start_and_its_end() {
    for start in [
        "log first words",
        "log-lines 100; log Exception in thread main: first words",
    ] {
        let project = Project::acting();
        project.case("1", &format!("{start}; log-lines 50000; log last words; exit 1"), "");
        let output = project.run("").exits(1).says("first words\n").says("  last words\n");
        assert!(output.stdout.lines().count() < 35, "{}", output.stdout);
    }
}

#[test]
fn verbose_shows_every_case_whole_up_to_a_bound() {
    let numbers = |count: usize| -> String { (1..=count).map(|number| format!("line {number}\n")).collect() };
    let project = Project::acting();
    for name in 1..=5 {
        let input = format!("say out{name}; log err{name}\n{}", numbers(600));
        project.case(&format!("right{name}"), &input, &format!("out{name}\n"));
        project.case(
            &format!("wrong{name}"),
            &format!("say {name}"),
            &format!("answer{name}\n"),
        );
    }
    let mut output = project.run("-v").exits(1);
    for name in 1..=5 {
        let passed = format!("line 600\n  output  out{name}\n  answer  out{name}\n  stderr  err{name}\n");
        output = output.says(&passed).says(&format!("  answer  answer{name}\n"));
    }
    project.case("huge", &format!("say 1\n{}", numbers(100_000)), "1\n");
    let output = project.run("--verbose --only huge").exits(0).says("MiB in all");
    assert!(output.stdout.lines().count() < 1000);
}

#[test]
fn the_first_compiler_error_is_not_buried() {
    let unused: String = (0..30).map(|index| format!("#warning remark {index}\n")).collect();
    let errors: String = (0..30)
        .map(|index| format!("int f{index}(void) {{ return lost{index}; }}\n"))
        .collect();
    let project = Project::new();
    project.write("code/a.c", unused + &errors).case("1", "", "");
    let output = project.run("code/a.c").exits(1).says("\ncode/a.c:31:").omits("remark");
    assert!(output.stdout.lines().count() < 45, "{}", output.stdout);
    project.run("code/a.c -v").says("remark 29");

    #[cfg(target_os = "linux")]
    if !lacks("script") {
        let script = format!("stty rows 24 cols 80; '{HARNESS}' code/a.c --color never");
        let output = Output::of(&mut project.shell("script", &["-qec", &script, "/dev/null"])).says("lost0");
        assert!(output.stdout.lines().count() < 23, "{}", output.stdout);
    }
}

#[test]
fn a_warning_takes_one_line_and_changes_no_verdict() {
    let project = Project::new();
    project
        .write("main.rs", "fn main() {\n    let unused = 1;\n}\n")
        .case("1", "", "");
    let output = project.run("").exits(0).says("main.rs:2:9: warning: unused variable");
    assert_eq!(output.stdout.matches("unused").count(), 2, "{}", output.stdout);
    project.run("").exits(0).omits("warning");
}

#[test]
fn the_advice_for_a_missing_answer_can_be_followed() {
    for (folder, flags) in [("other", "--cases other"), ("main.cases", ""), ("test", "")] {
        let project = Project::echoing_in_rust();
        project
            .write(format!("{folder}/1.in"), "1\n")
            .write(format!("{folder}/1.out"), "1\n");
        project.write(format!("{folder}/2.in"), "2\n");
        let output = project.run(&format!("{flags} --debug")).exits(2);
        let output = output.says(&format!(" · cases in {folder}/\n"));
        let advice = output.stdout.split(" add --missing").nth(1).unwrap();
        let rest = advice.lines().next().unwrap().replace("SOLUTION", "main.rs");
        project.run(&format!("add --missing {rest}")).exits(0);
        project.run(flags).exits(0).says("2 of 2 passed");
    }
}

#[test]
fn the_first_line_says_where_loose_cases_are() {
    let project = Project::echoing();
    project.write("1.in", "1\n").write("1.out", "1\n");
    for flags in ["", "--cases ."] {
        project.run(flags).exits(0).says(" · cases in this folder\n");
    }
}

#[test]
fn the_last_line_counts_what_was_not_judged() {
    let project = Project::echoing();
    project.case("1", "1\n", "1\n").run("").omits("not judged");
    project.write("cases/2.out", "2\n").write("cases/3.ans", "3\n");
    let report = project.run("").stdout;
    assert!(
        report.lines().last().unwrap().contains("2 case-like files not judged"),
        "{report}"
    );
}

#[test]
fn the_judge_is_named() {
    let project = Project::echoing_in_rust();
    project.case("1", "1\n", "1\n");
    project.run("--judge kattis").says("main.rs · judge kattis · ");
    assert_eq!(project.json("--judge kattis")["judge"], "kattis");
    assert_eq!(project.json("compare main.rs --judge kattis")[0]["judge"], "kattis");
    assert!(project.json("--judge none")["judge"].is_null());
}

#[test]
fn junit_has_a_diff_for_every_failure() {
    let project = Project::echoing();
    for number in 0..30 {
        project.case(&number.to_string(), "1\n", "2\n");
    }
    let report = project.run("--format junit").exits(1).stdout;
    assert_eq!(report.matches("- expected + got").count(), 30);
}

#[test]
fn a_lenient_pass_gets_one_note() {
    let project = Project::acting();
    project.case("1", "say 1", "1").run("").exits(0).omits("note:");
    let output = project
        .case("2", "print 1", "1\n")
        .case("3", "print 1", "1\n")
        .run("")
        .exits(0)
        .says("lacks the last newline");
    assert_eq!(output.stdout.matches("note:").count(), 1);
}

#[test]
fn colour_follows_the_flag_and_the_environment() {
    let project = Project::acting();
    project.case("1", "say 1", "1").run("").omits("\x1b");
    Output::of(project.command("--color always").env("NO_COLOR", "1")).says("\x1b[1;32mAC");
    Output::of(project.command("").env("CLICOLOR_FORCE", "1")).says("\x1b[");
    Output::of(project.command("run --color never").env("CLICOLOR_FORCE", "1")).omits("\x1b");
}

#[test]
#[cfg(target_os = "linux")]
fn each_stream_has_colour_only_if_it_is_a_terminal() {
    if lacks("script") {
        return;
    }
    let project = Project::echoing();
    project.case("1", "1\n", "1\n").write("cases/2.out", "2\n");
    let on_terminal = |variables: &str, redirection: &str| {
        let script = format!("unset NO_COLOR; TERM=xterm {variables} '{HARNESS}' {redirection}");
        Output::of(&mut project.shell("script", &["-qec", &script, "/dev/null"]))
    };
    let coloured_verdict = "\x1b[1;32mAC";
    let coloured_warning = "\x1b[1;33mwarning:";
    on_terminal("", "| cat").says(coloured_warning).omits(coloured_verdict);
    on_terminal("", "2>log; cat log")
        .says(coloured_verdict)
        .says("warning:")
        .omits(coloured_warning);
    for variables in ["NO_COLOR=1", "CLICOLOR=0", "TERM=dumb"] {
        on_terminal(variables, "").says("AC").omits("\x1b[1");
    }
}

#[test]
fn json_has_its_promised_fields() {
    let report = Project::echoing_in_rust().case("sample", "2\n2\n", "2\n4\n").json("");
    let case = &report["cases"][0];
    let expected = serde_json::json!({
        "version": 1, "solution": "main.rs", "judge": null, "verdict": "WA", "notes": [],
        "score": null, "groups": [],
        "build": { "cached": false, "log": "" },
        "cases": [{
            "name": "sample", "verdict": "WA", "message": "line 2: expected 4, got 2",
            "cpu_ms": case["cpu_ms"].as_f64().unwrap(), "wall_ms": case["wall_ms"].as_f64().unwrap(),
            "memory_kib": case["memory_kib"].as_u64().unwrap(),
        }],
    });
    assert_eq!(report, expected);
}

#[test]
fn junit_tells_failures_from_errors_and_skips() {
    let project = Project::acting();
    project
        .case("1", "say 1", "1")
        .write("cases/2.in", "")
        .case("3", r"say <&\e]]>\xFF", "1")
        .case("4", "", "");
    let output = project.run("--format junit --fail-fast").exits(1);
    let xml = roxmltree::Document::parse(&output.stdout).unwrap();
    let outcome = |case: roxmltree::Node| {
        case.first_element_child()
            .map_or("passed".into(), |it| it.tag_name().name().to_owned())
    };
    let outcomes: Vec<String> = xml
        .descendants()
        .filter(|node| node.has_tag_name("testcase"))
        .map(outcome)
        .collect();
    assert_eq!(outcomes, ["passed", "error", "failure", "skipped"]);
    let failure = xml.descendants().find(|node| node.has_tag_name("failure")).unwrap();
    assert_eq!(
        failure.attribute("message"),
        Some(r"WA: line 1: expected 1, got <&\x1B]]>\xFF")
    );
    project
        .write("bad.rs", "nonsense")
        .run("bad.rs --format junit")
        .exits(1)
        .says("type=\"CE\"");
}

#[test]
#[cfg(target_os = "linux")]
fn hostile_names_stay_text_and_can_be_rerun() {
    use std::os::unix::ffi::OsStrExt;
    let names: [&[u8]; 6] = [
        b"\x1b[2J",
        b"a\nb",
        b"\xFF",
        b"-x",
        b"$(touch hit); 'q'",
        "\u{9b}\u{202e}".as_bytes(),
    ];
    let project = Project::acting();
    for name in names {
        let path = std::path::Path::new("cases").join(std::ffi::OsStr::from_bytes(name));
        project
            .write(path.with_extension("in"), r"log \e[2J; say \e[2J")
            .write(path.with_extension("out"), "1");
        for format in ["human", "json", "junit"] {
            let output = project.run(&format!("--format {format}")).exits(1);
            assert!(
                !output.stdout.contains(|c: char| c.is_control() && c != '\n'),
                "{output:?}"
            );
        }
        let report = project.run("").stdout;
        let rerun = report.split("rerun").nth(1).unwrap().lines().next().unwrap();
        Output::of(&mut project.shell("sh", &["-c", rerun]))
            .exits(1)
            .says("0 of 1 passed");
        std::fs::remove_file(project.path(path.with_extension("in"))).unwrap();
    }
    assert!(!project.path("hit").exists());
    project.run("'--\x1b[2J'").exits(2).omits("\x1b");
}

#[test]
fn help_version_and_completions() {
    let project = Project::new();
    for command in [
        "",
        "run",
        "compare",
        "copy",
        "add",
        "import",
        "stress",
        "new",
        "completions",
    ] {
        project.run(&format!("{command} --help")).exits(0).says("Example");
    }
    project.run("--version").exits(0).says(env!("CARGO_PKG_VERSION"));
    for shell in ["bash", "zsh", "fish", "powershell"] {
        project
            .run(&format!("completions {shell}"))
            .exits(0)
            .says("answer-with");
    }
    project.run("--jobs 0").exits(2);
    project.run("comapre").exits(2);
}
