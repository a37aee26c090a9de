//! Replaces quantized types with their storage. Parameters become constant operands, and casts and
//! composites become calls of the library.

use tfmill_dialect_standard::quant::{self, Uniform};
use tfmill_dialect_tensorflow::{tf, types};
use tfmill_dialect_tflite::quantizer::{DequantizeCast, QuantizeCast, StorageCast};
use tfmill_ir::{Attr, DType, Editor, HashMap, Name, Op, Result, Tensor, Type, Value};
use tfmill_passes_lowering::build::Build;
use tfmill_wire::tensorflow::{DataType, TensorProto};

use super::{OpSet, library};
use crate::steps::{composite, fuse};

pub(super) struct Lowering {
    op_set: OpSet,
    /// The shapes that the filters of depthwise calls had before they were flattened.
    filter_shapes: HashMap<Op, Vec<i64>>,
    /// How many copies each function of the library has.
    copies: HashMap<Name, usize>,
}

impl Lowering {
    pub fn new(op_set: OpSet, filter_shapes: HashMap<Op, Vec<i64>>) -> Self {
        Self { op_set, filter_shapes, copies: HashMap::default() }
    }

    /// Users go first, while the types of their operands still hold the parameters.
    pub fn run(&mut self, ed: &mut Editor, function: Op) -> Result {
        if self.op_set == OpSet::Xla {
            function.walk_post_order().for_each(|op| _ = give_floats(ed, op));
        }
        let mut bridges = Vec::new();
        for op in function.walk_post_order().rev() {
            // A call that only its copy for floats needed still takes a number.
            if op.is_trivially_dead() && !composite::is_marked(op) {
                ed.erase(op);
                continue;
            }
            let is_quantized =
                op.operands().chain(op.results()).any(|x| quant::is_quantized(x.ty()));
            let lowered = match op.kind() {
                QuantizeCast | DequantizeCast => self.lower_cast(ed, op),
                StorageCast => {
                    bridges.push(op);
                    continue;
                }
                tf::PartitionedCall if is_quantized => self.lower_call(ed, op),
                _ => {
                    ed.remove_attr(op, composite::mark());
                    continue;
                }
            };
            lowered.ok_or_else(|| {
                op.error("has no counterpart among the quantized functions of the module")
            })?;
        }
        bridges.into_iter().for_each(|op| ed.replace_op(op, [op.operand(0)]));
        Ok(())
    }

    fn stored(&self, ty: Type) -> Type {
        quant::storage_of(ty)
            .map_or(ty, |storage| ty.with_element(library::integer(self.op_set, storage.width)))
    }

    fn lower_cast(&self, ed: &mut Editor, op: Op) -> Option<()> {
        if let Some(levels) = fuse::quantized_constant(op) {
            let value = self.constant(levels)?;
            let b = Build::before(ed, op);
            return b.replace_all(op, [b.constant(value)]);
        }
        let (b, mut x) = (Build::before(ed, op), op.operand(0));
        let convert = |x: Value, verb: &str, uniform: Uniform, ty: Type| {
            let name = Name::new(&format!("{verb}_i{}", uniform.storage.width));
            op.lookup_symbol(name).filter(|_| uniform.storage.is_signed)?;
            let [scale, zero_point] = parameters(&b, &uniform);
            Some(b.typed(composite::partitioned_call(op.loc(), name, &[x, scale, zero_point]), ty))
        };
        if let Some(from) = Uniform::of(x.ty()) {
            x = convert(x, "dequantize", from, op.ty().with_element(Type::f32()))?;
        }
        if let Some(to) = Uniform::of(op.ty()) {
            x = convert(x, "quantize", to, self.stored(op.ty()))?;
        }
        b.replace_all(op, [x])
    }

    fn constant(&self, levels: Attr) -> Option<Attr> {
        if self.op_set != OpSet::Uniform {
            return Some(levels);
        }
        let tensor = levels.as_tensor()?;
        let (name, element) = match tensor.dtype() {
            DType::I8 => ("DT_QINT8", types::qint8()),
            _ => ("DT_QINT32", types::qint32()),
        };
        let mut proto = TensorProto::from_tensor(DataType::from_name(name)?, &tensor);
        proto.respell_as_upstream();
        Some(types::tensor_proto_attr(Type::tensor(tensor.shape(), element), &proto.to_mangled()))
    }

    fn lower_call(&mut self, ed: &mut Editor, call: Op) -> Option<()> {
        let is_static =
            call.operands().all(|x| !x.ty().element().is_float()) && result_params(call).is_some();
        let template = library::template_for(call, is_static && call.ty().element().is_float())?;
        let all_params: Vec<Uniform> = call
            .operands()
            .filter_map(|x| Uniform::of(x.ty()))
            .chain(result_params(call))
            .collect();
        let mut operands = call.operands().to_vec();
        let b = Build::before(ed, call);
        if let Some(shape) = self.filter_shapes.get(&call).filter(|_| self.op_set != OpSet::Uniform)
        {
            let flat = fuse::quantized_constant(operands[1].def_of(QuantizeCast)?)?.as_tensor()?;
            operands[1] = b.tensor(flat.reshaped(shape)?);
        }
        operands.extend(all_params.iter().flat_map(|uniform| parameters(&b, uniform)));

        let count = self.copies.entry(template.name()).or_default();
        let name = format!("{}_{count}", template.name());
        *count += 1;
        let inputs: Vec<Type> = operands.iter().map(|x| self.stored(x.ty())).collect();
        let function = b.edit(|ed| library::instantiate(ed, template, &name, call, &inputs))?;
        let new = composite::partitioned_call(call.loc(), function.name(), &operands);
        b.replace_all(call, [b.typed(new, self.stored(call.ty()))])
    }
}

/// On a call that gives floats: the parameters whose range still bounds them.
fn bounds_attr() -> Name {
    tfmill_ir::sym!("_result_params")
}

fn result_params(call: Op) -> Option<Uniform> {
    Uniform::of(call.type_attr(bounds_attr()).unwrap_or(call.ty()))
}

/// Gives the users that want floats a copy of the call that skips the rounding.
fn give_floats(ed: &mut Editor, call: Op) -> Option<()> {
    (composite::is_marked(call) && call.result_count() == 1 && quant::is_quantized(call.ty()))
        .then_some(())?;
    library::template_for(call, true)?;
    let dequantizers: Vec<Op> = call.users().filter(|user| user.is(DequantizeCast)).collect();
    let copy = fuse::retyped(ed, call, &call.operands().to_vec(), dequantizers.first()?.ty());
    ed.set_attr(copy, bounds_attr(), call.ty());
    dequantizers.into_iter().for_each(|op| ed.replace_op(op, copy.results()));
    Some(())
}

/// The scales and the zero points.
fn parameters(b: &Build<'_>, uniform: &Uniform) -> [Value; 2] {
    let shape: Vec<i64> = uniform.axis.map(|_| uniform.scales.len() as i64).into_iter().collect();
    let scales = Tensor::from_floats(DType::F32, &shape, uniform.scales.iter().copied());
    let zero_points = Tensor::from_ints(DType::I32, &shape, uniform.zero_points.iter().copied());
    [b.tensor(scales), b.tensor(zero_points)]
}
