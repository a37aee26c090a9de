//! Ops that join tensors or cut them apart.

use tfmill_ir::{DYNAMIC, Op, OpKind, Result, Type, Verifier, ensure, shapes_compatible, sym};

use crate as tfl;

pub static VERIFIERS: &[(OpKind, Verifier)] = &[
    (tfl::Concatenation, concatenation),
    (tfl::Pack, pack),
    (tfl::Slice, slice),
    (tfl::Split, split),
    (tfl::SplitV, split),
    (tfl::Unpack, unpack),
];

fn axis_within(axis: i64, rank: usize) -> Option<usize> {
    let rank = rank as i64;
    (-rank..rank).contains(&axis).then(|| axis.rem_euclid(rank) as usize)
}

fn axis_attr(op: Op) -> i64 {
    op.int_attr(sym!("axis")).unwrap_or(0)
}

fn concatenation(op: Op) -> Result {
    let Some(output) = op.ty().shape() else { return Ok(()) };
    let axis = axis_within(axis_attr(op), output.len());
    let axis = axis.ok_or_else(|| op.error("concatenation dimension must be in [-rank, rank)"))?;
    // Each size that is known so far, and the operand that it is known from.
    let mut known: Vec<(i64, Option<usize>)> = output.iter().map(|&size| (size, None)).collect();
    for (index, ty) in op.operands().types().enumerate() {
        let Some(shape) = ty.shape() else { continue };
        let (wanted, found) = (output.len(), shape.len());
        ensure!(
            op,
            wanted == found,
            "rank of operand #{index} must be equal to rank of output, expected {wanted}, got {found}"
        );
        for (dim, &size) in
            shape.iter().enumerate().filter(|&(dim, &size)| dim != axis && size != DYNAMIC)
        {
            match known[dim] {
                (DYNAMIC, _) => known[dim] = (size, Some(index)),
                (wanted, _) if wanted == size => {}
                (wanted, source) => {
                    let source =
                        source.map_or("output".into(), |other| format!("operand #{other}"));
                    return Err(op.error(format_args!(
                        "dimension size of dimension #{dim} of operand #{index} must be equal to \
                         dimension size of dimension #{dim} of {source}, expected {wanted}, got {size}"
                    )));
                }
            }
        }
    }
    Ok(())
}

fn pack(op: Op) -> Result {
    let count = op.int_attr(sym!("values_count"));
    ensure!(
        op,
        count == Some(op.operand_count() as i64),
        "input count should match 'values_count' attribute"
    );
    let (first, axis) = (op.operand(0).ty(), axis_attr(op));
    if let Some(rank) = first.rank() {
        ensure!(
            op,
            axis_within(axis, rank + 1).is_some(),
            "op attribute 'axis' should be in range [-rank - 1, rank + 1), got rank = {rank}, and axis = {axis}"
        );
    }
    match op.operands().types().find(|ty| !shapes_compatible(ty.shape(), first.shape())) {
        Some(other) => {
            Err(op.error(format_args!("operands should be of the same type. got {first}, {other}")))
        }
        None => Ok(()),
    }
}

fn unpack(op: Op) -> Result {
    let failed = || op.error("failed to infer returned types");
    let refuse = |problem: String| Err(op.bare_error(problem).followed_by(failed()));
    let (input, axis) = (op.operand(0).ty(), axis_attr(op));
    let count = op.int_attr(sym!("num")).unwrap_or(0);
    let item = match input.shape() {
        None => input,
        Some([]) => return refuse("input should be of rank larger than 0".into()),
        Some(shape) => match axis_within(axis, shape.len()) {
            Some(axis) if shape[axis] != DYNAMIC && shape[axis] != count => {
                return refuse("output count should match 'num' attribute".into());
            }
            Some(axis) => input.with_shape(&[&shape[..axis], &shape[axis + 1..]].concat()),
            None => {
                let rank = shape.len();
                return refuse(format!(
                    "attribute 'axis' should be in range [-rank, rank), got axis = {axis}, and rank = {rank}"
                ));
            }
        },
    };
    if count != op.result_count() as i64 {
        return refuse("output count should match 'num' attribute".into());
    }
    if op.results().types().all(|ty| shapes_compatible(ty.shape(), item.shape())) {
        return Ok(());
    }
    let quoted =
        |types: Vec<Type>| Vec::from_iter(types.iter().map(|ty| format!("'{ty}'"))).join(", ");
    let (wanted, found) = (quoted(vec![item; op.result_count()]), quoted(op.results().type_vec()));
    let problem = format!(
        "inferred type(s) {wanted} are incompatible with return type(s) of operation {found}"
    );
    Err(op.error(problem).followed_by(failed()))
}

fn slice(op: Op) -> Result {
    let shape = op.operand(0).ty().static_shape();
    for (index, what) in [(1, "begin"), (2, "size")] {
        let lengths = shape.map(<[i64]>::len).zip(op.operand(index).ty().element_count());
        if lengths.is_some_and(|(rank, count)| rank != count) {
            return Err(op.bare_error(format_args!(
                "{what} tensor elements size is not equal to input tensor rank"
            )));
        }
    }
    let [starts, sizes] = [1, 2].map(|index| op.operand(index).constant_ints().unwrap_or_default());
    let problem = || {
        if let Some(axis) = starts.iter().position(|&start| start < 0) {
            return Some(format!("begin[{axis}] cannot be negative"));
        }
        if let Some(axis) = sizes.iter().position(|&size| size < -1) {
            return Some(format!("size[{axis}] cannot be negative other than -1"));
        }
        let mut axes = starts.iter().zip(&sizes).zip(shape?).enumerate();
        axes.find_map(|(axis, ((&start, &size), &whole))| match start.saturating_add(size) {
            _ if start > whole => {
                Some(format!("begin[{axis}] cannot exceed dimension length: {whole}"))
            }
            end if end > whole => Some(format!(
                "begin[{axis}] + size[{axis}] cannot exceed dimension length: {whole}"
            )),
            _ => None,
        })
    };
    problem().map_or(Ok(()), |problem| Err(op.bare_error(problem)))
}

fn split(op: Op) -> Result {
    let count = op.result_count() as i64;
    ensure!(
        op,
        op.int_attr(sym!("num_splits")) == Some(count),
        "output count should match 'num_splits' attribute"
    );
    let [input, axis] =
        if op.is(tfl::Split) { [1, 0] } else { [0, 2] }.map(|index| op.operand(index));
    let axis = axis.constant_tensor().and_then(|axis| axis.single_int());
    let (Some(shape), Some(axis)) = (input.ty().shape(), axis) else { return Ok(()) };
    let axis = axis_within(axis, shape.len())
        .ok_or_else(|| op.error("'split_dim' should be in [-rank, rank)"))?;
    let sizes = match (shape[axis], op.is(tfl::Split)) {
        (DYNAMIC, _) => Vec::new(),
        (whole, true) => {
            ensure!(op, whole % count == 0, "'num_splits' should evenly divide 'split_dim' axis");
            vec![whole / count; count as usize]
        }
        (whole, false) => listed_sizes(op, whole)?,
    };
    for (index, (ty, size)) in op.results().types().zip(sizes).enumerate() {
        let wanted = input.ty().with_shape(&[&shape[..axis], &[size], &shape[axis + 1..]].concat());
        ensure!(
            op,
            shapes_compatible(ty.shape(), wanted.shape()),
            "output #{index} should be '{wanted}' instead got '{ty}'"
        );
    }
    Ok(())
}

/// Empty if they are not known.
fn listed_sizes(op: Op, whole: i64) -> Result<Vec<i64>> {
    let Some(sizes) = op.operand(1).constant_ints() else { return Ok(Vec::new()) };
    let count = op.result_count();
    ensure!(op, sizes.len() == count, "'size_splits' should be 'tensor<{count}xi32>'");
    ensure!(
        op,
        sizes.iter().all(|&size| size >= -1),
        "elements of 'size_splits' should be greater than or equal to -1"
    );
    let open = sizes.iter().filter(|&&size| size == -1).count();
    ensure!(op, open <= 1, "'size_splits' can only have one -1");
    let rest = whole - sizes.iter().filter(|&&size| size >= 0).sum::<i64>();
    ensure!(
        op,
        open == 0 || rest >= 0,
        "sum of non-negative elements of 'size_splits' is greater than the dimension size of 'split_dim' axis"
    );
    ensure!(
        op,
        open == 1 || rest == 0,
        "sum of 'size_splits' should match the dimension size of 'split_dim' axis"
    );
    Ok(sizes.into_iter().map(|size| if size == -1 { rest } else { size }).collect())
}
