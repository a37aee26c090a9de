//! Getting text out: streamed in order, with long runs of ops printed on all cores.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tfmill_ir::text::Writer;
use tfmill_ir::{Block, Op, Tensor, parallel};

use super::Printer;

const FLUSH_BYTES: usize = 1 << 18;
/// How many ops, nested ones included, a thread prints at a time.
const PIECE_OPS: usize = 2048;

/// Text, and the constants whose hexadecimal digits belong at offsets in it.
#[derive(Default)]
pub(super) struct Piece {
    text: Vec<u8>,
    constants: Vec<(usize, Tensor)>,
}

impl Piece {
    /// Exchanges contents with a writer, so that buffers are reused.
    fn swap(&mut self, writer: &mut Writer<'_>) {
        std::mem::swap(&mut self.text, &mut writer.out);
        std::mem::swap(&mut self.constants, writer.deferred.get_or_insert_default());
    }
}

/// Hides the lifetime of the destination from [`Printer`].
pub(super) trait Sink: Sync {
    /// Writes the piece and leaves it empty.
    fn write(&self, piece: &mut Piece);
}

pub(super) struct Output<'a> {
    out: &'a mut (dyn Write + Send),
    /// Nothing more is written after the first error.
    status: io::Result<()>,
    digits: Vec<u8>,
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<'a> Output<'a> {
    pub fn new(out: &'a mut (dyn Write + Send)) -> Self {
        Self { out, status: Ok(()), digits: Vec::new() }
    }

    pub fn finish(&mut self) -> io::Result<()> {
        std::mem::replace(&mut self.status, Ok(()))
    }

    fn write(&mut self, piece: &Piece) -> io::Result<()> {
        let mut written = 0;
        for (offset, constant) in &piece.constants {
            self.out.write_all(&piece.text[written..*offset])?;
            written = *offset;
            self.digits.resize(FLUSH_BYTES, 0);
            for bytes in constant.bytes().chunks(FLUSH_BYTES / 2) {
                let digits = &mut self.digits[..bytes.len() * 2];
                const_hex::encode_to_slice_upper(bytes, digits).map_err(io::Error::other)?;
                self.out.write_all(digits)?;
            }
        }
        self.out.write_all(&piece.text[written..])
    }
}

impl Sink for Mutex<Output<'_>> {
    fn write(&self, piece: &mut Piece) {
        let mut output = lock(self);
        if output.status.is_ok() {
            output.status = output.write(piece);
        }
        piece.text.clear();
        piece.constants.clear();
    }
}

impl Printer<'_> {
    pub(super) fn flush(&mut self) {
        let mut piece = Piece::default();
        piece.swap(&mut self.text);
        self.shared.output.write(&mut piece);
        piece.swap(&mut self.text);
    }

    /// Prints the ops of `block`, up to `end`.
    pub(super) fn op_lines(&mut self, block: Block, end: Option<Op>) {
        let ops = block.ops().take_while(|&op| Some(op) != end);
        let size = |op| self.shared.names.size_of(op);
        let is_large =
            self.is_first && block.parent().is_some_and(|parent| size(parent) > 2 * PIECE_OPS);
        if !is_large || parallel::thread_count() == 1 {
            return self.ops_in_turn(ops);
        }
        // Each run is its first op and how many there are. A large op is split further down.
        let (mut runs, mut room) = (Vec::<(Op, usize)>::new(), 0);
        for op in ops {
            match (size(op), runs.last_mut()) {
                (size, _) if size > 2 * PIECE_OPS => {
                    self.runs_in_parallel(&std::mem::take(&mut runs));
                    self.op_line(op);
                }
                (size, Some((_, count))) if size <= room => {
                    (*count, room) = (*count + 1, room - size)
                }
                (size, _) => {
                    runs.push((op, 1));
                    room = PIECE_OPS.saturating_sub(size);
                }
            }
        }
        self.runs_in_parallel(&runs);
    }

    fn ops_in_turn(&mut self, ops: impl Iterator<Item = Op>) {
        for op in ops {
            self.op_line(op);
            if self.is_first && self.text.out.len() > FLUSH_BYTES {
                self.flush();
            }
        }
    }

    fn runs_in_parallel(&mut self, runs: &[(Op, usize)]) {
        let ops_of = |(first, count): (Op, usize)| {
            std::iter::successors(Some(first), |op| op.next()).take(count)
        };
        if runs.len() < 2 {
            return self.ops_in_turn(runs.iter().copied().flat_map(ops_of));
        }
        self.flush();
        let (shared, indent, default_dialect) = (self.shared, self.indent, self.default_dialect);
        let next_run = AtomicUsize::new(0);
        // How many pieces are written, and those that are ready before their turn.
        let queue = Mutex::new((0, BTreeMap::new()));
        parallel::on_threads(runs.len(), &|| {
            let mut printer = Printer { indent, default_dialect, ..Printer::new(shared, false) };
            loop {
                let index = next_run.fetch_add(1, Ordering::Relaxed);
                let Some(&run) = runs.get(index) else { break };
                printer.text.out.reserve(FLUSH_BYTES);
                printer.ops_in_turn(ops_of(run));
                let mut piece = Piece::default();
                piece.swap(&mut printer.text);
                let (written, ready) = &mut *lock(&queue);
                ready.insert(index, piece);
                while let Some(mut piece) = ready.remove(written) {
                    shared.output.write(&mut piece);
                    piece.swap(&mut printer.text);
                    *written += 1;
                }
            }
        });
    }
}
