//! Adds cases to a folder, unless it has them already.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result};

use super::store::{Staged, Store, Writer, safe_name};
use super::{Case, CaseFile, Cases};
use crate::base::{Decoding, Notes};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Added,
    /// Added, although a case with the same input has another answer.
    Contradicts,
    /// The input was there, and now has its answer.
    Answered,
    AlreadyThere,
}

pub struct Merged {
    /// The name that it came with, made valid.
    pub offered_as: String,
    pub case: Case,
    pub change: Change,
}

/// Saves all that is new or, on any error, nothing. `decoding` is how the folder's own files are read.
pub fn merge(folder: &Path, offered: &[Case], decoding: Decoding) -> Result<Vec<Merged>> {
    try_merge(folder, offered, decoding).context("no case was saved")
}

fn try_merge(folder: &Path, offered: &[Case], decoding: Decoding) -> Result<Vec<Merged>> {
    let offered: Vec<Digested> = offered.iter().map(Digested::of).collect::<Result<_>>()?;
    let store = Store::open(folder)?;
    let mut merger = Merger::begin(&store, decoding)?;
    let mut merged = Vec::new();
    for offer in &offered {
        merged.push(merger.take(offer)?);
    }
    merger.writer.commit()?;
    Ok(merged)
}

/// A case with the digests of its files.
struct Digested {
    case: Case,
    input: u128,
    answer: Option<u128>,
}

impl Digested {
    fn of(case: &Case) -> Result<Self> {
        Ok(Self {
            case: case.clone(),
            input: case.input.digest()?,
            answer: case.answer.as_ref().map(CaseFile::digest).transpose()?,
        })
    }
}

struct Merger<'a> {
    store: &'a Store,
    writer: Writer<'a>,
    decoding: Decoding,
    own: Cases,
    own_by_input: HashMap<u128, Vec<Digested>>,
}

impl<'a> Merger<'a> {
    fn begin(store: &'a Store, decoding: Decoding) -> Result<Self> {
        let writer = Writer::begin(store)?;
        let own = Cases::find(&store.folder, decoding, &Notes::default())?;
        let mut own_by_input = HashMap::<_, Vec<_>>::new();
        for case in &own.list {
            let digested = Digested::of(case)?;
            own_by_input.entry(digested.input).or_default().push(digested);
        }
        Ok(Self {
            store,
            writer,
            decoding,
            own,
            own_by_input,
        })
    }

    fn take(&mut self, offer: &Digested) -> Result<Merged> {
        let offered_as = safe_name(&offer.case.name);
        let (case, change) = if let Some(case) = self.find_same(offer) {
            (case, Change::AlreadyThere)
        } else if let Some(case) = self.give_answer(offer)? {
            (case, Change::Answered)
        } else if self.own_by_input.contains_key(&offer.input) {
            (self.add(&offer.case, &offered_as)?, Change::Contradicts)
        } else {
            (self.add(&offer.case, &offered_as)?, Change::Added)
        };
        Ok(Merged {
            offered_as,
            case,
            change,
        })
    }

    /// The case that has all that `offer` has.
    fn find_same(&self, offer: &Digested) -> Option<Case> {
        let mut twins = self.own_by_input.get(&offer.input)?.iter();
        let same = twins.find(|twin| offer.answer.is_none() || twin.answer == offer.answer)?;
        Some(same.case.clone())
    }

    /// Gives the answer of `offer` to a case that has its input and no answer, if there is one.
    fn give_answer(&mut self, offer: &Digested) -> Result<Option<Case>> {
        let mut twins = self.own_by_input.get_mut(&offer.input).into_iter().flatten();
        let Some(unanswered) = twins.find(|twin| twin.answer.is_none()) else {
            return Ok(None);
        };
        let Some(answer) = &offer.case.answer else {
            return Ok(None);
        };
        let place = self.own.answer_place(&unanswered.case);
        self.writer.put(self.store.stage(answer.open()?)?, &place);
        unanswered.answer = offer.answer;
        unanswered.case.answer = Some(CaseFile::new(place, self.decoding));
        Ok(Some(unanswered.case.clone()))
    }

    fn add(&mut self, case: &Case, wanted_name: &str) -> Result<Case> {
        let input = self.stage(&case.input)?;
        let answer = case.answer.as_ref().map(|file| self.stage(file)).transpose()?;
        let name = self.writer.free_name(wanted_name);
        self.writer.add(&name, input, answer, self.decoding)
    }

    fn stage(&self, file: &CaseFile) -> Result<Staged> {
        self.store.stage(file.open()?)
    }
}
