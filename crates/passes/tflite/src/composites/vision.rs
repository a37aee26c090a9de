//! Functions on images and boxes.

use tfmill_dialect_standard::Function;
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Attr, Dict, Editor, Name, Type, sym};
use tfmill_wire::flexbuffer::Flex;

use super::custom::become_custom;
use super::{Fused, relabel, replace_body, require, require_counts};

pub fn suppression(ed: &mut Editor, function: Function) -> Fused {
    const NAME: &str = "non_max_suppression_padded_v2";
    let (inputs, outputs) = (function.inputs(), function.outputs());
    let (given, made) = (inputs.len(), outputs.len());
    require(
        given >= 5,
        format!("Invalid number of arguments to {NAME} (need at least 5): {given}"),
    )?;
    require(made == 2, format!("Invalid number of results from {NAME} (need 2): {made}"))?;
    require(
        inputs[0].rank() == Some(2),
        "TFLite does not support batched input for non_max_suppression_padded",
    )?;
    replace_body(ed, function, |b, arguments| {
        let new = b.op(tfl::NonMaxSuppressionV4, &arguments[..5]);
        b.create(new.results(outputs.iter().copied())).results().to_vec()
    });
    Ok(())
}

pub fn detection(ed: &mut Editor, function: Function, options: Dict) -> Fused {
    const NAME: &str = "TFLite_Detection_PostProcess";
    type Reader = fn(Attr) -> Option<Flex>;
    const INTEGER: (&str, Reader) = ("an integer", |value| value.as_int().map(Flex::Int));
    const FLOAT: (&str, Reader) = ("a float", |value| Some(Flex::Float(value.as_float()? as f32)));
    const FLAG: (&str, Reader) = ("a bool", |value| value.as_bool().map(|on| Flex::Int(on.into())));
    const OPTIONS: [(&str, (&str, Reader)); 10] = [
        ("max_detections", INTEGER),
        ("max_classes_per_detection", INTEGER),
        ("num_classes", INTEGER),
        ("nms_score_threshold", FLOAT),
        ("nms_iou_threshold", FLOAT),
        ("y_scale", FLOAT),
        ("x_scale", FLOAT),
        ("h_scale", FLOAT),
        ("w_scale", FLOAT),
        ("use_regular_nms", FLAG),
    ];
    require_counts(function, NAME, 3, 4)?;
    let mut entries = Vec::new();
    for (key, (kind, read)) in OPTIONS {
        let value = options.get(Name::new(key)).and_then(read);
        entries.push((key, value.ok_or(format!("{key} attribute is not set or not {kind}"))?));
    }
    if let Some(count) = options.get(sym!("detections_per_class")).and_then(INTEGER.1) {
        entries.push(("detections_per_class", count));
    }
    relabel(ed, function, NAME);
    become_custom(ed, function, NAME, &Flex::map(entries).encode());
    Ok(())
}

pub fn unpooling(ed: &mut Editor, function: Function, options: Dict) -> Fused {
    const NAME: &str = "MaxUnpooling2D";
    require_counts(function, NAME, 2, 1)?;
    let pair = |key: &str| -> Fused<[i64; 2]> {
        let Some(&[first, second]) = options.get(Name::new(key)).and_then(Attr::as_array) else {
            return Err(format!("'{key}' attribute for {NAME} must be set and has size of 2"));
        };
        let pair = first.as_int().zip(second.as_int()).map(Into::into);
        pair.ok_or(format!("'{key}' attribute for {NAME} does not contain integer values"))
    };
    let ([height, width], [down, across]) = (pair("pool_size")?, pair("strides")?);
    let padding = match options.get(sym!("padding")).and_then(Attr::as_str) {
        Some("SAME") => 1,
        Some("VALID") => 2,
        Some(_) => return Err(format!("Padding for {NAME} must be 'SAME' or 'VALID'")),
        None => return Err(format!("'padding' attribute for {NAME} is not set or not a string")),
    };
    // The kernel reads the runtime's C struct for pools, whose other fields it computes itself.
    let fields = [padding, across, down, width, height, 0, 0, 0, 0, 0];
    relabel(ed, function, NAME);
    become_custom(ed, function, NAME, fields.map(|n| (n as i32).to_le_bytes()).as_flattened());
    Ok(())
}

pub fn image_warp(ed: &mut Editor, function: Function) -> Fused {
    const NAME: &str = "DenseImageWarp";
    require_counts(function, NAME, 2, 1)?;
    let types = function.inputs().iter().chain(function.outputs());
    for (role, ty) in ["Image", "Flow", "Output"].into_iter().zip(types) {
        let fits = ty.rank() == Some(4) && ty.element() == Type::f32();
        require(fits, format!("{role} should be a 4D float tensor"))?;
    }
    relabel(ed, function, NAME);
    become_custom(ed, function, NAME, &[]);
    Ok(())
}
