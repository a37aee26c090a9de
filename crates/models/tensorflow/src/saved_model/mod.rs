//! A SavedModel becomes a module with `tf_saved_model` semantics.
//!
//! Each signature and initializer is the part of the main graph that it needs. A model without
//! signatures exports the functions of its object graph instead.

mod object_graph;
mod restore;
mod signatures;
mod state;

use tfmill_dialect_tensorflow::saved_model;
use tfmill_ir::{Attr, HashMap, Name, Op, sym};
use tfmill_wire::Bytes;
use tfmill_wire::checkpoint::Checkpoint;
use tfmill_wire::tensorflow::{MetaGraphDef, SavedModel};

use crate::error::bail;
use crate::import::Importer;
use crate::{CHECKPOINT_PREFIX, Error, Result, SERVING_TAG};

#[derive(Clone, Debug, Default)]
pub struct SavedModelOptions {
    /// Chooses among several graphs. If empty, the only one or else the one tagged `serve`.
    pub tags: Vec<String>,
    /// If empty, all of them.
    pub signatures: Vec<String>,
    pub allows_unknown_ops: bool,
}

pub struct ImportedModel {
    /// Its variables are still `tf.VarHandleOp`s, which are to be lifted.
    pub module: Op,
    /// The checkpoint's value for each handle, by `shared_name`.
    pub variables: HashMap<Name, Attr>,
    pub tags: Vec<String>,
    pub tensorflow_version: String,
}

/// Gives the content of a file, named relative to the model's folder.
pub type OpenFile<'a> = &'a dyn Fn(&str) -> tfmill_wire::Result<Bytes>;

pub fn import_saved_model(
    model: SavedModel,
    open: OpenFile<'_>,
    options: &SavedModelOptions,
) -> Result<ImportedModel> {
    let mut meta = choose_graph(model, &options.tags)?;
    let open_checkpoint = || Ok(Checkpoint::open(CHECKPOINT_PREFIX, open)?);
    let chosen = signatures::choose(&meta, &options.signatures)?;
    let (module, variables) = match &meta.object_graph_def {
        Some(objects) if chosen.is_empty() => {
            let mut importer = importer(&meta)?;
            object_graph::import(&mut importer, &meta, &*objects.get()?, &open_checkpoint)?;
            (importer.finish(options.allows_unknown_ops)?, HashMap::default())
        }
        _ => {
            let is_live = signatures::live_nodes(&meta, &chosen)?;
            let state = state::load(&mut meta, &is_live, &open_checkpoint)?;
            let mut importer = importer(&meta)?;
            signatures::import(&mut importer, &meta, &chosen, state.restore_node.as_deref())?;
            (importer.finish(options.allows_unknown_ops)?, state.variables)
        }
    };
    let info = meta.meta_info_def;
    Ok(ImportedModel {
        module,
        variables,
        tags: info.tags,
        tensorflow_version: info.tensorflow_version,
    })
}

fn importer(meta: &MetaGraphDef) -> Result<Importer<'_>> {
    let mut importer = Importer::new(&meta.graph_def)?;
    importer.op_list = Some(&meta.meta_info_def.stripped_op_list);
    importer.trusts_recorded_shapes = true;
    importer.ed.set_attr(importer.module, saved_model::attr::semantics(), Attr::unit());
    let tags = &meta.meta_info_def.tags;
    if *tags != [SERVING_TAG] {
        importer.ed.set_attr(
            importer.module,
            sym!("tf.tags"),
            Attr::array(tags.iter().map(String::as_str)),
        );
    }
    Ok(importer)
}

fn choose_graph(model: SavedModel, tags: &[String]) -> Result<MetaGraphDef> {
    let joined = |tags: &[String]| {
        let sorted: std::collections::BTreeSet<&str> = tags.iter().map(String::as_str).collect();
        Vec::from_iter(sorted).join(",")
    };
    let mut graphs = model.meta_graphs;
    let known: Vec<String> = graphs.iter().map(|graph| joined(&graph.meta_info_def.tags)).collect();
    let name = match (tags, &known[..]) {
        (_, []) => bail!("the SavedModel is empty: it has no graph"),
        ([], [only]) => only.clone(),
        ([], _) => SERVING_TAG.to_owned(),
        _ => joined(tags),
    };
    match known.iter().position(|tags| *tags == name) {
        Some(index) => Ok(graphs.swap_remove(index)),
        None => Err(Error::UnknownName { what: "graph with the tags", name, known }),
    }
}
