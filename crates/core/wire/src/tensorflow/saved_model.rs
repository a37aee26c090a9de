//! SavedModels and their signatures.

use std::collections::BTreeMap;
use std::io;

use bytes::Bytes;

use super::{DataType, GraphDef, OpList, SavedObjectGraph, TensorProto, TensorShapeProto};
use crate::Result;
use crate::protobuf::{Decoder, Encoder, Ignored, Lazy, Parser, Printer, Value, WireType, message};

message! {
    SavedModel { 1 saved_model_schema_version: i64, 2 meta_graphs: Vec<MetaGraphDef> }

    MetaGraphDef {
        1 meta_info_def: MetaInfoDef,
        2 graph_def: GraphDef,
        3 saver_def: Option<SaverDef>,
        4 collection_def: BTreeMap<String, CollectionDef>,
        5 signature_def: BTreeMap<String, SignatureDef>,
        6 asset_file_def: Vec<AssetFileDef>,
        7 object_graph_def: Option<Lazy<SavedObjectGraph>>,
    }

    MetaInfoDef {
        1 meta_graph_version: String,
        /// The ops that the model uses, custom ones included.
        2 stripped_op_list: Lazy<OpList>,
        3 any_info: Ignored,
        4 tags: Vec<String>,
        5 tensorflow_version: String,
        6 tensorflow_git_version: String,
        7 stripped_default_attrs: bool,
        8 function_aliases: BTreeMap<String, String>,
    }

    SaverDef {
        1 filename_tensor_name: String,
        2 save_tensor_name: String,
        3 restore_op_name: String,
        4 max_to_keep: i32,
        5 sharded: bool,
        6 keep_checkpoint_every_n_hours: f32,
        7 version: CheckpointFormat,
    }

    NodeList { 1 value: Vec<String> }

    BytesList { 1 value: Vec<Bytes> }

    Any { 1 type_url: String, 2 value: Bytes }

    AnyList { 1 value: Vec<Any> }

    CollectionDef {
        1 node_list: NodeList,
        2 bytes_list: BytesList,
        3 int64_list: Ignored,
        4 float_list: Ignored,
        5 any_list: AnyList,
    }

    CooSparse {
        1 values_tensor_name: String,
        2 indices_tensor_name: String,
        3 dense_shape_tensor_name: String,
    }

    CompositeTensor { 1 type_spec: Ignored, 2 components: Vec<TensorInfo> }

    TensorInfo {
        1 name: String,
        2 dtype: DataType,
        3 tensor_shape: Option<TensorShapeProto>,
        4 coo_sparse: Option<CooSparse>,
        5 composite_tensor: Option<CompositeTensor>,
    }

    SignatureDef {
        1 inputs: BTreeMap<String, TensorInfo>,
        2 outputs: BTreeMap<String, TensorInfo>,
        3 method_name: String,
        4 defaults: BTreeMap<String, TensorProto>,
    }

    AssetFileDef { 1 tensor_info: TensorInfo, 2 filename: String }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CheckpointFormat(i32);

impl CheckpointFormat {
    /// An index and shards.
    pub const V2: Self = Self(2);
}

impl Value for CheckpointFormat {
    const WIRE: WireType = WireType::Varint;

    fn decode(&mut self, from: &mut Decoder<'_>) -> Result {
        self.0.decode(from)
    }

    fn parse(&mut self, from: &mut Parser<'_>) -> Result {
        let number = |word: &str| match word {
            "LEGACY" => Some(0),
            _ => word.trim_start_matches('V').parse().ok(),
        };
        from.word_as("a format such as V2", number).map(|value| self.0 = value)
    }

    fn encode(&self, to: &mut Encoder) {
        self.0.encode(to);
    }

    fn print(&self, name: &str, to: &mut Printer<'_>) -> io::Result<()> {
        to.scalar(name, &self.0)
    }

    fn is_default(&self) -> bool {
        self.0 == 0
    }
}
