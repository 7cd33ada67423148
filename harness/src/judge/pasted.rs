//! Looks in a failing case for the damage that copying from a page does.

use std::collections::BTreeSet;
use std::io::Read;

use super::Remark;
use crate::base::Size;
use crate::base::disguise::name_of;
use crate::cases::{Case, CaseFile};

/// Nobody pastes a larger file.
const LARGEST: Size = Size::mib(1);

/// The input of an interactive case is for the interactor, which needs no last newline.
pub fn remarks(case: &Case, is_interactive: bool) -> Vec<Remark> {
    let mut remarks = Vec::new();
    if let Some(input) = read_small(&case.input) {
        remarks.extend(odd_characters("input", &input));
        if !is_interactive && !input.is_empty() && !input.ends_with(b"\n") {
            remarks.push(Remark::NoLastNewline);
        }
    }
    if let Some(answer) = case.answer.as_ref().and_then(read_small) {
        remarks.extend(odd_characters("answer", &answer));
    }
    remarks
}

fn read_small(file: &CaseFile) -> Option<Vec<u8>> {
    if file.size() > LARGEST {
        return None;
    }
    let mut bytes = Vec::new();
    file.open().ok()?.read_to_end(&mut bytes).ok()?;
    Some(bytes)
}

fn odd_characters(file: &'static str, bytes: &[u8]) -> impl Iterator<Item = Remark> {
    let names: BTreeSet<&str> = match str::from_utf8(bytes) {
        Ok(text) => text.chars().filter_map(name_of).collect(),
        // A no-break space in Latin-1. Beside other high bytes it is part of something else.
        Err(_) if bytes.iter().all(|&byte| byte.is_ascii() || byte == 0xA0) => name_of('\u{A0}').into_iter().collect(),
        Err(_) => BTreeSet::new(),
    };
    names
        .into_iter()
        .map(move |character| Remark::Pasted { file, character })
}
