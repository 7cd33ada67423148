//! What the user should know beside the result. Any step may add to it; `report` shows it.

use std::collections::HashSet;

use parking_lot::Mutex;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Urgency {
    /// Something is amiss with the files, the settings or the machine. It is shown at once.
    Warning,
    /// A reason why the real judge may think otherwise, or a next step. It ends the report.
    Advice,
}

#[derive(Clone, Debug)]
pub struct Note {
    urgency: Urgency,
    /// Only the first note on a topic is kept.
    topic: String,
    text: String,
}

impl Note {
    /// For advice that many cases may draw, each in its own words.
    pub fn on(topic: &str, text: String) -> Self {
        Self {
            urgency: Urgency::Advice,
            topic: topic.into(),
            text,
        }
    }
}

#[derive(Default)]
pub struct Notes(Mutex<Collected>);

#[derive(Default)]
struct Collected {
    all: Vec<Note>,
    /// Those that nobody has taken to show yet.
    unshown: Vec<Note>,
    topics: HashSet<String>,
}

impl Notes {
    pub fn warn(&self, text: impl Into<String>) {
        let text = text.into();
        self.add(Note {
            urgency: Urgency::Warning,
            topic: text.clone(),
            text,
        });
    }

    pub fn advise(&self, text: impl Into<String>) {
        let text = text.into();
        self.add(Note::on(&text.clone(), text));
    }

    pub fn add(&self, note: Note) {
        let mut collected = self.0.lock();
        if collected.topics.insert(note.topic.clone()) {
            collected.all.push(note.clone());
            collected.unshown.push(note);
        }
    }

    /// Adds notes that were held back until it was known whether they matter.
    pub fn take_over(&self, others: Self) {
        for note in others.0.into_inner().all {
            self.add(note);
        }
    }

    /// The notes that nobody has taken to show yet.
    pub fn take_new(&self, urgency: Urgency) -> Vec<String> {
        let mut collected = self.0.lock();
        let new = collected.unshown.extract_if(.., |note| note.urgency == urgency);
        new.map(|note| note.text).collect()
    }

    /// Every note, shown or not.
    pub fn all(&self) -> Vec<String> {
        self.0.lock().all.iter().map(|note| note.text.clone()).collect()
    }
}
