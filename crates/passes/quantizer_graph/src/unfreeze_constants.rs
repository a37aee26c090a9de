//! Turns large constants into variables, so that they go in a checkpoint and not in the graph,
//! which may not exceed 2 GB.
//!
//! `%w = "tf.Const"()` becomes `%w = "tf.ReadVariableOp"(%handle)`, and the `restore_op` initializer
//! assigns the constant to that variable.

use tfmill_dialect_standard::{Function, func};
use tfmill_dialect_tensorflow::{saved_model, tf, types};
use tfmill_ir::{
    Attr, Editor, HashMap, HashSet, Loc, LocKind, Op, Point, Result, Type, Value, sym,
};
use tfmill_rewrite::{Pass, PassContext, PassOption};

use crate::entry::{RESTORE_OP, restore_function, session_initializer};

pub const PASS: Pass =
    Pass::on_module("quant-unfreeze-constants", "Turns large constants into variables.", run)
        .options(&[PassOption::new(
            "size_threshold_in_bytes",
            "65536",
            "The largest constant to keep.",
        )]);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let threshold: i64 = cx.option("size_threshold_in_bytes")?;
    // A handle made inside a loop would be looked up in every iteration.
    let loops = module.walk().filter(|op| op.is(tf::While));
    let skipped: HashSet<Function> =
        (loops.flat_map(tfmill_analysis::referenced)).chain(restore_function(module)).collect();
    let constants: Vec<Op> = (Function::all_in(module).filter(|f| !skipped.contains(f)))
        .flat_map(|function| function.region(0).ops())
        .filter(|&op| op.is(tf::Const) && size_in_bytes(op).is_some_and(|size| size > threshold))
        .collect();
    if constants.is_empty() {
        return Ok(());
    }
    let restore = restore_function(module).unwrap_or_else(|| add_restore_function(cx, module));
    let end = restore.body().terminator().map_or(Point::End(restore.body()), Point::Before);
    let mut names = Names::new(module);
    for constant in constants {
        let (loc, ty, name) = (constant.loc(), constant.ty(), names.for_constant(constant));
        let handle = var_handle(cx.before(constant), loc, &name, ty);
        let read = tf::ReadVariableOp.at(loc).operand(handle).result(ty).value(cx);
        cx.replace_all_uses(constant.result(0), read);
        let handle = var_handle(cx.at(end), loc, &name, ty);
        cx.move_op(constant, end);
        cx.set_attrs(constant, constant.attrs().filtered(|name, _| name == sym!("value")));
        crate::checkpoint::assign(cx, loc, handle, constant.result(0));
    }
    Ok(())
}

fn size_in_bytes(constant: Op) -> Option<i64> {
    let ty = constant.ty();
    if types::is_string(ty) {
        let tensor = constant.result(0).constant_tensor()?;
        return Some(
            (0..ty.element_count()?).map(|index| tensor.element(index).len() as i64).sum(),
        );
    }
    let bits =
        ty.element().bit_width().or_else(|| Some(ty.element().storage()?.size() as u32 * 8))?;
    Some((ty.element_count()? as i64).saturating_mul(bits.into()) / 8)
}

fn var_handle(ed: &mut Editor, loc: Loc, name: &str, ty: Type) -> Value {
    (tf::VarHandleOp.at(loc).attr(sym!("container"), "").attr(sym!("shared_name"), name))
        .result(Type::tensor(&[], types::resource(&[ty])))
        .value(ed)
}

fn add_restore_function(ed: &mut Editor, module: Op) -> Function {
    let session = session_initializer(module).unwrap_or_else(|| {
        saved_model::SessionInitializer.at(module.loc()).create(ed.at_start(module.body()))
    });
    let name = module.unused_symbol_name("init_func_restore_op");
    let function = Function::create(ed.after(session), Loc::UNKNOWN, name, &[], &[]);
    let exported = Attr::array(["tf_saved_model.session_initializer_restore_op"]);
    ed.set_attr(*function, saved_model::attr::exported_names(), exported);
    ed.set_attr(*function, saved_model::attr::initializer_type(), RESTORE_OP);
    func::Return.at(Loc::UNKNOWN).create(ed.at_end(function.body()));
    let others = session.attr(sym!("initializers")).and_then(Attr::as_array).unwrap_or_default();
    ed.set_attr(
        session,
        sym!("initializers"),
        Attr::array([others, &[function.symbol()]].concat()),
    );
    function
}

/// Names variables after the nodes of their constants.
struct Names {
    counts: HashMap<String, usize>,
    taken: HashSet<&'static str>,
}

impl Names {
    fn new(module: Op) -> Self {
        let taken = module.walk().filter_map(|op| op.str_attr(sym!("shared_name"))).collect();
        Self { counts: HashMap::default(), taken }
    }

    fn for_constant(&mut self, constant: Op) -> String {
        let names = constant.loc().walk().filter_map(|kind| match kind {
            // One that ends in a colon is the op's type.
            LocKind::Name { name, .. } if !name.ends_with(':') => name.as_str().split('@').next(),
            _ => None,
        });
        let base = Some(names.collect::<Vec<_>>().join("_")).filter(|base| !base.is_empty());
        let base = base.unwrap_or_else(|| "const".to_owned());
        let count = self.counts.entry(base.clone()).or_default();
        loop {
            let name = format!("{base}_{count}");
            *count += 1;
            if !self.taken.contains(name.as_str()) {
                return name;
            }
        }
    }
}
