//! `#loc`, `#map` and `!tuple` aliases.
//!
//! They are sorted by how deeply they nest, then numbered in order of first appearance. Those that
//! only the locations of ops need are defined after the module, and the others before it.

use tfmill_ir::text::{Style, Writer};
use tfmill_ir::{Attr, AttrKind, HashMap, Loc, LocKind, MAX_NESTING, Op, Type, TypeKind};

use super::PrintOptions;

/// Tuples with more members get an alias.
const LONGEST_PLAIN_TUPLE: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Item {
    Attr(Attr),
    Type(Type),
    Loc(Loc),
}

pub(super) struct Alias {
    item: Item,
    name: String,
    depth: usize,
    pub is_deferred: bool,
}

impl Alias {
    pub fn define(&self, text: &mut Writer<'_>) {
        text.str(&self.name).str(" = ");
        match self.item {
            Item::Attr(attr) => text.unaliased_attr(attr),
            Item::Type(ty) => text.unaliased_type(ty),
            Item::Loc(loc) => text.unaliased_attr(loc.into()),
        };
        text.str("\n");
    }
}

/// Finds what needs an alias, tells `style`, and gives the definitions in order.
pub(super) fn assign(root: Op, options: &PrintOptions, style: &mut Style) -> Vec<Alias> {
    if !options.debug_info && !tfmill_ir::text::may_need_aliases() {
        return Vec::new();
    }
    let mut finder = Finder { found: Vec::new(), index: HashMap::default(), options: *options };
    finder.op(root);
    let mut aliases: Vec<Alias> =
        finder.found.into_iter().filter(|alias| !alias.name.is_empty()).collect();
    aliases.sort_by(|a, b| (a.depth, &a.name).cmp(&(b.depth, &b.name)));
    let mut counts: HashMap<String, usize> = HashMap::default();
    for alias in &mut aliases {
        let count = counts.entry(alias.name.clone()).or_default();
        if *count > 0 {
            alias.name += &count.to_string();
        }
        *count += 1;
        let name = alias.name.clone();
        match alias.item {
            Item::Attr(attr) => style.attr_aliases.insert(attr, name),
            Item::Type(ty) => style.type_aliases.insert(ty, name),
            Item::Loc(loc) => style.loc_aliases.insert(loc, name),
        };
    }
    aliases
}

struct Finder {
    /// Everything visited; what needs no alias has an empty name.
    found: Vec<Alias>,
    index: HashMap<Item, usize>,
    options: PrintOptions,
}

impl Finder {
    fn op(&mut self, op: Op) {
        if self.options.debug_info {
            self.visit(Item::Loc(op.loc()), true, 0);
        }
        let is_custom = !self.options.generic && crate::hooks::of_op(op.kind()).is_some();
        if is_custom {
            self.visit(Item::Attr(op.attrs().into()), false, 0);
        }
        for block in op.regions().flat_map(|region| region.blocks()) {
            for argument in block.arguments() {
                self.visit(Item::Type(argument.ty()), false, 0);
                if self.options.debug_info {
                    self.visit(Item::Loc(argument.loc()), false, 0);
                }
            }
            block.ops().for_each(|inner| self.op(inner));
        }
        for ty in op.operands().chain(op.results()).map(|value| value.ty()) {
            self.visit(Item::Type(ty), false, 0);
        }
        self.visit(Item::Attr(op.attrs().into()), false, 0);
    }

    /// Gives how many aliases deep `item` is.
    fn visit(&mut self, item: Item, may_defer: bool, level: usize) -> usize {
        let item = match item {
            Item::Attr(attr) => attr.as_loc().map_or(item, Item::Loc),
            _ => item,
        };
        let fresh = self.found.len();
        let index = *self.index.entry(item).or_insert(fresh);
        if index == fresh {
            self.found.push(Alias {
                item,
                name: stem(item).to_owned(),
                depth: 0,
                is_deferred: may_defer,
            });
        } else if may_defer || !std::mem::take(&mut self.found[index].is_deferred) {
            return self.found[index].depth;
        }
        let parts = if level < MAX_NESTING / 2 { parts(item) } else { Vec::new() };
        let deepest =
            parts.into_iter().map(|part| self.visit(part, may_defer, level + 1)).max().unwrap_or(0);
        let alias = &mut self.found[index];
        alias.depth = deepest + usize::from(deepest > 0 || !alias.name.is_empty());
        alias.depth
    }
}

fn stem(item: Item) -> &'static str {
    match item {
        Item::Loc(_) => "#loc",
        Item::Attr(attr) if matches!(attr.kind(), AttrKind::AffineMap(_)) => "#map",
        Item::Type(ty) if matches!(ty.kind(), TypeKind::Tuple(all) if all.len() > LONGEST_PLAIN_TUPLE) => {
            "!tuple"
        }
        _ => "",
    }
}

fn parts(item: Item) -> Vec<Item> {
    let types = |types: &[Type]| types.iter().copied().map(Item::Type).collect();
    let attrs = |attrs: &[Attr]| attrs.iter().copied().map(Item::Attr).collect();
    match item {
        Item::Attr(attr) => {
            let mut parts: Vec<Item> =
                attr.as_type().or(attr.ty()).map(Item::Type).into_iter().collect();
            attr.for_each_child(|child| parts.push(Item::Attr(child)));
            parts
        }
        Item::Type(ty) => match *ty.kind() {
            TypeKind::Tuple(members) => types(members),
            TypeKind::Function { inputs, results } => types(&[inputs, results].concat()),
            TypeKind::MemRef { attrs: params, .. } | TypeKind::Dialect { params, .. } => {
                attrs(params)
            }
            TypeKind::Tensor { encoding, .. } => attrs(encoding.as_slice()),
            _ => Vec::new(),
        },
        Item::Loc(loc) => match loc.kind() {
            LocKind::Name { child, .. } if child != Loc::UNKNOWN => vec![Item::Loc(child)],
            LocKind::CallSite { callee, caller } => vec![Item::Loc(callee), Item::Loc(caller)],
            LocKind::Fused { parts, metadata } => metadata
                .map(Item::Attr)
                .into_iter()
                .chain(parts.iter().copied().map(Item::Loc))
                .collect(),
            _ => Vec::new(),
        },
    }
}
