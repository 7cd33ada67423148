//! `config.toml`, templates, `local-flags` and `harness settings`.

use crate::support::*;

const CONFIG: &str = "../config/config.toml";

/// The layer and the value that `harness settings` shows for a key.
#[track_caller]
fn shown(output: &Output, key: &str) -> String {
    let row = output
        .stdout
        .lines()
        .find_map(|line| line.strip_prefix(&format!("{key} ")));
    row.unwrap_or_else(|| panic!("no {key} in {output:?}"))
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn each_layer_beats_those_below_it() {
    let project = Project::echoing_in_rust();
    project.write(
        CONFIG,
        "time-limit = 3\nmemory-limit = 100\noutput-limit = 5\n[languages.rust]\nflags = '-O'",
    );
    project
        .write("cases/problem.toml", "time-limit = 4\nmemory-limit = 50")
        .case("1", "", "");
    project
        .run("--time-limit 5")
        .exits(0)
        .says("5 s · 50 MiB · output 5 MiB");
    let output = project
        .run("settings --time-limit 5")
        .exits(0)
        .says("config.toml")
        .says("cases/problem.toml");
    let keys = [
        "match",
        "output-limit",
        "memory-limit",
        "time-limit",
        "languages.rust.flags",
    ];
    assert_eq!(
        keys.map(|key| shown(&output, key)),
        ["built-in lines", "user 5", "problem 50", "flags 5s", "user -O"]
    );
    output.says("-O --crate-name").says("main.rs (not there)");
}

#[test]
fn settings_are_shown_outside_any_problem() {
    let project = Project::new();
    let output = project.run("settings").exits(0).says("config.toml (not there)");
    assert_eq!(shown(&output, "language"), "built-in rust");
    assert_eq!(project.files(".."), [""; 0]);
    project
        .run("settings absent.cpp")
        .exits(2)
        .says("cannot read absent.cpp");
}

#[test]
fn a_flag_turns_a_switch_off() {
    let project = Project::echoing_in_rust();
    project
        .write(CONFIG, "ignore-case = true")
        .case("1", "yes\n", "YES\n")
        .run("")
        .exits(0);
    project
        .run("--ignore-case=false")
        .exits(1)
        .says("--ignore-case=false --only 1");
    project
        .write("cases/problem.toml", "ignore-case = false")
        .run("")
        .exits(1);
    project.run("--ignore-case main.rs").exits(0);
    project
        .write("cases/problem.toml", "raw = true")
        .case("1", "\u{feff}1\n", "1\n")
        .run("")
        .exits(1);
    project.run("--raw=false").exits(0);
}

#[test]
fn a_stronger_way_of_matching_replaces_a_weaker_one() {
    let project = Project::echoing_in_rust();
    project
        .case("1", "1.0\n", "1.00\n")
        .write(CONFIG, "tolerance = 1e-6")
        .run("")
        .exits(0);
    project.write("cases/problem.toml", "match = 'lines'").run("").exits(1);
    project.run("--match tokens").exits(1);
    project.run("--tolerance 0.1").exits(0);
}

#[test]
fn mistakes_name_the_path_and_the_line_or_key() {
    for (text, cause) in [
        ("\n\nlangauge = 'cpp'", "TOML parse error at line 3"),
        ("# mine\nlanguage = 'cobol'", "`language`: unknown language `cobol`"),
        ("\nchecker = 'check.py'", "`checker` describes one problem"),
        ("\n[groups.a]\npoints = 1", "`groups` describes one problem"),
        (
            "\n[languages.ruby]\nrun = 'ruby {source}'",
            "`languages.ruby`: it needs `extensions`",
        ),
        ("[languages.c]\nlocal-flags = '{hre}'", "TOML parse error at line 2"),
        ("[languages.c]\n\nlocal-flags = '\"-I'", "TOML parse error at line 3"),
        (
            "match = 'exact'\ntolerance = 0.1",
            "`tolerance`: a tolerance compares tokens",
        ),
        (
            "tolerance = { absolute = 5.0, relative = 5.0 }",
            "`tolerance`: expected one number",
        ),
        ("input-file = '../in.txt'", "TOML parse error at line 1"),
    ] {
        let project = Project::echoing_in_rust();
        project.case("1", "", "").write(CONFIG, text);
        for line in ["", "new next", "settings"] {
            project.run(line).exits(2).says(&format!("config/config.toml: {cause}"));
        }
    }
    let project = Project::echoing_in_rust();
    project
        .write("cases/problem.toml", "language = 'cpp'")
        .run("")
        .exits(2)
        .says("only your own config.toml");
}

#[test]
fn notepad_may_save_it() {
    let text = "# 设置\r\nlanguage = \"python\"\r\n";
    for (name, bytes) in [
        ("config.toml", format!("\u{feff}{text}").into()),
        ("config.toml", utf16(text)),
        ("config.toml.txt", text.into()),
    ] {
        Project::new()
            .write(format!("../config/{name}"), bytes)
            .run("new a")
            .exits(0)
            .says("a/solution/main.py");
    }
}

#[test]
fn the_users_template_replaces_the_built_in_one() {
    let project = Project::new();
    project.write(
        CONFIG,
        "language = 'c++'\n[languages.ruby]\nextensions = ['rb']\nrun = 'ruby {source}'",
    );
    project.write("../config/templates/main.cc", "// mine\r\n");
    project.run("new a").exits(0);
    assert_eq!(project.read("a/solution/main.cc"), "// mine\r\n");
    project.run("new b -l c").exits(0).says("b/solution/main.c,");
    project
        .run("new c -l ruby")
        .exits(2)
        .says("save one as")
        .says("templates/main.rb");
    project
        .write("../config/templates/main.rb", "puts 1")
        .run("new c -l ruby --flat")
        .exits(0);
    assert_eq!(project.read("c.rb"), "puts 1");
}

#[test]
#[cfg(unix)]
fn local_flags_serve_every_problem_but_not_the_judge() {
    if lacks("gcc") {
        return;
    }
    let project = Project::new();
    project.write(
        CONFIG,
        "[languages.c]\nlocal-flags = '-DLOCAL -I~/library -I{here}/more'",
    );
    project
        .write("../home/library/one.h", "#define ONE 1")
        .write("../config/more/two.h", "#define TWO 2");
    project
        .write("cases/problem.toml", "[languages.c]\nflags = '-O1'")
        .case("1", "", "1 2 local");
    project.write(
        "main.c",
        "#include <stdio.h>\n#include <one.h>\n#include \"two.h\"\nint main(void) {\nprintf(\"%d %d\", ONE, TWO);\n\
         #ifdef LOCAL\nputs(\" local\");\n#endif\n}",
    );
    let run = |line| Output::of(project.command(line).env("HOME", project.path("../home")));
    run("").exits(0);
    run("copy --stdout").exits(1).says("expected local");
    project.case("1", "", "1 2");
    run("copy --stdout")
        .exits(0)
        .says("#define ONE 1")
        .says("#define TWO 2");
}

#[test]
#[cfg(unix)]
fn a_path_may_start_at_home() {
    let project = Project::new();
    project
        .write("../home/a.rs", CAT)
        .write("cases/problem.toml", "solution = '~/a.rs'")
        .case("1", "1", "1");
    let mut command = project.command("settings");
    let output = Output::of(command.env("HOME", project.path("../home")));
    output.exits(0).says("home/a.rs");
}
