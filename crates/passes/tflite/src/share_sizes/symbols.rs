//! Sizes as products of unknowns, so that two of them can be seen to be equal.

use tfmill_ir::{DYNAMIC, HashMap, SmallVec, Value};

/// An index into [`Symbols`].
pub type Symbol = usize;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Size {
    factor: i64,
    /// Sorted.
    symbols: SmallVec<[Symbol; 2]>,
}

impl Size {
    pub fn known(number: i64) -> Self {
        Self { factor: number, symbols: SmallVec::new() }
    }

    pub fn as_known(&self) -> Option<i64> {
        self.symbols.is_empty().then_some(self.factor)
    }

    pub fn as_symbol(&self) -> Option<Symbol> {
        (self.factor == 1 && self.symbols.len() == 1).then(|| self.symbols[0])
    }

    pub fn may_be_negative(&self) -> bool {
        self.factor < 0
    }

    pub fn product<'a>(sizes: impl IntoIterator<Item = &'a Self>) -> Option<Self> {
        const MAX_SYMBOLS: usize = 8;
        let mut all = Self::known(1);
        for size in sizes {
            all.factor = all.factor.checked_mul(size.factor)?;
            all.symbols.extend(size.symbols.iter().copied());
        }
        all.symbols.sort_unstable();
        (all.symbols.len() <= MAX_SYMBOLS).then_some(all)
    }

    /// `None` unless the division is exact.
    pub fn over(mut self, divisor: &Self) -> Option<Self> {
        for symbol in &divisor.symbols {
            let index = self.symbols.iter().position(|own| own == symbol)?;
            self.symbols.remove(index);
        }
        (self.factor.checked_rem(divisor.factor)? == 0).then_some(())?;
        Some(Self { factor: self.factor / divisor.factor, ..self })
    }
}

#[derive(Default)]
pub struct Symbols {
    /// The first axis that had each size.
    origins: Vec<(Value, usize)>,
    /// For the result of broadcasting: the plain symbols that went into it, sorted.
    parts: HashMap<Symbol, Vec<Symbol>>,
    by_parts: HashMap<Vec<Symbol>, Size>,
}

impl Symbols {
    pub fn origin(&self, symbol: Symbol) -> (Value, usize) {
        self.origins[symbol]
    }

    /// A size about which only the type tells anything.
    pub fn fresh(&mut self, value: Value, axis: usize) -> Size {
        if let Some(size) = value.ty().dim(axis).filter(|&size| size != DYNAMIC) {
            return Size::known(size);
        }
        self.origins.push((value, axis));
        Size { factor: 1, symbols: [self.origins.len() - 1].into_iter().collect() }
    }

    /// Either may turn out to be 1, so two symbols give a third. It is that of `axis` of `result`.
    pub fn broadcast(&mut self, a: &Size, b: &Size, result: Value, axis: usize) -> Option<Size> {
        const MAX_PARTS: usize = 8;
        if a == b || b.as_known() == Some(1) {
            return Some(a.clone());
        }
        if a.as_known() == Some(1) {
            return Some(b.clone());
        }
        let parts_of = |symbol| self.parts.get(&symbol).cloned().unwrap_or(vec![symbol]);
        let mut parts = [parts_of(a.as_symbol()?), parts_of(b.as_symbol()?)].concat();
        parts.sort_unstable();
        parts.dedup();
        if let Some(size) = self.by_parts.get(&parts) {
            return Some(size.clone());
        }
        let size = self.fresh(result, axis);
        if let Some(symbol) = size.as_symbol().filter(|_| parts.len() <= MAX_PARTS) {
            self.parts.insert(symbol, parts.clone());
            self.by_parts.insert(parts, size.clone());
        }
        Some(size)
    }
}
