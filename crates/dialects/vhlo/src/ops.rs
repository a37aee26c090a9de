//! Goes between a `vhlo` op and its `stablehlo` or `func` op.
//!
//! In `vhlo` every attribute is present, records are spread over their fields, lists are tensors
//! and symbols are strings.

use std::sync::LazyLock;

use tfmill_dialect_hlo::attrs::{self, as_case, fields_of, is_list_field};
use tfmill_dialect_hlo::{Family, stablehlo as hlo};
use tfmill_dialect_standard::func;
use tfmill_ir::{Attr, Dict, Name, Op, OpKind, Type, sym};

use crate::Version;

pub struct VersionedOp {
    /// Such as `gather_v2`.
    pub name: &'static str,
    pub since: Version,
    pub attrs: Vec<Name>,
}

pub static OPS: LazyLock<Vec<VersionedOp>> = LazyLock::new(|| {
    let row = |line: &'static str| {
        let mut words = line.split(' ');
        let (name, since) = (words.next()?, Version::parse(words.next()?)?);
        Some(VersionedOp { name, since, attrs: words.map(Name::new).collect() })
    };
    include_str!("ops.txt").lines().filter_map(row).collect()
});

/// The attribute that holds the record of an op's axes, and its mnemonic.
fn record_of(kind: OpKind) -> Option<(Name, &'static str)> {
    Some(match kind {
        hlo::Convolution | hlo::DynamicConv => (sym!("dimension_numbers"), "conv"),
        hlo::DotGeneral => (sym!("dot_dimension_numbers"), "dot"),
        hlo::DynamicGather | hlo::Gather => (sym!("dimension_numbers"), "gather"),
        hlo::Scatter => (sym!("scatter_dimension_numbers"), "scatter"),
        _ => return None,
    })
}

/// The number that fills a list which says nothing.
fn neutral_item(name: &str) -> Option<i64> {
    match name {
        "base_dilations" | "lhs_dilation" | "rhs_dilation" | "window_dilations"
        | "window_strides" => Some(1),
        "padding" | "window_reversal" => Some(0),
        _ => None,
    }
}

impl VersionedOp {
    pub fn named(name: &str) -> Option<&'static Self> {
        OPS.iter().find(|op| op.name == name)
    }

    pub fn attr_names(&self) -> impl Iterator<Item = &'static str> {
        self.attrs.iter().map(|name| name.as_str())
    }

    pub(crate) fn base_name(&self) -> &'static str {
        self.name.rsplit_once('_').map_or(self.name, |parts| parts.0)
    }

    pub fn kind(&self, is_in_function: bool) -> Option<OpKind> {
        match self.base_name() {
            "call" => Some(func::Call),
            "func" => Some(func::Func),
            "return" if is_in_function => Some(func::Return),
            name => OpKind::listed(&format!("stablehlo.{name}")),
        }
    }

    /// The attributes of the op of `kind`, from the stored ones.
    pub fn restore(&self, kind: OpKind, stored: Dict) -> Dict {
        let restored = |(name, value): (Name, Attr)| match self.attrs.contains(&name) {
            true => Some((name, restore_attr(kind, name, value)?)),
            false => Some((name, value)),
        };
        let mut all: Vec<(Name, Attr)> = stored.iter().filter_map(restored).collect();
        let numbers = |name: &str| {
            let value = stored.get(name.into());
            value.and_then(|value| value.as_ints().or_else(|| Some(vec![value.as_int()?])))
        };
        if let Some((name, mnemonic)) = record_of(kind) {
            let field =
                |name: &&str| numbers(name).unwrap_or(vec![0; usize::from(!is_list_field(name))]);
            let fields: Vec<Vec<i64>> =
                fields_of(mnemonic).unwrap_or_default().iter().map(field).collect();
            all.push((
                name,
                attrs::record(
                    "stablehlo",
                    mnemonic,
                    &fields.iter().map(Vec::as_slice).collect::<Vec<_>>(),
                ),
            ));
        }
        let channel_type = numbers("channel_type");
        if let Some(id) = numbers("channel_id").filter(|id| id != &[0] || channel_type.is_some()) {
            let handle = attrs::record(
                "stablehlo",
                "channel_handle",
                &[&id, &channel_type.unwrap_or(vec![0])],
            );
            all.push((sym!("channel_handle"), handle));
        }
        Dict::new(all)
    }

    /// The oldest version that can say all that `op` does, and the attributes to store.
    pub fn of(op: Op) -> Option<(&'static Self, Dict)> {
        matches!(op.dialect_name(), "func" | "stablehlo").then_some(())?;
        let spread = spread_attrs(op);
        let says_something = |value: Attr| value.as_ints().is_none_or(|list| !list.is_empty());
        let versions =
            || OPS.iter().filter(|version| version.base_name() == op.info().short_name());
        let is_needed = |name: Name, value| {
            says_something(value) && versions().any(|any| any.attrs.contains(&name))
        };
        let version = versions().find(|version| {
            spread
                .iter()
                .all(|(name, value)| version.attrs.contains(&name) || !is_needed(name, value))
        })?;
        let stored =
            |&name: &Name| Some((name, spread.get(name).or_else(|| default_attr(op, name))?));
        let stored: Vec<(Name, Attr)> = version.attrs.iter().map(stored).collect::<Option<_>>()?;
        Some((version, op.discardable_attrs().with_all(stored)))
    }
}

/// `None` for one that only spells a default, or that is part of a record.
fn restore_attr(kind: OpKind, name: Name, value: Attr) -> Option<Attr> {
    let spec = kind.info().attr_spec(name)?;
    let symbol = |text: Attr| text.as_str().map_or(text, |name| Attr::symbol(name.into()));
    let numbers = value.as_ints().filter(|_| name != sym!("value") && value.as_array().is_none());
    let is_neutral =
        |numbers: &Vec<i64>| numbers.iter().all(|&item| Some(item) == neutral_item(&name));
    let is_plain = |item: &Attr| as_case(*item) == Some("DEFAULT");
    let says_nothing = spec.default == Some(value)
        || numbers.as_ref().is_some_and(is_neutral)
        || value.as_array().is_some_and(|items| items.iter().all(is_plain))
        || value.as_dict().is_some_and(Dict::is_empty)
        || value.as_bytes() == Some(b"")
        || as_case(value) == Some("NOTYPE");
    if says_nothing && spec.is_optional {
        return None;
    }
    Some(match (name.as_str(), numbers) {
        ("callee" | "decomposition", _) => symbol(value),
        ("called_computations", _) => Attr::array(value.as_array()?.iter().copied().map(symbol)),
        ("use_global_device_ids", _) => value.as_bool()?.then(Attr::unit)?,
        ("window_reversal", Some(flags)) => Family::Stable.flags(&flags),
        (_, Some(numbers)) if value.ty()?.rank() == Some(1) => Family::Stable.dims(&numbers),
        _ => value,
    })
}

fn list(element: Type, numbers: &[i64]) -> Attr {
    Attr::dense_ints(element, &[numbers.len() as i64], numbers)
}

fn spread_attrs(op: Op) -> Dict {
    let mut all = Vec::new();
    for (name, value) in op.attrs().iter().filter(|entry| op.info().is_inherent(entry.0)) {
        let record = attrs::parts(value)
            .and_then(|(mnemonic, _)| Some((mnemonic, attrs::as_record(value, mnemonic)?)));
        match (record, value.as_ints()) {
            (Some((mnemonic, fields)), _) => {
                let names = if mnemonic == "channel_handle" {
                    &["channel_id", "channel_type"]
                } else {
                    fields_of(mnemonic).unwrap_or_default()
                };
                let field = |(name, numbers): (&&str, Vec<i64>)| {
                    (
                        Name::new(name),
                        if is_list_field(name) {
                            list(Type::i64(), &numbers)
                        } else {
                            numbers[0].into()
                        },
                    )
                };
                all.extend(names.iter().zip(fields).map(field));
            }
            (_, Some(numbers)) if value.as_array().is_none() && value.as_tensor().is_none() => {
                let element =
                    if name == sym!("window_reversal") { Type::i1() } else { Type::i64() };
                all.push((name, list(element, &numbers)));
            }
            _ => all.push((name, value)),
        }
    }
    Dict::new(all)
}

fn default_attr(op: Op, name: Name) -> Option<Attr> {
    if let Some(item) = neutral_item(&name) {
        let is_convolution = matches!(op.kind(), hlo::Convolution | hlo::DynamicConv);
        let count = op.operand(0).ty().rank()? as i64 - if is_convolution { 2 } else { 0 };
        let shape: &[i64] = if name == sym!("padding") { &[count, 2] } else { &[count] };
        let element = if name == sym!("window_reversal") { Type::i1() } else { Type::i64() };
        return Attr::splat(Type::tensor(shape, element), item as f64);
    }
    let case = |mnemonic, case| attrs::case("stablehlo", mnemonic, case);
    Some(match name.as_str() {
        "backend_config" | "infeed_config" | "outfeed_config" | "sym_visibility" => {
            Attr::string("")
        }
        "channel_id" => 0i64.into(),
        "compare_type" => case("comparison_type", "NOTYPE"),
        "composite_attributes" => Dict::empty().as_attr(),
        "known_expanding_dimensions" | "known_nonexpanding_dimensions" => list(Type::i64(), &[]),
        "precision_config" => Attr::array([case("precision", "DEFAULT"); 2]),
        "use_global_device_ids" => false.into(),
        _ => op.attr_or_default(name).unwrap_or_else(|| Attr::array::<Attr>([])),
    })
}
