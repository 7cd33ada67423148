//! `harness import`: a source makes an `Offer`, which goes to a problem as cases and lines of `problem.toml`.

mod archive;
mod companion;
mod destination;
mod folder;
mod http;
mod listener;
mod offer;
mod page;
mod settle;
mod summary;

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use clap::Args;

use self::destination::{Destination, Neighbourhood};
use self::listener::{Arrival, DEFAULT_PORT};
use self::offer::{Identity, Offer};
use self::settle::{JudgeKey, settle};
use super::scaffold::{Form, Plan, Template};
use super::{PlaceFlags, Status, clipboard};
use crate::base::{Decoding, Notes, decode, files, text};
use crate::problem::cases::merge;
use crate::problem::location::latest_source;
use crate::problem::{Choice, Location, Problem};
use crate::process;
use crate::report::{self, Closed, Console};
use crate::settings::judge::NameParser;
use crate::settings::{Language, Values};

pub const EXAMPLES: &str = "\
Examples:
  harness import --listen         then click the extension's button in the browser
  harness import --listen --flat  the same, for a round as a.cpp, b.cpp, ...
  harness import --clipboard      after selecting and copying the problem's page
  harness import ~/Downloads/tests.zip
  harness import ../package

Cases and limits are imported, and never a program. A post for another problem gets a place of its own.";

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    source: Source,
    /// The port to listen on
    #[arg(long, value_name = "N", default_value_t = DEFAULT_PORT, conflicts_with_all = ["path", "clipboard"])]
    port: u16,
    /// The online judge that the problem is for [default: known from its address]
    #[arg(long, value_name = "NAME", value_parser = NameParser)]
    judge: Option<String>,
    /// The language of any new problem [default: that of this problem, else `language` in config.toml]
    #[arg(short, long, value_name = "NAME")]
    language: Option<String>,
    /// Make any new problem NAME.EXT and NAME.cases/, in place of a folder
    #[arg(long)]
    flat: bool,
    #[command(flatten)]
    place: PlaceFlags,
    /// Copy case files as they are, without decoding BOMs, UTF-16 or line ends
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    #[arg(hide_possible_values = true)]
    raw: Option<bool>,
}

#[derive(Args)]
#[group(required = true, multiple = false)]
struct Source {
    /// A folder, a zip, a Competitive Companion JSON file, or a problem's page as text or HTML; `-` is stdin
    path: Option<PathBuf>,
    /// Wait for one problem or contest from the browser extension
    #[arg(long)]
    listen: bool,
    /// Take the samples and limits from the page that is on the clipboard
    #[arg(long)]
    clipboard: bool,
}

impl Arguments {
    fn open(&self, location: Location, notes: &Notes) -> Result<Problem> {
        let flags = Values {
            raw: self.raw,
            judge: self.judge.clone(),
            ..Values::default()
        };
        Problem::open(location, flags, notes)
    }

    fn problem(&self, choice: Choice, notes: &Notes) -> Result<Problem> {
        self.open(self.place.locate(None, choice)?, notes)
    }
}

pub fn run(args: &Arguments, notes: &Notes) -> Result<Status> {
    let here = args.problem(Choice::Leave, notes)?;
    report::warnings(notes);
    // A slip in its name should show before any wait.
    language(args, &here)?;
    if args.source.listen {
        listen(args)?;
    } else {
        take(args, read(&args.source, &here)?, notes)?;
    }
    Ok(Status::Passed)
}

fn read(source: &Source, here: &Problem) -> Result<Offer> {
    let Some(path) = &source.path else {
        return read_clipboard();
    };
    if path == Path::new("-") {
        report::prompt("Paste the problem's page")?;
        return process::while_idle(|| Offer::from_text(io::stdin(), "stdin"));
    }
    let decoding = here.settings.decoding;
    if files::is_same(path, &here.location.root)
        && let Some(offer) = folder::read_loose(path, decoding)?
    {
        return Ok(offer);
    }
    Offer::read(path, decoding)
}

fn read_clipboard() -> Result<Offer> {
    // The HTML has the borders of each sample, which plain text leaves to guesswork.
    if let Some(html) = clipboard::read_html()
        && let Ok(page) = page::parse(&html)
    {
        return Offer::from_page(page);
    }
    let text = clipboard::read()
        .map_err(|error| anyhow!("{error:#}\ncopy the problem's page, or paste it into `harness import -`"))?;
    Offer::from_text(text.as_bytes(), "the clipboard")
}

fn listen(args: &Arguments) -> Result<()> {
    let (port, arrivals) = listener::listen(args.port)?;
    Console::Stdout.print(format!(
        "Listening on localhost:{port}. Click Competitive Companion's button on a problem or contest."
    ))?;
    let mut received_by_contest = HashMap::<String, HashSet<_>>::new();
    for arrival in arrivals {
        // Each arrival gets its own, so that what is said of one problem is said of the next too.
        let notes = Notes::default();
        let (post, mut reply) = match arrival {
            Arrival::Post(post, reply) => (post, reply),
            Arrival::Refused(reason) => {
                notes.warn(format!("refused a request: {reason}"));
                report::warnings(&notes);
                continue;
            }
        };
        let taken = post.offer().and_then(|offer| take(args, offer, &notes));
        report::remaining_notes(&notes);
        match taken {
            Ok(()) => reply.is_imported = true,
            Err(error) if error.is::<Closed>() => return Err(error),
            Err(error) => {
                report::error(&error);
                continue;
            }
        }

        let Some(batch) = post.batch else { break };
        let received = received_by_contest.entry(batch.id).or_default();
        received.insert((post.url, post.name));
        if received.len() >= batch.size {
            break;
        }
        report::status(&format!("{} of {} problems so far", received.len(), batch.size));
    }
    Ok(())
}

fn take(args: &Arguments, mut offer: Offer, notes: &Notes) -> Result<()> {
    let judge = args.judge.as_deref();
    let Some(post) = &offer.identity else {
        return save(&offer, &args.problem(Choice::Refuse, notes)?, judge, notes);
    };
    offer.check_files()?;
    let here = args.problem(Choice::Leave, notes)?;
    let mut around = Neighbourhood::of(&here.location);
    if args.flat {
        around.form = Form::SideBySide;
    }
    // Until the problem has its address, another import could take it for a different one. A cases folder has a turn
    // of its own, and nobody can wait for two on one folder.
    let has_own_turn = [&here.location.cases_folder, files::folder_of(&here.settings_file)]
        .iter()
        .any(|folder| files::is_same(folder, &around.folder));
    let _turn = (!has_own_turn).then(|| process::lock_folder(&around.folder));
    let problem = problem_for(post, args, here, &around, notes)?;
    companion::correct_limits(&mut offer, &text::escape(&language(args, &problem)?.name));
    save(&offer, &problem, judge, notes)
}

/// Imports what was pasted as an input, if it is a whole page instead. `is_cut` says that a line has lost its end.
pub fn take_if_page(pasted: &[u8], is_cut: bool, problem: &Problem, notes: &Notes) -> Result<bool> {
    let pasted = decode::text(pasted).into_owned();
    if problem.settings.decoding == Decoding::Raw || !page::looks_like_page(&pasted) {
        return Ok(false);
    }
    let page = page::parse(&pasted).context("that is a problem's page, but nothing was saved")?;
    // A long paragraph may lose its end, but a sample must not. Mending may have shortened its line.
    let is_long = |text: &str| text.lines().any(|line| line.len() >= process::LONGEST_TYPED_LINE / 3);
    ensure!(
        !(is_cut && page.samples.iter().any(|it| is_long(&it.input) || is_long(&it.answer))),
        "the terminal cut off a long line of that page, so nothing was saved\nuse `harness import --clipboard`"
    );
    save(&Offer::from_page(page)?, problem, None, notes)?;
    Ok(true)
}

/// Finds the problem that a post is for, or makes it.
fn problem_for(
    post: &Identity,
    args: &Arguments,
    here: Problem,
    around: &Neighbourhood,
    notes: &Notes,
) -> Result<Problem> {
    match around.choose(&here, post, args.place.problem.is_some()) {
        Destination::Here => Ok(here),
        Destination::Existing(location) => args.open(location, notes),
        Destination::New(name) => {
            let plan = Plan::new(&name, around.form, language(args, &here)?, &here.settings)?;
            plan.create(None)?;
            args.open(plan.location, notes)
        }
    }
}

/// Saves an offer's cases and settings in this problem, and says what it did. `judge` is from the command line.
fn save(offer: &Offer, problem: &Problem, judge: Option<&str>, notes: &Notes) -> Result<()> {
    let solution = problem.solution(None).ok();
    let had_cases = problem.cases(solution.as_deref(), &Notes::default()).is_ok();
    let judge = match judge {
        Some(name) => JudgeKey::Set(name),
        None if had_cases => JudgeKey::OnlyAdvise,
        None => JudgeKey::FromAddress,
    };

    let folder = &problem.location.cases_folder;
    let merged = merge::merge(folder, &offer.cases, problem.settings.decoding)?;
    fs_err::create_dir_all(folder)?;
    let settled = settle(offer, problem, judge, notes);
    summary::print(offer, folder, &merged, settled.as_deref().unwrap_or_default())?;
    for warning in &offer.warnings {
        notes.warn(warning);
    }
    if had_cases {
        // This warns if the cases that it had were elsewhere, and are now left out.
        let _ = problem.cases(solution.as_deref(), notes);
    }
    report::warnings(notes);
    settled.context("the cases are saved, but not the limits")?;
    Ok(())
}

/// That of the flag, else that of the solution at hand, else the user's own default.
fn language<'a>(args: &Arguments, here: &'a Problem) -> Result<&'a Language> {
    let languages = &here.settings.languages;
    if let Some(name) = &args.language {
        return languages.named(name);
    }
    let solution = here
        .solution(None)
        .ok()
        .or_else(|| latest_source(&here.location.root, languages));
    if let Some(own) = solution.and_then(|solution| languages.of(&solution))
        && Template::of(own).is_ok()
    {
        return Ok(own);
    }
    languages.named(&here.settings.language)
}
