//! A model's memory is used again for the next. Nothing of the first may show through.

use tfmill::{Model, Selection, Source};

fn load(text: &'static str) -> tfmill::Result<Model> {
    Model::load(Source::bytes(text), &Selection::default())
}

#[test]
fn the_functions_of_a_freed_model_are_gone() {
    for _ in 0..4 {
        load("func.func @caller() {\n call @callee() : () -> ()\n return\n}\nfunc.func @callee() {\n return\n}").unwrap();
        let error = load("func.func @caller() {\n call @callee() : () -> ()\n return\n}").err();
        assert!(error.is_some_and(|error| error.to_string().contains("callee")));
    }
}
