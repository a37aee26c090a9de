//! Ops on strings.

use regex_lite::Regex;
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, DType, Name, Op, Tensor, sym};
use tfmill_semantics::{BinaryOp, Tensors};

use super::{result_dtype, several};
use crate::fault::check;
use crate::math::{Math, count, strings};
use crate::{Fault, Result};

pub fn compute(op: Op, x: &[Tensor]) -> Result<Option<Tensors>> {
    let each =
        |change: &dyn Fn(&[u8]) -> Vec<u8>| strings(x[0].shape(), x[0].elements().map(change));
    let numbers = |dtype, measure: &dyn Fn(&[u8]) -> i64| {
        Tensor::from_ints(dtype, x[0].shape(), x[0].elements().map(measure))
    };
    let is_unicode = || text(op, sym!("encoding")) == b"utf-8";
    let result = match op.kind() {
        tf::StringLower if is_unicode() => each(&|x| decoded(x).to_lowercase().into())?,
        tf::StringUpper if is_unicode() => each(&|x| decoded(x).to_uppercase().into())?,
        tf::StringLower => each(&<[u8]>::to_ascii_lowercase)?,
        tf::StringUpper => each(&<[u8]>::to_ascii_uppercase)?,
        tf::StringStrip => each(&|x| x.trim_ascii().to_vec())?,
        tf::StringLength if text(op, sym!("unit")) == b"UTF8_CHAR" => {
            numbers(DType::I32, &|x| decoded(x).chars().count() as i64)
        }
        tf::StringLength => numbers(DType::I32, &|x| x.len() as i64),
        tf::StringToHashBucketFast => {
            let buckets = op.int_attr(sym!("num_buckets")).unwrap_or(1).max(1) as u64;
            numbers(DType::I64, &|x| (farmhash::fingerprint64(x) % buckets) as i64)
        }
        tf::StringToNumber => to_numbers(&x[0], result_dtype(op, 0)?)?,
        tf::AsString if x[0].dtype().is_integer() && op.int_attr(sym!("width")) <= Some(0) => {
            strings(x[0].shape(), x[0].ints()?.iter().map(i64::to_string))?
        }
        tf::StringJoin => {
            let separator = strings(&[], [text(op, sym!("separator"))])?;
            let join = |sum: Tensor, next| sum.plus(&separator)?.with(BinaryOp::Add, next);
            x[1..].iter().try_fold(x[0].clone(), join)?
        }
        tf::StaticRegexReplace => {
            let pattern = Regex::new(&decoded(text(op, sym!("pattern"))));
            let rewrite = decoded(text(op, sym!("rewrite")));
            let pattern = pattern.ok().filter(|_| !rewrite.contains('\\'));
            let pattern = pattern.ok_or_else(|| Fault::unsupported("this regular expression"))?;
            let limit = usize::from(op.bool_attr(sym!("replace_global")) == Some(false));
            let rewrite = regex_lite::NoExpand(&rewrite);
            each(&|x| pattern.replacen(&decoded(x), limit, rewrite.clone()).as_bytes().to_vec())?
        }
        tf::StringSplit | tf::StringSplitV2 => return split(op, &x[0], &x[1]),
        tf::StringNGrams => return ngrams(op, &x[0], &x[1]),
        _ => return Ok(None),
    };
    several([result])
}

fn text(op: Op, name: Name) -> &'static [u8] {
    op.attr(name).and_then(Attr::as_bytes).unwrap_or_default()
}

fn decoded(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    String::from_utf8_lossy(bytes)
}

pub fn to_numbers(x: &Tensor, dtype: DType) -> Result<Tensor> {
    fn parsed<T: std::str::FromStr>(x: &Tensor) -> Result<Vec<T>> {
        let parse = |text| {
            let text = decoded(text);
            text.trim().parse().map_err(|_| Fault::new(format!("{text:?} is not a number")))
        };
        x.elements().map(parse).collect()
    }
    match dtype.is_float() {
        true => Tensor::from_vec(x.shape(), parsed::<f64>(x)?).cast(dtype),
        false => Tensor::from_vec(x.shape(), parsed::<i64>(x)?).cast(dtype),
    }
}

/// The pieces of each string, as a sparse matrix.
fn split(op: Op, x: &Tensor, separator: &Tensor) -> Result<Option<Tensors>> {
    let separator = separator.elements().next().ok_or("there is no separator")?;
    let (mut indices, mut pieces, mut widest) = (Vec::new(), Vec::new(), 0);
    for (row, line) in (0..).zip(x.elements()) {
        let found = match op.is(tf::StringSplit) {
            true => split_at_any(line, separator, op.bool_attr(sym!("skip_empty")) != Some(false)),
            false => split_at(line, separator, op.int_attr(sym!("maxsplit")).unwrap_or(-1)),
        };
        indices.extend((0..found.len() as i64).flat_map(|column| [row, column]));
        widest = widest.max(found.len() as i64);
        pieces.extend(found.into_iter().map(<[u8]>::to_vec));
    }
    let total = pieces.len() as i64;
    let shape = Tensor::vector(&[x.len() as i64, widest]);
    several([Tensor::from_vec(&[total, 2], indices), strings(&[total], pieces)?, shape])
}

/// Without separators, each byte is a piece.
fn split_at_any<'a>(line: &'a [u8], separators: &[u8], skips_empty: bool) -> Vec<&'a [u8]> {
    if separators.is_empty() || line.is_empty() {
        return line.chunks(1).collect();
    }
    let pieces = line.split(|byte| separators.contains(byte));
    pieces.filter(|piece| !(skips_empty && piece.is_empty())).collect()
}

/// Without a separator, any run of white space is one.
fn split_at<'a>(mut line: &'a [u8], separator: &[u8], max_cuts: i64) -> Vec<&'a [u8]> {
    let mut pieces = Vec::new();
    loop {
        let cut = match separator.is_empty() {
            true => {
                line = line.trim_ascii_start();
                line.iter().position(u8::is_ascii_whitespace)
            }
            false => line.windows(separator.len()).position(|window| window == separator),
        };
        let Some(cut) = cut.filter(|_| max_cuts <= 0 || (pieces.len() as i64) < max_cuts) else {
            pieces.extend(Some(line).filter(|rest| !(rest.is_empty() && separator.is_empty())));
            return pieces;
        };
        pieces.push(&line[..cut]);
        line = &line[cut + separator.len()..];
    }
}

fn ngrams(op: Op, words: &Tensor, splits: &Tensor) -> Result<Option<Tensors>> {
    let words: Vec<&[u8]> = words.elements().collect();
    let pad_width = op.int_attr(sym!("pad_width")).unwrap_or(0);
    let padded = |row: &[&'_ [u8]], margin: usize| -> Vec<Vec<u8>> {
        let pad = |name| std::iter::repeat_n(text(op, name), margin);
        let all = pad(sym!("left_pad")).chain(row.iter().copied()).chain(pad(sym!("right_pad")));
        all.map(<[u8]>::to_vec).collect()
    };
    let join = |gram: &[Vec<u8>]| gram.join(text(op, sym!("separator")));
    let (mut grams, mut ends) = (Vec::new(), vec![0]);
    for bounds in splits.ints()?.windows(2) {
        let row = words.get(count(bounds[0])?..count(bounds[1])?).ok_or("a row is out of range")?;
        let before = grams.len();
        for width in op.ints_attr(sym!("ngram_widths")).unwrap_or_default() {
            check!(width > 0, "an n-gram has no words");
            let margin = if pad_width < 0 { width - 1 } else { pad_width.min(width - 1) };
            grams.extend(padded(row, count(margin)?).windows(count(width)?).map(join));
        }
        if grams.len() == before && !row.is_empty() && op.flag(sym!("preserve_short_sequences")) {
            grams.push(join(&padded(row, count(pad_width)?)));
        }
        ends.push(grams.len() as i64);
    }
    several([strings(&[grams.len() as i64], grams)?, Tensor::vector(&ends).cast(splits.dtype())?])
}
