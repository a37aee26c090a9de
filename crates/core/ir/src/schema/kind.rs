//! Op kinds: small constants that stand for op names.

use std::fmt;
use std::sync::{LazyLock, Mutex, OnceLock};

use super::dialect::{self, SLOTS};
use super::{OpInfo, row};
use crate::store::scope::lock;
use crate::store::table::Table;
use crate::{HashMap, Name};

const OPS_PER_DIALECT: u32 = 4096;
const FIRST_UNLISTED: u32 = SLOTS as u32 * OPS_PER_DIALECT;

/// Rows are parsed on first use, so start-up does not depend on how many there are.
static INFOS: Table<OnceLock<&'static OpInfo>> = Table::new();
static UNLISTED: LazyLock<Mutex<HashMap<Name, OpKind>>> = LazyLock::new(Mutex::default);

/// Which op this is. Ops with a row have a constant, such as `tf::AddV2`, that can be matched on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct OpKind(u32);

impl OpKind {
    #[doc(hidden)]
    pub const fn of_row(slot: u8, row: u32) -> Self {
        assert!(row < OPS_PER_DIALECT && (slot as usize) < SLOTS);
        Self(slot as u32 * OPS_PER_DIALECT + row)
    }

    /// The kind with this full name. A name without a row gets an unregistered kind.
    pub fn named(name: &str) -> Self {
        Self::listed(name).unwrap_or_else(|| {
            let mut unlisted = lock(&UNLISTED);
            let (name, fresh) = (Name::new(name), Self(FIRST_UNLISTED + unlisted.len() as u32));
            *unlisted.entry(name).or_insert_with(|| {
                let info = row::finish(OpInfo::unregistered(fresh, name));
                INFOS.get_or_make(fresh.0).get_or_init(|| info);
                fresh
            })
        })
    }

    /// The kind with this full name, if a registered dialect has a row for it.
    pub fn listed(name: &str) -> Option<Self> {
        let (dialect, short) = name.split_once('.')?;
        dialect::find_row(dialect, short)
    }

    #[inline(always)]
    pub fn info(self) -> &'static OpInfo {
        INFOS.try_get(self.0).and_then(OnceLock::get).copied().unwrap_or_else(|| self.load())
    }

    pub fn name(self) -> &'static str {
        self.info().name.as_str()
    }

    /// A small number for indexing side tables.
    #[inline(always)]
    pub fn id(self) -> u32 {
        self.0
    }

    #[inline(always)]
    pub(crate) fn from_id(id: u32) -> Self {
        Self(id)
    }

    #[cold]
    fn load(self) -> &'static OpInfo {
        INFOS.get_or_make(self.0).get_or_init(|| {
            let dialect = dialect::in_slot((self.0 / OPS_PER_DIALECT) as usize)
                .expect("a dialect is registered before its ops are used");
            let (name, text) = dialect.rows[(self.0 % OPS_PER_DIALECT) as usize];
            let name = Name::new(&format!("{}.{name}", dialect.name));
            let info = row::parse(self, name, dialect, text);
            row::finish(info.unwrap_or_else(|problem| panic!("the row of {name}: {problem}")))
        })
    }
}

impl fmt::Debug for OpKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// Declares a dialect's ops: an [`OpKind`] constant for each, `SLOT`, and the table `ROWS`.
///
/// ```ignore
/// ops! { slot 1;
///     Return "return" "(operands*: any) terminator pure parent(func.func)";
/// }
/// ```
///
/// Each dialect takes a slot of its own, below 64. `schema/row.rs` describes the rows.
#[macro_export]
macro_rules! ops {
    (slot $slot:literal; $($(#[$doc:meta])* $constant:ident $name:literal $row:expr;)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms, clippy::enum_variant_names)]
        enum RowIndex { $($constant),* }

        $(
            $(#[$doc])*
            #[allow(non_upper_case_globals)]
            pub const $constant: $crate::OpKind =
                $crate::OpKind::of_row($slot, RowIndex::$constant as u32);
        )*

        pub const SLOT: u8 = $slot;
        pub static ROWS: &[(&str, &str)] = &[$(($name, $row)),*];
    };
}
