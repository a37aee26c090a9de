//! Legal, distinct names for nodes.

use tfmill_ir::{HashMap, Op};

#[derive(Default)]
pub(super) struct Names {
    /// Each name in use, and the last number that was put after it.
    taken: HashMap<String, usize>,
}

impl Names {
    /// `wanted` if that is legal and free; otherwise something like it.
    pub fn claim(&mut self, wanted: &str) -> String {
        let base = legalized(wanted);
        let mut name = base.clone();
        while self.taken.contains_key(&name) {
            let number = self.taken.entry(base.clone()).or_default();
            *number += 1;
            name = format!("{base}_{number}");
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

fn legalized(name: &str) -> String {
    let is_legal = |index: usize, character: char| match character {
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
