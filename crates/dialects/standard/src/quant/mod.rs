//! The `quant` dialect: integers that stand for real numbers.

mod ops;
mod syntax;

pub use ops::*;
pub use syntax::SYNTAX;
use tfmill_ir::{Attr, AttrKind, Dialect, Parametric, Type};

pub static DIALECT: Dialect = Dialect { name: "quant", slot: SLOT, rows: ROWS, ..Dialect::DEFAULT };

static UNIFORM: Parametric = Parametric::new("quant", "uniform", syntax::print_uniform);
static ANY: Parametric = Parametric::new("quant", "any", syntax::print_any);
static CALIBRATED: Parametric = Parametric::new("quant", "calibrated", syntax::print_calibrated);

/// The integers that hold quantized values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Storage {
    pub width: u32,
    pub is_signed: bool,
    pub min: i64,
    pub max: i64,
}

impl Storage {
    /// With the whole range of the width, which is 1 to 32.
    pub fn new(width: u32, is_signed: bool) -> Self {
        let min = if is_signed { -(1 << (width - 1)) } else { 0 };
        Self { width, is_signed, min, max: min + (1 << width) - 1 }
    }

    /// The signless integer type of this width.
    pub fn ty(self) -> Type {
        Type::int(self.width)
    }

    fn to_attr(self) -> Attr {
        Attr::dense_array(
            Type::i64(),
            &[self.width.into(), self.is_signed.into(), self.min, self.max],
        )
    }

    fn from_attr(attr: Attr) -> Option<Self> {
        let &[width, is_signed, min, max] = words(attr)? else { return None };
        Some(Self { width: width as u32, is_signed: is_signed != 0, min, max })
    }
}

/// `!quant.uniform`: `real = (stored - zero_point) * scale`.
#[derive(Clone, Debug, PartialEq)]
pub struct Uniform {
    pub storage: Storage,
    pub expressed: Type,
    /// With an axis there is a scale and zero point for each slice along it; otherwise one of each.
    pub axis: Option<usize>,
    pub scales: Vec<f64>,
    pub zero_points: Vec<i64>,
}

impl Uniform {
    /// Reads a quantized type, or the elements of a tensor type.
    pub fn of(ty: Type) -> Option<Self> {
        Self::from_params(ty.element().params(&UNIFORM)?)
    }

    fn from_params(params: &[Attr]) -> Option<Self> {
        let &[storage, expressed, axis, scales, zero_points] = params else { return None };
        Some(Self {
            storage: Storage::from_attr(storage)?,
            expressed: expressed.as_type()?,
            axis: axis.as_int().map(|axis| axis as usize),
            scales: words(scales)?.iter().map(|&bits| f64::from_bits(bits as u64)).collect(),
            zero_points: words(zero_points)?.to_vec(),
        })
    }

    pub fn to_type(&self) -> Type {
        let scales: Vec<i64> = self.scales.iter().map(|scale| scale.to_bits() as i64).collect();
        let params = [
            self.storage.to_attr(),
            self.expressed.into(),
            self.axis.map_or_else(Attr::unit, |axis| (axis as i64).into()),
            Attr::dense_array(Type::f64(), &scales),
            Attr::dense_array(Type::i64(), &self.zero_points),
        ];
        Type::dialect(&UNIFORM, &params)
    }
}

/// The storage of a `!quant.uniform` or `!quant.any` type, or of a tensor's elements.
pub fn storage_of(ty: Type) -> Option<Storage> {
    let element = ty.element();
    Storage::from_attr(*element.params(&UNIFORM).or_else(|| element.params(&ANY))?.first()?)
}

/// Whether the type, or its element type, is any of the `!quant` types.
pub fn is_quantized(ty: Type) -> bool {
    [&UNIFORM, &ANY, &CALIBRATED].into_iter().any(|def| ty.element().params(def).is_some())
}

/// `!quant.calibrated`: floats with the range that they were seen to have.
pub fn calibrated(expressed: Type, min: f64, max: f64) -> Type {
    Type::dialect(&CALIBRATED, &[expressed.into(), min.into(), max.into()])
}

/// The expressed type, minimum and maximum of a `!quant.calibrated` type.
pub fn as_calibrated(ty: Type) -> Option<(Type, f64, f64)> {
    let &[expressed, min, max] = ty.element().params(&CALIBRATED)? else { return None };
    Some((expressed.as_type()?, min.as_float()?, max.as_float()?))
}

fn words(attr: Attr) -> Option<&'static [i64]> {
    match *attr.kind() {
        AttrKind::DenseArray { values, .. } => Some(values),
        _ => None,
    }
}
