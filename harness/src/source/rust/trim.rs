//! Leaves out what a library's users never compile, and settles what only Cargo would know.

use super::Features;
use super::tokens::{
    Attribute, inside, is_one_of, item, span, split_attributes, starts_with, tokens, tree_length, without_visibility,
};
use crate::base::Edited;
use crate::source::lexer::{Kind, Token, tokenize};
use crate::source::{DEEPEST, Syntax};

/// These mean nothing on a module, or would hold it to rules that it kept only as a crate.
const FOR_CRATES: [&str; 9] = [
    "no_std",
    "crate_name",
    "crate_type",
    "recursion_limit",
    "type_length_limit",
    "feature",
    "doc",
    "deny",
    "forbid",
];
/// Conditions that hold only while a crate itself is tested or documented.
const NEVER: [&str; 3] = ["test", "doctest", "doc"];

/// One file of a library, without tests, documentation and features that are off.
pub fn for_inlining(code: &[u8], features: &Features) -> Vec<u8> {
    let tokens = tokens(code);
    let mut edited = Edited::new(code);
    remove_disabled(&tokens, Some(features), &mut edited);
    for token in tokenize(code, Syntax::Rust) {
        if is_documentation(&token) {
            edited.close_up(token.range());
        }
    }
    let mut rest = &tokens[..];
    while !rest.is_empty() {
        let mut length = 1;
        if let Some(attribute) = Attribute::at(rest) {
            length = attribute.whole.len();
            if is_needless(&attribute) {
                edited.close_up(attribute.range());
            } else if attribute.is("cfg") || attribute.is("cfg_attr") {
                settle_features(attribute.inside, features, &mut edited);
            }
        } else if starts_with(rest, &["cfg", "!"]) {
            length = 2 + tree_length(&rest[2..]);
            settle_features(&rest[..length], features, &mut edited);
        }
        rest = &rest[length..];
    }
    edited.finish().trim_ascii_end().into()
}

pub fn without_tests(code: &[u8]) -> Vec<u8> {
    let mut edited = Edited::new(code);
    remove_disabled(&tokens(code), None, &mut edited);
    edited.finish()
}

fn remove_disabled(tokens: &[Token], features: Option<&Features>, edited: &mut Edited) {
    let is_off = |attribute: &Attribute| match attribute.inside {
        [name] => name.is("test") || name.is("bench"),
        [name, condition @ ..] => name.is("cfg") && evaluate(inside(condition), features, 0) == Some(false),
        [] => false,
    };
    let mut rest = tokens;
    while !rest.is_empty() {
        let (attributes, after) = split_attributes(rest);
        let mut length = rest.len() - after.len();
        let inner = Attribute::at(rest).filter(|attribute| attribute.is_inner);
        if inner.as_ref().is_some_and(is_off) {
            // The attribute stays, to remove the emptied module.
            let start = inner.map_or(0, |attribute| attribute.whole.len());
            length = rest_of_block(rest);
            edited.remove(span(&rest[start..length]));
        } else if attributes.iter().any(is_off)
            && let Some(item) = item(after).or_else(|| macro_call(after))
            && !is_part_of_a_macro(item)
        {
            length += item.len();
            edited.close_up(span(&rest[..length]));
        }
        rest = &rest[length.max(1)..];
    }
}

/// A repetition in a macro must keep its variables.
fn is_part_of_a_macro(item: &[Token]) -> bool {
    let has_variable = item.iter().any(|token| token.text.starts_with(b"$"));
    has_variable && !item.iter().any(|token| token.is("macro_rules"))
}

/// The number of tokens before the `}` that closes the block around them.
fn rest_of_block(tokens: &[Token]) -> usize {
    let mut length = 0;
    while tokens.get(length).is_some_and(|token| !token.is("}")) {
        length += tree_length(&tokens[length..]);
    }
    length
}

/// `name! { ... }`, as tests are often written.
fn macro_call<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<&'t [Token<'a>]> {
    let [_name, bang, open, ..] = without_visibility(tokens) else {
        return None;
    };
    if !bang.is("!") || !open.is("{") {
        return None;
    }
    let (call, after) = tokens.split_at(2 + tree_length(&tokens[2..]));
    let is_whole = after.first().is_none_or(|next| !is_one_of(next, &[",", ".", "?", ";"]));
    is_whole.then_some(call)
}

/// None if it depends on how the judge compiles.
fn evaluate(condition: &[Token], features: Option<&Features>, depth: usize) -> Option<bool> {
    match condition {
        [name] if is_one_of(name, &NEVER) => Some(false),
        [key, _equals, value] if key.is("feature") => Some(features?.contains(value.quoted()?)),
        [operator, operands @ ..] if depth < DEEPEST => {
            let values: Vec<Option<bool>> = split_at_commas(inside(operands))
                .into_iter()
                .map(|operand| evaluate(operand, features, depth + 1))
                .collect();
            let is_settled = !values.contains(&None);
            match (operator.word()?, &values[..]) {
                ("not", [Some(value)]) => Some(!value),
                ("all", _) if values.contains(&Some(false)) => Some(false),
                ("any", _) if values.contains(&Some(true)) => Some(true),
                ("all", _) if is_settled => Some(true),
                ("any", _) if is_settled => Some(false),
                _ => None,
            }
        }
        _ => None,
    }
}

fn split_at_commas<'t, 'a>(mut tokens: &'t [Token<'a>]) -> Vec<&'t [Token<'a>]> {
    let mut pieces = Vec::new();
    while !tokens.is_empty() {
        let mut length = 0;
        while tokens.get(length).is_some_and(|token| !token.is(",")) {
            length += tree_length(&tokens[length..]);
        }
        pieces.push(&tokens[..length]);
        tokens = tokens.get(length + 1..).unwrap_or_default();
    }
    pieces
}

/// Replaces each `feature = "name"` by a condition that always holds, or never.
fn settle_features(condition: &[Token], features: &Features, edited: &mut Edited) {
    for test in condition.windows(3) {
        if starts_with(test, &["feature", "="])
            && let Some(name) = test[2].quoted()
        {
            edited.replace(span(test), if features.contains(name) { "all()" } else { "any()" });
        }
    }
}

/// It holds the examples that Cargo runs as tests.
fn is_documentation(token: &Token) -> bool {
    token.kind == Kind::Comment
        && match token.text {
            [b'/', b'/', b'/', b'/', ..] | [b'/', b'*', b'*', b'*' | b'/', ..] => false,
            [b'/', b'/', b'/' | b'!', ..] | [b'/', b'*', b'*' | b'!', ..] => true,
            _ => false,
        }
}

fn is_needless(attribute: &Attribute) -> bool {
    if attribute.is_inner {
        return FOR_CRATES.iter().any(|name| attribute.is(name));
    }
    starts_with(attribute.inside, &["doc", "=", "include_str"])
}
