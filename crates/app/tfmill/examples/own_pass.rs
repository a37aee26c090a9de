//! Caps each ReLU of a model at 6 with a pass of our own, and converts the result.
//!
//! ```sh
//! cargo run -p tfmill --example own_pass -- examples/tiny_cnn capped.tflite
//! ```

use tfmill::pass::{Op, Rewriter};
use tfmill::{Model, Options, Selection, Target};

fn cap_relu<'a>(op: Op<'a>, rewriter: &mut Rewriter<'a>) -> tfmill::Result {
    if op.name() == "tf.Relu" {
        let ty = op.results()[0].ty();
        let capped = rewriter.create("tf.Relu6", &op.operands(), "", &[&ty])?;
        rewriter.replace(&capped.results())?;
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, input, output] = &Vec::from_iter(std::env::args())[..] else {
        return Err("usage: own_pass MODEL OUTPUT.tflite".into());
    };
    let mut model = Model::load(input, &Selection::default())?;
    let count = model.rewrite(cap_relu)?;
    model.run_passes("canonicalize,cse")?;
    tfmill::convert(model, Target::Tflite, &Options::default())?.save(output)?;
    println!("capped {count} ops");
    Ok(())
}
