//! What the page says about a type, a weight or an op when it is clicked.

use serde_json::{Map, Value as Json, json};
use tfmill_dialect_standard::quant::Uniform;
use tfmill_interpreter::storage_of;
use tfmill_ir::{Attr, DType, Op, Tensor, Type, sym};

use crate::inspect::tensor_info;
use crate::weights::Stored;

const MAX_TEXT: usize = 300;
const SHOWN_VALUES: usize = 8;
const BINS: usize = 24;

/// An unknown size counts as 1 in `bytes`.
pub fn result(ty: Type) -> Json {
    let info = tensor_info(String::new(), ty);
    let count = info.shape.iter().flatten().map(|&size| size.max(1) as f64).product::<f64>();
    let bytes = count * storage_of(ty).map_or(0, DType::size) as f64;
    let mut fields = json!({"dtype": shortened(info.dtype), "shape": info.shape, "bytes": bytes});
    if let Some(Uniform { axis, scales, zero_points, .. }) = Uniform::of(ty) {
        fields["quantization"] = json!(match (axis, &scales[..], &zero_points[..]) {
            (None, [scale], [zero]) => format!("scale {scale:.4e}, zero point {zero}"),
            _ => format!("{} scales along axis {}", scales.len(), axis.unwrap_or(0)),
        });
    }
    fields
}

pub fn weight(stored: &Stored) -> Json {
    let mut fields = result(stored.ty);
    fields["name"] = json!(stored.name);
    fields["bytes"] = json!(stored.tensor.byte_len());
    let Some(numbers) = stored.numbers().filter(|numbers| !numbers.is_empty()) else {
        fields["values"] = first_strings(&stored.tensor).collect();
        return fields;
    };
    fields["values"] = json!(numbers[..numbers.len().min(SHOWN_VALUES)]);
    if numbers.len() > SHOWN_VALUES {
        fields["statistics"] = statistics(&numbers);
    }
    fields
}

fn first_strings(tensor: &Tensor) -> impl Iterator<Item = String> {
    let count = if tensor.dtype() == DType::String { tensor.len().min(SHOWN_VALUES) } else { 0 };
    (0..count).map(|index| shortened(String::from_utf8_lossy(tensor.element(index)).into_owned()))
}

fn statistics(numbers: &[f64]) -> Json {
    let finite = || numbers.iter().copied().filter(|number| number.is_finite());
    let (mut count, mut zeros, mut sum, mut squares) = (0usize, 0usize, 0.0, 0.0);
    let (mut min, mut max) = (f64::INFINITY, f64::NEG_INFINITY);
    for number in finite() {
        (count, zeros) = (count + 1, zeros + usize::from(number == 0.0));
        (sum, squares) = (sum + number, squares + number * number);
        (min, max) = (min.min(number), max.max(number));
    }
    let mut histogram = [0usize; BINS];
    let scale = BINS as f64 / (max - min);
    finite().for_each(|number| histogram[(((number - min) * scale) as usize).min(BINS - 1)] += 1);
    let mean = sum / count as f64;
    json!({
        "min": min,
        "max": max,
        "mean": mean,
        "deviation": (squares / count as f64 - mean * mean).max(0.0).sqrt(),
        "zeros": zeros as f64 / numbers.len() as f64,
        "notFinite": numbers.len() - count,
        "histogram": histogram,
    })
}

pub fn add_attributes(node: &mut Json, op: Op) {
    let text = |attr: Attr| match (attr.as_str(), attr.as_bytes(), attr.as_tensor()) {
        (Some(text), ..) => shortened(text.to_owned()),
        (_, Some(bytes), _) => format!("{} bytes", bytes.len()),
        (.., Some(tensor)) if tensor.len() > 64 => {
            format!("a tensor of shape {:?}", tensor.shape())
        }
        _ => shortened(attr.to_string()),
    };
    let entries = op.attrs().iter().map(|(name, attr)| (name.to_string(), text(attr)));
    let entries =
        entries.filter(|(_, text)| !text.is_empty()).map(|(name, text)| (name, json!(text)));
    node["attributes"] = Map::from_iter(entries).into();

    let devices = [sym!("tac.device"), sym!("device")];
    let clusters = [
        sym!("_XlaCluster"),
        sym!("_replication_info"),
        sym!("_tpu_replicate"),
        sym!("tac.interface_name"),
    ];
    for (field, names) in [("device", &devices[..]), ("cluster", &clusters)] {
        if let Some(value) =
            names.iter().filter_map(|&name| op.str_attr(name)).find(|x| !x.is_empty())
        {
            node[field] = json!(value);
        }
    }
}

fn shortened(text: String) -> String {
    match text.char_indices().nth(MAX_TEXT) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}
