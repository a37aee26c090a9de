//! Gives equal values one id, on any thread.

use std::hash::{BuildHasher, Hash};
use std::num::NonZeroU32;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::table::Table;

const SHARDS: usize = 32;
const RECENT: usize = 8192;

/// Interned values last as long as the process.
pub struct Interner<T: 'static> {
    values: &'static Table<OnceLock<T>>,
    /// The last hash and id seen in each slice of the hash space, so that common values take no lock.
    recent: [AtomicU64; RECENT],
    shards: [Mutex<HashTable<(u32, NonZeroU32)>>; SHARDS],
    count: AtomicU32,
}

impl<T: Send + Sync> Interner<T> {
    pub const fn new(values: &'static Table<OnceLock<T>>) -> Self {
        Self {
            values,
            recent: [const { AtomicU64::new(0) }; RECENT],
            shards: [const { Mutex::new(HashTable::new()) }; SHARDS],
            count: AtomicU32::new(0),
        }
    }

    #[inline(always)]
    pub fn get(&self, id: NonZeroU32) -> &'static T {
        self.values.get(id.get()).get().expect("ids are handed out after their value is stored")
    }

    /// Finds the value that `matches`, or stores the one that `make` returns.
    #[inline]
    pub fn intern(
        &self,
        key: &(impl Hash + ?Sized),
        matches: impl Fn(&T) -> bool,
        make: impl FnOnce() -> T,
    ) -> NonZeroU32 {
        let wide = FxBuildHasher.hash_one(key);
        let hash = (wide ^ (wide >> 32)) as u32;
        let recent = &self.recent[hash as usize % RECENT];
        let seen = recent.load(Ordering::Acquire);
        if let Some(id) = NonZeroU32::new(seen as u32)
            && (seen >> 32) as u32 == hash
            && matches(self.get(id))
        {
            return id;
        }
        let spread = |hash: u32| u64::from(hash).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let shard = &self.shards[(hash >> 24) as usize % SHARDS];
        let mut shard = shard.lock().unwrap_or_else(PoisonError::into_inner);
        let found = shard.find(spread(hash), |&(h, id)| h == hash && matches(self.get(id)));
        let id = found.map(|&(_, id)| id).unwrap_or_else(|| {
            let id = NonZeroU32::MIN.saturating_add(self.count.fetch_add(1, Ordering::Relaxed));
            self.values.get_or_make(id.get()).get_or_init(make);
            shard.insert_unique(spread(hash), (hash, id), |&(hash, _)| spread(hash));
            id
        });
        recent.store(u64::from(hash) << 32 | u64::from(id.get()), Ordering::Release);
        id
    }
}

/// A copy of `items` for an interned value to keep.
pub fn keep<T: Copy>(items: &[T]) -> &'static [T] {
    Box::leak(items.into())
}
