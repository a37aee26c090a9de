//! Adds the quantized counterpart of each composite to a module, as a template.
//!
//! A template takes the operands of the composite as integers, and then the scale and zero point of
//! each quantized operand and of the result. Its tensors have no rank, and its core op has stand-in
//! attributes until [`instantiate`] copies it for one call.

mod plain;
pub mod uniform;

use tfmill_dialect_standard::{Function, func};
use tfmill_dialect_tensorflow::{tf, types};
use tfmill_ir::{Attr, Editor, Loc, Name, Op, Result, Type, Value, Visibility, sym};
use tfmill_passes_lowering::build::Build;
use tfmill_rewrite::{Pass, PassContext};

use super::products::{CORES, Core};
use super::{OpSet, Scheme};
use crate::steps::composite;

pub const PASS: Pass = Pass::on_module(
    "quant-insert-quantized-functions",
    "Adds the library of quantized functions.",
    run,
)
.options(&[OpSet::option("TF"), Scheme::option("ptq")]);

pub const PREFIX: &str = "quantized_";
pub const FLOAT_OUTPUT: &str = "_float_output";

#[derive(Clone, Copy, PartialEq)]
enum Activation {
    None,
    Relu,
    Relu6,
}

/// What one template computes.
#[derive(Clone, Copy)]
struct Recipe {
    core: &'static Core,
    has_reshape: bool,
    has_bias: bool,
    activation: Activation,
    gives_floats: bool,
}

impl Recipe {
    fn bare(core: &'static Core) -> Self {
        Self {
            core,
            has_reshape: false,
            has_bias: false,
            activation: Activation::None,
            gives_floats: false,
        }
    }

    /// The `tf` ops that follow the core, each with its word in the name.
    fn steps(self) -> impl Iterator<Item = (&'static str, &'static str)> {
        let steps = [
            (self.has_reshape, "Reshape", "reshape"),
            (self.has_bias, "BiasAdd", "bias"),
            (self.activation == Activation::Relu, "Relu", "relu"),
            (self.activation == Activation::Relu6, "Relu6", "relu6"),
        ];
        steps.into_iter().filter(|step| step.0).map(|(_, op, word)| (op, word))
    }

    fn name(self) -> String {
        let words: Vec<&str> = self.steps().map(|(_, word)| word).collect();
        let with = if words.is_empty() { "" } else { "_with_" };
        let output = if self.gives_floats { FLOAT_OUTPUT } else { "" };
        format!("{PREFIX}{}{with}{}{output}_fn", self.core.name, words.join("_and_"))
    }

    /// All that a core can be fused with.
    fn fusions(core: &'static Core, gives_floats: bool) -> Vec<Self> {
        let bare = Self { gives_floats, ..Self::bare(core) };
        let endings: &[(bool, bool)] = match core.kind {
            tf::GatherV2 => return vec![bare],
            tf::MatMul => &[(false, true), (false, false), (true, true)],
            _ => &[(false, true), (false, false)],
        };
        let activations = [Activation::None, Activation::Relu, Activation::Relu6];
        let fuse = |&(has_reshape, has_bias): &(bool, bool)| {
            activations.map(|activation| Self { has_reshape, has_bias, activation, ..bare })
        };
        endings.iter().flat_map(fuse).collect()
    }
}

/// Writes functions at the end of a module.
struct Writer<'a> {
    ed: &'a mut Editor,
    module: Op,
}

impl Writer<'_> {
    /// `inputs` are element types. `ops` says what the function stands for.
    fn define(
        &mut self,
        name: &str,
        ops: &[&str],
        inputs: &[Type],
        body: impl FnOnce(&Build<'_>, &[Value]) -> Value,
    ) {
        if self.module.lookup_symbol(Name::new(name)).is_some() {
            return;
        }
        let inputs: Vec<Type> = inputs.iter().map(|&element| Type::unranked(element)).collect();
        let ed = self.ed.at_end(self.module.body());
        let function = Function::create(ed, Loc::UNKNOWN, name, &inputs, &[]);
        ed.set_visibility(function.op(), Visibility::Private);
        ed.set_attr(function.op(), ops_attr(), Attr::array(ops.iter().map(Attr::string)));
        let end = func::Return.at(Loc::UNKNOWN).create(ed.at_end(function.body()));
        let result = body(&Build::before(ed, end), &function.arguments().to_vec());
        ed.set_operands(end, [result]);
        function.sync_signature(ed);
    }

    fn define_recipe(
        &mut self,
        recipe: Recipe,
        inputs: &[Type],
        body: impl FnOnce(&Build<'_>, &[Value]) -> Value,
    ) {
        let ops: Vec<&str> =
            [recipe.core.title].into_iter().chain(recipe.steps().map(|(op, _)| op)).collect();
        self.define(&recipe.name(), &ops, inputs, body);
    }
}

fn ops_attr() -> Name {
    sym!("tf_quant.quantized_ops")
}

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let (op_set, scheme): (OpSet, Scheme) = (cx.option(OpSet::NAME)?, cx.option(Scheme::NAME)?);
    let mut writer = Writer { ed: cx, module };
    // The functions come in TensorFlow's order.
    let cores =
        |names: &[&str]| names.iter().filter_map(|name| Core::named(name)).collect::<Vec<_>>();
    let basic = cores(&["conv2d", "depthwise_conv2d", "matmul"]);
    let matmul_first =
        cores(&["matmul", "conv2d", "depthwise_conv2d", "conv3d", "batch_matmul", "gather"]);
    match (scheme, op_set) {
        (Scheme::WeightOnly, _) => {
            matmul_first.into_iter().for_each(|core| plain::weight_only(&mut writer, core))
        }
        (Scheme::DynamicRange, OpSet::Uniform) => {
            basic.iter().for_each(|core| uniform::hybrid(&mut writer, core))
        }
        (Scheme::DynamicRange, _) => {
            matmul_first[..3].iter().for_each(|core| plain::dynamic_range(&mut writer, core))
        }
        (Scheme::StaticRange, OpSet::Uniform) => {
            let recipes = basic.iter().flat_map(|core| Recipe::fusions(core, false));
            recipes
                .filter(|recipe| !recipe.has_reshape)
                .for_each(|recipe| uniform::static_range(&mut writer, recipe));
            uniform::casts(&mut writer);
        }
        (Scheme::StaticRange, _) => {
            let recipes = CORES
                .iter()
                .flat_map(|core| [false, true].map(|floats| Recipe::fusions(core, floats)));
            recipes.flatten().for_each(|recipe| plain::static_range(&mut writer, recipe));
            plain::casts(&mut writer);
        }
    }
    Ok(())
}

/// The element type that stores integers of this width.
pub(super) fn integer(op_set: OpSet, width: u32) -> Type {
    match (op_set, width) {
        (OpSet::Uniform, 8) => types::qint8(),
        (OpSet::Uniform, _) => types::qint32(),
        _ => Type::int(width),
    }
}

/// The types of so many pairs of a scale and a zero point.
fn parameter_types(count: usize) -> Vec<Type> {
    [Type::f32(), Type::i32()].repeat(count)
}

pub fn contains(function: Function) -> bool {
    function.has_attr(ops_attr())
}

pub fn template_for(call: Op, gives_floats: bool) -> Option<Function> {
    let (spot, _number) = composite::spot_name(call)?.rsplit_once("_fn")?;
    let output = if gives_floats { FLOAT_OUTPUT } else { "" };
    Function::new(call.lookup_symbol(Name::new(&format!("{PREFIX}{spot}{output}_fn")))?)
}

pub fn core_in(function: Function, core: &Core) -> Option<Op> {
    function.region(0).ops().find(|op| op.is(core.kind))
}

/// A copy of a template for a call that still has its quantized types. `None` if the template is
/// for another scheme.
pub fn instantiate(
    ed: &mut Editor,
    template: Function,
    name: &str,
    call: Op,
    inputs: &[Type],
) -> Option<Function> {
    let core = Core::of_call(call)?;
    let float = core_in(composite::callee(call)?, core)?;
    // Indices and shapes may have either width.
    let fits = |(wanted, given): (&Type, &Type)| {
        wanted.element() == given.element()
            || (wanted.element(), given.element()) == (Type::i32(), Type::i64())
    };
    (template.inputs().len() == inputs.len() && template.inputs().iter().zip(inputs).all(fits))
        .then_some(())?;

    let function = template.duplicate(ed, name);
    function.arguments().zip(inputs).for_each(|(argument, &ty)| ed.set_type(argument, ty));
    function.sync_signature(ed);
    match core_in(function, core) {
        Some(op) => {
            let names = core.attrs.iter().map(|&name| Name::new(name));
            ed.set_attrs(
                op,
                op.attrs()
                    .with_all(names.filter_map(|name| Some((name, float.attr_or_default(name)?)))),
            );
        }
        None => uniform::fill(ed, function, call, float)?,
    }
    Some(function)
}
