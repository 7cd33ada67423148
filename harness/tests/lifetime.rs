//! Nothing outlives its case or the harness, and what happens to the harness blames no solution.

use std::fs;
use std::io::Write;
use std::os::unix::process::ExitStatusExt;

use rustix::process::{Pid, Signal, kill_process};

use crate::support::*;

/// The id that a `mark` step has written.
fn marked(project: &Project, name: &str) -> i32 {
    let read = || fs::read_to_string(project.path(name)).ok()?.parse().ok();
    eventually(|| read().is_some());
    read().unwrap()
}

pub fn is_alive(pid: i32) -> bool {
    fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| !stat.contains(") Z"))
}

/// Even dying takes a core.
fn is_being_killed(pid: i32) -> bool {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).unwrap_or_default();
    status.contains("ShdPnd:\t0000000000000100")
}

fn send(harness: &Background, signal: Signal) {
    kill_process(Pid::from_child(&harness.child), signal).unwrap();
}

#[test]
fn a_child_that_holds_stdout_is_ended_with_its_parent() {
    for kind in ["orphan", "escapee"] {
        let project = Project::acting().writable();
        let mark = project.path("pid").display().to_string();
        project.expect(
            "",
            &[(&format!("{kind} mark {mark}, sleep; await {mark}; say 1"), "AC", "")],
        );
        assert!(!is_alive(marked(&project, "pid")), "{kind}");
    }
}

#[test]
fn a_signal_leaves_no_process_and_no_file() {
    for signal in [Signal::INT, Signal::TERM, Signal::KILL] {
        let project = Project::acting().writable();
        let [child, parent] = ["child", "parent"].map(|name| project.path(name).display().to_string());
        project.case(
            "1",
            &format!("mark litter; escapee mark {child}, sleep; mark {parent}; sleep"),
            "",
        );
        let mut harness = Background::start(project.command("--time-limit 20"));
        let pids = ["child", "parent"].map(|name| marked(&project, name));
        send(&harness, signal);
        assert_eq!(harness.status().signal(), Some(signal.as_raw()));
        let is_tidy = || project.has_no_scratch() && !pids.into_iter().any(is_alive);
        // After SIGKILL the helper tidies up alone, a moment later.
        if signal == Signal::KILL {
            eventually(is_tidy)
        } else {
            assert!(is_tidy())
        }
    }
}

#[test]
fn suspending_the_harness_causes_no_tle() {
    let project = Project::acting().writable();
    let text = "line\n".repeat(100_000);
    let [started, go, late] = ["started", "go", "late"].map(|name| project.path(name).display().to_string());
    // It sleeps past its backstop of 2 s, but only while the harness is suspended.
    let script = format!("mark {started}; await {go}; sleep 2500; mark {late}; echo");
    project.case("1", &format!("{script}\n{text}"), &text);
    let mut harness = Background::start(project.command("--time-limit 500ms"));
    marked(&project, "started");
    send(&harness, Signal::STOP);
    project.write("go", "");
    marked(&project, "late");
    send(&harness, Signal::CONT);
    assert_eq!(harness.status().code(), Some(0));
}

/// The solution runs `script` at idle priority, on a core that is busy until the second result is dropped.
fn on_a_busy_core(script: &str) -> (Project, Background) {
    let project = Project::new().writable();
    let core = fs::read_to_string("/proc/self/stat")
        .unwrap()
        .split(' ')
        .nth(38)
        .unwrap()
        .to_owned();
    let run = format!("taskset -c {core} chrt --idle 0 sh {{source}} {{here}}");
    project
        .write(
            "cases/problem.toml",
            format!("[languages.sh]\nextensions = ['sh']\nrun = '{run}'"),
        )
        .case("1", "", "1");
    let work = "i=0; while [ $i -lt 9000000 ]; do i=$((i+1)); done";
    project.write("main.sh", format!("{script}\n{work}"));
    let mut hog = std::process::Command::new("taskset");
    hog.args([
        "-c",
        &core,
        "sh",
        "-c",
        "i=0; while [ $i -lt 30000000 ]; do i=$((i+1)); done",
    ]);
    (project, Background::start(hog))
}

#[test]
fn a_program_that_is_starved_twice_gets_no_verdict() {
    if lacks("taskset") || lacks("chrt") {
        return;
    }
    let (project, _hog) = on_a_busy_core("");
    let output = project.run("--time-limit 200ms").exits(2);
    output.says("the machine is too busy").omits("TLE");
}

#[test]
fn a_starved_program_is_run_again() {
    if lacks("taskset") || lacks("chrt") {
        return;
    }
    let (project, hog) = on_a_busy_core("[ -e $1/ran ] && exec echo 1\nprintf $$ >$1/ran");
    let mut harness = Background::start(project.command("--time-limit 500ms"));
    let first_attempt = marked(&project, "cases/ran");
    eventually(|| !is_alive(first_attempt) || is_being_killed(first_attempt));
    drop(hog);
    harness.until("1 of 1 passed");
    assert_eq!(harness.status().code(), Some(0));
}

#[test]
fn a_build_that_is_killed_leaves_no_compiler_and_no_program() {
    let project = Project::with_own_cache();
    let build = r#"['sh', '-c', 'echo "echo half" >$1; echo $$ | tr -d "\n" >pid; sleep $(cat pause); cp $0 $1', '{source}', '{program}']"#;
    project.write(
        "cases/problem.toml",
        format!("[languages.sh]\nextensions = ['sh']\nbuild = {build}\nrun = 'sh {{program}}'"),
    );
    project
        .write("main.sh", "echo whole")
        .write("pause", "30")
        .case("1", "", "whole");
    let harness = Background::start(project.command(""));
    let compiler = marked(&project, "pid");
    drop(harness);
    eventually(|| !is_alive(compiler) && project.has_no_scratch());
    project.write("pause", "0").run("").exits(0);
    assert!(!project.files("../cache").iter().any(|name| name.ends_with("solution")));
}

#[test]
fn an_interrupted_add_saves_nothing() {
    let project = Project::acting().writable();
    project.write(
        "input",
        format!("say half; mark {}; sleep", project.path("pid").display()),
    );
    let mut harness = Background::start(project.command("add --input input --answer-with ACTOR --time-limit 20"));
    marked(&project, "pid");
    send(&harness, Signal::INT);
    assert!(!harness.status().success());
    assert_eq!(project.files("cases"), ["problem.toml"]);
}

#[test]
fn a_closed_pipe_is_quiet_and_a_full_disk_is_not() {
    let project = Project::acting();
    project.case("1", "say 1", "1");
    for line in ["", "--format json", "compare ACTOR -p .", "completions bash"] {
        let writer = std::io::pipe().unwrap().1;
        eventually(|| (&writer).write(b"\n").is_err());
        let closed = Output::of(project.command(line).stdout(writer));
        assert_eq!((closed.status, &*closed.stderr), (Some(141), ""), "{line}");
        Output::of(project.command(line).stdout(fs::File::create("/dev/full").unwrap()))
            .exits(2)
            .says("No space left");
    }
    Output::of(project.command("").env("TMPDIR", project.path("absent")))
        .exits(2)
        .says("cannot write in");
}

/// 12 MB of output, which a correct solution prints or writes to `a.out`. Each runtime ignores a failed write.
const LARGE_OUTPUTS: [(&str, &str, &str, &str); 3] = [
    ("node", "main.js", "console.log('1234567\\n'.repeat(1500000))", ""),
    (
        "gcc",
        "main.c",
        r#"#include <stdio.h>
        int main(void) { freopen("a.out", "w", stdout); for (int i = 0; i < 1500000; i++) puts("1234567"); }"#,
        "--output-file a.out",
    ),
    (
        "go",
        "main.go",
        r#"package main
        import ("os"; "strings")
        func main() { os.WriteFile("a.out", []byte(strings.Repeat("1234567\n", 1500000)), 0600) }"#,
        "--output-file a.out",
    ),
];

#[test]
fn a_full_temporary_folder_gives_no_verdict_and_no_answer() {
    if lacks_small_disks() {
        return;
    }
    for (tool, source, code, flags) in LARGE_OUTPUTS {
        if lacks(tool) {
            continue;
        }
        let project = Project::new();
        project
            .write(source, code)
            .case("1", "", &"1234567\n".repeat(1_500_000));
        project.run(flags).exits(0);
        project
            .run_on_disk("size=8m", flags)
            .exits(2)
            .says("is full")
            .omits("WA");
        // There is room for one output, so the cases must take turns.
        project.case("2", "2", &project.read("cases/1.out"));
        project.run_on_disk("size=20m", &format!("{flags} -j 2")).exits(0);

        project.write("cases/3.in", "3");
        let add = format!("add --missing --answer-with {source} {flags}");
        project.run_on_disk("size=8m", &add).exits(2);
        assert!(!project.path("cases/3.out").exists());
        if !flags.is_empty() {
            let exec = format!("exec --case 1 {flags}");
            project.run_on_disk("size=8m", &exec).exits(125).says("is full");
        }
    }
}

#[test]
fn a_full_disk_leaves_nothing_that_blocks_the_next_stub_or_problem() {
    if lacks_small_disks() {
        return;
    }
    let project = Project::new();
    project.write("small/file", "");
    // One page of free space holds the first file, but not the second.
    for (line, free_pages) in [("stub checker", 0), ("stub checker", 1), ("new b", 0), ("new b", 1)] {
        let script = format!(
            "mount -t tmpfs -o nr_blocks=4 none small && cd small && mkdir cases && \
             head -c $(($(getconf PAGESIZE) * (4 - {free_pages}))) /dev/zero >filler && \
             ! '{HARNESS}' {line} && rm filler && '{HARNESS}' {line}"
        );
        Output::of(&mut project.shell("unshare", &["-rm", "sh", "-c", &script]))
            .exits(0)
            .says("No space left");
    }
}

#[test]
fn a_full_cache_is_no_compile_error() {
    if lacks_small_disks() || lacks("gcc") {
        return;
    }
    let project = in_c("char table[12000000] = {1};\nint main(void) { return table[getchar() + 2]; }");
    project.case("1", "", "").write("../small/file", "").run("").exits(0);
    let script = format!("mount -t tmpfs -o size=8m none ../small && HARNESS_CACHE_DIR=../small exec '{HARNESS}'");
    Output::of(&mut project.shell("unshare", &["-rm", "sh", "-c", &script]))
        .exits(2)
        .says("is full");
}

#[test]
fn a_full_temporary_folder_decides_nothing_for_a_checker_or_a_crash() {
    if lacks_small_disks() {
        return;
    }
    let project = Project::acting();
    // Without its next pass, which would fail, the case passes.
    let checker = "#!/bin/sh\ngrep -q again \"$1\" && exit 43\n\
        head -c 12000000 /dev/zero >log && echo 'say again' >\"$3/nextpass.in\"\nexit 42";
    make_executable(&project.write("check", checker).path("check"));
    project.case("1", "say 1\n", "1\n");
    let flags = "--checker check --protocol kattis";
    project.run(flags).exits(1);
    project.run_on_disk("size=8m", flags).exits(2).says("is full");

    project.case("1", "flood-file 12; say 1\n", "1\n").run("").exits(0);
    project.run_on_disk("size=8m", "").exits(2).says("is full");
    let many_files: String = (0..20).map(|name| format!("save {name} 1; ")).collect();
    project.case("1", &format!("{many_files}say 1\n"), "1\n");
    project.run_on_disk("nr_inodes=10", "").exits(2).says("No space left");

    // A solution that writes no file needs next to no room.
    project.case("1", "say 1\n", "1\n");
    project.run_on_disk("size=64k", "").exits(0);
}

#[test]
fn a_write_that_the_shells_limit_refuses_gives_no_verdict() {
    for (tool, source, code, flags) in LARGE_OUTPUTS {
        if !lacks(tool) {
            let project = Project::new();
            project
                .write(source, code)
                .case("1", "", &"1234567\n".repeat(1_500_000));
            project.run(flags).exits(0);
            project.run_under_ulimit("-f 4000", flags).exits(2).says("(ulimit -f)");
        }
    }
}

/// A small disk is a tmpfs in a mount namespace of the test's own, which some systems do not allow.
fn lacks_small_disks() -> bool {
    let project = Project::new();
    let mut mount = project.shell("unshare", &["-rm", "mount", "-t", "tmpfs", "none", "../tmp"]);
    let is_allowed = mount.output().is_ok_and(|it| it.status.success());
    if !is_allowed {
        // This is no failure even in CI, since a container may forbid it.
        let _ = writeln!(std::io::stderr(), "skipped a test of a full disk: `unshare -rm` failed");
    }
    !is_allowed
}

#[test]
fn a_helpers_flag_removes_nothing() {
    let project = Project::new();
    project.write("mine/notes.txt", "precious");
    project.run("--helper-launcher mine").exits(2);
    project.run("--helper-launcher").exits(2);
    assert_eq!(project.read("mine/notes.txt"), "precious");
}

#[test]
fn what_a_killed_harness_staged_is_swept_by_the_next() {
    let project = Project::acting().writable();
    project.write(
        "cases/open.in",
        format!("mark {}; sleep\n", project.path("pid").display()),
    );
    let harness = Background::start(project.command("add --missing --answer-with ACTOR --time-limit 20"));
    marked(&project, "pid");
    let is_staged = || {
        let mut entries = fs::read_dir(project.path("cases")).unwrap().flatten();
        entries.any(|entry| entry.file_name().to_string_lossy().starts_with(".harness-"))
    };
    drop(harness);
    assert!(is_staged());
    project.write("other", "say 2\n");
    project.run_beside_others("add second --input other --answer-with ACTOR");
    assert!(!is_staged());
}

impl Project {
    /// `run` would object to the scratch folders of the others.
    fn run_beside_others(&self, line: &str) {
        Output::of(&mut self.command(line)).exits(0);
    }

    /// Its temporary folder is a tmpfs with these mount options. The solution must have been built before.
    fn run_on_disk(&self, options: &str, line: &str) -> Output {
        let script = format!("mount -t tmpfs -o {options} none \"$TMPDIR\" && exec '{HARNESS}' {line}");
        Output::of(&mut self.shell("unshare", &["-rm", "sh", "-c", &script]))
    }

    /// Under a hard limit, or with `-S` a soft one. The solution must have been built before.
    fn run_under_ulimit(&self, limit: &str, line: &str) -> Output {
        let script = format!("ulimit {limit} && exec '{HARNESS}' {line}");
        Output::of(&mut self.shell("bash", &["-c", &script]))
    }
}

/// A problem whose solution is C, with `burn(ms)`, which uses CPU time until it has used that much.
fn in_c(code: &str) -> Project {
    let project = Project::new();
    let prelude = "#include <pthread.h>\n#include <signal.h>\n#include <stdio.h>\n#include <stdlib.h>\n\
        #include <string.h>\n#include <sys/wait.h>\n#include <time.h>\n#include <unistd.h>\n\
        static void burn(int ms) { while (clock() < ms * (CLOCKS_PER_SEC / 1000)) {} }\n";
    project.write("main.c", format!("{prelude}{code}"));
    project
}

#[test]
fn a_near_miss_is_run_once_more() {
    let project = in_c(
        r#"int main(void) {
            char path[999];
            int first, later;
            if (scanf("%998s %d %d", path, &first, &later) != 3) return 1;
            FILE *runs = fopen(path, "a");
            int is_first = ftell(runs) == 0;
            fputc('x', runs);
            fclose(runs);
            burn(is_first ? first : later);
            puts("1");
        }"#,
    )
    .writable();
    let input = |name: &str, times: &str| format!("{} {times}", project.path(name).display());
    project.expect(
        "--time-limit 1",
        &[
            (&input("lucky", "1030 0"), "AC", ""),
            (&input("unlucky", "1030 1030"), "TLE", "CPU time"),
        ],
    );
    assert_eq!(project.read("lucky"), "xx");
    assert_eq!(project.read("unlucky"), "xx");
}

#[test]
fn children_count_even_if_nobody_waits_for_them() {
    let project = in_c(
        r#"int main(void) {
            int no_wait_flag, children, each;
            if (scanf("%d %d %d", &no_wait_flag, &children, &each) != 3) return 1;
            struct sigaction action = {.sa_handler = SIG_IGN};
            if (no_wait_flag) action = (struct sigaction){.sa_handler = SIG_DFL, .sa_flags = SA_NOCLDWAIT};
            sigaction(SIGCHLD, &action, NULL);
            while (children--) {
                if (fork() == 0) { burn(each); _exit(0); }
                wait(NULL);
            }
            puts("1");
        }"#,
    );
    project.expect(
        "--time-limit 500ms",
        &[
            ("0 10 100", "TLE", "CPU time"),
            ("1 10 100", "TLE", "CPU time"),
            ("0 300 5", "TLE", "CPU time"),
            ("1 300 5", "TLE", "CPU time"),
            ("0 3 100", "AC", ""),
        ],
    );
}

#[test]
fn the_memory_of_another_threads_child_is_added() {
    let project = in_c(
        r#"static char *volatile block;
        static void touch(void) { block = malloc(40 << 20); memset(block, 1, 40 << 20); sleep(5); }
        static void *work(void *unused) {
            if (fork() == 0) { touch(); _exit(0); }
            touch();
            return unused;
        }
        int main(void) {
            pthread_t worker;
            pthread_create(&worker, NULL, work, NULL);
            pthread_join(worker, NULL);
        }"#,
    );
    project.expect("--memory-limit 64M --time-limit 5", &[("", "MLE", "")]);
}

#[test]
fn memory_is_watched_after_the_main_thread_has_left() {
    let project = in_c(
        r#"static char *volatile block;
        static void *work(void *main_thread) {
            pthread_join(*(pthread_t *)main_thread, NULL);
            block = malloc(150 << 20);
            memset(block, 1, 150 << 20);
            sleep(20);
            exit(0);
        }
        int main(void) {
            static pthread_t self, worker;
            self = pthread_self();
            pthread_create(&worker, NULL, work, &self);
            pthread_exit(NULL);
        }"#,
    );
    let report = project.case("1", "", "").json("--memory-limit 64M --time-limit 20");
    let case = &report["cases"][0];
    assert_eq!(case["verdict"], "MLE");
    assert!(case["wall_ms"].as_f64().unwrap() < 20_000.0, "it was never stopped");
}

#[test]
fn no_program_sees_the_users_locale() {
    let project = in_c(
        r#"#include <langinfo.h>
        #include <locale.h>
        int main(void) {
            setlocale(LC_ALL, "");
            printf("%.1f %s %d\n", 0.5, nl_langinfo(CODESET), getenv("LC_NUMERIC") || getenv("LANGUAGE"));
        }"#,
    );
    project.case("1", "", "0.5 UTF-8 0\n");
    let german = ["LANG", "LANGUAGE", "LC_ALL", "LC_NUMERIC"].map(|name| (name, "de_DE.UTF-8"));
    Output::of(project.command("").envs(german)).exits(0);
}

#[test]
fn a_soft_limit_of_the_shell_is_lifted_and_a_hard_one_is_named() {
    let project = Project::acting();
    for (script, limit, status) in [
        ("recurse 500000", "-s 8192", 1),
        ("reserve 1000", "-v 900000", 1),
        ("flood-file 2", "-f 1000", 2),
    ] {
        project.case("1", &format!("{script}; say 1\n"), "1\n").run("").exits(0);
        project.run_under_ulimit(&format!("-S {limit}"), "").exits(0);
        let flag = &limit[..2];
        project
            .run_under_ulimit(limit, "")
            .exits(status)
            .says(&format!("(ulimit {flag})"));
    }

    project.case("1", "spin\n", "1\n");
    project
        .run_under_ulimit("-t 1", "--time-limit 5")
        .exits(2)
        .says("ulimit -t");
    project
        .run_under_ulimit("-t 1", "--time-limit 200ms")
        .exits(1)
        .says("TLE");
}

#[test]
fn a_limit_on_files_does_not_kill_the_harness() {
    let project = Project::acting();
    project.case("1", "say 1\n", "1\n").run("").exits(0);
    // Decoding it takes a copy.
    project.write("cases/1.in", format!("say 1\r\n{}", "x".repeat(2 << 20)));
    project.run_under_ulimit("-f 1000", "").exits(2).says("(ulimit -f)");
}
