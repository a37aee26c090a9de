//! Runs random functions before and after parallelization, under random schedules. Each op gives a
//! hash of its number and operands, so a wrong value or a broken order of effects changes the result.

use std::collections::HashMap;
use std::fmt::Write;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use fastrand::Rng;
use tfmill_dialect_runtime::{mlrt, tf_mlrt};
use tfmill_dialect_standard::func;
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Op, Value, sym};
use tfmill_rewrite::{Pipeline, Registry, RunOptions};
use tfmill_syntax::{ParseOptions, parse_module};

static PASSES: Registry = Registry(&[tfmill_passes_runtime::PASSES]);

const F: &str = "tensor<f32>";
const R: &str = "tensor<!tf_type.resource<tensor<f32>>>";

fn random_function(rng: &mut Rng) -> String {
    let (mut values, mut body) = (vec!["%x".to_owned(), "%y".to_owned()], String::new());
    for id in 0..rng.usize(3..50) {
        let [a, b] = [(); 2].map(|()| values[rng.usize(..values.len())].clone());
        let op = match rng.usize(..8) {
            0 => format!("\"tf.Const\"() {{id = {id}, value = dense<1.0> : {F}}} : () -> {F}"),
            1 => format!("\"tf.ReadVariableOp\"(%r) {{id = {id}}} : ({R}) -> {F}"),
            2 => {
                writeln!(body, "\"tf.AssignVariableOp\"(%r, {a}) : ({R}, {F}) -> ()").unwrap();
                continue;
            }
            _ => format!("\"tf.Sub\"({a}, {b}) {{id = {id}}} : ({F}, {F}) -> {F}"),
        };
        writeln!(body, "%v{id} = {op}").unwrap();
        values.push(format!("%v{id}"));
    }
    let [a, b] = [values.len() - 1, rng.usize(..values.len())].map(|index| &values[index]);
    format!(
        "func.func @main(%x: {F}, %y: {F}, %r: {R}) -> ({F}, {F}) {{\n{body}return {a}, {b} : {F}, {F}\n}}"
    )
}

struct Thread {
    next: Option<Op>,
    values: HashMap<Value, u64>,
}

/// A promise, its future and a thread's handle are each the index of a cell.
#[derive(Default)]
struct Machine {
    threads: Vec<(Thread, usize)>,
    cells: Vec<Option<u64>>,
    variable: u64,
}

impl Machine {
    fn start(&mut self, function: Op, arguments: &[u64]) -> u64 {
        let values = function.body().arguments().zip(arguments.iter().copied()).collect();
        self.threads.push((Thread { next: function.body().first(), values }, self.cells.len()));
        self.cells.push(None);
        self.cells.len() as u64 - 1
    }

    /// `None` if the thread has ended or must wait.
    fn step(&mut self, index: usize) -> Option<()> {
        let (thread, own_cell) = &self.threads[index];
        let (op, own_cell) = (thread.next?, *own_cell);
        let operands: Vec<u64> = op.operands().map(|value| thread.values[&value]).collect();
        let hash = BuildHasherDefault::<DefaultHasher>::default()
            .hash_one((op.int_attr(sym!("id")), &operands));
        let results = match op.kind() {
            tf::ReadVariableOp => vec![hash ^ self.variable],
            tf::AssignVariableOp => {
                self.variable = operands[1];
                vec![]
            }
            mlrt::Async => vec![self.start(op.resolve_attr(sym!("callee"))?, &operands)],
            tf_mlrt::AllocateFutures | mlrt::AllocateControlFutures => {
                let cells = self.cells.len()..self.cells.len() + op.result_count() / 2;
                self.cells.resize(cells.end, None);
                cells.clone().chain(cells).map(|cell| cell as u64).collect()
            }
            tf_mlrt::TfAwait | mlrt::AwaitControl | mlrt::AwaitHandle => {
                vec![self.cells[operands[0] as usize]?]
            }
            tf_mlrt::TfPromise | mlrt::PromiseControl => {
                assert!(
                    self.cells[operands[0] as usize]
                        .replace(operands[operands.len() - 1])
                        .is_none()
                );
                vec![]
            }
            func::Return => {
                self.cells[own_cell] = Some(hash);
                vec![]
            }
            _ => vec![hash],
        };
        let thread = &mut self.threads[index].0;
        thread.values.extend(op.results().zip(results));
        thread.next = op.next();
        Some(())
    }
}

/// What `@main` returns, the variable's value at that moment, and the number of threads.
fn execute(module: Op, rng: &mut Rng) -> ((u64, u64), usize) {
    let mut machine = Machine::default();
    machine.start(module.lookup_symbol(sym!("main")).unwrap(), &[1, 2, 3]);
    loop {
        if let Some(result) = machine.cells[0] {
            return ((result, machine.variable), machine.threads.len());
        }
        let (count, first) = (machine.threads.len(), rng.usize(..machine.threads.len()));
        assert!(
            (0..count).any(|offset| machine.step((first + offset) % count).is_some()),
            "deadlock"
        );
    }
}

#[test]
fn streams_compute_what_the_function_did() {
    tfmill_dialect_tensorflow::register();
    tfmill_dialect_runtime::register();
    let mut threads = 0;
    for seed in 0..100 {
        let mut rng = Rng::with_seed(seed);
        let module =
            parse_module(random_function(&mut rng).as_bytes(), "random", &ParseOptions::default())
                .unwrap();
        let (expected, _) = execute(module, &mut rng);
        let mut pipeline = Pipeline::new(&PASSES, "builtin.module");
        pipeline
            .append("tf-mlrt-parallelization", &format!("tfrt-cost-threshold={}", rng.u8(1..12)))
            .unwrap();
        assert!(pipeline.run(module, &RunOptions::default()).0, "seed {seed}");
        assert!(tfmill_ir::verify(module).is_empty());
        for _ in 0..5 {
            let (got, count) = execute(module, &mut rng);
            assert_eq!(got, expected, "seed {seed}");
            threads += count - 1;
        }
    }
    assert!(threads > 1000, "only {threads} streams were started");
}
