//! The steps of optimizers, by the formulas that TensorFlow documents for them.

use tfmill_dialect_tensorflow::tf::{self, Abs, Pow, Rsqrt, Sign, Sqrt, Square};
use tfmill_ir::{Attr, Editor, Op, Rule, Type, rule, sym};

use super::formula::{Term, step};

pub static RULES: &[Rule] = &[
    rule(tf::ResourceApplyAdagrad, adagrad),
    rule(tf::ResourceApplyAdagradV2, adagrad_v2),
    rule(tf::ResourceApplyAdam, adam),
    rule(tf::ResourceApplyCenteredRMSProp, centered_rms_prop),
    rule(tf::ResourceApplyFtrl, ftrl),
    rule(tf::ResourceApplyFtrlV2, ftrl_v2),
    rule(tf::ResourceApplyGradientDescent, gradient_descent),
    rule(tf::ResourceApplyKerasMomentum, keras_momentum),
    rule(tf::ResourceApplyMomentum, momentum),
    rule(tf::ResourceApplyProximalAdagrad, proximal_adagrad),
    rule(tf::ResourceApplyRMSProp, rms_prop),
];

fn gradient_descent(ed: &mut Editor, op: Op) -> Option<()> {
    step(ed, op, |[var, alpha, delta]| var.assign(var.read() - alpha * delta))
}

fn momentum(ed: &mut Editor, op: Op) -> Option<()> {
    step(ed, op, |[var, accum, lr, grad, momentum]| {
        let new_accum = accum.read() * momentum + grad;
        accum.assign(new_accum);
        let delta = if op.flag(sym!("use_nesterov")) {
            grad * lr + new_accum * (momentum * lr)
        } else {
            new_accum * lr
        };
        var.assign(var.read() - delta);
    })
}

fn keras_momentum(ed: &mut Editor, op: Op) -> Option<()> {
    step(ed, op, |[var, accum, lr, grad, momentum]| {
        let (kept, descent) = (accum.read() * momentum, grad * lr);
        let new_accum = kept - descent;
        accum.assign(new_accum);
        let is_nesterov = op.flag(sym!("use_nesterov"));
        let delta = if is_nesterov { new_accum * momentum - descent } else { new_accum };
        var.assign(var.read() + delta);
    })
}

/// The first version is the second with an epsilon of zero.
fn adagrad(ed: &mut Editor, op: Op) -> Option<()> {
    let [var, accum, lr, grad] = op.operand_array()?;
    let zero = Attr::splat(Type::tensor(&[], grad.ty().element()), 0.0)?;
    let epsilon = tf::constant(ed, op.loc(), zero);
    let newer = tf::ResourceApplyAdagradV2.at(op.loc()).operands([var, accum, lr, epsilon, grad]);
    newer.attrs(super::inherent_attrs(op)).replace(ed, op);
    Some(())
}

fn adagrad_v2(ed: &mut Editor, op: Op) -> Option<()> {
    op.bool_attr(sym!("update_slots"))?.then_some(())?;
    step(ed, op, |[var, accum, lr, epsilon, grad]| {
        let new_accum = accum.read() + grad * grad;
        let delta = lr * grad / (new_accum.map(Sqrt) + epsilon);
        var.assign(var.read() - delta);
        accum.assign(new_accum);
    })
}

fn proximal_adagrad(ed: &mut Editor, op: Op) -> Option<()> {
    step(ed, op, |[var, accum, lr, l1, l2, grad]| {
        let (one, zero) = (grad.constant(1.0), grad.constant(0.0));
        let new_accum = accum.read() + grad.map(Square);
        let rate = lr * new_accum.map(Rsqrt);
        let moved = var.read() - grad * rate;
        let shrunk = moved.map(Sign) * (moved.map(Abs) - rate * l1).zip(tf::Maximum, zero);
        let chosen = l1.zip(tf::Greater, zero).select(shrunk, moved);
        var.assign(chosen / one.zip(tf::Add, rate * l2));
        accum.assign(new_accum);
    })
}

fn adam(ed: &mut Editor, op: Op) -> Option<()> {
    step(ed, op, |[var, m, v, beta1_power, beta2_power, lr, beta1, beta2, epsilon, grad]| {
        let one = grad.constant(1.0);
        let alpha = lr * ((one - beta2_power).map(Sqrt) / (one - beta1_power));
        let new_m = beta1 * m.read() + (one - beta1) * grad;
        let new_v = beta2 * v.read() + (one - beta2) * grad.map(Square);
        let is_nesterov = op.flag(sym!("use_nesterov"));
        let direction = if is_nesterov { new_m * beta1 + (one - beta1) * grad } else { new_m };
        let delta = alpha * direction / (new_v.map(Sqrt) + epsilon);
        var.assign(var.read() - delta);
        m.assign(new_m);
        v.assign(new_v);
    })
}

fn rms_prop(ed: &mut Editor, op: Op) -> Option<()> {
    step(ed, op, |[var, ms, mom, lr, rho, momentum, epsilon, grad]| {
        let one = grad.constant(1.0);
        let new_ms = ms.read() * rho + grad.map(Square) * (one - rho);
        ms.assign(new_ms);
        let new_mom = momentum * mom.read() + lr * grad / (new_ms + epsilon).map(Sqrt);
        mom.assign(new_mom);
        var.assign(var.read() - new_mom);
    })
}

fn centered_rms_prop(ed: &mut Editor, op: Op) -> Option<()> {
    step(ed, op, |[var, mg, ms, mom, lr, rho, momentum, epsilon, grad]| {
        let one = grad.constant(1.0);
        let new_ms = grad * grad * (one - rho) + ms.read() * rho;
        ms.assign(new_ms);
        let new_mg = grad * (one - rho) + mg.read() * rho;
        mg.assign(new_mg);
        let (kept, descent) = (momentum * mom.read(), lr * grad);
        let new_mom = kept + descent / (new_ms - new_mg.map(Square) + epsilon).map(Sqrt);
        mom.assign(new_mom);
        var.assign(var.read() - new_mom);
    })
}

fn ftrl(ed: &mut Editor, op: Op) -> Option<()> {
    step(ed, op, |[var, accum, linear, grad, lr, l1, l2, lr_power]| {
        ftrl_step(op, [var, accum, linear, grad, lr, l1, l2, grad.constant(0.0), lr_power]);
    })
}

fn ftrl_v2(ed: &mut Editor, op: Op) -> Option<()> {
    step(ed, op, |operands| ftrl_step(op, operands))
}

fn ftrl_step(op: Op, operands: [Term<'_, '_>; 9]) {
    let [var, accum, linear, grad, lr, l1, l2, shrinkage, lr_power] = operands;
    // With this, `linear` is kept multiplied by the rate, so that the rate may be zero.
    let is_scaled = op.flag(sym!("multiply_linear_by_lr"));
    let scaled = |term| if is_scaled { term * lr } else { term };
    let over_rate = |term| if is_scaled { term } else { term / lr };

    let two = grad.constant(2.0);
    let shrunk_grad = grad + two * (shrinkage * var.read());
    let new_accum = accum.read() + grad.map(Square);
    let push = scaled(shrunk_grad);
    let sigma = over_rate(new_accum.zip(Pow, -lr_power) - accum.read().zip(Pow, -lr_power));
    let change = push - sigma * var.read();
    linear.assign(linear.read() + change);
    let quadratic = over_rate(new_accum.zip(Pow, -lr_power)) + scaled(two * l2);
    let low = -scaled(l1);
    var.assign((linear.read().clip(low, scaled(l1)) - linear.read()) / quadratic);
    accum.assign(new_accum);
}
