//! The line that shows, on a terminal, what is being done once it has taken a second.

use std::io::{self, IsTerminal, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use tfmill::internal::{Progress, Watcher, watching};

const DELAY: Duration = Duration::from_secs(1);
const PERIOD: Duration = Duration::from_millis(100);
const WIDTH: usize = 30;
const CLEAR_LINE: &str = "\r\x1b[K";

struct Line {
    latest: Option<Progress>,
    is_drawn: bool,
}

static LINE: Mutex<Line> = Mutex::new(Line { latest: None, is_drawn: false });

fn line() -> MutexGuard<'static, Line> {
    LINE.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Terminal;

impl Watcher for Terminal {
    fn report(&self, progress: Progress) {
        line().latest = Some(progress);
    }
}

pub fn shown_during<R>(work: impl FnOnce() -> R) -> R {
    if !io::stderr().is_terminal() || std::env::var_os("TERM").is_some_and(|term| term == "dumb") {
        return work();
    }
    let start = Instant::now();
    // The thread ends with the process. Without it, there is just no line.
    _ = thread::Builder::new().spawn(move || {
        thread::sleep(DELAY);
        loop {
            draw(start.elapsed());
            thread::sleep(PERIOD);
        }
    });
    let result = watching(Some(Arc::new(Terminal)), work);
    end();
    result
}

/// Clears the line, until there is more progress to show.
pub fn end() {
    let mut line = line();
    if line.is_drawn {
        _ = io::stderr().write_all(CLEAR_LINE.as_bytes());
    }
    *line = Line { latest: None, is_drawn: false };
}

fn draw(elapsed: Duration) {
    let mut line = line();
    let Some(Progress { activity, steps }) = line.latest else { return };
    let (bar, count) = match steps {
        Some((done, total)) => {
            ("#".repeat(done * WIDTH / total.max(1)), format!("{done}/{total}, "))
        }
        None => {
            let place = (elapsed.as_millis() / PERIOD.as_millis()) as usize % (WIDTH - 2);
            (" ".repeat(place) + "###", String::new())
        }
    };
    let text = format!("{CLEAR_LINE}{activity} [{bar:WIDTH$}] {count}{} s", elapsed.as_secs());
    _ = io::stderr().write_all(text.as_bytes());
    line.is_drawn = true;
}
