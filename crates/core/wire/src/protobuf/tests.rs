use super::*;
use crate::Place;
use crate::tensorflow::{AttrValue, GraphDef};

const GRAPH: &str = r#"
    node { name: "a" op: 'Con' "st"  # A comment.
      attr [{ key: "zero" value { i: 0 } }, { key: "f" value < list { f: [1e-5, -2.5f, inf] } > }]
      attr { key: "s" value: { s: "\001\xff\n\u00e9" } }
      attr { key: "type" value { type: DT_HALF_REF } } }
    versions { producer: 0x10; bad_consumers: -1 }"#;

#[test]
fn text_prints_in_sorted_order() {
    let graph: GraphDef = parse(GRAPH.as_bytes()).unwrap();
    let expected = concat!(
        r#"node { name: "a" op: "Const" "#,
        r#"attr { key: "f" value { list { f: 1e-05 f: -2.5 f: inf } } } "#,
        r#"attr { key: "s" value { s: "\001\377\n\303\251" } } "#,
        r#"attr { key: "type" value { type: DT_HALF_REF } } "#,
        r#"attr { key: "zero" value { i: 0 } } } "#,
        "versions { producer: 16 bad_consumers: -1 }"
    );
    assert_eq!(String::from_utf8(to_short_text(&graph)).unwrap(), expected);
}

#[test]
fn binary_round_trips_and_shares_large_fields() {
    let mut graph: GraphDef = parse(GRAPH.as_bytes()).unwrap();
    graph.node[0].attr.insert("large".into(), AttrValue::Bytes(vec![7; 5000].into()));
    let encoded = encode(&graph);
    let bytes = Bytes::from(encoded.to_vec());
    assert_eq!(bytes.len(), encoded.size());
    let decoded: GraphDef = decode(&bytes).unwrap();
    assert_eq!(decoded, graph);
    let AttrValue::Bytes(large) = &decoded.node[0].attr["large"] else { panic!() };
    assert!(bytes.as_ptr_range().contains(&large.as_ptr()));
}

#[test]
fn the_encoding_is_protobufs() {
    let graph: GraphDef = parse(br#"node { name: "a" } versions { producer: 300 }"#).unwrap();
    assert_eq!(encode(&graph).to_vec(), b"\x0a\x03\x0a\x01a\x22\x03\x08\xac\x02");
}

#[test]
fn errors_say_where() {
    let typo = parse::<GraphDef>(b"node {\n  nmae: 'a' }").unwrap_err();
    assert_eq!(typo.to_string(), "2:3: unknown field `nmae`");
    let cut = decode::<GraphDef>(&Bytes::from_static(b"\x0a\x02\x0a\x05")).unwrap_err();
    assert_eq!(cut.place(), Place::Offset(4));
}

#[test]
fn deep_nesting_is_refused() {
    let text = format!("node {{ {}", "attr { value { func { ".repeat(1000));
    assert!(parse::<GraphDef>(text.as_bytes()).unwrap_err().message().contains("nested"));
}
