//! The number by which the runtime knows a table. TensorFlow takes the low bits of LLVM's hash of
//! its name, a seeded variant of CityHash, and the number shows in the text.

const K: [u64; 4] =
    [0xc3a5_c85c_97cb_3127, 0xb492_b66f_be98_f273, 0x9ae1_6a3b_2f90_404f, 0xc949_d7c7_509e_6557];
const SEED: u64 = 0xff51_afd7_ed55_8ccd;

type Word = std::num::Wrapping<u64>;

fn k(index: usize) -> Word {
    word(K[index])
}

fn word(bits: u64) -> Word {
    std::num::Wrapping(bits)
}

fn rotate(x: Word, bits: usize) -> Word {
    word(x.0.rotate_right(bits as u32))
}

fn scramble(x: Word) -> Word {
    x ^ (x >> 47)
}

fn merge(low: Word, high: Word) -> Word {
    let factor = word(0x9ddf_ea08_eb38_2d69);
    scramble((high ^ scramble((low ^ high) * factor)) * factor) * factor
}

/// A name of more than 64 bytes gets a number of our own, from its pieces.
pub fn of(name: &[u8]) -> i32 {
    let hash = name.chunks(64).map(hash).reduce(merge).unwrap_or(k(2) ^ word(SEED));
    hash.0 as i32
}

/// Of 1 to 64 bytes.
fn hash(bytes: &[u8]) -> Word {
    let read = |start: usize, width: usize| {
        word(
            bytes[start..start + width]
                .iter()
                .rev()
                .fold(0, |all, &byte| all << 8 | u64::from(byte)),
        )
    };
    let (n, at) = (bytes.len(), |start| read(start, 8));
    let (length, seed) = (word(n as u64), word(SEED));
    match n {
        ..=3 => {
            let (front, back) =
                (read(0, 1) + (read(n / 2, 1) << 8), length + (read(n - 1, 1) << 2));
            scramble((front * k(2)) ^ (back * k(3)) ^ seed) * k(2)
        }
        4..=8 => merge(length + (read(0, 4) << 3), seed ^ read(n - 4, 4)),
        9..=16 => merge(seed ^ at(0), rotate(at(n - 8) + length, n)) ^ at(n - 8),
        17..=32 => {
            let (a, b, c, d) = (at(0) * k(1), at(8), at(n - 8) * k(2), at(n - 16) * k(0));
            let low = rotate(a - b, 43) + rotate(c ^ seed, 30) + d;
            merge(low, a + rotate(b ^ k(3), 20) - c + length + seed)
        }
        _ => {
            let half = |first: Word, second: Word, third: Word, last: Word| {
                let sum = first + second + third;
                let turns = rotate(first, 37) + rotate(first + second, 7) + rotate(sum, 31);
                (sum + last, turns + rotate(first + last, 52))
            };
            let front = half(at(0) + (length + at(n - 16)) * k(0), at(8), at(16), at(24));
            let back = half(at(16) + at(n - 32), at(n - 24), at(n - 16), at(n - 8));
            let mixed = scramble((front.0 + back.1) * k(2) + (back.0 + front.1) * k(0));
            scramble((seed ^ (mixed * k(0))) + front.1) * k(2)
        }
    }
}
