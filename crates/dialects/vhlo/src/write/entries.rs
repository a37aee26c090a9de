//! The tables of strings, attributes and types, which fill as ops refer to them.

use tfmill_dialect_hlo::attrs;
use tfmill_dialect_standard::quant::Uniform;
use tfmill_ir::{
    Attr, AttrKind, DType, DYNAMIC, Dict, HashMap, Loc, Name, Tensor, Type, TypeKind, sym,
};

use super::output::Output;
use crate::Version;
use crate::codes::{DYNAMIC_SIZE, builtin_attr, vhlo_attr, vhlo_type};

/// The dialects of a file, by number.
pub const DIALECTS: [&str; 2] = ["builtin", "vhlo"];
pub const BUILTIN: u64 = 0;
pub const VHLO: u64 = 1;

pub struct Entry {
    pub dialect: u64,
    pub is_encoded: bool,
    pub content: Output,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    /// A `vhlo` attribute.
    Portable(Attr),
    ApiVersion(i64),
    /// A `builtin` attribute, stored as text.
    Text(Attr),
    /// The `builtin` dictionary of an op, whose values are portable.
    OfOp(Dict),
    Name(Name),
    /// A named or unknown location.
    Layer(Option<Name>),
}

/// The error is what `vhlo` has no form for.
type Encoded<T = u64> = Result<T, String>;

#[derive(Default)]
pub struct Entries {
    pub strings: Vec<&'static [u8]>,
    pub attrs: Vec<Entry>,
    pub types: Vec<Entry>,
    /// The oldest version that has all the types, if that is not the very oldest.
    pub needs: Option<Version>,
    string_indices: HashMap<&'static [u8], u64>,
    attr_indices: HashMap<Key, u64>,
    type_indices: HashMap<Type, u64>,
}

impl Entries {
    pub fn string(&mut self, text: &'static [u8]) -> u64 {
        *self.string_indices.entry(text).or_insert_with(|| {
            self.strings.push(text);
            self.strings.len() as u64 - 1
        })
    }

    /// Only the layer's name is kept: a file's path would make the bytes depend on it.
    pub fn loc(&mut self, loc: Loc) -> Encoded {
        self.index(Key::Layer(loc.layer_name()))
    }

    pub fn op_attrs(&mut self, attrs: Dict, is_portable: bool) -> Encoded {
        self.index(if is_portable { Key::OfOp(attrs) } else { Key::Text(attrs.as_attr()) })
    }

    fn index(&mut self, key: Key) -> Encoded {
        if let Some(&index) = self.attr_indices.get(&key) {
            return Ok(index);
        }
        let mut content = Output::default();
        let out = &mut content;
        match key {
            Key::Portable(attr) => self.portable(attr, out)?,
            Key::ApiVersion(number) => _ = out.number(vhlo_attr::API_VERSION).number(number as u64),
            Key::Text(attr) => _ = out.bytes(attr.to_string().as_bytes()).bytes(&[0]),
            Key::Name(name) => {
                _ = out.number(builtin_attr::STRING).number(self.string(name.as_str().as_bytes()))
            }
            Key::Layer(None) => _ = out.number(builtin_attr::UNKNOWN_LOCATION),
            Key::Layer(Some(name)) => {
                out.number(builtin_attr::NAME)
                    .number(self.index(Key::Name(name))?)
                    .number(self.index(Key::Layer(None))?);
            }
            Key::OfOp(attrs) => {
                out.number(builtin_attr::DICT).count(attrs.iter().len());
                for (name, value) in attrs.iter() {
                    let version = value.as_int().filter(|_| name == sym!("api_version"));
                    let value = version.map_or(Key::Portable(value), Key::ApiVersion);
                    out.number(self.index(Key::Name(name))?).number(self.index(value)?);
                }
            }
        }
        let dialect =
            if matches!(key, Key::Portable(_) | Key::ApiVersion(_)) { VHLO } else { BUILTIN };
        self.attrs.push(Entry { dialect, is_encoded: !matches!(key, Key::Text(_)), content });
        Ok(*self.attr_indices.entry(key).or_insert(self.attrs.len() as u64 - 1))
    }

    fn portable(&mut self, attr: Attr, out: &mut Output) -> Encoded<()> {
        match *attr.kind() {
            AttrKind::Unit => out.number(vhlo_attr::BOOL).number(1),
            AttrKind::Int { value, ty } if ty == Type::i1() => {
                out.number(vhlo_attr::BOOL).number(value as u64)
            }
            AttrKind::Int { value, ty } => {
                self.scalar(out.number(vhlo_attr::INT), value as u64, ty)?
            }
            AttrKind::Float { bits, ty } => self.scalar(out.number(vhlo_attr::FLOAT), bits, ty)?,
            AttrKind::String(text) => out.number(vhlo_attr::STRING).number(self.string(text)),
            AttrKind::Symbol([name]) => {
                out.number(vhlo_attr::STRING).number(self.string(name.as_str().as_bytes()))
            }
            AttrKind::Type(ty) => out.number(vhlo_attr::TYPE).number(self.ty(ty)?),
            AttrKind::Array(items) => {
                let items = items.iter().map(|&item| self.index(Key::Portable(item)));
                out.number(vhlo_attr::ARRAY).list(&items.collect::<Encoded<Vec<_>>>()?)
            }
            AttrKind::Dict(entries) => {
                let mut parts = entries
                    .iter()
                    .flat_map(|entry| [Attr::string(entry.name.as_str()), entry.value]);
                let start = out.number(vhlo_attr::DICT).count(entries.len());
                parts.try_fold(start, |out, part| {
                    self.index(Key::Portable(part)).map(|index| out.number(index))
                })?
            }
            AttrKind::Dense { ty, .. } => {
                let tensor = attr
                    .as_tensor()
                    .and_then(|tensor| stored(tensor, ty))
                    .ok_or_else(|| ty.to_string())?;
                out.number(vhlo_attr::TENSOR).number(self.ty(ty)?).blob(tensor)
            }
            _ => of_stablehlo(attr, out).ok_or_else(|| attr.to_string())?,
        };
        Ok(())
    }

    fn scalar<'o>(&mut self, out: &'o mut Output, bits: u64, ty: Type) -> Encoded<&'o mut Output> {
        let width = ty.bit_width().unwrap_or(64).min(64);
        let bits = bits & u64::MAX >> (64 - width);
        out.number(self.ty(ty)?);
        Ok(if width <= 8 { out.bytes(&[bits as u8]) } else { out.signed(bits as i64) })
    }

    pub fn types(&mut self, types: impl IntoIterator<Item = Type>) -> Encoded<Vec<u64>> {
        types.into_iter().map(|ty| self.ty(ty)).collect()
    }

    pub fn ty(&mut self, ty: Type) -> Encoded {
        if let Some(&index) = self.type_indices.get(&ty) {
            return Ok(index);
        }
        let mut content = Output::default();
        let out = &mut content;
        match *ty.kind() {
            TypeKind::Complex(part) => out.number(vhlo_type::COMPLEX).number(self.ty(part)?),
            TypeKind::Tuple(parts) => {
                out.number(vhlo_type::TUPLE).list(&self.types(parts.to_vec())?)
            }
            TypeKind::Function { inputs, results } => out
                .number(vhlo_type::FUNCTION)
                .list(&self.types(inputs.to_vec())?)
                .list(&self.types(results.to_vec())?),
            TypeKind::Tensor { shape: None, element, .. } => {
                out.number(vhlo_type::UNRANKED_TENSOR).number(self.ty(element)?)
            }
            TypeKind::Tensor { shape: Some(shape), element, encoding } => {
                match encoding {
                    Some(encoding) => out
                        .number(vhlo_type::ENCODED_TENSOR)
                        .number(self.index(Key::Portable(encoding))?),
                    None => out.number(vhlo_type::TENSOR),
                };
                out.signed_list(&sizes(shape)).number(self.ty(element)?)
            }
            _ if let Some(uniform) = Uniform::of(ty) => self.quantized(&uniform, out)?,
            _ => {
                let name = ty.to_string();
                let found = vhlo_type::PLAIN.iter().find(|row| row.1 == name).map(|row| row.0);
                out.number(self.noted(found.ok_or(name)?))
            }
        };
        self.types.push(Entry { dialect: VHLO, is_encoded: true, content });
        Ok(*self.type_indices.entry(ty).or_insert(self.types.len() as u64 - 1))
    }

    fn noted(&mut self, type_code: u64) -> u64 {
        let since = vhlo_type::SINCE.iter().rfind(|row| row.0 <= type_code);
        self.needs = self.needs.max(since.map(|row| Version(row.1)));
        type_code
    }

    fn quantized<'o>(&mut self, uniform: &Uniform, out: &'o mut Output) -> Encoded<&'o mut Output> {
        let Uniform { storage, expressed, axis, scales, zero_points } = uniform;
        let code = if axis.is_some() { vhlo_type::QUANTIZED_BY_AXIS } else { vhlo_type::QUANTIZED };
        out.number(self.noted(code))
            .number(storage.is_signed.into())
            .number(self.ty(storage.ty())?)
            .number(self.ty(*expressed)?);
        let scales: Vec<i64> = scales.iter().map(|scale| scale.to_bits() as i64).collect();
        Ok(match *axis {
            Some(axis) => out
                .count(axis)
                .signed(storage.min)
                .signed(storage.max)
                .signed_list(&scales)
                .signed_list(zero_points),
            None => {
                out.signed(scales[0]).signed(zero_points[0]).signed(storage.min).signed(storage.max)
            }
        })
    }
}

fn sizes(shape: &[i64]) -> Vec<i64> {
    shape.iter().map(|&size| if size == DYNAMIC { DYNAMIC_SIZE } else { size }).collect()
}

fn of_stablehlo(attr: Attr, out: &mut Output) -> Option<&mut Output> {
    let (mnemonic, _) = attrs::parts(attr)?;
    Some(match (mnemonic, attrs::as_record(attr, mnemonic).as_deref()) {
        ("type_extensions", Some([bounds])) => {
            out.number(vhlo_attr::BOUNDS).signed_list(&sizes(bounds))
        }
        ("output_operand_alias", Some([outputs, operand, inner])) => out
            .number(vhlo_attr::ALIAS)
            .signed_list(outputs)
            .signed(*operand.first()?)
            .signed_list(inner),
        _ => {
            let code = vhlo_attr::ENUMERATIONS.iter().find(|row| row.1 == mnemonic)?.0;
            let case = attrs::as_case(attr)?;
            out.number(code)
                .count(attrs::cases_of(mnemonic)?.iter().position(|&known| known == case)?)
        }
    })
}

/// A tensor with the bytes that a file holds: one element of a splat, and booleans as bits.
fn stored(tensor: Tensor, ty: Type) -> Option<Tensor> {
    let one = tensor.splat_to(&[]).filter(|_| tensor.is_splat());
    let bytes: Vec<u8> = match (ty.element().bit_width(), one) {
        _ if tensor.dtype() == DType::String => return None,
        (Some(1), Some(one)) => vec![one.element(0)[0].wrapping_neg()],
        (Some(1), None) => tensor
            .bytes()
            .chunks(8)
            .map(|bits| bits.iter().rev().fold(0, |byte, bit| byte << 1 | bit))
            .collect(),
        (Some(width @ ..8), one) => {
            one.unwrap_or(tensor).bytes().iter().map(|byte| byte & ((1 << width) - 1)).collect()
        }
        (_, one) => return Some(one.unwrap_or(tensor)),
    };
    Some(Tensor::vector(&bytes))
}
