//! Moves an activation function into the op before it.

use tfmill_dialect_tflite::{self as tfl, attrs};
use tfmill_ir::{Attr, Editor, Loc, Op, Rule, Type, rule};

pub static RULES: &[Rule] = &[
    rule(tfl::Relu, |ed, op| fuse(ed, op, "RELU")).benefit(2),
    rule(tfl::Relu1, |ed, op| fuse(ed, op, "RELU_N1_TO_1")).benefit(2),
    rule(tfl::Relu6, |ed, op| fuse(ed, op, "RELU6")).benefit(2),
];

fn fuse(ed: &mut Editor, activation: Op, name: &str) -> Option<()> {
    let x = activation.operand(0);
    let source = x.def().filter(|&op| applies_activations(op) && tfl::has_no_activation(op))?;
    x.has_one_use().then_some(())?;
    let fused = source.kind().at(Loc::fused([activation.loc(), source.loc()]));
    let fused = fused.operands(source.operands()).attrs(source.attrs());
    fused.attr(attrs::activation(), Attr::string(name)).replace(ed, activation);
    Some(())
}

/// Other ops have the attribute too, but their kernels ignore or refuse it.
fn applies_activations(op: Op) -> bool {
    match op.kind() {
        tfl::Add | tfl::Div | tfl::Mul | tfl::Sub => op.ty().element() != Type::i64(),
        tfl::FullyConnected => op.result_count() == 1,
        tfl::AveragePool2D | tfl::MaxPool2D => true,
        tfl::Conv2D | tfl::Conv3D | tfl::DepthwiseConv2D | tfl::TransposeConv => true,
        _ => false,
    }
}
