//! Parsing constants: `dense<...>`, `sparse<...>` and `dense_resource<...>`.
//!
//! The type comes after the elements, so they are first skimmed and then read.

use std::borrow::Cow;
use std::sync::Mutex;

use tfmill_ir::{Attr, AttrKind, DType, Name, Result, SmallVec, Tensor, Type, TypeKind};
use tfmill_tensor::{Bytes, element_count};

use super::Parser;
use super::attrs::integer_of;
use super::tokens::Number;

type Scalars<'a> = SmallVec<[Scalar<'a>; 4]>;
type Shape = SmallVec<[i64; 4]>;

#[derive(Default)]
struct Literal<'a> {
    start: usize,
    /// `None` for one element that stands for all.
    shape: Option<Shape>,
    scalars: Scalars<'a>,
}

enum Scalar<'a> {
    Number(Number<'a>, bool),
    Bool(bool),
    String(Cow<'a, [u8]>),
}

impl<'a> Parser<'a> {
    pub(super) fn dense(&mut self, ty: Option<Type>) -> Result<Attr> {
        self.expect_or(b'<', "expected '<' after 'dense'")?;
        let literal = self.literal()?;
        self.expect(b'>')?;
        let ty = self.elements_type(ty)?;
        self.constant(literal, ty)
    }

    pub(super) fn sparse(&mut self, ty: Option<Type>) -> Result<Attr> {
        self.expect_or(b'<', "Expected '<' after 'sparse'")?;
        let indices = self.literal()?;
        let values = if self.eat(b',') { self.literal()? } else { Literal::default() };
        self.expect(b'>')?;
        let ty = self.elements_type(ty)?;
        let (count, rank) = (i64::from(!indices.scalars.is_empty()), ty.rank().unwrap_or(0) as i64);
        let indices_shape =
            indices.shape.clone().unwrap_or_else(|| Shape::from_slice(&[count, rank]));
        let values_shape =
            values.shape.clone().unwrap_or_else(|| Shape::from_slice(&indices_shape[..1]));
        let indices = self.constant(indices, Type::tensor(&indices_shape, Type::i64()))?;
        let values = self.constant(values, ty.with_shape(&values_shape))?;
        Ok(Attr::new(AttrKind::Sparse { ty, indices, values }))
    }

    pub(super) fn resource(&mut self, ty: Option<Type>) -> Result<Attr> {
        self.expect_or(b'<', "expected '<' after 'dense_resource'")?;
        let name = if self.at(b'"') { self.quoted_name()? } else { Name::new(self.keyword()?) };
        self.expect(b'>')?;
        let ty = self.optional_type(ty)?.filter(|ty| ty.is_shaped());
        let ty = ty.ok_or_else(|| self.error("`dense_resource` expected a shaped type"))?;
        Ok(Attr::new(AttrKind::Resource { ty, name }))
    }

    fn elements_type(&mut self, known: Option<Type>) -> Result<Type> {
        let start = self.pos;
        let ty = self.optional_type(known)?.ok_or_else(|| self.missing("expected ':'"))?;
        let problem = match ty.static_shape() {
            _ if !ty.is_shaped() => "elements literal must be a shaped type",
            None => "elements literal type must have static shape",
            Some(shape) if element_count(shape).is_none() => "the number of elements overflows",
            Some(_) => return Ok(ty),
        };
        Err(self.error_at(start, problem))
    }

    fn literal(&mut self) -> Result<Literal<'a>> {
        let mut literal = Literal { start: self.pos, ..Literal::default() };
        if self.at(b'[') {
            literal.shape = Some(self.list(&mut literal.scalars)?);
        } else if !self.at(b'>') {
            self.element(&mut literal.scalars)?;
        }
        Ok(literal)
    }

    fn list(&mut self, scalars: &mut Scalars<'a>) -> Result<Shape> {
        self.expect(b'[')?;
        let (mut count, mut inner) = (0, None);
        while if count == 0 { !self.at(b']') } else { self.eat(b',') } {
            let shape = match self.peek() {
                b'[' => self.nested(|p| p.list(scalars))?,
                _ => self.element(scalars).map(|()| Shape::new())?,
            };
            if *inner.get_or_insert_with(|| shape.clone()) != shape {
                return Err(
                    self.error("invalid tensor literal; ranks are not consistent between elements")
                );
            }
            count += 1;
        }
        self.expect_or(b']', "expected ',' or ']'")?;
        let mut shape = inner.unwrap_or_default();
        shape.insert(0, count);
        Ok(shape)
    }

    fn element(&mut self, scalars: &mut Scalars<'a>) -> Result {
        if !self.eat(b'(') {
            scalars.push(self.scalar()?);
            return Ok(());
        }
        scalars.push(self.scalar()?);
        self.expect_or(b',', "expected ',' between complex elements")?;
        scalars.push(self.scalar()?);
        self.expect_or(b')', "expected ')' after complex elements")
    }

    fn scalar(&mut self) -> Result<Scalar<'a>> {
        if self.at(b'"') {
            self.string().map(Scalar::String)
        } else if let Some((number, is_negative)) = self.signed_number() {
            Ok(Scalar::Number(number, is_negative))
        } else if self.eat_keyword("true") {
            Ok(Scalar::Bool(true))
        } else if self.eat_keyword("false") {
            Ok(Scalar::Bool(false))
        } else {
            Err(self.error("expected element literal of primitive type"))
        }
    }

    fn constant(&self, literal: Literal<'a>, ty: Type) -> Result<Attr> {
        let fail = |problem: &dyn std::fmt::Display| self.error_at(literal.start, problem);
        let (shape, element) = (ty.shape().unwrap_or_default(), ty.element());
        let dtype = ty
            .storage()
            .ok_or_else(|| fail(&format_args!("constants of '{element}' are not supported")))?;
        match (&literal.shape, &literal.scalars[..]) {
            (Some(written), _) if written[..] != *shape => {
                return Err(fail(&format_args!(
                    "inferred shape of elements literal ({written:?}) does not match type ({shape:?})"
                )));
            }
            (None, []) if ty.element_count() != Some(0) => {
                return Err(fail(&format_args!(
                    "parsed zero elements, but type ('{ty}') expected at least 1"
                )));
            }
            (None, [Scalar::String(hex)]) if dtype != DType::String => {
                return from_hex(hex, ty, dtype)
                    .map(|tensor| Attr::dense(ty, tensor))
                    .map_err(|problem| fail(&problem));
            }
            _ => {}
        }
        let is_splat = literal.shape.is_none() && !literal.scalars.is_empty();
        let written = if is_splat { &[] } else { shape };
        let tensor = if dtype == DType::String {
            let strings = literal.scalars.iter().map(|scalar| match scalar {
                Scalar::String(string) => Ok(Bytes::copy_from_slice(string)),
                _ => Err(fail(&"expected string token")),
            });
            Tensor::from_strings(written, strings.collect::<Result<_>>()?)
        } else {
            Tensor::from_bytes(dtype, written, self.number_bytes(&literal, element, dtype)?.into())
        };
        let tensor = tensor.map_err(|problem| fail(&problem))?;
        let tensor = if is_splat { tensor.splat_to(shape).unwrap_or(tensor) } else { tensor };
        Ok(Attr::dense(ty, tensor))
    }

    fn number_bytes(&self, literal: &Literal<'a>, element: Type, dtype: DType) -> Result<Vec<u8>> {
        let (part, width) = match *element.kind() {
            TypeKind::Complex(part) => (part, dtype.size() / 2),
            _ => (element, dtype.size()),
        };
        let fail = |problem: &str| self.error_at(literal.start, problem);
        let mut bytes = Vec::with_capacity(literal.scalars.len() * width);
        for scalar in &literal.scalars {
            let bits = match (scalar, part.float_kind()) {
                (&Scalar::Number(number, minus), Some(kind)) => {
                    self.float_bits(number, minus, kind, literal.start)?
                }
                (_, Some(_)) => return Err(fail("expected floating-point elements")),
                (Scalar::Number(Number::Float(_), _), _) => {
                    return Err(fail("expected integer elements, but parsed floating-point"));
                }
                (Scalar::Number(_, true), _) if part.is_unsigned() => {
                    return Err(fail(
                        "expected unsigned integer elements, but parsed negative value",
                    ));
                }
                (&Scalar::Number(number, minus), _) => {
                    let value = integer_of(number, minus, part)
                        .ok_or_else(|| fail("integer constant out of range for type"))?;
                    if dtype == DType::Bool { value as u64 & 1 } else { value as u64 }
                }
                (&Scalar::Bool(value), _) if dtype == DType::Bool => value.into(),
                (Scalar::Bool(_), _) => {
                    return Err(fail("expected i1 type for 'true' or 'false' values"));
                }
                (Scalar::String(_), _) => {
                    return Err(fail("expected integer elements, but parsed a string"));
                }
            };
            bytes.extend_from_slice(&bits.to_le_bytes()[..width]);
        }
        Ok(bytes)
    }
}

fn from_hex(text: &[u8], ty: Type, dtype: DType) -> Result<Tensor, String> {
    let decoded = text.starts_with(b"0x").then(|| decode_hex(&text[2..])).flatten();
    let mut bytes = decoded.ok_or("expected string containing hex digits starting with `0x`")?;
    let (shape, count) = (ty.shape().unwrap_or_default(), ty.element_count().unwrap_or(0));
    let wrong_size = || format!("elements hex data size is invalid for provided type: '{ty}'");
    match (dtype, ty.element().bit_width(), &bytes[..]) {
        (DType::Bool, _, [all @ (0 | 255)]) => bytes = vec![all & 1],
        (DType::Bool, _, packed) if packed.len() == count.div_ceil(8) => {
            bytes = (0..count).map(|bit| packed[bit / 8] >> (bit % 8) & 1).collect();
        }
        (DType::Bool, ..) => return Err(wrong_size()),
        (DType::I8, Some(width @ 1..8), _) => {
            bytes
                .iter_mut()
                .for_each(|byte| *byte = ((*byte << (8 - width)) as i8 >> (8 - width)) as u8);
        }
        _ => {}
    }
    let tensor = if bytes.len() == dtype.size() {
        Tensor::from_bytes(dtype, &[], bytes.into()).ok().and_then(|one| one.splat_to(shape))
    } else {
        Tensor::from_bytes(dtype, shape, bytes.into()).ok()
    };
    tensor.ok_or_else(wrong_size)
}

/// Weights are most of a model's text, so long runs of digits are decoded on all cores.
fn decode_hex(digits: &[u8]) -> Option<Vec<u8>> {
    const RUN: usize = 1 << 18;
    let mut bytes = vec![0; digits.len().div_ceil(2)];
    let runs: Vec<_> = digits.chunks(2 * RUN).zip(bytes.chunks_mut(RUN).map(Mutex::new)).collect();
    let decode = |(digits, bytes): &(&[u8], Mutex<&mut [u8]>)| {
        bytes.lock().is_ok_and(|mut bytes| const_hex::decode_to_slice(digits, &mut bytes).is_ok())
    };
    let is_valid = tfmill_ir::parallel::map(&runs, decode).into_iter().all(|is_valid| is_valid);
    is_valid.then_some(bytes)
}
