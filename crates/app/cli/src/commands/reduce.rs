//! `tfmill reduce`.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{self, Child, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use lexopt::prelude::*;
use tfmill::{Converted, Format, Model, Selection, Target};

use super::Command;
use crate::exit::{self, Failure};
use crate::selection;

pub const COMMAND: Command = Command {
    name: "reduce",
    arguments: "INPUT --test 'COMMAND' [-o OUTPUT]",
    summary: "Shrinks a model for as long as a command keeps failing on it",
    details: &[FLAGS_HELP, selection::USAGE],
    example: "tfmill reduce model.tflite --test '! tfmill inspect {} | grep -q softmax'",
    run,
};

const FLAGS_HELP: &str =
    "By default the result is `reduced`, in the current folder and in the input's format.

  --test COMMAND         A shell command. Each candidate's path replaces {}, or else is appended.
                         It must end with the same status, not 0, as it does on the whole model
  --message TEXT         It must also print this
  --timeout SECONDS      Drop a candidate after this long; by default, 10 s more than ten times
                         what the whole model took
  --to FORMAT            The format of the candidates and the result, as for convert
";

fn run(arguments: &[OsString]) -> Result<(), Failure> {
    let (mut input, mut output, mut format) = (None, None, None);
    let (mut selection, mut test) = (Selection::default(), Test::default());
    let mut parser = lexopt::Parser::from_args(arguments);
    while let Some(argument) = parser.next()? {
        match argument {
            Short('h') | Long("help") => return COMMAND.print_help(),
            Short('o') => output = Some(PathBuf::from(parser.value()?)),
            Long("to") => format = Some(parser.value()?.string()?),
            Long("test") => test.command = parser.value()?.string()?,
            Long("message") => test.message = parser.value()?.string()?,
            Long("timeout") => test.timeout = Some(Duration::from_secs(parser.value()?.parse()?)),
            Long(flag) if selection::FLAGS.contains(&flag) => {
                selection::set(&mut selection, &String::from(flag), parser.value()?.string()?)?;
            }
            Value(path) if input.is_none() => input = Some(PathBuf::from(path)),
            other => return Err(other.unexpected().into()),
        }
    }
    let Some(input) = input.filter(|_| !test.command.is_empty()) else {
        return Err(COMMAND.needs("a model and a test"));
    };
    selection.allow_unknown_ops = true;
    let model = Model::load(&input, &selection)?;
    let (target, output) = destination(model.format(), format.as_deref(), output)?;

    let folder = tempfile::tempdir()
        .map_err(|x| Failure::error(format_args!("no temporary folder: {x}")))?;
    let candidate =
        folder.path().join("candidate").with_extension(output.extension().unwrap_or_default());
    let reduced = tfmill::reduce(model, target, |model| test.fails_on(model, &candidate))?;
    reduced.model.save(&output)?;
    let ([before, after], trials, path) = (reduced.op_counts, reduced.trials, output.display());
    exit::report(format_args!("{path}: {after} of {before} ops are left, after {trials} tests\n"));
    Ok(())
}

fn destination(
    source: Format,
    format: Option<&str>,
    output: Option<PathBuf>,
) -> Result<(Target, PathBuf), Failure> {
    let output = output.unwrap_or_else(|| {
        PathBuf::from(match format.unwrap_or(source.name()) {
            "tflite" => "reduced.tflite",
            "graphdef" => "reduced.pb",
            "saved-model" => "reduced",
            _ => "reduced.mlir",
        })
    });
    let target = match Target::choose(format, &output) {
        Err(_) if format.is_none() => source.name().parse(),
        target => target,
    };
    Ok((target.map_err(Failure::usage)?, output))
}

#[derive(Default)]
struct Test {
    command: String,
    message: String,
    timeout: Option<Duration>,
    /// How it ended on the whole model. Any other end would be another fault.
    wanted: Option<ExitStatus>,
}

impl Test {
    fn fails_on(&mut self, model: &Converted, path: &Path) -> tfmill::Result<bool> {
        model.save(path)?;
        let (start, log) = (Instant::now(), path.with_file_name("output.txt"));
        let Some(status) = wait(self.start(path, File::create(&log)?)?, self.timeout)? else {
            return Ok(false);
        };
        let printed = String::from_utf8_lossy(&fs::read(log)?).into_owned();
        // These are how a shell says that it could not start a program.
        if self.wanted.is_none() && matches!(status.code(), Some(126 | 127)) {
            return Err(io::Error::other(format!("the test cannot run: {}", printed.trim())).into());
        }
        self.timeout.get_or_insert(start.elapsed() * 10 + Duration::from_secs(10));
        let is_same = *self.wanted.get_or_insert(status) == status;
        Ok(!status.success() && is_same && printed.contains(&self.message))
    }

    fn start(&self, path: &Path, log: File) -> io::Result<Child> {
        // The path goes through a variable, so that no shell reads it as a command.
        let (shell, flag, quoted) = match cfg!(windows) {
            true => ("cmd", "/C", "\"%TFMILL_CANDIDATE%\""),
            false => ("sh", "-c", "\"$TFMILL_CANDIDATE\""),
        };
        let line = match self.command.contains("{}") {
            true => self.command.replace("{}", quoted),
            false => format!("{} {quoted}", self.command),
        };
        let mut command = process::Command::new(shell);
        command.args([flag, &line]).env("TFMILL_CANDIDATE", path);
        command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log).spawn()
    }
}

/// `None` if it had to be stopped.
fn wait(mut child: Child, timeout: Option<Duration>) -> io::Result<Option<ExitStatus>> {
    let start = Instant::now();
    while timeout.is_none_or(|timeout| start.elapsed() < timeout) {
        if let Some(status) = child.try_wait()? {
            return Ok(Some(status));
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    child.kill()?;
    child.wait().map(|_| None)
}
