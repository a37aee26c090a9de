//! A signature's inputs and outputs, and how arrays are fitted to them.

use std::fmt;

use tfmill_dialect_runtime::interface;
use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::Interface;
use tfmill_interpreter::storage_of;
use tfmill_ir::{DType, Tensor, Type, shapes_compatible};
use tfmill_semantics::Prim;

use crate::error::bail;
use crate::{Arrays, Result};

/// A function that a user calls.
#[derive(Clone)]
pub(crate) struct Entry {
    pub function: Function,
    pub name: String,
    pub inputs: Vec<Port>,
    pub outputs: Vec<Port>,
}

#[derive(Clone)]
pub(crate) struct Port {
    pub name: String,
    pub ty: Type,
}

/// `name` and `name:0` are the same tensor.
fn plain(name: &str) -> &str {
    name.strip_suffix(":0").unwrap_or(name)
}

impl Entry {
    pub fn of(function: Function) -> Self {
        let Interface { name, inputs, outputs } = Interface::of(function);
        let ports = |names: Vec<String>, types: &[Type]| {
            let port = |(name, &ty): (&String, &Type)| Port { name: plain(name).to_owned(), ty };
            names.iter().zip(types).map(port).collect()
        };
        let (inputs, outputs) =
            (ports(inputs, function.inputs()), ports(outputs, function.outputs()));
        let recorded = interface::ports(*function).map(|all| {
            all.map(|list| {
                list.into_iter()
                    .map(|(name, ty)| Port { name: plain(&name).to_owned(), ty })
                    .collect()
            })
        });
        let [inputs, outputs] = recorded.unwrap_or([inputs, outputs]);
        Self { function, name, inputs, outputs }
    }

    /// Whether the arrays have exactly the names of the inputs.
    pub fn takes(&self, arrays: &Arrays) -> bool {
        arrays.items.len() == self.inputs.len() && self.arrange(arrays).is_ok()
    }

    /// The arrays in the order of the inputs, with their types.
    pub fn arguments(&self, arrays: &Arrays) -> Result<Vec<Tensor>> {
        let fitted =
            || self.inputs.iter().zip(self.arrange(arrays)?).map(|(to, x)| to.fit(x)).collect();
        Result::<_>::map_err(fitted(), |error| error.in_file(&arrays.file))
    }

    pub fn arrange<'a>(&self, arrays: &'a Arrays) -> Result<Vec<&'a Tensor>> {
        let wanted = || match Vec::from_iter(self.inputs.iter().map(Port::to_string)) {
            ports if ports.is_empty() => format!("`{}` takes no inputs", self.name),
            ports => format!("`{}` takes {}", self.name, ports.join(", ")),
        };
        let is_input = |name: &str| self.inputs.iter().any(|port| port.name == plain(name));
        if let Some((name, _)) = arrays.items.iter().find(|(name, _)| !is_input(name)) {
            bail!("there is no input `{name}`; {}", wanted());
        }
        let find = |port: &Port| match arrays.items.iter().find(|item| plain(&item.0) == port.name)
        {
            Some((_, array)) => Ok(array),
            None => bail!("there is no array `{}`; {}", port.name, wanted()),
        };
        self.inputs.iter().map(find).collect()
    }
}

impl Port {
    pub fn dtype(&self) -> Option<DType> {
        storage_of(self.ty)
    }

    /// Floats may have another width, and so may integers whose values fit.
    pub fn fit(&self, array: &Tensor) -> Result<Tensor> {
        let (from, name) = (array.dtype(), &self.name);
        let Some(to) = self.dtype() else {
            bail!("the input `{name}` is a {}, not an array", self.ty)
        };
        let families = [DType::is_float, DType::is_integer, DType::is_complex];
        let is_related = from == to || families.iter().any(|family| family(from) && family(to));
        if !is_related || !shapes_compatible(self.ty.shape(), Some(array.shape())) {
            bail!("`{name}` is {}, but the model takes {self}", spell(from, Some(array.shape())));
        }
        let cast = tfmill_kernels::eval_fast(&Prim::Cast(to), std::slice::from_ref(array));
        let cast = cast.map_err(crate::Error::new)?.remove(0);
        let is_changed = |&index: &usize| cast.float_at(index) != array.float_at(index);
        let checked = if from != to && to.is_integer() { array.len() } else { 0 };
        if let Some(number) = (0..checked).find(is_changed).and_then(|at| array.float_at(at)) {
            bail!("`{name}` holds {number}, but the model takes {self}");
        }
        Ok(cast)
    }
}

impl fmt::Display for Port {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.dtype() {
            Some(dtype) => write!(f, "`{}`: {}", self.name, spell(dtype, self.ty.shape())),
            None => write!(f, "`{}`: {}", self.name, self.ty),
        }
    }
}

pub(crate) fn dtype_name(dtype: DType) -> String {
    let bits = dtype.size() * 8;
    match dtype {
        DType::Bool => "bool".to_owned(),
        DType::String => "string".to_owned(),
        DType::BF16 => "bfloat16".to_owned(),
        _ if dtype.is_float() => format!("float{bits}"),
        _ if dtype.is_complex() => format!("complex{bits}"),
        _ if dtype.is_signed() => format!("int{bits}"),
        _ => format!("uint{bits}"),
    }
}

/// As in `float32[?, 8]`.
pub(crate) fn spell(dtype: DType, shape: Option<&[i64]>) -> String {
    let size = |&size: &i64| if size < 0 { "?".to_owned() } else { size.to_string() };
    let sizes = shape.map_or("...".to_owned(), |x| Vec::from_iter(x.iter().map(size)).join(", "));
    format!("{}[{sizes}]", dtype_name(dtype))
}
