//! Enumerations such as `#stablehlo<precision HIGH>`, and records such as `#stablehlo.dot<...>`.
//!
//! Each dialect has one [`Parametric`] for all of them. Its first parameter is the mnemonic. Then
//! comes the case, or the name and value of each field.

use tfmill_ir::schema::AttrConstraint;
use tfmill_ir::text::Writer;
use tfmill_ir::{Attr, AttrKind, DYNAMIC, Name, Op, Parametric, Type};

use crate::Family;
use crate::dimensions::ConvDims;

static DEFS: [Parametric; 3] = [
    Parametric::new("stablehlo", "", |out, params| print(out, params, false)),
    Parametric::new("mhlo", "", |out, params| print(out, params, true)),
    Parametric::new("chlo", "", |out, params| print(out, params, false)),
];

/// The cases are in the order of their numbers.
#[rustfmt::skip]
pub const ENUMERATIONS: &[(&str, &[&str])] = &[
    ("comparison_direction", &["EQ", "NE", "GE", "GT", "LE", "LT"]),
    ("comparison_type", &["NOTYPE", "FLOAT", "TOTALORDER", "SIGNED", "UNSIGNED"]),
    ("fft_type", &["FFT", "IFFT", "RFFT", "IRFFT"]),
    ("precision", &["DEFAULT", "HIGH", "HIGHEST"]),
    ("rng_algorithm", &["DEFAULT", "THREE_FRY", "PHILOX"]),
    ("rng_distribution", &["", "UNIFORM", "NORMAL"]),
    ("transpose", &["TRANSPOSE_INVALID", "NO_TRANSPOSE", "TRANSPOSE", "ADJOINT"]),
];

/// The fields, in the order that they print. Those with a plural name are lists.
#[rustfmt::skip]
pub const RECORDS: &[(&str, &[&str])] = &[
    ("channel_handle", &["handle", "type"]),
    ("conv", &["input_batch_dimension", "input_feature_dimension", "input_spatial_dimensions",
               "kernel_input_feature_dimension", "kernel_output_feature_dimension",
               "kernel_spatial_dimensions", "output_batch_dimension", "output_feature_dimension",
               "output_spatial_dimensions"]),
    ("dot", &["lhs_batching_dimensions", "rhs_batching_dimensions", "lhs_contracting_dimensions",
              "rhs_contracting_dimensions"]),
    ("gather", &["offset_dims", "collapsed_slice_dims", "operand_batching_dims",
                 "start_indices_batching_dims", "start_index_map", "index_vector_dim"]),
    ("output_operand_alias", &["output_tuple_indices", "operand_index", "operand_tuple_indices"]),
    ("scatter", &["update_window_dims", "inserted_window_dims", "input_batching_dims",
                  "scatter_indices_batching_dims", "scatter_dims_to_operand_dims", "index_vector_dim"]),
];

pub fn is_list_field(name: &str) -> bool {
    name.ends_with('s') || name.ends_with("_map")
}

pub fn cases_of(mnemonic: &str) -> Option<&'static [&'static str]> {
    ENUMERATIONS.iter().find(|row| row.0 == mnemonic).map(|row| row.1)
}

pub fn fields_of(mnemonic: &str) -> Option<&'static [&'static str]> {
    RECORDS.iter().find(|row| row.0 == mnemonic).map(|row| row.1)
}

fn make(dialect: &str, mnemonic: &str, rest: impl IntoIterator<Item = Attr>) -> Attr {
    let def = DEFS.iter().find(|def| def.dialect == dialect).unwrap_or(&DEFS[0]);
    Attr::dialect(def, &[Attr::string(mnemonic)].into_iter().chain(rest).collect::<Vec<_>>())
}

/// The mnemonic, and the other parameters.
pub fn parts(attr: Attr) -> Option<(&'static str, &'static [Attr])> {
    let (mnemonic, rest) = DEFS.iter().find_map(|def| attr.params(def))?.split_first()?;
    Some((mnemonic.as_str()?, rest))
}

/// The same attribute in another of the three dialects.
pub fn in_dialect(dialect: &str, attr: Attr) -> Option<Attr> {
    parts(attr).map(|(mnemonic, rest)| make(dialect, mnemonic, rest.iter().copied()))
}

pub fn case(dialect: &str, mnemonic: &str, case: &str) -> Attr {
    make(dialect, mnemonic, [Attr::string(case)])
}

pub fn as_case(attr: Attr) -> Option<&'static str> {
    parts(attr)?.1.first()?.as_str()
}

pub fn case_of(op: Op, name: Name) -> Option<&'static str> {
    as_case(op.attr(name)?)
}

/// There is a list for each of the record's fields. That of a plain number has one item.
pub fn record(dialect: &str, mnemonic: &str, fields: &[&[i64]]) -> Attr {
    make(dialect, mnemonic, fields.iter().map(|field| Attr::dense_array(Type::i64(), field)))
}

pub fn as_record(attr: Attr, mnemonic: &str) -> Option<Vec<Vec<i64>>> {
    let (_, fields) = parts(attr).filter(|parts| parts.0 == mnemonic)?;
    fields.iter().map(|field| field.as_ints()).collect()
}

/// The encoding of a tensor type, with a bound or `DYNAMIC` for each axis.
pub fn bounds(family: Family, bounds: &[i64]) -> Attr {
    record(family.name(), "type_extensions", &[bounds])
}

pub(crate) fn constraint(text: &str) -> Option<AttrConstraint> {
    if text == "dims" {
        let is_list = |attr: Attr| attr.as_array().is_none() && attr.as_ints().is_some();
        return Some(AttrConstraint::new("64-bit signless integer elements attribute", is_list));
    }
    let mnemonic =
        ENUMERATIONS.iter().chain(RECORDS).map(|row| row.0).find(|&name| name == text)?;
    let has_mnemonic = move |attr| parts(attr).is_some_and(|parts| parts.0 == mnemonic);
    Some(AttrConstraint::new(format!("{mnemonic} attribute"), has_mnemonic))
}

fn print(out: &mut Writer<'_>, params: &[Attr], is_mhlo: bool) {
    let (mnemonic, rest) = (params[0].as_str().unwrap_or_default(), &params[1..]);
    if let Some(&AttrKind::String { .. }) = rest.first().map(|first| first.kind()) {
        let case = rest[0].as_str().unwrap_or_default();
        let has_brackets = is_mhlo && mnemonic.starts_with("rng_");
        out.str(&if has_brackets {
            format!("{mnemonic}<{case}>")
        } else {
            format!("{mnemonic} {case}")
        });
        return;
    }
    let values: Vec<Vec<i64>> = rest.iter().filter_map(|field| field.as_ints()).collect();
    let text = match mnemonic {
        "type_extensions" => {
            let spell =
                |&bound: &i64| if bound == DYNAMIC { "?".to_owned() } else { bound.to_string() };
            let bounds = values[0].iter().map(spell).collect::<Vec<_>>().join(", ");
            if !is_mhlo {
                out.str(&format!("bounds<{bounds}>"));
                return;
            }
            format!("bounds = [{bounds}]")
        }
        "conv" => ConvDims::from_fields(&values).map(|dims| dims.to_string()).unwrap_or_default(),
        _ => {
            let shows_defaults = matches!(mnemonic, "channel_handle" | "output_operand_alias");
            let field = |(name, value): (&&str, &Vec<i64>)| match value[..] {
                [number] if !is_list_field(name) => {
                    (shows_defaults || number != 0).then(|| format!("{name} = {number}"))
                }
                _ => (shows_defaults || !value.is_empty()).then(|| format!("{name} = {value:?}")),
            };
            let fields = fields_of(mnemonic).unwrap_or_default().iter().zip(&values);
            fields.filter_map(field).collect::<Vec<_>>().join(", ")
        }
    };
    out.str(mnemonic).str("<").str(&text).str(">");
}
