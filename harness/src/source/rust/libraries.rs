//! Appends the libraries that a program uses as modules, and points every path at their new places.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::prune::prune;
use super::relocate::{Home, Relocation, Target};
use super::tokens::tokens;
use super::{crate_names, join_modules, macros};
use crate::base::files;
use crate::source::cargo::{Dependency, Graph, Named, Package, identifier};
use crate::source::{Bundler, Part, enclose};

/// A library that is inlined.
struct Library {
    folder: PathBuf,
    /// Its name among the others.
    module: String,
    code: Vec<u8>,
    uses: Named,
}

struct Libraries {
    /// The module at the program's root that holds them all.
    parent: String,
    list: Vec<Library>,
}

/// `code` is the program in `path`, with its modules. If it names no library, it stays as it is.
pub fn append_libraries(bundler: &mut Bundler, path: &Path, code: Vec<u8>) -> Result<Vec<u8>> {
    let names = crate_names(&code);
    if names.is_empty() {
        return Ok(code);
    }
    let Some(package) = Package::around(path, &names)? else {
        return Ok(code);
    };
    let uses = package.for_program(&names);
    let libraries = Libraries {
        parent: unused_name("libs", &tokens(&code).iter().filter_map(|token| token.word()).collect()),
        list: gather(bundler, &package, &uses)?,
    };

    let program = libraries.relocation(None, &uses).apply(&code);
    if libraries.list.is_empty() {
        return Ok(program.code);
    }
    let mut modules = Vec::new();
    let mut macro_crates = BTreeSet::new();
    for library in &libraries.list {
        let moved = libraries.relocation(Some(library), &library.uses).apply(&library.code);
        modules.extend(enclose(&format!("pub mod {} {{\n", library.module), &moved.code, "}\n"));
        macro_crates.extend(moved.macro_crates);
    }
    let mut opening: String = macro_crates
        .iter()
        .map(|name| format!("#[macro_use]\nextern crate {name} as _;\n"))
        .collect();
    opening += &format!("\n#[allow(unused)]\nmod {} {{\n", libraries.parent);
    let program = enclose("", &program.code, &opening);
    let bundle = |modules: &[u8]| [&program, modules, b"}\n"].concat();
    let whole = bundle(&modules);
    if bundler.room.is_none_or(|room| whole.len() as u64 <= room.0) {
        return Ok(whole);
    }

    let pruned = prune(&modules, &program);
    bundler.has_pruned = !pruned.modules.is_empty();
    let is_gone = |part: &Part| part.library.is_some() && pruned.modules.contains(module_of(&part.path));
    bundler.parts.retain(|part| !is_gone(part));
    Ok(bundle(&pruned.code))
}

/// The name of the module that a file usually holds.
fn module_of(path: &Path) -> &str {
    match files::name(path) {
        "mod.rs" => files::name(files::folder_of(path)),
        name => name.trim_end_matches(".rs"),
    }
}

/// The libraries on this machine that the program uses, and those that they use.
fn gather(bundler: &mut Bundler, own: &Package, uses: &Named) -> Result<Vec<Library>> {
    let mut graph = Graph::default();
    for dependency in uses.values() {
        graph.add(dependency)?;
    }
    let mut libraries: Vec<Library> = Vec::new();
    let mut waiting: Vec<(String, Dependency)> = uses.clone().into_iter().collect();
    while let Some((name, dependency)) = waiting.pop() {
        let Some(node) = graph.get(&dependency) else {
            continue;
        };
        let Some(target) = &node.package.library else {
            continue;
        };
        // A procedural macro runs inside the compiler, so it cannot be part of the text.
        if target.is_proc_macro || libraries.iter().any(|known| known.folder == node.package.folder) {
            continue;
        }
        let earlier_parts = bundler.parts.len();
        bundler.exists(&target.root);
        let code = join_modules(bundler, &target.root, Some(&node.features))?;
        for part in &mut bundler.parts[earlier_parts..] {
            part.library = Some(name.clone());
        }

        let names = crate_names(&code);
        // A macro may name a crate that only its caller depends on.
        let mut uses = own.for_program(&super::named_in_macros(&code));
        uses.retain(|name, _| names.contains(name));
        uses.extend(node.package.for_library(&names));
        let library = Library {
            folder: node.package.folder.clone(),
            module: unused_name(&name, &libraries.iter().map(|it| it.module.as_str()).collect()),
            code,
            uses,
        };
        for (name, dependency) in &library.uses {
            if graph.get(dependency).is_none() {
                graph.add(dependency)?;
            }
            waiting.push((name.clone(), dependency.clone()));
        }
        libraries.push(library);
    }
    Ok(libraries)
}

fn unused_name(wish: &str, taken: &BTreeSet<&str>) -> String {
    let mut name = wish.to_owned();
    while taken.contains(name.as_str()) {
        name.push('_');
    }
    name
}

impl Libraries {
    /// For a library, or else for the program.
    fn relocation(&self, library: Option<&Library>, uses: &Named) -> Relocation {
        let mut targets = BTreeMap::new();
        for (name, dependency) in uses {
            let target = match self.find(dependency) {
                Some(library) => Target::Inlined(self.home(library)),
                // The judge knows it by its own name.
                None if dependency.is_renamed() => {
                    Target::Outside(identifier(dependency.package().trim_end_matches("-rs")))
                }
                None => continue,
            };
            targets.insert(name.clone(), target);
        }
        Relocation {
            home: library.map(|library| self.home(library)),
            targets,
        }
    }

    fn find(&self, dependency: &Dependency) -> Option<&Library> {
        let folder = dependency.folder()?;
        self.list.iter().find(|library| library.folder == folder)
    }

    fn home(&self, library: &Library) -> Home {
        Home {
            parent: self.parent.clone(),
            module: library.module.clone(),
            macros: self.macros_at_root(library, &mut BTreeSet::new()),
        }
    }

    /// Those that a library exports, and those of its own libraries that it may pass on with `pub use`.
    fn macros_at_root<'s>(&'s self, library: &'s Library, seen: &mut BTreeSet<&'s str>) -> BTreeSet<String> {
        if !seen.insert(&library.module) {
            return BTreeSet::new();
        }
        let tokens = tokens(&library.code);
        let exported = macros::definitions(&tokens)
            .into_iter()
            .filter(|it| it.export.is_some());
        let mut names: BTreeSet<String> = exported.map(|definition| definition.name.into()).collect();
        for (name, dependency) in &library.uses {
            if let Some(used) = self.find(dependency) {
                let passed_on = self.macros_at_root(used, seen).into_iter();
                names.extend(passed_on.filter(|it| macros::is_passed_on(&tokens, name, it)));
            }
        }
        names
    }
}
