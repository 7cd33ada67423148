//! A count and its values, where the values share its line or are wrapped over several.

use super::format::{Cell, Row, line, rows};

/// How such an input is broken into lines.
#[derive(Clone, Copy)]
pub struct Flow {
    count_has_own_line: bool,
    values_per_line: usize,
}

impl Flow {
    /// If the inputs flow, puts each on two lines, and says how the first one was broken.
    pub fn straighten(inputs: &mut [Vec<Row>]) -> Option<Self> {
        let is_list = |input: &Vec<Row>| {
            let mut cells = input.iter().flatten();
            cells.next().and_then(Cell::number) == Some(cells.count() as i64)
        };
        let is_straight =
            |input: &Vec<Row>| input[0].len() == 1 && (input.len() <= 2 || input.iter().all(|row| row.len() <= 1));
        if !inputs.iter().all(is_list) || inputs.iter().all(is_straight) {
            return None;
        }
        let first = inputs.first()?;
        let flow = Self {
            count_has_own_line: first[0].len() == 1,
            values_per_line: first.iter().map(Row::len).max()?,
        };
        for input in inputs {
            let mut count = input.concat();
            let values = count.split_off(1);
            *input = vec![count, values];
        }
        Some(flow)
    }

    /// Undoes `straighten`.
    pub fn wrap(self, text: &str) -> String {
        let cells = rows(text).concat();
        let (count, values) = cells.split_at(usize::from(self.count_has_own_line));
        let lines = count.chunks(1).chain(values.chunks(self.values_per_line));
        lines.map(|cells| line(cells, " ")).collect()
    }
}
