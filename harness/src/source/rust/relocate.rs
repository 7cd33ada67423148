//! Rewrites one crate for a bundle, in which libraries are modules.
//!
//! `#[macro_export]` puts a macro at the root of the bundle, where two libraries could clash. So each exported macro
//! gets its library's name in front, and the library imports it back under its own.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::mentions::{MacroCall, Mention, MentionForm, mentions};
use super::tokens::{item, name, span, split_attributes, starts_with, tokens, tree_length};
use crate::base::Edited;
use crate::source::enclose;
use crate::source::lexer::Token;

/// The place of a library in the bundle.
pub struct Home {
    pub parent: String,
    pub module: String,
    /// What `#[macro_use]` would import from it.
    pub macros: BTreeSet<String>,
}

pub enum Target {
    Inlined(Home),
    /// A crate that stays outside, by its real name.
    Outside(String),
}

pub struct Relocation {
    /// None for the program, which stays at the root.
    pub home: Option<Home>,
    /// By the names that this crate has for them.
    pub targets: BTreeMap<String, Target>,
}

pub struct Relocated {
    pub code: Vec<u8>,
    /// The outside crates from which a library takes all macros. Only the root can ask for that.
    pub macro_crates: BTreeSet<String>,
}

struct Rewriter<'a> {
    relocation: &'a Relocation,
    edited: Edited<'a>,
    /// The paths that replace the bare names of the macros that it exports.
    own_macros: BTreeMap<String, String>,
    /// The same for those that it takes with `#[macro_use]`.
    global_macros: BTreeMap<String, String>,
    macro_crates: BTreeSet<String>,
}

impl Home {
    /// From the root, without `crate`.
    fn suffix(&self) -> String {
        format!("::{}::{}", self.parent, self.module)
    }

    fn path(&self) -> String {
        format!("crate{}", self.suffix())
    }

    fn exported_name(&self, name: &str) -> String {
        format!("__{}_{name}", self.module)
    }
}

impl Relocation {
    pub fn apply(&self, code: &[u8]) -> Relocated {
        let tokens = tokens(code);
        let definitions = macros(&tokens);
        let mut rewriter = Rewriter {
            relocation: self,
            edited: Edited::new(code),
            own_macros: BTreeMap::new(),
            global_macros: BTreeMap::new(),
            macro_crates: BTreeSet::new(),
        };
        let mut imports = String::new();
        if let Some(home) = &self.home {
            rewriter.move_root(&tokens, &definitions, home);
            imports = rewriter.rename_exports(code, &definitions, home);
        }
        let mentions = mentions(&tokens);
        for mention in &mentions.crates {
            rewriter.redirect(mention);
        }
        // A macro that stays as it is hides any other of its name.
        for local in &definitions {
            if local.export.is_none() || self.home.is_none() {
                rewriter.own_macros.remove(local.name);
                rewriter.global_macros.remove(local.name);
            }
        }
        for call in &mentions.calls {
            rewriter.redirect_call(call);
        }

        let mut code = rewriter.edited.finish();
        if !imports.is_empty() {
            code = enclose("", &code, &imports);
        }
        Relocated {
            code,
            macro_crates: rewriter.macro_crates,
        }
    }
}

impl Rewriter<'_> {
    /// Makes `crate` and `$crate` mean the library's module.
    fn move_root(&mut self, tokens: &[Token], definitions: &[Macro], home: &Home) {
        let exported = definitions.iter().filter(|it| it.export.is_some());
        let exported_bodies: Vec<Range<usize>> = exported.map(|it| span(it.body)).collect();
        for (index, token) in tokens.iter().enumerate() {
            let from_previous = &tokens[index.saturating_sub(1)..];
            if starts_with(from_previous, &["extern", "crate", "self"]) {
                self.edited
                    .replace(span(&from_previous[..3]), format!("use {}", home.path()));
            }
            if starts_with(from_previous, &["(", "crate", ")"]) {
                // Or a `*` in the program would bring in what the library keeps to itself. In an exported macro it
                // means the caller's crate.
                if !exported_bodies.iter().any(|body| body.contains(&token.start)) {
                    self.edited.replace(token.range(), format!("in {}", home.path()));
                }
            } else if token.is("$crate") || (token.is("crate") && !starts_with(from_previous, &["extern"])) {
                self.edited
                    .replace(token.range(), [token.text, home.suffix().as_bytes()].concat());
            }
            // A keyword since 2024, the edition of many judges.
            if token.is("gen") {
                self.edited.replace(token.range(), "r#gen");
            }
        }
    }

    /// Gives the lines that import them back.
    fn rename_exports(&mut self, code: &[u8], definitions: &[Macro], home: &Home) -> String {
        let mut imports = String::new();
        for definition in definitions {
            let Some(export) = &definition.export else {
                continue;
            };
            let exported = home.exported_name(definition.name);
            // Without `local_inner_macros`, which would look for its helpers at the root.
            self.edited.replace(export.attribute.clone(), "#[macro_export]");
            self.edited.replace(definition.range.clone(), exported.as_str());
            for condition in &export.conditions {
                imports += &String::from_utf8_lossy(&code[condition.clone()]);
            }
            let original = String::from_utf8_lossy(&code[definition.range.clone()]);
            imports += &format!("pub use crate::{exported} as {original};\n");
            self.own_macros
                .insert(definition.name.into(), format!("crate::{exported}"));
        }
        imports
    }

    fn redirect_call(&mut self, call: &MacroCall) {
        let Some(name) = name(&call.name) else {
            return;
        };
        let mut path = self.own_macros.get(name);
        if path.is_none() && !call.is_imported {
            path = self.global_macros.get(name);
        }
        if let Some(path) = path {
            self.edited.replace(call.name.range(), path.as_str());
        }
    }

    fn redirect(&mut self, mention: &Mention) {
        let relocation = self.relocation;
        let is_in_library = relocation.home.is_some();
        let target = relocation.targets.get(mention.name);
        let path = match (target, &relocation.home) {
            (Some(Target::Inlined(home)), _) => home.path(),
            (Some(Target::Outside(real)), _) => format!("::{real}"),
            (None, None) => return,
            (None, Some(home)) => match mention.name {
                "self" => home.path(),
                // Only an `extern crate` at the root would let every module name it.
                "alloc" => "::std".into(),
                name if mention.form == MentionForm::Use && self.own_macros.contains_key(name) => {
                    self.own_macros[name].clone()
                }
                name if name != mention.written || matches!(mention.form, MentionForm::ExternCrate(_)) => {
                    format!("::{name}")
                }
                _ => return,
            },
        };

        let mut replacement = path.clone();
        if mention.binds && !path.ends_with(&format!("::{}", mention.written)) {
            replacement += &format!(" as {}", mention.written);
        }
        if let MentionForm::ExternCrate(macro_use) = &mention.form {
            let is_inlined = matches!(target, Some(Target::Inlined(_)));
            replacement = if is_inlined {
                format!("use {replacement}")
            } else {
                format!("extern crate {}", replacement.trim_start_matches("::"))
            };
            if let Some(attribute) = macro_use
                && (is_inlined || is_in_library)
            {
                self.edited.replace(attribute.clone(), "#[allow(unused)]");
                self.import_all_macros(target, &path);
            }
        }
        self.edited.replace(mention.range.clone(), replacement);
    }

    fn import_all_macros(&mut self, target: Option<&Target>, path: &str) {
        let Some(Target::Inlined(home)) = target else {
            if path != "::std" {
                self.macro_crates.insert(path.trim_start_matches("::").into());
            }
            return;
        };
        for name in &home.macros {
            self.global_macros
                .entry(name.clone())
                .or_insert(format!("{path}::{name}"));
        }
    }
}

/// A macro that a crate defines with `macro_rules!`.
pub struct Macro<'t, 'a> {
    pub name: &'a str,
    /// The place of its name.
    pub range: Range<usize>,
    pub body: &'t [Token<'a>],
    pub export: Option<Export>,
}

pub struct Export {
    /// The place of its `#[macro_export]`.
    pub attribute: Range<usize>,
    /// The places of the `#[cfg]`s on it and around it.
    pub conditions: Vec<Range<usize>>,
}

/// A `#[cfg]`, and the end of the item that it is on.
struct Condition {
    attribute: Range<usize>,
    end: usize,
}

/// Leaves out the macros that other macros define.
pub fn macros<'t, 'a>(mut tokens: &'t [Token<'a>]) -> Vec<Macro<'t, 'a>> {
    let mut definitions = Vec::new();
    let mut conditions: Vec<Condition> = Vec::new();
    while let Some(first) = tokens.first() {
        conditions.retain(|condition| condition.end > first.start);
        let (attributes, rest) = split_attributes(tokens);
        for attribute in attributes.iter().filter(|attribute| attribute.is("cfg")) {
            conditions.push(Condition {
                attribute: attribute.range(),
                end: item(rest).map_or(0, |item| span(item).end),
            });
        }
        tokens = rest.get(1..).unwrap_or_default();

        if let [_keyword, _bang, defined, body @ ..] = rest
            && starts_with(rest, &["macro_rules", "!"])
            && let Some(name) = name(defined)
        {
            let (body, after) = body.split_at(tree_length(body));
            let export = attributes.iter().find(|attribute| attribute.is("macro_export"));
            definitions.push(Macro {
                name,
                range: defined.range(),
                body,
                export: export.map(|attribute| Export {
                    attribute: attribute.range(),
                    conditions: conditions.iter().map(|it| it.attribute.clone()).collect(),
                }),
            });
            tokens = after;
        }
    }
    definitions
}

/// Whether there is a `pub use` of this macro, by its name or by a `*` from this crate.
pub fn is_passed_on(tokens: &[Token], from: &str, name: &str) -> bool {
    tokens.split(|token| token.is(";")).any(|statement| {
        let mut starts = statement.windows(2);
        let Some(start) = starts.rposition(|pair| starts_with(pair, &["pub", "use"])) else {
            return false;
        };
        let has = |text: &str| statement[start..].iter().any(|token| token.is(text));
        has(name) || (has(from) && has("*"))
    })
}
