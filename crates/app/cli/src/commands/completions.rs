//! `tfmill completions`. The flags come from each command's help, so the two cannot disagree.

use std::ffi::OsString;

use tfmill::internal::PASSES;

use super::{COMMANDS, Command};
use crate::exit::{self, Failure};

pub const COMMAND: Command = Command {
    name: "completions",
    arguments: "bash|zsh|fish",
    summary: "Prints a script that completes commands, flags and passes in a shell",
    details: &[],
    example: "tfmill completions bash > tfmill.bash",
    run,
};

fn run(arguments: &[OsString]) -> Result<(), Failure> {
    let shell = if let [only] = arguments { only.to_str() } else { None };
    match shell {
        Some("--help" | "-h") => COMMAND.print_help(),
        Some("bash") => exit::print(bash()),
        Some("zsh") => {
            exit::print(format_args!("autoload -U +X bashcompinit && bashcompinit\n{}", bash()))
        }
        Some("fish") => exit::print(fish()),
        _ => Err(COMMAND.needs("the name of a shell")),
    }
}

fn flags(command: &Command) -> Vec<String> {
    let lines = command.details.iter().flat_map(|text| text.lines());
    let listed = lines.filter_map(|line| line.strip_prefix("  -")?.split([' ', '=']).next());
    let passes = PASSES.passes().map(|pass| pass.name).filter(|_| command.name == "opt");
    listed.chain(passes).chain(["-help"]).map(|flag| format!("-{flag}")).collect()
}

fn bash() -> String {
    let names = COMMANDS.map(|command| command.name).join(" ");
    let case = |command: &Command| {
        format!("      {}) words='{}' ;;\n", command.name, flags(command).join(" "))
    };
    let cases = COMMANDS.map(case).concat();
    format!(
        r#"_tfmill() {{
  local current="${{COMP_WORDS[COMP_CWORD]}}" words=
  if [ "$COMP_CWORD" = 1 ]; then
    words='{names}'
  elif [[ "$current" == -* ]]; then
    case "${{COMP_WORDS[1]}}" in
{cases}    esac
  else
    case "${{COMP_WORDS[COMP_CWORD-1]}}" in
      --to) words='tflite stablehlo graphdef saved-model mlir' ;;
      --quantize) words='float16 dynamic int8 int16' ;;
    esac
  fi
  COMPREPLY=($(compgen -W "$words" -- "$current"))
}}
complete -o default -F _tfmill tfmill
"#
    )
}

fn fish() -> String {
    let mut script = String::new();
    for command in COMMANDS {
        let Command { name, summary, .. } = command;
        script +=
            &format!("complete -c tfmill -f -n __fish_use_subcommand -a {name} -d {summary:?}\n");
        for flag in flags(command) {
            let option = match flag.strip_prefix("--") {
                Some(long) => format!("-l {long}"),
                None => format!("-o {}", &flag[1..]),
            };
            script +=
                &format!("complete -c tfmill -n '__fish_seen_subcommand_from {name}' {option}\n");
        }
    }
    script
}
