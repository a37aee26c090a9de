//! Makes constants small, by giving all axes of some size a smaller one.

use std::collections::{BTreeMap, BTreeSet};

use tfmill_dialect_standard::Function;
use tfmill_dialect_standard::quant::Uniform;
use tfmill_ir::{Attr, AttrKind, Editor, HashSet, Op, Tensor, Type, sym};
use tfmill_semantics::Prim;

use crate::run::Port;
use crate::weights::Stored;
use crate::{Error, Model, Result, RunOptions};

/// A constant with this many elements, or fewer, is left as it is.
const SMALL: usize = 64;

type Sizes = BTreeMap<i64, i64>;

/// Those that the large constants have, largest first.
pub fn large_sizes(module: Op) -> Vec<i64> {
    let large = module.walk().filter_map(Stored::of).filter(|x| x.tensor.len() > SMALL);
    let sizes: BTreeSet<i64> = large.flat_map(|x| x.tensor.shape().to_vec()).collect();
    sizes.into_iter().rev().collect()
}

/// The places of the constants that are used, and large even when resized.
pub fn still_large(module: Op, removed: &BTreeSet<usize>, sizes: &Sizes) -> Vec<usize> {
    let ops = || module.walk().enumerate();
    let removed: HashSet<Op> =
        ops().filter(|(place, _)| removed.contains(place)).map(|x| x.1).collect();
    let is_large = |op: Op| {
        let count = |x: Stored| resized(x.tensor.shape(), sizes).iter().product::<i64>();
        Stored::of(op).is_some_and(|x| count(x) > SMALL as i64)
            && op.users().any(|user| !removed.contains(&user))
    };
    ops().filter(|&(_, op)| is_large(op)).map(|(place, _)| place).collect()
}

fn resized(shape: &[i64], sizes: &Sizes) -> Vec<i64> {
    shape.iter().map(|size| *sizes.get(size).unwrap_or(size)).collect()
}

fn resized_type(ty: Type, sizes: &Sizes) -> Type {
    let Some(shape) = ty.shape().map(|shape| resized(shape, sizes)) else { return ty };
    let per_axis = Uniform::of(ty).and_then(|mut uniform| {
        let count = *shape.get(uniform.axis?)? as usize;
        uniform.scales.truncate(count);
        uniform.zero_points.truncate(count);
        Some(uniform.to_type())
    });
    ty.with_shape(&shape).with_element(per_axis.unwrap_or(ty.element()))
}

/// A short vector of integers may well be a shape, so its numbers change too.
fn resized_tensor(tensor: Tensor, sizes: &Sizes) -> Result<Tensor> {
    let numbers = (tensor.rank() == 1 && tensor.len() <= 8 && tensor.dtype().size() >= 4)
        .then(|| tensor.to_ints());
    let tensor = match numbers.flatten() {
        Some(numbers) => {
            Tensor::from_ints(tensor.dtype(), tensor.shape(), resized(&numbers, sizes))
        }
        None => tensor,
    };
    let shape = resized(tensor.shape(), sizes);
    let corner = [tensor, Tensor::vector(&vec![0i64; shape.len()]), Tensor::vector(&shape)];
    Ok(tfmill_kernels::eval(&Prim::Slice, &corner).map_err(Error::new)?.remove(0))
}

pub fn resize(module: Op, sizes: &Sizes) -> Result {
    let ed = &mut Editor::new();
    for op in module.walk().filter(|_| !sizes.is_empty()) {
        let arguments =
            op.regions().flat_map(|region| region.blocks()).flat_map(|block| block.arguments());
        for value in op.results().chain(arguments) {
            ed.set_type(value, resized_type(value.ty(), sizes));
        }
        for (name, attr) in op.attrs().iter() {
            if let AttrKind::Type(ty) = *attr.kind() {
                ed.set_attr(op, name, resized_type(ty, sizes));
            } else if let (Some(tensor), Some(ty)) = (attr.as_tensor(), attr.ty())
                && name == sym!("value")
            {
                ed.set_attr(
                    op,
                    name,
                    Attr::dense(resized_type(ty, sizes), resized_tensor(tensor, sizes)?),
                );
            }
        }
    }
    let defined = Function::all_in(module).filter(|function| function.entry().is_some());
    defined.filter(|_| !sizes.is_empty()).for_each(|function| function.sync_signature(ed));
    Ok(())
}

/// Whether each signature runs on ones, and gives results of the shapes that it states.
pub fn runs(model: &Model) -> bool {
    let ones = |port: &Port| {
        let shape =
            Vec::from_iter(port.ty.shape()?.iter().map(|&size| if size < 0 { 1 } else { size }));
        Tensor::filled(port.dtype()?, &shape, 1.0)
    };
    let run = || {
        let mut interpreter = model.interpreter(&RunOptions::default()).ok()?;
        for entry in model.entries() {
            let inputs: Vec<Tensor> = entry.inputs.iter().map(ones).collect::<Option<_>>()?;
            let results = interpreter.call(entry.function, &inputs, &mut ()).ok()?;
            entry
                .outputs
                .iter()
                .zip(&results)
                .try_for_each(|(port, x)| port.fit(x).ok().map(drop))?;
        }
        Some(())
    };
    model.arena.enter(run).is_some()
}
