use std::fs;

use proptest::prelude::*;

use super::lexer::tokenize;
use super::*;
use crate::base::testing::{seeded, text_of};
use crate::base::{Size, files};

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
fn headers_are_taken_in_as_often_as_the_compiler_would() {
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
    assert_eq!(
        words("#include \"lib/guard.h\"\n # include\"once.h\" // why\n#include \"lib/guard.h\""),
        "#ifndef G #define G ONCE #endif // why"
    );
    assert_eq!(
        words("#include \"table.h\"\n#include \"table.h\"\n#include \"stdio.h\""),
        "ROW ROW #include \"stdio.h\""
    );
    assert_eq!(words("#include \"self.h\""), "#if !defined(S) #define S #endif");
    let guarded = "#ifndef INLINED_HEADER_0 #define INLINED_HEADER_0 ONCE #endif";
    assert_eq!(
        words("#ifdef X\n#include \"once.h\"\n#endif\n#include \"once.h\""),
        format!("#ifdef X {guarded} #endif {guarded}")
    );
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
            "is a module of itself",
        ),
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

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn tokens_cover_all_but_whitespace(code in text_of(PIECES, 30)) {
        for syntax in [Syntax::Rust, Syntax::C, Syntax::Java] {
            let mut rest = code.clone();
            tokenize(&code, syntax).iter().for_each(|token| rest[token.range()].fill(b' '));
            prop_assert!(rest.iter().all(|byte| byte.is_ascii_whitespace() || *byte == b'\\'));
        }
        prop_assert!(java::classes(&code).file.ends_with(".java"));
    }
}

#[test]
fn only_a_name_that_nothing_declares_can_be_a_crate() {
    for (code, crates) in [
        (
            "use a; use b::c; use {d::e, ::f as g}; extern crate h as i; fn x() { i::y(); c::y(); g::y() }",
            "a b d f h",
        ),
        (
            "#[a::b] #[derive(c::D)] fn f(x: e::T, y: ::g::T) -> Vec<::h::T> { i::j!(); 0..k::N }",
            "a c e g h i k",
        ),
        ("use a::a; use b::{self, c}; fn f() { a::g(); b::g(); c::g() }", "a b"),
        (
            "use std::{io::{self, Read}, iter}; fn f() { io::g(); iter::zip::<A>(); x.zip::<A>(); <A>::b::c() }",
            "",
        ),
        ("mod a {} mod b { fn f() { a::g() } }", "a"),
        (
            "mod a {} mod b { use super::*; fn f() { a::g() } } fn f() { ::b::g() }",
            "b",
        ),
        (
            "fn f() { use std::a; a::g() } fn g() { b::g(); i64::MAX; Vec::new() }",
            "b",
        ),
        (
            "// a::b\n\"c::d\"; #[cfg(test)] mod t { use e::f; } #[test] fn g() { h::i() }",
            "",
        ),
        (
            "#[cfg(not(test))] use a::b; #[cfg(any(test, unix))] use c::d; mod t { #![cfg(test)] use e::f; }",
            "a c",
        ),
    ] {
        let found: Vec<String> = rust::crate_names(code.as_bytes()).into_iter().collect();
        assert_eq!(found.join(" "), crates, "{code}");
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

const RUST_PIECES: &[&[u8]] = &[
    b"use ",
    b"extern crate ",
    b"crate",
    b"$crate",
    b"self ",
    b"as ",
    b"mine",
    b"m",
    b"::",
    b";",
    b",",
    b"{",
    b"}",
    b"(",
    b")",
    b"]",
    b"#[",
    b"#![",
    b"cfg",
    b"cfg(test)",
    b"feature=\"x\"",
    b"!",
    b"*",
    b"pub ",
    b"fn ",
    b"mod ",
    b"include!",
    b"#[macro_use]",
    b"#[macro_export]",
    b"macro_rules!",
    b"///",
    b"\n",
];

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_text_bundles_and_is_left_alone_unless_it_names_a_library(
        program in text_of(RUST_PIECES, 20),
        library in text_of(RUST_PIECES, 20),
        names_it: bool,
        is_cramped: bool,
    ) {
        let folder = tempfile::tempdir().unwrap();
        let program = [if names_it { &b"use ::mine as _;"[..] } else { b"" }, &program].concat();
        let root = folder.path().join("lib.rs");
fs::write(&root, library).unwrap();
let named = rust::crate_names(&program).into_iter().filter(|name| name == "mine");
let uses = named.map(|name| (name, rust::Crate::Local(0))).collect();
let libraries = [rust::Library { root, features: Default::default(), dependencies: Default::default() }];
let room = if is_cramped { Size(0) } else { Size::mib(1) };
match rust::append_libraries(&mut Bundler::default(), &program, &uses, &libraries, room).map(|it| it.code) {
            Ok(bundled) if names_it => prop_assert!(bundled.starts_with(b"use crate::libs::mine as _;")),
            Ok(bundled) => prop_assert!(bundled == program || memchr::memmem::find(&program, b"mine").is_some()),
            Err(error) => prop_assert!(error.to_string().contains("is missing"), "{error}"),
        }
    }
}
