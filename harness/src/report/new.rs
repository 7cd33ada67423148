//! What is said of a new problem.

use anyhow::Result;
use colored::Colorize;

use super::Console;
use super::rerun::argument;
use crate::base::{files, text};
use crate::problem::scaffold::Plan;
use crate::problem::side_by_side;

pub fn created(plan: &Plan) -> Result<()> {
    let place = match plan.location.shared_form() {
        Some(_) => String::new(),
        None => format!(" in {}", text::path(&plan.location.root)),
    };
    Console::Stdout.print(format!(
        "{} a problem{place}: {}, {}",
        "Created".green().bold(),
        text::path(&plan.solution),
        text::path(&plan.settings_file)
    ))
}

pub fn next_steps(plan: &Plan) -> Result<()> {
    let location = &plan.location;
    let is_here = files::is_same(&location.root, "".as_ref());
    let mut enter = String::new();
    let mut add = "harness add".to_owned();
    if location.shared_form().is_none() {
        if !is_here {
            enter = format!("`cd {}`, ", argument(&location.root));
        }
    } else if !is_here || side_by_side::problems_in(&location.root).len() > 1 {
        add += &format!(" --cases {}", argument(&location.cases_folder));
    }
    let judge = if location.shared_form().is_some() && !is_here {
        format!("harness {}", argument(&plan.solution))
    } else {
        "harness".into()
    };
    Console::Stdout.print(format!(
        "Next: {enter}paste a sample with `{add}`, and judge with `{judge}`"
    ))
}
