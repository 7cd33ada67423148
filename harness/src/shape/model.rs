//! Picks the likeliest reading of a generator's inputs, and cuts an input by it.

use std::cmp::Reverse;

use anyhow::Result;

use super::candidates::{Candidates, Oracle};
use super::cut::{Cutter, REPAIRS};
use super::flow::Flow;
use super::format::{self, Format, Repeat, Row, Test, Variable};
use super::graph::Edges;
use super::habits::Habits;
use super::survey::Survey;
use super::{Validity, infer};

/// What is known of the problem's inputs.
pub struct Model {
    survey: Survey,
    habits: Habits,
    flow: Option<Flow>,
    validity: Validity,
}

/// What makes one reading of the inputs likelier than another, the weightiest first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Merit {
    has_tree: bool,
    has_counts: bool,
    brevity: Reverse<usize>,
    habits: usize,
}

impl Model {
    /// None if no format explains all the inputs.
    pub fn learn(
        original: &str,
        others: &[String],
        validity: Validity,
        oracle: &mut dyn Oracle,
    ) -> Result<Option<Self>> {
        let texts = [original].into_iter().chain(others.iter().map(String::as_str));
        let mut inputs: Vec<Vec<Row>> = texts.map(format::rows).collect();
        let flow = Flow::straighten(&mut inputs);

        let with_format = |format: &Format| {
            let tests = inputs.iter().filter_map(|input| format.read(input)).flatten().collect();
            let survey = Survey::new(format.clone(), tests);
            Self {
                habits: Habits::learn(&survey),
                survey,
                flow,
                validity,
            }
        };

        // A model holds all the inputs, so only one exists at a time.
        let mut formats = infer::formats(&inputs);
        formats.sort_by_cached_key(|format| Reverse((!oracle.is_out_of_time()).then(|| with_format(format).merit())));
        for format in &formats {
            if oracle.is_out_of_time() {
                break;
            }
            let model = with_format(format);
            if model.is_credible(original, oracle)? {
                return Ok(Some(model));
            }
        }
        Ok(None)
    }

    fn format(&self) -> &Format {
        &self.survey.format
    }

    fn merit(&self) -> Merit {
        let format = self.format();
        let is_tree = |edges: &Edges| self.survey.always(|test| edges.graph(test).is_tree());
        let parts = match format.repeat {
            Repeat::Once => format.blocks.len(),
            _ => format.blocks.len() + 1,
        };
        Merit {
            has_tree: Edges::all(&self.survey).iter().any(is_tree),
            has_counts: format.repeat == Repeat::Counted || !self.survey.dimensions.is_empty(),
            brevity: Reverse(parts),
            habits: self.habits.count(),
        }
    }

    fn is_credible(&self, original: &str, oracle: &mut dyn Oracle) -> Result<bool> {
        let Some(tests) = self.read(original) else {
            return Ok(false);
        };
        // Blanks may have a meaning, as in a picture, and a cut would lose them.
        let lines = |text: &str| -> Vec<String> {
            let lines = text.trim_end_matches([' ', '\n']).split('\n');
            lines.map(|line| line.trim_end_matches(' ').into()).collect()
        };
        if lines(&self.write(&tests)) != lines(original) {
            return Ok(false);
        }
        let is_open_ended = matches!(self.format().repeat, Repeat::ToTheEnd | Repeat::Until(_));
        if !is_open_ended || tests.len() < 2 || self.validity == Validity::Checked {
            return Ok(true);
        }
        // No count says that these are tests. They may as well be the rows of one board.
        let (first, second) = tests.split_at(tests.len() / 2);
        oracle.answers_separately(&self.write(first), &self.write(second))
    }

    fn read(&self, text: &str) -> Option<Vec<Test>> {
        let mut input = [format::rows(text)];
        if self.flow.is_some() {
            Flow::straighten(&mut input);
        }
        self.format().read(&input[0])
    }

    fn write<'a>(&self, tests: impl IntoIterator<Item = &'a Test>) -> String {
        let text = self.format().write(tests);
        match self.flow {
            Some(flow) => flow.wrap(&text),
            None => text,
        }
    }

    /// One round of cuts: whole tests first, then each dimension of each test that is left.
    pub fn cut(&self, candidates: &mut Candidates) -> Result<()> {
        let Some(mut tests) = self.read(&candidates.best) else {
            return Ok(());
        };
        candidates.thin_out(&mut tests, |tests| self.write(tests))?;
        // Fewer queries and edges leave more things that nothing names.
        for &dimension in self.survey.dimensions.iter().rev() {
            let cutter = Cutter::new(&self.survey, dimension);
            for position in 0..tests.len() {
                self.cut_test(candidates, &mut tests, position, dimension, &cutter)?;
            }
        }
        Ok(())
    }

    fn cut_test(
        &self,
        candidates: &mut Candidates,
        tests: &mut [Test],
        position: usize,
        dimension: Variable,
        cutter: &Cutter,
    ) -> Result<()> {
        let size = dimension.value(&tests[position]).unwrap_or(0).max(0);
        candidates.remove_runs(size as usize, |candidates, lost| {
            for repair in REPAIRS {
                let Some(smaller) = cutter.without(&tests[position], lost.clone(), repair) else {
                    continue;
                };
                if self.validity == Validity::Guessed && !self.habits.allow(&smaller) {
                    continue;
                }
                let all = tests[..position].iter().chain([&smaller]).chain(&tests[position + 1..]);
                if candidates.accept(self.write(all))? {
                    tests[position] = smaller;
                    return Ok(true);
                }
            }
            Ok(false)
        })
    }
}
