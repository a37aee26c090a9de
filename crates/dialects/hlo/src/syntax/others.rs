//! The short forms that no row can describe.

use tfmill_ir::{Attr, Name, Type, sym};
use tfmill_syntax::{OpSyntax, Parser};

use super::attrs::{case, integers, key};
use super::forms::{leading_operands, parse_types, print_types};
use crate::attrs::case_of;
use crate::{Family, shape};

/// `{attributes} dense<1> : type`. A quantized constant has the generic form after its name.
pub const CONSTANT: OpSyntax = OpSyntax {
    parse: |p, op| {
        if p.eat(b'(') {
            p.expect(b')')?;
            if p.eat(b'<') {
                p.optional_attrs(op)?;
                p.expect(b'>')?;
            }
            return parse_types(p, op, &[], "full");
        }
        p.optional_attrs(op)?;
        let value = p.attr()?;
        op.results.extend(value.ty());
        op.set_attr(sym!("value"), value);
        Ok(())
    },
    print: |p, op| match op.attr(sym!("value")).unwrap_or_else(Attr::unit) {
        value if value.ty() == Some(op.ty()) => {
            _ = p.attrs(op, &[sym!("value")]).str(" ").attr(value)
        }
        value => {
            print_types(p.str("() <{value = ").attr(value).str("}>"), op, &[sym!("value")], "full")
        }
    },
};

/// `LT, %a, %b, FLOAT`
pub const COMPARE: OpSyntax = OpSyntax {
    parse: |p, op| {
        let dialect = op.kind.info().dialect_name;
        op.set_attr(sym!("comparison_direction"), case(p, dialect, "comparison_direction")?);
        p.expect(b',')?;
        let operands = leading_operands(p)?;
        if p.peek().is_ascii_uppercase() {
            op.set_attr(sym!("compare_type"), case(p, dialect, "comparison_type")?);
        }
        parse_types(p, op, &operands, "full")
    },
    print: |p, op| {
        let names = [sym!("comparison_direction"), sym!("compare_type")];
        p.str("  ").str(case_of(op, names[0]).unwrap_or_default()).str(", ").values(op.operands());
        if let Some(kind) = case_of(op, names[1]) {
            p.str(",  ").str(kind);
        }
        print_types(p, op, &names, "full");
    },
};

fn slice_attrs() -> [Name; 3] {
    [sym!("start_indices"), sym!("limit_indices"), sym!("strides")]
}

/// `%a [0:4, 1:9:2]`
pub const SLICE: OpSyntax = OpSyntax {
    parse: |p, op| {
        let operand = p.operand()?;
        let ranges = p.delimited(b"[]", |p| {
            let start = p.integer()?;
            let limit = p.expect(b':').and_then(|()| p.integer())?;
            Ok([start, limit, if p.eat(b':') { p.integer()? } else { 1 }])
        })?;
        for (index, name) in slice_attrs().into_iter().enumerate() {
            op.set_attr(
                name,
                Family::Stable.dims(&ranges.iter().map(|range| range[index]).collect::<Vec<_>>()),
            );
        }
        parse_types(p, op, &[operand], "full")
    },
    print: |p, op| {
        let [starts, limits, strides] =
            slice_attrs().map(|name| op.ints_attr(name).unwrap_or_default());
        p.str(" ").value(op.operand(0)).str(" [");
        p.list(starts.into_iter().zip(limits).zip(strides), |p, ((start, limit), stride)| {
            p.int(start).str(":").int(limit);
            if stride != 1 {
                p.str(":").int(stride);
            }
        });
        print_types(p.str("]"), op, &slice_attrs(), "full");
    },
};

/// `%a, format = e5m10`
pub const REDUCE_PRECISION: OpSyntax = OpSyntax {
    parse: |p, op| {
        let operands = leading_operands(p)?;
        key(p, "format")?;
        let (start, format) = (p.offset(), p.keyword()?);
        let widths = format.strip_prefix('e').and_then(|rest| rest.split_once('m'));
        let widths =
            widths.and_then(|(e, m)| Some((e.parse::<i32>().ok()?, m.parse::<i32>().ok()?)));
        let (exponent, mantissa) =
            widths.ok_or_else(|| p.error_at(start, "expected a format such as e5m10"))?;
        op.set_attr(sym!("exponent_bits"), exponent.into());
        op.set_attr(sym!("mantissa_bits"), mantissa.into());
        parse_types(p, op, &operands, "same")
    },
    print: |p, op| {
        let names = [sym!("exponent_bits"), sym!("mantissa_bits")];
        let [exponent, mantissa] = names.map(|name| op.int_attr(name).unwrap_or(0));
        p.str(" ").value(op.operand(0)).str(&format!(", format = e{exponent}m{mantissa}"));
        print_types(p, op, &names, "same");
    },
};

/// `@target(%a)`
pub const CUSTOM_CALL: OpSyntax = OpSyntax {
    parse: |p, op| {
        op.set_attr(sym!("call_target_name"), Attr::string(p.symbol_name()?.as_str()));
        let operands = p.delimited(b"()", Parser::operand)?;
        parse_types(p, op, &operands, "full")
    },
    print: |p, op| {
        p.str(" ").symbol(op.str_attr(sym!("call_target_name")).unwrap_or_default());
        print_types(
            p.str("(").values(op.operands()).str(")"),
            op,
            &[sym!("call_target_name")],
            "full",
        );
    },
};

/// `"name" %a`
pub const COMPOSITE: OpSyntax = OpSyntax {
    parse: |p, op| {
        op.set_attr(sym!("name"), Attr::string(p.string()?));
        let operands = p.operands()?;
        parse_types(p, op, &operands, "full")
    },
    print: |p, op| {
        p.str(" ").attr(op.attr(sym!("name")).unwrap_or_else(Attr::unit));
        if op.operand_count() > 0 {
            p.str(" ").values(op.operands());
        }
        let is_empty = op
            .attr(sym!("composite_attributes"))
            .and_then(Attr::as_dict)
            .is_some_and(|all| all.is_empty());
        let shown = [sym!("name"), sym!("composite_attributes")];
        print_types(p, op, &shown[..1 + usize::from(is_empty)], "full");
    },
};

/// `%tuple[1]`
pub const GET_TUPLE_ELEMENT: OpSyntax = OpSyntax {
    parse: |p, op| {
        let operand = p.operand()?;
        let index = p.expect(b'[').and_then(|()| p.integer())?;
        p.expect(b']')?;
        op.set_attr(sym!("index"), Attr::int(index, Type::i32()));
        parse_types(p, op, &[operand], "full")
    },
    print: |p, op| {
        p.str(" ").value(op.operand(0)).str("[").int(op.int_attr(sym!("index")).unwrap_or(0));
        print_types(p.str("]"), op, &[sym!("index")], "full");
    },
};

/// `(%a, k = 2)`
pub const TOP_K: OpSyntax = OpSyntax {
    parse: |p, op| {
        let operands = p.expect(b'(').and_then(|()| leading_operands(p))?;
        op.set_attr(sym!("k"), key(p, "k").and_then(|()| p.integer())?.into());
        if p.eat(b',') {
            op.set_attr(sym!("largest"), key(p, "largest").and_then(|()| p.attr())?);
        }
        p.expect(b')')?;
        parse_types(p, op, &operands, "arrow")
    },
    print: |p, op| {
        p.str("(").value(op.operand(0)).str(", k = ").int(op.int_attr(sym!("k")).unwrap_or(0));
        if op.bool_attr(sym!("largest")) == Some(false) {
            p.str(", largest = false");
        }
        print_types(p.str(")"), op, &[sym!("k"), sym!("largest")], "arrow");
    },
};

pub const ASSUMING_ALL: OpSyntax = OpSyntax {
    parse: |p, op| {
        let operands = p.operands()?;
        op.results.push(shape::witness());
        p.add_operands(op, &operands, &vec![shape::witness(); operands.len()])
    },
    print: |p, op| _ = p.str(" ").values(op.operands()),
};

/// `[2, 3] : type`, `2` or `true`.
pub const SHAPE_CONSTANT: OpSyntax = OpSyntax {
    parse: |p, op| {
        let (name, value, ty) = match op.kind {
            shape::ConstSize => ("value", Attr::int(p.integer()?, Type::index()), shape::size()),
            shape::ConstWitness => ("passing", p.attr()?, shape::witness()),
            _ => {
                let sizes = integers(p)?;
                let value = Attr::dense_ints(Type::index(), &[sizes.len() as i64], &sizes);
                ("shape", value, p.expect(b':').and_then(|()| p.ty())?)
            }
        };
        op.set_attr(name.into(), value);
        op.results.push(ty);
        Ok(())
    },
    print: |p, op| match op.kind() {
        shape::ConstSize => _ = p.str(" ").int(op.int_attr(sym!("value")).unwrap_or(0)),
        shape::ConstWitness => _ = p.str(if op.flag(sym!("passing")) { " true" } else { " false" }),
        _ => {
            _ = p
                .str(&format!(" {:?} : ", op.ints_attr(sym!("shape")).unwrap_or_default()))
                .ty(op.ty())
        }
    },
};
