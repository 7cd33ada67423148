use std::fs;

use proptest::prelude::*;

use super::lexer::tokenize;
use super::*;
use crate::base::files;
use crate::base::testing::{seeded, text_of};
use anyhow::Result;

/// Bundles the first of the files.
fn bundle(syntax: Syntax, sources: &[(&str, &str)]) -> Result<String> {
    let folder = tempfile::tempdir().unwrap();
    for (name, code) in sources {
        fs::create_dir_all(files::folder_of(&folder.path().join(name))).unwrap();
        fs::write(folder.path().join(name), code).unwrap();
    }
    let code = Bundler::default().bundle(&folder.path().join(sources[0].0), syntax)?;
    Ok(String::from_utf8(code).unwrap())
}

#[test]
fn rust_modules_are_found_by_the_compilers_rules() {
    let bundled = bundle(
        Syntax::Rust,
        &[
            (
                "main.rs",
                "pub(crate) mod a; mod b { mod c; } #[path = \"x/y.rs\"]\npub mod r#in; #[cfg(test)] mod absent;",
            ),
            ("a.rs", "\u{feff}mod d; #[path = \"e.rs\"] mod f; // no newline"),
            ("a/d/mod.rs", "D"),
            ("e.rs", "E"),
            ("b/c.rs", "C"),
            ("x/y.rs", "mod z;"),
            ("x/z.rs", "Z"),
        ],
    );
    assert_eq!(
        bundled.unwrap(),
        "pub(crate) mod a {\nmod d {\nD\n} mod f {\nE\n} // no newline\n} mod b { mod c {\nC\n} } \
         pub mod r#in {\nmod z {\nZ\n}\n} #[cfg(test)] mod absent;"
    );
}

#[test]
fn comments_and_literals_are_not_code() {
    let rust = "\u{feff}// mod a;\r\n/* /* */ mod b; */ \"\\\" mod c;\" r#\"\" mod d;\"# '\"' \"mod e;\" &'a \"' mod f;\" mod $g;";
    assert_eq!(bundle(Syntax::Rust, &[("main.rs", rust)]).unwrap(), rust);
    let c = "#pragma once\n// \\\n#include \"a\"\n/*\n#include \"a\"\n*/ 1'0; R\"x(\n)\"\n#include \"a\"\n)x\" \"\\\n#include \"a\"\n#include <a>";
    assert_eq!(bundle(Syntax::C, &[("main.c", c), ("a", "inlined")]).unwrap(), c);
}

#[test]
fn a_once_only_header_is_repeated_only_if_it_may_not_have_been_compiled() {
    let headers = [
        ("once.h", "#pragma once\n#include \"once.h\"\nONCE"),
        ("lib/guard.h", "#ifndef G\n#define G\n#include \"../once.h\"\n#endif"),
        ("table.h", "ROW"),
        ("self.h", "#if !defined(S)\n#define S\n#include \"self.h\"\n#endif"),
    ];
    let words = |main: &str| {
        let bundled = bundle(Syntax::C, &[&[("main.c", main)], &headers[..]].concat()).unwrap();
        bundled.split_whitespace().collect::<Vec<_>>().join(" ")
    };
    let once = "#ifndef INLINED_HEADER_0 #define INLINED_HEADER_0 ONCE #endif";
    for (main, expected) in [
        (
            "#include \"once.h\"\n#include \"lib/guard.h\"\n # include\"once.h\" // why\n#include \"lib/guard.h\"",
            format!("{once} #ifndef G #define G #endif // why"),
        ),
        (
            "#include \"table.h\"\n#include \"table.h\"\n#include \"stdio.h\"",
            "ROW ROW #include \"stdio.h\"".into(),
        ),
        ("#include \"self.h\"", "#if !defined(S) #define S #endif".into()),
        (
            "#ifdef X\n#include \"once.h\"\n#include \"once.h\"\n#else\n#include \"once.h\"\n#endif\n\
             #include \"once.h\"\n#if Y\n#include \"once.h\"\n#endif",
            format!("#ifdef X {once} #else {once} #endif {once} #if Y #endif"),
        ),
    ] {
        assert_eq!(words(main), expected);
    }
}

#[test]
fn endless_or_missing_files_are_errors() {
    for (syntax, sources, cause) in [
        (
            Syntax::Rust,
            &[("main.rs", "mod gone;")][..],
            "module `gone` is missing",
        ),
        (
            Syntax::Rust,
            &[("main.rs", "mod a;"), ("a.rs", ""), ("a/mod.rs", "")],
            "is in both",
        ),
        (
            Syntax::Rust,
            &[("main.rs", "#[path = \"main.rs\"] mod a;")],
            "is nested over",
        ),
        (Syntax::Rust, &[("main.rs", "include!(\"main.rs\");")], "files deep"),
        (Syntax::Rust, &[("main.rs", &"mod a {".repeat(10_000))], "levels deep"),
        (Syntax::C, &[("main.c", "#include \"main.c\"")], "files deep"),
    ] {
        assert!(
            bundle(syntax, sources).unwrap_err().to_string().contains(cause),
            "{cause}"
        );
    }
}

#[test]
fn java_classes_are_found() {
    for (code, file, main) in [
        (
            "// public class A\nclass B {} public final class C { public static void main(String[] a) {} }",
            "C.java",
            "C",
        ),
        (
            "package a.b; class H { public class I {} } class S { static void main() { S.class.x(); } }",
            "Main.java",
            "a.b.S",
        ),
        (
            "public class A { static class B { public static void main(String[] a) {} } }",
            "A.java",
            "A$B",
        ),
        (
            "class Main { static void main(String[] a) {} } public class A { static void main(String[] a) {} }",
            "A.java",
            "A",
        ),
    ] {
        assert_eq!(
            java::classes(code.as_bytes()),
            java::Classes {
                file: file.into(),
                main: main.into()
            }
        );
    }
}

#[test]
fn an_expectation_counts_only_in_a_comment() {
    assert_eq!(expectations(b"/*\n * Expect: TLE, by design\n */", Syntax::C), ["TLE"]);
    assert_eq!(expectations(b"x = 1\n# expect: wa\n", Syntax::Unknown), ["wa"]);
    assert_eq!(expectations(b"let s = \"\n// expect: WA\";", Syntax::Rust), [""; 0]);
    assert_eq!(
        expectations(b"expect: int = 1\n# we expect: nothing", Syntax::Unknown),
        [""; 0]
    );
}

const PIECES: &[&[u8]] = &[
    b"mod ",
    b"a",
    b";",
    b"{",
    b"}",
    b"#",
    b"[",
    b"]",
    b"path",
    b"=",
    b"\"",
    b"'",
    b"\\",
    b"\n",
    b"\r",
    b"/",
    b"*",
    b"r",
    b"R",
    b"(",
    b")",
    b"1",
    b"\xFF",
    b"class ",
    b"void main",
    b"package ",
];

const C_PIECES: &[&[u8]] = &[
    b"\n#include",
    b"\n#ifndef a",
    b"\n#define a",
    b"\n#if ",
    b"\n#else",
    b"\n#endif",
    b"\n#pragma once",
    b"\n#undef",
    b"__has_include(",
    b"\"",
    b"<",
    b">",
    b" a",
];

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn tokens_cover_everything_but_whitespace(code in text_of(PIECES, 30)) {
        for syntax in [Syntax::Rust, Syntax::C, Syntax::Java] {
            let mut rest = code.clone();
            tokenize(&code, syntax).iter().for_each(|token| rest[token.range()].fill(b' '));
            prop_assert!(rest.iter().all(|byte| byte.is_ascii_whitespace() || *byte == b'\\'));
        }
        prop_assert!(java::classes(&code).file.ends_with(".java"));
    }

    #[test]
    fn any_c_text_without_local_headers_is_unchanged(code in text_of(C_PIECES, 20)) {
        let code = String::from_utf8(code).unwrap();
        prop_assert_eq!(bundle(Syntax::C, &[("main.c", &code)]).unwrap(), code.as_str());
        let as_header = bundle(Syntax::C, &[("main.c", "#include \"h\"\n#include \"h\""), ("h", &code)]);
        prop_assert!(as_header.is_ok());
    }
}

#[test]
fn a_system_header_stays_unless_it_is_the_atcoder_librarys() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["system/vector", "system/atcoder/dsu", "mine/a.h"] {
        fs::create_dir_all(files::folder_of(&folder.path().join(name))).unwrap();
        fs::write(folder.path().join(name), name).unwrap();
    }
    let main = folder.path().join("main.c");
    fs::write(&main, "#include <vector>\n#include <atcoder/dsu>\n#include <a.h>").unwrap();
    let headers = c::Headers {
        angled: vec![folder.path().join("mine"), folder.path().join("system")],
        built_in: vec![folder.path().join("system")],
        ..c::Headers::default()
    };
    let bundled = c::inline(&mut Bundler::default(), &main, &headers).unwrap().code;
    assert_eq!(bundled, b"#include <vector>\nsystem/atcoder/dsu\n\nmine/a.h\n");
}
