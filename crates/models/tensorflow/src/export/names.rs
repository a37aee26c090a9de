//! Legal, distinct names for nodes.

use tfmill_ir::{HashMap, Op};

use super::Style;

#[derive(Default)]
pub(super) struct Names {
    style: Style,
    /// Each name in use, and the last number that was put after it.
    taken: HashMap<String, usize>,
}

impl Names {
    pub fn new(style: Style) -> Self {
        Self { style, taken: HashMap::default() }
    }

    /// `wanted` if that is legal and free; otherwise something like it.
    pub fn claim(&mut self, wanted: &str) -> String {
        self.claim_with(wanted, if self.style == Style::Faithful { "__" } else { "_" })
    }

    /// Upstream numbers its arguments and results without a separator.
    pub fn claim_end(&mut self, wanted: &str) -> String {
        self.claim_with(wanted, "")
    }

    fn claim_with(&mut self, wanted: &str, separator: &str) -> String {
        let base = legalized(wanted, self.style);
        let mut name = base.clone();
        while self.taken.contains_key(&name) {
            let number = self.taken.entry(base.clone()).or_default();
            *number += 1;
            name = format!("{base}{separator}{number}");
        }
        self.taken.insert(name.clone(), 0);
        name
    }

    /// The name of the node that the op came from, or else the op's own.
    pub fn claim_for(&mut self, op: Op) -> String {
        let layer = op.loc().layer_name().map(|name| name.as_str());
        self.claim(layer.and_then(|name| name.split('@').next()).unwrap_or(op.name()))
    }
}

fn legalized(name: &str, style: Style) -> String {
    let is_legal = |index: usize, character: char| match character {
        '_' if style == Style::Faithful => true,
        '_' | '/' | '-' | '>' => index > 0,
        _ => character.is_ascii_alphanumeric() || character == '.',
    };
    let characters = name.chars().enumerate();
    let name: String =
        characters.map(|(index, c)| if is_legal(index, c) { c } else { '.' }).collect();
    if name.is_empty() { ".".to_owned() } else { name }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_legal_and_distinct() {
        let mut names = Names::default();
        let claimed = ["a", "a_1", "a", "_b:0", ""].map(|name| names.claim(name));
        assert_eq!(claimed, ["a", "a_1", "a_2", ".b.0", "."]);
    }
}
