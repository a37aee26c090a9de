//! Printing attributes and locations.

use super::{Writer, write_float};
use crate::{Attr, AttrKind, DType, Loc, LocKind, MAX_NESTING, Name, Tensor, Type, TypeKind};

const DEFAULT_HEX_ABOVE: usize = 100;
/// Constants from this size up are worth streaming.
const DEFERRED_BYTES: usize = 1 << 14;

impl Writer<'_> {
    pub fn attr(&mut self, attr: Attr) -> &mut Self {
        let aliases = &self.style.loc_aliases;
        let location_alias = || attr.as_loc().and_then(|loc| aliases.get(&loc));
        match self.style.attr_aliases.get(&attr).or_else(location_alias) {
            Some(alias) => self.str(alias),
            None => self.unaliased_attr(attr),
        }
    }

    /// As in an array, where `i64` and `f64` go without saying.
    pub fn attr_with_implied_type(&mut self, attr: Attr) -> &mut Self {
        let is_implied = match *attr.kind() {
            AttrKind::Int { ty, .. } => ty == Type::i64(),
            AttrKind::Float { bits, ty } if ty == Type::f64() => {
                let mut text = Vec::new();
                write_float(&mut text, bits, crate::FloatKind::F64);
                !text.starts_with(b"0x")
            }
            _ => false,
        };
        if is_implied { self.attr_without_type(attr) } else { self.attr(attr) }
    }

    pub fn unaliased_attr(&mut self, attr: Attr) -> &mut Self {
        self.attr_without_type(attr);
        match attr.ty().filter(|_| attr.as_bool().is_none()) {
            Some(ty) => self.str(" : ").ty(ty),
            None => self,
        }
    }

    pub fn attr_without_type(&mut self, attr: Attr) -> &mut Self {
        match *attr.kind() {
            AttrKind::Unit => self.str("unit"),
            AttrKind::Int { value, ty } => self.number(value as u64, ty),
            AttrKind::Float { bits, ty } => self.number(bits, ty),
            AttrKind::String(bytes) => self.quoted(bytes),
            AttrKind::Type(ty) => self.ty(ty),
            AttrKind::Array(items) => {
                self.str("[").list(items, |w, &item| _ = w.attr_with_implied_type(item)).str("]")
            }
            AttrKind::Dict(entries) => {
                self.dict(entries.iter().map(|entry| (entry.name, entry.value)))
            }
            AttrKind::Symbol(path) => {
                for (index, name) in path.iter().enumerate() {
                    self.str(if index > 0 { "::" } else { "" }).symbol(name);
                }
                self
            }
            AttrKind::Dense { .. } if self.is_elided(attr) => {
                self.str("dense_resource<__elided__>")
            }
            AttrKind::Dense { .. } => self.str("dense<").elements(attr, true).str(">"),
            AttrKind::DenseArray { element, values } => {
                self.str("array<").ty(element).str(if values.is_empty() { "" } else { ": " });
                self.list(values, |w, &value| _ = w.number(value as u64, element)).str(">")
            }
            AttrKind::Sparse { indices, .. }
                if indices.as_tensor().is_none_or(|t| t.is_empty()) =>
            {
                self.str("sparse<>")
            }
            AttrKind::Sparse { indices, values, .. } => self
                .str("sparse<")
                .elements(indices, false)
                .str(", ")
                .elements(values, true)
                .str(">"),
            AttrKind::Resource { name, .. } => {
                self.str("dense_resource<").keyword_or_quoted(&name).str(">")
            }
            AttrKind::Location(kind) => self.str("loc(").unaliased_loc(Loc::new(kind), 0).str(")"),
            AttrKind::AffineMap(text) => self.str("affine_map<").str(&text).str(">"),
            AttrKind::Dialect { def, params } => {
                self.dialect_symbol("#", def.dialect, |w| (def.print)(w.str(def.mnemonic), params));
                self
            }
            AttrKind::Opaque { dialect, text, .. } => {
                self.dialect_symbol("#", &dialect, |w| _ = w.str(&text));
                self
            }
        }
    }

    /// `{a = 1 : i64, flag}`.
    pub fn dict(&mut self, entries: impl IntoIterator<Item = (Name, Attr)>) -> &mut Self {
        self.str("{").list(entries, |w, (name, value)| {
            w.keyword_or_quoted(&name);
            if !matches!(value.kind(), AttrKind::Unit) {
                w.str(" = ").attr(value);
            }
        });
        self.str("}")
    }

    /// An integer, boolean or float of type `ty`, given as its bits.
    pub fn number(&mut self, bits: u64, ty: Type) -> &mut Self {
        match *ty.kind() {
            TypeKind::Float(kind) => {
                write_float(&mut self.out, bits, kind);
                self
            }
            _ if ty == Type::i1() => self.str(if bits == 0 { "false" } else { "true" }),
            _ if ty.is_unsigned() => self.int(bits),
            _ => self.int(bits as i64),
        }
    }

    fn is_elided(&self, attr: Attr) -> bool {
        let Some(limit) = self.style.elide_above else { return false };
        attr.as_tensor().is_some_and(|tensor| tensor.len() > limit && !tensor.is_splat())
    }

    fn elements(&mut self, attr: Attr, allow_hex: bool) -> &mut Self {
        let (Some(tensor), Some(ty)) = (attr.as_tensor(), attr.ty()) else { return self };
        let is_long = tensor.len() > self.style.hex_above.unwrap_or(DEFAULT_HEX_ABOVE);
        if tensor.is_splat() {
            self.element(&tensor, 0, ty.element());
        } else if allow_hex && is_long && tensor.dtype() != DType::String {
            self.str("\"0x").hex(tensor, ty.element()).str("\"");
        } else {
            self.nested_lists(&tensor, ty.element());
        }
        self
    }

    fn hex(&mut self, tensor: Tensor, element: Type) -> &mut Self {
        let narrow = element.bit_width().filter(|&width| width < 8 && element.is_int());
        let packed: Vec<u8> = match (narrow, &mut self.deferred) {
            (Some(1), _) => {
                let pack =
                    |bits: &[u8]| bits.iter().rev().fold(0, |byte, &bit| byte << 1 | bit & 1);
                tensor.bytes().chunks(8).map(pack).collect()
            }
            (Some(width), _) => {
                tensor.bytes().iter().map(|byte| byte & ((1 << width) - 1)).collect()
            }
            (None, Some(deferred)) if tensor.byte_len() >= DEFERRED_BYTES => {
                deferred.push((self.out.len(), tensor));
                return self;
            }
            (None, _) => return self.str(&const_hex::encode_upper(tensor.bytes())),
        };
        self.str(&const_hex::encode_upper(packed))
    }

    fn nested_lists(&mut self, tensor: &Tensor, element: Type) {
        let list_lengths: Vec<usize> = tensor
            .shape()
            .iter()
            .rev()
            .scan(1usize, |length, &size| {
                *length = length.saturating_mul(size as usize);
                Some(*length)
            })
            .collect();
        let boundaries_at =
            |index: usize| list_lengths.iter().take_while(|&&n| index.is_multiple_of(n)).count();
        for index in 0..tensor.len() {
            self.str(if index > 0 { ", " } else { "" });
            self.out.extend(std::iter::repeat_n(b'[', boundaries_at(index)));
            self.element(tensor, index, element);
            self.out.extend(std::iter::repeat_n(b']', boundaries_at(index + 1)));
        }
    }

    fn element(&mut self, tensor: &Tensor, index: usize, element: Type) {
        let bits =
            |bytes: &[u8]| bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        let bytes = tensor.element(index);
        match *element.kind() {
            _ if tensor.dtype() == DType::String => self.quoted(bytes),
            TypeKind::Complex(part) => {
                let (real, imaginary) = bytes.split_at(bytes.len() / 2);
                self.str("(")
                    .number(bits(real), part)
                    .str(",")
                    .number(bits(imaginary), part)
                    .str(")")
            }
            TypeKind::Float(_) => self.number(bits(bytes), element),
            _ => self.number(tensor.int_at(index).unwrap_or_default() as u64, element),
        };
    }

    /// `loc(...)`.
    pub fn loc(&mut self, loc: Loc) -> &mut Self {
        self.str("loc(").nested_loc(loc, 0).str(")")
    }

    fn nested_loc(&mut self, loc: Loc, depth: usize) -> &mut Self {
        match self.style.loc_aliases.get(&loc) {
            Some(alias) => self.str(alias),
            None => self.unaliased_loc(loc, depth),
        }
    }

    fn unaliased_loc(&mut self, loc: Loc, depth: usize) -> &mut Self {
        // Inlining can chain call sites without limit. Cut them where the parser would stop.
        let depth = depth + 1;
        match loc.kind() {
            LocKind::File { file, line, column } => {
                self.quoted(file.as_bytes()).str(":").int(line).str(":").int(column)
            }
            _ if depth > MAX_NESTING / 2 => self.str("unknown"),
            LocKind::Unknown => self.str("unknown"),
            LocKind::Name { name, child: Loc::UNKNOWN } => self.quoted(name.as_bytes()),
            LocKind::Name { name, child } => {
                self.quoted(name.as_bytes()).str("(").nested_loc(child, depth).str(")")
            }
            LocKind::CallSite { callee, caller } => self
                .str("callsite(")
                .nested_loc(callee, depth)
                .str(" at ")
                .nested_loc(caller, depth)
                .str(")"),
            LocKind::Fused { parts, metadata } => {
                self.str("fused");
                if let Some(metadata) = metadata {
                    self.str("<").attr(metadata).str(">");
                }
                self.str("[").list(parts, |w, &part| _ = w.nested_loc(part, depth)).str("]")
            }
        }
    }
}
