//! What a lowered module tells its host: what to run first, and what its functions take and give.

use tfmill_ir::{Attr, Dict, Editor, Name, Op, Type, sym};

/// The name and tensor type of each input, and of each output.
pub type Ports = [Vec<(String, Type)>; 2];

/// The function that fills the slots of `tf_mlrt.get_resource`.
pub const RESOURCE_INITIALIZER: &str = "_tfrt_resource_init";

/// The module's attribute that names the functions to run before [`RESOURCE_INITIALIZER`].
pub fn initializers_attr() -> Name {
    sym!("tfrt.initializers")
}

/// The functions to run after loading, in order.
pub fn initializers(module: Op) -> Vec<Op> {
    let listed = module.attr(initializers_attr()).and_then(Attr::as_array).unwrap_or_default();
    let names = listed.iter().filter_map(|name| name.as_str()).chain([RESOURCE_INITIALIZER]);
    names.filter_map(|name| module.lookup_symbol(name.into())).collect()
}

pub fn set_ports(ed: &mut Editor, function: Op, ports: &Ports) {
    let [inputs, outputs] =
        ports.each_ref().map(|list| Attr::array(list.iter().map(|(name, _)| name.as_str())));
    let [taken, given] =
        ports.each_ref().map(|list| Vec::from_iter(list.iter().map(|port| port.1)));
    let ty = Type::function(&taken, &given).into();
    let record =
        Dict::new([(sym!("inputs"), inputs), (sym!("outputs"), outputs), (sym!("type"), ty)]);
    ed.set_attr(function, sym!("tf_mlrt.interface"), record.as_attr());
}

pub fn ports(function: Op) -> Option<Ports> {
    let record = function.attr(sym!("tf_mlrt.interface"))?.as_dict()?;
    let (taken, given) = record.get(sym!("type"))?.as_type()?.signature()?;
    let list = |key, types: &[Type]| {
        let names = record.get(key)?.as_array()?.iter();
        names
            .zip(types)
            .map(|(name, &ty)| Some((name.as_str()?.to_owned(), ty)))
            .collect::<Option<_>>()
    };
    Some([list(sym!("inputs"), taken)?, list(sym!("outputs"), given)?])
}
