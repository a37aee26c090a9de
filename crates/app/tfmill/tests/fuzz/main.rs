//! Feeds damaged files to each parser, and converts whatever is accepted.
//!
//! A panic, a hang or an outsized allocation fails, and names its seed. `cargo test` tries a few
//! seeds. For more, or to see one again:
//!
//! ```text
//! FUZZ_SECONDS=600 FUZZ_FIRST=1000 cargo test -p tfmill --test fuzz protobuf_text -- --nocapture
//! ```

mod guard;
mod mutate;

use std::fs;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use fastrand::Rng;
use guard::fuzz;
use tfmill::{Array, Arrays, Model, Options, Selection, Source, Target};

const MODELS: [&str; 4] = [
    "examples/tiny_cnn",
    "tests/models/control_flow",
    "tests/models/v1_loop.pb",
    "tests/models/layers.mlir",
];

fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../..").join(path)
}

fn converted(source: Source, target: Target) -> tfmill::Result<Vec<u8>> {
    let model = Model::load(source, &Selection::default())?;
    tfmill::convert(model, target, &Options::default())?.to_bytes()
}

/// Those of the test models that have this form.
fn models_as(target: Target) -> Vec<Vec<u8>> {
    MODELS.iter().filter_map(|path| converted((&repository(path)).into(), target).ok()).collect()
}

fn convert(file: Vec<u8>) -> bool {
    converted(Source::bytes(file), Target::Tflite).is_ok()
}

fn pick<'a>(random: &mut Rng, items: &'a [Vec<u8>]) -> &'a [u8] {
    &items[random.usize(..items.len())]
}

#[test]
fn mlir_text() {
    let folders = ["tests/syntax", "tests/dialects", "tests/passes"].map(repository);
    let mut paths =
        Vec::from_iter(folders.iter().flat_map(fs::read_dir).flatten().flatten().map(|x| x.path()));
    paths.retain(|path| path.extension().is_some_and(|end| end == "mlir"));
    paths.sort();
    let texts = paths.iter().map(|path| fs::read_to_string(path).unwrap());
    let parts = texts.flat_map(|text| {
        Vec::from_iter(text.split("// -----").map(|part| part.as_bytes().to_vec()))
    });
    let seeds = Vec::from_iter(parts.chain(models_as(Target::Mlir)));
    let damage = |random: &mut Rng| mutate::text(pick(random, &seeds), random);
    fuzz("mlir_text", damage, |text| {
        let Ok(mut model) = Model::load(Source::bytes(text), &Selection::default()) else {
            return false;
        };
        model.to_mlir().is_ok() && model.run_passes("tf-shape-inference,canonicalize").is_ok()
    });
}

#[test]
fn bytecode() {
    let seeds = models_as(Target::StableHloArtifact);
    fuzz("bytecode", |random| mutate::binary(pick(random, &seeds), random), convert);
}

#[test]
fn protobuf_text() {
    let seeds = [
        models_as(Target::GraphDefText),
        vec![fs::read(repository("tests/models/dense.pbtxt")).unwrap()],
    ]
    .concat();
    fuzz("protobuf_text", |random| mutate::text(pick(random, &seeds), random), convert);
}

#[test]
fn protobuf_binary() {
    let seeds = models_as(Target::GraphDef);
    fuzz("protobuf_binary", |random| mutate::binary(pick(random, &seeds), random), convert);
}

#[test]
fn flatbuffers() {
    let seeds = models_as(Target::Tflite);
    fuzz("flatbuffers", |random| mutate::binary(pick(random, &seeds), random), convert);
}

fn zipped(files: &[(String, Vec<u8>)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let stored =
        zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for (name, content) in files {
        archive.start_file(name.as_str(), stored).unwrap();
        archive.write_all(content).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// The index is damaged, with its checksums mended.
#[test]
fn checkpoints() {
    let seeds =
        ["examples/tiny_cnn", "tests/models/sharded", "tests/models/v1_state"].map(|model| {
            let names = fs::read_dir(repository(model).join("variables")).unwrap().flatten();
            let names = names.map(|entry| format!("variables/{}", entry.file_name().display()));
            let mut names = Vec::from_iter(names.chain(["saved_model.pb".to_owned()]));
            names.sort();
            let read =
                |name: String| (name.clone(), fs::read(repository(model).join(name)).unwrap());
            let files = Vec::from_iter(names.into_iter().map(read));
            (mutate::checksummed_blocks(&files[files.len() - 1].1), files)
        });
    let damage = |random: &mut Rng| {
        let (blocks, mut files) = random.choice(&seeds).unwrap().clone();
        let (_, index) = files.last_mut().unwrap();
        mutate::behind_checksums(index, &blocks, random);
        zipped(&files)
    };
    fuzz("checkpoints", damage, |file| converted(Source::bytes(file), Target::Mlir).is_ok());
}

/// Either a member is damaged, or the archive around it.
#[test]
fn npz() {
    let mut archive = Vec::new();
    let array = Array::new(&[2, 3], vec![1.5f32; 6]).unwrap();
    Arrays::from_iter([("x".to_owned(), array)]).write_to(&mut archive).unwrap();
    let start = archive.windows(6).position(|bytes| bytes == b"\x93NUMPY").unwrap();
    let member = &archive[start..][..128 + 24];
    let damage = |random: &mut Rng| {
        let mut member = member.to_vec();
        let code = random.choice(["<f4", ">i4", "|S4", "<U1", "|b1", "<c8"]).unwrap();
        let place = member.windows(3).position(|bytes| bytes == b"<f4").unwrap();
        member[place..][..3].copy_from_slice(code.as_bytes());
        match random.u8(..3) {
            0 => mutate::binary(&archive, random),
            1 => zipped(&[("x.npy".into(), mutate::binary(&member, random))]),
            _ => zipped(&[("x.npy".into(), mutate::text(&member, random))]),
        }
    };
    fuzz("npz", damage, |file| {
        Arrays::load(Source::bytes(file)).is_ok_and(|x| x.write_to(&mut Vec::new()).is_ok())
    });
}
