//! Does numbered work in parallel, and hands over the results in order.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use anyhow::Result;
use parking_lot::{Condvar, Mutex};

use crate::process::Runner;

pub struct Pool {
    pub jobs: usize,
    /// How many results may wait for an earlier one, before the workers wait too.
    pub max_results_ahead: usize,
}

impl Pool {
    pub fn of(jobs: usize) -> Self {
        Self {
            jobs,
            max_results_ahead: usize::MAX,
        }
    }

    /// The first error or `Break`, in order, cancels the rest; so the outcome is the same for any `jobs`.
    pub fn in_order<T: Send>(
        &self,
        runner: &Runner,
        count: usize,
        work: impl Fn(&Runner, usize) -> Result<T> + Sync,
        deliver: impl FnMut(T) -> Result<ControlFlow<()>> + Send,
    ) -> Result<()> {
        let runner = runner.child();
        let next_to_start = AtomicUsize::new(0);
        let queue = Mutex::new(Queue::new(deliver));
        let has_moved = Condvar::new();
        let worker = || {
            loop {
                let index = next_to_start.fetch_add(1, Ordering::Relaxed);
                if index >= count {
                    return;
                }
                let result = work(&runner, index);
                let has_failed = result.is_err();
                // Workers deliver for each other, which saves waking a further thread for every result.
                let mut queue = queue.lock();
                queue.add(index, result);
                has_moved.notify_all();
                while queue.ending.is_none() && queue.early.len() > self.max_results_ahead {
                    has_moved.wait(&mut queue);
                }
                if queue.ending.is_some() {
                    runner.cancel();
                    return;
                }
                if has_failed {
                    return;
                }
            }
        };
        thread::scope(|scope| {
            for _ in 1..self.jobs.min(count) {
                // With fewer threads the work only takes longer.
                let _ = thread::Builder::new().spawn_scoped(scope, worker);
            }
            worker();
        });
        queue.into_inner().ending.unwrap_or(Ok(()))
    }
}

struct Queue<T, F> {
    deliver: F,
    next_to_deliver: usize,
    /// Results that are ahead of their turn.
    early: BTreeMap<usize, Result<T>>,
    /// Set by the first error or `Break`.
    ending: Option<Result<()>>,
}

impl<T, F: FnMut(T) -> Result<ControlFlow<()>>> Queue<T, F> {
    fn new(deliver: F) -> Self {
        Self {
            deliver,
            next_to_deliver: 0,
            early: BTreeMap::new(),
            ending: None,
        }
    }

    /// Takes in a result, and delivers all whose turn has come.
    fn add(&mut self, index: usize, result: Result<T>) {
        self.early.insert(index, result);
        while self.ending.is_none()
            && let Some(result) = self.early.remove(&self.next_to_deliver)
        {
            self.next_to_deliver += 1;
            self.ending = match result.and_then(&mut self.deliver) {
                Ok(ControlFlow::Continue(())) => None,
                Ok(ControlFlow::Break(())) => Some(Ok(())),
                Err(error) => Some(Err(error)),
            };
        }
    }
}
