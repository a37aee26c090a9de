//! The attributes of `tf_type`.

use tfmill_ir::text::Writer;
use tfmill_ir::{Attr, DYNAMIC, Dict, Name, Parametric, Type};

use super::DIALECT_NAME;

/// `#tf_type.shape<1x?>`. See [`shape_attr`].
pub static SHAPE: Parametric = Parametric::new(DIALECT_NAME, "shape", print_shape);
/// `#tf_type.func<@f, {..}>`. See [`func_attr`].
pub static FUNC: Parametric = Parametric::new(DIALECT_NAME, "func", print_all);
/// `#tf_type.placeholder<"T">`, whose one parameter is the string.
pub static PLACEHOLDER: Parametric = Parametric::new(DIALECT_NAME, "placeholder", print_all);
/// `#tf_type<tensor_proto : "0x..."> : type`. See [`tensor_proto_attr`].
pub static TENSOR_PROTO: Parametric =
    Parametric { is_typed: true, ..Parametric::new(DIALECT_NAME, "tensor_proto", print_proto) };
/// `#tf_type.version<..>`. See [`version_attr`].
pub static VERSION: Parametric = Parametric::new(DIALECT_NAME, "version", print_version);
/// `#tf_type.full_type<..>`, whose one parameter is the text between the brackets.
pub static FULL_TYPE: Parametric = Parametric::new(DIALECT_NAME, "full_type", print_verbatim);
/// `#tf_type.gpu_device_metadata<..>`, with the major and minor compute capability as parameters.
pub static GPU_DEVICE_METADATA: Parametric =
    Parametric::new(DIALECT_NAME, "gpu_device_metadata", print_gpu_metadata);

/// The attribute `#tf_type.<mnemonic>`.
pub fn attr_named(mnemonic: &str) -> Option<&'static Parametric> {
    let all =
        [&SHAPE, &FUNC, &PLACEHOLDER, &TENSOR_PROTO, &VERSION, &FULL_TYPE, &GPU_DEVICE_METADATA];
    all.into_iter().find(|def| def.mnemonic == mnemonic)
}

/// A shape, or `#tf_type.shape<*>` for `None`.
pub fn shape_attr(shape: Option<&[i64]>) -> Attr {
    // A tensor type already interns an optional shape.
    Attr::dialect(&SHAPE, &[Type::shaped(shape, Type::none()).into()])
}

/// The sizes in a shape attribute: `Some(None)` if it is unranked.
pub fn as_shape(attr: Attr) -> Option<Option<&'static [i64]>> {
    Some(attr.params(&SHAPE)?.first()?.as_type()?.shape())
}

/// A function and the attributes to instantiate it with. The name may be empty.
pub fn func_attr(name: Name, attrs: Dict) -> Attr {
    let name = if name.is_empty() { Attr::string("") } else { Attr::symbol(name) };
    Attr::dialect(&FUNC, &[name, attrs.into()])
}

pub fn as_func(attr: Attr) -> Option<(Name, Dict)> {
    let [name, attrs] = attr.params(&FUNC)? else { return None };
    Some((name.as_symbol().unwrap_or_else(|| Name::new("")), attrs.as_dict()?))
}

pub fn placeholder_attr(name: &str) -> Attr {
    Attr::dialect(&PLACEHOLDER, &[name.into()])
}

pub fn as_placeholder(attr: Attr) -> Option<&'static str> {
    attr.params(&PLACEHOLDER)?.first()?.as_str()
}

/// A constant kept as TensorFlow's serialization: `bytes` are what prints in hexadecimal.
pub fn tensor_proto_attr(ty: Type, bytes: &[u8]) -> Attr {
    Attr::dialect(&TENSOR_PROTO, &[ty.into(), Attr::string(bytes)])
}

pub fn as_tensor_proto(attr: Attr) -> Option<&'static [u8]> {
    attr.params(&TENSOR_PROTO)?.get(1)?.as_bytes()
}

pub fn version_attr(producer: i32, min_consumer: i32, bad_consumers: &[i32]) -> Attr {
    let bad_consumers = Attr::array(bad_consumers.iter().copied());
    Attr::dialect(&VERSION, &[producer.into(), min_consumer.into(), bad_consumers])
}

/// A version attribute as the dictionary of a module's `tf.versions`.
pub fn versions_dict(attr: Attr) -> Option<Dict> {
    let names = ["producer", "min_consumer", "bad_consumers"].map(Name::new);
    Some(Dict::new(names.into_iter().zip(attr.params(&VERSION)?.iter().copied())))
}

fn print_shape(out: &mut Writer<'_>, params: &[Attr]) {
    let Some(shape) = params[0].as_type().and_then(Type::shape) else {
        out.str("<*>");
        return;
    };
    out.str("<");
    for (axis, &size) in shape.iter().enumerate() {
        out.str(if axis > 0 { "x" } else { "" });
        match size {
            DYNAMIC => out.str("?"),
            _ => out.int(size),
        };
    }
    out.str(">");
}

fn print_all(out: &mut Writer<'_>, params: &[Attr]) {
    out.str("<").list(params, |out, &param| _ = out.attr(param)).str(">");
}

fn print_verbatim(out: &mut Writer<'_>, params: &[Attr]) {
    out.str("<").str(params[0].as_str().unwrap_or_default()).str(">");
}

fn print_proto(out: &mut Writer<'_>, params: &[Attr]) {
    out.str(" : \"0x");
    for byte in params[1].as_bytes().unwrap_or_default() {
        out.display(format_args!("{byte:02X}"));
    }
    out.str("\"");
}

fn print_version(out: &mut Writer<'_>, params: &[Attr]) {
    out.str("<producer = ").int(params[0].as_int().unwrap_or_default());
    out.str(", min_consumer = ").int(params[1].as_int().unwrap_or_default());
    if let Some(bad) = params[2].as_ints().filter(|bad| !bad.is_empty()) {
        out.str(", bad_consumers = [").list(bad, |out, version| _ = out.int(version)).str("]");
    }
    out.str(">");
}

fn print_gpu_metadata(out: &mut Writer<'_>, params: &[Attr]) {
    out.str("<cc_major = ").int(params[0].as_int().unwrap_or_default());
    out.str(", cc_minor = ").int(params[1].as_int().unwrap_or_default()).str(">");
}
