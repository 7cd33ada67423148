//! The limits that a program is judged by.

use crate::base::{Size, Time};

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub time: Time,
    pub memory: Size,
    /// By default, it depends on the answer's size.
    pub output: Option<Size>,
    /// By default, it is the memory limit.
    pub stack: Option<Size>,
    /// Whether stderr counts as output.
    pub counts_stderr: bool,
}

impl Limits {
    pub fn output_for(self, answer: Size) -> Size {
        self.output.unwrap_or(Size::mib(64).max(Size(2 * answer.0)))
    }

    /// The output limit when there is no answer.
    pub fn output(self) -> Size {
        self.output_for(Size(0))
    }

    /// The stack limit, raised to what a program needs to start.
    pub fn stack(self) -> Size {
        match self.stack {
            Some(stack) => stack.max(Size::kib(256)),
            None => self.memory.max(Size::mib(8)),
        }
    }

    /// Relaxes the limits for a debug build, whose checks cost time, memory and stack.
    pub fn for_solution(self, debug: bool) -> Self {
        if !debug {
            return self;
        }
        Self {
            time: Time(self.time.0 * 5),
            memory: Size(self.memory.0 * 4).max(Size::gib(1)),
            output: self.output,
            stack: self.stack.map(|stack| Size(stack.0 * 4)),
            counts_stderr: false,
        }
    }

    /// The limits of a checker, an interactor or a validator.
    pub fn for_referee(self) -> Self {
        Self {
            time: self.time.max(Time::seconds(5)),
            memory: self.memory.max(Size::gib(2)),
            output: self.output,
            stack: None,
            counts_stderr: false,
        }
    }

    /// The limits of a generator, or of a reference that may use brute force.
    pub fn for_reference(self) -> Self {
        let longer = Self {
            time: Time(self.time.0 * 10),
            output: None,
            ..self
        };
        longer.for_referee()
    }
}
