//! The Python objects of a TensorFlow 2 model, as the SavedModel and its checkpoint record them.

use std::collections::BTreeMap;

use super::{DataType, TensorShapeProto, VersionDef};
use crate::protobuf::{Ignored, Lazy, message};

message! {
    /// Node 0 is the root.
    SavedObjectGraph {
        1 nodes: Vec<SavedObject>,
        2 concrete_functions: BTreeMap<String, Lazy<SavedConcreteFunction>>,
    }

    ObjectReference { 1 node_id: i32, 2 local_name: String }

    SavedObject {
        1 children: Vec<ObjectReference>,
        3 slot_variables: Ignored,
        4 user_object: Option<SavedUserObject>,
        5 asset: Option<SavedAsset>,
        6 function: Option<SavedFunction>,
        7 variable: Option<SavedVariable>,
        8 bare_concrete_function: Option<SavedBareConcreteFunction>,
        9 constant: Option<SavedConstant>,
        10 resource: Option<SavedResource>,
        11 saveable_objects: Ignored,
        12 captured_tensor: Ignored,
        13 registered_name: Ignored,
        14 serialized_user_proto: Ignored,
        15 dependencies: Ignored,
        16 registered_saver: Ignored,
    }

    SavedUserObject { 1 identifier: String, 2 version: Option<VersionDef>, 3 metadata: Ignored }

    SavedAsset { 1 asset_file_def_index: i32 }

    SavedFunction { 1 concrete_functions: Vec<String>, 2 function_spec: Ignored }

    SavedVariable {
        1 dtype: DataType,
        2 shape: Option<TensorShapeProto>,
        3 trainable: bool,
        4 synchronization: Ignored,
        5 aggregation: Ignored,
        6 name: String,
        7 device: String,
        8 experimental_distributed_variable_components: Ignored,
    }

    SavedBareConcreteFunction {
        1 concrete_function_name: String,
        2 argument_keywords: Vec<String>,
        3 allowed_positional_arguments: i64,
        4 function_spec: Ignored,
    }

    SavedConstant { 1 operation: String }

    SavedResource { 1 device: String }

    SavedConcreteFunction {
        /// The objects that the function captures, which are its last arguments.
        2 bound_inputs: Vec<i32>,
        3 canonicalized_input_signature: StructuredValue,
        4 output_signature: StructuredValue,
    }

    /// A nest of Python values. Only its containers and tensors matter here.
    StructuredValue {
        1 none_value: Ignored,
        11 float64_value: Ignored,
        12 int64_value: Ignored,
        13 string_value: Ignored,
        14 bool_value: Ignored,
        31 tensor_shape_value: Ignored,
        32 tensor_dtype_value: Ignored,
        33 tensor_spec_value: Option<TensorSpecProto>,
        34 type_spec_value: Ignored,
        35 bounded_tensor_spec_value: Ignored,
        51 list_value: SequenceValue,
        52 tuple_value: SequenceValue,
        53 dict_value: DictValue,
        54 named_tuple_value: NamedTupleValue,
        55 tensor_value: Ignored,
        56 numpy_value: Ignored,
    }

    TensorSpecProto { 1 name: String, 2 shape: Option<TensorShapeProto>, 3 dtype: DataType }

    SequenceValue { 1 values: Vec<StructuredValue> }

    DictValue { 1 fields: BTreeMap<String, StructuredValue> }

    PairValue { 1 key: String, 2 value: StructuredValue }

    NamedTupleValue { 1 name: String, 2 values: Vec<PairValue> }

    /// The checkpoint's copy of the object graph. Its nodes have the same numbers.
    TrackableObjectGraph { 1 nodes: Vec<TrackableObject> }

    TrackableObject { 1 children: Vec<ObjectReference>, 2 attributes: Vec<SerializedTensor> }

    SerializedTensor { 1 name: String, 2 full_name: String, 3 checkpoint_key: String }
}
