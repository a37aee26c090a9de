//! Symbols: ops that others refer to by name.
//!
//! The editor records each symbol as it is placed or renamed, so a lookup takes constant time and
//! there is no table for a pass to build or keep up to date.

use std::sync::{LazyLock, PoisonError, RwLock};

use crate::{Attr, AttrKind, Block, Editor, HashMap, Name, Op, Traits, sym};

/// The op that last took each name in each block. An entry may be stale, and is checked when read.
static INDEX: LazyLock<RwLock<HashMap<(Block, Name), Op>>> = LazyLock::new(RwLock::default);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visibility {
    Public,
    Private,
    Nested,
}

#[inline]
pub(crate) fn index(op: Op) {
    if op.has(Traits::SYMBOL | Traits::NAMED | Traits::UNREGISTERED)
        && let (Some(block), Some(name)) = (op.block(), op.symbol_name())
    {
        INDEX.write().unwrap_or_else(PoisonError::into_inner).insert((block, name), op);
    }
}

/// For blocks whose ids will be used again. Their old symbols would pass for those of the new ones.
pub(crate) fn forget(is_freed: impl Fn(Block) -> bool) {
    INDEX.write().unwrap_or_else(PoisonError::into_inner).retain(|&(block, _), _| !is_freed(block));
}

impl Op {
    pub fn symbol_name(self) -> Option<Name> {
        let bytes = self.attr(sym!("sym_name"))?.as_bytes()?;
        Some(Name::new(&String::from_utf8_lossy(bytes)))
    }

    pub fn visibility(self) -> Visibility {
        match self.attr(sym!("sym_visibility")).and_then(Attr::as_bytes) {
            Some(b"private") => Visibility::Private,
            Some(b"nested") => Visibility::Nested,
            _ => Visibility::Public,
        }
    }

    pub fn is_public(self) -> bool {
        self.visibility() == Visibility::Public
    }

    /// This op if it is a symbol table, or else the nearest one around it.
    pub fn symbol_table(self) -> Option<Op> {
        self.ancestors().find(|op| op.has(Traits::SYMBOL_TABLE))
    }

    /// The symbol called `name` in [`Op::symbol_table`].
    pub fn lookup_symbol(self, name: Name) -> Option<Op> {
        let block = self.symbol_table()?.regions().next()?.entry()?;
        let last = *INDEX.read().unwrap_or_else(PoisonError::into_inner).get(&(block, name))?;
        let text = Some(name.as_bytes());
        let is_it = |op: &Op| op.attr(sym!("sym_name")).and_then(Attr::as_bytes) == text;
        Some(last)
            .filter(|op| op.block() == Some(block) && is_it(op))
            .or_else(|| block.ops().find(is_it))
    }

    /// The op that a symbol reference names, as seen from this one.
    pub fn resolve(self, reference: Attr) -> Option<Op> {
        let AttrKind::Symbol([root, nested @ ..]) = reference.kind() else { return None };
        nested.iter().try_fold(self.lookup_symbol(*root)?, |table, &name| {
            table.has(Traits::SYMBOL_TABLE).then(|| table.lookup_symbol(name))?
        })
    }

    /// The op that this one's attribute `name` refers to.
    pub fn resolve_attr(self, name: Name) -> Option<Op> {
        self.resolve(self.attr(name)?)
    }

    /// The function that this op calls, if its row says that it is a call.
    pub fn callee(self) -> Option<Op> {
        self.resolve_attr(self.info().callee_attr?)
    }

    /// Visits each symbol reference in this op's attributes, however deeply nested.
    pub fn for_each_symbol_ref(self, visit: &mut dyn FnMut(Attr)) {
        fn search(attr: Attr, visit: &mut dyn FnMut(Attr)) {
            match attr.kind() {
                AttrKind::Symbol(_) => visit(attr),
                _ => attr.for_each_child(|child| search(child, visit)),
            }
        }
        search(self.attrs().as_attr(), visit);
    }

    /// The ops inside this one that share its view of symbols: nested tables are listed but not
    /// entered.
    pub fn ops_in_symbol_scope(self) -> impl Iterator<Item = Op> {
        let mut walk = self.walk();
        walk.next();
        std::iter::from_fn(move || {
            let op = walk.next()?;
            if op.has(Traits::SYMBOL_TABLE) {
                walk.skip_regions();
            }
            Some(op)
        })
    }

    /// For each name, the ops inside this one that refer to it: once per reference, in order.
    pub fn symbol_users(self) -> HashMap<Name, Vec<Op>> {
        let mut users: HashMap<Name, Vec<Op>> = HashMap::default();
        for op in self.ops_in_symbol_scope() {
            op.for_each_symbol_ref(&mut |reference| {
                if let Some(name) = reference.as_symbol() {
                    users.entry(name).or_default().push(op);
                }
            });
        }
        users
    }

    /// `base` if it is free in [`Op::symbol_table`], or else the first free of `base_0`, `base_1`...
    pub fn unused_symbol_name(self, base: &str) -> Name {
        let numbered = (0u64..).map(|number| Name::new(&format!("{base}_{number}")));
        let mut names = std::iter::once(Name::new(base)).chain(numbered);
        names.find(|&name| self.lookup_symbol(name).is_none()).expect("an endless supply of names")
    }
}

impl Editor {
    pub fn set_visibility(&mut self, symbol: Op, visibility: Visibility) {
        match visibility {
            Visibility::Public => _ = self.remove_attr(symbol, sym!("sym_visibility")),
            Visibility::Private => self.set_attr(symbol, sym!("sym_visibility"), "private"),
            Visibility::Nested => self.set_attr(symbol, sym!("sym_visibility"), "nested"),
        }
    }

    /// Points the references in `op`'s attributes at the new name that `rename` gives, if any.
    pub fn rename_symbol_refs(&mut self, op: Op, rename: &dyn Fn(Name) -> Option<Name>) {
        let mut is_affected = false;
        op.for_each_symbol_ref(&mut |attr| {
            is_affected |= attr.as_symbol().and_then(rename).is_some()
        });
        if is_affected {
            let attrs = op.attrs().as_attr().replace_nested(&mut |attr| {
                let AttrKind::Symbol([root, nested @ ..]) = attr.kind() else { return None };
                Some(Attr::new(AttrKind::Symbol(&[&[rename(*root)?], nested].concat())))
            });
            self.set_attrs(op, attrs.as_dict().unwrap_or_default());
        }
    }
}
