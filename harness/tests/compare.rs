//! `harness compare`

use crate::support::*;

fn printing(text: &str) -> String {
    format!("fn main() {{ println!(\"{text}\"); }}")
}

#[test]
fn each_solution_must_do_as_it_says() {
    let project = Project::new();
    project
        .case("1", "1", "1")
        .case("2", "2", "2")
        .write("solution/main.rs", format!("mod shared; {CAT}"))
        .write("solution/shared.rs", "// main");
    project.write("solution/more/one.rs", format!("// expect: WA\n{}", printing("1")));
    project
        .run("compare")
        .exits(0)
        .says("WA, as expected")
        .says("1/2")
        .says("1.0×")
        .omits("shared.rs");

    project.write("solution/more/one.rs", format!("// expect: TLE\n{}", printing("1")));
    project
        .run("compare")
        .exits(1)
        .says("WA, expected TLE")
        .says("solution/more/one.rs --only 2");
    project
        .write("solution/more/one.rs", format!("// expect: WA\n{CAT}"))
        .run("compare solution/more")
        .exits(1)
        .says("should get WA");
    project
        .write("solution/more/one.rs", "// expect: TEL\nfn main() {}")
        .run("compare")
        .exits(2)
        .says("`expect: TEL` names no verdict");
    project
        .write("solution/more/one.rs", "mod gone; fn main() {}")
        .run("compare")
        .exits(1)
        .says("CE, expected AC");
    project.write("cases/3.in", "").run("compare solution/main.rs").exits(2);
}

#[test]
fn an_expected_fault_does_not_excuse_another() {
    let project = Project::new();
    project.write(
        "a.rs",
        format!("// expect: RE\n{}", std::fs::read_to_string(ACTOR).unwrap()),
    );
    project
        .case("1", "exit 1", "")
        .case("2", "", "")
        .run("compare a.rs")
        .exits(0);
    project
        .case("3", "say 1", "2")
        .run("compare a.rs")
        .exits(1)
        .says("gets WA on 3");
}

#[test]
fn an_expected_verdict_covers_its_special_cases_but_not_the_reverse() {
    let actor = std::fs::read_to_string(ACTOR).unwrap();
    let project = Project::new();
    for (expected, input, answer, status, row) in [
        ("WA", "say 1 2", "1\n2", 0, "PE, as expected"),
        ("PE", "say 1", "2", 1, "WA, expected PE"),
        ("RE", "say 1234567890", "", 0, "OLE, as expected"),
        ("OLE", "exit 1", "", 1, "RE, expected OLE"),
    ] {
        project
            .write("a.rs", format!("// expect: {expected}\n{actor}"))
            .case("1", input, answer);
        project.run("compare a.rs --output-limit 8B").exits(status).says(row);
    }
    project.write("a.rs", "// expect: CE\nfn main() { broken }");
    project.run("compare a.rs").exits(0).says("CE, as expected");
}

#[test]
fn a_problem_named_like_a_kattis_folder_expects_nothing_from_its_name() {
    let project = Project::echoing();
    project
        .write("brute_force/cases/1.in", "1")
        .write("brute_force/cases/1.out", "1")
        .write("brute_force/main.echo", "")
        .write("brute_force/solution/a.echo", "");
    let inside = |line| Output::of(project.command(line).current_dir(project.path("brute_force")));
    inside("compare").exits(0);
    inside("compare main.echo").exits(0);
    project.run("compare brute_force --cases brute_force/cases").exits(0);

    project.write("brute_force/solution/wrong_answer/b.echo", "");
    inside("compare").exits(1).says("AC, expected WA");
    project.write("rejected/c.echo", "");
    inside("compare ../rejected --cases cases")
        .exits(1)
        .says("AC, expected a failure");
}

#[test]
fn kattis_folders_state_the_verdict() {
    let project = Project::new();
    project
        .write("data/secret/1.in", "1")
        .write("data/secret/1.ans", "1")
        .write("submissions/accepted/a.rs", CAT);
    project
        .write("submissions/wrong_answer/a.rs", printing("2"))
        .write("submissions/rejected/a.rs", printing("3"));
    project.write(
        "submissions/run_time_error/a.rs",
        "fn main() { std::hint::black_box(vec![1u8; 99 << 20]); }",
    );
    let reports = project
        .run("compare submissions --cases data --memory-limit 32M --format json")
        .exits(0)
        .json();
    let verdicts: Vec<_> = reports
        .as_array()
        .unwrap()
        .iter()
        .map(|report| report["verdict"].as_str().unwrap())
        .collect();
    assert_eq!(verdicts, ["AC", "WA", "MLE", "WA"]);
}

#[test]
fn imported_scripts_are_not_solutions() {
    if !lacks("python3") {
        let project = Project::new();
        project
            .write("solution/a.py", "from util import N\nprint(N)")
            .write("solution/util.py", "N = 1")
            .case("1", "", "1");
        project
            .run("compare")
            .exits(0)
            .says("1 of 1 did as expected")
            .omits("left out");
        project
            .write("solution/typo.rs", "fn mian() {}")
            .run("compare")
            .says("no `main`: solution/typo.rs");
    }
}

#[test]
#[cfg(unix)]
fn names_stay_text_in_markdown() {
    let project = Project::new();
    let output = project
        .write("solution/a|_b_<i>[x]_c_d.rs", CAT)
        .case("1", "", "")
        .run("compare --format markdown")
        .exits(0);
    assert!(
        output
            .stdout
            .lines()
            .nth(2)
            .unwrap()
            .starts_with(r"| solution/a\|\_b\_\<i\>\[x\]\_c_d.rs | AC "),
        "{output:?}"
    );
}

#[test]
fn a_folder_allows_what_the_specification_does_and_names_the_verdict_that_it_does_not() {
    let project = Project::new();
    project.write(
        "submissions/run_time_error/a.rs",
        std::fs::read_to_string(ACTOR).unwrap(),
    );
    project.case("1", "say 1", "2").case("2", "exit 1", "");
    project.run("compare submissions").exits(0).says("RE, as expected");
    std::fs::rename(
        project.path("submissions/run_time_error"),
        project.path("submissions/wrong_answer"),
    )
    .unwrap();
    project.run("compare submissions").exits(1).says("RE, expected WA");
}

#[test]
fn a_missing_toolchain_gives_its_row_a_reason() {
    let project = Project::new();
    project.write(
        "cases/problem.toml",
        "[languages.odd]\nextensions = ['odd']\nrun = 'no-such-tool {source}'",
    );
    project
        .case("1", "1", "1")
        .write("solution/a.odd", "")
        .write("solution/b.rs", CAT);
    project.write("solution/c.hs", "").write("solution/notes.md", "");
    project
        .run("compare")
        .exits(2)
        .says("a.odd was not judged")
        .says("no-such-tool")
        .says("1 of 2 did as expected")
        .says("1 file in an unknown language: c.hs");
    let reports = project.json("compare");
    assert!(reports[0]["reason"].as_str().unwrap().contains("no-such-tool"));
    assert_eq!(reports[1]["verdict"], "AC");
}

#[test]
fn only_a_real_import_makes_a_script_a_module() {
    if lacks("python3") {
        return;
    }
    let project = Project::new();
    project
        .case("1", "", "1")
        .write("solution/slow.py", "print(2)")
        .write("solution/one.py", "N = 1");
    project.write(
        "solution/fast.py",
        "'''\nfrom slow to fast\nimport slow\n'''\nfrom one import N\nprint(N)",
    );
    let rows = project.run("compare --format json").exits(1).json();
    let verdicts = Vec::from_iter(rows.as_array().unwrap().iter().map(|row| &row["verdict"]));
    assert_eq!(verdicts, ["AC", "WA"]);

    project
        .write("solution/slow.py", "N = 1\nif __name__ == '__main__':\n    print(2)")
        .write("solution/fast.py", "from slow import N\nfrom one import N\nprint(N)");
    project.run("compare").exits(1).says("slow.py gets WA");
}
