//! Custom calls that tell XLA how a value is divided among devices, or how large it can be.

use tfmill_dialect_tensorflow::{tf, types};
use tfmill_ir::{Attr, NewOp, Op, Value, sym};

use crate::builder::{Hlo, Table, one, sizes};
use crate::patterns::xla_ops::fields;

pub const TABLE: Table = &[
    (&[tf::XlaSetBound], |h, op| {
        let new = annotation(h, "SetBound", op.operand(0))
            .attr(sym!("mhlo.literal"), op.operand(1).constant()?);
        one(h.typed(new, op.operand(0).ty()))
    }),
    (&[tf::XlaSpmdFullToShardShape], |h, op| {
        let (x, sharding) = (op.operand(0), Sharding::of(op)?);
        let share =
            |(axis, &size): (usize, &i64)| (size as u64).div_ceil(sharding.tiles(axis)) as i64;
        let shape: Vec<i64> = sizes(x).iter().enumerate().map(share).collect();
        one(reshard(h, "SPMDFullToShardShape", x, [&sharding.text, MANUAL], &shape))
    }),
    (&[tf::XlaSpmdShardToFullShape], |h, op| {
        let shape = types::as_shape(op.attr(sym!("full_shape"))?)??;
        one(reshard(
            h,
            "SPMDShardToFullShape",
            op.operand(0),
            [MANUAL, &Sharding::of(op)?.text],
            shape,
        ))
    }),
];

const MANUAL: &str = "{manual}";

fn annotation(h: &Hlo, target: &str, x: Value) -> NewOp {
    h.custom_call(target, &[x]).attr(sym!("backend_config"), Attr::string(""))
}

fn reshard(h: &Hlo, target: &str, x: Value, [from, to]: [&str; 2], shape: &[i64]) -> Value {
    let marked = h.typed(
        annotation(h, "Sharding", x).attr(sym!("mhlo.sharding"), Attr::string(from)),
        x.ty(),
    );
    h.typed(
        annotation(h, target, marked).attr(sym!("mhlo.sharding"), Attr::string(to)),
        x.ty().with_shape(shape),
    )
}

struct Sharding {
    grid: Vec<i64>,
    text: String,
}

impl Sharding {
    /// Only a sharding of all axes at once, over a plain list of devices.
    fn of(op: Op) -> Option<Self> {
        const REPLICATED: i64 = 0;
        const TILED: i64 = 3;
        (op.int_attr(sym!("dim"))? < 0 && op.ints_attr(sym!("unspecified_dims"))?.is_empty())
            .then_some(())?;
        let [kind, grid, devices, replicates] =
            fields(op, sym!("manual_sharding"), &[1, 3, 4, 6])?.try_into().ok()?;
        let list = |items: &[i64]| items.iter().map(i64::to_string).collect::<Vec<_>>().join(",");
        let text = match kind.first().copied().unwrap_or(REPLICATED) {
            REPLICATED => "{replicated}".to_owned(),
            TILED if !devices.is_empty() => {
                let suffix = if replicates == [1] { " last_tile_dim_replicate" } else { "" };
                format!("{{devices=[{}]{}{suffix}}}", list(&grid), list(&devices))
            }
            _ => return None,
        };
        Some(Self { grid, text })
    }

    fn tiles(&self, axis: usize) -> u64 {
        self.grid.get(axis).map_or(1, |&count| count.max(1) as u64)
    }
}
