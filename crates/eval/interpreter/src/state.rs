//! What lasts from one call to the next.

use std::rc::Rc;

use tfmill_ir::{HashMap, HashSet, Op, Tensor, Value, sym};

use crate::datum::{Content, Datum};
use crate::shared::list::List;
use crate::shared::random::Dice;
use crate::shared::table::Table;
use crate::{Fault, Origin, Result};

#[derive(Clone, Default)]
pub struct State {
    resources: Vec<Resource>,
    numbers: HashMap<ResourceName, usize>,
    changed: HashSet<usize>,
    /// The operands that recurrent ops change in place.
    pub cells: HashMap<Value, Tensor>,
    /// The functions that run only once, and have.
    pub initializers: HashSet<Op>,
    /// What `tf_mlrt.set_resource` has stored.
    pub slots: HashMap<i64, Datum>,
    pub dice: Dice,
}

#[derive(Clone)]
pub enum Resource {
    Variable(Option<Datum>),
    Table(Rc<Table>),
    Array(List),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum ResourceName {
    /// A kind of resource, a container and a name.
    Shared(&'static str, &'static str, String),
    OwnedBy(Op),
}

impl State {
    /// The handle of a resource, which is made on first use.
    pub fn handle(&mut self, name: ResourceName, make: impl FnOnce() -> Resource) -> Datum {
        let next = self.resources.len();
        let number = *self.numbers.entry(name).or_insert(next);
        if number == next {
            self.resources.push(make());
        }
        Content::Handle(number).into()
    }

    pub fn add(&mut self, resource: Resource) -> Datum {
        self.resources.push(resource);
        Content::Handle(self.resources.len() - 1).into()
    }

    pub fn read(&self, handle: &Datum) -> Result<&Datum> {
        match &self.resources[number(handle)?] {
            Resource::Variable(Some(datum)) => Ok(datum),
            _ => Err("the variable has no value".into()),
        }
    }

    pub fn write(&mut self, handle: &Datum, datum: Datum) -> Result<()> {
        self.changed.insert(number(handle)?);
        self.resources[number(handle)?] = Resource::Variable(Some(datum));
        Ok(())
    }

    pub fn table(&self, handle: &Datum) -> Result<&Table> {
        match &self.resources[number(handle)?] {
            Resource::Table(table) => Ok(table),
            _ => Err("the handle is not that of a table".into()),
        }
    }

    pub fn table_mut(&mut self, handle: &Datum) -> Result<&mut Table> {
        self.changed.insert(number(handle)?);
        match &mut self.resources[number(handle)?] {
            Resource::Table(table) => Ok(Rc::make_mut(table)),
            _ => Err("the handle is not that of a table".into()),
        }
    }

    pub fn array(&mut self, handle: &Datum) -> Result<&mut List> {
        match &mut self.resources[number(handle)?] {
            Resource::Array(list) => Ok(list),
            _ => Err("the handle is not that of a tensor array".into()),
        }
    }

    pub fn tables(&self) -> impl Iterator<Item = &Table> {
        self.resources.iter().filter_map(|resource| match resource {
            Resource::Table(table) => Some(&**table),
            _ => None,
        })
    }

    /// Tensor arrays last for one call, and so do the numbers of steps.
    pub fn start_call(&mut self) {
        for (number, resource) in self.resources.iter_mut().enumerate() {
            let has_changed = self.changed.contains(&number);
            match resource {
                Resource::Variable(Some(datum)) => {
                    datum.origin = if has_changed { Origin::State } else { Origin::Fresh };
                }
                Resource::Array(list) => list.items = Vec::new(),
                _ => {}
            }
        }
    }

    pub fn has_changed(&self) -> bool {
        !(self.changed.is_empty() && self.cells.is_empty())
    }

    pub fn forget_changes(&mut self) {
        self.changed.clear();
    }
}

fn number(handle: &Datum) -> Result<usize> {
    match handle.content {
        Content::Handle(number) => Ok(number),
        _ => Err(Fault::new("an operand is not a handle")),
    }
}

impl ResourceName {
    /// From the attributes of an op that makes a handle. Without a name, the op owns its resource.
    pub fn of(op: Op) -> Self {
        let text = |name| op.str_attr(name).unwrap_or_default();
        let kind = if op.name().contains("Table") { "table" } else { "variable" };
        let node = op.loc().layer_name().filter(|_| op.flag(sym!("use_node_name_sharing")));
        match (text(sym!("shared_name")), node) {
            ("", None) => Self::OwnedBy(op),
            ("", Some(node)) => Self::Shared(kind, text(sym!("container")), node.to_string()),
            (name, _) => Self::Shared(kind, text(sym!("container")), name.to_owned()),
        }
    }
}
