//! The text of pipelines: `inline, func.func(canonicalize{top-down=false}, cse)`.

use super::{Pipeline, PipelineError, nearest};
use crate::Pass;

const MAX_DEPTH: usize = 64;

impl Pipeline {
    /// Adds the passes in `text`.
    pub fn append_text(&mut self, text: &str) -> Result<(), PipelineError> {
        self.append_nested(text, 0)
    }

    /// Adds the passes in `builtin.module(...)`, whose anchor must be this pipeline's.
    pub fn append_anchored(&mut self, text: &str) -> Result<(), PipelineError> {
        match text.trim().strip_suffix(')').and_then(|text| text.split_once('(')) {
            Some((anchor, inner)) if [&self.anchor, "any"].contains(&anchor.trim()) => self.append_text(inner),
            Some((anchor, _)) => Err(PipelineError(format!("can't run '{anchor}' pass manager on '{}' op", self.anchor))),
            None => Err(PipelineError(
                "expected pass pipeline to be wrapped with the anchor operation type, e.g. 'builtin.module(...)'".into(),
            )),
        }
    }

    fn append_nested(&mut self, text: &str, depth: usize) -> Result<(), PipelineError> {
        if depth > MAX_DEPTH {
            return Err(PipelineError(format!("the pipeline nests more than {MAX_DEPTH} deep")));
        }
        for element in split(text, |c| c == ',')? {
            let (name, rest) = element.split_at(element.find(['(', '{']).unwrap_or(element.len()));
            match (rest.strip_prefix('(').and_then(|r| r.strip_suffix(')')), name.trim()) {
                (Some(inner), anchor) => self.nested(anchor).append_nested(inner, depth + 1)?,
                (None, name) => self.append(name, unwrap(rest))?,
            }
        }
        Ok(())
    }
}

/// Reads `a=1 flag b={x y}`.
pub(super) fn options(
    pass: &'static Pass,
    text: &str,
) -> Result<Vec<(&'static str, String)>, PipelineError> {
    let read = |item: &str| {
        let (name, value) = item.split_once('=').unwrap_or((item, ""));
        let known = pass.options.iter().map(|option| option.name);
        let name = known.clone().find(|&known| known == name).ok_or_else(|| {
            let hint = nearest(name, known)
                .map(|near| format!("; did you mean '{near}'?"))
                .unwrap_or_default();
            PipelineError(format!("{} has no such option {name}{hint}", pass.name))
        })?;
        Ok((name, unwrap(value).to_owned()))
    };
    split(text, char::is_whitespace)?.into_iter().map(read).collect()
}

/// Takes off one pair of braces or quotes.
fn unwrap(text: &str) -> &str {
    let pairs = [('{', '}'), ('"', '"'), ('\'', '\'')];
    pairs
        .into_iter()
        .find_map(|(open, close)| text.strip_prefix(open)?.strip_suffix(close))
        .unwrap_or(text)
}

/// The non-empty parts between separators that are outside brackets and quotes.
fn split(text: &str, is_separator: fn(char) -> bool) -> Result<Vec<&str>, PipelineError> {
    let (mut depth, mut quote) = (0i32, None);
    let parts = text.split(|c| {
        match (c, quote) {
            (_, Some(open)) => quote = quote.filter(|_| c != open),
            ('"' | '\'', _) => quote = Some(c),
            ('(' | '{', _) => depth += 1,
            (')' | '}', _) => depth -= 1,
            _ => return depth == 0 && is_separator(c),
        }
        false
    });
    let parts = parts.map(str::trim).filter(|part| !part.is_empty()).collect();
    if depth == 0 {
        Ok(parts)
    } else {
        Err(PipelineError(format!("unbalanced brackets in the pipeline '{text}'")))
    }
}
