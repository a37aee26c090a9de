//! Runs independent work on all cores, with results in the order of the input.

use std::cell::Cell;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread;

use crate::Op;
use crate::store::scope::{Scope, lock};

/// Enough for recursion to [`crate::MAX_NESTING`], even unoptimised. Untouched pages cost nothing.
pub const STACK_SIZE: usize = 32 << 20;
const MAX_THREADS: usize = 16;

static ENABLED: AtomicBool = AtomicBool::new(true);

thread_local! {
    static IS_WORKER: Cell<bool> = const { Cell::new(false) };
    static HAS_LARGE_STACK: Cell<bool> = const { Cell::new(false) };
}

pub fn set_enabled(enabled: bool) {
    ENABLED.store(enabled, Ordering::Relaxed);
}

/// How many threads [`map`] would use, if called here.
pub fn thread_count() -> usize {
    static CORES: std::sync::LazyLock<usize> =
        std::sync::LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));
    if IS_WORKER.get() || !ENABLED.load(Ordering::Relaxed) { 1 } else { CORES.min(MAX_THREADS) }
}

/// Applies `work` to each item. Starting threads costs about 0.1 ms, so batch tiny jobs.
pub fn map<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    map_with(items, || (), |(), item| work(item))
}

/// Whether `roots` hold so few ops that working on them is done sooner than a thread starts.
pub fn are_small(roots: &[Op], fewest_ops: usize) -> bool {
    roots.len() < 2 || roots.iter().flat_map(|op| op.walk()).nth(fewest_ops).is_none()
}

/// Like [`map`], with a state, such as a cache, that each thread makes once.
pub fn map_with<T: Sync, S, R: Send>(
    items: &[T],
    new_state: impl Fn() -> S + Sync,
    work: impl Fn(&mut S, &T) -> R + Sync,
) -> Vec<R> {
    let results = Mutex::new(Vec::with_capacity(items.len()));
    let next = AtomicUsize::new(0);
    on_threads(items.len(), &|| {
        let mut state = new_state();
        let mut done = Vec::new();
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else { break };
            done.push((index, work(&mut state, item)));
        }
        lock(&results).append(&mut done);
    });
    let mut results = std::mem::take(&mut *lock(&results));
    results.sort_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}

/// Runs `work` on this thread and on others, `limit` at most in all.
pub fn on_threads(limit: usize, work: &(dyn Fn() + Sync)) {
    let threads = if limit < 2 { 1 } else { thread_count().min(limit) };
    if threads == 1 {
        return work();
    }
    let as_worker = || {
        IS_WORKER.set(true);
        work();
        IS_WORKER.set(false);
    };
    thread::scope(|others| {
        for _ in 1..threads {
            let scope = Scope::current();
            let builder = thread::Builder::new().stack_size(STACK_SIZE);
            // If the system refuses a thread, the others do its share.
            let _ = builder.spawn_scoped(others, move || scope.enter(as_worker));
        }
        as_worker();
    });
}

/// Runs `work` on a stack of [`STACK_SIZE`]. Entry points do this before reading any input.
pub fn with_large_stack<R: Send>(work: impl FnOnce() -> R + Send) -> std::io::Result<R> {
    if HAS_LARGE_STACK.get() {
        return Ok(work());
    }
    let scope = Scope::current();
    thread::scope(|threads| {
        let builder = thread::Builder::new().stack_size(STACK_SIZE);
        let thread = builder.spawn_scoped(threads, move || {
            HAS_LARGE_STACK.set(true);
            scope.enter(work)
        })?;
        Ok(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}
