//! One test for each `.mlir` file under `tests/`.
//!
//! Its first line is `// RUN: <flags of tfmill opt>`, and the `.expected` file beside it holds all
//! that the command prints. `UPDATE_EXPECT=1` rewrites those files.

use std::fs;
use std::path::{Path, PathBuf};

use libtest_mimic::{Failed, Trial};

use crate::{repository, tfmill};

pub fn tests() -> Vec<Trial> {
    let mut files = Vec::new();
    for folder in ["tests/syntax", "tests/dialects", "tests/passes"] {
        collect(Path::new(folder), &mut files);
    }
    files.sort();
    files
        .into_iter()
        .map(|file| Trial::test(file.display().to_string(), move || check(&file)))
        .collect()
}

fn collect(folder: &Path, files: &mut Vec<PathBuf>) {
    for entry in fs::read_dir(repository().join(folder)).into_iter().flatten().flatten() {
        let path = folder.join(entry.file_name());
        if path.extension().is_some_and(|extension| extension == "mlir") {
            files.push(path);
        } else {
            collect(&path, files);
        }
    }
}

fn check(file: &Path) -> Result<(), Failed> {
    let source = fs::read_to_string(repository().join(file))?;
    let flags = source
        .lines()
        .next()
        .and_then(|line| line.strip_prefix("// RUN:"))
        .ok_or("no `// RUN:` line")?;
    let output = tfmill().arg("opt").arg(file).args(words(flags)).output()?;
    if !output.status.success() {
        return Err(
            format!("{}\n{}", output.status, String::from_utf8_lossy(&output.stderr)).into()
        );
    }
    let actual = String::from_utf8([output.stdout, output.stderr].concat())?;
    let snapshot = repository().join(file).with_extension("expected");
    if std::env::var_os("UPDATE_EXPECT").is_some() {
        return Ok(fs::write(snapshot, actual)?);
    }
    let expected = fs::read_to_string(snapshot)?;
    let lines = |text: &str| {
        text.lines().map(str::to_owned).chain(["(the end)".to_owned()]).collect::<Vec<_>>()
    };
    match lines(&expected).into_iter().zip(lines(&actual)).enumerate().find(|(_, (a, b))| a != b) {
        Some((index, (expected, actual))) => {
            Err(format!("line {}:\n- {expected}\n+ {actual}", index + 1).into())
        }
        None => Ok(()),
    }
}

/// Splits at spaces outside single quotes, and drops the quotes.
fn words(line: &str) -> Vec<String> {
    let mut is_quoted = false;
    let words = line.split(|c| {
        is_quoted ^= c == '\'';
        c == ' ' && !is_quoted
    });
    words.filter(|word| !word.is_empty()).map(|word| word.replace('\'', "")).collect()
}
