//! Runs a call on a thread of its own, so that Python goes on and Ctrl-C is heard at once.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use pyo3::prelude::*;
use tfmill::internal::{Watcher, watching};

use crate::Error;

const SIGNAL_PERIOD: Duration = Duration::from_millis(50);

/// A message for the user.
pub type Outcome<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

#[derive(Default)]
struct Interruption(AtomicBool);

impl Watcher for Interruption {
    fn is_interrupted(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// After Ctrl-C the thread stops at its next pass or op, and writes nothing.
pub fn run_detached<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce() -> Outcome<T> + Send + 'static,
) -> PyResult<T> {
    let (sender, receiver) = mpsc::channel();
    let interruption = Arc::new(Interruption::default());
    let watcher = interruption.clone();
    std::thread::Builder::new().spawn(move || sender.send(watching(Some(watcher), work)))?;
    py.detach(move || {
        loop {
            match receiver.recv_timeout(SIGNAL_PERIOD) {
                Ok(outcome) => return outcome.map_err(|error| Error::new_err(error.to_string())),
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(Error::new_err("tfmill has a bug"));
                }
                Err(RecvTimeoutError::Timeout) => Python::attach(|py| py.check_signals())
                    .inspect_err(|_| interruption.0.store(true, Ordering::Relaxed))?,
            }
        }
    })
}
