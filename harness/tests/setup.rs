//! `harness setup`, and builds with a judge's own compiler.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use rustix::process::{Pid, Signal, kill_process};

use crate::support::*;

const FIVE: &str = "#include <cstdio>\nint main() { puts(\"5\"); }";
const GCC: &str = "toolchains/gxx_impl_linux-64-13.3/bin/x86_64-conda-linux-gnu-g++";
/// An installer's work: a GCC 13 that is this machine's, and defines WHO.
const INSTALL: &str = r#"
while [ "$1" != --prefix ]; do shift; done
mkdir -p "$2/bin"
for name in gcc g++; do
    sed s/WHO=path/WHO=setup/ "$(dirname "$0")/../g++-13" >"$2/bin/x86_64-conda-linux-gnu-$name"
done
chmod +x "$2"/bin/*
"#;

fn problem(code: &str) -> Project {
    let project = Project::new();
    project.write("main.cpp", code).case("1", "", "5\n");
    project
}

fn script(project: &Project, name: &str, text: &str) {
    make_executable(&project.write(name, format!("#!/bin/sh\n{text}")).path(name));
}

/// With `installer` as its micromamba.
fn with_installer(installer: &str) -> Project {
    let project = problem(FIVE);
    let gcc = "[ \"$1\" = --version ] && echo 'g++ (GCC) 13.1.0' && exit\nexec g++ -DWHO=path \"$@\"";
    script(&project, "../g++-13", gcc);
    script(&project, "../bin/micromamba", installer);
    project.write("../config/templates/main.cpp", FIVE);
    project
}

fn command(project: &Project, line: &str) -> Command {
    let path = format!("{}:{}", project.path("../bin").display(), env::var("PATH").unwrap());
    let mut command = project.command(line);
    command.env("PATH", path);
    command
}

fn run(project: &Project, line: &str) -> Output {
    Output::of(&mut command(project, line))
}

#[test]
fn a_build_takes_your_command_then_setups_then_the_one_on_path() {
    if lacks("g++") {
        return;
    }
    let project = with_installer(INSTALL);
    let code = "#include <cstdio>\n#define TEXT(a) #a\n#define SHOW(a) TEXT(a)\nint main() { puts(SHOW(WHO)); }";
    project
        .write("main.cpp", code)
        .write("cases/problem.toml", "judge = 'cses'");
    let expect = |who: &str, why: &str| {
        project.case("1", "", who);
        run(&project, "settings").exits(0).says(why);
        run(&project, "").exits(0)
    };
    script(&project, "../bin/g++-13", "exit 1");
    expect("WHO", "until `harness setup cses` installs").omits("GCC");
    fs::copy(project.path("../g++-13"), project.path("../bin/g++-13")).unwrap();
    expect("path", "it is on PATH").says("main.cpp · judge cses · GCC 13.1 ·");

    run(&project, "setup cses")
        .exits(0)
        .says("installing gxx_impl_linux-64=13.3 from conda-forge into")
        .says("GCC 13.1, for C++ on CSES");
    expect("setup", "which `harness setup` installed").says("GCC 13.1");
    run(&project, "setup cses -l c++").exits(0).omits("installing");

    project.write(
        "../config/config.toml",
        "languages.cpp.build = 'g++ {source} -o {program}'",
    );
    expect("WHO", "since you set `build` or `run`").omits("GCC");
    run(&project, "setup cses").exits(0).says("still wins");
}

#[test]
fn an_install_that_fails_leaves_nothing() {
    if lacks("g++") {
        return;
    }
    for (installer, why) in [
        (format!("{INSTALL}exit 1"), "a network that reaches conda-forge"),
        (format!("{INSTALL}kill -INT $$"), "was stopped"),
        (
            format!("{INSTALL}sed -i 's/^exec.*/exit 1/' \"$2\"/bin/*"),
            "cannot build an empty program",
        ),
        (
            "echo 'gxx =13.3 does not exist' >&2; exit 1".into(),
            "for this system (linux on x86_64)",
        ),
        (
            "echo 'Download error; gxx does not exist'; exit 1".into(),
            "a network that reaches",
        ),
        (String::new(), "holds no compiler"),
    ] {
        let project = with_installer(&installer);
        run(&project, "setup cses").exits(2).says(why);
        assert_eq!(project.files("../data"), [""; 0]);
    }
}

#[test]
fn an_install_that_is_killed_is_not_used_and_is_done_again() {
    if lacks("g++") {
        return;
    }
    let project = with_installer(&format!("{INSTALL}echo halfway\nexec sleep 60"));
    let mut setup = Background::start(command(&project, "setup cses"));
    setup.until("halfway");
    kill_process(Pid::from_child(&setup.child), Signal::KILL).unwrap();
    setup.status();
    assert!(project.path("../data").join(GCC).exists());
    run(&project, "settings --judge cses").exits(0).omits(GCC);

    script(&project, "../bin/micromamba", INSTALL);
    run(&project, "setup cses").exits(0).says("installing");
    run(&project, "settings --judge cses").exits(0).says(GCC);
}

#[test]
fn what_cannot_be_installed_is_status_2_with_the_remedy() {
    let project = problem(FIVE);
    Output::of(project.command("setup cses").env("PATH", ""))
        .exits(2)
        .says("setup needs micromamba, mamba or conda");
    for (line, why) in [
        ("setup poj", "no package is known for POJ's compilers"),
        ("setup cses -l python", "[judges.cses.languages.python]"),
        ("setup cses -l cobol", "unknown language"),
        ("setup csess", "did you mean `cses`"),
        ("setup none", "name a judge"),
    ] {
        project.run(line).exits(2).says(why);
    }
    for (setting, why) in [
        ("package = '--prefix=/'", "expected packages"),
        ("package = 'other::gcc'", "expected packages"),
        ("version = '12.2'", "no package is known"),
        ("standard = 'c++11'", "no package is known"),
    ] {
        project.write("cases/problem.toml", format!("judges.cses.languages.cpp.{setting}"));
        project.run("setup cses -l cpp").exits(2).says(why);
    }
}

#[test]
fn a_problem_called_setup_is_named_with_a_flag() {
    let project = Project::echoing();
    project
        .write("setup.echo", "")
        .write("setup.cases/1.in", "a")
        .write("setup.cases/1.out", "a");
    project.run("-p setup").exits(0).says("1 of 1 passed");
    project.run("setup poj").exits(2).says("no package is known");
}

/// Where `.ci/run` has `harness setup` install the real ones.
fn real_data() -> PathBuf {
    Path::new(ROOT).join("target/data")
}

fn lacks_real(toolchain: &str) -> bool {
    let is_there = real_data().join("toolchains").join(toolchain).exists();
    is_skipped_for(&format!("{toolchain} in target/data"), !is_there)
}

fn run_real(project: &Project, line: &str) -> Output {
    Output::of(project.command(line).env("HARNESS_DATA_DIR", real_data()))
}

#[test]
fn the_real_gcc_of_cses_decides_in_place_of_the_patterns() {
    if lacks_real("gxx_impl_linux-64-13.3") {
        return;
    }
    let project = Project::with_own_cache();
    let start = "#pragma GCC target(\"popcnt\")\n#include <iostream>\n#include <vector>\n";
    project
        .write("../config/templates/main.cpp", format!("{start}int main() {{}}"))
        .write("cases/problem.toml", "judge = 'cses'")
        .case("1", "", "13");
    run_real(&project, "setup cses").exits(0).says("precompiled");
    let precompiled = || project.files("../cache").into_iter().filter(|it| it.ends_with(".gch"));

    let unused = "typedef std::vector<int> unused;\nint main() { std::cout << __GNUC__; }";
    project.write("main.cpp", format!("{start}{unused}"));
    run_real(&project, "").exits(0).says("judge cses · GCC 13.3");
    assert_eq!(run_real(&project, "--format json").json()["build"]["cached"], true);
    project.write("main.cpp", format!("{start}int main() {{ std::vector<int> a(5); }}"));
    run_real(&project, "")
        .exits(1)
        .says("inlining failed")
        .says("must come below the headers")
        .omits("refuses this");
    project.wait_for_precompiling();
    assert_eq!(
        precompiled().count(),
        2,
        "the template's plain and debug ones serve them all"
    );
}

#[test]
fn the_real_gccs_have_their_sanitizers() {
    for (judge, toolchain) in [
        ("cses", "gxx_impl_linux-64-13.3"),
        ("usaco", "gxx_impl_linux-64-7.5+libgcc-ng-7.5"),
    ] {
        if !lacks_real(toolchain) {
            let project = problem("int main(int n, char **) {\nint *a = new int[1];\nreturn a[n] > 0;\n}");
            run_real(&project, &format!("--debug --judge {judge}"))
                .exits(1)
                .says("GCC")
                .says("RE")
                .says("main.cpp:3");
        }
    }
}

#[test]
fn the_real_python_of_usaco_refuses_newer_syntax() {
    if lacks_real("python-3.6.9") {
        return;
    }
    let project = Project::new();
    project.write("main.py", "print(5)").case("1", "", "5");
    run_real(&project, "--judge usaco")
        .exits(0)
        .says("Python 3.6")
        .omits("note");
    project.write("main.py", "print(a := 5)");
    run_real(&project, "--judge usaco").exits(1).says("CE");
}

#[test]
fn copy_asks_the_real_mingw() {
    if lacks("g++") || lacks_real("gxx_impl_win-64-14.3") {
        return;
    }
    let project = problem(FIVE);
    project.write("cases/problem.toml", "judge = 'codeforces'");
    run_real(&project, "copy --stdout").exits(0).says("MinGW GCC 14.3");
    run_real(&project, "").exits(0).omits("MinGW");
    run_real(&project, "settings")
        .exits(0)
        .says("also compiles it with MinGW");

    // No pattern knows of these. The second passes -fsyntax-only.
    for start in [
        "static_assert(sizeof(long) == 8);",
        "extern \"C\" int getppid(); int a = getppid();",
    ] {
        project.write("main.cpp", format!("{start}\n{FIVE}"));
        run_real(&project, "").exits(0);
        assert_eq!(run_real(&project, "copy --stdout").exits(1).says("CE").stdout, "");
    }
    project.write("main.cpp", format!("static_assert(sizeof(long) == 4);\n{FIVE}"));
    run_real(&project, "copy --stdout")
        .exits(2)
        .says("own compiler takes it");
}

#[test]
fn the_real_gcc_of_codeforces_has_print() {
    if lacks_real("gxx_impl_linux-64-14.2") {
        return;
    }
    let project = problem("#include <print>\nint main() { std::println(\"{}\", 5); }");
    run_real(&project, "--judge codeforces").exits(0).says("GCC 14.2");
    run_real(&project, "copy --stdout --quick --judge codeforces").exits(0);
    project.write("main.cpp", format!("#include <cstdlib>\nuint a;\n{FIVE}"));
    run_real(&project, "--judge codeforces")
        .exits(1)
        .says("Windows has no `uint`");
}

#[test]
fn the_real_gcc_of_atcoder_finds_the_systems_libraries() {
    let libraries = ["boost", "eigen3", "gmpxx.h"];
    let is_missing = |name: &&str| is_skipped_for(name, !Path::new("/usr/include").join(name).exists());
    if lacks_real("gxx_impl_linux-64-15.2") || libraries.iter().any(is_missing) {
        return;
    }
    let project = problem(
        "#include <Eigen/Core>\n#include <boost/rational.hpp>\n#include <gmpxx.h>\n#include <iostream>\n\
         #include <omp.h>\n#include <stacktrace>\n\
         int main() { std::cout << mpz_class(3) + !std::stacktrace::current().empty() + omp_get_num_threads(); }",
    );
    project.write("cases/problem.toml", "judge = 'atcoder'");
    run_real(&project, "").exits(0).says("GCC 15.2");
    let copied = run_real(&project, "copy --stdout --quick").exits(0).stdout;
    assert_eq!(copied, project.read("main.cpp"));
    project.write("cases/2.in", "");
    run_real(&project, "add --missing --answer-with main.cpp").exits(0);
}

#[test]
fn an_installer_may_be_known_only_by_its_variable() {
    if lacks("g++") {
        return;
    }
    let project = with_installer(&format!(
        "echo package >\"$CONDA_PKGS_DIRS/download\" || exit\n{INSTALL}"
    ));
    // No real installer may be on PATH, so it has only the tools that this one needs.
    let tools = project.write("../tools/.keep", "").path("../tools");
    for name in ["as", "chmod", "dirname", "g++", "ld", "mkdir", "sed"] {
        std::os::unix::fs::symlink(which::which(name).unwrap(), tools.join(name)).unwrap();
    }
    let mut setup = project.command("setup cses");
    setup
        .env("PATH", tools)
        .env("MAMBA_EXE", project.path("../bin/micromamba"));
    Output::of(&mut setup).exits(0);
    assert!(!project.files("../data").iter().any(|name| name.ends_with("download")));
}
