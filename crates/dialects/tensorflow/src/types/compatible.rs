//! When two static types may describe the same run-time tensor.

use tfmill_ir::{DYNAMIC, SmallVec, Type, shapes_compatible};

use super::{definition, drop_ref, subtypes, with_subtypes};

pub type Shape = SmallVec<[i64; 6]>;

/// Whether one value could have both types. References count as their values.
#[inline]
pub fn cast_compatible(a: Type, b: Type) -> bool {
    a == b
        || (a.is_tensor()
            && b.is_tensor()
            && shapes_compatible(a.shape(), b.shape())
            && elements_compatible(a, b))
}

/// Whether the lists are as long as each other, and [`cast_compatible`] in pairs.
pub fn all_cast_compatible(
    a: impl IntoIterator<Item = Type>,
    b: impl IntoIterator<Item = Type>,
) -> bool {
    let mut b = b.into_iter();
    a.into_iter().all(|a| b.next().is_some_and(|b| cast_compatible(a, b))) && b.next().is_none()
}

/// Whether the element types agree, but for references and missing or looser subtypes.
#[inline]
pub fn elements_compatible(a: Type, b: Type) -> bool {
    let (a, b) = (a.element(), b.element());
    a == b || merge_elements(drop_ref(a), drop_ref(b)).is_some()
}

/// The most precise type that both describe, if they are compatible. With `ignore_ref_in_a`, a
/// reference in `a` counts as its value.
pub fn merge(a: Type, b: Type, ignore_ref_in_a: bool) -> Option<Type> {
    if a == b {
        return Some(a);
    }
    if !a.is_tensor() || !b.is_tensor() {
        return None;
    }
    let element = match (a.element(), b.element()) {
        (a, b) if a == b => a,
        (a, b) if ignore_ref_in_a => merge_elements(drop_ref(a), b)?,
        (a, b) => merge_elements(a, b)?,
    };
    match (a.shape(), b.shape()) {
        (Some(a), Some(b)) => Some(Type::tensor(&merge_shapes(a, b)?, element)),
        (a, b) => Some(Type::shaped(a.or(b), element)),
    }
}

fn merge_elements(a: Type, b: Type) -> Option<Type> {
    if a == b {
        return Some(a);
    }
    if definition(a)? != definition(b)? {
        return None;
    }
    let (of_a, of_b) = (subtypes(a), subtypes(b));
    // What a variant holds may change as the program runs, so its subtypes are only hints.
    if super::is_variant(a) || of_b.is_empty() {
        return Some(a);
    }
    if of_a.is_empty() {
        return Some(b);
    }
    if of_a.len() != of_b.len() {
        return None;
    }
    let merged = of_a.iter().zip(&of_b).map(|(&a, &b)| merge(a, b, false));
    Some(with_subtypes(a, &merged.collect::<Option<SmallVec<[Type; 2]>>>()?))
}

/// Each size that either shape knows; `None` if they disagree.
pub fn merge_shapes(a: &[i64], b: &[i64]) -> Option<Shape> {
    let known = a.iter().zip(b).map(|(&a, &b)| if a == DYNAMIC { b } else { a });
    shapes_compatible(Some(a), Some(b)).then(|| known.collect())
}

/// The shape that `a` and `b` broadcast to; `None` if they cannot.
pub fn broadcast_shapes(a: &[i64], b: &[i64]) -> Option<Shape> {
    let (long, short) = if a.len() >= b.len() { (a, b) } else { (b, a) };
    let mut shape = Shape::from_slice(long);
    for (size, &other) in shape.iter_mut().rev().zip(short.iter().rev()) {
        *size = match (*size, other) {
            (a, b) if a == b => a,
            (1, size) | (size, 1) => size,
            (DYNAMIC, size) | (size, DYNAMIC) => {
                if size > 1 {
                    size
                } else {
                    DYNAMIC
                }
            }
            _ => return None,
        };
    }
    Some(shape)
}

/// A tensor of `element` with the broadcast shape, unranked if either type is.
pub fn broadcast_type(a: Type, b: Type, element: Type) -> Option<Type> {
    match (a.shape(), b.shape()) {
        (Some(a), Some(b)) => Some(Type::tensor(&broadcast_shapes(a, b)?, element)),
        _ => Some(Type::unranked(element)),
    }
}
