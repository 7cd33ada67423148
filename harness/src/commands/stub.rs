//! `harness stub`

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::{Args, ValueEnum};

use super::editor::Editor;
use super::{PlaceFlags, Status, scaffold};
use crate::base::{Notes, files, text};
use crate::problem::{Choice, Problem};
use crate::settings::{Language, Protocol, Values};
use crate::{process, report, source};

pub const EXAMPLES: &str = "\
Examples:
  harness stub reference                then `harness stress` uses it
  harness stub checker -p c -l cpp
  harness stub interactor generator

Your own is templates/ROLE.EXT beside config.toml. Nothing is overwritten.";

#[derive(Args)]
pub struct Arguments {
    /// What to write
    #[arg(value_name = "ROLE", required = true)]
    roles: Vec<Role>,
    /// python or cpp, or a language of your own templates [default: the solution's if it can be, else python]
    #[arg(short, long, value_name = "NAME")]
    language: Option<String>,
    #[command(flatten)]
    place: PlaceFlags,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
enum Role {
    Reference,
    Generator,
    Checker,
    Interactor,
}

impl Role {
    fn key(self) -> String {
        self.to_possible_value()
            .map(|it| it.get_name().into())
            .unwrap_or_default()
    }

    fn built_in(self, language: &Language) -> Option<&'static str> {
        Some(match (self, language.name.as_str()) {
            (Self::Reference, "python") => include_str!("templates/reference.py"),
            (Self::Generator, "python") => include_str!("templates/generator.py"),
            (Self::Checker, "python") => include_str!("templates/checker.py"),
            (Self::Interactor, "python") => include_str!("templates/interactor.py"),
            (Self::Reference, "cpp") => include_str!("templates/reference.cpp"),
            (Self::Generator, "cpp") => include_str!("templates/generator.cpp"),
            (Self::Checker, "cpp") => include_str!("templates/checker.cpp"),
            (Self::Interactor, "cpp") => include_str!("templates/interactor.cpp"),
            _ => return None,
        })
    }

    /// The user's own, else the built-in one.
    fn template(self, language: &Language) -> Result<Option<Vec<u8>>> {
        match scaffold::own_template(&self.key(), language).filter(|path| path.is_file()) {
            Some(path) => source::read(&path).map(Some),
            None => Ok(self.built_in(language).map(Into::into)),
        }
    }
}

/// A file that is not written yet, and whose name and key are known to be free.
struct Stub {
    key: String,
    path: PathBuf,
    code: Vec<u8>,
}

pub fn run(args: &Arguments, notes: &Notes) -> Result<Status> {
    let problem = Problem::open(args.place.locate(None, Choice::Refuse)?, Values::default(), notes)?;
    let mut roles = args.roles.clone();
    roles.sort();
    roles.dedup();
    let plan = |&role| plan(role, args.language.as_deref(), &problem);
    let stubs: Vec<Stub> = roles.iter().map(plan).collect::<Result<_>>()?;

    let folder = files::folder_of(&problem.settings_file);
    fs_err::create_dir_all(folder)?;
    let _turn = process::lock_folder(folder);
    let mut editor = Editor::open(&problem.settings_file)?;
    for Stub { key, path, code } in &stubs {
        files::write_new(path, code)?;
        editor.set(key, way_from(folder, path)?)?;
    }
    editor.save()?;
    for Stub { key, path, .. } in &stubs {
        let file = text::path(&problem.settings_file);
        report::done(
            "Created",
            format!("{} for you to fill in, as the `{key}` in {file}", text::path(path)),
        )?;
    }
    Ok(Status::Passed)
}

fn plan(role: Role, language: Option<&str>, problem: &Problem) -> Result<Stub> {
    let settings = &problem.settings;
    let key = role.key();
    let present = match role {
        Role::Reference => &settings.reference,
        Role::Generator => &settings.generator,
        Role::Checker => &settings.checker,
        Role::Interactor => &settings.interactor,
    };
    if let Some(present) = present {
        bail!("the problem has its {key} already: {}", text::path(present));
    }
    ensure!(
        role < Role::Checker || settings.protocol == Protocol::Testlib,
        "a stub speaks testlib's protocol, but this problem's `protocol` is kattis"
    );

    let of_solution = problem.solution(None).ok().and_then(|it| settings.languages.of(&it));
    let language = match (language, of_solution) {
        (Some(name), _) => settings.languages.named(name)?,
        (None, Some(own)) if role.template(own)?.is_some() => own,
        (None, _) => settings.languages.named("python")?,
    };
    let name = language.file_name(&key);
    let code = role.template(language)?.with_context(|| {
        let language = text::escape(&language.name);
        format!("there is no {key} in {language}; give -l python or -l cpp, or save your own as templates/{name}")
    })?;
    let path = match problem.location.side_by_side_folder() {
        Some(cases) => cases.with_extension(name),
        None => problem.location.root.join(name),
    };
    ensure!(
        path.symlink_metadata().is_err(),
        "{} is there already; to use it, set `{key}` in {}",
        text::path(&path),
        text::path(&problem.settings_file)
    );
    Ok(Stub { key, path, code })
}

/// As a settings file in `folder` names the file.
fn way_from(folder: &Path, file: &Path) -> Result<String> {
    Ok(match files::path_below(files::folder_of(file), folder) {
        Some(down) => "../".repeat(down.components().count()) + files::name(file),
        None => files::to_slash(&files::absolute(file)?),
    })
}
