use super::*;

#[test]
fn broken_kattis_metadata_is_an_error_with_its_line() {
    for (file, text, line, cause) in [
        ("problem.yaml", "name: x\nlimits: [\n", 2, ""),
        ("problem.yaml", "- a list", 1, "mapping"),
        ("problem.yaml", "limits:\n  memory: lots", 2, "not `lots`"),
        (
            "problem.yaml",
            "limits:\n  time_limit: -1",
            2,
            "between 1 ms and one day",
        ),
        ("problem.yaml", "\ntype: submit-answer", 2, "takes answers"),
        ("problem.yaml", "validation: custom", 1, "there is none"),
        ("problem.yaml", "validator_flags: float_tolerance", 1, "needs a number"),
        ("problem.yaml", "type: \"\\e[2J\"", 1, r"[2J"),
        (".timelimit", "soon", 1, "not `soon`"),
        ("data/secret/test_group.yaml", "\n\nargs: [-x]", 3, "`args`"),
        (
            "submissions/submissions.yaml",
            "accepted:\n  permitted: [OK]",
            2,
            "`OK` is no verdict",
        ),
    ] {
        let project = kattis("");
        project.kattis_test("secret/1", "", "").write(format!("p/{file}"), text);
        project
            .run("--cases p")
            .exits(2)
            .says(&format!("p/{file}: line {line}"))
            .says(cause)
            .omits("\x1b");
    }
}

#[test]
fn broken_polygon_metadata_is_an_error_with_its_line() {
    for (judging, testset, cause) in [
        ("", "<tests>", "line 10"),
        ("", "<test-count>many</test-count>", "line 9: `many` is no count"),
        ("", "<test-count>100001</test-count>", "limit of 100000 tests"),
        ("", "<tests><test points='-1'/></tests>", "line 9: expected points"),
        ("input-file='../x'", "", "line 3: `input-file` is `../x`"),
        ("run-count='2'", "", "line 3: `run-count`"),
    ] {
        polygon(judging, testset, "")
            .run("--cases p")
            .exits(2)
            .says("p/problem.xml: line")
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
    project.write(
        "p/problem.xml",
        "\n<!DOCTYPE a [<!ENTITY b 'x'>]><problem>&b;</problem>",
    );
    project.run("--cases p").exits(2).says("line 2: a DOCTYPE is refused");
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
