//! Overrides the settings of every `tf.BatchFunction` with those of the server.
//!
//! With `tfrt-min-num-batch-threads=4`, `num_batch_threads = 1` becomes `num_batch_threads = 4`.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, Editor, Name, Op, Result, sym};
use tfmill_rewrite::{Pass, PassContext, PassOption};

pub const PASS: Pass = Pass::on_module(
    "tfrt-reconfig-batch-op",
    "Overrides the settings of batch ops.",
    run,
)
.options(&[
    PassOption::new("tfrt-min-num-batch-threads", "1", "The fewest threads."),
    PassOption::new("tfrt-min-max-enqueued-batches", "1", "The shortest limit on a queue."),
    PassOption::new("tfrt-num-batch-threads", "0", "The number of threads, unless 0."),
    PassOption::new("tfrt-max-batch-size", "0", "The largest batch, unless 0."),
    PassOption::new("tfrt-batch-timeout-micros", "0", "The longest wait, unless 0."),
    PassOption::new("tfrt-max-enqueued-batches", "0", "The limit on a queue, unless 0."),
    PassOption::new("tfrt-allowed-batch-sizes", "", "The sizes that batches are padded to."),
    PassOption::new("tfrt-batch-padding-policy", "", "How a batch reaches an allowed size."),
    PassOption::new(PRIORITY_THREADS, "0", "The threads that all priorities share, unless 0."),
]);

const PRIORITY_THREADS: &str = "tfrt-batch-queue-global-prioritization-num-threads";

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let option_for = |prefix: &str, name: &str| format!("{prefix}-{}", name.replace('_', "-"));
    let (mut floors, mut settings) = (Vec::new(), Vec::<(Name, Attr)>::new());
    for name in ["num_batch_threads", "max_enqueued_batches"] {
        floors.push((Name::new(name), cx.option::<i64>(&option_for("tfrt-min", name))?));
    }
    for name in
        ["num_batch_threads", "max_batch_size", "batch_timeout_micros", "max_enqueued_batches"]
    {
        let value: i64 = cx.option(&option_for("tfrt", name))?;
        settings.extend((value > 0).then(|| (name.into(), value.into())));
    }
    let sizes = cx.list_option("tfrt-allowed-batch-sizes");
    let sizes: Option<Vec<i64>> = sizes.iter().map(|size| size.parse().ok()).collect();
    let sizes =
        sizes.ok_or_else(|| module.bare_error("tfrt-allowed-batch-sizes takes integers"))?;
    settings.extend((!sizes.is_empty()).then(|| (sym!("allowed_batch_sizes"), Attr::array(sizes))));
    let policy = cx.text_option("tfrt-batch-padding-policy");
    settings.extend((!policy.is_empty()).then(|| (sym!("batch_padding_policy"), policy.into())));
    let shared_threads: i64 = cx.option(PRIORITY_THREADS)?;

    for batch in module.walk().filter(|op| op.is(tf::BatchFunction)) {
        for &(name, floor) in &floors {
            if batch.int_attr(name) < Some(floor) {
                cx.set_attr(batch, name, floor);
            }
        }
        settings.iter().for_each(|&(name, value)| cx.set_attr(batch, name, value));
        if shared_threads > 0 {
            merge_priorities(cx, batch, shared_threads);
        }
    }
    Ok(())
}

/// Requests of low priority get the settings of the others, where they have none.
fn merge_priorities(ed: &mut Editor, batch: Op, threads: i64) {
    ed.set_attr(batch, sym!("num_batch_threads"), threads);
    ed.set_attr(batch, sym!("mixed_priority_policy"), "priority_merge");
    let is_unset = |attr: Attr| attr.as_int() == Some(0) || attr.as_array() == Some(&[]);
    for name in
        ["allowed_batch_sizes", "batch_timeout_micros", "max_batch_size", "max_enqueued_batches"]
    {
        let low = Name::new(&format!("low_priority_{name}"));
        if let Some(value) = batch.attr_or_default(name.into())
            && batch.attr(low).is_none_or(is_unset)
        {
            ed.set_attr(batch, low, value);
        }
    }
}
