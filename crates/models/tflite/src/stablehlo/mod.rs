//! The `STABLEHLO_*` builtins.
//!
//! The importer and the exporter know them only as `tfl.opaque` ops, which keep their options as
//! they are. [`store`] makes those from `stablehlo` and `vhlo` ops, and [`restore`] goes back.
//! An option is the `vhlo` attribute of the same name, but for the exceptions in [`Meaning`].

mod attributes;
mod restore;
mod store;

pub use restore::restore;
pub use store::store;

use crate::flatbuffer::schema::FieldDef;

const PREFIX: &str = "STABLEHLO_";

/// The key of the metadata which says that constants are StableHLO's too.
pub const KEEPS_CONSTANTS: &str = "keep_stablehlo_constant";

/// What a field of the options holds.
enum Meaning {
    Attr,
    /// The attribute of this name, whose cases the file numbers in this order.
    Case(&'static str, &'static str, &'static [&'static str]),
    /// The subgraphs of the op's next region, or of all its regions.
    Regions,
    /// The subgraphs of the functions that the attribute of this name lists.
    Functions(&'static str),
    /// A FlexBuffer of the attribute of that name, or else of those that the op does not define.
    Dictionary,
    Unused,
}

fn meaning_of(field: &FieldDef) -> Meaning {
    let case = |name, mnemonic| {
        Meaning::Case(
            name,
            mnemonic,
            tfmill_dialect_hlo::attrs::cases_of(mnemonic).unwrap_or_default(),
        )
    };
    match field.name {
        "algorithm" => {
            Meaning::Case("rng_algorithm", "rng_algorithm", &["DEFAULT", "PHILOX", "THREE_FRY"])
        }
        "compare_type" => case(field.name, "comparison_type"),
        "comparison_direction" => case(field.name, field.name),
        "precision_config" => case(field.name, "precision"),
        "called_computations" => Meaning::Functions(field.name),
        "decomposition_subgraph_index" => Meaning::Functions("decomposition"),
        "composite_attributes" | "custom_attributes" => Meaning::Dictionary,
        "composite_attributes_format" => Meaning::Unused,
        name if name.contains("_subgraph_ind") => Meaning::Regions,
        _ => Meaning::Attr,
    }
}
