//! A model as one HTML page that needs no network.
//!
//! [`graph`] describes the model as JSON. The scripts in `page/` fold it into name scopes, lay it
//! out and draw it. They only ever treat what it says as text.

mod details;
mod graph;

use tfmill_dialect_tensorflow::executor;
use tfmill_ir::HashMap;

use crate::model::Purpose;
use crate::selection::keep_one_signature;
use crate::verify::compare;
use crate::{Converted, Format, Model, Result, Selection, Source, VerifyOptions, cut, job};

const PAGE: &str = include_str!("page/page.html");
const STYLE: &str = include_str!("page/style.css");
const SCRIPTS: [&str; 6] = [
    include_str!("page/tree.js"),
    include_str!("page/layout.js"),
    include_str!("page/colours.js"),
    include_str!("page/draw.js"),
    include_str!("page/panel.js"),
    include_str!("page/app.js"),
];

/// What a page shows besides the model.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ViewOptions {
    /// The model that this one was converted from. Each op then has its error against that.
    pub against: Option<Source>,
    /// How those errors are measured.
    pub verify: VerifyOptions,
}

/// Makes a page that shows a model's graph, even one that cannot be compiled.
pub fn view(
    source: impl Into<Source>,
    selection: &Selection,
    options: &ViewOptions,
) -> Result<Converted> {
    let imported = Model::import_for(Purpose::Describing, Model::open(&source.into())?, selection)?;
    job::inside(&imported.arena, || {
        let all = imported.entries();
        // Signatures share most of their ops, so one is shown unless more are asked for.
        if selection.signatures.is_empty() && imported.format == Format::SavedModel {
            _ = keep_one_signature(&imported);
        }
        let shown = imported.entries();
        let hidden =
            all.into_iter().filter(|entry| shown.iter().all(|other| other.name != entry.name));
        let hidden = Vec::from_iter(hidden.map(|entry| entry.name));
        let opened = opened_up(&imported);
        let model = opened.as_ref().unwrap_or(&imported);
        let mut errors = HashMap::default();
        if let Some(against) = &options.against {
            let source = Model::load(against.clone(), selection)?.with_kernels_opened();
            let layers = VerifyOptions { layers: true, ..options.verify.clone() };
            if !hidden.is_empty() {
                keep_one_signature(&source)?;
            }
            model.verify()?;
            errors = compare(&source, model, &layers)?.0.op_errors;
        }
        job::report("drawing", None);
        // Inside a script element, only `<` could end the data.
        let data = graph::describe(model, &errors, &hidden).to_string().replace('<', "\\u003c");
        let page = PAGE
            .replacen("/* style */", STYLE, 1)
            .replacen("/* scripts */", &SCRIPTS.join("\n"), 1)
            .replacen("/* model */", &data, 1);
        Ok(Converted::new(move |out| out.write_all(page.as_bytes())))
    })
}

/// A TensorFlow graph without the calls and identities that saving wraps around its layers.
fn opened_up(model: &Model) -> Option<Model> {
    if model.format == Format::Mlir || !model.module.walk().any(|op| op.is(executor::Graph)) {
        return None;
    }
    model.verify().ok()?;
    let copy = model.duplicate();
    copy.run(&[cut::INLINE, &["mill-drop-identities"]].concat()).ok()?;
    let inferred = copy.duplicate();
    Some(if inferred.run(&["tf-shape-inference"]).is_ok() { inferred } else { copy })
}
