//! Decodes the attributes of `builtin` and `vhlo`.

use bytes::Bytes;
use tfmill_dialect_hlo::{Family, attrs};
use tfmill_ir::{Attr, AttrKind, DType, Dict, Loc, LocKind, Name, Tensor, Type};
use tfmill_syntax::parse_attr;

use super::{Cursor, Entry, Read, Tables, item, types};
use crate::codes::{builtin_attr as builtin, vhlo_attr as vhlo};

impl<'a> Tables<'a> {
    pub fn attr(&mut self, from: &mut Cursor<'a>) -> Read<Attr> {
        self.attr_at(from.number()?)
    }

    pub fn attr_at(&mut self, index: u64) -> Read<Attr> {
        let Entry { dialect, is_encoded, mut content, decoded } =
            item(&self.attrs, index, "attribute")?.clone();
        let attr = match decoded {
            Some(attr) => attr,
            None if is_encoded => {
                self.nested(|tables| tables.decode_attr(dialect, &mut content))?
            }
            None => parse_attr(content.text()?).map_err(|error| error.message.clone())?,
        };
        Ok(*self.attrs[index as usize].decoded.insert(attr))
    }

    pub fn loc(&mut self, from: &mut Cursor<'a>) -> Read<Loc> {
        self.attr(from)?.as_loc().ok_or("a location is something else".into())
    }

    fn name_attr(&mut self, from: &mut Cursor<'a>) -> Read<Name> {
        let bytes = self.attr(from)?.as_bytes().ok_or("a name is no string")?;
        Ok(Name::new(&String::from_utf8_lossy(bytes)))
    }

    fn decode_attr(&mut self, dialect: &str, from: &mut Cursor<'a>) -> Read<Attr> {
        let code = from.number()?;
        Ok(match (dialect, code) {
            ("builtin", builtin::ARRAY) | ("vhlo", vhlo::ARRAY) => {
                Attr::array(from.list(|from| self.attr(from))?)
            }
            ("builtin", builtin::DICT) | ("vhlo", vhlo::DICT) => {
                Dict::new(from.list(|from| Ok((self.name_attr(from)?, self.attr(from)?)))?)
                    .as_attr()
            }
            ("builtin", builtin::STRING) | ("vhlo", vhlo::STRING) => {
                Attr::string(item(&self.strings, from.number()?, "string")?)
            }
            ("builtin", builtin::TYPE) | ("vhlo", vhlo::TYPE) => self.ty(from)?.into(),
            ("builtin", builtin::INT | builtin::FLOAT) | ("vhlo", vhlo::INT | vhlo::FLOAT) => {
                number(self.ty(from)?, from)?
            }
            ("builtin", builtin::DENSE) | ("vhlo", vhlo::TENSOR) => {
                let ty = self.ty(from)?;
                Attr::dense(
                    ty,
                    tensor(ty, from.blob()?).ok_or_else(|| format!("a constant is no {ty}"))?,
                )
            }
            ("builtin", builtin::DENSE_ARRAY) => {
                let (element, count) = (self.ty(from)?, from.number()? as i64);
                let blob = from.blob()?;
                let items = element
                    .storage()
                    .and_then(|dtype| Tensor::from_bytes(dtype, &[count], blob).ok()?.to_ints());
                Attr::dense_array(element, &items.ok_or("an array does not hold integers")?)
            }
            ("builtin", builtin::FLAT_SYMBOL) => Attr::symbol(self.name_attr(from)?),
            // How exact a function has to be is only a wish, and is dropped with its attribute.
            ("builtin", builtin::UNIT) | ("vhlo", vhlo::ACCURACY) => Attr::unit(),
            ("builtin", _) => self.location(code, from)?.into(),
            ("vhlo", vhlo::BOOL) => (from.number()? != 0).into(),
            ("vhlo", vhlo::API_VERSION) => (from.number()? as i32).into(),
            ("vhlo", vhlo::BOUNDS) => attrs::bounds(Family::Stable, &types::sizes(from)?),
            ("vhlo", vhlo::ALIAS) => {
                let fields =
                    [from.list(Cursor::signed)?, vec![from.signed()?], from.list(Cursor::signed)?];
                attrs::record(
                    "stablehlo",
                    "output_operand_alias",
                    &fields.each_ref().map(Vec::as_slice),
                )
            }
            _ => {
                let found =
                    vhlo::ENUMERATIONS.iter().find(|row| row.0 == code && dialect == "vhlo");
                let &(_, mnemonic) =
                    found.ok_or_else(|| format!("attribute {code} of `{dialect}` is unknown"))?;
                let cases = attrs::cases_of(mnemonic).unwrap_or_default();
                attrs::case("stablehlo", mnemonic, item(cases, from.number()?, mnemonic)?)
            }
        })
    }

    fn location(&mut self, code: u64, from: &mut Cursor<'a>) -> Read<Loc> {
        Ok(match code {
            builtin::UNKNOWN_LOCATION => Loc::UNKNOWN,
            builtin::CALL_SITE => Loc::call_site(self.loc(from)?, self.loc(from)?),
            builtin::FUSED | builtin::FUSED_WITH_METADATA => {
                Loc::fused(from.list(|from| self.loc(from))?)
            }
            builtin::NAME => {
                Loc::new(LocKind::Name { name: self.name_attr(from)?, child: self.loc(from)? })
            }
            builtin::POSITION => {
                Loc::file(self.name_attr(from)?, from.number()? as u32, from.number()? as u32)
            }
            builtin::RANGE => {
                let (file, numbers) = (self.name_attr(from)?, from.list(Cursor::number)?);
                let number = |index: usize| numbers.get(index).map_or(0, |&number| number as u32);
                Loc::file(file, number(0), number(1))
            }
            _ => return Err(format!("attribute {code} of `builtin` is not supported")),
        })
    }
}

fn number(ty: Type, from: &mut Cursor<'_>) -> Read<Attr> {
    let bits = match ty.bit_width() {
        Some(..=8) => from.byte()?.into(),
        Some(..=64) => from.signed()?,
        _ => return Err(format!("a number has type {ty}")),
    };
    Ok(if ty.is_float() {
        Attr::new(AttrKind::Float { bits: bits as u64, ty })
    } else {
        Attr::int(bits, ty)
    })
}

/// One element stands for all. Booleans are stored eight to a byte.
fn tensor(ty: Type, bytes: Bytes) -> Option<Tensor> {
    let (dtype, shape, count) = (
        ty.storage().filter(|&dtype| dtype != DType::String)?,
        ty.static_shape()?,
        ty.element_count()?,
    );
    let element = ty.element();
    let bytes = match element.bit_width() {
        Some(1) if bytes.len() == count || matches!(bytes[..], [0 | 0xFF]) => {
            bytes.iter().map(|&byte| byte & 1).collect()
        }
        Some(1) if bytes.len() == count.div_ceil(8) => {
            (0..count).map(|index| bytes[index / 8] >> (index % 8) & 1).collect()
        }
        Some(1) => return None,
        Some(width @ ..8) if element.is_int() && !element.is_unsigned() => {
            bytes.iter().map(|&byte| ((byte << (8 - width)) as i8 >> (8 - width)) as u8).collect()
        }
        _ => bytes,
    };
    match bytes.len() == dtype.size() && count > 0 {
        true => Tensor::from_bytes(dtype, &[], bytes).ok()?.splat_to(shape),
        false => Tensor::from_bytes(dtype, shape, bytes).ok(),
    }
}
