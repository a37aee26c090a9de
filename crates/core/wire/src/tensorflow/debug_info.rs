//! The Python stack that made each node of a graph.

use std::collections::BTreeMap;

use crate::protobuf::{Ignored, message};

message! {
    GraphDebugInfo {
        1 files: Vec<String>,
        /// By `node@function`.
        2 traces: BTreeMap<String, StackTrace>,
        4 frames_by_id: Ignored,
        5 name_to_trace_id: Ignored,
        6 traces_by_id: Ignored,
    }

    StackTrace { 1 file_line_cols: Vec<StackFrame>, 2 frame_id: Ignored }

    StackFrame { 1 file_index: i32, 2 line: i32, 3 col: i32, 4 func: Ignored, 5 code: Ignored }
}
