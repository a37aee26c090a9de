//! Runs a module on tensors, as it stands: no pass goes first, so it can judge the passes.
//!
//! [`machine`] walks functions and keeps their values. Each dialect has a folder with one
//! `execute` function, which decodes an op into primitives for the kernels. What several dialects
//! mean by an op is written once, in [`shared`].

mod datum;
mod fault;
mod hlo;
mod machine;
mod math;
mod mlrt;
mod observer;
mod shared;
mod standard;
mod state;
mod tf;
mod tfl;

use std::rc::Rc;

use datum::{Content, Datum};
pub use fault::{Fault, FaultKind, Result};
use machine::{Constants, Machine, Plans};
pub use observer::{Observer, Origin};
pub use shared::quantization::{dequantize, quantize};
pub use shared::random::Dice;
use state::State;
use tfmill_dialect_runtime::interface;
use tfmill_dialect_standard::{Function, quant};
use tfmill_dialect_tensorflow::{saved_model, types};
use tfmill_ir::{DType, Op, Tensor, Type};
use tfmill_tensor::Bytes;

/// Gives the content of one of the model's assets, or why it cannot.
pub type AssetReader<'a> = Rc<dyn Fn(&str) -> Result<Bytes, String> + 'a>;

pub const DEFAULT_MAX_ITERATIONS: u64 = 100_000;

/// A loaded model, whose variables and tables last from call to call. A clone has its own.
#[derive(Clone)]
pub struct Interpreter<'a> {
    assets: AssetReader<'a>,
    plans: Rc<Plans>,
    constants: Rc<Constants>,
    artifacts: Rc<hlo::Artifacts>,
    state: State,
    max_iterations: u64,
    /// Is asked before each op whether to go on.
    pub may_continue: fn() -> bool,
}

impl<'a> Interpreter<'a> {
    /// Runs the module's initializers. All the loops of one call may go round `max_iterations` times.
    pub fn new(module: Op, assets: AssetReader<'a>, max_iterations: u64) -> Result<Self> {
        let (plans, constants, artifacts, state) = Default::default();
        let mut interpreter = Self {
            assets,
            plans,
            constants,
            artifacts,
            state,
            max_iterations,
            may_continue: || true,
        };
        let lowered = interface::initializers(module).into_iter().filter_map(Function::new);
        for initializer in saved_model::initializers(module).into_iter().chain(lowered) {
            interpreter.call(initializer, &[], &mut ())?;
        }
        interpreter.state.forget_changes();
        Ok(interpreter)
    }

    /// `inputs` are for the arguments that are not bound to a variable or an asset.
    pub fn call(
        &mut self,
        function: Function,
        inputs: &[Tensor],
        observer: &mut dyn Observer,
    ) -> Result<Vec<Tensor>> {
        self.state.start_call();
        let mut arguments = Vec::new();
        for index in 0..function.inputs().len() {
            arguments.push(match (saved_model::bound_input(function, index), inputs.get(index)) {
                (Some(bound), _) => tf::bind(&mut self.state, bound)?,
                (None, Some(input)) => {
                    Datum { content: Content::Tensor(input.clone()), origin: Origin::Input(index) }
                }
                (None, None) => return Err(Fault::new(format!("input {index} has no value"))),
            });
        }
        let results = Machine::new(self, observer).call(function, arguments)?;
        results.iter().map(|result| result.tensor().cloned()).collect()
    }

    /// Whether a call has written something that later calls may read.
    pub fn has_changed(&self) -> bool {
        self.state.has_changed()
    }

    pub fn has_drawn_random_numbers(&self) -> bool {
        self.state.dice != Dice::default()
    }

    /// Some of the strings that the model's tables know.
    pub fn vocabulary(&self, limit: usize) -> Vec<Bytes> {
        self.state.tables().flat_map(|table| table.words().take(limit)).collect()
    }
}

/// How the elements of a value of this type are stored. `None` for handles, lists and the like.
pub fn storage_of(ty: Type) -> Option<DType> {
    match quant::storage_of(ty) {
        Some(storage) if storage.is_signed => Type::int(storage.width).storage(),
        Some(storage) => Type::uint(storage.width).storage(),
        None => {
            let ty = types::drop_ref(ty);
            ty.storage().filter(|&dtype| dtype != DType::String || types::is_string(ty))
        }
    }
}
