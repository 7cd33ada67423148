//! `harness exec`

use crate::support::*;

#[cfg(target_os = "linux")]
const BAD_INDEX: &str = "\
#include <cstdio>
#include <vector>
int main() {
    std::vector<int> counts(3);
    int index = 0;
    if (scanf(\"%d\", &index) != 1) return 1;
    counts[index] = 1;
    puts(\"done\");
}
";

#[test]
fn the_program_has_our_streams_and_gives_its_status() {
    let project = Project::acting();
    let output = project.pipe("exec", "say 1; log a remark; exit 7").exits(7);
    assert_eq!(output.stdout, "1\n");
    assert_eq!(output.stderr, "a remark\n");
}

#[test]
fn it_needs_no_cases_and_runs_in_the_working_folder() {
    let project = Project::new();
    project.pipe("exec ACTOR", "mark here").exits(0);
    assert_eq!(project.files(""), ["here"]);
}

#[test]
fn no_limit_applies() {
    let project = Project::acting();
    let flags = "--time-limit 10ms --memory-limit 16M --output-limit 1B";
    project
        .pipe(&format!("exec {flags}"), "spin 100; touch 64; say finished")
        .exits(0)
        .says("finished");
}

#[test]
#[cfg(unix)]
fn a_crash_is_named_and_suggests_debug() {
    let project = Project::acting();
    project.pipe("exec", "crash").exits(139).says("SIGSEGV").says("--debug");
    project.pipe("exec --debug", "crash").omits("--debug");
}

#[test]
fn a_case_is_fed_decoded_and_not_judged() {
    let project = Project::echoing();
    project.case("1", "one\n", "other\n").case("10", "ten\n", "");
    project.case("11", "", "").write("cases/wide.in", utf16("é\r\n"));
    assert_eq!(project.run("exec --case 1").exits(0).stdout, "one\n");
    assert_eq!(project.run("exec --case wi").exits(0).stdout, "é\n");
    project.run("exec --case 7").exits(125).says("no case matches `7`");
    project.case("wider", "", "");
    project.run("exec --case wi").exits(125).says("matches 2 cases");
}

#[test]
fn what_cannot_start_gives_125_and_nothing_on_stdout() {
    let project = Project::new();
    project.write("bad.rs", "nonsense").write("notes.xyz", "");
    for (line, cause) in [
        ("exec", "no solution here"),
        ("exec bad.rs", "did not build"),
        ("exec notes.xyz", "known language"),
        ("exec missing.rs", "missing.rs"),
    ] {
        assert_eq!(project.run(line).exits(125).says(cause).stdout, "");
    }
}

#[test]
fn named_files_replace_none_of_the_users() {
    let project = Project::new();
    project.write(
        "main.rs",
        r#"fn main() {
            assert_eq!(std::io::stdin().lines().count(), 0);
            std::fs::copy("paint.in", "paint.out").unwrap();
        }"#,
    );
    project.write(
        "cases/problem.toml",
        "input-file = 'paint.in'\noutput-file = 'paint.out'\n",
    );
    project.case("1", "the case\n", "").write("paint.in", "mine\n");
    assert_eq!(project.pipe("exec --case 1", "typed\n").exits(0).stdout, "the case\n");
    assert_eq!(project.read("paint.in"), "mine\n");
    assert!(!project.path("paint.out").exists());

    project.run("exec").exits(0);
    assert_eq!(project.read("paint.out"), "mine\n");
}

#[test]
#[cfg(target_os = "linux")]
fn debug_names_the_line_of_a_bad_index() {
    if lacks("g++") {
        return;
    }
    let project = Project::new();
    project.write("my code/a.cpp", BAD_INDEX).case("1", "3\n", "done\n");
    project.run("exec 'my code/a.cpp' --case 1 --debug").says("a.cpp:7");
    project
        .run("'my code/a.cpp' --debug")
        .exits(1)
        .says("  at      my code/a.cpp:7: counts[index] = 1;\n")
        .omits("add --debug");
}

#[test]
#[cfg(target_os = "linux")]
fn the_debugger_stops_at_the_fault_with_the_case_as_input() {
    if lacks("g++") || lacks("gdb") {
        return;
    }
    let project = Project::new();
    project
        .write("a.cpp", BAD_INDEX)
        .case("it's a case", "12345\n", "done\n");
    let session = "frame function main\nprint index\nbreak 7\nrun\nprint index + 1\nquit\n";
    project
        .pipe("exec a.cpp --case case --debugger", session)
        .exits(0)
        .says("a.cpp:7")
        .says("$1 = 12345")
        .says("$2 = 12346");

    let panics = "fn main() {\nlet index = std::io::stdin().lines().count() + 41;\nvec![1][index];\n}\n";
    project
        .write("b.rs", panics)
        .pipe(
            "exec b.rs --case case --debugger",
            "frame function solution::main\nprint index\nquit\n",
        )
        .says("$1 = 42");
    assert!(project.has_no_scratch());
}

#[test]
fn the_debugger_is_refused_for_a_script() {
    if !lacks("python3") && !lacks("gdb") {
        let project = Project::new();
        project.write("main.py", "print(1)");
        project
            .run("exec --debugger")
            .exits(125)
            .says("main.py is run by python");
    }
}

#[test]
fn it_says_that_no_interactor_is_run() {
    Project::echoing()
        .run("exec --interactor ACTOR")
        .exits(0)
        .says("the interactor is not run");
}
