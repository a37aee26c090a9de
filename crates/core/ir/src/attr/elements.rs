//! Dense constants: the link between attributes and tensors.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Mutex;

use rustc_hash::FxBuildHasher;

use crate::store::scope::{Scope, lock};
use crate::{Attr, AttrKind, Tensor, Type};

/// Tensors up to this size are copied and kept for good, like any other attribute.
const SMALL_BYTES: usize = 256;

/// The payload of a dense attribute.
#[derive(Debug)]
pub struct Elements {
    hash: u64,
    payload: Payload,
}

#[derive(Debug)]
enum Payload {
    Small(Tensor),
    /// Shared with its source, and `None` once its scope has released it.
    Large {
        scope: u32,
        tensor: Mutex<Option<Tensor>>,
    },
}

impl Elements {
    fn new(tensor: Tensor) -> Self {
        let hash = FxBuildHasher.hash_one(&tensor);
        let payload = if tensor.stored_len() <= SMALL_BYTES {
            Payload::Small(tensor)
        } else {
            Payload::Large { scope: Scope::current().id, tensor: Mutex::new(Some(tensor)) }
        };
        Self { hash, payload }
    }

    pub(super) fn kept(&self) -> &'static Self {
        let payload = match &self.payload {
            Payload::Small(tensor) => Payload::Small(tensor.detached()),
            Payload::Large { scope, .. } => {
                Payload::Large { scope: *scope, tensor: Mutex::new(self.tensor()) }
            }
        };
        let kept: &Self = Box::leak(Box::new(Self { hash: self.hash, payload }));
        if let Payload::Large { .. } = kept.payload {
            Scope::current().adopt(kept);
        }
        kept
    }

    pub(crate) fn release(&self) {
        if let Payload::Large { tensor, .. } = &self.payload {
            *lock(tensor) = None;
        }
    }

    fn tensor(&self) -> Option<Tensor> {
        match &self.payload {
            Payload::Small(tensor) => Some(tensor.clone()),
            Payload::Large { tensor, .. } => lock(tensor).clone(),
        }
    }
}

impl PartialEq for Elements {
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash
            && match (&self.payload, &other.payload) {
                (Payload::Small(a), Payload::Small(b)) => a == b,
                (Payload::Large { scope: a, .. }, Payload::Large { scope: b, .. }) => {
                    a == b && self.tensor() == other.tensor()
                }
                _ => false,
            }
    }
}

impl Eq for Elements {}

impl Hash for Elements {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.hash.hash(state);
    }
}

impl Attr {
    /// `dense<...> : ty`. The tensor must have the shape of `ty` and its [`Type::storage`].
    pub fn dense(ty: Type, tensor: Tensor) -> Self {
        debug_assert_eq!((ty.shape(), ty.storage()), (Some(tensor.shape()), Some(tensor.dtype())));
        Self::new(AttrKind::Dense { ty, elements: &Elements::new(tensor) })
    }

    /// A constant of the tensor's own type.
    ///
    /// # Panics
    /// On strings, whose type only a dialect knows.
    pub fn tensor(tensor: Tensor) -> Self {
        let element = Type::of_dtype(tensor.dtype()).expect("a numeric tensor");
        Self::dense(Type::tensor(tensor.shape(), element), tensor)
    }

    /// A constant of the statically shaped `ty` whose elements all equal `value`.
    /// `None` if `ty` is dynamic or not numeric.
    pub fn splat(ty: Type, value: f64) -> Option<Self> {
        let storage = ty.storage()?;
        let value = match ty.element().float_kind() {
            Some(kind) if !storage.is_float() => kind.encode(value) as f64,
            _ => value,
        };
        Some(Self::dense(ty, Tensor::filled(storage, ty.shape()?, value)?))
    }

    /// A constant of integers, converted to the numeric type `element`.
    pub fn dense_ints(element: Type, shape: &[i64], values: &[i64]) -> Self {
        let storage = element.storage().expect("a numeric element type");
        let tensor = Tensor::from_ints(storage, shape, values.iter().copied());
        Self::dense(Type::tensor(shape, element), tensor)
    }

    /// The elements of a dense constant. This shares them; nothing is copied.
    pub fn as_tensor(self) -> Option<Tensor> {
        self.elements()?.tensor()
    }

    pub(crate) fn elements(self) -> Option<&'static Elements> {
        match self.kind() {
            AttrKind::Dense { elements, .. } => Some(elements),
            _ => None,
        }
    }
}
