//! Gives every value the most precise type that can be told without running the program.
//!
//! ```mlir
//! func.func @f(%x: tensor<2xf32>) -> tensor<*xf32> {
//!   %0 = "tf.Relu"(%x) : (tensor<2xf32>) -> tensor<*xf32>
//! ```
//! becomes
//! ```mlir
//! func.func @f(%x: tensor<2xf32>) -> tensor<2xf32> {
//!   %0 = "tf.Relu"(%x) : (tensor<2xf32>) -> tensor<2xf32>
//! ```
//!
//! Types flow into and out of functions and regions. Constants are computed along the way, since
//! shapes depend on them, but no op is folded. A module without `tf.versions` is left alone.

mod bodies;
mod call_module;
mod driver;
mod host;
mod knowledge;
mod results;
mod retype;
mod tensor_lists;
mod variables;

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::tf::shapes::meet_shape;
use tfmill_ir::{DYNAMIC, Editor, Op, Result, shapes_compatible, sym};
use tfmill_rewrite::{Pass, PassContext, PassOption};

use driver::{Inference, Limits};

pub const PASS: Pass = Pass::on_module(
    "tf-shape-inference",
    "Refines the types of values, across functions and control flow.",
    run,
)
.options(&[
    PassOption::new("max-iterations", "10", "How often a function may be revisited."),
    PassOption::new(
        "input-arg-shapes",
        "",
        "Shapes for the arguments of `main`, such as `1,?,3:4`.",
    ),
    PassOption::new(
        "enable-stablehlo-propagation",
        "false",
        "Also stores the refined module of each `tf.XlaCallModule`.",
    ),
]);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let stores_call_modules = cx.option("enable-stablehlo-propagation")?;
    let limits = Limits { stores_call_modules, ..Limits::new(cx.option("max-iterations")?) };
    let shapes = parse_shapes(cx.text_option("input-arg-shapes"))
        .ok_or_else(|| module.bare_error("Missing input argument shapes"))?;
    let versions = module.attr(sym!("tf.versions")).and_then(|versions| versions.as_dict());
    if !versions.is_some_and(|versions| versions.contains(sym!("producer"))) {
        return Ok(());
    }
    if !shapes.is_empty() {
        specialize_main(cx, module, &shapes)?;
    }
    Inference::new(cx, module, limits).run()
}

fn parse_shapes(text: &str) -> Option<Vec<Vec<i64>>> {
    let size = |text: &str| match text.trim() {
        "?" => Some(DYNAMIC),
        number => number.parse().ok().filter(|&size| size >= DYNAMIC),
    };
    let shape = |text: &str| text.split_terminator(',').map(size).collect();
    if text.is_empty() { Some(Vec::new()) } else { text.split(':').map(shape).collect() }
}

fn specialize_main(ed: &mut Editor, module: Op, shapes: &[Vec<i64>]) -> Result {
    let main = module.lookup_symbol(sym!("main")).and_then(Function::new);
    let main = main
        .ok_or_else(|| module.bare_error("Input shapes provided but no `main` function found."))?;
    let mut types = main.arguments().type_vec();
    for (index, (ty, shape)) in types.iter_mut().zip(shapes).enumerate() {
        if !ty.is_tensor() || !shapes_compatible(ty.shape(), Some(shape)) {
            let problem =
                format!("argument {index} of type '{ty}' cannot have the shape {shape:?}");
            return Err(main.bare_error(problem));
        }
        *ty = meet_shape(*ty, Some(shape));
    }
    retype::set_arguments(ed, main.region(0), &types);
    Ok(())
}
