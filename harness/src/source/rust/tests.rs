use std::fs;

use anyhow::Result;
use proptest::prelude::*;

use super::*;
use crate::base::Size;
use crate::base::testing::{seeded, text_of};
use crate::source::Bundler;
use crate::source::lexer::{Syntax, tokenize};

/// Appends the library `mine`, which has the feature `on`, if the program names it.
fn append(program: &[u8], library: &[u8], size_limit: Size) -> Result<String> {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().join("lib.rs");
    fs::write(&root, library).unwrap();
    let named = crate_names(program).into_iter().filter(|name| name == "mine");
    let dependencies = named.map(|name| (name, Crate::Local(0))).collect();
    let libraries = [Library {
        root,
        features: ["on".into()].into(),
        dependencies: Dependencies::new(),
    }];
    let appended = append_libraries(&mut Bundler::default(), program, &dependencies, &libraries, size_limit)?;
    Ok(String::from_utf8(appended.code).unwrap())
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
        ("fn f( { a::g() ) ] let = ; b::h(); \"", "a b"),
        (
            "// a::b\n\"c::d\"; #[cfg(test)] mod t { use e::f; } #[test] fn g() { h::i() }",
            "",
        ),
        (
            "#[cfg(not(test))] use a::b; #[cfg(any(test, unix))] use c::d; mod t { #![cfg(test)] use e::f; }",
            "a c",
        ),
    ] {
        let found: Vec<String> = crate_names(code.as_bytes()).into_iter().collect();
        assert_eq!(found.join(" "), crates, "{code}");
    }
}

#[test]
fn a_library_keeps_its_formatting_and_loses_what_is_disabled() {
    let library = "/// Doc.\n#[cfg(feature = \"on\")]\npub(crate)  fn é() { /* 骑士 */ crate::g() }\n\
                   #[cfg(all(unix, feature = \"off\"))]\nconst A: S = S { a: 1 };\n\
                   impl S { #[cfg(test)] fn t() -> [u8; { 1 }] {} #[cfg(not(test))] fn gen() {} }";
    let bundled = append(b"use mine;", library.as_bytes(), Size::mib(1)).unwrap();
    let expected = "#[cfg(all())]\npub(in crate::libs::mine)  fn é() { /* 骑士 */ crate::libs::mine::g() }\n\
                    impl S { #[cfg(not(test))] fn r#gen() {} }\n";
    assert!(bundled.contains(&format!("pub mod mine {{\n{expected}}}")), "{bundled}");
}

/// Each row has a start, a part to repeat, the innermost part, and the part that closes each repetition.
const NESTINGS: [[&str; 4]; 14] = [
    ["const A: T = ", "(", "1", ")"],
    ["const A: T = ", "{", "1", "}"],
    ["const A: T = ", "[", "1", "]"],
    ["const A: T = ", "-", "1", ""],
    ["const A: T = ", "return ", "1", ""],
    ["const A: T = ", "{1} + ", "1", ""],
    ["const A: T = ", "|a, b| ", "1", ""],
    ["const A: T = ", "if a {} else ", "{}", ""],
    ["type T = ", "&", "u8", ""],
    ["type T = ", "<", "u8", ""],
    ["type T = ", "(", "u8", ")"],
    ["type T = ", "Map<K, ", "V", ">"],
    ["pub use ", "a::", "b", ""],
    ["pub use ", "{", "b", "}"],
];

#[test]
fn deep_nesting_is_an_error_and_never_overflows_the_stack() {
    for [start, open, middle, close] in NESTINGS {
        let nested = |depth| format!("{start}{}{middle}{};", open.repeat(depth), close.repeat(depth));
        let error = append(b"use mine;", nested(parse::MAX_NESTED_TOKENS).as_bytes(), Size(0)).unwrap_err();
        assert!(format!("{error:#}").contains("nested too deeply"), "{open}");

        // This is about the deepest that is accepted.
        let tokens = tokenize(open.as_bytes(), Syntax::Rust).len();
        let depth = (parse::MAX_NESTED_TOKENS - 20) / (tokens + usize::from(close == ">"));
        assert!(
            append(b"use mine;", nested(depth).as_bytes(), Size(0)).is_ok(),
            "{open}"
        );
    }
}

#[test]
fn long_tables_and_many_items_are_not_deep_nesting() {
    let library = format!(
        "const A: T = [{}];{}",
        "(-1, 2),".repeat(6000),
        "#[inline] fn f() {}".repeat(2000)
    );
    assert!(
        append(b"use mine;", library.as_bytes(), Size::mib(1))
            .unwrap()
            .contains(&library)
    );
}

const PIECES: &[&[u8]] = &[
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
    fn any_text_can_be_bundled_and_is_unchanged_unless_it_names_a_library(
        program in text_of(PIECES, 20),
        library in text_of(PIECES, 20),
        names_it: bool,
        is_pruned: bool,
    ) {
        let program = [if names_it { &b"use ::mine as _;"[..] } else { b"" }, &program].concat();
        let size_limit = if is_pruned { Size(0) } else { Size::mib(1) };
        match append(&program, &library, size_limit) {
            Ok(bundled) if names_it => prop_assert!(bundled.starts_with("use crate::libs::mine as _;")),
            Ok(bundled) => prop_assert!(bundled.as_bytes() == program || bundled.contains("mine")),
            Err(error) => prop_assert!(error.to_string().contains("is missing"), "{error}"),
        }
    }
}
