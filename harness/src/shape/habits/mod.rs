//! What every test of a generator keeps to. With no validator to ask, a smaller test must keep to it too.
//!
//! Each file proposes rules that problems often have, and those that all the tests obey are kept.

mod commands;
mod graphs;
mod grids;
mod lists;
mod sizes;

use super::format::Test;
use super::survey::Survey;

type Rule = Box<dyn Fn(&Test) -> bool>;

pub struct Habits(Vec<Rule>);

struct Learner<'a> {
    survey: &'a Survey,
    kept: Vec<Rule>,
}

impl Habits {
    pub fn learn(survey: &Survey) -> Self {
        let mut learner = Learner {
            survey,
            kept: Vec::new(),
        };
        sizes::propose(&mut learner);
        lists::propose(&mut learner);
        graphs::propose(&mut learner);
        grids::propose(&mut learner);
        commands::propose(&mut learner);
        Self(learner.kept)
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn allow(&self, test: &Test) -> bool {
        self.0.iter().all(|rule| rule(test))
    }
}

impl Learner<'_> {
    fn propose(&mut self, rule: impl Fn(&Test) -> bool + 'static) {
        if self.survey.always(&rule) {
            self.kept.push(Box::new(rule));
        }
    }

    /// Proposes a rule about `subject`, which is copied for it.
    fn propose_for<T: Clone + 'static>(&mut self, subject: &T, rule: impl Fn(&T, &Test) -> bool + 'static) {
        let subject = subject.clone();
        self.propose(move |test| rule(&subject, test));
    }

    /// Whether the tests differ enough that a value which is in all of them is there on purpose.
    fn has_variety(&self) -> bool {
        self.survey.tests.len() >= 8
    }
}
