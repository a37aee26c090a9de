//! Pairs ops with the builtins of the file format, and attributes with the fields of their options.
//!
//! Mostly the names agree: `tfl.conv_2d` is `CONV_2D`, with a `Conv2DOptions` whose `stride_w` is
//! the attribute `stride_w`. The rows here are the exceptions.

use std::sync::LazyLock;

use tfmill_dialect_tensorflow::tf;
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{HashMap, OpKind};

use crate::flatbuffer::schema::{self, TableDef};

pub struct Builtin {
    pub name: &'static str,
    pub code: i64,
    /// `None` if no op stands for it.
    pub kind: Option<OpKind>,
    pub options: Option<&'static TableDef>,
}

/// What a field of an options table holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    Attr(&'static str),
    /// The attribute names a case of this enumeration.
    Case(&'static str, &'static str),
    /// The attribute is a type.
    TypeAttr(&'static str),
    /// The attribute names a function, or the op has this region in its place.
    Subgraph(&'static str, usize),
    ResultType(usize),
    /// The type of the bias, if it is not the usual one for quantized operands.
    BiasType,
    /// The field keeps this value.
    Fixed(i64),
}

/// Ops of other dialects, whose builtins take functions as the file format does.
const CONTROL_FLOW: [(OpKind, &str); 2] = [(tf::If, "IF"), (tf::While, "WHILE")];

/// Options tables that are not named after their builtins.
const OPTIONS: &[(&str, &[&str])] = &[
    ("Pool2DOptions", &["AVERAGE_POOL_2D", "L2_POOL_2D", "MAX_POOL_2D"]),
    (
        "ReducerOptions",
        &["MEAN", "SUM", "REDUCE_ALL", "REDUCE_ANY", "REDUCE_MAX", "REDUCE_MIN", "REDUCE_PROD"],
    ),
    ("RandomOptions", &["MULTINOMIAL", "RANDOM_STANDARD_NORMAL", "RANDOM_UNIFORM"]),
    ("Conv3DOptions", &["CONV_3D_TRANSPOSE"]),
    ("L2NormOptions", &["L2_NORMALIZATION"]),
    ("SequenceRNNOptions", &["UNIDIRECTIONAL_SEQUENCE_RNN"]),
];

pub fn source_of(options: &TableDef, field: &'static str) -> Source {
    match (options.name, field) {
        (_, "fused_activation_function") => Source::Case(field, "ActivationFunctionType"),
        (_, "padding") => Source::Case(field, "Padding"),
        (_, "weights_format") => Source::Case(field, "FullyConnectedOptionsWeightsFormat"),
        (_, "kernel_type") => Source::Case(field, "LSTMKernelType"),
        (_, "mode") => Source::Case(field, "MirrorPadMode"),
        (_, "key_dtype" | "value_dtype") => Source::TypeAttr(field),
        (_, "output_type" | "out_type") => Source::ResultType(0),
        (_, "idx_out_type") => Source::ResultType(1),
        (_, "quantized_bias_type") => Source::BiasType,
        (_, "pot_scale_int16") => Source::Fixed(0),
        (_, "then_subgraph_index") => Source::Subgraph("then_branch", 0),
        (_, "else_subgraph_index") => Source::Subgraph("else_branch", 1),
        (_, "cond_subgraph_index") => Source::Subgraph("cond", 0),
        (_, "body_subgraph_index") => Source::Subgraph("body", 1),
        (_, "init_subgraph_index") => Source::Subgraph("session_init_function", 0),
        _ => Source::Attr(field),
    }
}

struct Builtins {
    by_code: Vec<Builtin>,
    codes: HashMap<OpKind, usize>,
}

static BUILTINS: LazyLock<Builtins> = LazyLock::new(|| {
    let squashed = |name: &str| name.replace('_', "").to_lowercase();
    let tables = ["BuiltinOptions", "BuiltinOptions2"].into_iter().flat_map(schema::cases);
    let tables: HashMap<String, &str> = tables.map(|&name| (squashed(name), name)).collect();

    let (mut by_code, mut codes) = (Vec::new(), HashMap::default());
    for (code, &name) in schema::cases("BuiltinOperator").iter().enumerate() {
        let own = OpKind::listed(&format!("tfl.{}", name.to_lowercase()));
        let functional = CONTROL_FLOW.iter().find(|row| row.1 == name).map(|row| row.0);
        codes.extend(own.into_iter().chain(functional).map(|kind| (kind, code)));
        codes.extend((name == "LSTM").then_some((tfl::BasicLSTM, code)));

        let listed = OPTIONS.iter().find(|row| row.1.contains(&name)).map(|row| row.0);
        let options = listed.or_else(|| tables.get(&(squashed(name) + "options")).copied());
        let options = options.and_then(TableDef::named);
        by_code.push(Builtin { name, code: code as i64, kind: functional.or(own), options });
    }
    Builtins { by_code, codes }
});

impl Builtin {
    pub fn of_code(code: i64) -> Option<&'static Self> {
        BUILTINS.by_code.get(usize::try_from(code).ok()?)
    }

    pub fn of_kind(kind: OpKind) -> Option<&'static Self> {
        Some(&BUILTINS.by_code[*BUILTINS.codes.get(&kind)?])
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        Self::of_code(schema::case_number("BuiltinOperator", name)?)
    }
}
