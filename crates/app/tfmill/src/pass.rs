//! Passes of your own.
//!
//! A pass is a function that is shown each op, and may replace it. Ops, types and attributes are
//! spelled as in the text that `tfmill opt` prints.
//!
//! ```
//! use tfmill::pass::{Op, Rewriter};
//! use tfmill::{Model, Selection, Source};
//!
//! /// `x * x` becomes `square(x)`.
//! fn square<'a>(op: Op<'a>, rewriter: &mut Rewriter<'a>) -> tfmill::Result {
//!     if let ("tf.Mul", &[x, y]) = (op.name(), &op.operands()[..])
//!         && x == y
//!     {
//!         let square = rewriter.create("tf.Square", &[x], "", &[&x.ty()])?;
//!         rewriter.replace(&square.results())?;
//!     }
//!     Ok(())
//! }
//!
//! let text = r#"func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
//!   %y = "tf.Mul"(%x, %x) : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
//!   return %y : tensor<2xf32>
//! }"#;
//! let mut model = Model::load(Source::bytes(text), &Selection::default())?;
//! assert_eq!(model.rewrite(square)?, 1);
//! assert!(model.to_mlir()?.contains("tf.Square"));
//! # Ok::<(), tfmill::Error>(())
//! ```

use std::marker::PhantomData;

use tfmill_dialect_tensorflow::{executor, tf};
use tfmill_ir::{self as ir, Attr, Editor, OpKind, Traits, sym};
use tfmill_syntax::{parse_attr, parse_type};

use crate::convert::freeze::flatten;
use crate::error::bail;
use crate::run::layer_name;
use crate::{Array, Error, Model, Result, job};

/// Keeps handles from leaving the call that was given them.
type During<'a> = PhantomData<fn(&'a ()) -> &'a ()>;

/// An operation of the model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Op<'a>(ir::Op, During<'a>);

/// The result of an op, or an argument of a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Value<'a>(ir::Value, During<'a>);

/// Makes ops in front of the one that is being shown, and replaces that one.
pub struct Rewriter<'a> {
    ed: Editor,
    op: ir::Op,
    replacement: Option<Vec<ir::Value>>,
    during: During<'a>,
}

impl<'a> Op<'a> {
    /// Such as `tf.Conv2D`.
    pub fn name(self) -> &'a str {
        self.0.name()
    }

    /// The name of the node or layer that it came from.
    pub fn layer(self) -> Option<String> {
        layer_name(self.0.loc())
    }

    /// What it takes.
    pub fn operands(self) -> Vec<Value<'a>> {
        self.0.operands().map(|value| Value(value, PhantomData)).collect()
    }

    /// What it gives.
    pub fn results(self) -> Vec<Value<'a>> {
        self.0.results().map(|value| Value(value, PhantomData)).collect()
    }

    /// The text of an attribute, or of its default.
    pub fn attribute(self, name: &str) -> Option<String> {
        self.0.attr_or_default(name.into()).map(|attr| attr.to_string())
    }
}

impl<'a> Value<'a> {
    /// Such as `tensor<?x8xf32>`.
    pub fn ty(self) -> String {
        self.0.ty().to_string()
    }

    /// `None` for an argument.
    pub fn definition(self) -> Option<Op<'a>> {
        self.0.def().map(|op| Op(op, PhantomData))
    }

    /// Its elements, if it is a constant.
    pub fn constant(self) -> Option<Array> {
        self.0.constant_tensor().map(Array)
    }
}

impl<'a> Rewriter<'a> {
    /// `attributes` are written as in `transpose_a = true, alpha = 0.2 : f32`.
    pub fn create(
        &mut self,
        name: &str,
        operands: &[Value<'a>],
        attributes: &str,
        result_types: &[&str],
    ) -> Result<Op<'a>> {
        let Some(kind) = OpKind::listed(name) else { bail!("there is no op `{name}`") };
        let attributes = parse_attr(&format!("{{{attributes}}}"))?.as_dict().unwrap_or_default();
        let types = result_types.iter().map(|text| parse_type(text));
        let new = kind
            .at(self.op.loc())
            .operands(operands.iter().map(|value| value.0))
            .attrs(attributes)
            .results(types.collect::<Result<Vec<_>, _>>()?);
        Ok(Op(new.create(self.ed.before(self.op)), PhantomData))
    }

    /// A constant of the same dialect as the op.
    pub fn constant(&mut self, array: Array) -> Value<'a> {
        let kind = match self.op.dialect_name() {
            "tfl" => tfmill_dialect_tflite::Const,
            "stablehlo" => tfmill_dialect_hlo::stablehlo::Constant,
            _ => tf::Const,
        };
        let value = Attr::tensor(array.0);
        let new = kind.at(self.op.loc()).attr(sym!("value"), value).results(value.ty());
        Value(new.value(self.ed.before(self.op)), PhantomData)
    }

    /// Once the pass returns, the op's users take these values instead, and the op is erased.
    pub fn replace(&mut self, values: &[Value<'a>]) -> Result {
        let (wanted, given) = (self.op.result_count(), values.len());
        if wanted != given {
            bail!("{} has {wanted} results, not {given}", self.op.name());
        }
        let is_own = |value: ir::Value| value.def() == Some(self.op);
        let new_ops = values.iter().filter_map(|value| value.0.def());
        if values.iter().map(|value| value.0).chain(new_ops.flat_map(ir::Op::operands)).any(is_own)
        {
            bail!("{} cannot be replaced by what uses its own results", self.op.name());
        }
        self.replacement = Some(values.iter().map(|value| value.0).collect());
        Ok(())
    }
}

impl Model {
    /// Shows each op to `pass` once, operands first, and gives the number that it replaced.
    ///
    /// A TensorFlow graph is first turned into plain functions, with its calls inlined. The model
    /// is verified afterwards. After an error, it is in no state to be used.
    pub fn rewrite(
        &mut self,
        mut pass: impl for<'a> FnMut(Op<'a>, &mut Rewriter<'a>) -> Result + Send,
    ) -> Result<usize> {
        let rewrite = || {
            if self.module.walk().any(|op| op.is(executor::Graph)) {
                flatten(self)?;
            }
            let is_shown = |op: &ir::Op| op.result_count() > 0 && !op.has(Traits::TERMINATOR);
            let mut count = 0;
            for op in self.module.walk_post_order().filter(is_shown) {
                let mut rewriter =
                    Rewriter { ed: Editor::new(), op, replacement: None, during: PhantomData };
                pass(Op(op, PhantomData), &mut rewriter)?;
                if let Some(values) = rewriter.replacement {
                    rewriter.ed.replace_op(op, values);
                    count += 1;
                }
            }
            self.verify().map(|()| count)
        };
        job::inside(&self.arena, rewrite).map_err(|error: Error| error.in_file(&self.name))
    }
}
