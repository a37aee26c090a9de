//! Puts a vocabulary file into the model.
//!
//! `"tf.InitializeTableFromTextFileV2"(%table, "words.txt")`, mapping whole lines to their numbers,
//! becomes `"tf.LookupTableImportV2"(%table, ["a", "b"], [0, 1])`.

use std::path::{Component, Path};

use tfmill_dialect_standard::arith;
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, DType, Editor, Op, Result, Type, ensure, sym};
use tfmill_rewrite::{Greedy, Pass, PassContext, PassOption, RuleSet, apply_greedily};

pub const PASS: Pass =
    Pass::on_functions("tf-init-text-file-to-import", "Puts vocabulary files into the model.", run)
        .options(&[PassOption::new(
            "tf-saved-model-dir",
            "",
            "The SavedModel whose `assets` folder holds the files.",
        )]);

pub const TEST_PASS: Pass = Pass::on_functions(
    "tf-init-text-file-to-import-test",
    "Puts a fake vocabulary into the model.",
    run_on_fake_file,
);
pub const SAVED_MODEL_TEST_PASS: Pass = Pass::on_functions(
    "tf-init-text-file-to-import-saved-model-test",
    "Puts a fake vocabulary into the model.",
    run_on_fake_file,
);

const WHOLE_LINE: i64 = -2;
const LINE_NUMBER: i64 = -1;

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    let folder = cx.text_option("tf-saved-model-dir").to_owned();
    import_vocabularies(cx, function, &|name| {
        // A name in a model is data, and may not lead out of the model's folder.
        let name = Path::new(name);
        let stays_inside =
            name.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        let path = match name.file_name() {
            Some(file) if !folder.is_empty() => Path::new(&folder).join("assets").join(file),
            _ if stays_inside => name.to_owned(),
            _ => return Err("the path leaves the current folder".to_owned()),
        };
        let reason = |error: std::io::Error| {
            error.to_string().split(" (os error").next().unwrap_or_default().to_owned()
        };
        std::fs::read(path).map_err(reason)
    })
}

fn run_on_fake_file(cx: &mut PassContext<'_>, function: Op) -> Result {
    import_vocabularies(cx, function, &|_| Ok(b"apple\nbanana\ngrape".to_vec()))
}

/// `read` gives the contents of a file, or why it cannot.
pub fn import_vocabularies(
    ed: &mut Editor,
    function: Op,
    read: &dyn Fn(&str) -> Result<Vec<u8>, String>,
) -> Result {
    let numbers_lines = |op: &Op| {
        (op.int_attr(sym!("key_index")), op.int_attr(sym!("value_index")))
            == (Some(WHOLE_LINE), Some(LINE_NUMBER))
    };
    for op in
        function.walk().filter(|op| op.is(tf::InitializeTableFromTextFileV2) && numbers_lines(op))
    {
        let Some(path) = op
            .operand(1)
            .constant_tensor()
            .filter(|path| path.dtype() == DType::String && path.len() == 1)
        else {
            continue;
        };
        let name = String::from_utf8_lossy(path.element(0));
        let text = read(&name).map_err(|reason| {
            op.error(format_args!(
                "failed to open vocabulary file ({name}): cannot open input file '{name}': {reason}"
            ))
        })?;
        let lines =
            text.split(|&byte| byte == b'\n').map(|line| line.strip_suffix(b"\r").unwrap_or(line));
        let mut words: Vec<Vec<u8>> = lines.map(<[u8]>::to_vec).collect();
        words.pop_if(|last| last.is_empty());
        if let Some(size) =
            op.int_attr(sym!("vocab_size")).and_then(|size| usize::try_from(size).ok())
        {
            ensure!(op, size <= words.len(), "needs {size} words, but {name} has {}", words.len());
            words.truncate(size);
        }
        let (shape, first) = ([words.len() as i64], op.int_attr(sym!("offset")).unwrap_or(0));
        let numbers: Vec<i64> = (0..shape[0]).map(|line| first.wrapping_add(line)).collect();
        let columns =
            [super::strings(&shape, words), Attr::dense_ints(Type::i64(), &shape, &numbers)];
        let columns = columns.map(|column| arith::constant(ed.before(op), op.loc(), column));
        tf::LookupTableImportV2
            .at(op.loc())
            .operand(op.operand(0))
            .operands(columns)
            .replace(ed, op);
    }
    apply_greedily(ed, function, &RuleSet::new(), Greedy::BOTTOM_UP);
    Ok(())
}
