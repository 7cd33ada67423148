//! `harness new`

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::Status;
use crate::language::Languages;
use crate::problem::scaffold;
use crate::report;

pub const EXAMPLES: &str = "\
Examples:
  harness new two-sum
  harness new ../b --language cpp";

pub const DEFAULT_LANGUAGE: &str = "rust";

#[derive(Args)]
pub struct Arguments {
    /// The folder to make
    dir: PathBuf,
    /// rust, c, cpp, python, java, go or javascript
    #[arg(short, long, value_name = "NAME", default_value = DEFAULT_LANGUAGE)]
    language: String,
}

pub fn run(args: &Arguments) -> Result<Status> {
    let languages = Languages::new(&BTreeMap::new(), &args.dir)?;
    let files = scaffold::create(&args.dir, languages.named(&args.language)?)?;
    report::cases::created(&args.dir, &files)?;
    report::cases::next_steps(&args.dir)?;
    Ok(Status::Passed)
}
