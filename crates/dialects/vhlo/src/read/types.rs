//! Decodes the types of `builtin` and `vhlo`.

use tfmill_dialect_standard::quant::{Storage, Uniform};
use tfmill_ir::{DYNAMIC, Sign, Type, TypeKind};
use tfmill_syntax::parse_type;

use super::{Cursor, Entry, Read, Tables, item};
use crate::codes::{DYNAMIC_SIZE, builtin_type as builtin, vhlo_type as vhlo};

pub fn sizes(from: &mut Cursor<'_>) -> Read<Vec<i64>> {
    from.list(|from| match from.signed()? {
        DYNAMIC_SIZE => Ok(DYNAMIC),
        size @ 0.. => Ok(size),
        size => Err(format!("a tensor has size {size}")),
    })
}

impl<'a> Tables<'a> {
    pub fn ty(&mut self, from: &mut Cursor<'a>) -> Read<Type> {
        self.type_at(from.number()?)
    }

    pub fn type_at(&mut self, index: u64) -> Read<Type> {
        let Entry { dialect, is_encoded, mut content, decoded } =
            item(&self.types, index, "type")?.clone();
        let ty = match decoded {
            Some(ty) => ty,
            None if is_encoded => {
                self.nested(|tables| tables.decode_type(dialect, &mut content))?
            }
            None => parse_type(content.text()?).map_err(|error| error.message.clone())?,
        };
        Ok(*self.types[index as usize].decoded.insert(ty))
    }

    fn decode_type(&mut self, dialect: &str, from: &mut Cursor<'a>) -> Read<Type> {
        let code = from.number()?;
        Ok(match (dialect, code) {
            ("builtin", builtin::INT) => {
                let bits = from.number()?;
                let sign =
                    *item(&[Sign::Signless, Sign::Signed, Sign::Unsigned], bits & 3, "sign")?;
                let width = Some(bits >> 2).filter(|width| (1..=64).contains(width));
                Type::new(TypeKind::Int {
                    width: width.ok_or("an integer is too wide")? as u32,
                    sign,
                })
            }
            ("builtin", builtin::COMPLEX) | ("vhlo", vhlo::COMPLEX) => {
                Type::complex(self.ty(from)?)
            }
            ("builtin", builtin::FUNCTION) | ("vhlo", vhlo::FUNCTION) => {
                Type::function(&from.list(|from| self.ty(from))?, &from.list(|from| self.ty(from))?)
            }
            ("builtin", builtin::TENSOR) | ("vhlo", vhlo::TENSOR) => {
                Type::tensor(&sizes(from)?, self.element(from)?)
            }
            ("builtin", builtin::ENCODED_TENSOR) | ("vhlo", vhlo::ENCODED_TENSOR) => {
                let (encoding, shape) = (Some(self.attr(from)?), sizes(from)?);
                Type::new(TypeKind::Tensor {
                    shape: Some(&shape),
                    element: self.element(from)?,
                    encoding,
                })
            }
            ("builtin", builtin::TUPLE) | ("vhlo", vhlo::TUPLE) => {
                Type::new(TypeKind::Tuple(&from.list(|from| self.ty(from))?))
            }
            ("builtin", builtin::UNRANKED_TENSOR) | ("vhlo", vhlo::UNRANKED_TENSOR) => {
                Type::unranked(self.element(from)?)
            }
            ("vhlo", vhlo::QUANTIZED | vhlo::QUANTIZED_BY_AXIS) => {
                self.quantized(code != vhlo::QUANTIZED, from)?
            }
            _ => {
                let plain = match dialect {
                    "builtin" => builtin::PLAIN,
                    "vhlo" => vhlo::PLAIN,
                    _ => &[],
                };
                let found =
                    plain.iter().find(|row| row.0 == code).and_then(|row| parse_type(row.1).ok());
                found.ok_or_else(|| format!("type {code} of `{dialect}` is unknown"))?
            }
        })
    }

    fn element(&mut self, from: &mut Cursor<'a>) -> Read<Type> {
        Some(self.ty(from)?).filter(|ty| !ty.is_shaped()).ok_or("a tensor holds tensors".into())
    }

    fn quantized(&mut self, has_axis: bool, from: &mut Cursor<'a>) -> Read<Type> {
        let (is_signed, stored, expressed) =
            (from.number()? & 1 == 1, self.ty(from)?, self.ty(from)?);
        let width = stored
            .bit_width()
            .filter(|width| (1..=32).contains(width))
            .ok_or("a storage type is invalid")?;
        let scale = |from: &mut Cursor<'a>| Ok(f64::from_bits(from.signed()? as u64));
        let mut storage = Storage::new(width, is_signed);
        let (axis, scales, zero_points);
        if has_axis {
            axis = Some(from.number()? as usize);
            (storage.min, storage.max) = (from.signed()?, from.signed()?);
            (scales, zero_points) = (from.list(scale)?, from.list(Cursor::signed)?);
        } else {
            (axis, scales, zero_points) = (None, vec![scale(from)?], vec![from.signed()?]);
            (storage.min, storage.max) = (from.signed()?, from.signed()?);
        }
        if scales.len() != zero_points.len() || scales.is_empty() {
            return Err("a quantized type needs a zero point for each scale".into());
        }
        Ok(Uniform { storage, expressed, axis, scales, zero_points }.to_type())
    }
}
