//! `harness --watch`

use std::fs::{self, File};
use std::io::Write;
use std::time::SystemTime;

use crate::support::*;

#[test]
fn every_kind_of_change_is_judged_again() {
    let project = Project::new();
    project
        .write("main.rs", "mod n; fn main() { println!(\"{}\", n::N); }")
        .write("n.rs", "pub const N: u8 = 1;")
        .case("1", "", "1");
    let watcher = Background::start(project.command("--watch"));
    let wait_for = |text| drop((watcher.until(text), watcher.until("watching")));
    wait_for("1 of 1 passed");
    fs::rename(
        project.write("n.rs.tmp", "pub const N: u8 = 2;").path("n.rs.tmp"),
        project.path("n.rs"),
    )
    .unwrap();
    wait_for("expected 1, got 2");
    project.case("sub/2", "", "2");
    wait_for("1 of 2 passed");
    project.write("cases/problem.toml", "nonsense = 1");
    wait_for("unknown field");
    project.write("cases/problem.toml", "").write("n.rs", "nonsense");
    wait_for("did not build");
    fs::remove_file(project.path("main.rs")).unwrap();
    wait_for("no solution here");
    project.write("main.rs", CAT);
    wait_for("0 of 2 passed");
}

#[test]
fn an_outdated_run_is_dropped() {
    let project = Project::acting().writable();
    project.case("1", &format!("mark {}; sleep", project.path("pid").display()), "1");
    let watcher = Background::start(project.command("--watch --time-limit 60"));
    eventually(|| project.path("pid").exists());
    project.write("cases/1.in", "say 1");
    assert!(watcher.until("passed").contains("1 of 1 passed"));
}

#[test]
fn a_script_is_judged_again_when_its_import_appears() {
    if !lacks("python3") {
        let project = Project::new();
        let watcher = Background::start(
            project
                .write("main.py", "import later")
                .case("1", "", "")
                .command("--watch"),
        );
        watcher.until("watching");
        project.write("later.py", "");
        watcher.until("1 of 1 passed");
    }
}

#[test]
fn a_change_that_keeps_size_and_date_is_noticed() {
    let project = Project::new();
    project.write("main.rs", "fn main() { println!(\"1\"); }");
    project.case("1", "", "1");
    let overwrite = |name: &str, content: &str| {
        let mut file = File::options().write(true).open(project.path(name)).unwrap();
        let date = file.metadata().unwrap().modified().unwrap();
        file.write_all(content.as_bytes()).unwrap();
        file.set_modified(date).unwrap();
    };
    let watcher = Background::start(project.command("--watch"));
    watcher.until("watching");
    overwrite("cases/1.out", "2");
    watcher.until("expected 2, got 1");
    watcher.until("watching");
    overwrite("main.rs", "fn main() { println!(\"3\"); }");
    watcher.until("expected 2, got 3");
}

#[test]
fn it_stays_with_a_nested_problem_whose_cases_are_deleted() {
    let project = Project::echoing_in_rust();
    project.case("outer", "1\n", "1\n").write("inner/main.rs", CAT);
    project
        .write("inner/cases/1.in", "1\n")
        .write("inner/cases/1.out", "2\n");
    let mut command = project.command("--watch");
    command.current_dir(project.path("inner"));
    let watcher = Background::start(command);
    watcher.until("watching");
    fs::rename(project.path("inner/cases"), project.path("inner/gone")).unwrap();
    assert!(watcher.until("watching").contains("no cases in cases"));
    fs::rename(project.path("inner/gone"), project.path("inner/cases")).unwrap();
    assert!(watcher.until("passed").contains("0 of 1 passed"));
}

#[cfg(target_os = "linux")]
mod keys {
    use std::process::Stdio;

    use super::*;

    const CLEAR: &str = "\x1b[2J";

    /// Watches in a terminal, and afterwards says how that ended and whether the terminal is as before.
    fn watch(project: &Project) -> Background {
        let script = format!(
            "before=$(stty -g)
             sh -c 'echo $$ >../pid; exec \"$0\" --watch --time-limit 60 --color never' '{HARNESS}'
             status=$?
             [ \"$(stty -g)\" = \"$before\" ] && terminal=restored
             echo \"ended with $status, $terminal\""
        );
        let mut command = project.shell("script", &["-qec", &script, "/dev/null"]);
        command
            .env("TERM", "xterm")
            .env("SHELL", "/bin/sh")
            .stdin(Stdio::piped());
        // As over SSH, a copy then goes to the terminal.
        command.env("SSH_TTY", "/dev/tty");
        Background::start(command)
    }

    fn press(watcher: &mut Background, key: &str) {
        let keyboard = watcher.child.stdin.as_mut().unwrap();
        keyboard.write_all(key.as_bytes()).unwrap();
    }

    #[test]
    fn each_does_what_the_last_line_says() {
        if lacks("script") {
            return;
        }
        let project = Project::echoing_in_rust();
        project.case("1", "1\n", "2\n");
        let mut watcher = watch(&project);
        watcher.until("r run again  d debug on  c copy  s submit  q quit");
        press(&mut watcher, "r");
        assert!(watcher.until("debug on").contains(CLEAR));
        press(&mut watcher, "d");
        let report = watcher.until("debug off");
        assert!(
            report.contains("debug build") && report.contains("--debug --only 1"),
            "{report}"
        );
        press(&mut watcher, "d");
        assert!(!watcher.until("debug on").contains("debug build"));
        press(&mut watcher, "c");
        assert!(watcher.until("q quit").contains("nothing was copied"));
        project.write("main.rs", "fn main() { println!(\"2\"); }");
        // Only the first run after a copy keeps the screen.
        assert!(!watcher.until("1 of 1 passed").contains(CLEAR));
        watcher.until("q quit");
        project.case("2", "1\n", "2\n");
        assert!(watcher.until("2 of 2 passed").contains(CLEAR));
        watcher.until("q quit");
        press(&mut watcher, "c");
        assert!(watcher.until("q quit").contains("\x1b]52;c;Zm4gbWFpbigp"));
        press(&mut watcher, "q");
        watcher.until("ended with 0, restored");
    }

    #[test]
    fn the_terminal_is_restored_however_a_run_is_ended() {
        if lacks("script") {
            return;
        }
        for (how, status) in [("q", 0), ("\x03", 130), ("-TERM", 143), ("-HUP", 129)] {
            let project = Project::acting().writable();
            let mark = project.path("../running");
            project.case("1", &format!("mark {}; sleep", mark.display()), "1");
            let mut watcher = watch(&project);
            eventually(|| mark.exists());
            if how.starts_with('-') {
                Output::of(&mut project.shell("sh", &["-c", &format!("kill {how} $(cat ../pid)")])).exits(0);
            } else {
                press(&mut watcher, how);
            }
            watcher.until(&format!("ended with {status}, restored"));
        }
    }
}

#[test]
fn with_no_problem_named_it_follows_the_source_that_was_saved_last() {
    let project = Project::echoing();
    fs::remove_file(project.path("main.echo")).unwrap();
    let create = |name: &str| {
        project
            .write(format!("{name}.cases/of-{name}.in"), "1")
            .write(format!("{name}.cases/of-{name}.out"), "1")
            .write(format!("{name}.echo"), "");
    };
    create("a");
    let earlier = SystemTime::now() - std::time::Duration::from_secs(9);
    File::create(project.path("a.echo"))
        .unwrap()
        .set_modified(earlier)
        .unwrap();
    create("e");
    let following = Background::start(project.command("--watch"));
    let staying = Background::start(project.command("e --watch"));
    assert!(following.until("watching").contains("of-e"));
    staying.until("watching");
    project.write("a.echo", "changed");
    following.until("of-a");
    create("f");
    following.until("of-f");
    project.write("e.cases/of-e.out", "2");
    assert!(!staying.until("0 of 1 passed").contains("of-a"));
}
