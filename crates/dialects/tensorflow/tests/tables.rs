//! Rows are read on first use, so only a test notices one that is malformed.

use tfmill_dialect_tensorflow::tf::registry::{OpDef, derived_attrs};
use tfmill_dialect_tensorflow::{tf, types};
use tfmill_ir::{Attr, Dict, Editor, Loc, Type, sym};

#[test]
fn every_row_and_definition_parses() {
    tf::register();
    let modelled = tf::DIALECT.kinds().filter(|kind| kind.info().is_registered()).count();
    let listed = tf::DIALECT.kinds().filter_map(OpDef::of).count();
    assert!(modelled > 800 && listed > 1500, "{modelled} modelled, {listed} listed");
}

#[test]
fn node_attributes_give_the_outputs() {
    let split = OpDef::named("Split").unwrap();
    let attrs = Dict::new([(sym!("T"), Type::f32().into()), (sym!("num_split"), 3i64.into())]);
    assert_eq!(split.output_elements(attrs).unwrap()[..], [Type::f32(); 3]);
    assert_eq!(split.output_elements(attrs.without(sym!("T"))), Err(sym!("T")));

    let attrs = Dict::new([(sym!("dtype"), Type::f32().into())]);
    let variable = OpDef::named("VariableV2").unwrap().output_elements(attrs).unwrap();
    assert_eq!(variable[0].to_string(), "!tf_type.f32ref");
}

#[test]
fn types_give_the_derived_attributes() {
    tf::register();
    let ed = &mut Editor::new();
    let one = tf::constant(ed, Loc::UNKNOWN, Attr::from(1.0f32));
    let derive = |ed: &mut Editor, kind: tfmill_ir::OpKind| {
        let op = kind.at(Loc::UNKNOWN).operands([one, one]).result(one.ty()).create(ed);
        derived_attrs(op).as_attr().to_string()
    };
    assert_eq!(derive(ed, tf::AddN), "{N = 2 : i64, T = f32}");
    assert!(!tf::AccumulateNV2.info().is_registered());
    assert_eq!(derive(ed, tf::AccumulateNV2), "{N = 2 : i64, T = f32}");
}

#[test]
fn data_type_numbers_round_trip() {
    for row in &types::DATA_TYPES {
        for number in [row.number, row.number + types::REF_OFFSET] {
            assert_eq!(types::from_data_type(number).and_then(types::to_data_type), Some(number));
        }
    }
}
