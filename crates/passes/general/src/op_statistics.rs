//! Prints to standard error how often each kind of op occurs, as in `tf.AddV2 , 3`.

use std::collections::BTreeMap;

use tfmill_ir::{Op, Result};
use tfmill_rewrite::{Pass, PassContext, PassOption};

pub const PASS: Pass = Pass::on_any_op("print-op-stats", "Counts the ops of each kind.", run)
    .options(&[PassOption::new("json", "false", "Print JSON.")]);

type Counts = BTreeMap<&'static str, usize>;

fn run(cx: &mut PassContext<'_>, root: Op) -> Result {
    let mut counts = Counts::new();
    root.walk().for_each(|op| *counts.entry(op.name()).or_default() += 1);
    eprint!("{}", if cx.option("json")? { json(&counts) } else { table(&counts) });
    Ok(())
}

fn json(counts: &Counts) -> String {
    let rows = Vec::from_iter(counts.iter().map(|(name, count)| format!("  {name:?} : {count}")));
    format!("{{\n{}\n}}\n", rows.join(",\n"))
}

/// The dots of the names line up.
fn table(counts: &Counts) -> String {
    let parts = |name: &'static str| name.split_at(name.find('.').map_or(0, |dot| dot + 1));
    let left = counts.keys().map(|name| parts(name).0.len().max(1)).max().unwrap_or(0) + 2;
    let right = counts.keys().map(|name| parts(name).1.len()).max().unwrap_or(0);
    let mut text = String::from("Operations encountered:\n-----------------------\n");
    for (name, count) in counts {
        let (dialect, op) = parts(name);
        text += &format!("{dialect:>left$}{op:<right$} , {count}\n");
    }
    text
}
