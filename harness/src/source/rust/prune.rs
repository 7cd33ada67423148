//! Leaves out the modules of libraries that a program has no use for.
//!
//! It goes by words alone: a module or a `pub use` stays if code that stays has a word that it answers to. Two things
//! of one name therefore keep each other, which costs room and does no harm.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::tokens::{
    inside, is_one_of, item, opens_group, span, split_attributes, starts_with, tokens, tree_length, without_visibility,
};
use crate::base::Edited;
use crate::source::DEEPEST;
use crate::source::lexer::Token;

const DEFINING: [&str; 8] = ["fn", "struct", "enum", "union", "trait", "type", "const", "static"];
/// A word that every program has.
const ALWAYS: &str = "*";

/// A module without the pieces in it, or a `pub use`.
#[derive(Default)]
struct Piece<'a> {
    range: Range<usize>,
    parent: Option<usize>,
    module: Option<&'a str>,
    words: Vec<&'a str>,
    answers_to: Vec<&'a str>,
    /// The names of a module's items.
    defines: Vec<&'a str>,
    /// The words before the braces of each `impl`.
    implements: Vec<Vec<&'a str>>,
    /// The `a` of each `a::*`.
    globbed: Vec<&'a str>,
}

#[derive(Default)]
struct Outline<'a> {
    pieces: Vec<Piece<'a>>,
    /// A trait is used without being named, through one of its methods, constants or types.
    traits_by_member: HashMap<&'a str, Vec<&'a str>>,
}

/// `libraries` is a series of modules.
pub fn prune(libraries: &[u8], program: &[u8]) -> Vec<u8> {
    let tokens = tokens(libraries);
    let mut outline = Outline::default();
    outline.pieces.push(Piece::default());
    outline.read(&tokens, 0, 0);
    outline.answer_for_impls();
    outline.answer_for_globs();
    let kept = outline.kept(words(&super::tokens(program)));

    let mut edited = Edited::new(libraries);
    for (index, piece) in outline.pieces.iter().enumerate() {
        if !kept.contains(&index) {
            edited.close_up(piece.range.clone());
        }
    }
    edited.finish()
}

/// With those in format strings, as in `"{MOD}"`.
fn words<'a>(tokens: &[Token<'a>]) -> Vec<&'a str> {
    let formats = tokens
        .iter()
        .filter_map(Token::quoted)
        .filter(|text| text.contains('{'));
    let in_formats = formats.flat_map(|text| text.split(|c: char| !c.is_alphanumeric() && c != '_'));
    tokens.iter().filter_map(Token::word).chain(in_formats).collect()
}

/// The word after each of these keywords.
fn names_after<'a>(keywords: &[&str], tokens: &[Token<'a>]) -> Vec<&'a str> {
    let pairs = tokens.windows(2).filter(|pair| is_one_of(&pair[0], keywords));
    pairs.filter_map(|pair| pair[1].word()).collect()
}

impl<'a> Outline<'a> {
    /// Takes in the items of the module that is the piece `parent`.
    fn read(&mut self, mut tokens: &[Token<'a>], parent: usize, depth: usize) {
        while !tokens.is_empty() {
            let (attributes, rest) = split_attributes(tokens);
            let item = item(rest).unwrap_or(&rest[..tree_length(rest)]);
            let (whole, after) = tokens.split_at(tokens.len() - rest.len() + item.len());
            let mut piece = Piece {
                range: span(whole),
                parent: Some(parent),
                ..Piece::default()
            };
            let bare = without_visibility(item);
            if let [keyword, name, body @ ..] = bare
                && keyword.is("mod")
                && depth < DEEPEST
            {
                piece.module = name.word();
                piece.answers_to.extend(name.word());
                piece.words = attributes.iter().flat_map(|it| words(it.inside)).collect();
                self.pieces.push(piece);
                self.read(inside(body), self.pieces.len() - 1, depth + 1);
            } else if starts_with(item, &["pub"]) && starts_with(bare, &["use"]) {
                let last_names = bare.windows(2).filter(|pair| is_one_of(&pair[1], &[",", "}", ";"]));
                piece.answers_to = last_names.filter_map(|pair| pair[0].word()).collect();
                piece.words = words(bare);
                let globs = bare.windows(3).filter(|three| three[2].is("*"));
                piece.globbed = globs.filter_map(|three| three[0].word()).collect();
                if piece.answers_to.contains(&"self") || piece.answers_to.contains(&"_") {
                    piece.answers_to = piece.words.clone();
                }
                self.pieces[parent].defines.extend(&piece.answers_to);
                self.pieces.push(piece);
            } else {
                self.pieces[parent].words.extend(words(whole));
                self.read_item(bare, parent);
            }
            tokens = after;
        }
    }

    fn read_item(&mut self, item: &[Token<'a>], module: usize) {
        let module = &mut self.pieces[module];
        let head_length = item.iter().take_while(|token| !token.is("{")).count();
        let (head, body) = item.split_at(head_length);
        if starts_with(item, &["macro_rules", "!"]) {
            // It is called without its module's name.
            module.answers_to.extend(item.get(2).and_then(Token::word));
        } else if starts_with(head, &["impl"]) || starts_with(head, &["unsafe", "impl"]) {
            module.implements.push(words(head));
        } else if item.first().is_some_and(opens_group) {
            // The arguments of a macro, which may well define them.
            module.defines.extend(
                words(item)
                    .into_iter()
                    .filter(|word| word.starts_with(char::is_uppercase)),
            );
        } else {
            let names = names_after(&DEFINING, head).into_iter();
            module
                .defines
                .extend(names.filter(|name| !DEFINING.contains(name)).take(1));
        }
        for name in names_after(&["trait"], head) {
            for member in names_after(&["fn", "const", "type"], body) {
                self.traits_by_member.entry(member).or_default().push(name);
            }
        }
    }

    /// An `impl` for the type of another module is used without naming its own.
    fn answer_for_impls(&mut self) {
        let defined: HashSet<&str> = self.pieces.iter().flat_map(|piece| piece.defines.clone()).collect();
        for piece in &mut self.pieces {
            for head in &piece.implements {
                if !head.iter().any(|word| piece.defines.contains(word)) {
                    piece
                        .answers_to
                        .extend(head.iter().filter(|word| defined.contains(*word)));
                }
            }
        }
    }

    /// `pub use a::*` answers to all that `a` defines, and to all that the globs in `a` answer to.
    fn answer_for_globs(&mut self) {
        for index in 0..self.pieces.len() {
            let mut names = Vec::new();
            let mut seen = HashSet::new();
            let mut waiting = self.pieces[index].globbed.clone();
            while let Some(name) = waiting.pop() {
                if !seen.insert(name) {
                    continue;
                }
                if !self.pieces.iter().any(|piece| piece.module == Some(name)) {
                    // It is an enum or another crate, so there is no telling what the `*` answers to.
                    names.push(ALWAYS);
                }
                for piece in &self.pieces {
                    if piece.module == Some(name) {
                        names.extend(&piece.defines);
                    }
                    if piece
                        .parent
                        .is_some_and(|parent| self.pieces[parent].module == Some(name))
                    {
                        names.extend(piece.module);
                        waiting.extend(&piece.globbed);
                    }
                }
            }
            self.pieces[index].answers_to.extend(names);
        }
    }

    fn kept(&self, mut waiting: Vec<&'a str>) -> HashSet<usize> {
        waiting.push(ALWAYS);
        let mut answering: HashMap<&str, Vec<usize>> = HashMap::new();
        for (index, piece) in self.pieces.iter().enumerate() {
            for word in &piece.answers_to {
                answering.entry(word).or_default().push(index);
            }
        }
        let mut kept = HashSet::from([0]);
        let mut seen = HashSet::new();
        while let Some(word) = waiting.pop() {
            if !seen.insert(word) {
                continue;
            }
            waiting.extend(self.traits_by_member.get(word).into_iter().flatten());
            for &answer in answering.get(word).into_iter().flatten() {
                let mut next = Some(answer);
                while let Some(index) = next
                    && kept.insert(index)
                {
                    waiting.extend(&self.pieces[index].words);
                    next = self.pieces[index].parent;
                }
            }
        }
        kept
    }
}
