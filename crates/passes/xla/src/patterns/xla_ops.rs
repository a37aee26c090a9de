//! The `tf` ops that stand for one HLO op each. Their attributes are XLA's serialized messages.

use tfmill_dialect_hlo::dimensions::{ConvDims, DotDims, GatherDims, ScatterDims};
use tfmill_dialect_hlo::{attrs, mhlo};
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, Name, NewOp, Op, Type, Value, sym};

use super::convolution::Convolution;
use crate::builder::{Hlo, Table, Windows, axis_of, constant_int, element, one};

pub const TABLE: Table = &[
    (&[tf::AllToAll], |h, op| {
        let names = [sym!("concat_dimension"), sym!("split_count"), sym!("split_dimension")];
        among_replicas(h, op, keeping(h.new_op(mhlo::AllToAll, &[op.operand(0)]), op, &names))
    }),
    (&[tf::CollectivePermute], |h, op| {
        let new = h.new_op(mhlo::CollectivePermute, &[op.operand(0)]);
        one(h.typed(new.attr(sym!("source_target_pairs"), table_of(op.operand(1))?), op.ty()))
    }),
    (&[tf::CrossReplicaSum], |h, op| {
        among_replicas(h, op, h.new_op(mhlo::CrossReplicaSum, &[op.operand(0)]))
    }),
    (&[tf::InfeedDequeueTuple], infeed),
    (&[tf::OutfeedEnqueueTuple], |h, op| {
        let new = h.new_op(mhlo::Outfeed, &op.operands().to_vec()).operand(h.token());
        h.typed(new.attr(sym!("outfeed_config"), Attr::string("")), h.family.token());
        Some(Vec::new())
    }),
    (&[tf::XlaConv, tf::XlaConvV2], convolution),
    (&[tf::XlaDot, tf::XlaDotV2], |h, op| {
        let axes = DotDims::from_fields(&fields(op, sym!("dimension_numbers"), &[3, 4, 1, 2])?)?;
        let new = h
            .new_op(mhlo::DotGeneral, &op.operands().to_vec())
            .attr(DotDims::attr_name(), axes.to_attr(h.family));
        one(h.last(new.attr(sym!("precision_config"), precision(h, op)?), op))
    }),
    (&[tf::XlaGather], |h, op| {
        let axes = GatherDims::from_fields(&index_fields(op)?)?;
        let gathered =
            h.gather(op.operand(0), op.operand(1), &axes, &op.operand(2).constant_ints()?);
        let (new, name) = (gathered.def()?, sym!("indices_are_sorted"));
        h.edit(|ed| ed.set_attr(new, name, op.flag(name)));
        one(gathered)
    }),
    (&[tf::XlaOptimizationBarrier], |h, op| {
        let new = h.new_op(mhlo::OptimizationBarrier, &op.operands().to_vec());
        Some(h.create(new.results(op.operands().types())).results().to_vec())
    }),
    (&[tf::XlaReducePrecision], |h, op| {
        let narrowed = |name| Some(Attr::int(op.int_attr(name)?, Type::i32()));
        let new = (h.new_op(mhlo::ReducePrecision, &[op.operand(0)]))
            .attr(sym!("exponent_bits"), narrowed(sym!("exponent_bits"))?)
            .attr(sym!("mantissa_bits"), narrowed(sym!("mantissa_bits"))?);
        one(h.last(new, op))
    }),
    (&[tf::XlaReduceScatter], reduce_scatter),
    (&[tf::XlaReduceWindow], reduce_window),
    (&[tf::XlaReplicaId], |h, op| {
        let id = h.typed(h.new_op(mhlo::ReplicaId, &[]), Type::tensor(&[], Type::uint(32)));
        one(h.convert(id, op.ty().element()))
    }),
    (&[tf::XlaRngBitGenerator], random_bits),
    (&[tf::XlaScatter], |h, op| {
        let axes = ScatterDims::from_fields(&index_fields(op)?)?;
        let new =
            h.scattering(op.operand_array()?, &axes, h.calling(op, sym!("update_computation"))?);
        one(h.last(keeping(new, op, &[sym!("indices_are_sorted")]), op))
    }),
    (&[tf::XlaSelectAndScatter], |h, op| {
        let [x, sizes, strides, padding, source, initial] = op.operand_array()?;
        let new = (h.new_op(mhlo::SelectAndScatter, &[x, source, initial]))
            .region(h.calling(op, sym!("select"))?)
            .region(h.calling(op, sym!("scatter"))?);
        one(h.typed(h.windowed(new, &windows([sizes, strides, padding])?), x.ty()))
    }),
    (&[tf::XlaSharding], |h, op| {
        let sharding = op.attr(sym!("_XlaShardingV2")).or(op.attr(sym!("_XlaSharding")))?;
        one(h.typed(
            h.custom_call("Sharding", &[op.operand(0)]).attr(sym!("mhlo.sharding"), sharding),
            op.ty(),
        ))
    }),
    (&[tf::XlaSort], |h, op| Some(h.sort(&[op.operand(0)], -1, "LT", false))),
    (&[tf::XlaVariadicReduceV2], |h, op| {
        let (operands, axes) =
            (op.operands().to_vec(), op.ints_attr(sym!("dimensions_to_reduce"))?);
        let (inputs, initial) = operands.split_at(operands.len() / 2);
        Some(h.reduce_with(inputs, initial, &axes, h.calling(op, sym!("reducer"))?))
    }),
    (&[tf::XlaVariadicSort], |h, op| {
        let operands = op.operands().to_vec();
        let (&axis, inputs) = operands.split_last()?;
        Some(h.sort_with(
            inputs,
            constant_int(axis)?,
            op.flag(sym!("is_stable")),
            h.calling(op, sym!("comparator"))?,
        ))
    }),
];

fn keeping(new: NewOp, op: Op, names: &[Name]) -> NewOp {
    names.iter().fold(new, |new, &name| new.optional_attr(name, op.attr(name)))
}

/// The values of these fields of a serialized message.
pub fn fields(op: Op, attr: Name, numbers: &[u32]) -> Option<Vec<Vec<i64>>> {
    let all = tf::shapes::integer_fields(op.attr_or_default(attr)?.as_bytes()?)?;
    let values =
        |number: &u32| all.iter().filter(|field| field.0 == *number).map(|field| field.1).collect();
    Some(numbers.iter().map(values).collect())
}

/// Gathers and scatters number their fields alike.
fn index_fields(op: Op) -> Option<Vec<Vec<i64>>> {
    let mut fields = fields(op, sym!("dimension_numbers"), &[1, 2, 5, 6, 3, 4])?;
    fields[5].push(0);
    Some(fields)
}

/// `numbers` are in the order of the fields of [`ConvDims`].
pub fn convolution_axes(op: Op, numbers: [u32; 9]) -> Option<ConvDims> {
    let mut fields = fields(op, sym!("dimension_numbers"), &numbers)?;
    // A single axis is left out of the message if it is 0.
    fields
        .iter_mut()
        .enumerate()
        .filter(|(index, _)| index % 3 != 2)
        .for_each(|(_, axis)| axis.push(0));
    ConvDims::from_fields(&fields)
}

fn precision(h: &Hlo, op: Op) -> Option<Attr> {
    let named =
        |level: i64| Some(h.case("precision", attrs::cases_of("precision")?.get(level as usize)?));
    let levels = fields(op, sym!("precision_config"), &[1])?.pop()?;
    Some(Attr::array(levels.into_iter().map(named).collect::<Option<Vec<_>>>()?))
}

/// A constant matrix, as an attribute of 64-bit integers.
pub fn table_of(value: Value) -> Option<Attr> {
    Some(Attr::dense_ints(Type::i64(), value.constant_tensor()?.shape(), &value.constant_ints()?))
}

fn among_replicas(h: &Hlo, op: Op, new: NewOp) -> Option<Vec<Value>> {
    one(h.typed(new.attr(sym!("replica_groups"), table_of(op.operand(1))?), op.ty()))
}

fn reduce_scatter(h: &Hlo, op: Op) -> Option<Vec<Value>> {
    let [x, groups, axis] = op.operand_array()?;
    let how = op.str_attr(sym!("reduce_op"))?;
    let new = (h
        .new_op(mhlo::ReduceScatter, &[x])
        .region(h.combiner(crate::collective::merger(how), element(x))))
    .attr(sym!("scatter_dimension"), axis_of(x, constant_int(axis)?)? as i64);
    let total = among_replicas(h, op, new)?[0];
    one(if how == "Mean" { crate::collective::mean(h, total, groups.ty().dim(1)?) } else { total })
}

fn pairs_of(value: Value) -> Option<Vec<[i64; 2]>> {
    Some(value.constant_ints()?.as_chunks().0.to_vec())
}

fn windows([sizes, strides, padding]: [Value; 3]) -> Option<Windows> {
    Some(Windows {
        sizes: sizes.constant_ints()?,
        strides: strides.constant_ints()?,
        padding: Some(pairs_of(padding)?),
    })
}

fn reduce_window(h: &Hlo, op: Op) -> Option<Vec<Value>> {
    let [x, initial, sizes, strides, spreads, dilations, padding] = op.operand_array()?;
    let new =
        (h.new_op(mhlo::ReduceWindow, &[x, initial]).region(h.calling(op, sym!("computation"))?))
            .attr(sym!("base_dilations"), h.dims(&spreads.constant_ints()?))
            .attr(sym!("window_dilations"), h.dims(&dilations.constant_ints()?));
    one(h.last(h.windowed(new, &windows([sizes, strides, padding])?), op))
}

fn convolution(h: &Hlo, op: Op) -> Option<Vec<Value>> {
    let [x, filter, strides, padding, spreads, dilations, groups] = op.operand_array()?;
    let convolution = Convolution {
        axes: convolution_axes(op, [7, 8, 11, 3, 4, 6, 9, 10, 12])?,
        strides: strides.constant_ints()?,
        padding: pairs_of(padding)?,
        input_dilation: Some(spreads.constant_ints()?),
        filter_dilation: dilations.constant_ints()?,
        feature_groups: constant_int(groups)?,
        batch_groups: op.int_attr(sym!("batch_group_count")).unwrap_or(1),
        precision: Some(precision(h, op)?),
    };
    one(h.last(convolution.of(h, x, filter), op))
}

fn random_bits(h: &Hlo, op: Op) -> Option<Vec<Value>> {
    let algorithm = match constant_int(op.operand(0))? {
        1 => "PHILOX",
        2 => "THREE_FRY",
        3 => "DEFAULT",
        _ => return None,
    };
    let new = h.new_op(mhlo::RngBitGenerator, &[op.operand(1)]).results(op.results().types());
    Some(
        h.create(new.attr(sym!("rng_algorithm"), h.case("rng_algorithm", algorithm)))
            .results()
            .to_vec(),
    )
}

/// The serialized sharding that puts a value on the first core.
pub const ON_FIRST_CORE: &[u8] = b"\x08\x01\x1a\x01\x01\x22\x01\x00";

fn infeed(h: &Hlo, op: Op) -> Option<Vec<Value>> {
    op.results().all(|result| result.ty().static_shape().is_some()).then_some(())?;
    // The sharding of a tuple gets one more part, for the token.
    let sharding =
        op.attr(sym!("_XlaSharding")).and_then(Attr::as_bytes).map(|bytes| match bytes {
            [0x08, 0x02, ..] => {
                Attr::string([bytes, &[0x2a, ON_FIRST_CORE.len() as u8], ON_FIRST_CORE].concat())
            }
            _ => Attr::string(bytes),
        });
    let new = (h.new_op(mhlo::Infeed, &[h.token()]).attr(sym!("infeed_config"), Attr::string("")))
        .optional_attr(sym!("layout"), op.attr(sym!("layouts")))
        .optional_attr(sym!("mhlo.sharding"), sharding)
        .results(op.results().types().chain([h.family.token()]));
    Some(h.create(new).results().take(op.result_count()).collect())
}
