//! What makes a conversation faster changes no verdict: ending it at a deadlock, and keeping it on one core.

use crate::support::*;

const DEADLOCK: &str = "both waiting for input";

/// Its interactor answers each line until one is `done`.
fn project() -> Option<Project> {
    if lacks("python3") {
        return None;
    }
    let project = Project::new();
    project
        .write("cases/1.in", "1\n")
        .write("cases/problem.toml", "interactor = '../talk.py'\ntime-limit = 10");
    project.write("talk.py", "while input() != 'done': print('!', flush=True)");
    Some(project)
}

#[test]
fn a_missing_flush_is_reported_without_waiting_for_the_limit() {
    let Some(project) = project() else { return };
    let python = "import sys\ndef main(): print('?'); sys.stdin.readline()\n";
    let solutions = [
        ("python3", "a.py", format!("{python}main()")),
        (
            "python3",
            "b.py",
            format!("{python}import threading\nthread = threading.Thread(target=main)\nthread.start()\nthread.join()"),
        ),
        (
            "gcc",
            "c.c",
            "#include <stdio.h>\nint main() { puts(\"?\"); getchar(); }".into(),
        ),
        (
            "javac",
            "Main.java",
            "public class Main { public static void main(String[] args) throws Exception {
                new java.io.PrintWriter(System.out).println(1); System.in.read(); } }"
                .into(),
        ),
    ];
    for (tool, file, code) in solutions {
        if !lacks(tool) {
            project
                .write(file, code)
                .run(file)
                .exits(1)
                .says("TLE")
                .says(DEADLOCK)
                .says("flush");
        }
    }
}

#[test]
fn a_program_that_a_timer_will_wake_is_not_in_a_deadlock() {
    let Some(project) = project() else { return };
    let timers = [
        "threading.Timer(0.7, flush).start()",
        "threading.Thread(target=lambda: (time.sleep(0.7), flush())).start()",
        "threading.Thread(target=lambda: (select.select([], [], [], 0.7), flush())).start()",
        "signal.signal(signal.SIGALRM, lambda *_: flush()); signal.alarm(1)",
        "os.popen('sleep 0.7').read(); flush()",
    ];
    for timer in timers {
        let code = format!(
            "import os, select, signal, sys, threading, time\nflush = sys.stdout.flush\n\
             print('?')\n{timer}\nsys.stdin.readline()\nprint('done')"
        );
        project.write("a.py", code).run("a.py").exits(0);
    }
    let code = r#"#include <signal.h>
        #include <time.h>
        #include <unistd.h>
        void finish(int signal) { _exit(write(1, "done\n", 5) != 5); }
        int main() {
            timer_t timer;
            struct sigevent event = { .sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR1 };
            struct itimerspec once = { .it_value.tv_sec = 1 };
            signal(SIGUSR1, finish);
            timer_create(CLOCK_MONOTONIC, &event, &timer);
            timer_settime(timer, 0, &once, 0);
            return read(0, &once, 1);
        }"#;
    let lists_timers = std::path::Path::new("/proc/self/timers").exists();
    if lists_timers && !lacks("gcc") {
        project.write("a.c", code).run("a.c").exits(0);
    }
}

#[test]
fn a_solution_is_on_one_core_only_during_a_rapid_exchange_and_with_one_thread() {
    let Some(project) = project() else { return };
    let cores = std::thread::available_parallelism().unwrap().get();
    if is_skipped_for("a second core", cores < 2) {
        return;
    }
    let code = "import os, threading, time
cores = lambda: os.sched_getaffinity(0)
at_start = cores()
assert len(at_start) > 1
while len(cores()) > 1:
    print('?', flush=True)
    input()
while cores() != at_start:
    time.sleep(0.01)
threading.Thread(target=time.sleep, args=[20], daemon=True).start()
time.sleep(0.1)
for _ in range(20000):
    print('?', flush=True)
    input()
    assert cores() == at_start
print('done')";
    project.write("a.py", code).run("a.py").exits(0);
}
