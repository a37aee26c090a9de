//! A difference as text and as JSON.

use std::fmt::{self, Display};

use serde_json::json;

use super::{Difference, PortChange, WeightChange};
use crate::TensorInfo;
use crate::inspect::show::{plain, size_text, type_text};

/// How many weights the text lists, of those changed, of those removed and of those added.
const LISTED_WEIGHTS: usize = 10;

impl Difference {
    /// What `--json` prints. Each pair is before, then after.
    pub fn to_json(&self) -> String {
        let tensor = |info: &TensorInfo| json!({"name": info.name, "dtype": info.dtype, "shape": info.shape});
        let port = |PortChange { signature, role, name, sides }: &PortChange| {
            let [before, after] = sides.each_ref().map(|side| {
                side.as_ref()
                    .map(|(place, x)| json!({"dtype": x.dtype, "shape": x.shape, "index": place}))
            });
            json!({"signature": signature, "role": role, "name": name, "before": before, "after": after})
        };
        let weight = |WeightChange { sides, change }: &WeightChange| {
            let [before, after] = sides.each_ref().map(|side| side.as_ref().map(tensor));
            json!({"before": before, "after": after, "change": change})
        };
        let ops = self.ops.iter().map(|(kind, counts)| (kind.clone(), json!(counts)));
        let all = json!({
            "same": self.is_empty(),
            "formats": self.formats.map(|format| format.name()),
            "file_bytes": self.file_bytes,
            "weight_bytes": self.weight_bytes,
            "signatures": Vec::from_iter(self.ports.iter().map(port)),
            "op_totals": self.op_totals,
            "ops": serde_json::Map::from_iter(ops),
            "same_weights": self.same_weights,
            "weights": Vec::from_iter(self.weights.iter().map(weight)),
        });
        format!("{all:#}")
    }

    fn write_weights(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let with = |present: [bool; 2]| {
            let has = move |x: &&WeightChange| x.sides.each_ref().map(Option::is_some) == present;
            Vec::from_iter(self.weights.iter().filter(has))
        };
        let lists = [with([true, true]), with([true, false]), with([false, true])];
        let ([changed, removed, added], same) = (lists.each_ref().map(Vec::len), self.same_weights);
        writeln!(
            f,
            "\nWeights: {same} the same, {changed} changed, {removed} removed, {added} added"
        )?;
        for (list, word) in lists.iter().zip(["changed", "removed", "added"]) {
            for WeightChange { sides, change } in list.iter().take(LISTED_WEIGHTS) {
                let name =
                    sides.iter().flatten().map(|x| plain(&x.name)).find(|name| !name.is_empty());
                let mut types = Vec::from_iter(sides.iter().flatten().map(type_text));
                types.dedup();
                let label = change.map_or(word.to_owned(), |change| format!("{change:.1e}"));
                writeln!(f, "  {label:>7}  {}  {}", types.join(" -> "), name.unwrap_or_default())?;
            }
            if list.len() > LISTED_WEIGHTS {
                writeln!(f, "  and {} more {word}; --json lists all", list.len() - LISTED_WEIGHTS)?;
            }
        }
        Ok(())
    }
}

fn write_sizes(f: &mut fmt::Formatter<'_>, what: &str, [old, new]: [usize; 2]) -> fmt::Result {
    let ratio = match old {
        0 => String::new(),
        _ => format!(" ({:+.1}%)", (new as f64 / old as f64 - 1.0) * 100.0),
    };
    writeln!(f, "{what:8} {} -> {}{ratio}", size_text(old), size_text(new))
}

impl Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Format   {} -> {}", self.formats[0].name(), self.formats[1].name())?;
        write_sizes(f, "File", self.file_bytes.map(|bytes| bytes as usize))?;
        write_sizes(f, "Weights", self.weight_bytes)?;
        if self.is_empty() {
            return writeln!(f, "\nThe signatures, op counts and weights are the same.");
        }
        writeln!(f, "\nSignatures{}", if self.ports.is_empty() { ": the same" } else { "" })?;
        for PortChange { signature, role, name, sides } in &self.ports {
            let change = match sides {
                [Some((from, old)), Some((to, new))] if old == new => {
                    format!("moved from place {from} to {to}")
                }
                [Some((_, old)), Some((_, new))] => {
                    format!("{} -> {}", type_text(old), type_text(new))
                }
                [Some((_, old)), None] => format!("removed, was {}", type_text(old)),
                [None, new] => {
                    format!("added, {}", new.iter().map(|x| type_text(&x.1)).collect::<String>())
                }
            };
            writeln!(f, "  {}: {role} {}: {change}", plain(signature), plain(name))?;
        }
        writeln!(f, "\nOps: {} -> {}", self.op_totals[0], self.op_totals[1])?;
        for (kind, [old, new]) in &self.ops {
            writeln!(f, "  {old:>6} -> {new:<6} {}", plain(kind))?;
        }
        self.write_weights(f)
    }
}
