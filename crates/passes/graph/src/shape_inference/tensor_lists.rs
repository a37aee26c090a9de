//! Finds the element shape of a tensor list from everything that is written to it.

use tfmill_dialect_tensorflow::{tf, types};
use tfmill_ir::{Editor, HashSet, Op, Point, Type, Value};

use super::retype;

/// If `op` makes a list, and all that the list ever holds has one static type, says so in its type.
pub fn refine_new_list(ed: &mut Editor, op: Op) {
    let (shape_operand, initial) = match op.kind() {
        tf::EmptyTensorList | tf::TensorListReserve => (0, None),
        tf::TensorListFromTensor => match row_type(op.operand(0).ty()) {
            Some(row) => (1, Some(row)),
            None => return,
        },
        _ => return,
    };
    let Some(usage) = Usage::of(op.result(0), initial) else { return };
    // These must go on giving the shape that the list was made with, however precise its type.
    let stated = op.operand(shape_operand);
    for query in usage.shape_queries.into_iter().filter(|query| !query.is_unused()) {
        let ty = stated.ty().with_element(query.ty().element());
        let answer = match ty == stated.ty() {
            true => stated,
            false => retype::cast(ed, Point::Before(query), query.loc(), stated, ty),
        };
        ed.replace_all_uses(query.result(0), answer);
    }
    if let Some(element) = usage.element {
        retype::set_type(ed, op.result(0), Type::tensor(&[], types::variant(&[element])));
    }
}

/// The static type of one slice along the first axis.
fn row_type(ty: Type) -> Option<Type> {
    let row = ty.with_shape(ty.shape()?.get(1..)?);
    row.static_shape().map(|_| row)
}

struct Usage {
    element: Option<Type>,
    shape_queries: Vec<Op>,
}

impl Usage {
    /// Follows every copy of `list`. `None` if one escapes, or the writes differ in type.
    fn of(list: Value, element: Option<Type>) -> Option<Self> {
        let mut usage = Self { element, shape_queries: Vec::new() };
        let (mut pending, mut seen) = (vec![list], HashSet::default());
        while let Some(copy) = pending.pop() {
            if !seen.insert(copy) {
                continue;
            }
            for operand in copy.uses() {
                usage.visit(operand.user(), operand.index(), &mut pending)?;
            }
        }
        Some(usage)
    }

    fn visit(&mut self, user: Op, index: usize, copies: &mut Vec<Value>) -> Option<()> {
        match user.kind() {
            tf::Identity | tf::IdentityN | tf::StopGradient => copies.push(user.result(index)),
            tf::WhileRegion => {
                copies.extend(user.regions().filter_map(|region| region.arguments().get(index)));
                copies.push(user.results().get(index)?);
            }
            tf::Yield => {
                let parent = user.parent()?;
                // The condition of a loop yields its verdict first.
                let is_condition = parent.is(tf::WhileRegion) && parent.region(0).contains(user);
                copies.push(parent.results().get(index.checked_sub(is_condition.into())?)?);
                if parent.is(tf::WhileRegion) {
                    let position = index - usize::from(is_condition);
                    copies.extend(parent.regions().filter_map(|r| r.arguments().get(position)));
                }
            }
            _ if index != 0 => return None,
            tf::TensorListPushBack => self.write(user, user.operand(1).ty(), copies)?,
            tf::TensorListSetItem => self.write(user, user.operand(2).ty(), copies)?,
            tf::TensorListScatterIntoExistingList => {
                self.write(user, row_type(user.operand(1).ty())?, copies)?;
            }
            tf::TensorListPopBack | tf::TensorListResize => copies.push(user.result(0)),
            tf::TensorListElementShape => self.shape_queries.push(user),
            tf::TensorListConcatV2
            | tf::TensorListGather
            | tf::TensorListGetItem
            | tf::TensorListLength
            | tf::TensorListStack => {}
            _ => return None,
        }
        Some(())
    }

    fn write(&mut self, user: Op, item: Type, copies: &mut Vec<Value>) -> Option<()> {
        copies.push(user.result(0));
        item.static_shape()?;
        (*self.element.get_or_insert(item) == item).then_some(())
    }
}
