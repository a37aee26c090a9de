//! The primitives as methods, so that a formula reads like one.

use tfmill_ir::{DType, Tensor};
use tfmill_semantics::{BinaryOp, CompareOp, Dims, Prim, Reducer, Tensors, UnaryOp};
use tfmill_tensor::Bytes;

use crate::{Fault, Result};

pub fn apply_all(prim: &Prim, operands: &[Tensor]) -> Result<Tensors> {
    tfmill_kernels::eval_fast(prim, operands).map_err(|invalid| {
        let shapes: Vec<_> = operands.iter().take(4).map(|x| format!("{:?}", x.shape())).collect();
        Fault::new(format!("{invalid} (operands of shape {})", shapes.join(", ")))
    })
}

pub fn apply<const N: usize>(prim: Prim, operands: [&Tensor; N]) -> Result<Tensor> {
    Ok(apply_all(&prim, &operands.map(Tensor::clone))?.remove(0))
}

pub fn concat(pieces: impl IntoIterator<Item = Tensor>, axis: i64) -> Result<Tensor> {
    let operands: Vec<Tensor> = pieces.into_iter().chain([Tensor::scalar(axis)]).collect();
    Ok(apply_all(&Prim::Concat, &operands)?.remove(0))
}

pub fn filled(dtype: DType, shape: &[i64], value: f64) -> Result<Tensor> {
    let tensor = match dtype {
        DType::String => strings(&[], [Bytes::new()])?.splat_to(shape),
        _ => Tensor::filled(dtype, shape, value),
    };
    tensor.ok_or_else(|| Fault::new(format!("{shape:?} is not a shape")))
}

pub fn strings(shape: &[i64], items: impl IntoIterator<Item = impl Into<Bytes>>) -> Result<Tensor> {
    Tensor::from_strings(shape, items.into_iter().map(Into::into).collect()).map_err(Fault::new)
}

pub fn flag(value: bool) -> Tensor {
    Tensor::from_ints(DType::Bool, &[], [value.into()])
}

/// A count that a model asks for, if that many items can be stored.
pub fn count(wanted: i64) -> Result<usize> {
    const MAX: usize = 1 << 26;
    let count = usize::try_from(wanted).ok().filter(|&count| count <= MAX);
    count.ok_or_else(|| Fault::new(format!("{wanted} is not a usable size")))
}

pub trait Math {
    fn this(&self) -> &Tensor;

    fn ints(&self) -> Result<Vec<i64>> {
        self.this().to_ints().ok_or("an operand does not hold integers".into())
    }

    fn floats(&self) -> Result<Vec<f64>> {
        self.this().to_floats().ok_or("an operand does not hold real numbers".into())
    }

    fn int(&self) -> Result<i64> {
        self.this().single_int().ok_or("an operand is not one integer".into())
    }

    fn float(&self) -> Result<f64> {
        let only = self.this().float_at(0).filter(|_| self.this().len() == 1);
        only.ok_or("an operand is not one number".into())
    }

    fn elements(&self) -> impl Iterator<Item = &[u8]> {
        (0..self.this().len()).map(|index| self.this().element(index))
    }

    fn sizes<const N: usize>(&self) -> Result<[i64; N]> {
        let shape = self.this().shape();
        shape.try_into().map_err(|_| Fault::new(format!("{shape:?} does not have {N} axes")))
    }

    /// A negative axis counts from the end.
    fn size(&self, axis: i64) -> Result<i64> {
        Ok(self.this().shape()[tfmill_semantics::dims::axis(axis, self.this().rank())?])
    }

    /// A scalar with this tensor's element type.
    fn number(&self, value: f64) -> Result<Tensor> {
        filled(self.this().dtype(), &[], value)
    }

    fn map(&self, op: UnaryOp) -> Result<Tensor> {
        apply(Prim::Unary(op), [self.this()])
    }

    fn with(&self, op: BinaryOp, y: &Tensor) -> Result<Tensor> {
        apply(Prim::Binary(op), [self.this(), y])
    }

    fn plus(&self, y: &Tensor) -> Result<Tensor> {
        self.with(BinaryOp::Add, y)
    }

    fn minus(&self, y: &Tensor) -> Result<Tensor> {
        self.with(BinaryOp::Sub, y)
    }

    fn times(&self, y: &Tensor) -> Result<Tensor> {
        self.with(BinaryOp::Mul, y)
    }

    fn over(&self, y: &Tensor) -> Result<Tensor> {
        self.with(BinaryOp::Div, y)
    }

    fn shifted(&self, amount: f64) -> Result<Tensor> {
        self.plus(&self.number(amount)?)
    }

    fn scaled(&self, factor: f64) -> Result<Tensor> {
        self.times(&self.number(factor)?)
    }

    fn clamped(&self, low: f64, high: f64) -> Result<Tensor> {
        apply(Prim::Clamp, [self.this(), &self.number(low)?, &self.number(high)?])
    }

    fn compared(&self, op: CompareOp, y: &Tensor) -> Result<Tensor> {
        apply(Prim::Compare(op), [self.this(), y])
    }

    /// The axes stay, with size 1.
    fn reduced(&self, reducer: Reducer, axes: &[i64]) -> Result<Tensor> {
        apply(Prim::Reduce { reducer, keep_dims: true }, [self.this(), &Tensor::vector(axes)])
    }

    fn cast(&self, dtype: DType) -> Result<Tensor> {
        apply(Prim::Cast(dtype), [self.this()])
    }

    fn reshape(&self, shape: &[i64]) -> Result<Tensor> {
        apply(Prim::Reshape, [self.this(), &Tensor::vector(shape)])
    }

    fn broadcast(&self, shape: &[i64]) -> Result<Tensor> {
        apply(Prim::BroadcastTo, [self.this(), &Tensor::vector(shape)])
    }

    fn permute(&self, order: &[i64]) -> Result<Tensor> {
        apply(Prim::Transpose, [self.this(), &Tensor::vector(order)])
    }

    /// Takes one axis out, and puts it back in another place.
    fn move_axis(&self, from: i64, to: i64) -> Result<Tensor> {
        let rank = self.this().rank();
        let mut order = Dims::from_iter(0..rank as i64);
        let moved = order.remove(tfmill_semantics::dims::axis(from, rank)?);
        order.insert(tfmill_semantics::dims::axis(to, rank)?, moved);
        self.permute(&order)
    }

    fn gather(&self, axis: i64, indices: &Tensor) -> Result<Tensor> {
        apply(Prim::Gather { batch_dims: 0 }, [self.this(), indices, &Tensor::scalar(axis)])
    }

    fn pick(&self, axis: i64, indices: impl IntoIterator<Item = i64>) -> Result<Tensor> {
        self.gather(axis, &Tensor::vector(&Vec::from_iter(indices)))
    }

    /// Cuts an axis short, or lengthens it with zeros.
    fn fitted(&self, axis: i64, size: i64) -> Result<Tensor> {
        let (x, own) = (self.this(), self.size(axis)?);
        let mut missing = Dims::from_slice(x.shape());
        missing[tfmill_semantics::dims::axis(axis, x.rank())?] = count(size)? as i64 - own;
        match size.cmp(&own) {
            std::cmp::Ordering::Less => self.pick(axis, 0..size),
            std::cmp::Ordering::Equal => Ok(x.clone()),
            std::cmp::Ordering::Greater => {
                concat([x.clone(), filled(x.dtype(), &missing, 0.0)?], axis)
            }
        }
    }
}

impl Math for Tensor {
    fn this(&self) -> &Tensor {
        self
    }
}
