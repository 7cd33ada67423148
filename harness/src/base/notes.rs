//! Messages for the user that are not part of a result. Any module may add one, and `report` prints them.

use std::collections::HashSet;

use parking_lot::Mutex;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoteKind {
    /// Something is wrong with the files, the settings or the machine. It is printed at once.
    Warning,
    /// A next step, or a reason why the real judge may disagree. It is printed at the end of the report.
    Advice,
}

#[derive(Clone, Debug)]
pub struct Note {
    pub kind: NoteKind,
    /// Only the first note on a topic is kept.
    topic: String,
    pub text: String,
}

impl Note {
    pub fn warning(text: impl Into<String>) -> Self {
        Self {
            kind: NoteKind::Warning,
            ..Self::advice(text)
        }
    }

    pub fn advice(text: impl Into<String>) -> Self {
        let text = text.into();
        Self::on(&text.clone(), text)
    }

    /// Advice that many cases may give in different words, and that should be printed only once.
    pub fn on(topic: &str, text: String) -> Self {
        Self {
            kind: NoteKind::Advice,
            topic: topic.into(),
            text,
        }
    }
}

/// The notes of one command. Threads may share it.
#[derive(Default)]
pub struct Notes(Mutex<Collected>);

#[derive(Default)]
struct Collected {
    all: Vec<Note>,
    unprinted: Vec<Note>,
    topics: HashSet<String>,
}

impl Notes {
    pub fn warn(&self, text: impl Into<String>) {
        self.extend([Note::warning(text)]);
    }

    pub fn advise(&self, text: impl Into<String>) {
        self.extend([Note::advice(text)]);
    }

    pub fn extend(&self, notes: impl IntoIterator<Item = Note>) {
        let mut collected = self.0.lock();
        for note in notes {
            if collected.topics.insert(note.topic.clone()) {
                collected.all.push(note.clone());
                collected.unprinted.push(note);
            }
        }
    }

    /// Returns the notes of one kind that no earlier call has returned.
    pub fn take_new(&self, kind: NoteKind) -> Vec<String> {
        let mut collected = self.0.lock();
        let new = collected.unprinted.extract_if(.., |note| note.kind == kind);
        new.map(|note| note.text).collect()
    }

    pub fn all(&self) -> Vec<String> {
        self.0.lock().all.iter().map(|note| note.text.clone()).collect()
    }
}
