//! A source's preamble is precompiled once, and is never the cause of a verdict or of a message.

use std::fs;

use crate::support::*;

/// Few enough to be quick, and enough to be worth precompiling.
const HEADERS: &str = "#include <iostream>\n#include <vector>\n";

/// Its `g++` is the real one, and keeps a log of its arguments.
fn project() -> Option<Project> {
    if lacks("g++") {
        return None;
    }
    let project = Project::with_own_cache();
    let compiler = "#!/bin/sh\necho \"$*\" >>\"$0.log\"\nexec g++ \"$@\"";
    make_executable(&project.write("../bin/g++", compiler).path("../bin/g++"));
    let command = "{here}/../bin/g++ {flags} {source} -o {program}";
    project.write("../config/config.toml", format!("languages.cpp.build = '{command}'"));
    Some(project)
}

/// Saves the file anew and judges it. Also says whether its only build was one from a precompiled preamble.
fn save(project: &Project, file: &str, flags: &str) -> (Output, bool) {
    project
        .write(file, project.read(file) + "\n")
        .write("../bin/g++.log", "");
    let output = project.run(&format!("{file} {flags}"));
    let log = project.read("../bin/g++.log");
    project.wait_for_precompiling();
    let is_build = |line: &&str| line.contains(file) && !line.contains(" -E ");
    let builds: Vec<&str> = log.lines().filter(is_build).collect();
    (output, matches!(builds[..], [build] if build.contains("-iquote")))
}

#[track_caller]
fn passes(project: &Project, file: &str, flags: &str, is_precompiled: bool) {
    let (output, was_precompiled) = save(project, file, flags);
    output.exits(0);
    assert_eq!(was_precompiled, is_precompiled);
}

#[test]
fn it_is_made_after_the_first_save_and_serves_every_source_from_that_template() {
    let Some(project) = project() else { return };
    let source = |comment: &str| {
        format!(
            "// {comment}\n#ifdef LOCAL\n#include \"debug.h\"\n#else\n{HEADERS}#endif\nusing namespace std;\n\
             #include <map>\nint main() {{ cout << __FILE__ << __LINE__; }}"
        )
    };
    project.write("a.cpp", source("Monday")).case("1", "", "a.cpp10");
    passes(&project, "a.cpp", "", false);
    passes(&project, "a.cpp", "", true);
    project.write("b/b.cpp", source("another day")).case("1", "", "b.cpp10");
    project.write("../bin/g++.log", "");
    project.run("b/b.cpp --cases cases").exits(0);
    assert!(project.read("../bin/g++.log").contains("-iquote"));

    let precompiled = project.files("../cache").into_iter().filter(|it| it.ends_with(".gch"));
    let headers: Vec<String> = precompiled.collect();
    assert_eq!(
        headers.len(),
        2,
        "one is for the plain build, and one for the debug build"
    );
    for header in headers {
        fs::write(project.path("../cache").join(header), "damaged").unwrap();
    }
    project.case("1", "", "a.cpp10");
    passes(&project, "a.cpp", "", false);
    passes(&project, "a.cpp", "", true);
}

#[test]
fn a_change_to_any_header_of_the_preamble_is_seen() {
    let Some(project) = project() else { return };
    let preamble = format!("{HEADERS}#include \"near.h\"\n#if __has_include(<extra.h>)\n#include <extra.h>\n#endif\n");
    project
        .write("cases/problem.toml", "languages.cpp.local-flags = '-Ilib'")
        .write("main.cpp", format!("{preamble}int main() {{ std::cout << N; }}"))
        .write("near.h", "#include \"far.h\"")
        .write("lib/far.h", "#define N 1");
    for (file, text, answer) in [
        ("lib/far.h", "#define N 1", "1"),
        ("lib/far.h", "#define N 2", "2"),
        ("far.h", "#define N 3", "3"),
        ("lib/extra.h", "#undef N\n#define N 4", "4"),
    ] {
        project.write(file, text).case("1", "", answer);
        passes(&project, "main.cpp", "", false);
        passes(&project, "main.cpp", "", true);
    }
    project.write("lib/vector", "#error my own");
    project.run("").exits(1).says("my own");
}

#[test]
fn messages_are_those_of_a_plain_build() {
    let Some(project) = project() else { return };
    let preamble = format!("#warning early\n#define TWICE(x) ((x) + (x))\n{HEADERS}#include <algorithm>\n");
    project
        .case("1", "", "")
        .write("main.cpp", format!("{preamble}int main() {{}}"));
    passes(&project, "main.cpp", "", false);
    for body in [
        "TWICE(std::cout);",
        "std::vector<int> a; std::sort(&a, 5);",
        "int f(); f();",
    ] {
        project.write("main.cpp", format!("{preamble}int main() {{\n{body}\n}}"));
        let (quick, is_precompiled) = save(&project, "main.cpp", "--format json");
        let plain = project.json("--rebuild");
        project.wait_for_precompiling();
        assert!(is_precompiled);
        assert_eq!(plain["verdict"], "CE");
        // The linker names a temporary file.
        let lines = |report: &serde_json::Value| {
            let log = report["build"]["log"].as_str().unwrap();
            Vec::from_iter(log.lines().filter(|line| !line.contains(".o:")).map(String::from))
        };
        assert_eq!(lines(&quick.json()), lines(&plain));
    }
}

/// GCC does not keep them in a precompiled header.
#[test]
fn pragmas_hold_after_the_preamble() {
    let Some(project) = project() else { return };
    let main = "struct S { char c; int i; };\n\
        int main(int n, char **) { std::cout << sizeof(S) << (n + 2147483647 > n); }";
    let preamble = format!("#ifndef LOCAL\n#pragma GCC optimize(\"wrapv\")\n#endif\n{HEADERS}#include \"tight.h\"\n");
    project
        .write(
            "tight.h",
            "inline void f(int n) {\n#pragma GCC unroll 2\nwhile (n--); }\n#pragma pack(1)",
        )
        .write("main.cpp", preamble + main)
        .case("1", "", "50");
    passes(&project, "main.cpp", "", false);
    passes(&project, "main.cpp", "", true);
}

#[test]
fn it_serves_a_debug_build_and_a_judges_stand_ins() {
    let Some(project) = project() else { return };
    let code = format!("{HEADERS}int y1;\nint main() {{\nint *a = new int[1];\nreturn a[y1 + 1] > 0;\n}}");
    project.write("main.cpp", &code).case("1", "", "");
    for is_precompiled in [false, true] {
        let (output, was_precompiled) = save(&project, "main.cpp", "--debug --judge codeforces");
        output.exits(1).says("RE").says("main.cpp:6");
        assert_eq!(was_precompiled, is_precompiled);
    }
    project.write("main.cpp", code.replace("int y1", "uint y1"));
    let (output, is_precompiled) = save(&project, "main.cpp", "--debug --judge codeforces");
    output.exits(1).says("main.cpp:3:1: error: Codeforces refuses this");
    assert!(is_precompiled);
}

#[test]
fn none_is_made_where_it_would_not_help_or_might_matter() {
    let Some(project) = project() else { return };
    project.case("1", "", "").write("forced.h", "");
    for (preamble, flags) in [
        ("#include <cstdio>\n".to_owned(), ""),
        (HEADERS.into(), "-include forced.h"),
        (format!("{HEADERS}#define H <map>\n#include H\n"), ""),
    ] {
        project.write("cases/problem.toml", format!("languages.cpp.flags = '{flags}'"));
        project.write("main.cpp", preamble + "int main() {}");
        passes(&project, "main.cpp", "", false);
    }
    assert!(!project.files("../cache").iter().any(|it| it.ends_with(".gch")));
}

#[test]
fn one_that_cannot_be_made_costs_no_verdict() {
    let Some(project) = project() else { return };
    let full = "case \"$*\" in *.gch) echo 'No space left on device'; exit 1;; esac\nexec";
    project.write("../bin/g++", project.read("../bin/g++").replace("exec", full));
    project
        .write("main.cpp", format!("{HEADERS}int main() {{}}"))
        .case("1", "", "");
    passes(&project, "main.cpp", "", false);
    passes(&project, "main.cpp", "", false);
}

#[test]
fn a_header_that_is_replaced_while_it_is_precompiled_is_seen() {
    let Some(project) = project() else { return };
    let replace = "g++ \"$@\" || exit\ncase \"$*\" in *.gch) [ ! -e old.h ] || mv old.h n.h;; esac";
    project.write(
        "../bin/g++",
        project.read("../bin/g++").replace("exec g++ \"$@\"", replace),
    );
    project.write("old.h", "#define N 2").write("n.h", "#define N 1");
    project.write(
        "main.cpp",
        format!("{HEADERS}#include \"n.h\"\nint main() {{ std::cout << N; }}"),
    );
    passes(project.case("1", "", "1"), "main.cpp", "", false);
    passes(project.case("1", "", "2"), "main.cpp", "", false);
    passes(&project, "main.cpp", "", true);
}

#[test]
fn the_first_debug_build_finds_its_preamble_precompiled() {
    let Some(project) = project() else { return };
    project
        .write("a.cpp", format!("{HEADERS}int main() {{}}"))
        .case("1", "", "");
    passes(&project, "a.cpp", "", false);
    passes(&project, "a.cpp", "--debug", true);
}

#[test]
fn copy_compiles_each_of_its_two_builds_once() {
    let Some(project) = project() else { return };
    project.write("a.cpp", "int main() {}").case("1", "", "");
    for (flags, count) in [("", 2), ("--quick", 1)] {
        project
            .write("a.cpp", project.read("a.cpp") + "\n")
            .write("../bin/g++.log", "");
        project.run(&format!("copy a.cpp --stdout {flags}")).exits(0);
        assert_eq!(project.read("../bin/g++.log").matches("a.cpp -o").count(), count);
    }
}

#[test]
fn a_compile_error_in_copy_stops_its_other_builds() {
    let Some(project) = project() else { return };
    let compiler =
        "#!/bin/sh\ncase \"$*\" in *-fsanitize*a.cpp*) sleep 25; touch \"$0.finished\";; esac\nexec g++ \"$@\"";
    project
        .write("../bin/g++", compiler)
        .write("a.cpp", "int main() { wrong; }")
        .case("1", "", "");
    project.run("copy a.cpp --stdout").exits(1).says("CE");
    assert!(!project.path("../bin/g++.finished").exists());
}
