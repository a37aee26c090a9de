//! What surrounds each call into the library: a large stack, an arena, and whoever is watching.

use std::cell::RefCell;
use std::sync::Arc;

use tfmill_ir::Arena;
use tfmill_ir::parallel::with_large_stack;

use crate::error::bail;
use crate::{Result, registry};

#[derive(Clone, Copy, Debug)]
pub struct Progress {
    /// Such as `converting`.
    pub activity: &'static str,
    /// How many steps are done, of how many.
    pub steps: Option<(usize, usize)>,
}

pub trait Watcher: Send + Sync {
    fn report(&self, _progress: Progress) {}

    /// Is asked often. Once it says yes, the work ends with an error, and writes nothing.
    fn is_interrupted(&self) -> bool {
        false
    }
}

thread_local! {
    static WATCHER: RefCell<Option<Arc<dyn Watcher>>> = const { RefCell::new(None) };
}

pub fn watching<R>(watcher: Option<Arc<dyn Watcher>>, work: impl FnOnce() -> R) -> R {
    let earlier = WATCHER.replace(watcher);
    let result = work();
    WATCHER.set(earlier);
    result
}

/// Runs `work` with the IR that it makes going to `arena`.
pub(crate) fn inside<R: Send>(arena: &Arena, work: impl FnOnce() -> Result<R> + Send) -> Result<R> {
    let watcher = WATCHER.with_borrow(Clone::clone);
    with_large_stack(|| {
        registry::register_dialects();
        watching(watcher, || arena.enter(work))
    })?
}

pub(crate) fn may_continue() -> bool {
    WATCHER.with_borrow(|watcher| watcher.as_ref().is_none_or(|watcher| !watcher.is_interrupted()))
}

pub(crate) fn check_interruption() -> Result {
    if !may_continue() {
        bail!("interrupted");
    }
    Ok(())
}

pub(crate) fn report(activity: &'static str, steps: Option<(usize, usize)>) {
    let progress = Progress { activity, steps };
    WATCHER.with_borrow(|watcher| _ = watcher.as_ref().inspect(|watcher| watcher.report(progress)));
}
