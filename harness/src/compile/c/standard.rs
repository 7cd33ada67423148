//! Chooses the standard of C or C++ to ask for.

use anyhow::Result;

use super::driver::Driver;
use crate::settings::Words;

/// The standards, oldest first. Each has its name, then what compilers called it while it was a draft.
const STANDARDS: [[&str; 2]; 12] = [
    ["90", "89"],
    ["99", "9x"],
    ["11", "1x"],
    ["17", "18"],
    ["23", "2x"],
    ["++98", "++03"],
    ["++11", "++0x"],
    ["++14", "++1y"],
    ["++17", "++1z"],
    ["++20", "++2a"],
    ["++23", "++2b"],
    ["++26", "++2c"],
];

/// Returns the standard that must replace the one in the build command, if any. The judge's comes first, then the
/// package's, then the built-in one. The user's own choice is left for the compiler to accept or to refuse.
pub fn wanted<'a>(driver: &Driver<'a>) -> Option<&'a str> {
    let plan = driver.plan;
    let in_flags = plan.language_flags().into_iter().rev().find_map(Words::standard);
    let in_command = plan.language.build.standard();
    if let Some(judges) = &plan.profile.standard {
        // A trusted program gets the judge's standard only if that is newer. Most compilers default to that of 2017.
        let own = in_flags
            .or(in_command)
            .unwrap_or(if driver.is_cpp { "c++17" } else { "c17" });
        if plan.strict_judge().is_some() || position(judges) >= position(own) {
            return Some(judges);
        }
    }
    let is_built_in =
        !plan.language.has_own_flags && in_command.is_none() && in_flags == plan.language.flags.standard();
    let of_package = plan.env.settings.extras.standard_of(&plan.sources.named);
    of_package.or(in_flags.filter(|_| is_built_in))
}

/// Returns the newest standard, up to `wanted`, that the compiler has.
pub fn nearest(wanted: &str, driver: &Driver) -> Result<Option<String>> {
    let Some(newest) = position(wanted) else {
        // It may be newer than this program, so the compiler decides.
        return Ok(Some(wanted.into()));
    };
    let dialect = if wanted.starts_with("gnu") { "gnu" } else { "c" };
    for year in STANDARDS[..=newest].iter().rev().flatten() {
        let name = format!("{dialect}{year}");
        if year.starts_with("++") == driver.is_cpp && driver.accepts(&[format!("-std={name}").into()])? {
            return Ok(Some(name));
        }
    }
    Ok(None)
}

/// Returns the usual name, such as `C++20` for `gnu++2a`.
pub fn title(name: &str) -> String {
    position(name).map_or(name.into(), |index| format!("C{}", STANDARDS[index][0]))
}

fn position(name: &str) -> Option<usize> {
    let year = name.strip_prefix("gnu").or_else(|| name.strip_prefix('c'))?;
    STANDARDS.iter().position(|names| names.contains(&year))
}
