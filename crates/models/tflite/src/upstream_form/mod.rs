//! Restyles an imported module as TensorFlow's importer leaves it, for `flatbuffer_translate`.
//!
//! That form says less: writing it again may not give the same file.

mod constants;
mod cut;

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::saved_model;
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Attr, Editor, Loc, LocKind, Name, Op, sym};

use crate::export::operator::INTERMEDIATES;
use crate::import::tensor::type_of;
use crate::{control_edges, locations, stablehlo, stored};

#[derive(Clone, Default)]
pub struct UpstreamForm {
    /// Tensors of the first subgraph that become its inputs. If empty, those that it has.
    pub inputs: Vec<String>,
    pub outputs: Vec<String>,
    /// Drops the ops that no output needs.
    pub prunes: bool,
    /// Leaves the data of constants in the file.
    pub external_constants: bool,
    /// Gives `vhlo` ops, which nothing checks, for `stablehlo` ones.
    pub keeps_versions: bool,
}

impl UpstreamForm {
    pub fn apply(&self, module: Op, file_name: &str) -> Result<(), String> {
        let ed = &mut Editor::new();
        let functions: Vec<Function> = Function::all_in(module).collect();
        cut::at_tensors(ed, functions[0], self)?;
        restore_first_name(ed, &functions);
        locations::restore(ed, module, &functions);
        locate_functions(ed, module, Loc::file(file_name.into(), 0, 0));
        functions.iter().for_each(|&function| trim_entry_names(ed, function));
        for op in module.walk().collect::<Vec<Op>>() {
            name_intermediates(ed, op);
            constants::restyle(ed, op, self.external_constants);
            if op.is(tfl::BasicLSTM) {
                ed.set_attr(op, sym!("asymmetric_quantize_inputs"), false);
            }
        }
        functions.iter().for_each(|function| function.sync_signature(ed));
        stored::forget(ed, module);

        let key = Name::new(control_edges::METADATA_KEY);
        let metadata = module.attr(sym!("tfl.metadata")).and_then(Attr::as_dict);
        let is_whole = !self.prunes;
        if let Some(edges) = metadata.and_then(|all| all.get(key)?.as_bytes()).filter(|_| is_whole)
        {
            control_edges::restore(ed, &functions, edges)
                .ok_or("the control edges do not fit the operators")?;
            let others = metadata.unwrap_or_default().without(key);
            ed.set_attr(module, sym!("tfl.metadata"), others.as_attr());
        }
        stablehlo::restore(ed, module, &functions)?;
        if !self.keeps_versions {
            tfmill_dialect_vhlo::to_stable(ed, module).map_err(|error| error.message.clone())?;
        }
        Ok(())
    }
}

fn locate_functions(ed: &mut Editor, module: Op, file: Loc) {
    ed.set_loc(module, file);
    for function in Function::all_in(module) {
        let loc = Loc::new(LocKind::Name { name: function.name(), child: file });
        ed.set_loc(function.op(), loc);
        function.arguments().for_each(|argument| ed.set_argument_loc(argument, loc));
        function.returns().for_each(|end| ed.set_loc(end, file));
    }
}

/// Only entry points name their inputs and outputs, and only if they have some.
fn trim_entry_names(ed: &mut Editor, function: Function) {
    let key = sym!("tf.entry_function");
    let names = ed.remove_attr(function.op(), key).and_then(Attr::as_dict);
    if let Some(names) = names.filter(|_| function.is_public()) {
        ed.set_attr(
            function.op(),
            key,
            names.filtered(|_, list| list.as_str() != Some("")).as_attr(),
        );
    }
}

/// Among several signatures, the first is not called `main`.
fn restore_first_name(ed: &mut Editor, functions: &[Function]) {
    let first = functions[0];
    let count = functions.iter().flat_map(|f| saved_model::exported_names(f.op())).count();
    let name = first.str_attr(sym!("tfl.subgraph_name")).filter(|name| !name.is_empty());
    if let Some(name) = name.filter(|_| count > 1) {
        let name = first.unused_symbol_name(name);
        ed.set_attr(first.op(), sym!("sym_name"), Attr::string(name.as_str()));
    }
}

fn name_intermediates(ed: &mut Editor, op: Op) {
    let tensors = op.attr(stored::intermediates()).and_then(Attr::as_array).unwrap_or_default();
    if tensors.len() != INTERMEDIATES.len() || !op.info().is_inherent(INTERMEDIATES[0].into()) {
        return;
    }
    for (name, &fields) in INTERMEDIATES.into_iter().zip(tensors) {
        if let Some(ty) = stored::to_table("Tensor", fields).and_then(|table| type_of(&table).ok())
        {
            ed.set_attr(op, name.into(), ty);
        }
    }
    ed.remove_attr(op, stored::intermediates());
}
