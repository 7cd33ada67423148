//! A Python tool is forked from one interpreter, and each run behaves as a fresh start does.

use std::fs;

use rustix::process::{Pid, Signal, kill_process};

use crate::support::*;

/// Behind `env`, the harness does not know that the command is Python's.
const FRESH_STARTS: &str = "languages.python.run = 'env python3 -B {source}'";
const IS_FORKED: &str = "b'ready' in open('/proc/%d/cmdline' % __import__('os').getppid(), 'rb').read()";

fn project() -> Option<Project> {
    if lacks("python3") {
        return None;
    }
    let project = Project::echoing();
    for name in ["1", "2", "3"] {
        project.case(name, &format!("{name}\n"), "");
    }
    Some(project)
}

/// The report with all that the checker printed, and without the lines that have a time.
fn checked(project: &Project) -> String {
    let report = project.run("main.echo --checker check.py --jobs 1 --verbose").stdout;
    let lines = report.lines().filter(|line| !line.contains(" ms"));
    let verdicts = project.verdicts("main.echo --checker check.py --jobs 1");
    format!("{verdicts:?}\n{}", Vec::from_iter(lines).join("\n"))
}

#[test]
fn a_forked_checker_gives_the_results_of_a_fresh_one() {
    let Some(project) = project() else { return };
    let scripts = [
        "import sys\nprint(__name__, __file__, sys.argv[0], sys.path[0], len(sys.argv), open(sys.argv[1]).read())",
        "import sys\nprint(sys.stdin.read(), sys.stdin.seekable(), sys.stdout.line_buffering, sys.stdout.encoding)",
        "import os\nprint(sorted(os.listdir('/proc/self/fd')), os.getpgrp() == os.getpid(), os.environ.get('PYTHONPATH'))",
        "import resource as r\nprint([r.getrlimit(it) for it in (r.RLIMIT_STACK, r.RLIMIT_FSIZE, r.RLIMIT_CORE)])",
        "import signal\nprint([signal.getsignal(it) for it in (signal.SIGINT, signal.SIGPIPE, signal.SIGCHLD)])",
        "import math, sys\nprint(hasattr(math, 'mark'), hasattr(sys, 'mark'))\nmath.mark = sys.mark = 1",
        "import pickle\nclass A: pass\nprint(type(pickle.loads(pickle.dumps(A()))))",
        "print('no', end='')\nexit(1)",
        "import sys\nsys.exit('a message')",
        "import sys\nsys.exit(True)",
        "raise SystemExit(256 + 2)",
        "raise SystemExit(2 ** 64)",
        "print(sorted(globals()))",
        "import os\nprint('lost')\nos._exit(2)",
        "import os\nos.kill(os.getpid(), 11)",
        "def f(): 1 / 0\nprint('before')\nf()",
        "try: [][0]\nexcept IndexError as e: raise ValueError('x') from e",
        "import sys\nsys.excepthook = lambda *_: print('hook')\nassert False",
        "print(1 is 1)",
        "import atexit\natexit.register(print, 'at exit')",
        "import threading, time\nthreading.Thread(target=lambda: (time.sleep(0.05), print('late'))).start()",
        "import queue, sys\nsys.modules['threading'].Timer(0.05, print, ['late']).start()",
        "file = open(1, 'w', closefd=False)\nfile.write('never closed')",
        "file = open(1, 'w', closefd=False)\ndef f(): file.write('in a cycle')\nf()",
        "file = open(1, 'w', closefd=False)\nfile.write('before an exit')\nexit(2)",
        "file = open(1, 'w', closefd=False)\nfile.write('before a crash')\n1 / 0",
        "import math\nmath.file = open(1, 'w', closefd=False)\nmath.file.write('in a preloaded module')",
        "def depth():\n try: return depth() + 1\n except RecursionError: return 0\nprint(depth() > 990)",
        "import io, sys\nsys.stdout = io.TextIOWrapper(sys.stdout.buffer)\nprint('replaced')",
        "import sys\nprint('closed')\nsys.stdout.close()",
        "class A:\n def __del__(self): print('finalized')\na = A()",
        "import subprocess\nsubprocess.Popen(['sleep', '20'])",
        "import os\nopen('own', 'w')\nopen(os.path.dirname(__file__) + '/outside', 'w')",
        "import own\nown.runs += 1\nprint(own.runs)",
    ];
    project.write("own.py", "runs = 0");
    for script in scripts {
        project
            .write("check.py", script)
            .write("cases/problem.toml", FRESH_STARTS);
        let fresh = checked(&project);
        project.write("cases/problem.toml", "");
        assert_eq!(checked(&project), fresh, "{script}");
    }
}

#[test]
fn tools_are_forked_and_a_solution_is_not() {
    let Some(project) = project() else { return };
    for interpreter in ["python3", "pypy3"].into_iter().filter(|name| !lacks(name)) {
        let start = format!("#!/usr/bin/env {interpreter}\n");
        let tool = format!("{start}assert {IS_FORKED}\n");
        project.write("main.py", format!("{start}assert not {IS_FORKED}\nprint(input())"));
        project.write("gen.py", format!("{tool}import random\nprint(random.getrandbits(60))"));
        project.write("ref.py", format!("{tool}print(input())"));
        project.write(
            "check.py",
            format!("{tool}import sys\nexit(len({{open(it).read() for it in sys.argv[2:]}}) - 1)"),
        );
        project
            .run("stress main.py -g gen.py -r ref.py --checker check.py --runs 12 -j 2")
            .exits(0)
            .says("no failure in 12 runs")
            .says("12 different inputs");
    }
}

#[test]
fn a_file_of_the_users_wins_over_a_preloaded_module() {
    let Some(project) = project() else { return };
    project.write("heapq.py", "name = 'mine'");
    project.write("check.py", "import heapq\nprint(heapq.name)");
    assert_eq!(checked(&project).matches("mine").count(), 3);
}

#[test]
fn a_forked_run_is_held_to_its_limits_and_the_next_one_is_not_blamed() {
    let Some(project) = project() else { return };
    let script = "import sys, time\nif open(sys.argv[1]).read() == '2\\n':\n while time.process_time() < 20: pass";
    let report = project
        .write("check.py", script)
        .json("main.echo --checker check.py --jobs 1");
    let verdicts = [0, 1, 2].map(|index| report["cases"][index]["verdict"].as_str().unwrap());
    assert_eq!(verdicts, ["AC", "JE", "AC"]);
    assert!(report["cases"][1]["message"].as_str().unwrap().contains("CPU time"));
}

#[test]
fn neither_a_run_nor_its_interpreter_outlives_a_killed_harness_or_helper() {
    for kills_helper in [false, true] {
        let Some(project) = project() else { return };
        let [ids, late] = ["ids", "late"].map(|name| project.path(name));
        let script = format!(
            "import os, time\nhelper = open('/proc/%d/stat' % os.getppid()).read().split()[3]\n\
             with open({ids:?}, 'w') as file: print(os.getpid(), os.getppid(), helper, file=file)\ntime.sleep(20)\nopen({late:?}, 'w')"
        );
        project.write("check.py", script);
        let config = format!("writable = ['..']\n{}", project.read("../config/config.toml"));
        project.write("../config/config.toml", config);
        let harness = Background::start(project.command("main.echo --checker check.py --only 1"));
        eventually(|| fs::read_to_string(&ids).is_ok_and(|text| text.ends_with('\n')));
        let pids: Vec<i32> = project
            .read("ids")
            .split_whitespace()
            .map(|it| it.parse().unwrap())
            .collect();
        let victim = if kills_helper {
            Pid::from_raw(pids[2]).unwrap()
        } else {
            Pid::from_child(&harness.child)
        };
        kill_process(victim, Signal::KILL).unwrap();
        eventually(|| !pids.iter().any(|&pid| crate::lifetime::is_alive(pid)));
        assert!(!late.exists(), "the run ended by itself");
    }
}

#[test]
fn a_watched_tool_is_read_again_after_a_save() {
    let Some(project) = project() else { return };
    project.write("check.py", "print('first'); exit(1)");
    let harness = Background::start(project.command("main.echo --checker check.py --only 1 --watch"));
    harness.until("first");
    project.write("check.py", "print('second'); exit(1)");
    harness.until("second");
}
