//! Finds the names in a crate that can only be other crates: those that start a path and are not declared there.

use std::collections::{HashMap, HashSet};
use std::iter;
use std::ops::Range;

use super::tokens::{Attribute, is_one_of, name, opens_group, span, split_attributes, starts_with, without_visibility};
use crate::source::lexer::Token;

/// What starts a path without being declared, and is no library of the user's or the judge's.
const BUILT_IN: &str = "std core crate self super proc_macro rustfmt clippy diagnostic _ \
                        bool char str f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize";
/// After one of these, `::` starts a path rather than continues one.
const KEYWORDS: &str = "use as impl for dyn mut const in return break let if else match while where";

/// Far more braces than real code nests, so that a search ends soon on any text.
const LONGEST_SEARCH: usize = 1000;

/// What a crate takes from outside itself.
pub struct Mentions<'a> {
    pub crates: Vec<Mention<'a>>,
    /// The names of the macros that are called without a path.
    pub calls: Vec<MacroCall<'a>>,
}

pub struct MacroCall<'a> {
    pub name: Token<'a>,
    pub is_imported: bool,
}

pub struct Mention<'a> {
    /// The crate, which `extern crate` may have given another name.
    pub name: &'a str,
    pub written: &'a str,
    /// With a `::` or an `extern crate` before it.
    pub range: Range<usize>,
    pub form: MentionForm,
    /// Whether it is a whole import with no `as`, and so brings the written name into scope.
    pub binds: bool,
}

#[derive(PartialEq)]
pub enum MentionForm {
    Path,
    Use,
    /// With the place of its `#[macro_use]`.
    ExternCrate(Option<Range<usize>>),
}

struct Candidate<'a> {
    mention: Mention<'a>,
    /// Where a declaration could hide the crate. None after `::` or `extern crate`.
    place: Option<ScopeId>,
}

struct Finder<'a> {
    scopes: Scopes<'a>,
    candidates: Vec<Candidate<'a>>,
    calls: Vec<(Token<'a>, ScopeId)>,
    aliases: HashMap<&'a str, &'a str>,
}

/// The first and the last name of a path in a `use`.
#[derive(Clone, Copy, Default)]
struct Ends<'a> {
    first: Option<&'a str>,
    last: Option<&'a str>,
}

pub fn mentions<'a>(tokens: &[Token<'a>]) -> Mentions<'a> {
    let mut finder = Finder {
        scopes: Scopes::new(),
        candidates: Vec::new(),
        calls: Vec::new(),
        aliases: HashMap::new(),
    };
    let mut index = 0;
    while index < tokens.len() {
        index += finder.step(tokens, index);
    }

    let scopes = &finder.scopes;
    let mut crates = Vec::new();
    for Candidate { mut mention, place } in finder.candidates {
        let name = mention.written;
        let is_hidden = place.is_some_and(|place| scopes.declares(name, place) || scopes.imports(name, place));
        if !is_hidden && !is_among(name.as_bytes(), BUILT_IN) {
            mention.name = finder.aliases.get(name).unwrap_or(&name);
            crates.push(mention);
        }
    }
    let calls = finder.calls.iter().map(|&(token, place)| MacroCall {
        name: token,
        is_imported: name(&token).is_some_and(|name| scopes.imports(name, place)),
    });
    Mentions {
        crates,
        calls: calls.collect(),
    }
}

impl<'a> Finder<'a> {
    /// Takes in what starts at `index`, and gives the number of tokens to move on by.
    fn step(&mut self, tokens: &[Token<'a>], index: usize) -> usize {
        let (before, rest) = tokens.split_at(index);
        let follows_attribute = before.last().is_some_and(|token| token.is("]"));
        if (!follows_attribute || !rest[0].is("#"))
            && let Some(length) = self.extern_crate(rest)
        {
            return length;
        }
        match rest {
            [keyword, ..] if keyword.is("use") => return 1 + self.import(&rest[1..]),
            [keyword, declared, ..] if is_one_of(keyword, &["mod", "struct", "enum", "type", "trait"]) => {
                self.scopes.current().declared.extend(name(declared));
            }
            [open, ..] if open.is("{") => {
                let is_module = matches!(before, [.., keyword, _name] if keyword.is("mod"));
                self.scopes.enter(is_module);
            }
            [close, ..] if close.is("}") => self.scopes.leave(),
            [called, bang, open, ..] if bang.is("!") && opens_group(open) && !continues_path(before) => {
                self.calls.push((*called, self.scopes.here()));
            }
            _ if may_start_with_crate(rest) && !continues_path(before) => {
                self.add(before.last(), &rest[0], MentionForm::Path, false);
            }
            _ => {}
        }
        1
    }

    fn add(&mut self, previous: Option<&Token>, token: &Token<'a>, form: MentionForm, binds: bool) {
        let Some(written) = name(token) else {
            return;
        };
        let separator = previous.filter(|previous| previous.is("::"));
        self.candidates.push(Candidate {
            mention: Mention {
                name: written,
                written,
                range: separator.unwrap_or(token).start..token.end(),
                form,
                binds,
            },
            place: separator.is_none().then_some(self.scopes.here()),
        });
    }

    /// Takes in `#[macro_use] extern crate name as alias`, and gives its length.
    fn extern_crate(&mut self, tokens: &[Token<'a>]) -> Option<usize> {
        let (attributes, rest) = split_attributes(tokens);
        let rest = without_visibility(rest);
        if !starts_with(rest, &["extern", "crate"]) {
            return None;
        }
        let written = name(rest.get(2)?)?;
        let alias = match &rest[3..] {
            [keyword, alias, ..] if keyword.is("as") => name(alias),
            _ => None,
        };
        if let Some(alias) = alias {
            self.aliases.insert(alias, written);
        }
        let macro_use = attributes.iter().find(|attribute| attribute.is("macro_use"));
        self.candidates.push(Candidate {
            mention: Mention {
                name: written,
                written,
                range: span(&rest[..3]),
                form: MentionForm::ExternCrate(macro_use.map(Attribute::range)),
                binds: alias.is_none(),
            },
            place: None,
        });
        Some(tokens.len() - rest.len() + 3)
    }

    /// Takes in what follows a `use`, and gives its length.
    fn import(&mut self, tokens: &[Token<'a>]) -> usize {
        let mut path = Ends::default();
        let mut prefixes = Vec::new();
        for (index, token) in tokens.iter().enumerate() {
            let scope = self.scopes.current();
            match token.text {
                b"::" | b"as" => {}
                b"{" => prefixes.push(path),
                b"*" => {
                    scope.sees_outer_modules |= matches!(path.first, Some("super" | "crate"));
                    path.last = None;
                }
                b"," | b"}" | b";" => {
                    let is_empty = index > 0 && is_one_of(&tokens[index - 1], &[",", "{", "}"]);
                    // `use memoise::memoise` does not hide the crate.
                    if !is_empty && path.last != path.first {
                        scope.imported.extend(path.last);
                    }
                    let Some(&prefix) = prefixes.last() else {
                        return index;
                    };
                    path = prefix;
                    if token.is("}") {
                        prefixes.pop();
                    }
                }
                _ if token.word().is_none() => return index,
                _ if path.first.is_none() => {
                    path.first = token.word();
                    path.last = token.word();
                    let binds = tokens
                        .get(index + 1)
                        .is_some_and(|next| !is_one_of(next, &["::", "as"]));
                    self.add(tokens[..index].last(), token, MentionForm::Use, binds);
                }
                b"self" => {}
                _ => path.last = name(token),
            }
        }
        tokens.len()
    }
}

fn is_among(word: &[u8], list: &str) -> bool {
    list.split(' ').any(|listed| listed.as_bytes() == word)
}

/// `name::<T>` is a function or a type, and so is a name in upper case.
fn may_start_with_crate(tokens: &[Token]) -> bool {
    let [first, separator, next, ..] = tokens else {
        return false;
    };
    separator.is("::") && !next.is("<") && !first.text[0].is_ascii_uppercase() && !is_among(first.text, KEYWORDS)
}

/// Whether a name after these tokens is a later part of a path.
fn continues_path(before: &[Token]) -> bool {
    match before {
        [.., previous, separator] if separator.is("::") => {
            let closes_generics = previous.is(">") && previous.end() == separator.start;
            closes_generics || (previous.word().is_some() && !is_among(previous.text, KEYWORDS))
        }
        _ => false,
    }
}

/// One of the scopes.
#[derive(Clone, Copy, Default)]
struct ScopeId(usize);

/// A module, or any other pair of braces.
#[derive(Default)]
struct Scope<'a> {
    /// Modules and types.
    declared: HashSet<&'a str>,
    imported: HashSet<&'a str>,
    /// It has a `use super::*` or the like.
    sees_outer_modules: bool,
    parent: Option<ScopeId>,
    is_module: bool,
}

/// Which names a crate declares or imports, and where they can be seen.
struct Scopes<'a> {
    all: Vec<Scope<'a>>,
    here: ScopeId,
}

impl<'a> Scopes<'a> {
    fn new() -> Self {
        Self {
            all: vec![Scope::default()],
            here: ScopeId::default(),
        }
    }

    fn here(&self) -> ScopeId {
        self.here
    }

    fn current(&mut self) -> &mut Scope<'a> {
        &mut self.all[self.here.0]
    }

    fn enter(&mut self, is_module: bool) {
        self.all.push(Scope {
            parent: Some(self.here),
            is_module,
            ..Scope::default()
        });
        self.here = ScopeId(self.all.len() - 1);
    }

    fn leave(&mut self) {
        self.here = self.current().parent.unwrap_or_default();
    }

    fn imports(&self, name: &str, place: ScopeId) -> bool {
        self.seen_from(place).iter().any(|scope| scope.imported.contains(name))
    }

    fn declares(&self, name: &str, place: ScopeId) -> bool {
        self.seen_from(place).iter().any(|scope| scope.declared.contains(name))
    }

    fn seen_from(&self, place: ScopeId) -> Vec<&Scope<'a>> {
        let outwards = iter::successors(Some(&self.all[place.0]), |scope| Some(&self.all[scope.parent?.0]));
        let mut seen = Vec::new();
        let mut sees_outer_modules = false;
        for scope in outwards.take(LONGEST_SEARCH) {
            seen.push(scope);
            sees_outer_modules |= scope.sees_outer_modules;
            if scope.is_module && !sees_outer_modules {
                break;
            }
        }
        seen
    }
}
