use super::*;

#[test]
fn library_checker_has_its_cases_in_two_folders_and_its_labels_in_one_file() {
    let project = Project::echoing();
    project.write(
        "sample/sum/info.toml",
        "timelimit = 7.0\n\
         [[tests]]\nname = 'example.in'\nnumber = 1\n\
         [[solutions]]\nname = 'wa.c'\nexpect = 'WA'\n\
         [[solutions]]\nname = 'function.c'\nfunction = true\n",
    );
    project
        .write("sample/sum/gen/example_00.in", "1")
        .write("sample/sum/sol/wa.c", "int main(void) { return 0; }");
    project.run("--cases sample/sum").exits(2).says("generate.py");
    project
        .write("sample/sum/in/example_00.in", "1")
        .write("sample/sum/out/example_00.out", "1");
    assert_eq!(project.verdicts("--cases sample/sum"), ["example_00 AC"]);
    project
        .run_in("sample/sum", "compare")
        .exits(0)
        .says("7 s · 1 GiB")
        .says("1 of 1 did as expected");
}

#[test]
fn a_checker_that_lacks_testlib_is_told_where_it_goes() {
    let project = Project::echoing();
    project
        .case("1", "", "")
        .write("check.c", "#include \"testlib.h\"\nint main(void) { return 0; }");
    project.run("--checker check.c").exits(2).says("beside");
}

#[test]
fn a_package_may_be_unpacked_as_the_cases_folder_but_not_under_it() {
    let project = kattis("");
    project.kattis_test("secret/1", "yes", "YES");
    std::fs::rename(project.path("p"), project.path("cases")).unwrap();
    assert_eq!(project.verdicts(""), ["data/secret/1 AC"]);
    project.run("--cases .").exits(1).says("read only with --cases");
}

#[test]
fn metadata_that_is_not_read_gets_a_note() {
    let project = Project::echoing_in_rust();
    project
        .write("hydro/problem.yaml", "title: Sum")
        .write("hydro/testdata/config.yaml", "time: 1s");
    project
        .write("hydro/testdata/1.in", "1")
        .write("hydro/testdata/1.out", "1");
    project
        .run("--cases hydro/testdata")
        .exits(0)
        .says("hydro/testdata/config.yaml is not read");
    project
        .case("1", "", "")
        .write("config.yaml", "")
        .run("")
        .exits(0)
        .omits("not read");
}
