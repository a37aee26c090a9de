//! The op for one operator. What the dialect's op cannot express becomes a `tfl.opaque`.

use tfmill_dialect_standard::arith;
use tfmill_dialect_tensorflow::tf;
use tfmill_dialect_tflite::{self as tfl, attrs};
use tfmill_ir::schema::Arity;
use tfmill_ir::{Attr, Editor, HashMap, Loc, Name, NewOp, Op, Type, Value, sym, verify};

use super::{Import, Source, item};
use crate::builtins::{self, Builtin, source_of};
use crate::export::{operator, versions};
use crate::flatbuffer::schema::{self, FieldDef, Kind, Scalar};
use crate::flatbuffer::{Field, Table};
use crate::{elements, stored};

/// An op, and the operator that it is yet to be compared with.
pub struct Made<'a> {
    pub op: Op,
    table: &'a Table,
    builtin: &'static Builtin,
    version: i64,
}

fn options_of(operator: &Table) -> Option<&Table> {
    operator.table("builtin_options").or(operator.table("builtin_options2"))
}

pub fn create<'a>(
    ed: &mut Editor,
    source: &Source<'_>,
    table: &'a Table,
    loc: Loc,
    operands: Vec<Value>,
    results: Vec<Type>,
) -> Import<Made<'a>> {
    let code =
        item(source.model.tables("operator_codes"), table.int("opcode_index"), "operator code")?;
    let number = code.int("builtin_code").max(code.int("deprecated_builtin_code"));
    let builtin = Builtin::of_code(number).ok_or(format!("it has an unknown builtin, {number}"))?;
    let mut new = builtin.kind.unwrap_or(tfl::Opaque).at(loc).operands(operands).results(results);
    if let Some(def) = builtin.options {
        let defaults = Table::of(def);
        let options =
            options_of(table).filter(|found| found.def.name == def.name).unwrap_or(&defaults);
        if def.name == "LSTMOptions" && options.int("kernel_type") != 0 {
            new.kind = tfl::BasicLSTM;
        }
        for field in &def.fields {
            add_attr(source, &mut new, options, field)?;
        }
        complete_operands(ed, &mut new, options);
    }
    match new.kind {
        tf::If | tf::While => new.set_attr(sym!("is_stateless"), false.into()),
        tfl::Quantize => {
            new = new.clone().optional_attr(sym!("qtype"), new.results.first().map(|&ty| ty.into()))
        }
        tfl::Custom => {
            let place = ["large_custom_options_offset", "large_custom_options_size"]
                .map(|name| table.int(name));
            let bytes =
                source.inside_or_after(table.bytes("custom_options"), place[0], place[1])?;
            new.set_attr(sym!("custom_code"), Attr::string(code.text("custom_code")));
            new.set_attr(sym!("custom_option"), attrs::const_bytes(&bytes));
        }
        _ => {}
    }
    let regions = new.kind.info().regions.len();
    new = new.empty_regions(regions);
    Ok(Made { op: new.create(ed), table, builtin, version: code.int("version") })
}

fn add_attr(source: &Source<'_>, new: &mut NewOp, options: &Table, field: &FieldDef) -> Import<()> {
    let number = || options.int(field.name);
    let (name, value) = match source_of(options.def, field.name) {
        builtins::Source::Attr(name) => (name, Some(plain_attr(options, field))),
        builtins::Source::Case(name, cases) => {
            let case = |case| match cases {
                "MirrorPadMode" => attrs::case(&attrs::MIRROR_PAD, case),
                "LSTMKernelType" => attrs::case(&attrs::LSTM_KERNEL, case),
                _ => Attr::string(case),
            };
            (name, schema::case_name(cases, number()).map(case))
        }
        builtins::Source::TypeAttr(name) => {
            let element =
                schema::case_name("TensorType", number()).and_then(elements::element_named);
            (name, element.map(Attr::from))
        }
        builtins::Source::Subgraph(name, _) => {
            let function = *item(&source.functions, number(), "subgraph")?;
            let is_text = new.kind == tfl::CallOnce;
            (
                name,
                Some(if is_text {
                    Attr::string(function.as_str())
                } else {
                    Attr::symbol(function)
                }),
            )
        }
        _ => return Ok(()),
    };
    if let Some(value) = value.filter(|_| new.kind.info().is_inherent(Name::new(name))) {
        new.set_attr(Name::new(name), value);
    }
    Ok(())
}

fn plain_attr(options: &Table, field: &FieldDef) -> Attr {
    match (field.kind, options.get(field.name)) {
        (Kind::Scalar(Scalar::Bool), _) => (options.int(field.name) != 0).into(),
        (Kind::Scalar(Scalar::Int { size: 8, .. }), _) => options.int(field.name).into(),
        (Kind::Scalar(Scalar::Int { .. }), _) => (options.int(field.name) as i32).into(),
        (_, Some(value)) => stored::to_attr(value),
        (Kind::Scalar(_), None) => 0f32.into(),
        (Kind::String, None) => Attr::string(""),
        (_, None) => Attr::array::<Attr>([]),
    }
}

/// Old files leave out a bias, and keep the shape of a reshape in its options.
fn complete_operands(ed: &mut Editor, new: &mut NewOp, options: &Table) {
    let ports = &new.kind.info().operands;
    let lacks_one =
        new.operands.len() + 1 == ports.len() && ports.iter().all(|port| port.arity == Arity::One);
    let operand = match (new.kind, options.get("new_shape")) {
        _ if !lacks_one => return,
        (tfl::FullyConnected | tfl::TransposeConv, _) => tfl::no_value(ed, new.loc),
        (tfl::Reshape, Some(Field::Ints(sizes))) if !sizes.contains(&0) => arith::constant(
            ed,
            Loc::UNKNOWN,
            Attr::dense_ints(Type::i32(), &[sizes.len() as i64], sizes),
        ),
        _ => return,
    };
    new.operands.push(operand);
}

/// Runs once all functions exist, since ops are checked against those that they call.
pub fn settle_all(
    ed: &mut Editor,
    source: &Source<'_>,
    module: Op,
    all: Vec<Made<'_>>,
) -> Import<()> {
    const ELSEWHERE: &[&str] = &[
        "opcode_index",
        "inputs",
        "outputs",
        "intermediates",
        "custom_options",
        "large_custom_options_offset",
        "large_custom_options_size",
    ];
    let subgraphs: HashMap<Name, usize> = source.functions.iter().copied().zip(0..).collect();
    for Made { mut op, table, builtin, version } in all {
        if !verify(op).is_empty() {
            let opaque =
                tfl::Opaque.at(op.loc()).operands(op.operands()).attrs(op.discardable_attrs());
            op = opaque.attr(sym!("builtin"), Attr::string(builtin.name)).replace(ed, op);
        }
        let expected =
            operator::table_of(op, builtin, &subgraphs).map_err(|error| error.message.clone())?;
        let differences = stored::differences(table, &expected, ELSEWHERE);
        if !differences.is_empty() {
            ed.set_attr(op, stored::operator(), differences.as_attr());
            let fields = options_of(table).into_iter().flat_map(|options| &options.def.fields);
            if fields.into_iter().any(|field| field.name.contains("subgraph")) {
                ed.set_attr(module, sym!("tfl.subgraph_count"), subgraphs.len() as i64);
            }
        }
        if op.is(tfl::Opaque) || version != versions::of(op) {
            ed.set_attr(op, sym!("tfl.version"), version as i32);
        }
    }
    Ok(())
}
