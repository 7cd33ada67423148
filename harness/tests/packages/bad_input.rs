use super::*;

#[test]
fn broken_kattis_metadata_is_an_error_that_names_the_file() {
    let group = "data/secret/test_group.yaml";
    let submissions = "submissions/submissions.yaml";
    for (file, text, cause) in [
        ("problem.yaml", "name: x\nlimits: [\n", "line 2"),
        ("problem.yaml", "- a list", "mapping"),
        ("problem.yaml", "limits:\n  memory: lots", "not `lots`"),
        ("problem.yaml", "limits:\n  time_limit: -1", "between 1 ms and one day"),
        ("problem.yaml", "limits:\n  validation_passes: 0", "between 1 and 1000"),
        ("problem.yaml", "type: submit-answer", "takes answers"),
        ("problem.yaml", "validation: custom", "there is none"),
        ("problem.yaml", "validator_flags: float_tolerance", "needs a number"),
        ("problem.yaml", "type: \"\\e[2J\"", r"[2J"),
        (".timelimit", "soon", "not `soon`"),
        (group, "args: [-x]", "`args`"),
        (group, "output_validator_args: [loose]", "no flag `loose`"),
        (group, "max_score: many", "not `many`"),
        (group, "require_pass: easy", "no group `easy`"),
        (submissions, "accepted:\n  permitted: [OK]", "`OK` is not one of"),
        (submissions, "accepted:\n  permited: [AC]", "`permited`"),
        (submissions, "a{: {}", "not balanced"),
    ] {
        let project = kattis(&format!("{MODERN}type: scoring"));
        project.kattis_test("secret/1", "", "").write(format!("p/{file}"), text);
        project
            .run("--cases p")
            .exits(2)
            .says(&format!("p/{file}"))
            .says(cause)
            .omits("\x1b");
    }
}

#[test]
fn broken_polygon_metadata_is_an_error_that_names_the_file() {
    for (judging, testset, cause) in [
        ("", "<tests>", "`</tests>`"),
        ("", "<test-count>many</test-count>", "many"),
        ("", "<test-count>100001</test-count>", "limit of 100000 tests"),
        ("", "<tests><test points='-1'/></tests>", "expected points"),
        ("", "<groups><group name='1' points-policy='best'/></groups>", "`best`"),
        ("input-file='../x'", "", "`input-file` is `../x`"),
        ("run-count='2'", "", "`run-count`"),
    ] {
        polygon(judging, testset, "")
            .run("--cases p")
            .exits(2)
            .says("p/problem.xml: ")
            .says(cause);
    }
}

#[test]
fn a_path_that_leaves_the_package_is_refused_by_name() {
    for path in [
        "../main.echo",
        "files/../../main.echo",
        r"..\main.echo",
        "/main.echo",
        "C:/main.echo",
    ] {
        let project = polygon("", "", &format!("<checker><source path='{path}'/></checker>"));
        project.run("--cases p").exits(2).says("main.echo` leaves the package");
    }
    let project = polygon("", "<test-count>1</test-count>", "");
    project.write(
        "p/problem.xml",
        project.read("p/problem.xml").replace("tests/%02d.a", "../%02d.a"),
    );
    project.run("--cases p").exits(2).says("`../01.a` leaves the package");
}

#[test]
#[cfg(unix)]
fn so_is_a_link_that_does() {
    for link in [
        "p/data/secret/2.in",
        "p/output_validator/check.rs",
        "p/submissions/accepted/a.rs",
    ] {
        let project = kattis(MODERN);
        project.kattis_test("secret/1", "", "").write(link, "");
        std::fs::remove_file(project.path(link)).unwrap();
        std::os::unix::fs::symlink(project.path("main.echo"), project.path(link)).unwrap();
        project
            .run("--cases p")
            .exits(2)
            .says(&format!("{link} leaves the package"));
    }
}

#[test]
fn entities_and_sizes_have_limits() {
    let project = polygon("", "", "");
    let entity = "<!DOCTYPE a [<!ENTITY b 'x'>]><problem><judging input-file='&b;'/></problem>";
    project.write("p/problem.xml", entity);
    project.run("--cases p").exits(2).says("p/problem.xml: ").says("entity");
    project.write("p/problem.xml", "<a>".repeat(1 << 20));
    project.run("--cases p").exits(2).says("p/problem.xml: ");
    project
        .write("p/problem.xml", " ".repeat(5 << 20))
        .run("--cases p")
        .exits(2)
        .says("limit of 4 MiB");
}

#[test]
fn metadata_may_be_saved_as_windows_does() {
    let yaml = "name: Ünï\r\nlimits:\r\n  time_limit: 7\r\n";
    for saved in [format!("\u{feff}{yaml}").into_bytes(), utf16(yaml)] {
        let project = kattis("");
        project.kattis_test("secret/1", "", "").write("p/problem.yaml", saved);
        project.run("--cases p").exits(0).says("· 7 s ·");
    }
    let project = polygon("", "<test-count>1</test-count>", "");
    project
        .polygon_test(1, "", "")
        .write("p/problem.xml", utf16(&project.read("p/problem.xml")));
    project.run("--cases p").exits(0).says("· 4.5 s ·");
}
