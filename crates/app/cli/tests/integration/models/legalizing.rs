//! The passes from `mhlo` to `tfl` and to `tf` keep what a function computes.

use std::fs;

use fastrand::Rng;

use super::{Scratch, output, trials};

trials!(snapshots_compute_the_same, seeded_convolutions, seeded_gathers, seeded_products);

fn snapshots_compute_the_same() {
    let scratch = Scratch::new("legalized_snapshots");
    let converted = scratch.path("converted.mlir");
    for pass in ["prepare-hlo", "tf-legalize-hlo", "tfl-legalize-hlo"] {
        let source = format!("tests/passes/{pass}.mlir");
        output(&["opt", &source, &format!("-{pass}"), "-o", &converted]);
        output(&["verify", &source, &converted]);
    }
}

/// A function of one op.
struct Case {
    inputs: Vec<String>,
    /// Defines `%y` from `%x0`, `%x1` and so on.
    body: String,
    result: String,
}

/// Each case must leave no `mhlo` op behind, and give the same numbers.
fn check(name: &str, make: fn(&mut Rng) -> Case) {
    let mut rng = Rng::with_seed(7);
    let function = |index: usize| {
        let Case { inputs, body, result } = make(&mut rng);
        let inputs = join(inputs.iter().enumerate().map(|(index, ty)| format!("%x{index}: {ty}")));
        format!(
            "func.func @f{index}({inputs}) -> {result} {{\n{body} -> {result}\nreturn %y : {result}\n}}\n"
        )
    };
    let scratch = Scratch::new(name);
    let (source, converted) = (scratch.path("source.mlir"), scratch.path("converted.mlir"));
    fs::write(&source, (0..60).map(function).collect::<String>()).unwrap();
    for passes in [&["-tf-legalize-hlo"][..], &["-prepare-hlo", "-tfl-legalize-hlo"]] {
        let text = output(&[&["opt", &source], passes].concat());
        assert_eq!(text.lines().find(|line| line.contains("mhlo.")), None, "{passes:?}");
        fs::write(&converted, text).unwrap();
        output(&["verify", &source, &converted]);
    }
}

fn join<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

fn tensor(shape: impl IntoIterator<Item = i64>, element: &str) -> String {
    format!(
        "tensor<{}{element}>",
        shape.into_iter().map(|size| format!("{size}x")).collect::<String>()
    )
}

fn shuffled<T>(rng: &mut Rng, items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.into_iter().collect();
    rng.shuffle(&mut items);
    items
}

/// An axis: its name, and its size.
type Axis = (String, i64);

fn axes(rng: &mut Rng, prefix: &str, count: usize) -> Vec<Axis> {
    (0..count).map(|index| (format!("{prefix}{index}"), rng.i64(2..5))).collect()
}

fn floats(axes: &[Axis]) -> String {
    tensor(axes.iter().map(|axis| axis.1), "f32")
}

/// Where each of `wanted` is in `all`.
fn places(wanted: &[Axis], all: &[Axis]) -> Vec<usize> {
    wanted.iter().filter_map(|axis| all.iter().position(|other| other.0 == axis.0)).collect()
}

fn those_in(all: &[Axis], wanted: &[Axis]) -> Vec<Axis> {
    all.iter().filter(|axis| wanted.contains(axis)).cloned().collect()
}

fn seeded_products() {
    check("seeded_products", |rng| {
        let [batch, summed, rows, columns] = ["b", "s", "r", "c"].map(|prefix| {
            let count = rng.usize(0..3);
            axes(rng, prefix, count)
        });
        let [left, right] =
            [&rows, &columns].map(|free| shuffled(rng, [&batch[..], &summed, free].concat()));
        let body = format!(
            "%y = \"mhlo.dot_general\"(%x0, %x1) {{dot_dimension_numbers = #mhlo.dot<\
             lhs_batching_dimensions = {:?}, rhs_batching_dimensions = {:?}, \
             lhs_contracting_dimensions = {:?}, rhs_contracting_dimensions = {:?}>}} : ({}, {})",
            places(&batch, &left),
            places(&batch, &right),
            places(&summed, &left),
            places(&summed, &right),
            floats(&left),
            floats(&right),
        );
        let result = floats(&[batch, those_in(&left, &rows), those_in(&right, &columns)].concat());
        Case { inputs: vec![floats(&left), floats(&right)], body, result }
    });
}

fn seeded_convolutions() {
    check("seeded_convolutions", |rng| {
        let count = rng.usize(1..4);
        let is_transposed = count == 2 && rng.bool();
        let groups = if count == 3 { 1 } else { rng.i64(1..3) };
        let (depth, outputs) =
            if is_transposed && groups > 1 { (1, 1) } else { (rng.i64(1..3), rng.i64(1..3)) };
        let axis = |name: &str, size: i64| (name.to_owned(), size);
        let mut input = vec![axis("b", 2), axis("f", groups * depth)];
        let mut kernel = vec![axis("i", depth), axis("o", groups * outputs)];
        let mut result = vec![axis("b", 2), axis("f", groups * outputs)];
        let mut window: [Vec<String>; 4] = Default::default();
        for index in 0..count {
            let (length, size) = (rng.i64(7..9), rng.i64(2..4));
            let (stride, padding, spread, dilation) = match is_transposed {
                true => (1, [size - 1; 2], 2, 1),
                false => (rng.i64(1..3), [rng.i64(-1..3), rng.i64(-1..3)], 1, rng.i64(1..3)),
            };
            let room = (length - 1) * spread + padding[0] + padding[1] - (size - 1) * dilation;
            input.push(axis(&index.to_string(), length));
            kernel.push(axis(&index.to_string(), size));
            result.push(axis(&index.to_string(), room / stride + 1));
            let settings = [
                stride.to_string(),
                format!("{padding:?}"),
                spread.to_string(),
                dilation.to_string(),
            ];
            window.iter_mut().zip(settings).for_each(|(list, setting)| list.push(setting));
        }
        let layouts = [input, kernel, result].map(|axes| shuffled(rng, axes));
        let [x, w, y] = layouts.each_ref().map(|axes| join(axes.iter().map(|axis| &axis.0)));
        let [input, kernel, result] = layouts.map(|axes| floats(&axes));
        let [stride, padding, spread, dilation] = window.map(join);
        let body = format!(
            "%y = mhlo.convolution(%x0, %x1) dim_numbers = [{x}]x[{w}]->[{y}], window = {{stride = [{stride}], \
             pad = [{padding}], lhs_dilate = [{spread}], rhs_dilate = [{dilation}]}} \
             {{batch_group_count = 1, feature_group_count = {groups}}} : ({input}, {kernel})"
        );
        Case { inputs: vec![input, kernel], body, result }
    });
}

fn seeded_gathers() {
    check("seeded_gathers", |rng| {
        let [shared, collapsed, sliced, whole, batch] = ["s", "c", "p", "w", "b"].map(|prefix| {
            let count = if prefix == "s" { rng.usize(0..3) } else { rng.usize(0..2) };
            axes(rng, prefix, count)
        });
        let collapsed = [collapsed, axes(rng, "always", 1)].concat();
        let operand = shuffled(rng, [&shared[..], &collapsed, &sliced, &whole].concat());
        let (shared, indexed) =
            (those_in(&operand, &shared), shuffled(rng, [&collapsed[..], &sliced].concat()));
        let batch = shuffled(rng, [&shared[..], &batch].concat());
        let slice = |axis: &Axis| match (whole.contains(axis), sliced.contains(axis)) {
            (true, _) => axis.1,
            (_, true) => axis.1 - 1,
            _ => 1,
        };
        // Batch and window axes may mix in the result, but each kind keeps its order.
        let windows = those_in(&operand, &[&sliced[..], &whole].concat());
        let is_window =
            shuffled(rng, (0..batch.len() + windows.len()).map(|index| index < windows.len()));
        let mut sizes = [
            batch.iter().map(|axis| axis.1).collect::<Vec<_>>(),
            windows.iter().map(slice).collect(),
        ];
        let result =
            tensor(is_window.iter().map(|&kind| sizes[usize::from(kind)].remove(0)), "f32");

        let count: i64 = batch.iter().map(|axis| axis.1).product();
        let start = |axis: &Axis| rng.i64(0..=axis.1 - slice(axis)) as i32;
        let starts = indexed.iter().cycle().take(count as usize * indexed.len()).map(start);
        let bytes: String = starts.map(|start| format!("{:08X}", start.swap_bytes())).collect();
        let indices = tensor(batch.iter().map(|axis| axis.1).chain([indexed.len() as i64]), "i32");
        let body = format!(
            "%i = mhlo.constant dense<\"0x{bytes}\"> : {indices}\n\
             %y = \"mhlo.gather\"(%x0, %i) {{dimension_numbers = #mhlo.gather<offset_dims = [{}], \
             collapsed_slice_dims = {:?}, operand_batching_dims = {:?}, start_indices_batching_dims = {:?}, \
             start_index_map = {:?}, index_vector_dim = {}>, slice_sizes = dense<[{}]> : tensor<{}xi64>}} : ({}, {indices})",
            join((0..is_window.len()).filter(|&index| is_window[index])),
            places(&those_in(&operand, &collapsed), &operand),
            places(&shared, &operand),
            places(&shared, &batch),
            places(&indexed, &operand),
            batch.len(),
            join(operand.iter().map(slice)),
            operand.len(),
            floats(&operand),
        );
        Case { inputs: vec![floats(&operand)], body, result }
    });
}
