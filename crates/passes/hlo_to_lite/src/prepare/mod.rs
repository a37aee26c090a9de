//! Gives `mhlo` ops the forms that `tfl-legalize-hlo` converts: channels last, padding apart, two
//! spatial axes, signed indices.
//!
//! ```text
//! convolution(%x, %w) [b, f, 0, 1], pad = 1  =>  transpose(convolution(pad(transpose(%x)), transpose(%w)))
//! ```

mod convolution;
mod fourier;

use tfmill_dialect_hlo::dimensions::Sliding;
use tfmill_dialect_hlo::recognize::Window;
use tfmill_dialect_hlo::{Family, mhlo};
use tfmill_ir::{Attr, Editor, Op, Result, Rule, Type, Value, rule, sym};
use tfmill_passes_lowering::build::Build;
use tfmill_rewrite::{Greedy, Pass, PassContext, RuleSet, apply_greedily};

use crate::axes::{
    added_and_cut, are_zero, padded, pairs, permuted, pick, plain_edges, sorting_order,
};

pub const PASS: Pass =
    Pass::on_functions("prepare-hlo", "Gives mhlo ops the forms that tfl ops have.", run);

static RULES: &[Rule] = &[
    rule(mhlo::Convolution, convolution::add_second_axis),
    rule(mhlo::Convolution, convolution::lay_out),
    rule(mhlo::Convolution, convolution::pad_beforehand),
    rule(mhlo::Convolution, convolution::split_channels),
    rule(mhlo::CustomCall, drop_assertion),
    rule(mhlo::DynamicSlice, sign_indices),
    rule(mhlo::Fft, fourier::add_second_axis),
    rule(mhlo::Pad, cut_beforehand),
    rule(mhlo::ReduceWindow, put_channels_last),
];

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    apply_greedily(cx, function, &RuleSet::new().with(RULES), Greedy::BOTTOM_UP);
    Ok(())
}

fn dims(values: &[i64]) -> Attr {
    Family::Mhlo.dims(values)
}

fn transpose(b: &Build<'_>, x: Value, order: &[i64]) -> Option<Value> {
    if order.is_sorted() {
        return Some(x);
    }
    Some(b.typed(
        b.op(mhlo::Transpose, &[x]).attr(sym!("permutation"), dims(order)),
        permuted(x.ty(), order)?,
    ))
}

/// Takes these amounts off the ends of each axis of a static value.
fn cut(b: &Build<'_>, x: Value, amounts: &[[i64; 2]]) -> Option<Value> {
    let start: Vec<i64> = amounts.iter().map(|pair| pair[0]).collect();
    let limit: Vec<i64> =
        x.ty().static_shape()?.iter().zip(amounts).map(|(size, pair)| size - pair[1]).collect();
    let shape: Vec<i64> = limit.iter().zip(&start).map(|(limit, start)| limit - start).collect();
    shape.iter().all(|&size| size >= 0).then_some(())?;
    let new = (b.op(mhlo::Slice, &[x]).attr(sym!("start_indices"), dims(&start)))
        .attr(sym!("limit_indices"), dims(&limit))
        .attr(sym!("strides"), dims(&vec![1; shape.len()]));
    Some(b.typed(new, x.ty().with_shape(&shape)))
}

fn pad(b: &Build<'_>, x: Value, fill: Value, edges: &[[i64; 2]]) -> Option<Value> {
    let side = |side: usize| dims(&Vec::from_iter(edges.iter().map(|pair| pair[side])));
    let new = (b.op(mhlo::Pad, &[x, fill]).attr(sym!("edge_padding_low"), side(0)))
        .attr(sym!("edge_padding_high"), side(1))
        .attr(sym!("interior_padding"), dims(&vec![0; edges.len()]));
    Some(b.typed(new, padded(x.ty(), edges)?))
}

fn cut_beforehand(ed: &mut Editor, op: Op) -> Option<()> {
    let [added, taken] = added_and_cut(&plain_edges(op)?);
    (!are_zero(&taken)).then_some(())?;
    let b = Build::plain(ed, op);
    let kept = cut(&b, op.operand(0), &taken)?;
    b.replace(op, pad(&b, kept, op.operand(1), &added)?)
}

fn drop_assertion(ed: &mut Editor, op: Op) -> Option<()> {
    (op.str_attr(sym!("call_target_name"))? == "shape_assertion" && op.is_unused())
        .then(|| ed.erase(op))
}

fn sign_indices(ed: &mut Editor, op: Op) -> Option<()> {
    let element =
        Some(op.operands().get(1)?.ty().element()).filter(|element| element.is_unsigned())?;
    let signed = if element.bit_width()? <= 32 { Type::i32() } else { Type::i64() };
    for index in 1..op.operand_count() {
        let start = op.operand(index);
        let start = mhlo::Convert
            .at(op.loc())
            .operand(start)
            .result(start.ty().with_element(signed))
            .value(ed);
        ed.set_operand(op, index, start);
    }
    Some(())
}

fn put_channels_last(ed: &mut Editor, op: Op) -> Option<()> {
    const ORDER: [i64; 4] = [0, 2, 3, 1];
    let [x, initial] = op.operand_array().filter(|[x, _]| x.ty().rank() == Some(4))?;
    let window = Window::of(op)
        .filter(|window| window.is_idle(0) && window.is_idle(1) && !window.is_idle(3))?;
    let (ty, sliding) = (permuted(op.ty(), &ORDER)?, pick(&window.sliding, &ORDER));
    let along_all = |of: fn(&Sliding) -> i64| dims(&Vec::from_iter(sliding.iter().map(of)));
    let b = Build::plain(ed, op);
    let new = (b.op(mhlo::ReduceWindow, &[transpose(&b, x, &ORDER)?, initial]).empty_regions(1))
        .attr(sym!("window_dimensions"), dims(&pick(&window.sizes, &ORDER)))
        .attr(sym!("window_strides"), along_all(|axis| axis.stride))
        .attr(sym!("base_dilations"), along_all(|axis| axis.base_dilation))
        .attr(sym!("window_dilations"), along_all(|axis| axis.window_dilation))
        .attr(sym!("padding"), pairs(&Vec::from_iter(sliding.iter().map(|axis| axis.padding))));
    let new = b.create(new.result(ty));
    b.edit(|ed| ed.move_blocks(op.region(0), new.region(0)));
    b.replace(op, transpose(&b, new.result(0), &sorting_order(&ORDER))?)
}
