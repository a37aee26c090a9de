//! Runs seeds, and notices those that panic, hang or ask for too much memory.

use std::alloc::{GlobalAlloc, Layout, System};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError, mpsc};
use std::time::{Duration, Instant};

use fastrand::Rng;

const QUICK_SEEDS: u64 = 150;
const MAX_TIME: Duration = Duration::from_secs(120);
/// A short file may rightly spell out a constant of 128 MiB.
const MAX_ALLOCATION: usize = 300 << 20;

static LARGEST: AtomicUsize = AtomicUsize::new(0);
/// [`LARGEST`] is for the whole process.
static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());

struct Watched;

#[global_allocator]
static ALLOCATOR: Watched = Watched;

#[expect(unsafe_code, reason = "an allocator is the only place that sees every request")]
// SAFETY: all is passed on to the system's allocator.
unsafe impl GlobalAlloc for Watched {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LARGEST.fetch_max(layout.size(), Ordering::Relaxed);
        // SAFETY: the caller's promises hold.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: likewise.
        unsafe { System.dealloc(pointer, layout) }
    }
}

fn setting(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|text| text.parse().expect("a number"))
}

/// `read` says whether it accepted the file. The one that is being read is kept, in case of an abort.
pub fn fuzz(name: &str, damage: impl Fn(&mut Rng) -> Vec<u8>, read: fn(Vec<u8>) -> bool) {
    let _turn = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
    let (start, first) = (Instant::now(), setting("FUZZ_FIRST").unwrap_or(0));
    let goes_on = |seed: &u64| match setting("FUZZ_SECONDS") {
        Some(seconds) => *seed == first || start.elapsed().as_secs() < seconds,
        None => seed - first < QUICK_SEEDS,
    };
    let latest = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("fuzz-{name}"));
    let (mut tried, mut accepted, mut failures) = (0, 0, 0);
    for seed in (first..).take_while(goes_on) {
        let file = damage(&mut Rng::with_seed(seed));
        std::fs::write(&latest, &file).unwrap();
        LARGEST.store(0, Ordering::Relaxed);
        let (sender, receiver) = mpsc::channel();
        std::thread::spawn(move || sender.send(read(file)));
        let outcome = receiver.recv_timeout(MAX_TIME);
        assert_ne!(outcome, Err(mpsc::RecvTimeoutError::Timeout), "seed {seed} hangs");
        let largest = LARGEST.load(Ordering::Relaxed);
        if outcome.is_err() || largest > MAX_ALLOCATION {
            let kept = latest.with_extension(seed.to_string());
            std::fs::copy(&latest, &kept).unwrap();
            let fault = if outcome.is_err() {
                "panics".into()
            } else {
                format!("asks for {largest} bytes")
            };
            println!("seed {seed} {fault}: {}", kept.display());
            failures += 1;
        }
        (tried, accepted) = (tried + 1, accepted + usize::from(outcome == Ok(true)));
    }
    println!("{name}: {tried} files, of which {accepted} were accepted");
    assert_eq!(failures, 0);
    assert!(tried == 1 || (1..tried).contains(&accepted), "the damage is too heavy, or too light");
}
