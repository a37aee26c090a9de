//! Linear algebra on batches of matrices.

use tfmill_ir::{Attr, smallvec, sym};
use tfmill_semantics::{
    Dims, Facts, Invalid, PartialShape, Result, Shapes, UNKNOWN, dims, require,
};

use super::NOT_MINE;
use super::node::{Node, known};
use crate::tf;

pub fn shapes(node: &Node<'_>) -> Result<Shapes> {
    let shape: fn(&Node<'_>, Matrices<'_>) -> Result<Dims> = match node.op.kind() {
        tf::Diag => return node.each(node.shape(0).map(|shape| dims::join(&[shape, shape]))),
        tf::DiagPart => return node.each(diagonal(node.shape(0))?),
        tf::MatrixDiag | tf::MatrixDiagV2 | tf::MatrixDiagV3 => {
            return node.each(from_diagonal(node));
        }
        tf::Qr => return factors(node),
        tf::_FusedMatMul => return node.each(Some(product(node)?)),
        tf::Cholesky | tf::MatrixInverse => |_, x| Ok(x.resized(x.side()?, x.side()?)),
        tf::MatrixDeterminant | tf::LogMatrixDeterminant => |_, x| Ok(Dims::from_slice(x.batch)),
        tf::MatrixDiagPart | tf::MatrixDiagPartV2 | tf::MatrixDiagPartV3 => band,
        tf::MatrixSolve | tf::MatrixTriangularSolve => solution,
        _ => return Err(NOT_MINE),
    };
    node.each(node.shape(0).map(|x| shape(node, Matrices::of(x)?)).transpose()?)
}

#[derive(Clone, Copy)]
struct Matrices<'a> {
    batch: &'a [i64],
    rows: i64,
    columns: i64,
}

impl<'a> Matrices<'a> {
    fn of(shape: &'a [i64]) -> Result<Self> {
        match *shape {
            [ref batch @ .., rows, columns] => Ok(Self { batch, rows, columns }),
            _ => Err(Invalid("a matrix has fewer than two axes")),
        }
    }

    /// The size of matrices that must be square.
    fn side(self) -> Result<i64> {
        dims::merge_size(self.rows, self.columns)
    }

    fn resized(self, rows: i64, columns: i64) -> Dims {
        dims::join(&[self.batch, &[rows, columns]])
    }
}

/// The product of the first two operands, which are plain matrices.
pub fn product(node: &Node<'_>) -> Result<Dims> {
    let (lhs, rhs) = (node.facts().ranked(0, 2)?, node.facts().ranked(1, 2)?);
    let rows = usize::from(node.attr(sym!("transpose_a"), Attr::as_bool)?);
    let columns = usize::from(!node.attr(sym!("transpose_b"), Attr::as_bool)?);
    dims::merge_size(lhs[1 - rows], rhs[1 - columns])?;
    Ok(smallvec![lhs[rows], rhs[columns]])
}

/// The product of two batches that are not broadcast.
pub fn batch_product(node: &Node<'_>, adjoints: [bool; 2]) -> Result<PartialShape> {
    let Some(rank) = node.shape(0).or(node.shape(1)).map(<[i64]>::len) else { return Ok(None) };
    let (lhs, rhs) = (node.facts().ranked(0, rank)?, node.facts().ranked(1, rank)?);
    let (lhs, rhs) = (Matrices::of(&lhs)?, Matrices::of(&rhs)?);
    let rows = if adjoints[0] { lhs.columns } else { lhs.rows };
    let columns = if adjoints[1] { rhs.rows } else { rhs.columns };
    Ok(Some(dims::join(&[&dims::merge_sizes(lhs.batch, rhs.batch)?, &[rows, columns]])))
}

fn solution(node: &Node<'_>, matrix: Matrices<'_>) -> Result<Dims> {
    let sides = Matrices::of(node.shape(1).ok_or(Invalid("the right-hand side has no rank"))?)?;
    let batch = match node.op.kind() {
        tf::MatrixSolve => dims::merge_sizes(matrix.batch, sides.batch)?,
        _ => dims::broadcast_sizes(matrix.batch, sides.batch)?,
    };
    Ok(dims::join(&[&batch, &[dims::merge_size(matrix.side()?, sides.rows)?, sides.columns]]))
}

fn factors(node: &Node<'_>) -> Result<Shapes> {
    let Some(x) = node.shape(0).map(Matrices::of).transpose()? else { return node.each(None) };
    let is_full = node.attr(sym!("full_matrices"), Attr::as_bool)?;
    let inner = if is_full { x.rows } else { x.rows.min(x.columns) };
    Ok(smallvec![Some(x.resized(x.rows, inner)), Some(x.resized(inner, x.columns))])
}

fn diagonal(shape: Option<&[i64]>) -> Result<PartialShape> {
    let halves = shape.map(|shape| shape.split_at(shape.len() / 2));
    halves.map(|(first, second)| dims::merge_sizes(first, second)).transpose()
}

/// The lowest and highest diagonal that the op works on.
fn diagonals(node: &Node<'_>) -> Option<(i64, i64)> {
    let given = if node.count() == 1 { smallvec![0] } else { node.facts().ints(1)? };
    let (low, high) = (i32::try_from(*given.first()?).ok()?, i32::try_from(*given.last()?).ok()?);
    (low <= high).then_some((low.into(), high.into()))
}

fn band(node: &Node<'_>, x: Matrices<'_>) -> Result<Dims> {
    let (low, high) = diagonals(node).ok_or(Invalid("the diagonals are unknown"))?;
    let is_static = x.rows != UNKNOWN && x.columns != UNKNOWN;
    let longest = (x.rows + high.min(0)).min(x.columns - low.max(0));
    require(!is_static || longest >= 0, "a diagonal is out of range")?;
    let count: &[i64] = if low == high { &[] } else { &[high - low + 1] };
    Ok(dims::join(&[x.batch, count, &[if is_static { longest } else { UNKNOWN }]]))
}

fn from_diagonal(node: &Node<'_>) -> PartialShape {
    let (low, high) = diagonals(node)?;
    let (&length, outer) = node.shape(0)?.split_last()?;
    let batch = if low == high { outer } else { outer.split_last()?.1 };
    let stated =
        |operand| if node.count() == 1 { Some(UNKNOWN) } else { node.facts().int(operand) };
    let least_rows = dims::add(length, -high.min(0)).ok()?;
    let least_columns = dims::add(length, low.max(0)).ok()?;
    let matrix = match (stated(2), stated(3)) {
        (Some(UNKNOWN), Some(UNKNOWN)) => [least_rows.max(least_columns); 2],
        (Some(UNKNOWN), Some(columns @ 0..)) => [least_rows, columns],
        (Some(rows @ 0..), Some(UNKNOWN)) => [rows, least_columns],
        (Some(rows @ 0..), Some(columns @ 0..)) => [rows, columns],
        _ => [UNKNOWN; 2],
    };
    known(&dims::join(&[batch, &matrix]))
}
