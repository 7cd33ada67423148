//! The precompiled `bits/stdc++.h`: made once, and never the cause of a verdict.

use std::{fs, thread};

use crate::support::*;

const WAITING: &str = "precompiling";

/// Prints whether the library checks indices, and how wide an `int` is.
fn program(before: &str) -> String {
    format!(
        "{before}\n#include <bits/stdc++.h>\n\
         signed main() {{ std::cout << (sizeof(std::vector<char>) > 3 * sizeof(void *)) << ' ' << sizeof(int); }}"
    )
}

fn lacks_gcc() -> bool {
    !cfg!(target_os = "linux") || lacks("g++")
}

fn headers(project: &Project) -> Vec<String> {
    project
        .files("../cache")
        .into_iter()
        .filter(|name| name.ends_with(".gch"))
        .collect()
}

/// One test, since each header takes seconds to make.
#[test]
fn one_header_serves_every_build_and_changes_none() {
    if lacks_gcc() {
        return;
    }
    let project = Project::with_own_cache();
    project
        .case("1", "", "0 4")
        .write("a.cpp", program(""))
        .write("b.cpp", program("// another"));
    let outputs = thread::scope(|scope| {
        let project = &project;
        let runs = ["a.cpp", "b.cpp"].map(|line| scope.spawn(move || Output::of(&mut project.command(line)).exits(0)));
        runs.map(|run| run.join().unwrap())
    });
    assert_eq!(
        outputs.iter().filter(|output| output.stderr.contains(WAITING)).count(),
        1
    );

    // With -H, GCC marks a precompiled header that it takes with `!`.
    project.write(
        "cases/problem.toml",
        "[languages.cpp]\nlocal-flags = '-DLOCAL -Wall -Ilib -H'",
    );
    project
        .write("lib/debug.h", "")
        .run("a.cpp")
        .exits(0)
        .says("! ")
        .says(".gch")
        .omits(WAITING);
    project.write(
        "cases/problem.toml",
        "[languages.cpp]\nlocal-flags = '-DLOCAL -Wall -Ilib'",
    );
    project
        .run("copy a.cpp --stdout")
        .exits(0)
        .omits(WAITING)
        .omits("warning");

    project
        .write("a.cpp", program("#define _GLIBCXX_DEBUG"))
        .case("1", "", "1 4")
        .run("a.cpp")
        .exits(0);
    assert_eq!(
        project.write("a.cpp", program("#define vector 1")).verdict("a.cpp"),
        "CE"
    );
    project.write("a.cpp", program("")).case("1", "", "0 4");
    project
        .write("lib/vector", "#error my own")
        .run("a.cpp")
        .exits(1)
        .says("my own");
    fs::remove_file(project.path("lib/vector")).unwrap();
    let [header] = &headers(&project)[..] else {
        panic!("{:?}", headers(&project))
    };

    let damaged = fs::File::options()
        .write(true)
        .open(project.path("../cache").join(header))
        .unwrap();
    damaged.set_len(1 << 20).unwrap();
    project.run("a.cpp --rebuild").exits(0).says(WAITING);
    assert_eq!(headers(&project).len(), 1);
}

#[test]
fn none_is_made_where_gcc_would_not_take_it() {
    if lacks_gcc() {
        return;
    }
    let project = Project::with_own_cache();
    project
        .case("1", "", "")
        .write("lib/bits/stdc++.h", "")
        .write("forced.h", "");
    for (before, flags) in [
        ("#pragma GCC optimize(\"O3\")", ""),
        ("#include <cstdio>", ""),
        ("", "-include forced.h"),
    ] {
        project.write(
            "cases/problem.toml",
            format!("[languages.cpp]\nflags = '-Ilib {flags}'"),
        );
        project.write(
            "main.cpp",
            format!("{before}\n#include <bits/stdc++.h>\nint main() {{}}"),
        );
        project.run("").exits(0).omits(WAITING);
    }
    assert_eq!(headers(&project), [""; 0]);
}

#[test]
#[cfg(unix)]
fn a_header_that_cannot_be_made_costs_no_verdict() {
    if lacks_gcc() {
        return;
    }
    let project = Project::with_own_cache();
    let compiler = "#!/bin/sh\ncase \"$*\" in *.gch) echo 'No space left on device'; exit 1;; esac\nexec g++ \"$@\"";
    make_executable(&project.write("my-g++", compiler).path("my-g++"));
    project.write(
        "cases/problem.toml",
        "[languages.cpp]\nbuild = '{here}/../my-g++ {source} -o {program}'",
    );
    project
        .write("main.cpp", program(""))
        .case("1", "", "0 4")
        .run("")
        .exits(0)
        .says(WAITING);
}
