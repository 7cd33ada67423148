//! Which solution and which cases a command line means.

use crate::support::*;

fn pair(project: &Project, input: &str, answer: &str, passes: bool) {
    project.write(input, format!("{input}\n"));
    project.write(answer, if passes { format!("{input}\n") } else { "other\n".into() });
}

fn run_in(project: &Project, folder: &str, line: &str) -> Output {
    Output::of(project.command(line).current_dir(project.path(folder)))
}

#[cfg(unix)]
#[test]
fn a_stale_executable_is_judged_only_when_it_is_named_as_a_path() {
    for cases in ["a.cases", "cases", "test"] {
        let project = Project::new();
        pair(&project, &format!("{cases}/1.in"), &format!("{cases}/1.out"), true);
        project
            .write("a.rs", "fn main() {}")
            .write("brute.rs", CAT)
            .write("a", "#!/bin/sh\ncat\n");
        make_executable(&project.path("a"));
        project.run("./a").exits(0);
        for line in [
            "a",
            "run a",
            "compare a",
            "copy a --stdout",
            "../problem/a",
            &format!("a --cases {cases}"),
        ] {
            project.run(line).exits(1).says("a.rs");
        }
        std::fs::remove_file(project.path(cases).join("1.in")).unwrap();
        project
            .run("stress a -r brute.rs --shape 'n = 1..9'")
            .exits(1)
            .says("a.rs");
    }
}

#[cfg(unix)]
#[test]
fn a_command_wins_over_an_executable_of_its_name() {
    for name in ["settings", "exec", "stub", "setup"] {
        let project = Project::new();
        make_executable(&project.write(name, "#!/bin/sh\necho 1").case("1", "", "1").path(name));
        project.run(name).omits("passed");
        project.run(&format!("./{name}")).exits(0).says("1 of 1 passed");
    }
}

#[test]
fn a_solution_in_another_problem_is_judged_on_its_own_cases() {
    for (source, cases) in [
        ("b/solution/main.rs", "b/cases"),
        ("b/main.rs", "b/test"),
        ("b/src/main.rs", "b/tests"),
        ("b/old/attempts/main.rs", "b/cases"),
        ("b/main.rs", "b"),
        ("b/old/main.rs", "b/test"),
        ("b/b.rs", "b/b.cases"),
    ] {
        let project = Project::new();
        project.write("a/main.rs", CAT).write(source, CAT);
        pair(&project, "a/cases/1.in", "a/cases/1.out", true);
        pair(&project, &format!("{cases}/2.in"), &format!("{cases}/2.out"), false);
        run_in(&project, "a", &format!("../{source}")).exits(1).says("WA 2");
        run_in(&project, "a", &format!("copy --stdout ../{source}")).exits(1);
        run_in(&project, "a", &format!("../{source} --cases cases")).exits(0);
        // Without a `main` in a usual place, the problem has no default solution.
        let status = if source.contains("src") || source.contains("old") {
            2
        } else {
            1
        };
        run_in(&project, "a", "../b").exits(status);
    }
}

#[test]
fn a_file_in_no_problem_is_judged_on_the_cases_of_the_working_folder() {
    let project = Project::new();
    project.write("loose/other.rs", CAT);
    pair(&project, "a/cases/1.in", "a/cases/1.out", false);
    run_in(&project, "a", "../loose/other.rs").exits(1).says("WA 1");
}

#[test]
fn flags_may_come_before_a_problems_name() {
    let project = Project::new();
    project.write("b.rs", CAT);
    pair(&project, "b.cases/1.in", "b.cases/1.out", true);
    for line in [
        "run --color never b",
        "--color never b",
        "copy --color never --stdout b",
        "-vj 1 b",
    ] {
        project.run(line).exits(0);
    }
    project
        .run("--color never copy")
        .exits(2)
        .says("must come before its flags");
}

#[test]
fn adding_a_case_hides_no_other() {
    for (input, answer) in [
        ("test/1.in", "test/1.out"),
        ("tests/in1.txt", "tests/out1.txt"),
        ("data/sample/1.in", "data/sample/1.ans"),
        ("1.in", "1.out"),
        ("main_1.in", "main_1.ans"),
    ] {
        for flags in ["", "-p main"] {
            let project = Project::echoing_in_rust();
            pair(&project, input, answer, false);
            project
                .pipe(&format!("add --answer-with main.rs {flags}"), "3\n")
                .exits(0);
            project.run("").exits(1).says("1 of 2 passed");
            project.run("copy --stdout").exits(1);
        }
    }
}

#[test]
fn a_case_that_is_in_two_places_counts_once() {
    let project = Project::echoing();
    project.case("1", "1\n", "1\n").case("2", "2\n", "2\n");
    project.write("test/copy.in", "1\r\n").write("test/copy.out", "1\r\n");
    project.write("test/2.in", "2\n").write("test/2.out", "3\n");
    assert_eq!(project.verdicts(""), ["1 AC", "2 AC", "test/2.in WA"]);
}

#[test]
fn cases_that_an_editor_keeps_beside_a_source_are_only_its_own() {
    let project = Project::new();
    project.write("a.rs", CAT).write("b.rs", CAT).write("c.rs", CAT);
    pair(&project, "a_1.in", "a_1.ans", false);
    pair(&project, "a_input0.txt", "a_output0.txt", true);
    pair(&project, "b_1.in", "b_1.ans", true);
    for operand in ["a", "a.rs"] {
        assert_eq!(project.verdicts(operand), ["a_0 AC", "a_1 WA"]);
    }
    assert_eq!(project.verdicts("b"), ["b_1 AC"]);
    project.run("c.rs").exits(2).says("no cases");
    project.pipe("add", "1\n").exits(2).says("-p a").says("-p b");
}

#[test]
fn half_of_a_loose_case_is_reported() {
    let project = Project::echoing();
    pair(&project, "1.in", "1.out", true);
    project.write("2.in", "").write("3.out", "");
    project
        .run("")
        .exits(0)
        .says("2.in has no answer")
        .says("3.out has no input");
}

#[test]
fn a_deleted_no_answer_case_does_not_excuse_a_new_one() {
    let by_hand = |project: &Project| _ = project.write("cases/big.in", "new\n");
    let by_add = |project: &Project| _ = project.pipe("add big", "old\n").exits(0);
    let by_import = |project: &Project| _ = project.write("../t/big.in", "old\n").run("import ../t").exits(0);
    let ways: [&dyn Fn(&Project); 3] = [&by_hand, &by_add, &by_import];
    for add_again in ways {
        let project = Project::echoing();
        project
            .case("1", "1", "1")
            .pipe("add big --no-answer", "old\n")
            .exits(0);
        assert_eq!(project.verdicts(""), ["1 AC", "big AC"]);
        std::fs::remove_file(project.path("cases/big.in")).unwrap();
        add_again(&project);
        assert_eq!(project.verdicts(""), ["1 AC", "big NA"]);
    }
}

#[test]
fn a_no_answer_case_in_a_subfolder_is_recorded_by_its_whole_name() {
    let project = Project::echoing();
    project.write("cases/big.in", "1\n");
    project.pipe("add big --no-answer --cases cases/small", "2\n").exits(0);
    assert!(
        project
            .read("cases/problem.toml")
            .contains("no-answer = [\"small/big\"]")
    );
    assert_eq!(project.verdicts(""), ["big NA", "small/big AC"]);
    assert_eq!(project.verdicts("--cases cases/small"), ["big AC"]);
}

#[test]
fn missing_answers_come_from_the_reference_and_get_the_usual_name() {
    let project = Project::echoing_in_rust();
    project
        .case("one", "1", "1")
        .write("cases/typo.in", "2")
        .write("cases/typo.ou", "2");
    project.write("cases/three.in", "3").write("test/4.in", "4");
    project.run("add --missing").exits(2).says("--answer-with");
    project.write("cases/problem.toml", "reference = '../main.rs'");
    project.run("").exits(2).says("add --missing\n");
    project.run("add --missing").exits(0);
    assert_eq!(
        [project.read("cases/three.out"), project.read("test/4.out")],
        ["3", "4"]
    );
}

#[test]
fn how_ones_own_problem_is_judged_does_not_leak_into_a_package() {
    for key in [
        "interactive = true",
        "grader = 'absent.c'",
        "no-answer = ['secret/2']",
        "strict = ['last-newline']",
    ] {
        let project = Project::echoing();
        project
            .write("cases/problem.toml", key)
            .write("../p/problem.yaml", "name: P");
        project
            .write("../p/data/secret/1.in", "1")
            .write("../p/data/secret/1.ans", "1\n");
        project.write("../p/data/secret/2.in", "2");
        assert_eq!(
            project.verdicts("--cases ../p"),
            ["data/secret/1 AC", "data/secret/2 NA"],
            "{key}"
        );
    }
}

#[test]
fn a_pair_beside_a_source_does_not_hide_the_cases_of_its_problem() {
    for cases in ["cases", "test"] {
        for (source, stray) in [
            ("solution/main.rs", "solution/main_1"),
            ("tries/x.rs", "tries/sample"),
            ("main.rs", "main_1"),
        ] {
            let project = Project::new();
            project.write(source, CAT);
            pair(&project, &format!("{cases}/1.in"), &format!("{cases}/1.out"), false);
            pair(&project, &format!("{stray}.in"), &format!("{stray}.ans"), true);
            project.run(source).exits(1).says("1 of 2 passed");
        }
    }
}

#[test]
fn pairs_in_the_root_of_a_package_are_judged_with_its_tests() {
    let project = Project::echoing();
    project.write("problem.yaml", "name: P");
    pair(&project, "data/secret/1.in", "data/secret/1.ans", false);
    pair(&project, "main_1.in", "main_1.ans", true);
    pair(&project, "input2.txt", "output2.txt", false);
    assert_eq!(project.verdicts(""), ["2 WA", "main_1 AC", "secret/1 WA"]);
}

#[test]
fn every_solution_of_a_problem_gets_the_cases_that_are_named_after_the_main_one() {
    let project = Project::echoing();
    project.case("1", "1", "1").write("other.echo", "");
    pair(&project, "main_1.in", "main_1.ans", false);
    assert_eq!(project.verdicts("other.echo"), ["1 AC", "main_1 WA"]);
}

#[test]
fn a_folder_of_cases_as_the_working_folder_means_its_problem() {
    for (source, folder) in [("main.rs", "cases"), ("main.rs", "test"), ("a.rs", "a.cases")] {
        let project = Project::new();
        project.write(source, CAT);
        pair(&project, &format!("{folder}/1.in"), &format!("{folder}/1.out"), false);
        run_in(&project, folder, "").exits(1).says("WA 1");
    }
}

#[test]
fn solutions_of_different_problems_are_not_compared() {
    let project = Project::echoing();
    project.write("a.echo", "").write("b.echo", "").write("brute.echo", "");
    pair(&project, "a.cases/1.in", "a.cases/1.out", true);
    pair(&project, "b.cases/1.in", "b.cases/1.out", false);
    project.run("compare a b").exits(2).says("a.cases and b.cases");
    project.run("compare a b -p a").exits(0);
    project.run("compare brute.echo b").exits(1);
}

#[test]
fn the_cases_of_another_problem_get_none_of_this_ones_settings() {
    let project = Project::echoing();
    project.write("cases/problem.toml", "tolerance = 0.5");
    project.write("b/cases/1.in", "1.1\n").write("b/cases/1.out", "1.0\n");
    project.run("--cases b/cases").exits(1);
    project.pipe("add big --no-answer --cases b/cases", "1\n").exits(0);
    assert!(project.read("b/cases/problem.toml").contains("big"));
    assert_eq!(project.read("cases/problem.toml"), "tolerance = 0.5");
}

#[cfg(unix)]
#[test]
fn answers_never_come_from_a_stale_executable() {
    let project = Project::new();
    project.write("solution/main.rs", CAT).write("brute.rs", CAT);
    for stale in ["brute", "main"] {
        make_executable(&project.write(stale, "#!/bin/sh\necho stale\n").path(stale));
    }
    project.pipe("add --answer-with brute", "1\n").exits(0);
    assert_eq!(project.read("cases/1.out"), "1\n");
    project.run("stress main -r brute --shape 'n = 1..9' --runs 2").exits(0);
}
