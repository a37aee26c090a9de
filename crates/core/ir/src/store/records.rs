//! The mutable records behind ops, values, uses, blocks and regions.
//!
//! Every field is a relaxed atomic, which compiles to plain loads and stores. That lets handles be
//! `Copy` and lets threads edit different functions of one module, all in safe code. Zero means
//! "none" in every link.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::table::Table;

#[derive(Default)]
pub struct Cell(AtomicU32);

impl Cell {
    #[inline(always)]
    pub fn get(&self) -> u32 {
        self.0.load(Relaxed)
    }

    #[inline(always)]
    pub fn set(&self, value: u32) {
        self.0.store(value, Relaxed);
    }
}

/// Consecutive ids in another table.
#[derive(Default)]
pub struct Span {
    pub start: Cell,
    pub len: Cell,
}

impl Span {
    #[inline(always)]
    pub fn ids(&self) -> std::ops::Range<u32> {
        let start = self.start.get();
        start..start + self.len.get()
    }

    #[inline(always)]
    pub fn id(&self, index: usize) -> Option<u32> {
        (index < self.len.get() as usize).then(|| self.start.get() + index as u32)
    }

    #[inline(always)]
    pub fn init(&self, start: u32, len: usize) {
        self.start.set(start);
        self.len.set(len as u32);
    }
}

/// The `block` of an op that was erased.
pub const ERASED: u32 = u32::MAX;

#[derive(Default)]
#[repr(align(64))]
pub struct OpRecord {
    pub kind: Cell,
    pub block: Cell,
    pub prev: Cell,
    pub next: Cell,
    /// Grows along the block, with gaps. Zero until someone asks.
    pub order: Cell,
    pub attrs: Cell,
    /// In [`USES`].
    pub operands: Span,
    /// In [`VALUES`].
    pub results: Span,
    /// In [`LISTS`].
    pub regions: Span,
    /// In [`LISTS`].
    pub successors: Span,
    pub loc: [Cell; 2],
}

/// Set in the `owner` of a block argument.
pub const OWNED_BY_BLOCK: u32 = 1 << 31;

#[derive(Default)]
pub struct ValueRecord {
    pub ty: Cell,
    pub first_use: Cell,
    pub owner: Cell,
    pub index: Cell,
}

#[derive(Default)]
pub struct UseRecord {
    pub value: Cell,
    pub prev: Cell,
    pub next: Cell,
    pub user: Cell,
}

/// A block argument takes this many list entries: the value, then the halves of its location.
pub const ARGUMENT_WIDTH: u32 = 3;

#[derive(Default)]
pub struct BlockRecord {
    pub region: Cell,
    pub prev: Cell,
    pub next: Cell,
    pub first: Cell,
    pub last: Cell,
    /// In [`LISTS`], counted in arguments.
    pub arguments: Span,
    pub argument_capacity: Cell,
}

#[derive(Default)]
pub struct RegionRecord {
    pub op: Cell,
    pub first: Cell,
    pub last: Cell,
}

pub static OPS: Table<OpRecord> = Table::new();
pub static VALUES: Table<ValueRecord> = Table::new();
pub static USES: Table<UseRecord> = Table::new();
pub static BLOCKS: Table<BlockRecord> = Table::new();
pub static REGIONS: Table<RegionRecord> = Table::new();
pub static LISTS: Table<Cell> = Table::new();

const _: () = assert!(size_of::<OpRecord>() == 64);
const _: () = assert!(size_of::<ValueRecord>() == 16 && size_of::<UseRecord>() == 16);
