//! Hands out record ids, and takes them back when a job ends.
//!
//! `opt` never frees anything. A model is made inside an [`Arena`], whose pages and large tensors
//! are released with it.

use std::cell::{Cell, RefCell};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use super::records::{BLOCKS, LISTS, OPS, REGIONS, USES, VALUES};
use super::table::PAGE;
use crate::analysis::symbols;
use crate::{Attr, Elements, HashSet, Op};

#[derive(Clone, Copy)]
pub enum Pool {
    Ops,
    Values,
    Uses,
    Blocks,
    Regions,
    Lists,
}

const POOLS: usize = 6;

/// Page 0 is never handed out, so no id is zero.
static NEXT_PAGE: [AtomicU32; POOLS] = [const { AtomicU32::new(1) }; POOLS];
static FREE_PAGES: Mutex<[Vec<u32>; POOLS]> = Mutex::new([const { Vec::new() }; POOLS]);
static PROCESS_SCOPE: LazyLock<Arc<Scope>> = LazyLock::new(Scope::new);

thread_local! {
    static CURRENT: RefCell<Option<Arc<Scope>>> = const { RefCell::new(None) };
    /// The next id and the end of this thread's open page, for each pool.
    static CURSORS: [Cell<(u32, u32)>; POOLS] = const { [const { Cell::new((0, 0)) }; POOLS] };
}

pub struct Scope {
    pub id: u32,
    pages: Mutex<[Vec<u32>; POOLS]>,
    tensors: Mutex<Vec<&'static Elements>>,
}

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Scope {
    fn new() -> Arc<Self> {
        static COUNT: AtomicU32 = AtomicU32::new(1);
        let id = COUNT.fetch_add(1, Ordering::Relaxed);
        Arc::new(Self { id, pages: Mutex::default(), tensors: Mutex::default() })
    }

    pub fn current() -> Arc<Self> {
        CURRENT.with_borrow(Clone::clone).unwrap_or_else(|| PROCESS_SCOPE.clone())
    }

    /// Runs `work` with this thread allocating on behalf of the scope.
    pub fn enter<R>(self: Arc<Self>, work: impl FnOnce() -> R) -> R {
        struct Restore(Option<Arc<Scope>>, [(u32, u32); POOLS]);
        impl Drop for Restore {
            fn drop(&mut self) {
                CURSORS.with(|cursors| cursors.iter().zip(self.1).for_each(|(c, old)| c.set(old)));
                CURRENT.set(self.0.take());
            }
        }
        let cursors = CURSORS.with(|cursors| cursors.each_ref().map(Cell::take));
        let _restore = Restore(CURRENT.replace(Some(self)), cursors);
        work()
    }

    pub fn adopt(&self, elements: &'static Elements) {
        lock(&self.tensors).push(elements);
    }
}

impl Drop for Scope {
    fn drop(&mut self) {
        lock(&self.tensors).drain(..).for_each(Elements::release);
        let blocks = HashSet::from_iter(lock(&self.pages)[Pool::Blocks as usize].iter().copied());
        symbols::forget(|block| blocks.contains(&(block.id() / PAGE as u32)));
        for (free, own) in lock(&FREE_PAGES).iter_mut().zip(lock(&self.pages).iter_mut()) {
            free.append(own);
        }
    }
}

/// Owns the ops and large tensors that are made inside it. They are freed with its last clone.
///
/// Handles to those must not be used afterwards: that is memory-safe, but reads other IR. Names,
/// types and small attributes are shared between arenas and stay.
#[derive(Clone)]
pub struct Arena(Arc<Scope>);

impl Arena {
    pub fn fresh() -> Self {
        Self(Scope::new())
    }

    /// The one that this thread is inside, or else one that lasts as long as the process.
    pub fn current() -> Self {
        Self(Scope::current())
    }

    pub fn enter<R>(&self, work: impl FnOnce() -> R) -> R {
        if Arc::ptr_eq(&self.0, &Scope::current()) { work() } else { self.0.clone().enter(work) }
    }
}

/// Frees the current scope's large tensors that no attribute under `root` holds.
///
/// `root` must be the only IR alive in the scope, so this belongs between the passes of a pipeline.
pub fn release_unused_tensors(root: Op) {
    let mut seen = HashSet::default();
    let mut live = HashSet::default();
    let mut pending: Vec<Attr> = root.walk().map(|op| op.attrs().as_attr()).collect();
    while let Some(attr) = pending.pop() {
        if seen.insert(attr) {
            live.extend(attr.elements().map(std::ptr::from_ref));
            attr.for_each_child(|child| pending.push(child));
        }
    }
    lock(&Scope::current().tensors).retain(|&elements| {
        let is_live = live.contains(&std::ptr::from_ref(elements));
        if !is_live {
            elements.release();
        }
        is_live
    });
}

/// The first of `count` consecutive ids. Their records may hold stale data.
#[inline]
pub fn allocate(pool: Pool, count: usize) -> u32 {
    CURSORS.with(|cursors| {
        let cursor = &cursors[pool as usize];
        let (mut next, mut end) = cursor.get();
        if count > (end - next) as usize {
            (next, end) = take_pages(pool, count.div_ceil(PAGE) as u32);
        }
        cursor.set((next + count as u32, end));
        next
    })
}

#[cold]
fn take_pages(pool: Pool, count: u32) -> (u32, u32) {
    let recycled = (count == 1).then(|| lock(&FREE_PAGES)[pool as usize].pop()).flatten();
    let first =
        recycled.unwrap_or_else(|| NEXT_PAGE[pool as usize].fetch_add(count, Ordering::Relaxed));
    for page in first..first + count {
        let id = page * PAGE as u32;
        match pool {
            Pool::Ops => _ = OPS.get_or_make(id),
            Pool::Values => _ = VALUES.get_or_make(id),
            Pool::Uses => _ = USES.get_or_make(id),
            Pool::Blocks => _ = BLOCKS.get_or_make(id),
            Pool::Regions => _ = REGIONS.get_or_make(id),
            Pool::Lists => _ = LISTS.get_or_make(id),
        }
    }
    lock(&Scope::current().pages)[pool as usize].extend(first..first + count);
    (first * PAGE as u32, (first + count) * PAGE as u32)
}
