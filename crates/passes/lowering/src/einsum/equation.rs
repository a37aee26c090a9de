//! Einsum equations, with each ellipsis spelled out.

/// A letter, or the place of an axis in the ellipsis, counted from its end.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Label {
    Letter(char),
    Ellipsis(usize),
}

pub(super) struct Equation {
    pub inputs: Vec<Vec<Label>>,
    pub output: Vec<Label>,
}

impl Equation {
    /// `None` if it is malformed, does not fit the ranks, or repeats a label within a term.
    pub fn parse(text: &str, ranks: &[usize]) -> Option<Self> {
        let (inputs, output) = text.split_once("->")?;
        let terms: Vec<&str> = inputs.split(',').collect();
        (terms.len() == ranks.len()).then_some(())?;
        let hidden = |(term, &rank): (&&str, &usize)| {
            rank.checked_sub(term.chars().filter(char::is_ascii_alphabetic).count())
        };
        let hidden: Vec<usize> = terms.iter().zip(ranks).map(hidden).collect::<Option<_>>()?;
        let inputs: Vec<_> = terms
            .iter()
            .zip(&hidden)
            .map(|(term, &hidden)| labels(term, hidden))
            .collect::<Option<_>>()?;
        let output = labels(output, hidden.iter().copied().max()?)?;
        let fits = inputs.iter().map(Vec::len).eq(ranks.iter().copied());
        (fits && output.iter().all(|label| inputs.iter().any(|input| input.contains(label))))
            .then_some(Self { inputs, output })
    }
}

fn labels(term: &str, hidden: usize) -> Option<Vec<Label>> {
    let letters = |text: &str| {
        text.chars()
            .map(|c| c.is_ascii_alphabetic().then_some(Label::Letter(c)))
            .collect::<Option<Vec<_>>>()
    };
    let labels = match term.trim().split_once("...") {
        Some((before, after)) => {
            [letters(before)?, (0..hidden).rev().map(Label::Ellipsis).collect(), letters(after)?]
                .concat()
        }
        None => letters(term.trim())?,
    };
    (0..labels.len()).all(|index| !labels[..index].contains(&labels[index])).then_some(labels)
}

/// Where each of `wanted` is in `labels`.
pub(super) fn positions(labels: &[Label], wanted: &[Label]) -> Vec<i64> {
    wanted
        .iter()
        .filter_map(|label| labels.iter().position(|other| other == label))
        .map(|at| at as i64)
        .collect()
}
