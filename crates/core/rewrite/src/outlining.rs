//! What passes share that turn regions into functions.

use tfmill_ir::{Editor, HashMap, HashSet, Mapping, Name, Op, Point, Region, Value};

/// Copies captured constants into each region, and gives what else they capture.
pub fn sink_constants(
    ed: &mut Editor,
    regions: impl IntoIterator<Item = Region>,
    is_constant: impl Fn(Op) -> bool,
) -> Vec<Value> {
    let (mut captures, mut seen) = (Vec::new(), HashSet::default());
    for region in regions {
        let top = region.entry().map_or(Point::Detached, Point::start);
        let mut copies = HashMap::default();
        for value in region.captures() {
            if let Some(constant) = value.def().filter(|&def| is_constant(def)) {
                let copy = ed.at(top).clone_op(constant, &mut Mapping::new());
                copies.insert(value, copy.result(0));
            } else if seen.insert(value) {
                captures.push(value);
            }
        }
        substitute(ed, region, &copies);
    }
    captures
}

/// Gives the entry block of `region` an argument in place of each of `captures`.
pub fn pass_as_arguments(ed: &mut Editor, region: Region, captures: &[Value]) -> Vec<Value> {
    let Some(entry) = region.entry() else { return Vec::new() };
    let add = |value: &Value| ed.add_argument(entry, value.ty(), value.loc());
    let arguments: Vec<Value> = captures.iter().map(add).collect();
    substitute(ed, region, &captures.iter().copied().zip(arguments.iter().copied()).collect());
    arguments
}

fn substitute(ed: &mut Editor, region: Region, values: &HashMap<Value, Value>) {
    for operand in region.walk().flat_map(Op::operand_uses) {
        if let Some(&new) = values.get(&operand.value()) {
            ed.set_use(operand, new);
        }
    }
}

/// Names functions after the ops that they come from.
#[derive(Default)]
pub struct FunctionNames {
    /// How often each op's name has been the start of function names.
    bases: HashMap<String, usize>,
    clashes: usize,
}

impl FunctionNames {
    /// The op's layer name or else its own, with a number if that was used before.
    pub fn base(&mut self, op: Op) -> String {
        let base = op.loc().layer_name().map_or(op.name(), Name::as_str);
        let count = self.bases.entry(base.to_owned()).or_default();
        *count += 1;
        if *count == 1 { base.to_owned() } else { format!("{base}{}", *count - 1) }
    }

    /// `name`, with a number if `module` has such a symbol.
    pub fn unique(&mut self, module: Op, name: &str) -> Name {
        let mut unique = Name::new(name);
        while module.lookup_symbol(unique).is_some() {
            unique = Name::new(&format!("{name}_{}", self.clashes));
            self.clashes += 1;
        }
        unique
    }
}
