//! `problem.toml`, and how the problem and its solution are found.

use crate::support::*;

#[test]
fn a_flag_beats_the_file_which_beats_the_default() {
    let project = Project::echoing_in_rust();
    project
        .case("secret/1", "1.0", "1.00")
        .run("")
        .exits(1)
        .says("main.rs · 2 s · 256 MiB · match lines");
    project.write(
        "cases/problem.toml",
        "time-limit = 1.5\nmemory-limit = '65536K'\ntolerance = 1e-6",
    );
    project
        .run("--cases cases/secret")
        .exits(0)
        .says("1.5 s · 64 MiB · tolerance 1e-6");
    project
        .run("--time-limit 1000MS --match exact")
        .exits(1)
        .says("1 s · 64 MiB · match exact");
    project.run("--time-limit 1000").exits(2).says("1000ms");
    project
        .run("--match lines --tolerance 0.1")
        .exits(2)
        .says("a tolerance compares tokens");
}

#[test]
fn notepad_may_save_the_file() {
    let text = "# 时间\r\ntime-limit = \"3s\"\r\n";
    for (name, bytes) in [
        ("problem.toml", format!("\u{feff}{text}").into()),
        ("problem.toml", utf16(text)),
        ("problem.toml.txt", text.into()),
    ] {
        Project::new()
            .case("1", "", "")
            .write(format!("cases/{name}"), bytes)
            .run("ACTOR -p .")
            .exits(0)
            .says("3 s");
    }
}

#[test]
fn mistakes_name_the_file() {
    for (name, text, status, cause) in [
        (
            "cases/problem.toml",
            "\ntimelimit = 1",
            2,
            "cases/problem.toml: TOML parse error at line 2",
        ),
        (
            "cases/problem.toml",
            "[languages.x]\nrun = 'x {source}'",
            2,
            "`languages.x`: it needs `extensions`",
        ),
        (
            "cases/problem.toml",
            "[languages.c]\nbuild = 'cc {source} {porgram}'\nrun = 'x'",
            2,
            "did you mean {program}?",
        ),
        (
            "cases/problem.toml",
            "checker = 'absent.cpp'",
            2,
            "cannot read cases/absent.cpp",
        ),
        ("problem.toml", "time-limit = 1", 0, "problem.toml is not read"),
    ] {
        Project::new()
            .case("1", "", "")
            .write(name, text)
            .run("ACTOR -p .")
            .exits(status)
            .says(cause);
    }
}

#[test]
fn the_problem_is_found_from_below_and_the_solution_by_name() {
    let project = Project::new();
    project.case("1", "1", "1").run("").exits(2).says("no solution here");
    project.write("solution/Main.RS", CAT).write("solution/main.txt", "");
    Output::of(project.command("").current_dir(project.path("solution")))
        .exits(0)
        .says("solution/Main.RS");
    project
        .write("main.py", "")
        .run("")
        .exits(2)
        .says("several files could be the solution");
    project
        .write("other.rs", CAT)
        .write("cases/problem.toml", "solution = '../other.rs'")
        .run("")
        .exits(0)
        .says("other.rs ·");
    project
        .write("elsewhere/1.in", "1")
        .write("elsewhere/1.out", "2")
        .run("--cases elsewhere")
        .exits(1)
        .says("other.rs ·");
    project.run("solution/main.txt").exits(2).says("known language");
    project.run("absent.rs").exits(2).says("cannot read absent.rs");
    project
        .write("wide.rs", utf16(CAT))
        .run("wide.rs")
        .exits(2)
        .says("wide.rs is saved as UTF-16");
}
