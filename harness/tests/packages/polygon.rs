use super::*;

const CHECKER: &str = "<checker><source path='check.c'/><binary path='check.exe'/></checker>";

/// Compares first letters, with a header that only `files/` has.
fn add_checker(project: &Project) {
    project.write(
        "p/files/testlib.h",
        "#include <stdio.h>\n#define FIRST(path) fgetc(fopen(path, \"r\"))\n",
    );
    project.write(
        "p/check.c",
        "#include \"testlib.h\"\nint main(int count, char **args) { return FIRST(args[2]) != FIRST(args[3]); }",
    );
}

#[test]
fn its_limits_tests_and_checker_are_used() {
    let project = polygon("input-file='' output-file=''", "<test-count>2</test-count>", CHECKER);
    add_checker(&project);
    project.polygon_test(1, "ab", "ac").polygon_test(2, "a", "b");
    project
        .write("p/stresses/001", "")
        .write("p/files/tests/checker-tests/01", "");
    assert_eq!(project.verdicts("--cases p"), ["tests/01 AC", "tests/02 WA"]);
    assert_eq!(project.verdicts("--cases p/tests"), ["01 AC", "02 WA"]);
    project
        .run_in("p", "../main.echo")
        .says("4.5 s · 128 MiB · checker check.c")
        .omits("warning");
}

#[test]
fn another_testset_gets_a_note_and_is_not_judged() {
    let other = "</testset><testset name='extra'><input-path-pattern>extra/%02d</input-path-pattern>";
    let project = polygon("", &format!("<test-count>1</test-count>{other}"), "");
    project.polygon_test(1, "1", "1");
    for folder in ["extra", "extra-mine"] {
        project
            .write(format!("p/{folder}/01"), "1")
            .write(format!("p/{folder}/01.a"), "2");
    }
    assert_eq!(project.verdicts("--cases p"), ["extra-mine/01 WA", "tests/01 AC"]);
    project.run("--cases p").says("the testset `extra` is not judged");
}

#[test]
fn a_solution_uses_its_named_files() {
    let project = polygon(
        "input-file='a.in' output-file='a.out'",
        "<test-count>1</test-count>",
        "",
    );
    project.polygon_test(1, "1", "1");
    project.write("files.rs", "fn main() { std::fs::copy(\"a.in\", \"a.out\").unwrap(); }");
    assert_eq!(project.verdict("files.rs --cases p"), "AC");
    assert_eq!(project.verdict("--cases p"), "WA");
}

#[test]
fn what_was_not_generated_is_said_once_and_never_judged() {
    let project = polygon("", "<test-count>4</test-count>", CHECKER);
    add_checker(&project);
    project
        .run("--cases p")
        .exits(2)
        .says("4 of the package's 4 tests were not generated")
        .says("doall.sh");
    project
        .polygon_test(1, "a", "a")
        .write("p/tests/02", "a")
        .write("p/tests/03", "a");
    assert_eq!(
        project.verdicts("--cases p/tests"),
        ["01 AC", "02 NA", "03 NA", "04 NA"]
    );
    let output = project
        .run("--cases p")
        .exits(2)
        .says("and the answers to 2 more")
        .omits("warning");
    assert_eq!(output.stdout.matches("were not generated").count(), 1);
}

#[test]
fn groups_have_policies_and_dependencies() {
    let project = polygon(
        "",
        "<tests>
           <test group='0' points='0'/> <test group='1' points='5'/> <test group='1' points='15'/>
           <test group='2'/> <test group='2'/> <test group='3' points='20'/> <test group='4' points='30'/>
         </tests>
         <groups>
           <group name='1' points-policy='each-test'/>
           <group name='2' points='30' points-policy='complete-group'>
             <dependencies><dependency group='0'/></dependencies>
           </group>
           <group name='3' points-policy='complete-group'><dependencies><dependency group='1'/></dependencies></group>
           <group name='4' points-policy='complete-group'><dependencies><dependency group='3'/></dependencies></group>
         </groups>",
        "",
    );
    for number in 1..=7 {
        project.polygon_test(number, "1", "1");
    }
    project.run("--cases p").exits(0).says("score 100 of 100");
    project.polygon_test(2, "1", "2");
    assert_eq!(
        project.scores("--cases p"),
        [
            "0 AC 0/0",
            "1 WA 15/20",
            "2 AC 30/30",
            "3 SKIP 0/20",
            "4 SKIP 0/30",
            "45/100"
        ]
    );
    project.run("--cases p").exits(1).says("needs group 1");
}

#[test]
fn a_checkers_points_count_towards_the_score() {
    let tests = "<tests><test points='40'/><test points='60'/></tests>";
    let percent = "treat-points-from-checker-as-percent='true'";
    for (judging, first, expected) in [("", "40", "70/100"), (percent, "100", "58/100")] {
        let project = polygon(judging, tests, CHECKER);
        project.write(
            "p/check.c",
            r#"
            #include <stdio.h>
            int main(int count, char **args) {
                int points = 0;
                fscanf(fopen(args[2], "r"), "%d", &points);
                fprintf(stderr, "points %d\n", points);
                return 7;
            }"#,
        );
        project.polygon_test(1, first, "").polygon_test(2, "30", "");
        assert_eq!(project.verdicts("--cases p/tests"), ["01 AC", "02 WA"]);
        assert_eq!(project.scores("--cases p").last().unwrap(), expected);
    }
}

#[test]
fn each_solution_is_held_to_its_tag() {
    let solution =
        |tag: &str, name: &str| format!("<solution tag='{tag}'><source path='solutions/{name}'/></solution>");
    let solutions = [
        solution("main", "a.rs"),
        solution("time-limit-exceeded-or-accepted", "b.rs"),
        solution("wrong-answer", "c.rs"),
        solution("rejected", "d.rs"),
        solution("do-not-run", "e.rs"),
    ];
    let project = polygon(
        "",
        "<test-count>1</test-count>",
        &format!("<solutions>{}</solutions>", solutions.concat()),
    );
    project.polygon_test(1, "1", "1");
    project
        .write("p/solutions/a.rs", CAT)
        .write("p/solutions/b.rs", CAT)
        .write("p/solutions/e.rs", "broken");
    project
        .write("p/solutions/c.rs", "fn main() {}")
        .write("p/solutions/d.rs", "fn main() { panic!() }");
    project.run_in("p", "compare").exits(0).says("4 of 4 did as expected");
    project.write("p/solutions/c.rs", CAT);
    project
        .run("compare p/solutions/c.rs --cases p")
        .exits(1)
        .says("AC, expected WA");
    std::fs::remove_file(project.path("p/solutions/c.rs")).unwrap();
    project
        .run("compare --cases p")
        .exits(2)
        .says("no such file")
        .says("3 of 4 did as expected");
}

#[test]
fn a_source_is_built_in_the_standard_of_its_type() {
    if lacks("g++") {
        return;
    }
    let checker = "<checker><source path='check.cpp' type='cpp.g++17'/></checker>";
    let project = polygon("", "<test-count>1</test-count>", checker);
    project
        .polygon_test(1, "", "")
        .write("p/check.cpp", "int main() { return __cplusplus != 201703; }");
    project.run("--cases p").exits(0);
}
