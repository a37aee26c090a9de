//! Fails unless only ops that XLA can take are left, with static or bounded shapes.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Diagnostic, Op, Result};
use tfmill_rewrite::{Pass, PassContext, PassOption};

use crate::builder::Hlo;

pub const PASS: Pass =
    Pass::on_functions("tfxla-verify-legalization", "Checks that no tf op is left.", run)
        .options(&[PassOption::new("legalize-chlo", "true", "Refuse chlo ops too.")]);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    let allows_chlo = !cx.option::<bool>("legalize-chlo")?;
    let mut outcome = Ok(());
    for op in function.walk_post_order() {
        if has_open_shape(op) {
            let name = op.name();
            return Err(op.bare_error(format_args!(
                "Node `{name}` must have compile-time constant inputs and outputs."
            )));
        }
        let is_legal = match op.dialect_name() {
            "arith" | "func" | "mhlo" | "shape" | "tensor" => true,
            "chlo" => allows_chlo,
            _ => matches!(
                op.kind(),
                tf::_XlaHostComputeMlir | tf::XlaRecvFromHost | tf::XlaSendToHost
            ),
        };
        if !is_legal {
            cx.emit(op.bare_error(format_args!("Could not legalize op: {}", op.name())));
            outcome = Err(Diagnostic::already_reported());
        }
    }
    outcome
}

fn has_open_shape(op: Op) -> bool {
    let is_open = |ty: tfmill_ir::Type| {
        ty.is_tensor() && ty.static_shape().is_none() && Hlo::bounds_of(ty).is_none()
    };
    op.dialect_name() == "mhlo" && op.results().types().any(is_open)
}
