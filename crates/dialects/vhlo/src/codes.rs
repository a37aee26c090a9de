//! The numbers of the file format.

pub mod section {
    pub const STRINGS: u8 = 0;
    pub const DIALECTS: u8 = 1;
    pub const ENTRIES: u8 = 2;
    pub const ENTRY_SIZES: u8 = 3;
    pub const OPS: u8 = 4;
    pub const PROPERTIES: u8 = 8;
}

/// The bits that say which parts an op has.
pub mod has {
    pub const ATTRS: u8 = 1;
    pub const RESULTS: u8 = 2;
    pub const OPERANDS: u8 = 4;
    pub const SUCCESSORS: u8 = 8;
    pub const REGIONS: u8 = 16;
    pub const USE_ORDERS: u8 = 32;
    pub const PROPERTIES: u8 = 64;
}

pub mod builtin_attr {
    pub const ARRAY: u64 = 0;
    pub const DICT: u64 = 1;
    pub const STRING: u64 = 2;
    pub const FLAT_SYMBOL: u64 = 4;
    pub const TYPE: u64 = 6;
    pub const UNIT: u64 = 7;
    pub const INT: u64 = 8;
    pub const FLOAT: u64 = 9;
    pub const CALL_SITE: u64 = 10;
    pub const POSITION: u64 = 11;
    pub const FUSED: u64 = 12;
    pub const FUSED_WITH_METADATA: u64 = 13;
    pub const NAME: u64 = 14;
    pub const UNKNOWN_LOCATION: u64 = 15;
    pub const DENSE_ARRAY: u64 = 17;
    pub const DENSE: u64 = 18;
    pub const RANGE: u64 = 22;
}

pub mod builtin_type {
    pub const INT: u64 = 0;
    pub const FUNCTION: u64 = 2;
    pub const COMPLEX: u64 = 9;
    pub const TENSOR: u64 = 13;
    pub const ENCODED_TENSOR: u64 = 14;
    pub const TUPLE: u64 = 15;
    pub const UNRANKED_TENSOR: u64 = 18;
    pub const PLAIN: &[(u64, &str)] =
        &[(1, "index"), (3, "bf16"), (4, "f16"), (5, "f32"), (6, "f64"), (12, "none")];
}

pub mod vhlo_attr {
    pub const ARRAY: u64 = 1;
    pub const BOOL: u64 = 2;
    pub const API_VERSION: u64 = 5;
    pub const DICT: u64 = 6;
    pub const FLOAT: u64 = 8;
    pub const INT: u64 = 9;
    pub const ALIAS: u64 = 10;
    pub const STRING: u64 = 14;
    pub const TENSOR: u64 = 15;
    pub const TYPE: u64 = 17;
    pub const BOUNDS: u64 = 18;
    pub const ACCURACY: u64 = 20;
    pub const ENUMERATIONS: &[(u64, &str)] = &[
        (3, "comparison_direction"),
        (4, "comparison_type"),
        (7, "fft_type"),
        (11, "precision"),
        (12, "rng_algorithm"),
        (13, "rng_distribution"),
        (16, "transpose"),
    ];
}

pub mod vhlo_type {
    pub const COMPLEX: u64 = 1;
    pub const FUNCTION: u64 = 8;
    pub const TENSOR: u64 = 20;
    pub const ENCODED_TENSOR: u64 = 21;
    pub const TUPLE: u64 = 23;
    pub const QUANTIZED: u64 = 24;
    pub const UNRANKED_TENSOR: u64 = 25;
    pub const QUANTIZED_BY_AXIS: u64 = 30;
    #[rustfmt::skip]
    pub const PLAIN: &[(u64, &str)] = &[
        (0, "i1"), (2, "bf16"), (3, "f16"), (4, "f32"), (5, "f64"), (6, "f8E4M3FN"), (7, "f8E5M2"),
        (9, "index"), (10, "i4"), (11, "i8"), (12, "i16"), (13, "i32"), (14, "i64"), (15, "ui4"),
        (16, "ui8"), (17, "ui16"), (18, "ui32"), (19, "ui64"), (22, "!stablehlo.token"),
        (26, "!shape.witness"), (27, "f8E4M3FNUZ"), (28, "f8E5M2FNUZ"), (29, "f8E4M3B11FNUZ"),
        (31, "i2"), (32, "ui2"), (33, "none"), (34, "tf32"), (35, "f8E4M3"), (36, "f8E3M4"),
        (37, "f4E2M1FN"), (38, "f6E2M3FN"), (39, "f6E3M2FN"), (40, "f8E8M0FNU"),
    ];
    /// The first code of each run, and the version that brought it.
    pub const SINCE: &[(u64, [u16; 3])] = &[
        (27, [0, 10, 0]),
        (29, [0, 11, 0]),
        (30, [0, 18, 0]),
        (31, [1, 2, 0]),
        (33, [1, 6, 0]),
        (35, [1, 7, 0]),
        (37, [1, 8, 0]),
    ];
}

/// MLIR's mark for a dynamic size.
pub const DYNAMIC_SIZE: i64 = i64::MIN;
