//! `tfmill passes`: lists the passes and their options.

use std::ffi::OsString;

use tfmill::internal::PASSES;
use tfmill_rewrite::Pass;

use super::Command;
use crate::exit::{self, Failure};

pub const COMMAND: Command = Command {
    name: "passes",
    arguments: "[WORD]",
    summary: "Lists the passes, or those whose name or summary has WORD in it",
    details: &[],
    example: "tfmill passes shape",
    run,
};

pub fn run(arguments: &[OsString]) -> Result<(), Failure> {
    let word = match arguments {
        [] => String::new(),
        [flag] if flag == "--help" || flag == "-h" => return COMMAND.print_help(),
        [word] if !word.to_string_lossy().starts_with("--") => {
            word.to_string_lossy().to_lowercase()
        }
        _ => return Err(COMMAND.needs("at most one word")),
    };
    let text = listing(&word);
    if text.is_empty() {
        let near = tfmill_rewrite::nearest(&word, PASSES.passes().map(|pass| pass.name))
            .unwrap_or_default();
        return Err(Failure::error(format_args!(
            "no pass matches {word:?}; the nearest is '{near}'"
        )));
    }
    exit::print(text)
}

pub fn listing(word: &str) -> String {
    let matches =
        |pass: &&Pass| pass.name.contains(word) || pass.summary.to_lowercase().contains(word);
    let mut passes: Vec<&Pass> = PASSES.passes().filter(matches).collect();
    passes.sort_by_key(|pass| pass.name);
    passes.into_iter().map(describe).collect()
}

fn describe(pass: &Pass) -> String {
    let options = pass
        .options
        .iter()
        .map(|option| format!("    {}={}  {}\n", option.name, option.default, option.help));
    format!("{}\n    {}\n{}", pass.name, pass.summary, options.collect::<String>())
}
