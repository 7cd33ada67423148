//! Finds the class names that `javac` and `java` need, so that a file may be called anything.

use super::Syntax;
use super::lexer::{Token, significant};

/// Each name is as long as its nesting is deep, so their number is bounded.
const MOST_MAINS: usize = 100;

#[derive(Debug, PartialEq, Eq)]
pub struct Classes {
    /// The name that `javac` wants the file to have.
    pub file: String,
    /// The full name of the class to start.
    pub main: String,
}

struct OpenClass<'a> {
    name: &'a str,
    braces_outside: usize,
}

struct Main {
    class: String,
    is_static: bool,
    takes_arguments: bool,
}

pub fn classes(code: &[u8]) -> Classes {
    let tokens = significant(code, Syntax::Java);
    let mut public_class = None;
    let mut mains = Vec::new();
    let mut around: Vec<OpenClass> = Vec::new();
    let mut braces = 0;
    let mut is_public = false;
    for (index, token) in tokens.iter().enumerate() {
        let next = tokens.get(index + 1).and_then(Token::word);
        match (token.text, next) {
            (b"public", _) => is_public = braces == 0,
            (b"class" | b"interface" | b"enum" | b"record", Some(name)) if around.len() == braces => {
                if is_public {
                    public_class.get_or_insert(name);
                }
                around.push(OpenClass {
                    name,
                    braces_outside: braces,
                });
            }
            (b"void", Some("main")) if !around.is_empty() && mains.len() < MOST_MAINS => {
                let names: Vec<&str> = around.iter().map(|class| class.name).collect();
                let mut modifiers = tokens[..index].iter().rev().map_while(Token::word);
                let mut parameters = tokens[index..].iter().take_while(|token| !token.is(")"));
                mains.push(Main {
                    class: names.join("$"),
                    is_static: modifiers.any(|word| word == "static"),
                    takes_arguments: parameters.any(|token| token.is("String")),
                });
            }
            (b"{", _) => braces += 1,
            (b"}", _) => {
                braces = braces.saturating_sub(1);
                around.pop_if(|class| class.braces_outside == braces);
            }
            _ => {}
        }
    }

    let file = public_class.unwrap_or("Main");
    let likeliest = mains
        .iter()
        .min_by_key(|main| (!main.is_static, !main.takes_arguments, main.class != file));
    let main = likeliest.map_or(file, |main| &main.class);
    Classes {
        file: format!("{file}.java"),
        main: package_prefix(&tokens) + main,
    }
}

/// `a.b.` for `package a.b;`.
fn package_prefix(tokens: &[Token]) -> String {
    let after_keyword = tokens.iter().skip_while(|token| !token.is("package")).skip(1);
    after_keyword
        .filter(|token| !token.is("."))
        .map_while(Token::word)
        .map(|name| format!("{name}."))
        .collect()
}
