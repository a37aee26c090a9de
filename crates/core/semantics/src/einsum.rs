//! Einstein summation: its equations, and the size of each label.

use smallvec::SmallVec;

use crate::{Dims, Invalid, Result, UNKNOWN, dims, require};

/// Stands for `...` in a term.
const ELLIPSIS: u8 = b'.';

type Term = SmallVec<[u8; 8]>;

/// An equation with an explicit result, such as `...ij,jk->...ik`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Equation {
    operands: SmallVec<[Term; 2]>,
    result: Term,
}

/// An index into [`Labelled::sizes`].
pub type Label = usize;

/// An equation applied to shapes: each axis has a label, those under an ellipsis included.
pub struct Labelled {
    pub sizes: Dims,
    pub operands: Vec<Vec<Label>>,
    pub result: Vec<Label>,
}

impl Equation {
    pub fn parse(text: &str) -> Result<Self> {
        let (operands, result) = text.split_once("->").ok_or(Invalid("an equation lacks `->`"))?;
        let operands = operands.split(',').map(parse_term).collect::<Result<_>>()?;
        Ok(Self { operands, result: parse_term(result)? })
    }

    /// `None` if the rank of the result is unknown.
    pub fn label(&self, shapes: &[Option<&[i64]>]) -> Result<Option<Labelled>> {
        require(shapes.len() == self.operands.len(), "an equation has the wrong number of terms")?;
        let mut batch = Some(Dims::new());
        for (term, shape) in self.operands.iter().zip(shapes) {
            batch = dims::broadcast(batch.as_deref(), under_ellipsis(term, *shape)?)?;
        }
        let keeps_batch = self.result.contains(&ELLIPSIS);
        if keeps_batch && batch.is_none() {
            return Ok(None);
        }
        let mut sizes = batch.unwrap_or_default();
        let batch_rank = sizes.len();
        require(keeps_batch || batch_rank == 0, "the result of an equation lacks an ellipsis")?;

        let mut letters = Term::new();
        for &letter in self.operands.iter().flatten() {
            if letter != ELLIPSIS && !letters.contains(&letter) {
                letters.push(letter);
                sizes.push(UNKNOWN);
            }
        }
        let labels_of = |term: &Term, hidden: usize| {
            let mut labels = Vec::new();
            for letter in term {
                match letters.iter().position(|known| known == letter) {
                    Some(position) => labels.push(batch_rank + position),
                    None if *letter == ELLIPSIS => labels.extend(batch_rank - hidden..batch_rank),
                    None => return Err(Invalid("a label of the result is in no operand")),
                }
            }
            Ok(labels)
        };
        let mut operands = Vec::new();
        for (term, shape) in self.operands.iter().zip(shapes) {
            let hidden = under_ellipsis(term, *shape)?.map_or(0, <[i64]>::len);
            if hidden > batch_rank {
                return Ok(None);
            }
            let labels = labels_of(term, hidden)?;
            for (&label, &size) in labels.iter().zip(shape.unwrap_or_default()) {
                if label >= batch_rank {
                    sizes[label] = dims::merge_size(sizes[label], size)?;
                }
            }
            operands.push(labels);
        }
        let result = labels_of(&self.result, batch_rank)?;
        Ok(Some(Labelled { sizes, operands, result }))
    }
}

impl Labelled {
    pub fn result_shape(&self) -> Dims {
        self.result.iter().map(|&label| self.sizes[label]).collect()
    }
}

fn parse_term(text: &str) -> Result<Term> {
    let (before, after) = text.split_once("...").map_or((text, None), |(a, b)| (a, Some(b)));
    let mut letters = before.bytes().chain(after.unwrap_or_default().bytes());
    require(letters.all(|letter| letter.is_ascii_alphabetic()), "a label is not a letter")?;
    let tail = after.into_iter().flat_map(|after| std::iter::once(ELLIPSIS).chain(after.bytes()));
    Ok(before.bytes().chain(tail).collect())
}

/// The sizes that the ellipsis of `term` stands for; `None` if their number is unknown.
fn under_ellipsis<'a>(term: &Term, shape: Option<&'a [i64]>) -> Result<Option<&'a [i64]>> {
    let Some(start) = term.iter().position(|&letter| letter == ELLIPSIS) else {
        return dims::with_rank(shape, term.len()).map(|_| Some(&[][..]));
    };
    let Some(shape) = shape else { return Ok(None) };
    require(shape.len() + 1 >= term.len(), "an operand has fewer axes than labels")?;
    Ok(Some(&shape[start..][..shape.len() + 1 - term.len()]))
}
