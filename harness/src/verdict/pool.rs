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
    pub max_waiting: usize,
}

impl Pool {
    pub fn of(jobs: usize) -> Self {
        Self {
            jobs,
            max_waiting: usize::MAX,
        }
    }

    /// The first error or `Break` in that order cancels the rest, so the outcome does not depend on `jobs`.
    pub fn in_order<T: Send>(
        &self,
        runner: &Runner,
        count: usize,
        work: impl Fn(&Runner, usize) -> Result<T> + Sync,
        deliver: impl FnMut(T) -> Result<ControlFlow<()>> + Send,
    ) -> Result<()> {
        let runner = runner.child();
        let next_to_start = AtomicUsize::new(0);
        let queue = Mutex::new(Queue {
            deliver,
            next_to_deliver: 0,
            waiting: BTreeMap::new(),
            ending: None,
        });
        let queue_changed = Condvar::new();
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
                queue_changed.notify_all();
                while queue.ending.is_none() && queue.waiting.len() > self.max_waiting {
                    queue_changed.wait(&mut queue);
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
    /// Results that wait for an earlier one.
    waiting: BTreeMap<usize, Result<T>>,
    /// Set by the first error or `Break`.
    ending: Option<Result<()>>,
}

impl<T, F: FnMut(T) -> Result<ControlFlow<()>>> Queue<T, F> {
    /// Adds a result, and delivers all that no longer wait for an earlier one.
    fn add(&mut self, index: usize, result: Result<T>) {
        self.waiting.insert(index, result);
        while self.ending.is_none()
            && let Some(result) = self.waiting.remove(&self.next_to_deliver)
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
