//! A table that grows by pages, which any thread may read without a lock.

use std::ptr::null_mut;
use std::sync::atomic::{AtomicPtr, Ordering};

pub const PAGE: usize = 1024;
const MAX_PAGES: usize = 1 << 18;

/// Pages are never freed, so references into the table stay valid for the whole process.
pub struct Table<T: 'static> {
    pages: [AtomicPtr<[T; PAGE]>; MAX_PAGES],
}

impl<T: Default + Sync> Table<T> {
    // Only ever evaluated at compile time, as the value of a static.
    #[allow(clippy::large_stack_arrays)]
    pub const fn new() -> Self {
        Self { pages: [const { AtomicPtr::new(null_mut()) }; MAX_PAGES] }
    }

    /// The slot `id`, or `None` if its page was never made.
    // `OnceLock` pages would be safe, but are not all zero bits and would add megabytes to the binary.
    #[allow(unsafe_code)]
    #[inline(always)]
    pub fn try_get(&self, id: u32) -> Option<&'static T> {
        let page = self.pages[id as usize / PAGE % MAX_PAGES].load(Ordering::Acquire);
        // SAFETY: a non-null page came from `Box::into_raw`, and is never freed or borrowed mutably.
        unsafe { page.as_ref() }.map(|page| &page[id as usize % PAGE])
    }

    #[inline(always)]
    pub fn get(&self, id: u32) -> &'static T {
        self.try_get(id).expect("ids are handed out after their page is made")
    }

    /// The slot `id`, making its page if needed.
    pub fn get_or_make(&self, id: u32) -> &'static T {
        self.try_get(id).unwrap_or_else(|| {
            let slots: Box<[T]> = (0..PAGE).map(|_| T::default()).collect();
            let page = Box::into_raw(slots).cast();
            let entry = self.pages.get(id as usize / PAGE).expect("at most 2^28 records of a kind");
            // Losing a race leaks one page.
            let _ = entry.compare_exchange(null_mut(), page, Ordering::AcqRel, Ordering::Acquire);
            self.get(id)
        })
    }
}
