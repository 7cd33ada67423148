//! Samples and limits from a problem's page, through `import` and `add`.

use crate::support::*;

const CODEFORCES: &str = "\
B. Parrot
time limit per test3 seconds
memory limit per test64 megabytes
inputstandard input
outputstandard output
Input
Some lines.
Output
The same lines.
Examples
InputCopy
1\u{a0}\u{2212}2

3
OutputCopy
1 -2

3
InputCopy
4
OutputCopy
4
Note
The parrot has nothing to add.
";

const SIDE_BY_SIDE: &str = "Sample Input 1\tSample Output 1\n1\n2\n1\n2\n";

#[test]
fn a_pages_samples_and_limits_are_imported_and_pass() {
    let project = Project::echoing();
    project.write("page.txt", CODEFORCES);
    project.run("import page.txt").exits(0).says("sample-2").omits("parrot");
    assert_eq!(project.read("cases/sample-1.in"), "1 -2\n\n3\n");
    assert_eq!(project.verdicts(""), ["sample-1 AC", "sample-2 AC"]);
    project.run("").says("3 s · 64 MiB");

    let files = project.files("cases");
    project.pipe("import -", CODEFORCES).exits(0);
    assert_eq!(project.files("cases"), files);
}

#[test]
fn the_files_that_a_page_names_are_used() {
    let project = Project::new();
    let page = "INPUT FORMAT (file moo.in):\nA word.\nOUTPUT FORMAT (file moo.out):\nThe word.\n\
        SAMPLE INPUT:\nmoo\nSAMPLE OUTPUT:\nmoo\nProblem credits: Bessie\n";
    project.write(
        "main.rs",
        r#"fn main() { std::fs::copy("moo.in", "moo.out").unwrap(); }"#,
    );
    project.pipe("import -", page).exits(0).says("moo.out");
    assert_eq!(project.verdicts(""), ["sample-1 AC"]);
}

#[test]
fn nothing_is_saved_from_ambiguous_text() {
    let project = Project::new();
    let before = project.files("cases");
    let good_then_bad = format!("Time limit: 5 s\nSample Input 1\tSample Output 1\n1\n\t\n1\n{SIDE_BY_SIDE}");
    for (page, reason) in [
        (&*good_then_bad, "put a line `Sample Output`"),
        ("Sample Input\n1\nSample Output\n5\nThere is no path.\n", "harness add"),
        ("Sample Input\n1\n", "was all of it copied?"),
        ("Input\nA number.\nOutput\nIts square.\n", "no heading"),
        (
            &CODEFORCES.replace("InputCopy\n4", "Codeforces (c)\ntime limit: 1 s\nInputCopy\n4"),
            "more than one problem",
        ),
        (&CODEFORCES.repeat(5000), "1 MiB"),
    ] {
        project.write("page.txt", page);
        project.run("import page.txt").exits(2).says("page.txt").says(reason);
        assert_eq!(project.files("cases"), before);
    }
}

#[test]
fn a_pages_text_cannot_command_the_terminal() {
    let project = Project::new();
    let page = "Sample Input\n1\x1b[2J\nSample Output\n2\n";
    project.pipe("import -", page).exits(0).omits("\x1b");
}

#[test]
fn doubled_carriage_returns_add_no_blank_lines() {
    let project = Project::new();
    project.write("page.txt", CODEFORCES.replace('\n', "\r\r\n"));
    project.run("import page.txt").exits(0);
    assert_eq!(project.read("cases/sample-1.in"), "1 -2\n\n3\n");
}

#[test]
fn the_transcript_of_an_interactive_problem_is_not_a_case() {
    let project = Project::new();
    let page = CODEFORCES.replace("Some lines.", "This is an interactive problem.");
    project.pipe("import -", &page).exits(0);
    assert_eq!(project.files("cases"), ["problem.toml"]);
    assert!(project.read("cases/problem.toml").contains("time-limit = \"3s\""));
}

#[test]
fn a_page_piped_into_add_is_an_input_like_any_other() {
    let project = Project::echoing();
    project.pipe("add page", CODEFORCES);
    assert_eq!(project.read("cases/page.in"), CODEFORCES);
}

#[test]
#[cfg(target_os = "linux")]
fn a_page_is_taken_from_the_clipboard() {
    use std::process::Command;

    use rustix::process::{Pid, Signal, kill_process};

    if lacks("Xvfb") || lacks("xclip") {
        return;
    }
    let mut server = Command::new("timeout");
    server.args(["120", "Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset"]);
    let mut server = Background::start(server);
    let number = std::iter::repeat_with(|| server.until("\n")).find_map(|line| line.trim().parse::<u32>().ok());
    let display = format!(":{}", number.unwrap());

    let project = Project::new();
    project.write("copied", CODEFORCES);
    let xclip = || {
        let mut xclip = Command::new("xclip");
        xclip.args(["-display", &display, "-selection", "clipboard"]);
        xclip
    };
    let mut owner = xclip();
    owner.arg("-quiet").arg(project.path("copied"));
    let _owner = Background::start(owner);
    eventually(|| xclip().arg("-o").output().unwrap().stdout == CODEFORCES.as_bytes());
    Output::of(project.command("import --clipboard").env("DISPLAY", &display)).exits(0);
    assert_eq!(project.read("cases/sample-1.in"), "1 -2\n\n3\n");

    kill_process(Pid::from_child(&server.child), Signal::TERM).unwrap();
    server.status();
}

#[test]
fn a_saved_page_is_read_by_its_pre_blocks() {
    let project = Project::new();
    let page = "<!DOCTYPE html><title>Sample Input</title><script>if (1 < 2) {}</script><p>Time Limit: 3 sec</p>
        <h3>Sample Input 1</h3>\n  <pre>\n   \n &lt; \n</pre>\n  \
        <h3>Sample Output 1</h3><pre></pre><p>Nothing fits</p>";
    project.write("a.html", page).run("import a.html").exits(0);
    assert_eq!(project.read("cases/sample-1.in"), "   \n < \n");
    assert_eq!(project.read("cases/sample-1.out"), "");
}

#[test]
fn no_sample_is_dropped_or_extended_in_silence() {
    let html = |second: &str, answer: &str| {
        format!(
            "<html><h2>Sample Input</h2><pre>1 2</pre><h2>Sample Output</h2><pre>{answer}</pre>\
             <h2>Sample Input {second}</h2><pre>2 2</pre><h2>Sample Output {second}</h2><pre>4</pre></html>"
        )
    };
    for second in ["(2)", "2."] {
        Project::new()
            .pipe("import -", html(second, "3"))
            .exits(0)
            .says("Imported 2 cases");
    }
    for page in [
        html("Two", "3"),
        html("2", "3\n\n<b>Explanation:</b> 1+2 is 3."),
        "Sample Input\n1 2\nSample Output\n3\n\nConstraints\n1..100\n".into(),
        "Sample Input\n1 2\nSample Output\n3\n\nSubmit\nDiscuss\n".into(),
        "Sample Input 1\n1 2\nSample Output 1\n3\n1+2\n".into(),
    ] {
        let project = Project::new();
        project.pipe("import -", &page).exits(2).says("harness add");
        assert!(project.files("").is_empty(), "{page}");
    }
}

#[test]
fn a_problem_is_interactive_only_if_its_own_statement_says_so() {
    for (statement, cases) in [
        ("The task is interactive.", 0),
        ("Interaction Protocol", 0),
        (
            "Unlike the hard version, which is an interactive problem, this is easy.",
            1,
        ),
    ] {
        let page = format!("Sum\n{statement}\nSample Input\n1 2\nSample Output\n3\n");
        Project::new()
            .pipe("import -", page)
            .exits(0)
            .says(&format!("Imported {cases} case"));
    }
}
