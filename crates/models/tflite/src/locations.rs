//! The locations of operators, in the metadata `debug_metadata`.
//!
//! That is a flatbuffer of its own: a list of locations that point to each other, and for each
//! subgraph a list of its operators. Subgraphs and operators carry their places in those lists.

use bytes::Bytes;
use tfmill_dialect_standard::Function;
use tfmill_ir::{Attr, Editor, HashMap, Loc, LocKind, MAX_NESTING, Name, Op, sym};

use crate::flatbuffer::{Encoded, Table, read_unmarked};
use crate::{is_constant, stored};

const METADATA_KEY: &str = "debug_metadata";
/// TensorFlow's importer puts each location that it reads in a fused one with this metadata.
const WRAPPER: &str = "tflite.importer_wrapper";
/// In both lists of unions, the kind that is used here comes first.
const FIRST_KIND: i64 = 1;

fn index_field() -> Name {
    sym!("debug_metadata_index")
}

fn dict_attr(op: Op, name: Name) -> tfmill_ir::Dict {
    op.attr(name).and_then(Attr::as_dict).unwrap_or_default()
}

/// Adds the metadata to the module, and their places in it to functions and ops.
pub fn store(ed: &mut Editor, module: Op, functions: &[Function]) {
    let (mut locations, mut subgraphs) = (Locations::default(), Vec::new());
    for (place, function) in functions.iter().enumerate() {
        ed.set_attr(function.op(), stored::debug_index(), place as i64);
        let mut operators = Vec::new();
        for op in function
            .entry()
            .into_iter()
            .flat_map(|body| body.body_ops())
            .filter(|&op| !is_constant(op))
        {
            let fields =
                dict_attr(op, stored::operator()).with(index_field(), operators.len() as i64);
            ed.set_attr(op, stored::operator(), fields.as_attr());
            let indices = vec![locations.index_of(op.loc())];
            operators.push(
                Table::new("OperatorDebugMetadata").with("attribute_metadata_indexes", indices),
            );
        }
        subgraphs
            .push(Table::new("SubgraphDebugMetadata").with("operators_debug_metadata", operators));
    }
    let conversion = Table::new("ConversionDebugMetadata")
        .with("subgraphs_debug_metadata", subgraphs)
        .with("attributes_type", vec![FIRST_KIND; locations.tables.len()])
        .with("attributes", locations.tables);
    let root = Table::new("DebugMetadata")
        .with("debug_metadata_type", vec![FIRST_KIND])
        .with("debug_metadata", vec![conversion]);
    let mut bytes = Vec::new();
    Encoded::new(&root).write_to(&mut bytes).expect("a vector takes any bytes");
    let metadata =
        dict_attr(module, sym!("tfl.metadata")).with(METADATA_KEY.into(), Attr::string(bytes));
    ed.set_attr(module, sym!("tfl.metadata"), metadata.as_attr());
}

/// Each comes after those that it points to.
#[derive(Default)]
struct Locations {
    tables: Vec<Table>,
    indices: HashMap<Loc, i64>,
}

impl Locations {
    fn index_of(&mut self, loc: Loc) -> i64 {
        if let Some(&index) = self.indices.get(&loc) {
            return index;
        }
        let table = match loc.kind() {
            LocKind::Fused { parts: &[only], metadata }
                if metadata == Some(Attr::string(WRAPPER)) =>
            {
                return self.index_of(only);
            }
            LocKind::Unknown => Table::new("UnknownLoc"),
            LocKind::File { file, line, column } => (Table::new("FileLineColLoc"))
                .with("filename", file.as_str())
                .with("line", i64::from(line))
                .with("column", i64::from(column)),
            LocKind::Name { name, child } => Table::new("NameLoc")
                .with("name", name.as_str())
                .with("child_index", self.index_of(child)),
            LocKind::CallSite { callee, caller } => (Table::new("CallSiteLoc"))
                .with("callee_index", self.index_of(callee))
                .with("caller_index", self.index_of(caller)),
            LocKind::Fused { parts, .. } => {
                let parts: Vec<i64> = parts.iter().map(|&part| self.index_of(part)).collect();
                Table::new("FusedLoc").with("location_indexes", parts)
            }
        };
        self.tables.push(Table::new("Location").with("location", table));
        *self.indices.entry(loc).or_insert(self.tables.len() as i64 - 1)
    }
}

/// Gives the ops of an imported module their locations. Metadata that cannot be read stays.
pub fn restore(ed: &mut Editor, module: Op, functions: &[Function]) -> Option<()> {
    let metadata = dict_attr(module, sym!("tfl.metadata"));
    let bytes = Bytes::from_static(metadata.get(METADATA_KEY.into())?.as_bytes()?);
    let root = read_unmarked(&bytes, "DebugMetadata").ok()?;
    let conversion = root.tables("debug_metadata").first()?;
    let locations = read_locations(conversion.tables("attributes"))?;
    for function in functions {
        let subgraph = function.int_attr(stored::debug_index());
        let subgraph = subgraph
            .and_then(|index| conversion.tables("subgraphs_debug_metadata").get(index as usize));
        let located = |op: Op| {
            let index = dict_attr(op, stored::operator()).get(index_field())?.as_int()?;
            let operator = subgraph?.tables("operators_debug_metadata").get(index as usize)?;
            let loc =
                locations.get(*operator.ints("attribute_metadata_indexes").first()? as usize)?;
            Some((op, Loc::fused_with([loc.0], Some(Attr::string(WRAPPER)))))
        };
        function.region(0).ops().filter_map(located).for_each(|(op, loc)| ed.set_loc(op, loc));
    }
    ed.set_attr(module, sym!("tfl.metadata"), metadata.without(METADATA_KEY.into()).as_attr());
    Some(())
}

/// Each with how deeply it nests.
fn read_locations(tables: &[Table]) -> Option<Vec<(Loc, usize)>> {
    let mut all: Vec<(Loc, usize)> = Vec::new();
    for table in tables {
        let (table, mut depth) = (table.table("location")?, 0);
        let mut earlier = |index: i64| {
            let &(loc, inner) = all.get(index as usize).filter(|found| found.1 < MAX_NESTING)?;
            depth = depth.max(inner + 1);
            Some(loc)
        };
        let text = |name| Name::new(&table.text(name));
        let loc = match table.def.name {
            "CallSiteLoc" => {
                let (callee, caller) =
                    (earlier(table.int("callee_index"))?, earlier(table.int("caller_index"))?);
                Loc::new(LocKind::CallSite { callee, caller })
            }
            "FileLineColLoc" => {
                Loc::file(text("filename"), table.int("line") as u32, table.int("column") as u32)
            }
            "FusedLoc" => {
                let parts = table.ints("location_indexes").iter().map(|&index| earlier(index));
                Loc::fused_with(parts.collect::<Option<Vec<_>>>()?, Some(Attr::string("")))
            }
            "NameLoc" => Loc::new(LocKind::Name {
                name: text("name"),
                child: earlier(table.int("child_index"))?,
            }),
            _ => Loc::UNKNOWN,
        };
        all.push((loc, depth));
    }
    Some(all)
}
