//! Stores large weights in bytes, and leaves activations in float.
//!
//! `tfl.fully_connected(%x, constant)` becomes `tfl.fully_connected(%x, tfl.pseudo_qconst)`, whose
//! kernel rounds `%x` on the fly. A table is gathered from in bytes. Kernels that take only floats
//! get their weights through a `tfl.dequantize`.

use tfmill_dialect_tflite::{self as tfl, quantization};
use tfmill_ir::{Editor, HashMap, Op, Result, Value, sym};
use tfmill_rewrite::{Pass, PassContext, PassOption};

use super::constants::{self, FEWEST_WEIGHTS, Quantized, is_real};
use super::marks;

pub const PASS: Pass =
    Pass::on_functions("mill-quantize-weights", "Stores large weights in bytes.", run)
        .options(&[PER_CHANNEL_DENSE]);

pub const PER_CHANNEL_DENSE: PassOption = PassOption::new(
    "per-channel-dense",
    "true",
    "Give each output of a dense layer its own scale, which old runtimes refuse.",
);

/// How a kernel takes quantized weights.
#[derive(Clone, Copy, PartialEq)]
enum Kernel {
    Hybrid,
    /// It gives bytes, which are then dequantized.
    Lookup,
    FloatOnly,
}

/// The weights of an op that are quantized all together or not at all, and their channel axis.
fn weights_of(op: Op) -> Option<(Kernel, Vec<usize>, Option<usize>)> {
    let axis = quantization::affine(op).map(|affine| affine.channel_axis);
    let given = |all: &[usize]| {
        Vec::from_iter(all.iter().copied().filter(|&index| !op.operand(index).ty().is_none()))
    };
    Some(match op.kind() {
        tfl::Conv2D | tfl::DepthwiseConv2D | tfl::FullyConnected => (Kernel::Hybrid, vec![1], axis),
        tfl::BatchMatMul | tfl::EmbeddingLookup => (Kernel::Hybrid, vec![1], None),
        tfl::UnidirectionalSequenceRNN => (Kernel::Hybrid, vec![1, 2], None),
        tfl::LSTM | tfl::UnidirectionalSequenceLSTM => {
            (Kernel::Hybrid, given(&[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 16]), None)
        }
        tfl::Gather | tfl::GatherNd => (Kernel::Lookup, vec![0], None),
        tfl::TransposeConv => (Kernel::FloatOnly, vec![1], axis),
        tfl::Conv3D => (Kernel::FloatOnly, vec![1], Some(4)),
        tfl::Conv3DTranspose => (Kernel::FloatOnly, vec![1], Some(3)),
        _ => return None,
    })
}

#[derive(Default)]
struct Rewriter {
    per_channel_dense: bool,
    quantized: Quantized,
    widened: HashMap<Value, Value>,
}

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    let per_channel_dense = cx.option(PER_CHANNEL_DENSE.name)?;
    let mut rewriter = Rewriter { per_channel_dense, ..Rewriter::default() };
    // Tables go last, so that layers which share one still see that it is.
    let is_kept = |op: &Op| op.has_attr(marks::keep_float()) || op.has_attr(marks::keep_exact());
    let mut ops: Vec<Op> = function.walk().filter(|op| !is_kept(op)).collect();
    ops.sort_by_key(|&op| is_lookup(op));
    for op in ops.into_iter().filter(|op| op.results().any(is_real)) {
        if let Err(reason) = rewriter.rewrite(cx, op)
            && !op.has_attr(marks::why_float())
        {
            marks::explain(cx, op, reason);
        }
    }
    constants::sweep(cx, function);
    Ok(())
}

fn is_lookup(op: Op) -> bool {
    matches!(op.kind(), tfl::Gather | tfl::GatherNd | tfl::EmbeddingLookup)
}

impl Rewriter {
    fn rewrite(&mut self, ed: &mut Editor, op: Op) -> Result<(), &'static str> {
        let Some((kernel, indices, axis)) = weights_of(op) else { return Ok(()) };
        let tensors = indices.iter().map(|&index| constants::floats(op.operand(index)));
        let Some(tensors) = tensors.collect::<Option<Vec<_>>>() else { return Ok(()) };
        if tensors.iter().map(|weights| weights.len()).sum::<usize>() < FEWEST_WEIGHTS {
            return Err("it has fewer than 1024 weights");
        }
        // A layer that shares its weights with a table takes that table's one scale.
        let has_one_scale = op.is(tfl::FullyConnected)
            && (!self.per_channel_dense || op.operand(1).users().any(is_lookup));
        let axis = axis.filter(|_| !has_one_scale);
        let uniforms = tensors.iter().map(|weights| constants::for_weights(weights, axis));
        let uniforms: Vec<_> = uniforms.collect::<Option<_>>().ok_or("a weight is not finite")?;

        for (index, uniform) in indices.into_iter().zip(uniforms) {
            let stored = self.quantized.get(ed, op.operand(index), &uniform);
            let mut weights = stored.ok_or("a weight is not finite")?;
            match kernel {
                Kernel::Hybrid => {}
                Kernel::Lookup => widen_result(ed, op, weights),
                Kernel::FloatOnly => {
                    let widen = || constants::dequantized(ed, weights);
                    weights = *self.widened.entry(weights).or_insert_with(widen);
                }
            }
            ed.set_operand(op, index, weights);
        }
        let is_asymmetric = sym!("asymmetric_quantize_inputs");
        if op.info().is_inherent(is_asymmetric) {
            ed.set_attr(op, is_asymmetric, true);
        }
        Ok(())
    }
}

fn widen_result(ed: &mut Editor, lookup: Op, table: Value) {
    let rows = lookup.result(0);
    let uses: Vec<_> = rows.uses().collect();
    ed.set_type(rows, rows.ty().with_element(table.ty().element()));
    let widened = constants::dequantized(ed, rows);
    uses.into_iter().for_each(|used| ed.set_use(used, widened));
}
