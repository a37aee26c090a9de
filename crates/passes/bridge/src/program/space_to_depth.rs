//! Speeds up a strided convolution of images with few channels, by folding blocks of pixels into
//! channels on the host.
//!
//! `Conv2D(Pad(x), w)` with strides of `b` becomes `Conv2D(Pad(SpaceToDepth(x)), w')` with strides
//! of 1, where `w'` is `w` folded likewise. The gradient of `w` is unfolded again.

use crate::prelude::*;
use crate::support::ops::int_constant;

pub const PASS: Pass = Pass::on_module(
    "tf-tpu-space-to-depth-pass",
    "Folds the stride of a first convolution into its channels.",
    run,
);

/// Images with more channels already fill the matrix unit well enough.
const MAX_CHANNELS: i64 = 8;

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let users = module.symbol_users();
    for cluster in ops_of_kind(module, device::ClusterFunc) {
        let function = cluster.callee().and_then(Function::new);
        let Some(function) = function
            .filter(|function| users.get(&function.name()).is_some_and(|users| users.len() == 1))
        else {
            continue;
        };
        for argument in function.arguments() {
            if let Some(stem) = Stem::find(argument)
                && fold_on_host(cx, cluster, argument.index(), stem.block).is_some()
            {
                stem.fold(cx, argument);
                function.sync_signature(cx);
            }
        }
    }
    Ok(())
}

/// All that is done with an image: casts, one pad, and then convolutions or their gradients.
struct Stem {
    casts: Vec<Op>,
    pad: Op,
    /// The padding before the rows and before the columns.
    margins: [i64; 2],
    block: i64,
}

fn sizes(value: Value) -> Option<[i64; 4]> {
    value.ty().static_shape()?.try_into().ok()
}

fn filter_of(op: Op) -> Value {
    if op.is(tf::Conv2D) { op.operand(1) } else { op.result(0) }
}

fn folded(ty: Type, [batch, rows, columns, channels]: [i64; 4], block: i64) -> Type {
    ty.with_shape(&[batch, rows / block, columns / block, channels * block * block])
}

impl Stem {
    fn find(image: Value) -> Option<Self> {
        let (mut casts, mut pad) = (Vec::new(), image.only_use()?.user());
        while pad.is(tf::Cast) {
            casts.push(pad);
            pad = pad.result(0).only_use()?.user();
        }
        let amounts = pad.is(tf::Pad).then(|| pad.operand(1).constant_ints())??;
        let [0, 0, top, _, left, _, 0, 0] = amounts[..] else { return None };
        let &block =
            pad.users().find(|user| user.is(tf::Conv2D))?.ints_attr(sym!("strides"))?.get(1)?;
        let [_, rows, columns, channels] = sizes(image)?;
        (block > 1 && channels <= MAX_CHANNELS && rows % block == 0 && columns % block == 0)
            .then_some(())?;
        let is_foldable = |operand: Use| {
            let op = operand.user();
            matches!(op.kind(), tf::Conv2D | tf::Conv2DBackpropFilter)
                && operand.index() == 0
                && op.ints_attr(sym!("strides")) == Some(vec![1, block, block, 1])
                && op.ints_attr(sym!("dilations")) == Some(vec![1; 4])
                && op.str_attr(sym!("padding")) == Some("VALID")
                && op.str_attr(sym!("data_format")) == Some("NHWC")
                && sizes(filter_of(op)).is_some_and(|filter| filter[2] == channels)
        };
        let stem = Self { casts, pad, margins: [top, left], block };
        (sizes(pad.result(0)).is_some()
            && pad.result(0).uses().all(is_foldable)
            && stem.extents().is_some())
        .then_some(stem)
    }

    /// Zeros put before the filter's rows and columns, so that the image starts on a whole block.
    fn shifts(&self) -> [i64; 2] {
        self.margins.map(|margin| (-margin).rem_euclid(self.block))
    }

    /// The rows and columns of a folded filter.
    fn folded_window(&self, filter: [i64; 4]) -> [i64; 2] {
        [0, 1].map(|axis| (filter[axis] + self.shifts()[axis] + self.block - 1) / self.block)
    }

    /// The rows and columns of the folded and padded image, if all its users agree on them.
    fn extents(&self) -> Option<[i64; 2]> {
        let (padded, image) = (sizes(self.pad.result(0))?, sizes(self.pad.operand(0))?);
        let needed = |user| {
            let filter = sizes(filter_of(user))?;
            Some([0, 1].map(|axis| {
                (padded[axis + 1] - filter[axis]) / self.block + self.folded_window(filter)[axis]
            }))
        };
        let [Some(extents)] = distinct(self.pad.users().map(needed))[..] else { return None };
        (0..2)
            .all(|axis| {
                extents[axis] * self.block
                    >= self.margins[axis] + self.shifts()[axis] + image[axis + 1]
            })
            .then_some(extents)
    }

    fn fold(&self, ed: &mut Editor, image: Value) {
        let (Some(extents), Some(shape)) = (self.extents(), sizes(image)) else { return };
        for value in self.casts.iter().map(|cast| cast.result(0)).chain([image]) {
            ed.set_type(value, folded(value.ty(), shape, self.block));
        }
        let before = [0, 1].map(|axis| (self.margins[axis] + self.shifts()[axis]) / self.block);
        let after = [0, 1].map(|axis| extents[axis] - before[axis] - shape[axis + 1] / self.block);
        let amounts = int_constant(
            ed.before(self.pad),
            self.pad.loc(),
            Type::i32(),
            &[4, 2],
            &[0, 0, before[0], after[0], before[1], after[1], 0, 0],
        );
        ed.set_operand(self.pad, 1, amounts);
        ed.set_type(
            self.pad.result(0),
            self.pad.ty().with_shape(&[
                shape[0],
                extents[0],
                extents[1],
                shape[3] * self.block * self.block,
            ]),
        );
        for user in self.pad.users().collect::<Vec<_>>() {
            self.fold_filter(ed, user);
            ed.set_attr(user, sym!("strides"), Attr::array([1_i64; 4]));
        }
    }

    fn fold_filter(&self, ed: &mut Editor, op: Op) {
        let (filter, loc, block) = (filter_of(op), op.loc(), self.block);
        let Some(shape @ [height, width, inputs, outputs]) = sizes(filter) else { return };
        let ([rows, columns], [top, left]) = (self.folded_window(shape), self.shifts());
        let padded = [rows * block, columns * block, inputs, outputs];
        let cut = [rows, block, columns, block, inputs, outputs];
        let swapped = [rows, columns, block, block, inputs, outputs];
        let packed = [rows, columns, block * block * inputs, outputs];
        let ty = filter.ty();
        let vector = |ed: &mut Editor, element, values: &[i64]| {
            int_constant(ed, loc, element, &[values.len() as i64], values)
        };
        let regroup = |ed: &mut Editor, value, [first, second, last]: [&[i64]; 3]| {
            let steps = [
                (tf::Reshape, Type::i64(), first, first),
                (tf::Transpose, Type::i32(), &[0, 2, 1, 3, 4, 5][..], second),
                (tf::Reshape, Type::i64(), last, last),
            ];
            steps.into_iter().fold(value, |value, (kind, element, numbers, shape)| {
                let numbers = vector(ed, element, numbers);
                kind.at(loc).operands([value, numbers]).result(ty.with_shape(shape)).value(ed)
            })
        };
        if op.is(tf::Conv2D) {
            let amounts =
                [top, padded[0] - height - top, left, padded[1] - width - left, 0, 0, 0, 0];
            let amounts = int_constant(ed.before(op), loc, Type::i32(), &[4, 2], &amounts);
            let whole = tf::Pad
                .at(loc)
                .operands([filter, amounts])
                .result(ty.with_shape(&padded))
                .value(ed);
            let new = regroup(ed, whole, [&cut, &swapped, &packed]);
            return ed.set_operand(op, 1, new);
        }
        let uses: Vec<Use> = filter.uses().collect();
        let packed_sizes = vector(ed.before(op), Type::i32(), &packed);
        ed.set_operand(op, 1, packed_sizes);
        ed.set_type(filter, ty.with_shape(&packed));
        let whole = regroup(ed.after(op), filter, [&swapped, &cut, &padded]);
        let size = vector(ed, Type::i32(), &shape);
        let begin = vector(ed, Type::i64(), &[top, left, 0, 0]);
        let gradient = tf::Slice.at(loc).operands([whole, begin, size]).result(ty).value(ed);
        uses.into_iter().for_each(|operand| ed.set_use(operand, gradient));
    }
}

/// Folds an operand of `cluster`, which must come from an iterator, in every replica.
fn fold_on_host(ed: &mut Editor, cluster: Op, index: usize, block: i64) -> Option<()> {
    let operand = cluster.operands().get(index)?;
    let replicate = holders::replicate_of(operand).filter(|_| operand.has_one_use());
    let sources = replicate.map_or(vec![operand], |replicate| {
        device::replica_operands(replicate, operand.index()).to_vec()
    });
    all_of(tf::IteratorGetNext, sources.iter().copied())?;
    let (ty, user) = (folded(operand.ty(), sizes(operand)?, block), replicate.unwrap_or(cluster));
    let uses: Vec<Use> =
        user.operand_uses().filter(|found| sources.contains(&found.value())).collect();
    (uses.len() == sources.len()).then_some(())?;
    for found in uses {
        let fold = tf::SpaceToDepth
            .at(cluster.loc())
            .operand(found.value())
            .attr(sym!("block_size"), block)
            .attr(sym!("data_format"), "NHWC");
        let image = fold.result(ty).value(ed.at(Point::after_value(found.value())));
        ed.set_use(found, image);
    }
    replicate.into_iter().for_each(|_| ed.set_type(operand, ty));
    Some(())
}
