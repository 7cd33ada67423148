//! The project's own solutions and cases.

use std::fs;
use std::process::Command;

use sha2::{Digest, Sha256};

use crate::support::*;

fn stored(name: &str) -> String {
    fs::read_to_string(format!("{ROOT}/cases/{name}")).unwrap()
}

#[test]
fn the_answers_agree_with_independent_facts() {
    let answers = stored("all-pairs.out");
    // That of UVaTestData/v4out/439.out in the GitHub repository morris821028/UVa.
    let digest: String = Sha256::digest(&answers)
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect();
    assert_eq!(
        digest,
        "774e8a469afcb8ea43e1dd7a8474faa8c22ccfb04df22e5f28f904e31e8bae4c"
    );
    let counts: Vec<usize> = (0..7)
        .map(|moves| answers.matches(&format!("takes {moves}")).count())
        .collect();
    assert_eq!(counts, [64, 336, 1080, 1536, 900, 176, 4]);
    for name in ["sample", "corners", "same-square", "longest-routes"] {
        assert!(
            stored(&format!("{name}.out"))
                .lines()
                .all(|line| answers.contains(line)),
            "{name}"
        );
    }
}

#[test]
fn every_method_does_as_expected() {
    let project = Project::new();
    Output::of(project.command("").current_dir(ROOT))
        .exits(0)
        .says("solution/main.rs · 1 s · 32 MiB");
    let reports = project
        .run("compare ROOT/solution/methods --cases ROOT/cases --format json")
        .exits(0)
        .json();
    let reports = reports.as_array().unwrap();
    let slow: Vec<_> = reports.iter().filter(|report| report["verdict"] != "AC").collect();
    assert_eq!((reports.len(), slow.len()), (6, 1));
    let cases = slow[0]["cases"].as_array().unwrap();
    let verdict = |name: &str| &cases.iter().find(|case| case["name"] == name).unwrap()["verdict"];
    assert_eq!([verdict("sample"), verdict("all-pairs")], ["AC", "TLE"]);
    Output::of(project.command("stress --runs 20").current_dir(ROOT))
        .exits(0)
        .omits("warning");
}

#[test]
fn the_submissions_take_untidy_input_and_refuse_nonsense() {
    let project = Project::new();
    let first = "To get from e2 to e4 takes 2 knight moves.\n";
    for (compiler, source) in [("rustc", "main.rs"), ("rustc", "methods/bfs.rs"), ("gcc", "main.c")] {
        if lacks(compiler) {
            continue;
        }
        let program = project.path(format!("program{}", std::env::consts::EXE_SUFFIX));
        Output::of(
            Command::new(compiler)
                .arg(format!("{ROOT}/solution/{source}"))
                .arg("-o")
                .arg(&program),
        )
        .exits(0)
        .omits("warning");
        let run = |input: &[u8]| {
            Output::of(Command::new(&program).stdin(fs::File::open(project.write("in", input).path("in")).unwrap()))
        };
        let answers = |output: Output| output.stdout.replace('\r', "");
        for input in [
            "e2 e4\r\n",
            "\n\n \te2 \t e4 \n\n",
            "e2e4\n",
            "E2 E4",
            "\u{feff}e2 e4\n",
            "e2 e4\r\n\x1a",
            "e2 e4\x1a\n",
        ] {
            assert_eq!(answers(run(input.as_bytes()).exits(0)), first, "{source} {input:?}");
        }
        for bad in [
            &b"i9 a1"[..],
            b"a1",
            b"a1\nb2",
            b"a0 a1",
            b"a1 b2 c3",
            b"a1 b22",
            b"\xFF",
            b"a1 \0",
        ] {
            assert_eq!(
                answers(run(&[b"e2 e4\n\n", bad].concat()).exits(1).says("line 3")),
                first,
                "{source} {bad:?}"
            );
        }
        // What follows a Ctrl-Z is not dropped.
        assert_eq!(answers(run(b"e2 e4\x1a\ne2 e4\n").exits(0)), first.repeat(2));
        assert_eq!(answers(run(b"").exits(0)), "");
        assert_eq!(
            answers(run(stored("all-pairs.in").as_bytes()).exits(0)),
            stored("all-pairs.out")
        );
    }
}
