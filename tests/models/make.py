"""Writes the small models that the end-to-end tests read. It needs TensorFlow 2.21.

The weights are plain sequences, so that a test can state the values that it expects.
"""

import shutil
import tarfile
import zipfile
from pathlib import Path

import numpy as np
import tensorflow as tf

FOLDER = Path(__file__).parent
v1 = tf.compat.v1


def concrete(function, **specs):
    return tf.function(function, autograph=False).get_concrete_function(**specs)


def sharded():
    """A table stored in slices over several shards, and a second signature with strings."""
    model = tf.Module()
    model.table = tf.Variable(np.arange(64, dtype=np.int32).reshape(16, 4), name="table")
    model.words = tf.Variable(["zero", "one", ""], name="words")
    ids = tf.TensorSpec([None], tf.int32)
    signatures = {
        "embed": concrete(lambda ids: {"rows": tf.gather(model.table, ids)}, ids=ids),
        "spell": concrete(lambda ids: {"text": tf.gather(model.words, ids)}, ids=ids),
    }
    policy = tf.train.experimental.MaxShardSizePolicy(150)
    options = tf.saved_model.SaveOptions(experimental_sharding_callback=policy)
    tf.saved_model.save(model, FOLDER / "sharded", signatures, options)


def control_flow():
    """A loop and a branch, and a signature that writes a variable."""
    model = tf.Module()
    model.count = tf.Variable(7, name="count")

    def serve(x, steps):
        x = tf.while_loop(lambda i, _: i < steps, lambda i, x: (i + 1, x * 2), (0, x))[1]
        return {"y": tf.cond(steps > 2, lambda: -x, lambda: tf.split(x, 2)[1]), "x_sum": x + 1}

    specs = {"x": tf.TensorSpec([None], tf.float32), "steps": tf.TensorSpec([], tf.int32)}
    signatures = {
        "serving_default": concrete(serve, **specs),
        "tick": concrete(lambda: {"count": model.count.assign_add(1)}),
    }
    tf.saved_model.save(model, FOLDER / "control_flow", signatures)


def no_signature():
    model = tf.Module()
    model.scale = tf.Variable(3.0, name="scale")
    spec = [tf.TensorSpec([2], tf.float32)]
    model.apply = tf.function(lambda x: {"y": x * model.scale}, spec, autograph=False)
    tf.saved_model.save(model, FOLDER / "no_signature", signatures={})


def v1_state():
    """Reference variables that are read, partitioned and written, and a mutable table."""
    with tf.Graph().as_default(), v1.Session() as session:
        x = v1.placeholder(tf.float32, [None, 4], "x")
        kernel = v1.get_variable(
            "kernel",
            shape=[4, 2],
            initializer=lambda shape, dtype, partition_info: tf.fill(
                shape, 1.0 + partition_info.var_offset[0]
            ),
            partitioner=v1.fixed_size_partitioner(2),
            use_resource=False,
        )
        total = v1.get_variable("total", initializer=41, use_resource=False)
        table = tf.lookup.experimental.MutableHashTable(tf.string, tf.int64, -1, name="prices")
        key = v1.placeholder(tf.string, [], "key")
        step = v1.placeholder(tf.int32, [], "step")
        session.run(v1.global_variables_initializer())
        session.run(table.insert(["tea"], tf.constant([12], tf.int64)))
        signature = v1.saved_model.predict_signature_def
        signatures = {
            "serving_default": signature({"x": x}, {"y": tf.matmul(x, kernel)}),
            "add": signature({"step": step}, {"total": tf.identity(v1.assign_add(total, step))}),
            "price": signature({"key": key}, {"price": table.lookup(key)}),
        }
        builder = v1.saved_model.Builder(str(FOLDER / "v1_state"))
        builder.add_meta_graph_and_variables(session, ["serve"], signatures)
        builder.save()


def v1_loop():
    v1.disable_control_flow_v2()
    with tf.Graph().as_default() as graph:
        x = v1.placeholder(tf.int32, [], "x")
        tf.identity(v1.while_loop(lambda i: i < 10, lambda i: i + 3, [x]), "y")
    v1.enable_control_flow_v2()
    (FOLDER / "v1_loop.pb").write_bytes(graph.as_graph_def().SerializeToString())


def archives():
    """`no_signature` inside a folder, and as a numbered version."""
    source = FOLDER / "no_signature"
    files = sorted(path for path in source.rglob("*") if path.is_file())
    with zipfile.ZipFile(FOLDER / "no_signature.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for file in files:
            archive.write(file, file.relative_to(FOLDER))
    with tarfile.open(FOLDER / "no_signature.tar.gz", "w:gz") as archive:
        for file in files:
            archive.add(file, f"model/1/{file.relative_to(source)}")


def main():
    for make in (sharded, control_flow, no_signature, v1_state):
        folder = FOLDER / make.__name__
        shutil.rmtree(folder, ignore_errors=True)
        make()
        (folder / "fingerprint.pb").unlink(missing_ok=True)
    v1_loop()
    archives()


if __name__ == "__main__":
    main()
