//! From the operators of a file to `vhlo` ops. The subgraphs of regions move into their ops.

use tfmill_dialect_hlo::attrs::case;
use tfmill_dialect_standard::Function;
use tfmill_dialect_tflite as tfl;
use tfmill_dialect_vhlo::VersionedOp;
use tfmill_ir::{Attr, Dict, Editor, Name, Op, Type, sym};
use tfmill_wire::flexbuffer::Flex;

use super::{KEEPS_CONSTANTS, Meaning, PREFIX, attributes, meaning_of};
use crate::builtins::Builtin;
use crate::flatbuffer::Table;
use crate::flatbuffer::schema::{FieldDef, Kind, Scalar};
use crate::stored;

const MAX_REGION_DEPTH: usize = 100;

/// `functions` are the subgraphs in their order.
pub fn restore(ed: &mut Editor, module: Op, functions: &[Function]) -> Result<(), String> {
    let metadata = module.attr(sym!("tfl.metadata")).and_then(Attr::as_dict).unwrap_or_default();
    let keeps_constants =
        metadata.get(KEEPS_CONSTANTS.into()).and_then(Attr::as_str) == Some("true");
    for op in module.walk_post_order() {
        match (op.kind(), op.str_attr(sym!("builtin"))) {
            (tfl::Const, _) if keeps_constants => {
                let value = op.attrs().filtered(|name, _| name == sym!("value"));
                new_op("constant", op, value).map(|new| new.replace(ed.before(op), op));
            }
            (tfl::Opaque, Some(name)) if name.starts_with(PREFIX) => {
                operator(ed, op, name, functions)
                    .ok_or(format!("an operator {name} has invalid options"))?;
            }
            _ => {}
        }
    }
    if !module.walk().any(|op| op.is(tfl::Opaque)) {
        ed.remove_attr(module, sym!("tfl.subgraph_count"));
    }
    Ok(())
}

fn new_op(name: &str, old: Op, attrs: Dict) -> Option<tfmill_ir::NewOp> {
    Some(VersionedOp::named(&format!("{name}_v1"))?.at(old.loc(), attrs).operands(old.operands()))
}

fn operator(ed: &mut Editor, op: Op, name: &str, functions: &[Function]) -> Option<()> {
    let mut reader = Reader { functions, attrs: Dict::empty(), regions: Vec::new() };
    if let Some(def) = Builtin::named(name)?.options {
        let fields = op.attr(stored::operator()).and_then(Attr::as_dict).unwrap_or_default();
        let mut options = Table::of(def);
        stored::restore(&mut options, fields.get(sym!("builtin_options2")));
        def.fields.iter().try_for_each(|field| reader.option(&options, field))?;
    }
    let name = name[PREFIX.len()..].to_lowercase();
    // A file has no fields for the layouts of a custom call.
    let all = VersionedOp::named(&format!("{name}_v1"))?.attr_names();
    let attrs = Dict::new(all.map(|name| (Name::new(name), Attr::array::<Attr>([]))))
        .with_all(reader.attrs.iter());
    let new =
        new_op(&name, op, attrs)?.empty_regions(reader.regions.len()).replace(ed.before(op), op);

    for (function, region) in reader.regions.into_iter().zip(new.regions()) {
        let is_free = !function.is_erased() && !function.is_public() && !function.contains(new);
        (is_free && new.ancestors().count() < MAX_REGION_DEPTH).then_some(())?;
        let end = function.body().last()?;
        new_op("return", end, Dict::empty())?.replace(ed.before(end), end);
        ed.move_blocks(function.region(0), region);
        ed.erase(function.op());
    }
    Some(())
}

struct Reader<'a> {
    functions: &'a [Function],
    attrs: Dict,
    regions: Vec<Function>,
}

impl Reader<'_> {
    fn option(&mut self, options: &Table, field: &FieldDef) -> Option<()> {
        let is_list = matches!(field.kind, Kind::Scalars(_));
        let numbers = || {
            if is_list { options.ints(field.name).to_vec() } else { vec![options.int(field.name)] }
        };
        let each = |item: &dyn Fn(usize) -> Option<Attr>| {
            let items: Vec<Attr> =
                numbers().into_iter().map(|number| item(number as usize)).collect::<Option<_>>()?;
            Some(if is_list { Attr::array(items) } else { items[0] })
        };
        let function = |index: usize| self.functions.get(index).copied().filter(|f| !f.is_erased());
        let (name, value) = match meaning_of(field) {
            Meaning::Attr => (field.name, plain_attr(options, field)?),
            Meaning::Case(name, mnemonic, cases) => {
                (name, each(&|index| Some(case("stablehlo", mnemonic, cases.get(index)?)))?)
            }
            Meaning::Functions(name) => (name, each(&|index| Some(function(index)?.symbol()))?),
            Meaning::Regions => {
                let regions = numbers().into_iter().map(|index| function(index as usize));
                let regions: Vec<Function> = regions.collect::<Option<_>>()?;
                self.regions.extend(regions);
                return Some(());
            }
            Meaning::Dictionary => {
                let bytes = options.bytes(field.name);
                let entries = if bytes.is_empty() {
                    Dict::empty()
                } else {
                    attributes::decode(&Flex::decode(&bytes)?)?
                };
                if field.name == "custom_attributes" {
                    self.attrs = entries.with_all(self.attrs.iter());
                    return Some(());
                }
                (field.name, entries.as_attr())
            }
            Meaning::Unused => return Some(()),
        };
        self.attrs = self.attrs.with(name.into(), value);
        Some(())
    }
}

fn plain_attr(options: &Table, field: &FieldDef) -> Option<Attr> {
    Some(match field.kind {
        Kind::Scalar(Scalar::Bool) => (options.int(field.name) != 0).into(),
        Kind::Scalar(_) => options.int(field.name).into(),
        Kind::Scalars(item) => {
            let numbers = options.ints(field.name);
            let count = numbers.len() as i64;
            let shape: &[i64] = if field.name == "padding" { &[count / 2, 2] } else { &[count] };
            (shape.iter().product::<i64>() == count).then_some(())?;
            Attr::dense_ints(
                if item == Scalar::Bool { Type::i1() } else { Type::i64() },
                shape,
                numbers,
            )
        }
        _ => Attr::string(options.bytes(field.name)),
    })
}
