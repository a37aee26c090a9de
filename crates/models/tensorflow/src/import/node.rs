//! What op a node becomes: its kind, attributes and result types.

use tfmill_dialect_tensorflow::tf::registry::{ArgDef, OpDef, is_derived};
use tfmill_dialect_tensorflow::{executor, tf, types};
use tfmill_ir::{Attr, Dict, Name, OpKind, SmallVec, Type, sym};
use tfmill_wire::tensorflow::{AttrValue, DataType, GraphDef, NodeDef, TensorShapeProto};

use super::Importer;
use super::attrs::{element_type, with_shape};
use crate::error::bail;
use crate::{Error, Result};

/// Graphs up to this version wrote a placeholder of unknown shape as a scalar.
const LAST_VERSION_WITHOUT_SCALAR_PLACEHOLDERS: i32 = 21;
/// The most outputs that a node may have.
const MAX_OUTPUTS: usize = 1 << 20;

pub(super) struct NodeOp {
    pub kind: OpKind,
    pub attrs: Dict,
    /// The data results.
    pub results: SmallVec<[Type; 4]>,
    /// The name of each output, and its first result.
    pub groups: Groups,
}

pub(super) type Groups = SmallVec<[(&'static str, usize); 1]>;

/// The kind, attributes, and operand and result element types of a node that stands alone, as in a
/// Flex op. The functions that it names are taken on trust.
pub fn import_node(node: &NodeDef) -> Result<(OpKind, Dict, [Vec<Type>; 2])> {
    let Some(def) = OpDef::named(&node.op) else {
        bail!("can't find registered TF op for {}", node.op)
    };
    let graph = GraphDef::default();
    let mut importer = Importer::new(&graph)?;
    for value in node.attr.values() {
        if let AttrValue::Function(function) = value {
            importer.function_symbols.insert(function.name.clone(), Name::new(&function.name));
        }
    }
    let attrs = Dict::new(importer.node_attrs(&node.attr)?);
    let complete = def.with_defaults(attrs);
    let groups = [sizes(def, &def.inputs, complete)?, sizes(def, &def.outputs, complete)?];
    if groups.iter().any(|sizes| sizes.iter().sum::<i64>() > MAX_OUTPUTS as i64) {
        bail!("the inputs or outputs are too many");
    }
    let outputs = def.output_elements(complete).map_err(bad_attr)?.to_vec();
    let inputs = def.inputs.iter().flat_map(|arg| def.elements(arg, complete).unwrap_or_default());
    let elements = [inputs.collect(), outputs];
    let (kind, attrs) = importer.kind_and_attrs(node, attrs)?;
    Ok((kind, with_group_sizes(kind, attrs, groups), elements))
}

fn with_group_sizes(kind: OpKind, attrs: Dict, groups: [SmallVec<[i64; 8]>; 2]) -> Dict {
    let named = [sym!("operandSegmentSizes"), sym!("resultSegmentSizes")].into_iter().zip(groups);
    let wanted = named.filter(|&(name, _)| kind.info().is_inherent(name));
    wanted.fold(attrs, |attrs, (name, sizes)| {
        attrs.with(name, Attr::dense_array(Type::i32(), &sizes))
    })
}

impl Importer<'_> {
    /// `used_outputs` matters only for an op that nothing describes.
    pub(super) fn node_op(&mut self, node: &NodeDef, used_outputs: usize) -> Result<NodeOp> {
        let mut attrs = self.node_attrs(&node.attr)?;
        attrs.push((sym!("device"), node.device.as_str().into()));
        let Some(def) = self.definition(&node.op)? else {
            return self.unknown_op(node, Dict::new(attrs), used_outputs);
        };
        let attrs = def.with_defaults(Dict::new(attrs));
        let (input_sizes, output_sizes) =
            (sizes(&def, &def.inputs, attrs)?, sizes(&def, &def.outputs, attrs)?);
        let given = node.input.iter().filter(|input| !input.starts_with('^')).count();
        match (input_sizes.iter().sum::<i64>(), output_sizes.iter().sum::<i64>()) {
            (inputs, _) if inputs != given as i64 => {
                bail!("{} takes {inputs} inputs here, but has {given}", node.op)
            }
            (_, outputs) if outputs > MAX_OUTPUTS as i64 => bail!("{outputs} outputs are too many"),
            _ => {}
        }

        let elements = def.output_elements(attrs).map_err(bad_attr)?;
        let results = elements.iter().enumerate();
        let results =
            results.map(|(index, &element)| self.result_type(node, attrs, index, element));
        let results = results.collect::<Result<_>>()?;
        let starts = output_sizes
            .iter()
            .scan(0, |next, &size| Some(std::mem::replace(next, *next + size as usize)));
        let groups = def.outputs.iter().map(|output| output.name).zip(starts).collect();

        let (kind, attrs) = self.kind_and_attrs(node, attrs)?;
        let attrs = with_group_sizes(kind, attrs, [input_sizes, output_sizes]);
        let attrs = attrs.filtered(|name, _| !is_derived(kind, name));
        Ok(NodeOp { kind, attrs, results, groups })
    }

    fn kind_and_attrs(&mut self, node: &NodeDef, attrs: Dict) -> Result<(OpKind, Dict)> {
        if self.library.contains(&node.op) {
            let flag = sym!("_disable_call_shape_inference");
            let attrs = attrs.with(flag, attrs.get(flag).unwrap_or(false.into()));
            let callee = Attr::symbol(self.symbol_of(&node.op)?);
            return Ok((tf::LegacyCall, attrs.with(sym!("f"), callee)));
        }
        let with_state = || attrs.with(sym!("is_stateless"), node.op.starts_with("Stateless"));
        Ok(match node.op.as_str() {
            "If" | "StatelessIf" => (tf::If, with_state()),
            "Case" | "StatelessCase" => (tf::Case, with_state()),
            "While" | "StatelessWhile" => match node.list_attr("output_shapes") {
                Some(list) if !list.shape.is_empty() => {
                    (tf::While, with_state().with(sym!("shape_invariant"), Attr::unit()))
                }
                _ => (tf::While, with_state()),
            },
            "Switch" | "RefSwitch" => (executor::Switch, attrs),
            "_SwitchN" => (executor::SwitchN, attrs),
            "Merge" | "RefMerge" => (executor::Merge, attrs),
            "Enter" | "RefEnter" => (executor::Enter, attrs),
            "Exit" | "RefExit" => (executor::Exit, attrs),
            "NextIteration" | "RefNextIteration" => (executor::NextIterationSink, attrs),
            "LoopCond" => (executor::LoopCond, attrs),
            "ControlTrigger" => (executor::ControlTrigger, attrs),
            op => (OpKind::named(&format!("tf.{op}")), attrs),
        })
    }

    /// As much of the type as the node states. Shape inference finds the rest.
    fn result_type(
        &self,
        node: &NodeDef,
        attrs: Dict,
        index: usize,
        element: Type,
    ) -> Result<Type> {
        let listed = |name| node.list_attr(name).and_then(|list| list.shape.get(index));
        let held = |dtype, shape| {
            let element =
                attrs.get(dtype).and_then(Attr::as_type).ok_or(dtype).map_err(bad_attr)?;
            with_shape(element, shape)
        };
        let stated = match node.op.as_str() {
            "Const" => {
                let ty = attrs.get(sym!("value")).and_then(Attr::ty);
                let ty = ty.filter(|ty| ty.is_tensor() && ty.element() == element);
                return ty.ok_or_else(|| bad_attr(sym!("value")));
            }
            "VarHandleOp" => {
                let held = held(sym!("dtype"), node.shape_attr("shape"))?;
                return Ok(Type::tensor(&[], types::resource(&[held])));
            }
            "TensorListReserve" | "EmptyTensorList" => {
                let held = held(sym!("element_dtype"), None)?;
                return Ok(Type::tensor(&[], types::variant(&[held])));
            }
            "Merge" | "RefMerge" if index == 1 => return Ok(Type::tensor(&[], element)),
            "LoopCond" => return Ok(Type::tensor(&[], element)),
            "Placeholder" => self.placeholder_shape(node),
            "PlaceholderV2" | "PlaceholderWithDefault" | "VariableV2" | "InfeedDequeue" => {
                node.shape_attr("shape")
            }
            "InfeedDequeueTuple" => listed("shapes"),
            "While"
            | "StatelessWhile"
            | "IteratorGetNext"
            | "IteratorGetNextSync"
            | "MultiDeviceIteratorGetNextFromShard" => listed("output_shapes"),
            _ => None,
        };
        let recorded = listed("_output_shapes").filter(|_| self.trusts_recorded_shapes);
        with_shape(element, stated.or(recorded))
    }

    fn placeholder_shape<'n>(&self, node: &'n NodeDef) -> Option<&'n TensorShapeProto> {
        let has_scalars = self.producer > LAST_VERSION_WITHOUT_SCALAR_PLACEHOLDERS;
        node.shape_attr("shape").filter(|shape| has_scalars || !shape.dim.is_empty())
    }

    fn declared_outputs(&self, node: &NodeDef) -> Option<Vec<DataType>> {
        let def = self.translation?.custom_ops.iter().find(|def| def.name == node.op)?;
        let types =
            def.output_arg.iter().map(|arg| node.type_attr(&arg.type_attr).unwrap_or(arg.dtype));
        Some(types.collect())
    }

    /// A custom op. Without `_output_types` its types are a guess, which is recorded so that the
    /// import can be refused.
    fn unknown_op(&mut self, node: &NodeDef, attrs: Dict, used_outputs: usize) -> Result<NodeOp> {
        let listed = node.list_attr("_output_types").map(|list| list.types.clone());
        let elements = match listed.or_else(|| self.declared_outputs(node)) {
            Some(types) => types.into_iter().map(element_type).collect::<Result<_>>()?,
            None if used_outputs > MAX_OUTPUTS => bail!("{used_outputs} outputs are too many"),
            None => {
                *self.unknown_ops.entry(node.op.clone()).or_default() += 1;
                let stated = node.type_attr("T").or(node.type_attr("dtype"));
                vec![stated.map_or(Ok(Type::f32()), element_type)?; used_outputs.max(1)]
            }
        };
        let kind = OpKind::named(&format!("tf.{}", node.op));
        let results = elements.into_iter().map(Type::unranked).collect();
        Ok(NodeOp { kind, attrs, results, groups: Groups::new() })
    }
}

fn sizes(def: &OpDef, args: &[ArgDef], attrs: Dict) -> Result<SmallVec<[i64; 8]>> {
    args.iter().map(|arg| Ok(def.size(arg, attrs).map_err(bad_attr)? as i64)).collect()
}

fn bad_attr(name: Name) -> Error {
    Error::new(format!("the attribute `{name}` is missing or malformed"))
}
