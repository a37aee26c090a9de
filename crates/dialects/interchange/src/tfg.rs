//! The `tfg` dialect: a GraphDef, node for node. Any name is a node, whose last result is a control.
//!
//! ```mlir
//! %y, %done = Neg(%x) [%after] device("/CPU:0") name("y") {T = f32} : (tensor<f32>) -> (tensor<f32>)
//! ```

use tfmill_dialect_standard::func::{parse_function, print_function};
use tfmill_dialect_tensorflow::executor::{
    control_operands, control_type, data_operands, data_results,
};
use tfmill_ir::{Attr, Dialect, Name, NewOp, Op, Result, sym};
use tfmill_syntax::{DialectSyntax, OpSyntax, Parser, Printer, RegionStyle};

tfmill_ir::ops! { slot 50;
    Graph "graph" "<version: any> {nodes} isolated graph_regions single_block no_terminator
        no_region_arguments default_dialect(tfg)";
    Func "func" "<sym_name: str, function_type: function_type, sym_visibility?: str, arg_attrs?: dicts,
        res_attrs?: dicts> {body} isolated symbol function graph_regions single_block default_dialect(tfg)";
    Return "return" "(operands*: any) terminator parent(tfg.func)";
}

pub(crate) static DIALECT: Dialect =
    Dialect { name: "tfg", slot: SLOT, rows: ROWS, allows_unknown_ops: true, ..Dialect::DEFAULT };

pub(crate) static SYNTAX: DialectSyntax = DialectSyntax {
    dialect: "tfg",
    op: |kind| match kind {
        Graph => Some(OpSyntax { parse: parse_graph, print: print_graph }),
        Func => Some(OpSyntax { parse: parse_function, print: print_function }),
        _ => Some(OpSyntax { parse: parse_node, print: print_node }),
    },
    ..DialectSyntax::DEFAULT
};

/// The attribute for `device("..")`.
pub fn device_attr() -> Name {
    sym!("_mlir_device")
}

/// The attributes that are written as `word("text")`.
fn labels() -> [(&'static str, Name); 2] {
    [("device", device_attr()), ("name", sym!("_mlir_name"))]
}

fn parse_graph(p: &mut Parser<'_>, op: &mut NewOp) -> Result {
    op.set_attr(sym!("version"), p.attr()?);
    op.regions.push(p.region(&[])?);
    Ok(())
}

fn print_graph(p: &mut Printer<'_>, op: Op) {
    p.str(" ").attr(op.attr(sym!("version")).unwrap_or_else(Attr::unit));
    p.str(" ").region(op.region(0), RegionStyle::FULL);
}

fn parse_node(p: &mut Parser<'_>, op: &mut NewOp) -> Result {
    let mut list = |brackets: &[u8; 2]| match p.at(brackets[0]) {
        true => p.delimited(brackets, Parser::operand),
        false => Ok(Vec::new()),
    };
    let (data, mut controls) = (list(b"()")?, list(b"[]")?);
    // `%x.ctl` waits for an argument, which is there before any node runs.
    controls.retain(|control| !control.name().ends_with(b".ctl"));
    for (word, name) in labels() {
        if p.eat_keyword(word) {
            p.expect(b'(')?;
            op.set_attr(name, Attr::string(p.string()?));
            p.expect(b')')?;
        }
    }
    p.optional_attrs(op)?;
    let mut inputs = if p.eat(b':') { p.types()? } else { Vec::new() };
    if let [only] = inputs[..]
        && let Some((taken, given)) = only.signature()
    {
        inputs = taken.to_vec();
        op.results.extend_from_slice(given);
    }
    op.results.extend((op.kind != Return).then(control_type));
    p.add_operands(op, &data, &inputs)?;
    p.add_operands(op, &controls, &vec![control_type(); controls.len()])
}

fn print_node(p: &mut Printer<'_>, op: Op) {
    let (data, results) = (data_operands(op), data_results(op));
    for (open, values, close) in [("(", data.clone(), ")"), (" [", control_operands(op), "]")] {
        if !values.is_empty() {
            p.str(open).values(values).str(close);
        }
    }
    for (word, text) in labels().into_iter().filter_map(|(word, name)| Some((word, op.attr(name)?)))
    {
        p.str(" ").str(word).str("(").attr(text).str(")");
    }
    p.attrs(op, &labels().map(|(_, name)| name));
    if !results.is_empty() {
        p.str(" : (").types(data.types()).str(") -> (").types(results.types()).str(")");
    } else if !data.is_empty() {
        p.str(" : ").types(data.types());
    }
}
