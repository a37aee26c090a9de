//! The zip archive of labels and vocabularies that may follow a model. Its directory holds
//! positions in the whole file, so moving it means changing them.

const END_MARK: &[u8] = b"PK\x05\x06";
const END_SIZE: usize = 22;
const ENTRY_SIZE: usize = 46;

/// The archive at the end of `file`, as a file of its own.
pub fn extract(file: &[u8]) -> Option<Vec<u8>> {
    let (places, directory) = position_fields(file)?;
    let shift = directory as i64 - field(file, places[0], 4)? as i64;
    let first = places.iter().filter_map(|&at| field(file, at, 4)).min()?;
    placed_at(file.get(usize::try_from(first as i64 + shift).ok()?..)?, 0)
}

/// The archive as it must be to start at `start`.
pub fn placed_at(archive: &[u8], start: usize) -> Option<Vec<u8>> {
    let (places, directory) = position_fields(archive)?;
    let shift = (start + directory) as i64 - field(archive, places[0], 4)? as i64;
    let mut moved = archive.to_vec();
    for at in places {
        let position = field(archive, at, 4)? as i64 + shift;
        moved[at..at + 4].copy_from_slice(&(position as u32).to_le_bytes());
    }
    Some(moved)
}

fn field(bytes: &[u8], at: usize, size: usize) -> Option<usize> {
    Some(
        bytes.get(at..at + size)?.iter().rev().fold(0, |number, &byte| number << 8 | byte as usize),
    )
}

/// Where positions are stated, the directory's own first, and where the directory really is.
fn position_fields(bytes: &[u8]) -> Option<(Vec<usize>, usize)> {
    let is_end = |&at: &usize| {
        bytes[at..].starts_with(END_MARK)
            && field(bytes, at + 20, 2) == Some(bytes.len() - at - END_SIZE)
    };
    let end = (0..=bytes.len().checked_sub(END_SIZE)?).rev().take(1 << 16).find(is_end)?;
    let directory = end.checked_sub(field(bytes, end + 12, 4)?)?;
    let (mut places, mut entry) = (vec![end + 16], directory);
    while entry < end {
        places.push(entry + 42);
        let lengths = [28, 30, 32].into_iter().map(|at| field(bytes, entry + at, 2));
        entry += ENTRY_SIZE + lengths.sum::<Option<usize>>()?;
    }
    Some((places, directory))
}
