//! From `stablehlo` and `vhlo` ops to the operators of a file. Each region becomes a subgraph.

use tfmill_dialect_hlo::attrs::as_case;
use tfmill_dialect_standard::{Function, func};
use tfmill_dialect_tflite as tfl;
use tfmill_dialect_vhlo::{VersionedOp, plain_attrs, to_versioned};
use tfmill_ir::{
    Attr, Dict, Editor, HashMap, Loc, Mapping, Name, Op, Region, Result, Visibility, sym,
};

use super::{Meaning, PREFIX, attributes, meaning_of};
use crate::builtins::Builtin;
use crate::export::operator::plain_field;
use crate::flatbuffer::schema::{FieldDef, Kind};
use crate::flatbuffer::{Field, Table};
use crate::stored;

/// `functions` are the subgraphs in their order. Those of regions are added.
pub fn store(ed: &mut Editor, module: Op, functions: &mut Vec<Function>) -> Result {
    to_versioned(ed, module)?;
    // A region can copy a constant only while it is one of the file's own.
    for op in module.walk_post_order().filter(|op| op.name() == "vhlo.constant_v1") {
        constant(ed, op).ok_or_else(|| op.error("has a value that does not fit its type"))?;
    }
    let indices = functions.iter().map(|function| function.name()).zip(0..).collect();
    let mut subgraphs = Subgraphs { module, functions, indices };
    let mut next = 0;
    while let Some(&function) = subgraphs.functions.get(next) {
        for op in function.region(0).ops().collect::<Vec<_>>() {
            if let Some(version) = VersionedOp::behind(op) {
                subgraphs.operator(ed, op, version)?;
            }
        }
        next += 1;
    }
    Ok(())
}

/// A tensor without a name takes that of its op.
fn named_loc(op: Op) -> Loc {
    if op.loc().layer_name().is_some() { op.loc() } else { Loc::named(op.info().name) }
}

fn constant(ed: &mut Editor, op: Op) -> Option<()> {
    let (value, ty) = (plain_attrs(op).get(sym!("value"))?, op.results().next()?.ty());
    let value = match (value.as_tensor()?, ty.static_shape()) {
        (tensor, Some(shape)) if tensor.shape() != shape => {
            let spread = tensor.splat_to(shape).filter(|_| tensor.is_splat())?;
            Attr::dense(value.ty()?.with_shape(shape), spread)
        }
        _ => value,
    };
    tfl::Const.at(named_loc(op)).attr(sym!("value"), value).replace(ed.before(op), op);
    Some(())
}

struct Subgraphs<'a> {
    module: Op,
    functions: &'a mut Vec<Function>,
    indices: HashMap<Name, i64>,
}

impl Subgraphs<'_> {
    fn operator(&mut self, ed: &mut Editor, op: Op, version: &VersionedOp) -> Result {
        let name =
            version.name.strip_suffix("_v1").map(|base| format!("{PREFIX}{}", base.to_uppercase()));
        let builtin = name.and_then(|name| Builtin::named(&name));
        let builtin = builtin.ok_or_else(|| op.error("has no builtin in a .tflite file"))?;
        let regions = op.regions().map(|region| self.outline(ed, op, region));
        let mut regions = regions.collect::<Result<Vec<i64>>>()?.into_iter();

        let mut fields = Dict::empty();
        if let Some(def) = builtin.options.filter(|def| !def.fields.is_empty()) {
            let mut options = Table::of(def);
            for field in
                def.fields.iter().filter(|field| !matches!(meaning_of(field), Meaning::Unused))
            {
                let value = self.option(op, field, &mut regions);
                let value = value.ok_or_else(|| {
                    op.error(format_args!("has {} that a file cannot hold", field.name))
                })?;
                options.put(field, Some(value));
            }
            fields = fields.with(sym!("builtin_options2"), stored::table_attr(&options));
        }
        (tfl::Opaque.at(named_loc(op)).operands(op.operands()))
            .attr(sym!("builtin"), Attr::string(builtin.name))
            .attr(stored::operator(), fields.as_attr())
            .replace(ed.before(op), op);
        Ok(())
    }

    fn option(
        &self,
        op: Op,
        field: &FieldDef,
        regions: &mut dyn Iterator<Item = i64>,
    ) -> Option<Field> {
        let attrs = plain_attrs(op);
        let is_list = matches!(field.kind, Kind::Scalars(_));
        let numbered = |name: &str, number: &dyn Fn(Attr) -> Option<i64>| {
            let value = attrs.get(name.into())?;
            match is_list {
                true => value
                    .as_array()?
                    .iter()
                    .copied()
                    .map(number)
                    .collect::<Option<_>>()
                    .map(Field::Ints),
                false => number(value).map(Field::Int),
            }
        };
        match meaning_of(field) {
            Meaning::Attr => plain_field(field, attrs.get(field.name.into())?),
            Meaning::Case(name, _, cases) => numbered(name, &|value| {
                cases
                    .iter()
                    .position(|&case| Some(case) == as_case(value))
                    .map(|index| index as i64)
            }),
            Meaning::Regions if is_list => Some(Field::Ints(regions.collect())),
            Meaning::Regions => regions.next().map(Field::Int),
            Meaning::Functions(name) => {
                numbered(name, &|value| self.indices.get(&Name::new(value.as_str()?)).copied())
            }
            Meaning::Dictionary => {
                let own = attrs.get(field.name.into()).and_then(Attr::as_dict);
                let own =
                    own.unwrap_or_else(|| attrs.filtered(|name, _| !op.info().is_inherent(name)));
                Some(Field::Bytes(attributes::encode(own)?.encode().into()))
            }
            Meaning::Unused => None,
        }
    }

    /// Gives the number of the new subgraph.
    fn outline(&mut self, ed: &mut Editor, op: Op, region: Region) -> Result<i64> {
        let block = region.only_block().ok_or_else(|| op.error("has an empty region"))?;
        let end = block.last().ok_or_else(|| op.error("has an empty region"))?;
        for outer in region.captures() {
            let constant = outer.def().filter(|&def| crate::is_constant(def));
            let constant =
                constant.ok_or_else(|| op.error("has a region that uses a value from outside"))?;
            let copy = ed.at_start(block).clone_op(constant, &mut Mapping::new());
            ed.replace_uses_if(outer, copy.result(0), |used| region.contains(used.user()));
        }
        let index = self.functions.len() as i64;
        let name =
            self.module.unused_symbol_name(&format!("{}_region_{index}", op.info().short_name()));
        let (inputs, outputs) = (block.arguments().type_vec(), end.operands().type_vec());
        let function =
            Function::create(ed.at_end(self.module.body()), op.loc(), name, &inputs, &outputs);
        ed.set_visibility(function.op(), Visibility::Private);
        func::Return.at(end.loc()).operands(end.operands()).replace(ed.before(end), end);
        let arguments = function.arguments().to_vec();
        ed.inline_block(block, tfmill_ir::Point::End(function.body()), &arguments);
        self.functions.push(function);
        Ok(index)
    }
}
