//! Ends each region with an op that writes what its `tf.CustomAggregator` ops measured to a file.

use std::path::Path;

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, Editor, Op, Region, Result, sym};
use tfmill_rewrite::{Pass, PassContext, PassOption};

pub const PASS: Pass = Pass::on_module(
    "tf-stablehlo-insert-calibration-statistics-saver",
    "Saves what the aggregators measure.",
    run,
)
.options(&[
    PassOption::new("aggregator-ops-to-ignore", "", "Their ids, separated by commas."),
    PassOption::new("calibration-data-dir", "", "The folder of the files."),
]);

struct Savers {
    ignored: Vec<String>,
    folder: String,
    /// How many the current function has.
    count: usize,
}

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let ignored = cx.list_option("aggregator-ops-to-ignore");
    let mut savers = Savers { ignored, folder: cx.option("calibration-data-dir")?, count: 0 };
    for function in Function::all_in(module) {
        savers.count = 0;
        for region in function.walk_post_order().flat_map(Op::regions) {
            savers.add(cx, function, region);
        }
    }
    module.walk_post_order().filter(|&op| runs_saver(op)).for_each(|op| keep_alive(cx, op));
    Ok(())
}

impl Savers {
    fn add(&mut self, ed: &mut Editor, function: Function, region: Region) -> Option<()> {
        let is_wanted = |op: &Op| {
            let id = op.str_attr(sym!("id"));
            op.is(tf::CustomAggregator) && !self.ignored.iter().any(|other| Some(&**other) == id)
        };
        let aggregators: Vec<Op> = region.ops().filter(is_wanted).collect();
        let end = region.only_block()?.last().filter(|_| !aggregators.is_empty())?;
        let all = |name| Attr::array(aggregators.iter().filter_map(|op| op.attr(name)));
        let path = Path::new(&self.folder).join(format!("{}_{}.pb", function.name(), self.count));
        (tf::CalibrationStatisticsSaver.at(end.loc()))
            .operands(aggregators.iter().flat_map(|op| op.results().skip(1)))
            .attr(sym!("calibration_methods"), all(sym!("calibration_method")))
            .attr(sym!("ids"), all(sym!("id")))
            .attr(sym!("output_file_path"), Attr::string(path.to_string_lossy().as_bytes()))
            .create(ed.before(end));
        self.count += 1;
        Some(())
    }
}

/// Whether an op that claims to be stateless has a saver in a region, or in a function it names.
fn runs_saver(op: Op) -> bool {
    let has_saver = |op: Op| op.walk().any(|inner| inner.is(tf::CalibrationStatisticsSaver));
    let names_saver = || {
        let mut found = false;
        op.for_each_symbol_ref(&mut |name| found |= op.resolve(name).is_some_and(has_saver));
        found
    };
    op.flag(sym!("is_stateless")) && (has_saver(op) || names_saver())
}

fn keep_alive(ed: &mut Editor, op: Op) {
    ed.set_attr(op, sym!("is_stateless"), false);
}
