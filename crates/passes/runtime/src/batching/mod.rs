//! Passes on `tf.BatchFunction`, which joins the inputs of concurrent requests.

pub mod deduplicate;
pub mod reconfigure;
