//! Reads the calls of composites. The name of a composite says what it computes.

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, Loc, Name, NewOp, Op, Value, sym};
use tfmill_passes_lowering::quantization::Product;
use tfmill_wire::protobuf;
use tfmill_wire::tensorflow::{QuantizationMethod, QuantizedDimension, QuantizedInputs};

pub const PREFIX: &str = "composite_";
pub const QUANTIZABLE: &str = "fully_quantizable";

/// The attribute of a call that is to be quantized, whose value is [`QUANTIZABLE`].
pub fn mark() -> Name {
    sym!("_tfl_quant_trait")
}

pub fn is_marked(call: Op) -> bool {
    call.str_attr(mark()) == Some(QUANTIZABLE)
}

/// The attribute of a lifted function.
pub fn function_mark() -> Name {
    sym!("tf_quant.composite_function")
}

/// The attribute in which a call names its function.
pub fn callee_attr(call: Op) -> Option<Name> {
    match call.kind() {
        tf::PartitionedCall => Some(sym!("f")),
        tf::XlaCallModule => Some(sym!("_entry_function")),
        _ => None,
    }
}

pub fn callee_name(call: Op) -> Option<&'static str> {
    Some(call.attr(callee_attr(call)?)?.as_symbol()?.as_str())
}

pub fn callee(call: Op) -> Option<Function> {
    Function::named_by(call, callee_attr(call)?)
}

/// What follows [`PREFIX`] in the name of the callee, such as `conv2d_with_bias_fn_1`.
pub fn spot_name(call: Op) -> Option<&'static str> {
    callee_name(call)?.strip_prefix(PREFIX)
}

/// A `tf.PartitionedCall` that still needs its results.
pub fn partitioned_call(loc: Loc, callee: Name, operands: &[Value]) -> NewOp {
    let call = tf::PartitionedCall.at(loc).operands(operands.iter().copied());
    let settings = [sym!("config"), sym!("config_proto"), sym!("executor_type")];
    let call = settings.into_iter().fold(call, |call, name| call.attr(name, Attr::string("")));
    call.attr(sym!("f"), Attr::symbol(callee))
}

pub fn product(call: Op) -> Option<Product> {
    let name = spot_name(call)?;
    let has_bias = name.contains("with_bias") || name.contains("and_bias");
    (has_bias && call.operand_count() > 2).then_some(Product { input: 0, weights: 1, bias: 2 })
}

/// How a `tf.XlaCallModule` asks to be quantized.
pub struct Method(QuantizationMethod);

impl Method {
    pub fn attr() -> Name {
        sym!("_quantization_method")
    }

    pub fn of(call: Op) -> Self {
        let text = call.attr(Self::attr()).and_then(Attr::as_bytes).unwrap_or_default();
        Self(protobuf::parse(text).unwrap_or_default())
    }

    pub fn is_static_range(&self) -> bool {
        self.0.static_range_ptq.is_some()
    }

    pub fn is_weight_only(&self) -> bool {
        self.0.weight_only_ptq.is_some()
    }

    /// Present if the operand is to have a scale for each channel.
    pub fn channels(&self, operand: usize) -> Option<&QuantizedDimension> {
        let inputs: &QuantizedInputs =
            self.0.static_range_ptq.as_ref().or(self.0.weight_only_ptq.as_ref())?;
        let input = inputs.input_quantized_types.iter().find(|input| input.key as usize == operand);
        input?.value.as_ref()?.dimension_specs.as_ref()
    }
}
