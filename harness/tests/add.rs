//! `harness add`

use crate::support::*;

#[test]
fn a_case_is_saved_clean_and_then_judged() {
    let project = Project::echoing_in_rust();
    project
        .write("in", utf16("1\r\n"))
        .write("out", "2\n")
        .run("add --input in --output out")
        .exits(0)
        .says("expected 2, got 1");
    project
        .pipe("add sub/x --answer-with main.rs", "3\r\n")
        .exits(0)
        .says("1 of 1 passed");
    project
        .write("cases/input07.txt", "")
        .pipe("add", "4\n")
        .exits(0)
        .says("add --missing");
    project
        .write("empty", "")
        .run("add none --input empty --output empty")
        .exits(0);
    let saved = ["1.in", "1.out", "sub/x.in", "sub/x.out", "8.in", "none.in"]
        .map(|name| project.read(&format!("cases/{name}")));
    assert_eq!(saved, ["1\n", "2\n", "3\n", "3\n", "4\n", ""]);
    Project::new()
        .pipe("add", "1")
        .exits(0)
        .says("saved, but was not judged");
}

#[test]
fn a_taken_name_gives_way_only_to_force_and_then_wholly() {
    let project = Project::acting();
    project
        .write("cases/in/a.txt", "old")
        .write("cases/out/a.txt", "old")
        .write("cases/b.ans", "old");
    for name in ["a", "A", "b"] {
        project.pipe(&format!("add {name}"), "say 1").exits(2).says("--force");
    }
    project.pipe("add a --force --answer-with ACTOR", "exit 1").exits(2);
    assert_eq!(
        project.files("cases"),
        ["b.ans", "in/a.txt", "out/a.txt", "problem.toml"]
    );
    project.pipe("add a --force", "say 1").exits(0);
    project
        .run("add b --force --input cases/b.ans --output cases/b.ans")
        .exits(0);
    assert_eq!(project.files("cases"), ["a.in", "b.in", "b.out", "problem.toml"]);
}

#[test]
fn mistakes_save_nothing() {
    let project = Project::new();
    for (line, stdin, cause) in [
        ("add", "", "stdin is empty"),
        ("add ../x", "1", "cannot name a case"),
        ("add /x", "1", "cannot name a case"),
        ("add .x", "1", "cannot name a case"),
        ("add in/x", "1", "cannot name a case"),
        ("add --input absent", "", "absent"),
        ("add --output absent", "1", "absent"),
        ("add --answer-with ACTOR", "say 1; log why; exit 1", "why"),
        ("add --answer-with ACTOR --time-limit 100ms", "say 1; spin", "CPU time"),
        ("add --answer-with ACTOR --output-limit 1K", "flood", "printed over"),
    ] {
        project.pipe(line, stdin).exits(2).says(cause);
        assert!(
            !project.path("cases").exists() && project.files("..") == ["stdin"],
            "{line}"
        );
    }
}

#[test]
#[cfg(unix)]
fn a_link_does_not_lead_a_case_outside() {
    let project = Project::acting();
    std::os::unix::fs::symlink(
        project.write("outside/keep", "").path("outside"),
        project.path("cases/link"),
    )
    .unwrap();
    project.pipe("add link/x", "1").exits(2).says("is a link");
    assert_eq!(project.files("outside"), ["keep"]);
}

#[test]
fn missing_answers_are_filled_in_their_own_layout() {
    let project = Project::acting();
    project
        .case("kept", "say 1", "mine")
        .write("cases/a.in", "say a")
        .write("cases/01", "say b")
        .write("cases/in/c.txt", "say c")
        .write("cases/bad.in", "exit 1");
    project
        .run("add --missing --answer-with ACTOR")
        .exits(2)
        .says("on cases/bad.in");
    assert_eq!(
        ["kept.out", "a.out", "01.a", "out/c.txt"].map(|name| project.read(&format!("cases/{name}"))),
        ["mine", "a\n", "b\n", "c\n"]
    );
    assert!(!project.path("cases/bad.out").exists());
}

#[test]
#[cfg(target_os = "linux")]
fn a_terminal_is_asked_for_the_input_and_then_the_answer() {
    use std::io::Write;
    if lacks("script") {
        return;
    }
    let project = Project::acting();
    let mut command = project.in_terminal("add typed");
    command.stdin(std::process::Stdio::piped());
    let mut terminal = Background::start(command);
    for (prompt, keys) in [("Paste the input", "say 5\n\x04"), ("Paste the answer", "5\n\x04")] {
        terminal.until(prompt);
        terminal
            .child
            .stdin
            .as_mut()
            .unwrap()
            .write_all(keys.as_bytes())
            .unwrap();
    }
    terminal.until("1 of 1 passed");
    assert_eq!(
        [project.read("cases/typed.in"), project.read("cases/typed.out")],
        ["say 5\n", "5\n"]
    );
}

#[test]
#[cfg(target_os = "linux")]
fn force_spares_a_case_whose_name_differs_in_letter_case() {
    let project = Project::acting();
    project
        .case("A", "", "")
        .case("a", "", "")
        .pipe("add a --force --answer-with ACTOR", "read")
        .exits(0)
        .says("printed nothing");
    assert_eq!(
        project.files("cases"),
        ["A.in", "A.out", "a.in", "a.out", "problem.toml"]
    );
}

#[test]
fn a_missing_answer_is_named_like_its_input() {
    let project = Project::acting();
    project
        .write("cases/in1.txt", "say 1")
        .write("cases/ans1.txt", "1")
        .write("cases/in2.txt", "say 2")
        .write("cases/in/a.in", "say a")
        .write("cases/out/a.in", "a")
        .write("cases/in/b.in", "say b");
    assert_eq!(project.verdicts(""), ["1 AC", "2 NA", "a AC", "b NA"]);
    project.run("add --missing --answer-with ACTOR").exits(0);
    assert_eq!(project.read("cases/out2.txt"), "2\n");
    assert_eq!(project.read("cases/out/b.out"), "b\n");
    assert_eq!(project.verdicts(""), ["1 AC", "2 AC", "a AC", "b AC"]);
}

#[test]
fn force_leaves_no_old_answer_in_any_spelling() {
    let project = Project::acting();
    project.case("a", "old", "old").write("cases/a.ok", "old");
    project.pipe("add a --force", "say 1").exits(0);
    assert_eq!(project.files("cases"), ["a.in", "problem.toml"]);
}

#[test]
fn a_dash_is_stdin_and_piped_text_is_saved_as_it_is() {
    let project = Project::new();
    let text = "Sample Input\n1\u{a0}\u{2212}2\nSample Output\n-1";
    project.write("file", "3\n");
    project.pipe("add a --input - --output file", text).exits(0);
    project.pipe("add b --input file --output -", text).exits(0);
    project.pipe("add c --output -", text).exits(2).says("cannot hold both");
    assert_eq!(project.files("cases"), ["a.in", "a.out", "b.in", "b.out"]);
    assert_eq!(project.read("cases/a.in"), text);
    assert_eq!(project.read("cases/b.out"), text);
}

#[test]
fn missing_answers_of_cases_elsewhere_are_saved_beside_them() {
    let project = Project::echoing_in_rust();
    project.write("test/1.in", "1\n");
    project.run("add --missing --answer-with main.rs").exits(0);
    assert_eq!(project.files(""), ["main.rs", "test/1.in", "test/1.out"]);
    assert!(!project.path("cases").exists());
}

#[cfg(target_os = "linux")]
mod at_the_keyboard {
    use std::io::Write;
    use std::process::Stdio;

    use crate::support::*;

    fn start(project: &Project, line: &str) -> Background {
        let mut command = project.in_terminal(line);
        command.stdin(Stdio::piped());
        let terminal = Background::start(command);
        terminal.until("Paste the input");
        terminal
    }

    /// Types `text`, and then Ctrl-D.
    fn paste(terminal: &mut Background, text: &str) {
        write!(terminal.child.stdin.as_mut().unwrap(), "{text}\x04").unwrap();
    }

    #[test]
    fn what_a_page_disguises_is_mended_and_named() {
        if lacks("script") {
            return;
        }
        let project = Project::acting();
        let mut terminal = start(&project, "add");
        paste(&mut terminal, "say\u{a0}\u{2212}5\n");
        let said = terminal.until("Paste the answer");
        assert!(
            said.contains("1 no-break space") && said.contains("1 minus sign"),
            "{said}"
        );
        paste(&mut terminal, "-5\x04");
        assert!(terminal.until("1 of 1 passed").contains("newline"));
        assert_eq!(project.read("cases/1.in"), "say -5\n");
        assert_eq!(project.read("cases/1.out"), "-5\n");
    }

    #[test]
    fn a_pasted_page_is_imported() {
        if lacks("script") {
            return;
        }
        let project = Project::acting();
        let mut terminal = start(&project, "add");
        paste(
            &mut terminal,
            "Time Limit: 3000MS\nInput\nA script.\nSample Input\nsay 7\nSample Output\n7\n",
        );
        terminal.until("Imported");
        assert!(terminal.status().success());
        assert_eq!(project.verdicts(""), ["sample-1 AC"]);
        assert!(project.read("cases/problem.toml").contains("time-limit = \"3s\""));
    }

    #[test]
    fn a_case_that_is_saved_meanwhile_costs_nothing() {
        if lacks("script") {
            return;
        }
        for (line, theirs, mine) in [("add", "1", "2"), ("add a", "a", "a-2")] {
            let project = Project::acting();
            let mut terminal = start(&project, line);
            project.pipe(line, "say theirs\n").exits(0);
            paste(&mut terminal, "say mine\n");
            terminal.until("Paste the answer");
            paste(&mut terminal, "mine\n");
            terminal.until("1 of 1 passed");
            assert_eq!(project.read(&format!("cases/{theirs}.in")), "say theirs\n");
            assert_eq!(project.read(&format!("cases/{mine}.in")), "say mine\n");
        }
    }
}

/// Says that it has started, waits for a sign, and prints its input. It gives up after a minute.
const GATED: &str = r#"
fn main() {
    let gate = std::path::Path::new(r"GATE");
    std::fs::write(gate.join("started"), "").unwrap();
    for _ in 0..6000 {
        if gate.join("go").exists() { break }
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    std::io::copy(&mut std::io::stdin(), &mut std::io::stdout()).unwrap();
}"#;

#[test]
fn an_answer_is_never_saved_for_an_input_that_was_replaced() {
    let project = Project::acting().writable();
    let gated = GATED.replace("GATE", project.path("").to_str().unwrap());
    project.write("gated.rs", gated).write("cases/a.in", "old\n");
    let mut filling = Background::start(project.command("add --missing --answer-with gated.rs --time-limit 60"));
    eventually(|| project.path("started").exists());
    project.write("cases/a.in", "new\n").write("go", "");
    filling.until("changed meanwhile");
    assert_eq!(filling.status().code(), Some(2));
    assert_eq!(project.files("cases"), ["a.in", "problem.toml"]);
}

#[test]
fn many_adds_at_once_each_get_a_number() {
    let project = Project::new();
    let texts = ["a", "b", "c", "d", "e", "f"];
    let start = |text: &str| {
        project.write(text, text);
        Background::start(project.command(&format!("add --input {text} --output {text}")))
    };
    for mut adding in texts.map(start) {
        assert!(adding.status().success());
    }
    let mut saved = [1, 2, 3, 4, 5, 6].map(|number| {
        let input = project.read(&format!("cases/{number}.in"));
        assert_eq!(input, project.read(&format!("cases/{number}.out")));
        input
    });
    saved.sort();
    assert_eq!(saved, texts);
}

#[test]
fn the_trusted_solution_gets_the_named_files() {
    let project = Project::new();
    project
        .write(
            "main.rs",
            r#"fn main() { std::fs::copy("a.in", "a.out").unwrap(); println!("noise"); }"#,
        )
        .write("mute.rs", "fn main() {}")
        .write("cases/problem.toml", "input-file = 'a.in'\noutput-file = 'a.out'");
    project.pipe("add --answer-with mute.rs", "1\n").exits(2).says("a.out");
    project
        .pipe("add --answer-with main.rs", "1\n")
        .exits(0)
        .says("1 of 1 passed");
    project
        .write("cases/2.in", "2\n")
        .run("add --missing --answer-with main.rs")
        .exits(0);
    assert_eq!(
        [project.read("cases/1.out"), project.read("cases/2.out")],
        ["1\n", "2\n"]
    );
}
