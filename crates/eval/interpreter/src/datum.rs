//! What a value holds while a model runs.

use std::cell::OnceCell;
use std::rc::Rc;

use smallvec::SmallVec;
use tfmill_ir::Tensor;

use crate::shared::list::List;
use crate::{Origin, Result};

#[derive(Clone)]
pub struct Datum {
    pub content: Content,
    pub origin: Origin,
}

#[derive(Clone)]
pub enum Content {
    /// A quantized tensor holds its integers. An operand that is left out is an empty tensor.
    Tensor(Tensor),
    List(Rc<List>),
    Optional(Option<Rc<[Datum]>>),
    Tuple(Rc<[Datum]>),
    /// The number of a resource in the [`crate::State`].
    Handle(usize),
    Future(Future),
    /// The end of a future through which it is set.
    Promise(Future),
}

pub type Future = Rc<OnceCell<Datum>>;

pub type Data = Vec<Datum>;

impl Datum {
    /// What a future holds that only tells that something has happened.
    pub fn signal() -> Self {
        Content::Optional(None).into()
    }

    pub fn tensor(&self) -> Result<&Tensor> {
        match &self.content {
            Content::Tensor(tensor) => Ok(tensor),
            _ => Err("a list or a handle stands where a tensor must".into()),
        }
    }

    pub fn list(&self) -> Result<&List> {
        match &self.content {
            Content::List(list) => Ok(list),
            _ => Err("an operand is not a list".into()),
        }
    }

    /// Copies the list only if something else still holds it.
    pub fn into_list(self) -> Result<List> {
        match self.content {
            Content::List(list) => Ok(Rc::unwrap_or_clone(list)),
            _ => Err("an operand is not a list".into()),
        }
    }
}

impl From<Content> for Datum {
    fn from(content: Content) -> Self {
        Self { content, origin: Origin::Fresh }
    }
}

impl From<Tensor> for Datum {
    fn from(tensor: Tensor) -> Self {
        Content::Tensor(tensor).into()
    }
}

impl From<List> for Datum {
    fn from(list: List) -> Self {
        Content::List(Rc::new(list)).into()
    }
}

pub fn one(result: impl Into<Datum>) -> Result<Data> {
    Ok(vec![result.into()])
}

pub fn all(results: impl IntoIterator<Item = Tensor>) -> Result<Data> {
    Ok(results.into_iter().map(Datum::from).collect())
}

pub fn tensors(data: &[Datum]) -> Result<SmallVec<[Tensor; 4]>> {
    data.iter().map(|datum| datum.tensor().cloned()).collect()
}
