//! Tells a build that failed for what this machine lacks from one that the judge would fail too.

use anyhow::{Result, bail};

use super::flags::Driver;
use super::preprocessed;
use crate::base::text;
use crate::compile::cache::Compilation;
use crate::compile::job::Job;
use crate::compile::matching::undeclared;
use crate::process::Invocation;
use crate::settings::{Version, judge};
use crate::source;

/// What ac-library declares, apart from the many names with `modint` in them.
const ATCODER_NAMES: &str = "convolution convolution_ll crt dsu fenwick_tree floor_sum inv_mod lazy_segtree lcp_array \
    mcf_graph mf_graph pow_mod scc_graph segtree suffix_array two_sat z_algorithm";

/// Names a cause that is on this machine. Fails if the judge would have what is missing, so that there is no verdict.
pub fn explain(job: &Job, driver: Option<&Driver>, command: &Invocation, compilation: &mut Compilation) -> Result<()> {
    let header = match (stopped_at(&compilation.log), driver) {
        (Some(header), _) => Some(header.to_owned()),
        (None, Some(driver)) => passed_over(driver, command, &compilation.log)?,
        (None, None) => None,
    };
    if let Some(header) = header {
        let remedy = remedy(&header);
        let is_standard_there = judge::gcc_headers()
            .get(&header)
            .is_some_and(|&since| job.theirs.version >= Some(Version::new(since, 0)));
        if is_standard_there || source::c::is_listed(&header, &job.theirs.headers) {
            bail!(
                "cannot build {}: {} has <{}>, but this machine does not\n{}",
                text::path(&job.sources.named),
                job.judges_title(),
                text::escape(header),
                remedy.unwrap_or("install it, and name its folder with -I in `local-flags`")
            );
        }
        if let Some(remedy) = remedy {
            compilation.log += &format!("note: {remedy}\n");
            return Ok(());
        }
    }
    if compilation.log.contains("undefined reference to `main'") && job.builder.settings.grader.is_none() {
        let advice = "it has no `main`; if the task comes with a grader, give --grader FILE";
        compilation.advice.push(advice.into());
    }
    // An older compiler may give any error at all for what it does not know.
    if let (Some(theirs), Some(driver)) = (job.theirs.version, driver)
        && let Some(ours) = driver.gcc_version()?
        && ours.major < theirs.major
    {
        compilation.advice.push(format!(
            "this machine's GCC {ours} is older than {}'s {theirs}, so a newer feature would fail only here{}",
            job.judges_title(),
            job.setup_hint()
        ));
    }
    Ok(())
}

/// The header that GCC or Clang did not find.
fn stopped_at(log: &str) -> Option<&str> {
    let (_, message) = log.lines().find_map(|line| line.split_once("fatal error: "))?;
    let by_gcc = message.strip_suffix(": No such file or directory");
    by_gcc.or_else(|| message.strip_prefix('\'')?.strip_suffix("' file not found"))
}

/// The header that a `__has_include` did not find, if the first name that the compiler misses would have come with it.
fn passed_over(driver: &Driver, command: &Invocation, log: &str) -> Result<Option<String>> {
    let Some((_, name)) = undeclared(log).next() else {
        return Ok(None);
    };
    let is_of_atcoder = name.contains("modint") || ATCODER_NAMES.split(' ').any(|it| it == name);
    for guard in source::c::has_includes(&driver.job.code) {
        let would_bring_it = guard.guarded_words.iter().any(|word| word == name)
            || (is_of_atcoder && guard.header.starts_with("atcoder/"));
        if would_bring_it && !preprocessed::finds(driver, command, &guard.header)? {
            return Ok(Some(guard.header));
        }
    }
    Ok(None)
}

fn remedy(header: &str) -> Option<&'static str> {
    if header == source::c::EVERY_HEADER {
        Some(
            "only GCC's library has bits/stdc++.h: include each header by its name, \
             or install GCC and name it in `build` under [languages.cpp]",
        )
    } else if header.ends_with("testlib.h") {
        Some("put testlib.h beside this source; it is at https://github.com/MikeMirzayanov/testlib")
    } else if header.starts_with("atcoder/") {
        Some("get it from https://github.com/atcoder/ac-library, and name its folder with -I in `local-flags`")
    } else if judge::gcc_headers().contains_key(header) {
        Some("this header needs a newer compiler; `harness setup` installs that of most judges")
    } else {
        None
    }
}
