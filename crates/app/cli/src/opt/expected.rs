//! `-verify-diagnostics`: matches diagnostics with comments such as `// expected-error@+1 {{text}}`.

use std::sync::LazyLock;

use regex_lite::Regex;
use tfmill_ir::{Diagnostic, Loc, Name};

static COMMENT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"expected-(error|note|remark|warning)(-re)? *(?:@([+-][0-9]+|above|below|unknown))? *\{\{(.*)\}\}$";
    Regex::new(pattern).expect("a valid pattern")
});

struct Expectation {
    severity: String,
    /// `None` for a diagnostic without a place in a file.
    line: Option<i64>,
    text: String,
    /// Parts of the text in `{{...}}` are regular expressions.
    has_patterns: bool,
    written_at: Loc,
    is_met: bool,
}

/// An error for each diagnostic that was not expected, and for each expectation that was not met.
pub fn check(
    diagnostics: &[Diagnostic],
    file: &str,
    text: &[u8],
    line_offset: u32,
) -> Vec<Diagnostic> {
    let mut expectations =
        expectations(Name::new(file), &String::from_utf8_lossy(text), line_offset);
    let mut problems = Vec::new();
    for diagnostic in diagnostics
        .iter()
        .flat_map(|diagnostic| std::iter::once(diagnostic).chain(&diagnostic.notes))
    {
        let (severity, line) = (
            diagnostic.severity.to_string(),
            diagnostic.loc.position().map(|(_, line, _)| line.into()),
        );
        let fits = |e: &&mut Expectation| {
            e.severity == severity && e.line == line && e.matches(&diagnostic.message)
        };
        // Equal diagnostics on one line each take an expectation of their own, if there are enough.
        match expectations.iter_mut().filter(fits).min_by_key(|expectation| expectation.is_met) {
            Some(expectation) => expectation.is_met = true,
            None => problems.push(Diagnostic::error(
                diagnostic.loc,
                format_args!("unexpected {severity}: {}", diagnostic.message),
            )),
        }
    }
    let unmet = expectations.iter().filter(|expectation| !expectation.is_met);
    problems.extend(unmet.map(|e| {
        Diagnostic::error(
            e.written_at,
            format_args!("expected {} \"{}\" was not produced", e.severity, e.text),
        )
    }));
    problems
}

fn expectations(file: Name, text: &str, line_offset: u32) -> Vec<Expectation> {
    let mut found: Vec<Expectation> = Vec::new();
    let (mut last_code_line, mut awaiting_code) = (0, Vec::<usize>::new());
    for (number, line) in (i64::from(line_offset) + 1..).zip(text.lines()) {
        let Some(parts) =
            line.contains("expected-").then(|| COMMENT.captures(line.trim_end())).flatten()
        else {
            awaiting_code.drain(..).for_each(|index| found[index].line = Some(number));
            last_code_line = number;
            continue;
        };
        let line = match parts.get(3).map(|place| place.as_str()) {
            Some("unknown") => None,
            Some("above") => Some(last_code_line),
            Some("below") => {
                awaiting_code.push(found.len());
                Some(number)
            }
            offset => Some(
                number + offset.and_then(|offset| offset.parse::<i32>().ok()).map_or(0, i64::from),
            ),
        };
        found.push(Expectation {
            severity: parts[1].to_owned(),
            line,
            text: parts[4].to_owned(),
            has_patterns: parts.get(2).is_some(),
            written_at: Loc::file(
                file,
                number as u32,
                parts.get(0).map_or(0, |all| all.start() as u32) + 1,
            ),
            is_met: false,
        });
    }
    found
}

impl Expectation {
    fn matches(&self, message: &str) -> bool {
        if !self.has_patterns {
            return message.contains(&self.text);
        }
        let mut parts = self.text.split("{{");
        let mut pattern = regex_lite::escape(parts.next().unwrap_or_default());
        for part in parts {
            let (expression, literal) = part.split_once("}}").unwrap_or(("", part));
            pattern += &format!("(?:{expression}){}", regex_lite::escape(literal));
        }
        Regex::new(&pattern).is_ok_and(|pattern| pattern.is_match(message))
    }
}
