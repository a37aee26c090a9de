//! Turns `XlaDotV2` into `Einsum`, and an `XlaGather` of one slice into `Slice`.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, Editor, Op, Tensor, Type, rule, sym};
use tfmill_passes_lowering::build::Build;
use tfmill_rewrite::Pass;
use tfmill_wire::tensorflow::{XlaDotDimensions, XlaGatherDimensions};

use crate::tensorflow::decode;

pub const PASS: Pass = Pass::on_functions(
    "quant-convert-tf-xla-op-to-tf-op",
    "Turns XLA's dots and gathers into plain ops.",
    |cx, function| {
        crate::apply(cx, function, &[rule(tf::XlaDotV2, to_einsum), rule(tf::XlaGather, to_slice)])
    },
);

fn to_einsum(ed: &mut Editor, op: Op) -> Option<()> {
    let dims: XlaDotDimensions = decode(op.attr(sym!("dimension_numbers"))?.as_bytes()?)?;
    op.operands().all(|x| x.ty().element() == op.ty().element()).then_some(())?;
    let mut alphabet = 'a'..='z';
    let left: Vec<char> =
        (0..op.operand(0).ty().rank()?).map(|_| alphabet.next()).collect::<Option<_>>()?;
    let left_paired = [&dims.lhs_batch_dimensions[..], &dims.lhs_contracting_dimensions].concat();
    let right_paired = [dims.rhs_batch_dimensions, dims.rhs_contracting_dimensions].concat();
    let letter_at = |&axis: &i64| left.get(usize::try_from(axis).ok()?).copied();

    let mut output: String =
        dims.lhs_batch_dimensions.iter().map(letter_at).collect::<Option<_>>()?;
    output.extend(
        left.iter()
            .zip(0..)
            .filter(|(_, axis)| !left_paired.contains(axis))
            .map(|(letter, _)| letter),
    );
    let mut right = String::new();
    for axis in 0..op.operand(1).ty().rank()? as i64 {
        match right_paired.iter().position(|&other| other == axis) {
            Some(pair) => right.push(letter_at(left_paired.get(pair)?)?),
            None => {
                let letter = alphabet.next()?;
                right.push(letter);
                output.push(letter);
            }
        }
    }
    let equation = format!("{},{right}->{output}", String::from_iter(left));
    tf::Einsum
        .at(op.loc())
        .operands(op.operands())
        .attr(sym!("equation"), Attr::string(equation))
        .replace(ed, op);
    Some(())
}

fn to_slice(ed: &mut Editor, op: Op) -> Option<()> {
    let dims: XlaGatherDimensions = decode(op.attr(sym!("dimension_numbers"))?.as_bytes()?)?;
    let [x, indices, sizes] = op.operand_array()?;
    let (rank, count) = (x.ty().rank()?, dims.start_index_map.len() as i64);
    (indices.ty().shape()? == [count] && dims.index_vector_dim == 0).then_some(())?;
    let is_collapsed = |axis: usize| dims.collapsed_slice_dims.contains(&(axis as i64));
    let kept = (0..rank).filter(|&axis| !is_collapsed(axis)).count();
    let shape = op.ty().shape().map_or(vec![-1; kept], <[i64]>::to_vec);
    (shape.len() == kept && tfmill_passes_lowering::build::is_spellable(&shape)).then_some(())?;
    let mut remaining = shape.iter().copied();
    let whole: Vec<i64> = (0..rank)
        .filter_map(|axis| if is_collapsed(axis) { Some(1) } else { remaining.next() })
        .collect();

    let b = Build::before(ed, op);
    let origin = b.splat(&[rank as i64], Type::i64(), 0.0);
    let places = b.constant(Attr::dense_ints(Type::i64(), &[count, 1], &dims.start_index_map));

    let start = b.tf(tf::TensorScatterUpdate, &[origin, places, b.cast(indices, Type::i64())]);
    let slice = b.op(tf::Slice, &[x, start, b.cast(sizes, Type::i64())]);
    let slice =
        b.typed(slice, Type::shaped(op.ty().shape().map(|_| &whole[..]), op.ty().element()));
    b.replace_with(op, b.op(tf::Reshape, &[slice, b.tensor(Tensor::vector(&shape))]))
}
