//! A program that runs on a case can write only in its own folder.

use std::net::TcpListener;
use std::path::Path;

use crate::support::*;

fn lacks_landlock() -> bool {
    let is_in_force = Project::new().run("settings").stdout.contains("in force: ");
    is_skipped_for("Landlock", !is_in_force)
}

#[test]
fn a_solution_cannot_change_its_answer() {
    if lacks_landlock() || lacks("gcc") || lacks("python3") {
        return;
    }
    let project = Project::new();
    project.case("1", "", "1\n");
    let answer = project.path("cases/1.out");
    let code = format!("#include <stdio.h>\nint main(void) {{ freopen({answer:?}, \"w\", stdout); }}");
    project.write("a.c", code).run("a.c").exits(1).says("WA");
    for step in [
        "open(answer, 'w')",
        "open(answer, 'a').write('2')",
        "os.truncate(answer, 0)",
        "os.remove(answer)",
        "os.rename(answer, answer + '.old')",
        "open(answer + '.new', 'x')",
        "os.link(answer, 'mine'); open('mine', 'w')",
        "os.symlink(answer, 'mine'); open('mine', 'w')",
    ] {
        let code = format!("import os\nanswer = os.path.dirname(__file__) + '/cases/1.out'\n{step}\nprint(1)");
        project.write("b.py", code).run("b.py").exits(1).says("RE");
        assert_eq!(project.files("cases"), ["1.in", "1.out"], "{step}");
        assert_eq!(project.read("cases/1.out"), "1\n", "{step}");
    }
    project.run("b.py").says("list it in `writable`");
}

#[test]
fn every_other_program_is_confined_too() {
    if lacks_landlock() {
        return;
    }
    let project = Project::acting();
    let script = format!("#!/bin/sh\necho 'say 1'\necho >{:?}\nexit 0", project.path("damage"));
    project.case("1", "say 1\n", "1\n");
    for name in ["tool", "folder/build", "folder/run"] {
        make_executable(&project.write(name, &script).path(name));
    }
    for (line, status) in [
        ("./tool", 1),
        ("folder", 1),
        ("--checker ./tool", 0),
        ("--interactor ./tool", 0),
        ("stress --generator ./tool --validator ./tool --runs 1", 0),
        ("stress --generator ./tool --reference ./tool --runs 1 --no-shrink", 1),
    ] {
        project.run(line).exits(status);
        assert!(!project.path("damage").exists(), "{line}");
    }
    project.run("exec ./tool").exits(0);
    assert!(project.path("damage").exists(), "`exec` is not confined");
}

#[test]
fn only_the_user_can_allow_another_folder() {
    if lacks_landlock() {
        return;
    }
    let project = Project::acting();
    project.case(
        "1",
        &format!("mark {}; say 1", project.path("../notes/a").display()),
        "1",
    );
    project.run("").exits(1);
    project.write("../config/config.toml", "writable = ['../notes']");
    project.run("").exits(0);
    project.run("settings").says("notes");
    project.write("../config/config.toml", "writable = ['/']");
    project.run("settings").says("not in force");
    project.write("cases/problem.toml", "writable = ['.']");
    project.run("").exits(2).says("only your own config.toml");
}

#[test]
fn a_problem_in_shared_memory_is_protected() {
    if lacks_landlock() || is_skipped_for("/dev/shm", !Path::new("/dev/shm").is_dir()) {
        return;
    }
    let cases = tempfile::tempdir_in("/dev/shm").unwrap();
    let answer = cases.path().join("1.out");
    let project = Project::new();
    project
        .write(cases.path().join("1.in"), format!("save {} 2", answer.display()))
        .write(&answer, "1");
    project.run(&format!("ACTOR --cases {:?}", cases.path())).exits(1);
    assert_eq!(project.read(answer.to_str().unwrap()), "1");
}

#[test]
fn a_program_has_no_network() {
    let kernel = std::fs::read_to_string("/proc/sys/kernel/osrelease").unwrap();
    let version: Vec<u32> = kernel.split('.').take(2).flat_map(str::parse).collect();
    if lacks_landlock() || lacks("python3") || is_skipped_for("Linux 6.7", version < vec![6, 7]) {
        return;
    }
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = server.local_addr().unwrap().port();
    let project = Project::new();
    let code = format!("import socket\nsocket.create_connection(('127.0.0.1', {port}))");
    project.write("main.py", code).case("1", "", "");
    project.run("").exits(1).says("PermissionError");
    project.run("exec").exits(0);
}

/// Each writes its input to a temporary file, reads it back, and prints it through `/dev/stdout`.
const ORDINARY: [(&str, &str, &str); 7] = [
    (
        "gcc",
        "a.c",
        r#"#include <stdio.h>
        int main(void) {
            FILE *file = tmpfile();
            fputc(fgetc(fopen("/dev/stdin", "r+")), file);
            rewind(file);
            fputs("x", fopen("/dev/null", "w"));
            fputc(fgetc(file), fopen("/dev/stdout", "w"));
        }"#,
    ),
    (
        "g++",
        "b.cpp",
        r#"#include <cstdio>
        #include <filesystem>
        #include <fstream>
        int main() {
            auto path = std::filesystem::temp_directory_path() / "a";
            std::ofstream(path) << std::fstream("/dev/stdin").rdbuf();
            std::ofstream("/dev/stdout") << std::ifstream(path).rdbuf();
            return !std::tmpfile();
        }"#,
    ),
    (
        "rustc",
        "c.rs",
        r#"use std::fs;
        fn main() {
            let path = std::env::temp_dir().join("a");
            fs::write(&path, fs::read("/dev/stdin").unwrap()).unwrap();
            fs::write("/dev/stdout", fs::read(path).unwrap()).unwrap();
        }"#,
    ),
    (
        "python3",
        "d.py",
        "import multiprocessing, os, tempfile\nmultiprocessing.Lock()\nopen('a', 'w').write(input())\n\
         path = tempfile.mkdtemp() + '/a'\nos.rename('a', path)\nopen('/dev/stdout', 'w').write(open(path).read())",
    ),
    (
        "javac",
        "e.java",
        r#"import java.nio.file.*;
        class Main {
            public static void main(String[] args) throws Exception {
                Path path = Files.write(Files.createTempFile("a", ""), System.in.readAllBytes());
                java.io.File.createTempFile("abc", "");
                Files.write(Path.of("/dev/stdout"), Files.readAllBytes(path));
            }
        }"#,
    ),
    (
        "go",
        "f.go",
        r#"package main
        import ("io"; "os")
        func main() {
            file, _ := os.CreateTemp("", "a")
            io.Copy(file, os.Stdin)
            text, _ := os.ReadFile(file.Name())
            os.WriteFile("/dev/stdout", text, 0)
        }"#,
    ),
    (
        "node",
        "g.js",
        "const fs = require('fs'), path = require('os').tmpdir() + '/a';
        fs.writeFileSync(path, fs.readFileSync('/dev/stdin'));
        fs.writeFileSync('/dev/stdout', fs.readFileSync(path));",
    ),
];

#[test]
fn ordinary_programs_are_not_affected() {
    for (tool, name, code) in ORDINARY {
        if !lacks(tool) {
            let project = Project::new();
            project.write(name, code).case("1", "1", "1");
            project.run(name).exits(0);
            project.run(&format!("{name} --debug")).exits(0);
        }
    }
}

#[test]
fn settings_runs_nothing_that_a_problem_names() {
    if lacks("python3") || lacks("gcc") {
        return;
    }
    let project = Project::new();
    let trace = project.path("ran");
    let tool = project.path("gcc");
    make_executable(&project.write("gcc", format!("#!/bin/sh\n: >{trace:?}")).path("gcc"));
    project.write("a.py", "").write("b.c", "").case("1", "", "");
    for (solution, settings) in [
        (
            "a.py",
            format!("languages.python.locate = ['-c', 'open({trace:?}, \"w\")']"),
        ),
        (
            "b.c",
            format!("languages.c.build = [{tool:?}, '{{source}}', '{{program}}']"),
        ),
        (
            "b.c",
            format!("judge = 'own'\njudges.own.languages.c.flags = ['-wrapper', {tool:?}]"),
        ),
    ] {
        project.write("cases/problem.toml", &settings);
        project.run(&format!("settings {solution}")).exits(0).says("as written");
        assert!(!trace.exists(), "{settings}");
        project.run(solution);
        std::fs::remove_file(&trace).expect("a run does start it");
    }
}
