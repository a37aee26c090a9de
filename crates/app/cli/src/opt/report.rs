//! Diagnostics and timings in MLIR's form.

use std::fmt::Write;
use std::time::Duration;

use tfmill_ir::{Diagnostic, Loc, LocKind, Name};
use tfmill_rewrite::Timings;

/// Longer source lines, such as those with weights, are not shown.
const LONGEST_SHOWN_LINE: usize = 4096;
/// Each shown line costs a search through the file.
const MOST_SHOWN_LINES: usize = 100;
const MOST_CALLERS: usize = 10;

/// Each diagnostic as `file:line:column: error: message`, with its line and a caret.
pub fn diagnostics(all: &[Diagnostic], file: &str, text: &[u8]) -> String {
    let mut out = String::new();
    let with_notes =
        all.iter().flat_map(|diagnostic| std::iter::once(diagnostic).chain(&diagnostic.notes));
    for (index, diagnostic) in with_notes.enumerate() {
        let position = diagnostic.loc.position();
        let _ = match position {
            Some((name, line, column)) => write!(out, "{name}:{line}:{column}: "),
            None => write!(out, "{file}: "),
        };
        let _ = match diagnostic.loc {
            loc if position.is_none() && loc != Loc::UNKNOWN => {
                writeln!(out, "{}: {loc}: {}", diagnostic.severity, diagnostic.message)
            }
            _ => writeln!(out, "{}: {}", diagnostic.severity, diagnostic.message),
        };
        if let Some((_, line, column)) =
            position.filter(|(name, ..)| name.as_str() == file && index < MOST_SHOWN_LINES)
        {
            out += &excerpt(text, line as usize, column as usize).unwrap_or_default();
        }
        for (name, line, column) in callers(diagnostic.loc) {
            let _ = writeln!(out, "{name}:{line}:{column}: note: called from");
        }
    }
    // Names from a model stay text, even on a terminal.
    out.replace(|c: char| c.is_control() && c != '\n' && c != '\t', "\u{FFFD}")
}

fn callers(loc: Loc) -> impl Iterator<Item = (Name, u32, u32)> {
    let caller = |kind| match kind {
        LocKind::CallSite { caller, .. } => caller.position(),
        _ => None,
    };
    loc.walk().filter_map(caller).take(MOST_CALLERS)
}

fn excerpt(text: &[u8], line: usize, column: usize) -> Option<String> {
    let line = text.split(|&byte| byte == b'\n').nth(line.checked_sub(1)?)?;
    let shown = (line.len() <= LONGEST_SHOWN_LINE)
        .then(|| String::from_utf8_lossy(line.trim_ascii_end()))?;
    Some(format!("{shown}\n{:>width$}\n", "^", width = column.min(line.len() + 1)))
}

pub fn timings(timings: Timings, total: Duration) -> String {
    let rule = format!("==={}===", "-".repeat(73));
    let seconds = total.as_secs_f64();
    let mut out = format!("{rule}\n{:^79}\n{rule}\n", "... Execution time report ...");
    out += &format!(
        "  Total Execution Time: {seconds:.4} seconds\n\n  ------Time-------  ----Name----\n"
    );
    for (name, time) in timings.into_entries().into_iter().chain([("Total", total)]) {
        let time = time.as_secs_f64();
        out += &format!("  {time:8.4} ({:5.1}%)  {name}\n", 100.0 * time / seconds);
    }
    out
}
