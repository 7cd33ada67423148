//! What a live round needs: short names, stubs, graders, editors and handing in.

use crate::support::*;

const SUM: &str =
    "#include <stdio.h>\nint main(void) { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\\n\", a + b); }\n";

/// `e.c` beside `f.c`, and `sum/` in a folder of its own.
fn round() -> Project {
    let project = Project::new();
    for (source, cases) in [
        ("e.c", "e.cases"),
        ("f.c", "f.cases"),
        ("sum/solution/main.c", "sum/cases"),
    ] {
        project
            .write(source, SUM)
            .write(format!("{cases}/1.in"), "1 2\n")
            .write(format!("{cases}/1.out"), "3\n");
    }
    project
}

fn sum_in_c() -> Project {
    let project = Project::new();
    project.write("main.c", SUM).case("1", "1 2\n", "3\n");
    project
}

#[test]
fn a_problem_is_named_by_its_letter_or_its_folder() {
    let project = round();
    for (line, solution) in [
        ("e", "e.c"),
        ("run -j 1 f", "f.c"),
        ("-p e f.c", "f.c"),
        ("sum", "sum/solution/main.c"),
        ("sum --cases e.cases", "sum/solution/main.c"),
        ("-p sum/", "sum/solution/main.c"),
        ("sum/solution/main.c", "sum/solution/main.c"),
    ] {
        let report = project.json(line);
        assert_eq!([&report["solution"], &report["verdict"]], [solution, "AC"], "{line}");
    }
    assert_eq!(project.run("copy --stdout e").exits(0).stdout, SUM);
    assert_eq!(project.run("exec e --case 1").exits(0).stdout, "3\n");
    project.run("stress e -r f.c --shape 'a b = 1..9' --runs 2").exits(0);
    project.pipe("add -p f 2 --answer-with e.c", "2 2\n").exits(0);
    assert_eq!(project.read("f.cases/2.out"), "4\n");
    project.run("compare -p e").exits(0).says("e.c");
    project.run("-p g").exits(2).says("there is no problem g");
    project
        .run("ee.c")
        .exits(2)
        .says("ee.c: there is no such file; the nearest is e.c");
    project.run("-l pypy").exits(2).says("'-l'");
}

#[test]
fn a_case_with_no_answer_tests_the_limits() {
    let project = sum_in_c();
    project.pipe("add max --no-answer", "5 5\n").exits(0);
    project.pipe("add other --no-answer", "6 6\n").exits(0);
    assert!(
        project
            .read("cases/problem.toml")
            .starts_with("no-answer = [\"max\", \"other\"]\n")
    );
    assert_eq!(project.verdicts(""), ["1 AC", "max AC", "other AC"]);
    project.run("copy --stdout").exits(0);
    project.run("--only max").exits(2).says("only the limits");
    project.run("add --missing --answer-with main.c").exits(0);
    assert!(!project.path("cases/max.out").exists());
    project.write("crash.c", "int main(void) { return 1; }");
    assert_eq!(project.verdict("crash.c --only max"), "RE");
    project.write("cases/max.out", "11\n");
    assert_eq!(project.verdict(""), "WA");
}

/// Takes the comment signs from the example in a stub, and drops the lines that give up.
fn fill_in(project: &Project, file: &str) {
    let mut filled = String::new();
    for line in project.read(file).lines() {
        let indent = &line[..line.len() - line.trim_start().len()];
        let example = line
            .trim_start()
            .strip_prefix("# ")
            .or(line.trim_start().strip_prefix("// "));
        match example.filter(|example| !indent.is_empty() && !example.starts_with("For ")) {
            Some(example) => filled += &format!("{indent}{example}\n"),
            None if line.contains("not filled in") => {}
            None => filled += &format!("{line}\n"),
        }
    }
    project.write(file, filled);
}

#[test]
fn a_stub_gives_no_verdict_until_it_is_filled_in() {
    if lacks("python3") || lacks("g++") {
        return;
    }
    for (language, extension) in [("python", "py"), ("cpp", "cpp")] {
        let project = Project::echoing();
        project
            .write("cases/1.in", "7\n")
            .run(&format!("stub checker -l {language}"))
            .exits(0);
        assert_eq!(project.verdict(""), "JE");
        fill_in(&project, &format!("checker.{extension}"));
        for (output, verdict) in [
            ("3 4", "AC"),
            ("3 5", "WA"),
            ("3", "WA"),
            ("3 x", "WA"),
            ("9-2", "WA"),
            ("9 -2", "AC"),
            ("3 4 5", "WA"),
        ] {
            project.write("a.py", format!("print('{output}')"));
            assert_eq!(project.verdict("a.py"), verdict, "{language}: {output}");
        }
        project.run("stub checker").exits(2).says("already");

        let project = Project::echoing();
        project
            .write("cases/1.in", "7\n")
            .run(&format!("stub interactor -l {language}"))
            .exits(0);
        assert_eq!(project.verdict(""), "JE");
        fill_in(&project, &format!("interactor.{extension}"));
        for (code, verdict) in [
            ("print('? 9', flush=True); print('!', 7 if input() == '<' else 9)", "AC"),
            ("print('! 8')", "WA"),
            ("print('! 7x')", "WA"),
            ("print('? 1')", "WA"),
        ] {
            assert_eq!(
                project.write("a.py", code).verdict("a.py"),
                verdict,
                "{language}: {code}"
            );
        }

        let project = round();
        project
            .run(&format!("stub generator reference -p e -l {language}"))
            .exits(0);
        project.run("stress e").exits(2).says("the generator is not filled in");
        project
            .run("stress e -g f.c --runs 1")
            .exits(2)
            .says("the reference is not filled in");
    }
}

#[test]
fn a_stub_may_be_the_users_own_and_overwrites_nothing() {
    let project = sum_in_c();
    project
        .write("../config/templates/reference.c", SUM)
        .write("generator.py", "mine");
    project
        .run("stub reference generator")
        .exits(2)
        .says("generator.py is there already");
    assert_eq!(project.files("").len(), 4);
    project.run("stub reference").exits(0);
    assert_eq!(project.read("reference.c"), SUM);
    assert_eq!(project.read("cases/problem.toml"), "reference = \"../reference.c\"\n");
}

#[test]
fn a_grader_is_built_with_the_solution_and_not_copied() {
    let project = Project::new();
    let solution = "#include \"sum.h\"\n#include \"mine.h\"\nint sum(int a, int b) { return PLUS(a, b); }\n";
    project
        .case("1", "1 2\n", "3\n")
        .write("main.c", solution)
        .write("mine.h", "#define PLUS(a, b) a + b\n")
        .write("task/sum.h", "int sum(int, int);\n")
        .write(
            "task/grader.c",
            format!("#include \"sum.h\"\n{}", SUM.replace("a + b", "sum(a, b)")),
        );
    project.run("--grader task/grader.c").exits(0);
    let copied = project
        .run("copy --stdout --grader task/grader.c")
        .exits(0)
        .omits("warning")
        .stdout;
    assert!(copied.starts_with("#include \"sum.h\"\n") && copied.contains("#define PLUS") && !copied.contains("main"));
    project.write(
        "task/sum.h",
        "int sum(int, int);\n#define sum(a, b) sum(a, a)\n#undef sum\n#error changed\n",
    );
    project.run("--grader task/grader.c").exits(1).says("changed");
    project
        .write("bare.c", "int sum;")
        .run("bare.c")
        .exits(1)
        .says("--grader");
    project
        .write("a.rs", CAT)
        .run("a.rs --grader task/grader.c")
        .exits(2)
        .says("must both be");
}

#[test]
fn a_grader_in_java_is_the_class_that_starts() {
    if lacks("javac") {
        return;
    }
    let project = Project::new();
    let grader = "public class grader { public static void main(String[] a) { System.out.println(sum.of(1, 2)); } }";
    project
        .case("1", "\n", "3\n")
        .write(
            "sum.java",
            "public class sum { static int of(int a, int b) { return a + b; } }",
        )
        .write("grader.java", grader);
    project.run("sum.java --grader grader.java").exits(0);
    project.run("copy sum.java --stdout --grader grader.java").exits(0);
}

#[test]
fn local_leaves_the_judges_macro_undefined_except_in_copy() {
    let project = sum_in_c();
    project.write(
        "main.c",
        format!("#ifndef ONLINE_JUDGE\n#error it is local\n#endif\n{SUM}"),
    );
    project.run("").exits(0);
    for flags in ["--local", "--local --judge codeforces"] {
        project.run(flags).exits(1).says("it is local");
        project.run(&format!("copy --stdout {flags}")).exits(0);
    }
}

#[test]
fn quickfix_has_a_place_for_each_error_and_crash() {
    let project = Project::new();
    project.write("p/cases/1.in", "1\n").write("p/cases/1.out", "1\n");
    for (tool, file, code, flags, expected) in [
        ("gcc", "a.c", "int main(void) {\n  return x;\n}", "", "2:10: error: "),
        ("gcc", "a.c", "int main(void) {\n\t\treturn x;\n}", "", "2:10: error: "),
        (
            "gcc",
            "a.c",
            "#define A x\n#define B A\nint main(void) { return B; }",
            "",
            "3:25: error: ",
        ),
        ("gcc", "a.c", "int main(void) {}", "", "1:1: error: WA on case 1"),
        (
            "gcc",
            "a.c",
            "#include <assert.h>\nint main(void) { assert(0); }",
            "",
            "2:1: error: RE",
        ),
        (
            "gcc",
            "a.c",
            "int main(int n, char **v) {\nreturn n + 2147483647; }",
            "--debug",
            "2:",
        ),
        (
            "g++",
            "a.cpp",
            "\n#include <bits/stdc++.h>\nint main() {}",
            "--judge poj",
            "2:1: error: POJ",
        ),
        (
            "g++",
            "a.cpp",
            "#include <set>\nstruct A {};\nint main() { std::set<A> s; s.insert(A()); }",
            "",
            "3:",
        ),
        ("rustc", "a.rs", "fn main() {\n    x;\n}", "", "2:5: error: cannot find"),
        (
            "rustc",
            "a.rs",
            "fn main() {\n    dbg!(1);\n    panic!();\n}",
            "",
            "3:5: error: RE",
        ),
        ("python3", "a.py", "\nx = (", "", "2:1: error: SyntaxError"),
        ("python3", "a.py", "def f():\n    1 / 0\nf()", "", "2:1: error: RE"),
        (
            "javac",
            "a.java",
            "class Main {\n int x = y; }",
            "",
            "2:1: error: cannot find",
        ),
        (
            "javac",
            "a.java",
            "class Main { public static void main(String[] a) {\n a[0] = null; } }",
            "",
            "2:1: error: RE",
        ),
        (
            "go",
            "a.go",
            "package main\nfunc main() { x() }",
            "",
            "2:15: error: undefined",
        ),
        (
            "go",
            "a.go",
            "package main\nfunc main() {\npanic(1) }",
            "",
            "3:1: error: RE",
        ),
        ("node", "a.js", "\nlet = = 1;", "", "2:1: error: SyntaxError"),
        ("node", "a.js", "\nnull.x;", "", "2:6: error: RE"),
    ] {
        if !lacks(tool) {
            project.write(format!("p/my solution/{file}"), code);
            let listed = project
                .run(&format!("'p/my solution/{file}' --format quickfix {flags}"))
                .exits(1)
                .stdout;
            let is_right = listed.starts_with(&format!("p/my solution/{file}:{expected}"));
            assert!(is_right && listed.lines().count() == 1, "{code}\n{listed}");
        }
    }
}

#[test]
fn a_panic_in_a_module_is_traced_to_the_solutions_line() {
    let project = Project::new();
    project
        .case("1", "\n", "1\n")
        .write("library.rs", "pub fn at(v: &[u8]) -> u8 {\n    v[3]\n}")
        .write(
            "main.rs",
            "mod library;\nfn main() {\n    println!(\"{}\", library::at(&[1]));\n}",
        );
    for flags in ["", "--debug"] {
        project
            .run(flags)
            .exits(1)
            .says("panicked at library.rs:2:")
            .says("from    main.rs:3:");
    }
}

#[cfg(unix)]
#[test]
fn submit_runs_the_users_command_only_after_a_pass() {
    let project = sum_in_c();
    project.run("copy --submit").exits(2).says("config.toml");
    project.write(
        "../config/config.toml",
        r#"submit = ["sh", "-c", 'cp "$1" sent; echo "$0" >to', "{url}", "{file}"]"#,
    );
    project
        .write("cases/problem.toml", "url = '--evil'")
        .run("copy --submit")
        .exits(2)
        .says("https://");
    project.write("cases/problem.toml", "url = 'https://a.example/$(b) c'");
    project
        .write("wrong.c", "int main(void) {}")
        .run("copy wrong.c --submit")
        .exits(1);
    assert!(!project.path("sent").exists());
    project.run("copy --submit").exits(0);
    assert_eq!(
        [project.read("sent"), project.read("to")],
        [SUM, "https://a.example/$(b) c\n"]
    );
    project
        .write("../config/config.toml", "submit = 'false {file}'")
        .run("copy --submit")
        .exits(2);
    project
        .write("cases/problem.toml", "submit = 'true {file}'")
        .run("")
        .exits(2)
        .says("only your own");
}

#[test]
fn compare_can_stop_where_a_row_is_settled() {
    let project = sum_in_c();
    project.case("2", "2 2\n", "4\n").case("3", "2 3\n", "5\n");
    project.write("a.c", format!("// expect: WA\n{}", SUM.replace("a + b", "3")));
    let report = project
        .run("compare a.c main.c --fail-fast --format json")
        .exits(0)
        .json();
    let verdicts = |row: usize| [0, 1, 2].map(|case| report[row]["cases"][case]["verdict"].clone());
    assert_eq!([verdicts(0), verdicts(1)], [["AC", "WA", "SKIP"], ["AC", "AC", "AC"]]);
}

#[test]
fn an_interactive_problem_is_imported_side_by_side_and_waits_for_its_interactor() {
    let project = Project::new();
    let post = r#"{"name": "F1. Guess", "url": "https://a.example/f1", "interactive": true,
        "tests": [{"input": "1 2\n", "output": "3\n"}]}"#;
    project
        .write("../post.json", post)
        .run("import ../post.json --flat -l c")
        .exits(0);
    assert!(project.read("f1.cases/problem.toml").contains("\ninteractive = true\n"));
    project.run("f1").exits(2).says("what its interactor reads");
    project.pipe("add -p f1", "7\n").exits(0);
    assert_eq!(project.verdict("f1"), "NA");
}

#[test]
fn looser_matching_is_suggested_only_where_all_would_pass() {
    for (output, answer, hint) in [
        ("Yes\nNo\n", "YES\nNO\n", Some("--ignore-case")),
        ("0.3333333\n", "0.33333333\n", Some("--tolerance 1e-6")),
        ("Yes\nNo\n", "YES\nYES\n", None),
        ("0.333\n", "0.33333333\n", None),
        ("1000001\n", "1000000\n", None),
    ] {
        let report = Project::echoing().case("1", output, answer).run("").exits(1);
        match hint {
            Some(flag) => report.says(&format!("would pass with {flag}")),
            None => report.omits("would pass"),
        };
    }
}

#[test]
fn stderr_keeps_its_colours_and_no_other_control() {
    let project = sum_in_c();
    project.write(
        "main.c",
        r#"#include <stdio.h>
        int main(void) { fputs("\033[33mx = 1\033[0m \033[2J\n", stderr); }"#,
    );
    project
        .run("--color always")
        .exits(1)
        .says("\x1b[33mx = 1\x1b[0m \\x1B[2J");
    project.run("").exits(1).says("stderr  x = 1 \\x1B[2J").omits("\x1b");
}

#[test]
fn a_slow_case_that_wrote_much_to_stderr_is_told_so() {
    let project = sum_in_c();
    project.write(
        "main.c",
        r#"#include <stdio.h>
        #include <time.h>
        int main(void) { fprintf(stderr, "%999999d", 1); while (clock() < 2 * CLOCKS_PER_SEC); }"#,
    );
    project
        .run("--time-limit 100ms")
        .exits(1)
        .says("to stderr, which may be");
}
