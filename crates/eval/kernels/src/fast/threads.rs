//! Shares the rows of a result among the cores.

use std::sync::{LazyLock, Mutex};
use std::thread;

/// Less work than this, in multiplications, does not pay for starting a thread.
const WORK_PER_THREAD: usize = 1 << 22;

/// Calls `fill` with runs of whole rows of `out`, and the number of the first in each.
/// `cost` is the work that one element takes.
pub fn fill_rows(
    out: &mut [f32],
    row_length: usize,
    cost: usize,
    fill: &(dyn Fn(usize, &mut [f32]) + Sync),
) {
    static CORES: LazyLock<usize> =
        LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));
    if out.is_empty() {
        return;
    }
    let rows = out.len() / row_length;
    let threads = (out.len().saturating_mul(cost) / WORK_PER_THREAD).min(rows);
    if threads < 2 {
        return fill(0, out);
    }
    let threads = threads.min(*CORES);
    let share = rows.div_ceil(threads);
    let shares = Mutex::new(out.chunks_mut(share * row_length).enumerate());
    let take = || shares.lock().ok()?.next();
    let work = || std::iter::from_fn(take).for_each(|(index, out)| fill(index * share, out));
    thread::scope(|others| {
        for _ in 1..threads {
            // If the system refuses a thread, the others do its share.
            let _ = thread::Builder::new().spawn_scoped(others, work);
        }
        work();
    });
}
