//! Printing types.

use super::Writer;
use crate::{DYNAMIC, Sign, Type, TypeKind};

impl Writer<'_> {
    pub fn ty(&mut self, ty: Type) -> &mut Self {
        match self.style.type_aliases.get(&ty) {
            Some(alias) => self.str(alias),
            None => self.unaliased_type(ty),
        }
    }

    pub fn types(&mut self, types: impl IntoIterator<Item = Type>) -> &mut Self {
        self.list(types, |w, ty| _ = w.ty(ty))
    }

    pub fn unaliased_type(&mut self, ty: Type) -> &mut Self {
        match *ty.kind() {
            TypeKind::None => self.str("none"),
            TypeKind::Index => self.str("index"),
            TypeKind::Int { width, sign: Sign::Signless } => self.str("i").int(width),
            TypeKind::Int { width, sign: Sign::Signed } => self.str("si").int(width),
            TypeKind::Int { width, sign: Sign::Unsigned } => self.str("ui").int(width),
            TypeKind::Float(kind) => self.str(kind.name()),
            TypeKind::Complex(part) => self.str("complex<").ty(part).str(">"),
            TypeKind::Tensor { shape, element, encoding } => {
                self.str("tensor<").dimensions(shape).ty(element);
                if let Some(encoding) = encoding {
                    self.str(", ").attr(encoding);
                }
                self.str(">")
            }
            TypeKind::MemRef { shape, element, attrs } => {
                self.str("memref<").dimensions(shape).ty(element);
                attrs.iter().for_each(|&attr| _ = self.str(", ").attr_with_implied_type(attr));
                self.str(">")
            }
            TypeKind::Vector { shape, element } => {
                self.str("vector<").dimensions(Some(shape)).ty(element).str(">")
            }
            TypeKind::Tuple(types) => self.str("tuple<").types(types.iter().copied()).str(">"),
            TypeKind::Function { inputs, results } => {
                self.str("(").types(inputs.iter().copied()).str(") -> ").result_types(results)
            }
            TypeKind::Dialect { def, params } => {
                self.dialect_symbol("!", def.dialect, |w| (def.print)(w.str(def.mnemonic), params));
                self
            }
            TypeKind::Opaque { dialect, text } => {
                self.dialect_symbol("!", &dialect, |w| _ = w.str(&text));
                self
            }
        }
    }

    /// What follows an arrow: one type alone, or any other number in parentheses.
    pub fn result_types(&mut self, types: &[Type]) -> &mut Self {
        match types {
            [only] if only.signature().is_none() => self.ty(*only),
            _ => self.str("(").types(types.iter().copied()).str(")"),
        }
    }

    /// `2x?x`, or `*x` for no shape.
    fn dimensions(&mut self, shape: Option<&[i64]>) -> &mut Self {
        let Some(shape) = shape else { return self.str("*x") };
        for &size in shape {
            if size == DYNAMIC {
                self.str("?x")
            } else {
                self.int(size).str("x")
            };
        }
        self
    }
}
