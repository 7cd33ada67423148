use super::*;

/// Accepts an output that is its first argument after the three usual ones.
const VALIDATOR: &str = r#"
#include <stdio.h>
#include <string.h>
int main(int count, char **args) {
    char word[99] = "";
    return scanf("%98s", word) == 1 && count > 4 && !strcmp(word, args[4]) ? 42 : 43;
}"#;

#[test]
fn only_sample_and_secret_are_cases_and_they_keep_their_names() {
    let project = kattis("");
    project
        .kattis_test("sample/1", "1", "1")
        .kattis_test("secret/a/1", "2", "2");
    project
        .kattis_test("invalid_input/1", "1", "2")
        .kattis_test("invalid_output/1", "1", "2");
    project
        .write("p/data/sample/1.out", "what the statement shows")
        .write("p/generators/x.in", "");
    assert_eq!(
        project.verdicts("--cases p"),
        ["data/sample/1 AC", "data/secret/a/1 AC"]
    );
    assert_eq!(project.verdicts("--cases p/data"), ["sample/1 AC", "secret/a/1 AC"]);
    assert_eq!(project.verdicts("--cases p/data/secret/a"), ["1 AC"]);
    project.run("--cases p").exits(0).omits("warning").omits("note");
    project
        .run_in("p/data/sample", "../../../main.echo")
        .exits(0)
        .says("secret/a/1");
}

#[test]
fn the_users_own_cases_are_judged_beside_the_packages() {
    let project = kattis("");
    project.kattis_test("secret/1", "1", "1");
    project.write("p/cases/mine.in", "1").write("p/cases/mine.out", "2");
    project.run_in("p", "../main.echo").exits(1).says("1 of 2 passed");
    project
        .write("p/data/stress-1.in", "1")
        .write("p/data/stress-1.out", "2");
    assert_eq!(project.verdicts("--cases p/data"), ["secret/1 AC", "stress-1 WA"]);
}

#[test]
fn the_time_limit_comes_from_the_first_file_that_has_one() {
    let project = Project::echoing();
    project.write("p/problem.yaml", "").kattis_test("secret/1", "", "");
    project
        .run("--cases p")
        .says("no time limit, so 2 s is used")
        .says("2 GiB");
    project.run("--cases p --time-limit 3").omits("no time limit");
    project.write("p/domjudge-problem.ini", "name = 'x'\ntimelimit = '70' ; seconds\n");
    project.run("--cases p").says("· 70 s ·").omits("no time limit");
    project
        .write("p/.timelimit", "3.5\n")
        .run("--cases p")
        .says("· 3.5 s ·");
    project.write("p/problem.yaml", "limits: {time_limit: '4', memory: 100, output: 3}");
    project.run("--cases p").says("· 4 s · 100 MiB · output 3 MiB");
}

#[test]
fn flags_and_a_settings_file_inside_beat_it_and_one_outside_does_not() {
    let project = kattis("");
    project.kattis_test("secret/1", "1.01", "1");
    project.write("cases/problem.toml", "time-limit = 9\ntolerance = 0.1");
    project.run("--cases p").exits(1).says("· 5 s ·");
    project.run("settings --cases p").says("package   5s");
    project.write("p/problem.toml", "time-limit = 7\ntolerance = 0.1");
    project.run("--cases p").exits(0).says("· 7 s ·");
    project
        .run("--cases p --time-limit 8 --match lines")
        .exits(1)
        .says("· 8 s ·");
}

#[test]
fn the_default_validator_has_all_of_its_flags() {
    for (flags, output, answer, verdict) in [
        ("", "yes  1", "YES\n1\n", "AC"),
        ("", "1.0", "1", "WA"),
        ("case_sensitive", "yes", "YES", "WA"),
        ("space_change_sensitive", "a  b\n", "A b\n", "PE"),
        ("space_change_sensitive float_tolerance 0.1", "1.01 b\n", "1 B\n", "AC"),
        ("float_tolerance 1e-2", "1001", "1000", "AC"),
        ("float_absolute_tolerance 1e-2", "1000.5", "1000", "WA"),
        ("float_relative_tolerance 1e-2", "0.001", "0", "WA"),
        (
            "float_relative_tolerance 1e-2 float_absolute_tolerance 1",
            "0.5 1009",
            "0 1000",
            "AC",
        ),
    ] {
        let project = kattis(&format!("validator_flags: {flags}"));
        project.kattis_test("secret/1", output, answer);
        assert_eq!(project.verdict("--cases p"), verdict, "{flags}: {output:?}");
    }
}

#[test]
fn a_group_or_a_test_may_have_its_own_flags() {
    let project = kattis(MODERN);
    for name in [
        "sample/1",
        "secret/loose/1",
        "secret/loose/2",
        "secret/loose/deep/1",
        "secret/plain/1",
    ] {
        project.kattis_test(name, "1.01", "1");
    }
    project.write(
        "p/data/secret/loose/test_group.yaml",
        "output_validator_args: [float_tolerance, 0.1]",
    );
    project.write("p/data/secret/loose/2.yaml", "output_validator_args: []");
    project.write(
        "p/data/sample/testdata.yaml",
        "output_validator_flags: float_tolerance 0.1",
    );
    assert_eq!(
        project.verdicts("--cases p/data"),
        [
            "sample/1 AC",
            "secret/loose/1 AC",
            "secret/loose/2 WA",
            "secret/loose/deep/1 AC",
            "secret/plain/1 WA"
        ]
    );
    project.run("--cases p --tolerance 1e-9").says("0 of 5 passed");
}

#[test]
fn its_own_validator_gets_each_groups_arguments() {
    let project = kattis("validation: custom");
    project.write("p/output_validators/check.c", VALIDATOR);
    project.write("p/data/testdata.yaml", "output_validator_flags: a");
    project.write("p/data/secret/b/testdata.yaml", "output_validator_flags: b");
    project
        .kattis_test("secret/1", "a", "")
        .kattis_test("secret/b/1", "a", "")
        .kattis_test("secret/b/2", "b", "");
    assert_eq!(project.verdicts("--cases p/data/secret"), ["1 AC", "b/1 WA", "b/2 AC"]);
    project.run("--cases p").says("p/output_validators/check.c");
    project
        .write("p/problem.yaml", "validation: default")
        .run("--cases p")
        .exits(2)
        .says("has no flag");
}

#[test]
fn a_validator_may_be_a_folder_of_sources_and_nothing_is_written_there() {
    let project = kattis(&format!("{MODERN}constants: {{no: 43}}"));
    project.write(
        "p/output_validator/main.c",
        "#include \"rule.h\"\nint main(void) { return rule(); }",
    );
    project.write("p/output_validator/rule.h", "int rule(void);");
    project.write(
        "p/output_validator/rule.c",
        "#include <stdio.h>\nint rule(void) { return getchar() == 'y' ? 42 : {{no}}; }",
    );
    project
        .kattis_test("secret/1", "y", "")
        .kattis_test("secret/2", "n", "");
    let before = project.files("p");
    assert_eq!(project.verdicts("--cases p/data/secret"), ["1 AC", "2 WA"]);
    assert_eq!(project.files("p"), before);
}

#[test]
#[cfg(unix)]
fn a_validator_may_have_build_and_run_scripts() {
    let project = kattis("validation: custom\nvalidator_flags: a");
    project.write("p/output_validators/v/check.c", VALIDATOR);
    project.write("p/output_validators/v/build", "#!/bin/sh\ncc check.c -o check\n");
    project.write(
        "p/output_validators/v/run",
        "#!/bin/sh\nexec \"$(dirname \"$0\")/check\" \"$@\"\n",
    );
    project
        .kattis_test("secret/1", "a", "")
        .kattis_test("secret/2", "b", "");
    let before = project.files("p");
    assert_eq!(project.verdicts("--cases p/data/secret"), ["1 AC", "2 WA"]);
    assert_eq!(project.files("p"), before);
}

#[test]
fn an_interactive_validator_talks_with_the_solution() {
    let project = kattis(&format!("{MODERN}type: interactive"));
    project.write(
        "p/output_validator/talk.c",
        "#include <stdio.h>\nint main(void) { puts(\"7\"); fflush(stdout); return getchar() == '7' ? 42 : 43; }",
    );
    project.write(
        "once.c",
        "#include <stdio.h>\nint main(void) { putchar(getchar()); return 0; }",
    );
    project.write("p/data/secret/1.in", "");
    project
        .run("once.c --cases p")
        .exits(0)
        .says("interactor p/output_validator/talk.c");
}

#[test]
fn a_multi_pass_validator_gets_as_many_passes_as_the_package_allows() {
    let project = kattis(&format!("{MODERN}type: multi-pass"));
    project.write(
        "p/output_validator/count_down.c",
        r#"
        #include <stdio.h>
        int main(int count, char **args) {
            char path[4096];
            int left;
            if (scanf("%d", &left) != 1 || left == 0) return 43;
            if (left == 1) return 42;
            snprintf(path, sizeof path, "%snextpass.in", args[3]);
            fprintf(fopen(path, "w"), "%d\n", left == 9 ? 0 : left - 1);
            return 42;
        }"#,
    );
    project
        .kattis_test("secret/2", "2", "")
        .kattis_test("secret/3", "3", "")
        .kattis_test("secret/9", "9", "");
    assert_eq!(project.verdicts("--cases p/data/secret"), ["2 AC", "3 JE", "9 WA"]);
    project.write(
        "p/problem.yaml",
        format!("{MODERN}type: multi-pass\nlimits: {{validation_passes: 3}}"),
    );
    assert_eq!(project.verdicts("--cases p/data/secret"), ["2 AC", "3 AC", "9 WA"]);
}

#[test]
fn the_input_validator_serves_stress() {
    let project = kattis("");
    project.kattis_test("secret/1", "1", "1");
    project.write("p/input_validators/grammar.ctd", "INT(1, 9)");
    project.write(
        "p/input_validators/valid.c",
        "int main(int count, char **args) { return count > 1 && *args[1] == 'y' ? 42 : 43; }",
    );
    project.write("gen.c", "#include <stdio.h>\nint main(void) { puts(\"1\"); return 0; }");
    project.write("silent.c", "int main(void) { return 0; }");
    let line = "stress silent.c --cases p --generator gen.c --reference main.echo --runs 2";
    project.run(line).exits(2).says("valid.c");
    project.write(
        "p/data/secret/testdata.yaml",
        "input_validator_flags: {name: valid, flags: y}",
    );
    project.run(line).exits(1);
    project
        .run("silent.c --cases p --only stress-1")
        .exits(1)
        .says("0 of 1 passed");
}

#[test]
fn only_the_folders_of_the_format_are_closed_to_the_users_cases() {
    let project = kattis("");
    project.kattis_test("secret/1", "1", "1");
    for folder in [
        "attachments",
        "generated",
        "solved",
        "data/valid_output",
        "data/valid_mine",
    ] {
        project
            .write(format!("p/{folder}/1.in"), "1")
            .write(format!("p/{folder}/1.ans"), "2");
    }
    assert_eq!(
        project.verdicts("--cases p"),
        [
            "data/secret/1 AC",
            "data/valid_mine/1 WA",
            "generated/1 WA",
            "solved/1 WA"
        ]
    );
}

#[test]
fn an_added_case_is_judged_even_if_a_test_elsewhere_has_its_name() {
    for (folder, test) in [("p", "data/secret/1"), ("p/data", "secret/1")] {
        let project = kattis("");
        project.kattis_test("secret/1", "1", "1").write("answer", "other");
        project
            .pipe(&format!("add --cases {folder} --output answer"), "2")
            .exits(0);
        assert_eq!(
            project.verdicts(&format!("--cases {folder}")),
            ["1 WA", &format!("{test} AC")]
        );
        assert_eq!(project.verdicts("--cases p/data/secret"), ["1 AC"]);
    }
}

#[test]
fn the_users_own_settings_cannot_loosen_it() {
    let project = kattis("");
    project.kattis_test("secret/1", "1.01", "1");
    project.write(
        "../config/config.toml",
        format!("tolerance = 0.1\n{}", project.read("../config/config.toml")),
    );
    assert_eq!(project.verdict("--cases p"), "WA");
}

#[test]
fn answers_that_were_just_made_are_not_called_missing() {
    let project = kattis("");
    project.write("p/data/secret/1.in", "1");
    project.run("--cases p").says("not generated");
    project
        .run("add --missing --answer-with main.echo --cases p")
        .exits(0)
        .omits("not generated");
    project.run("--cases p").exits(0);
}

#[test]
fn a_case_that_was_added_to_another_of_its_folders_is_counted() {
    let project = kattis("");
    project.kattis_test("secret/1", "1", "1");
    for name in ["p/top", "p/data/deep"] {
        project
            .write(format!("{name}.in"), name)
            .write(format!("{name}.out"), name);
    }
    assert_eq!(
        project.verdicts("--cases p"),
        ["data/deep AC", "data/secret/1 AC", "top AC"]
    );
    project.run_in("p", "../main.echo").says("3 of 3 passed");
    project.run("--cases p/data").exits(0).omits("not judged");
}

#[test]
fn cases_right_in_the_folder_that_is_named_are_judged() {
    let project = Project::echoing();
    project.write("pack/problem.yaml", "name: Flat\n");
    project.write("pack/data/1.in", "1\n").write("pack/data/1.ans", "2\n");
    assert_eq!(project.verdicts("--cases pack/data"), ["1 WA"]);
}

#[test]
fn metadata_leaves_out_no_case_in_silence() {
    let project = Project::echoing();
    project
        .write("cases/data/sample/1.in", "1")
        .write("cases/data/sample/1.ans", "1")
        .case("mine/edge", "1", "2");
    project
        .write("cases/problem.yaml", "")
        .run("")
        .exits(1)
        .says("secret has no tests");
}

#[test]
fn what_it_asks_and_is_not_done_gets_a_note() {
    let project = kattis("languages: c\nlimits:\n  code: 1");
    project
        .kattis_test("secret/1", "1", "1")
        .write("p/domjudge-problem.ini", "special_compare = 'float'")
        .write("p/include/cpp/grader.h", "");
    project
        .run("--cases p")
        .exits(0)
        .says("p/include is not used")
        .says("`code`")
        .says("`languages`")
        .says("`special_compare`");
    project
        .case("1", "1", "1")
        .write("cases/problem.json", "{}")
        .run("")
        .exits(0)
        .says("TPS");
}

#[test]
fn its_output_limit_is_8_mib_and_counts_stderr_since_2025() {
    for (version, verdict) in [("", "AC"), (MODERN, "OLE")] {
        let project = kattis(version);
        project.kattis_test("secret/1", "log-lines 1500000; say 1\n", "1");
        assert_eq!(project.verdict("ACTOR --cases p"), verdict);
    }
}

#[test]
fn a_referee_that_hangs_is_the_judges_error() {
    for (kind, input) in [("custom", "\nsleep"), ("custom interactive", "read\nbrief; sleep")] {
        let project = kattis(&format!("validation: {kind}\nlimits:\n  validation_time: 0.1"));
        project
            .kattis_test("secret/1", input, "")
            .write("p/output_validators/validate.ctd.template", "");
        project.write("p/output_validators/actor.rs", std::fs::read(ACTOR).unwrap());
        assert_eq!(project.verdict("ACTOR --cases p --time-limit 100ms"), "JE");
    }
}

#[test]
fn no_case_among_the_tests_is_passed_over_in_silence() {
    for (files, status) in [
        (&["input2.txt", "output2.txt"][..], 1),
        (&["2.in.gz", "2.ans.gz"], 0),
        (&["2.ans"], 0),
    ] {
        let project = kattis("");
        project
            .kattis_test("secret/1", "1", "1")
            .write("p/data/manual/raw.in", "");
        for name in files {
            project.write(format!("p/data/secret/{name}"), name);
        }
        for output in [project.run_in("p", "../main.echo"), project.run("--cases p")] {
            output.exits(status).says(if status == 0 { "not judged" } else { "WA" });
        }
    }
}

#[test]
fn a_failure_without_the_files_that_the_judge_adds_is_no_verdict() {
    let project = kattis("");
    project
        .kattis_test("secret/1", "1", "2")
        .write("p/include/java/Grader.java", "");
    project.run("--cases p").exits(1);
    project.write("p/include/default/grader.txt", "");
    project
        .write("main.echo", "open grader.txt")
        .write("p/submissions/wrong_answer/a.echo", "open grader.txt");
    project.run("--cases p").exits(2);
    assert_eq!(
        project.run("compare --cases p --format json").exits(2).json()[0]["as_expected"],
        false
    );
}
