//! Models give the same arrays, under the same names, after `-mill-mlrt-pipeline`.

use super::*;

trials![lowered_models_keep_their_values, lowered_loops_overlap, a_broken_promise_is_reported];

/// Gives the lowered text, after checking its outputs against the source's.
fn lower_and_compare(scratch: &Scratch, model: &str, inputs: &str, options: &str) -> String {
    let lowered = scratch.path("lowered.mlir");
    output(&["opt", model, &format!("-mill-mlrt-pipeline={options}"), "-o", &lowered]);
    let [wanted, found] = [model, &lowered].map(|model| {
        output(&["run", model, "--inputs", inputs, "-o", &scratch.path("out.npz")]);
        let arrays = Arrays::load(&scratch.path("out.npz")).unwrap().into_iter();
        Vec::from_iter(arrays.map(|(name, x)| (name, x.to_vec::<f32>().unwrap())))
    });
    assert_eq!(wanted.len(), found.len());
    for ((name, wanted), (found_name, found)) in wanted.iter().zip(&found) {
        assert_eq!((name, wanted.len()), (found_name, found.len()));
        let is_close = wanted.iter().zip(found).all(|(a, b)| (a - b).abs() < 1e-5);
        assert!(is_close, "{model}: {name} is {found:?}, not {wanted:?}");
    }
    fs::read_to_string(lowered).unwrap()
}

fn vector_and_steps(scratch: &Scratch, steps: i32) -> String {
    let arrays =
        [("x", Array::new(&[2], vec![1f32, 2.0])), ("steps", Array::new(&[], vec![steps]))];
    let file = scratch.path("steps.npz");
    Arrays::from_iter(arrays.map(|(name, x)| (name.to_owned(), x.unwrap()))).save(&file).unwrap();
    file
}

fn lowered_models_keep_their_values() {
    let scratch = Scratch::new("mlrt_values");
    let models = [
        (EXAMPLE, scratch.arrays("image.npz", "image", &[2, 8, 8, 3])),
        ("tests/models/control_flow", vector_and_steps(&scratch, 3)),
        (LAYERS, scratch.arrays("x.npz", "input_0", &[3, 3])),
    ];
    for (model, inputs) in models {
        for options in ["cost-threshold=1024", "cost-threshold=1 hoist-invariant-ops=false"] {
            let text = lower_and_compare(&scratch, model, &inputs, options);
            assert_contains(&text, &["tf_mlrt.executeop"]);
        }
    }
}

fn lowered_loops_overlap() {
    let scratch = Scratch::new("mlrt_loops");
    for steps in [0, 1, 4] {
        let inputs = vector_and_steps(&scratch, steps);
        let text =
            lower_and_compare(&scratch, "tests/models/loops.mlir", &inputs, "cost-threshold=1");
        assert_contains(
            &text,
            &[
                "tf_mlrt.map_fn",
                "tf_mlrt.async_while",
                "mlrt.while",
                "mlrt.async(",
                "promise_return",
            ],
        );
    }
}

fn a_broken_promise_is_reported() {
    let scratch = Scratch::new("mlrt_deadlock");
    let text = r#"func.func @main() -> tensor<f32> {
      %p, %f = "tf_mlrt.allocate_futures"() {num_futures = 1 : i32, resultSegmentSizes = array<i32: 1, 1>}
        : () -> (!mlrt.promise, !mlrt.future)
      %x = "tf_mlrt.tf_await"(%f) : (!mlrt.future) -> tensor<f32>
      return %x : tensor<f32>
    }"#;
    let message =
        failure(1, &["run", &scratch.write("m.mlir", text), "-o", &scratch.path("out.npz")]);
    assert_contains(&message, &["nothing will ever set an awaited future"]);
}
