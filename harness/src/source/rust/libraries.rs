//! Appends the libraries that a program uses as modules, and points every path at their new places.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::Result;

use super::prune::prune;
use super::relocate::{Home, Relocation, Target};
use super::tokens::tokens;
use super::{Features, crate_names, join_modules, relocate};
use crate::base::Size;
use crate::source::{Bundler, enclose};

/// Of one crate, by the names that its code has for them.
pub type Dependencies = BTreeMap<String, Crate>;

#[derive(Clone)]
pub enum Crate {
    /// On this machine, and so part of the text. It is an index among the libraries.
    Local(usize),
    /// From a registry, or a procedural macro, by its real name.
    Outside(String),
}

/// One of the user's, as Cargo would build it.
pub struct Library {
    pub root: PathBuf,
    pub features: Features,
    pub dependencies: Dependencies,
}

/// A library as one text, on its way into the bundle.
struct Module {
    name: String,
    code: Vec<u8>,
    uses: Dependencies,
}

struct Modules {
    /// The module at the program's root that holds them all.
    parent: String,
    /// By the index of each one's library.
    all: BTreeMap<usize, Module>,
}

pub struct Appended {
    pub code: Vec<u8>,
    /// Whether `code` has lost the modules that seemed unused.
    pub is_pruned: bool,
}

/// `code` is the program with its modules. If the result would not fit in `room`, its libraries are pruned.
pub fn append_libraries(
    bundler: &mut Bundler,
    code: &[u8],
    uses: &Dependencies,
    libraries: &[Library],
    room: Size,
) -> Result<Appended> {
    let modules = Modules {
        parent: unused_name("libs", &tokens(code).iter().filter_map(|token| token.word()).collect()),
        all: gather(bundler, uses, libraries)?,
    };
    let program = modules.relocation(None, uses).apply(code).code;
    if modules.all.is_empty() {
        return Ok(Appended {
            code: program,
            is_pruned: false,
        });
    }

    let mut inside = Vec::new();
    let mut macro_crates = BTreeSet::new();
    for module in modules.all.values() {
        let moved = modules.relocation(Some(module), &module.uses).apply(&module.code);
        inside.extend(enclose(&format!("pub mod {} {{\n", module.name), &moved.code, "}\n"));
        macro_crates.extend(moved.macro_crates);
    }
    let mut opening: String = macro_crates
        .iter()
        .map(|name| format!("#[macro_use]\nextern crate {name} as _;\n"))
        .collect();
    // The 2024 edition denies references to a `static mut`, which older libraries are full of.
    opening += &format!(
        "\n#[allow(unknown_lints, unused, static_mut_refs)]\nmod {} {{\n",
        modules.parent
    );
    let program = enclose("", &program, &opening);
    let bundle = |inside: &[u8]| [&program, inside, b"}\n"].concat();

    let whole = bundle(&inside);
    if whole.len() as u64 <= room.0 {
        return Ok(Appended {
            code: whole,
            is_pruned: false,
        });
    }
    let pruned = prune(&inside, &program);
    Ok(Appended {
        code: bundle(&pruned),
        is_pruned: true,
    })
}

/// The libraries that the program names, and those that they name.
fn gather(bundler: &mut Bundler, of_program: &Dependencies, libraries: &[Library]) -> Result<BTreeMap<usize, Module>> {
    let mut modules = BTreeMap::<usize, Module>::new();
    let mut waiting = Vec::from_iter(of_program.clone());
    while let Some((name, used)) = waiting.pop() {
        let Crate::Local(index) = used else { continue };
        if modules.contains_key(&index) {
            continue;
        }
        let library = &libraries[index];
        let code = join_modules(bundler, &library.root, Some(&library.features))?;
        // A macro may name a crate that only its caller depends on.
        let mut uses = of_program.clone();
        uses.extend(library.dependencies.clone());
        let named = crate_names(&code);
        uses.retain(|name, _| named.contains(name));
        waiting.extend(uses.clone());
        let name = unused_name(&name, &modules.values().map(|module| module.name.as_str()).collect());
        modules.insert(index, Module { name, code, uses });
    }
    Ok(modules)
}

fn unused_name(wish: &str, taken: &BTreeSet<&str>) -> String {
    let mut name = wish.to_owned();
    while taken.contains(name.as_str()) {
        name.push('_');
    }
    name
}

impl Modules {
    /// For a library, or else for the program.
    fn relocation(&self, module: Option<&Module>, uses: &Dependencies) -> Relocation {
        let mut targets = BTreeMap::new();
        for (name, used) in uses {
            let target = match used {
                Crate::Local(index) => Target::Inlined(self.home(&self.all[index])),
                // The judge knows it by its own name.
                Crate::Outside(real) if real != name => Target::Outside(real.clone()),
                Crate::Outside(_) => continue,
            };
            targets.insert(name.clone(), target);
        }
        Relocation {
            home: module.map(|module| self.home(module)),
            targets,
        }
    }

    fn home(&self, module: &Module) -> Home {
        Home {
            parent: self.parent.clone(),
            module: module.name.clone(),
            macros: self.macros_at_root(module, &mut BTreeSet::new()),
        }
    }

    /// Those that a library exports, and those of its own libraries that it may pass on with `pub use`.
    fn macros_at_root<'s>(&'s self, module: &'s Module, seen: &mut BTreeSet<&'s str>) -> BTreeSet<String> {
        if !seen.insert(&module.name) {
            return BTreeSet::new();
        }
        let tokens = tokens(&module.code);
        let exported = relocate::macros(&tokens).into_iter().filter(|it| it.export.is_some());
        let mut names: BTreeSet<String> = exported.map(|it| it.name.into()).collect();
        for (name, used) in &module.uses {
            if let Crate::Local(index) = used {
                let passed_on = self.macros_at_root(&self.all[index], seen).into_iter();
                names.extend(passed_on.filter(|it| relocate::is_passed_on(&tokens, name, it)));
            }
        }
        names
    }
}
