//! `harness stress`

use crate::support::*;

/// Each reads all the numbers of the input into `v`, or the seed into `seed`.
pub fn program(body: &str) -> String {
    format!(
        "#![allow(unused)] fn main() {{
            let seed: u64 = std::env::args().nth(1).map_or(0, |seed| seed.parse().unwrap_or(0));
            let text = std::io::read_to_string(std::io::stdin()).unwrap();
            let v: Vec<usize> = text.split_whitespace().map(|it| it.parse().unwrap()).collect();
            {body}
        }}"
    )
}

fn sums() -> Project {
    let project = Project::new();
    project.write("cases/problem.toml", "generator = '../gen.rs'\nreference = '../ref.rs'");
    project.write(
        "gen.rs",
        program(r#"println!("200"); for i in 0..200 { print!("{} ", if seed >= 5 { i } else { seed }); }"#),
    );
    project.write("ref.rs", program(r#"println!("{}", v[1..].iter().sum::<usize>());"#));
    project.write(
        "main.rs",
        program(r#"println!("{}", v[1..].iter().filter(|&&it| it != 77).sum::<usize>());"#),
    );
    project
}

const SHAPE: &str = "--shape 'n = 1..200; a[n] = 0..999'";

#[test]
fn the_lowest_failing_seed_is_shrunk_and_saved() {
    let project = sums();
    project.run("stress --runs 4").exits(0).says("no failure in 4 runs");
    for _ in 0..2 {
        project.run(&format!("stress -j 4 {SHAPE}")).exits(1).says("seed 5");
        assert_eq!(project.files("cases").len(), 3);
    }
    assert_eq!(
        [project.read("cases/stress-5.in"), project.read("cases/stress-5.out")],
        ["1\n77\n", "77\n"]
    );
    assert_eq!(project.verdicts(""), ["stress-5 WA"]);
}

#[test]
fn without_a_shape_or_a_validator_only_an_input_of_the_generator_is_saved() {
    let project = sums();
    project.write(
        "gen.rs",
        program(r#"println!("{}", ["2 77 1000", "3 77 1 2000", "1 5", "2 77 1"][seed as usize % 4]);"#),
    );
    project.run("stress").exits(1).says("a --shape or a --validator");
    assert_eq!(project.files("cases"), ["problem.toml", "stress-1.in", "stress-1.out"]);
    // How many seeds are tried depends on the machine's speed.
    let failing = ["2 77 1000\n", "3 77 1 2000\n", "2 77 1\n"];
    assert!(failing.contains(&project.read("cases/stress-1.in").as_str()));
}

#[test]
fn a_validator_bounds_the_shrinking() {
    let project = sums();
    project.write(
        "valid.rs",
        program("assert!(v[0] >= 3 && v.len() == v[0] + 1); std::process::exit(42);"),
    );
    project.run("stress --seed 9 --validator valid.rs").exits(1);
    assert_eq!(project.files("cases"), ["problem.toml", "stress-9.in", "stress-9.out"]);
    assert!(project.read("cases/stress-9.in").starts_with("3\n"));
}

#[test]
fn the_tools_faults_are_not_the_solutions() {
    let project = sums();
    project
        .write("bad.rs", program("panic!(\"oops\");"))
        .write("broken.rs", "nonsense");
    for (flags, cause) in [
        ("--generator bad.rs", "the generator bad.rs failed on seed 1"),
        ("--reference bad.rs", "on seed 1, the reference bad.rs failed"),
        (
            "--validator bad.rs",
            "the validator rejects the generator's input for seed 5",
        ),
        ("--checker bad.rs", "JE seed 1"),
        ("--reference broken.rs", "the reference broken.rs did not build"),
    ] {
        project.run(&format!("stress {flags}")).exits(2).says(cause);
    }
    assert_eq!(project.files("cases"), ["problem.toml", "stress-1-reference.in"]);
    project.run("stress broken.rs").exits(1).says("CE");
    project
        .write("same.rs", program("println!(\"1 1\");"))
        .run("stress --generator same.rs --runs 10")
        .exits(0)
        .says("the same input");
    Project::echoing().run("stress").exits(2).says("needs a generator");
}

#[test]
fn a_formula_without_the_corner_exception_shrinks_to_one_query() {
    let project = Project::new();
    let read = |name| std::fs::read_to_string(format!("{ROOT}/solution/methods/{name}")).unwrap();
    project
        .write("board.rs", read("board.rs"))
        .write("main.rs", read("formula.rs").replace("[0, 7, 56, 63]", "[64; 4]"));
    project
        .run("stress --shape 'tests until end; from to = [a-h][1-8]' --reference ROOT/solution/methods/bfs.rs")
        .exits(1)
        .says("expected 4, got 2");
    let smallest = project
        .files("cases")
        .into_iter()
        .rfind(|name| name.ends_with(".in"))
        .unwrap();
    let query = project.read(&format!("cases/{smallest}"));
    assert!(
        query.len() == 6 && ["a1", "a8", "h1", "h8"].iter().any(|corner| query.contains(corner)),
        "{query}"
    );
}

/// Trees of 12 vertices. The reference reads zeros past the end of its input, as C would.
fn trees() -> Project {
    let project = Project::new();
    let degrees = "let at = |i: usize| v.get(i).copied().unwrap_or(0);
        let mut degrees = [0; 99];
        for i in 1..2 * at(0) - 1 { degrees[at(i)] += 1; }
        let most = *degrees.iter().max().unwrap();";
    project
        .write("cases/problem.toml", "generator = '../gen.rs'\nreference = '../ref.rs'")
        .write(
            "gen.rs",
            program(
                r#"println!("12");
                for i in 2..=12 { println!("{} {i}", 1 + (seed * 7919 + i * i * 31) % 101 % (i - 1)); }"#,
            ),
        )
        .write("ref.rs", program(&format!(r#"{degrees} println!("{{most}}");"#)))
        .write(
            "main.rs",
            program(&format!(r#"{degrees} println!("{{}}", most.min(2));"#)),
        );
    project
}

#[test]
fn a_tree_shrinks_to_a_tree_whatever_the_reference_lets_through() {
    let project = trees();
    project
        .run("stress --shape 'n = 2..12; tree n'")
        .exits(1)
        .says("expected 3, got 2");
    let tree = project.read("cases/stress-1.in");
    let stars = ["4\n1 2\n1 3\n1 4\n", "4\n1 2\n2 3\n2 4\n"];
    assert!(stars.contains(&&*tree), "{tree}");
    assert_eq!(project.verdicts("ref.rs"), ["stress-1 AC"]);
}

#[test]
fn no_shrink_saves_the_input_as_it_is() {
    let project = sums();
    project.run("stress --no-shrink").exits(1).omits("hrunk");
    assert_eq!(project.files("cases"), ["problem.toml", "stress-5.in", "stress-5.out"]);
    assert!(project.read("cases/stress-5.in").starts_with("200\n0 1 2 "));
}

#[test]
fn the_seed_takes_its_place_among_the_generators_arguments() {
    let project = Project::echoing();
    let generator = r#"fn main() { println!("{}", std::env::args().skip(1).collect::<Vec<_>>().join("|")); }"#;
    project
        .write("gen.rs", generator)
        .write("ref.rs", r#"fn main() { println!("other"); }"#)
        .write(
            "cases/problem.toml",
            "generator = '../gen.rs'\nreference = '../ref.rs'\ngenerator-args = 'from file'",
        );
    for (seed, flag, expected) in [
        (1, "", "from|file|1\n"),
        (2, r#"--generator-args "-n 'a b'""#, "-n|a b|2\n"),
        (3, "--generator-args '--seed={seed} 9'", "--seed=3|9\n"),
        (4, "--generator-args ''", "4\n"),
    ] {
        project.run(&format!("stress --seed {seed} {flag}")).exits(1);
        assert_eq!(project.read(&format!("cases/stress-{seed}.in")), expected);
    }
    project.run("stress --generator-args '{sede}'").exits(2).says("{seed}");
}

#[test]
fn with_a_validator_values_are_lowered() {
    let project = sums();
    project
        .write("valid.rs", program("assert!(v[0] >= 1 && v.len() == v[0] + 1);"))
        .write(
            "main.rs",
            program(r#"println!("{}", v[1..].iter().filter(|&&it| it < 41).sum::<usize>());"#),
        )
        .write("gen.rs", program(r#"println!("3\n{} 700 5", 900 + seed);"#));
    project.run("stress --validator valid.rs").exits(1);
    assert_eq!(project.read("cases/stress-1.in"), "1\n41\n");
}

#[test]
fn with_a_validator_rows_are_removed_together_with_their_count() {
    let project = sums();
    project.write(
        "valid.rs",
        program("assert!(v.len() == v[0] + 1 && text.lines().count() == v.len());"),
    );
    project.write(
        "gen.rs",
        program(r#"println!("100"); for i in 0..100 { println!("{i}"); }"#),
    );
    project.run("stress --validator valid.rs").exits(1);
    assert_eq!(project.read("cases/stress-1.in"), "1\n77\n");
}

#[test]
fn a_packages_validator_gets_its_arguments() {
    let project = sums();
    // The helper takes the first argument for a seed.
    let validator = program("assert!(v[0] >= seed as usize && v.len() == v[0] + 1); std::process::exit(42);");
    project
        .write("package/problem.yaml", "name: Sums\n")
        .write("package/data/testdata.yaml", "input_validator_flags: '4'\n")
        .write("package/data/secret/1.in", "1\n1\n")
        .write("package/data/secret/1.ans", "1\n")
        .write("package/input_validators/valid.rs", validator);
    project
        .run("stress main.rs --cases package --generator gen.rs --reference ref.rs")
        .exits(1)
        .says("valid.rs");
    let saved = project
        .files("package")
        .into_iter()
        .find(|name| name.ends_with("stress-5.in"));
    let input = project.read(&format!("package/{}", saved.unwrap()));
    assert_eq!(input, "4\n0 0 77 0\n");
}

#[test]
fn the_solution_and_the_reference_use_the_named_files() {
    let project = sums();
    let solution = |filter: &str| {
        format!(
            r#"fn main() {{
                let text = std::fs::read_to_string("sum.in").unwrap();
                let values = text.split_whitespace().skip(1).map(|it| it.parse::<u32>().unwrap());
                std::fs::write("sum.out", format!("{{}}\n", values{filter}.sum::<u32>())).unwrap();
            }}"#
        )
    };
    project
        .write("ref.rs", solution(""))
        .write("main.rs", solution(".filter(|&it| it != 77)"));
    project
        .run(&format!("stress --input-file sum.in --output-file sum.out {SHAPE}"))
        .exits(1);
    assert_eq!(project.read("cases/stress-5.in"), "1\n77\n");
    assert_eq!(project.read("cases/stress-5.out"), "77\n");
}

#[test]
fn stress_gives_the_notes_of_run() {
    let project = sums();
    project.write("main.rs", program(r#"print!("{}", v[1..].iter().sum::<usize>());"#));
    project.run("stress --runs 3").exits(0).says("lacks the last newline");
}

/// The interactor says the greatest of its values, and wants to hear it back.
#[test]
fn in_an_interaction_the_reference_has_its_own_time_limit() {
    let project = sums();
    let interactor = r#"fn main() {
        let args: Vec<String> = std::env::args().collect();
        let text = std::fs::read_to_string(&args[1]).unwrap();
        let most = text.split_whitespace().skip(1).map(|it| it.parse::<u32>().unwrap()).max().unwrap();
        println!("{most}");
        let mut reply = String::new();
        std::io::stdin().read_line(&mut reply).unwrap();
        std::fs::write(&args[2], "a log").unwrap();
        std::process::exit(if reply.trim() == most.to_string() { 0 } else { 1 });
    }"#;
    let player = |body: &str| {
        format!(
            r#"fn main() {{
                let mut line = String::new();
                std::io::stdin().read_line(&mut line).unwrap();
                let heard: u32 = line.trim().parse().unwrap();
                println!("{{}}", {{ {body} }});
            }}"#
        )
    };
    // Longer than the solution may wait under its limit.
    let slow = "std::thread::sleep(std::time::Duration::from_secs(3)); heard";
    project
        .write("interactor.rs", interactor)
        .write("ref.rs", player("heard"))
        .write("slow.rs", player(slow))
        .write("main.rs", player("heard.min(198)"));

    let flags = "--interactor interactor.rs --time-limit 200ms";
    project
        .run(&format!("stress {flags} --reference slow.rs --runs 1"))
        .exits(0)
        .says("no checker has read");
    project
        .run(&format!("stress slow.rs {flags} --runs 1 --no-shrink"))
        .exits(1)
        .says("TLE");
    project
        .run(&format!("stress ref.rs {flags} --reference main.rs"))
        .exits(2)
        .says("on seed 5, the reference main.rs failed");
    project.run(&format!("stress {flags} {SHAPE}")).exits(1).says("WA");
    assert_eq!(project.read("cases/stress-5.in"), "1\n199\n");
}

#[cfg(unix)]
#[test]
fn an_interrupt_during_shrinking_saves_the_best_so_far() {
    use std::os::unix::process::ExitStatusExt;

    use rustix::process::{Pid, Signal, kill_process};

    let project = sums().writable();
    let mark = project.path("waiting");
    project.write(
        "ref.rs",
        program(&format!(
            r#"if v[0] < 50 {{
                std::fs::write({mark:?}, "").unwrap();
                std::thread::sleep(std::time::Duration::from_secs(30));
            }}
            println!("{{}}", v[1..].iter().sum::<usize>());"#
        )),
    );
    let mut harness = Background::start(project.command(&format!("stress {SHAPE}")));
    eventually(|| mark.exists());
    kill_process(Pid::from_child(&harness.child), Signal::INT).unwrap();
    harness.until("before the interrupt");
    assert_eq!(harness.status().signal(), Some(Signal::INT.as_raw()));
    assert!(project.read("cases/stress-5.in").starts_with("50\n"));
    assert!(project.has_no_scratch());
}
