//! Parsing a long run of functions on all cores.
//!
//! The text is cut at lines that look like the start of a function. That is only a guess, so a
//! chunk counts only if the one before it ended exactly at its start. After a wrong guess or an
//! error the parser goes on alone, and so reports just what it would have anyway.

use memchr::memmem;
use tfmill_ir::{Block, Point, Result, parallel};

use super::Parser;
use super::locations::Late;

const FUNCTION: &[u8] = b"func.func ";
const CHUNK_BYTES: usize = 1 << 18;

struct Chunk {
    start: usize,
    end: usize,
    line: u32,
}

struct Parsed {
    ops: Block,
    late_locations: Vec<Late>,
    /// The offset, line and start of line where it stopped.
    stop: (usize, u32, usize),
}

impl Parser<'_> {
    /// Appends at least one op to `block`.
    #[inline]
    pub(super) fn next_ops(&mut self, block: Block) -> Result {
        if self.may_split && self.rest().starts_with(FUNCTION) {
            self.may_split = false;
            let start = self.pos;
            if self.rest().len() > CHUNK_BYTES
                && self.values.is_empty()
                && parallel::thread_count() > 1
            {
                self.parse_in_chunks(block);
            }
            if self.pos > start {
                return Ok(());
            }
        }
        self.op(block)
    }

    fn parse_in_chunks(&mut self, block: Block) {
        let chunks = self.cut();
        if chunks.len() < 2 {
            return;
        }
        let (text, file, options, aliases) = (self.text, self.file, self.options, &self.aliases);
        let depth = self.depth;
        let new_parser = || Parser {
            aliases: aliases.clone(),
            may_split: false,
            ..Parser::new(text, file, options)
        };
        let parsed = parallel::map_with(&chunks, new_parser, |parser, chunk| {
            parser.depth = depth;
            let parsed = parser.chunk(chunk);
            if parsed.is_none() {
                *parser = new_parser();
            }
            parsed
        });
        for (chunk, parsed) in chunks.iter().zip(parsed) {
            let Some(parsed) = parsed.filter(|_| chunk.start == self.pos) else { break };
            self.ed.move_ops(parsed.ops, Point::End(block));
            self.late_locations.extend(parsed.late_locations);
            (self.pos, self.line, self.line_start) = parsed.stop;
        }
    }

    /// Cuts before functions that are indented like this one.
    fn cut(&self) -> Vec<Chunk> {
        let indent = &self.text[self.line_start..self.pos];
        let pattern = [b"\n", indent, FUNCTION].concat();
        let finder = memmem::Finder::new(&pattern);
        let mut chunks = Vec::new();
        let (mut start, mut line) = (self.pos, self.line);
        while let Some(found) =
            self.text.get(start + CHUNK_BYTES..).and_then(|tail| finder.find(tail))
        {
            let end = start + CHUNK_BYTES + found + 1 + indent.len();
            chunks.push(Chunk { start, end, line });
            line = line
                .wrapping_add(memchr::memchr_iter(b'\n', &self.text[start..end]).count() as u32);
            start = end;
        }
        chunks.push(Chunk { start, end: self.text.len(), line });
        chunks
    }

    fn chunk(&mut self, chunk: &Chunk) -> Option<Parsed> {
        let line_start =
            memchr::memrchr(b'\n', &self.text[..chunk.start]).map_or(0, |newline| newline + 1);
        (self.pos, self.line, self.line_start) = (chunk.start, chunk.line, line_start);
        let ops = self.ed.new_block();
        while self.pos < chunk.end && !matches!(self.peek(), b'}' | b'{' | b'#' | b'!' | b'^') {
            self.op(ops).ok()?;
        }
        let is_self_contained =
            self.values.is_empty() && ops.ops().all(|op| op.successors().len() == 0);
        let late_locations = std::mem::take(&mut self.late_locations);
        is_self_contained.then_some(Parsed {
            ops,
            late_locations,
            stop: (self.pos, self.line, self.line_start),
        })
    }
}
