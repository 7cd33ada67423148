//! C and C++, by GCC or Clang.

mod dialect;
mod driver;
mod flags;
mod headers;
mod hints;
mod preprocessed;
mod standard;

use std::ffi::OsString;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use driver::Driver;
pub use headers::include_path;
use preprocessed::Preprocessed;

use crate::base::files;
use crate::base::files::cannot;
use crate::build::compilation::{Attempt, Compilation};
use crate::build::imitation::Imitation;
use crate::build::listing::Listing;
use crate::build::recipe::{
    Recipe, {self},
};
use crate::build::{Purpose, precompiled};
use crate::process::Invocation;
use crate::profile::{Allowance, Rule};

const EXTENSIONS: [&str; 6] = ["c", "C", "cc", "cpp", "cxx", "c++"];

pub fn is_source(path: &Path) -> bool {
    EXTENSIONS.contains(&files::extension(path))
}

pub fn fingerprint(recipe: &Recipe) -> String {
    let libraries = recipe.judge.as_ref().map(|_| flags::state_of_32_bit_libraries());
    format!("{} {libraries:?}", recipe.options.purpose.is_on_trial())
}

pub fn command(compilation: &mut Compilation) -> Result<Invocation> {
    let recipe = compilation.recipe;
    let mut command = recipe.build_command(recipe.source_argument(), compilation.products);
    command
        .args
        .extend(recipe.sources.companions.iter().map(OsString::from));
    // With this GCC lists what it read even when the command does not ask. A space would end the name.
    let depfile = recipe::depfile(compilation.products);
    if !depfile.to_string_lossy().contains(' ') {
        command.env.insert("SUNPRO_DEPENDENCIES".into(), depfile.into());
    }
    if let Some(driver) = Driver::of(&command, recipe) {
        flags::complete(compilation, &driver, &mut command)?;
    } else if recipe.strict_judge().is_some() {
        let gap = "its compiler's flags and refusals (your `build` command starts neither GCC nor Clang)";
        compilation.left_out.push(gap.into());
    }
    Ok(command)
}

pub fn compile(compilation: &mut Compilation) -> Result<Attempt> {
    let recipe = compilation.recipe;
    let mut command = command(compilation)?;
    let driver = Driver::of(&command, recipe);
    let mut attempt = if let Some(driver) = &driver
        && let Some(judge) = &recipe.judge
    {
        let written = compilation.listing_of(&compilation.local_sources);
        add_stand_ins(compilation, judge, &written, &mut command)?;
        if let Some(refusal) = apply_code_rules(compilation, judge, &written, driver, &command)? {
            return Ok(refusal);
        }
        compile_with_allowances(compilation, judge, &written, driver, &command)?
    } else {
        call_with_precompiled_header(compilation, &command)?
    };
    if !attempt.is_accepted {
        compilation.check_compiler(&recipe.source_argument(), &command)?;
        hints::add(compilation, driver.as_ref(), &mut attempt)?;
    }
    Ok(attempt)
}

/// A rule counts if it applies to the source both as it is written and as the preprocessor leaves it.
fn apply_code_rules(
    compilation: &mut Compilation,
    judge: &Imitation,
    written: &Listing,
    driver: &Driver,
    command: &Invocation,
) -> Result<Option<Attempt>> {
    let is_suspected = |rule: &&Rule| !rule.find(&written.code).is_empty();
    if !judge
        .refusals
        .iter()
        .chain(&judge.pitfalls)
        .any(|rule| is_suspected(&rule))
    {
        return Ok(None);
    }
    let reached = Preprocessed::with_includes(compilation, driver, command)?;
    Ok(reached.and_then(|reached| compilation.apply_code_rules_among(is_suspected, &reached.listing)))
}

/// Tries again for as long as the errors call for further allowances.
fn compile_with_allowances(
    compilation: &mut Compilation,
    judge: &Imitation,
    written: &Listing,
    driver: &Driver,
    command: &Invocation,
) -> Result<Attempt> {
    let mut waiting: Vec<&Allowance> = judge.allowances.iter().collect();
    let mut granted: Vec<&Allowance> = waiting.extract_if(.., |it| it.is_needed_by(&written.code)).collect();
    loop {
        let attempt = compile_with(&granted, compilation, driver, command)?;
        let count = granted.len();
        if !attempt.is_accepted {
            granted.extend(waiting.extract_if(.., |it| it.is_needed_after(&attempt.log)));
        }
        if granted.len() == count {
            return Ok(attempt);
        }
    }
}

/// Writes the judge's headers that the source names. A trusted program gets only those that this machine lacks.
fn add_stand_ins(
    compilation: &Compilation,
    judge: &Imitation,
    written: &Listing,
    command: &mut Invocation,
) -> Result<()> {
    let code = &written.code;
    let is_named = |name: &String| code.contains(&format!("{name}>")) || code.contains(&format!("{name}\""));
    if !judge.stand_ins.keys().any(is_named) {
        return Ok(());
    }
    let folder = compilation.temporary.join("judge");
    for (name, text) in &judge.stand_ins {
        let path = folder.join(name);
        fs::create_dir_all(files::folder_of(&path)).with_context(cannot("write", &path))?;
        files::write(&path, format!("{text}\n").as_bytes())?;
    }
    let flag = if judge.is_strict { "-isystem" } else { "-idirafter" };
    command.args.extend([flag.into(), folder.into()]);
    Ok(())
}

/// The user's files stay as they are: what is rewritten is the preprocessor's output.
fn compile_with(
    allowances: &[&Allowance],
    compilation: &mut Compilation,
    driver: &Driver,
    command: &Invocation,
) -> Result<Attempt> {
    let mut command = command.clone();
    let additions: Vec<&str> = allowances.iter().filter_map(|it| it.add.as_deref()).collect();
    if !additions.is_empty() {
        let header = compilation.temporary.join("judge.h");
        let text = format!("#pragma GCC system_header\n{}\n", additions.join("\n"));
        files::write(&header, text.as_bytes())?;
        command.args.extend(["-include".into(), header.into()]);
    }
    if allowances.iter().any(|allowance| allowance.rewrites())
        && let Some(preprocessed) = Preprocessed::new(compilation, driver, &command)?
    {
        return preprocessed.compile_rewritten(allowances, compilation, driver, &command);
    }
    call_with_precompiled_header(compilation, &command)
}

/// A header that may be to blame for a failure is discarded, and the compiler called again.
fn call_with_precompiled_header(compilation: &mut Compilation, command: &Invocation) -> Result<Attempt> {
    let recipe = compilation.recipe;
    let request = precompiled::Request {
        call: command,
        folder: recipe.sources.folder(),
        code: &recipe.code,
        compiler: recipe.tools.identity(),
        runner: compilation.builder.runner,
        tell: compilation.builder.tell,
    };
    let is_cpp = Driver::of(command, recipe).is_some_and(|driver| driver.is_cpp);
    let is_worth_it = is_cpp && recipe.options.purpose != Purpose::Debugger;
    let Some(header) = is_worth_it.then(|| request.header()).flatten() else {
        return compilation.call(command);
    };
    match compilation.call(&header.offer_to(command)) {
        Ok(attempt) if attempt.is_accepted || !precompiled::may_have_caused(&attempt.log) => {
            compilation.precompiled = Some(header);
            Ok(attempt)
        }
        Err(error) if compilation.builder.runner.is_cancelled() => Err(error),
        _ => {
            header.discard();
            compilation.call(command)
        }
    }
}
