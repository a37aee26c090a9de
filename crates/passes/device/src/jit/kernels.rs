//! Which ops XLA has kernels for, at which types.

use tfmill_analysis::xla_kernel_row;
use tfmill_dialect_tensorflow::tf::registry::{OpDef, derived_attrs};
use tfmill_dialect_tensorflow::types;
use tfmill_ir::{Attr, HashMap, Name, Op, OpKind, SmallVec, Type};

/// The operands whose values the kernel needs while compiling, or why there is no kernel.
pub type Kernel = Result<SmallVec<[usize; 3]>, &'static str>;

/// Remembers answers by an op's kind and element types, which is all that they depend on.
#[derive(Default)]
pub struct Kernels(HashMap<(OpKind, usize, SmallVec<[Type; 4]>), Kernel>);

impl Kernels {
    pub fn find(&mut self, op: Op) -> Kernel {
        let elements = op.operands().chain(op.results()).map(|value| value.ty().element());
        let key = (op.kind(), op.operand_count(), elements.collect());
        self.0.entry(key).or_insert_with(|| look_up(op)).clone()
    }
}

fn look_up(op: Op) -> Kernel {
    let name = op.info().short_name();
    let (Some(row), Some(def)) = (xla_kernel_row(name), OpDef::of(op.kind())) else {
        return Err("XLA has no kernel for it");
    };
    if let Some(reason) = behaves_differently(name) {
        return Err(reason);
    }
    let attrs = op.attrs().with_all(derived_attrs(op).iter());
    for (attr, allowed) in row.split(' ').filter_map(|word| word.split_once('=')) {
        if attrs.get(Name::new(attr)).is_some_and(|types| !allows(allowed, types)) {
            return Err("XLA has no kernel for its types");
        }
    }
    let (mut constants, mut first) = (SmallVec::new(), 0);
    for input in def.inputs.iter() {
        let count = def.size(input, attrs).map_err(|_| "its operands do not fit its kernel")?;
        if row.split(' ').any(|word| word.strip_prefix('!') == Some(input.name)) {
            constants.extend(first..(first + count).min(op.operand_count()));
        }
        first += count;
    }
    Ok(constants)
}

fn allows(numbers: &str, attr: Attr) -> bool {
    let is_listed = |attr: &Attr| {
        let number = attr.as_type().and_then(types::to_data_type);
        number.is_none_or(|number| numbers.split(',').any(|text| text.parse() == Ok(number)))
    };
    attr.as_array().unwrap_or(&[attr]).iter().all(is_listed)
}

/// Why a kernel that XLA has cannot stand in for TensorFlow's.
fn behaves_differently(name: &str) -> Option<&'static str> {
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    Some(match name {
        "Assert" | "CheckNumerics" => "XLA would drop the check",
        "Where"
        | "Unique"
        | "UniqueV2"
        | "ListDiff"
        | "DynamicPartition"
        | "Bincount"
        | "DenseBincount"
        | "NonMaxSuppressionV3"
        | "NonMaxSuppressionV4" => "the shape of its result depends on values",
        "Svd" | "Qr" | "SelfAdjointEigV2" | "MatrixInverse" | "ApproxTopK" => {
            "XLA's kernel gives other values"
        }
        "_Arg" | "_Retval" | "PlaceholderWithDefault" | "FakeParam" | "DeviceIndex" => {
            "it is a placeholder"
        }
        _ if starts(&["Resize"]) => "XLA's kernel is much slower",
        _ if starts(&["Stateless", "Stateful", "Rng", "Stochastic"]) => {
            "XLA would draw other random numbers"
        }
        _ if starts(&["TensorArray", "Stack", "Collective"]) => "its state cannot leave XLA",
        _ => return None,
    })
}
