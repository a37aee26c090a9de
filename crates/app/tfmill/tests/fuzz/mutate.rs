//! Seeded damage.

use std::ops::Range;

use fastrand::Rng;

const NUMBERS: [i64; 14] =
    [0, 1, -1, 2, 3, -2, 7, 64, 255, 65_536, 1 << 31, -1 << 31, i64::MAX, i64::MIN];

fn some_range(random: &mut Rng, length: usize, longest: usize) -> Range<usize> {
    let start = random.usize(..length.max(1));
    start..length.min(start + random.usize(1..=longest))
}

/// Mostly in place, since offsets and lengths would otherwise all be wrong.
pub fn binary(original: &[u8], random: &mut Rng) -> Vec<u8> {
    let mut bytes = original.to_vec();
    for _ in 0..random.usize(1..=3) {
        overwrite(&mut bytes, random);
    }
    match random.u8(..20) {
        0 => bytes.truncate(random.usize(..bytes.len())),
        1 => _ = bytes.drain(some_range(random, original.len(), 16)),
        _ => {}
    }
    bytes
}

fn overwrite(bytes: &mut [u8], random: &mut Rng) {
    let place = some_range(random, bytes.len(), 8);
    let at = place.start;
    match random.u8(..6) {
        0 => bytes[at] ^= 1 << random.u8(..8),
        1 => bytes[at] = random.u8(..),
        2 | 3 => bytes[at] = bytes[at].wrapping_add_signed(random.i8(-4..=4)),
        4 => {
            let number = NUMBERS[random.usize(..NUMBERS.len())].to_le_bytes();
            bytes[place.clone()].copy_from_slice(&number[..place.len()]);
        }
        _ => bytes.copy_within(place.clone(), random.usize(..=bytes.len() - place.len())),
    }
}

/// Works on whole words and numbers, so that much of the result still parses.
pub fn text(original: &[u8], random: &mut Rng) -> Vec<u8> {
    let class =
        |byte: &u8| (byte.is_ascii_digit(), byte.is_ascii_alphabetic() || b"_.".contains(byte));
    let tokens = original.chunk_by(|a, b| class(a) == class(b) && class(a) != (false, false));
    let mut tokens = Vec::from_iter(tokens.map(<[u8]>::to_vec));
    for _ in 0..random.usize(1..=2) {
        let mut like = |wanted| {
            let places =
                Vec::from_iter((0..tokens.len()).filter(|&at| class(&tokens[at][0]) == wanted));
            random.choice(places)
        };
        let (number, word, other) = (like((true, false)), like((false, true)), like((false, true)));
        let place = some_range(random, tokens.len(), 6);
        match (random.u8(..8), number, word.zip(other)) {
            (0..=2, Some(at), _) => {
                tokens[at] = NUMBERS[random.usize(..NUMBERS.len())].to_string().into()
            }
            (3 | 4, _, Some((at, other))) => tokens[at] = tokens[other].clone(),
            (5, ..) => _ = tokens.drain(place),
            (6, ..) => _ = tokens.splice(place.start..place.start, tokens[place].to_vec()),
            _ => tokens
                .insert(place.start, vec![random.choice(*b"?*<>[]{}()\"\\,:#-\0\xff").unwrap()]),
        }
    }
    tokens.concat()
}

fn checksum(block: &[u8]) -> [u8; 4] {
    crc32c::crc32c(block).rotate_right(15).wrapping_add(0xa282_ead8).to_le_bytes()
}

/// The blocks of a checkpoint's index. Each is followed by its checksum.
pub fn checksummed_blocks(index: &[u8]) -> Vec<Range<usize>> {
    let (mut blocks, mut start) = (Vec::new(), 0);
    while let Some(end) =
        (start + 1..index.len() - 4).find(|&end| index[end..][..4] == checksum(&index[start..end]))
    {
        blocks.push(start..end);
        start = end + 4;
    }
    assert!(!blocks.is_empty());
    blocks
}

pub fn behind_checksums(index: &mut [u8], blocks: &[Range<usize>], random: &mut Rng) {
    for _ in 0..random.usize(1..=3) {
        overwrite(index, random);
    }
    for block in blocks {
        let sum = checksum(&index[block.clone()]);
        index[block.end..][..4].copy_from_slice(&sum);
    }
}
