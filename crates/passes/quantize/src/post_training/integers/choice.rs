//! Decides which ops compute in integers, and says why each of the others does not.

use tfmill_dialect_standard::quant::Uniform;
use tfmill_dialect_standard::{Function, func};
use tfmill_dialect_tensorflow::tf;
use tfmill_dialect_tflite as tfl;
use tfmill_dialect_tflite::quantization::{self, Range};
use tfmill_ir::{Editor, HashMap, HashSet, Op, Value, sym};

use super::Settings;
use super::scales::{for_activations, known_range};
use super::sets::Sets;
use super::ties::{self, Tie};
use crate::post_training::constants::{self, FEWEST_WEIGHTS, is_real};
use crate::post_training::marks;

#[derive(Default)]
pub struct Choice {
    /// The ops whose operands and results have scales of their own, with their width.
    pub rescaling: Vec<(Op, u32)>,
    /// The ops that give no floats, and can read integers of this width as they come.
    pub reading: Vec<(Op, u32)>,
    pub ties: Vec<Tie>,
}

type Reason = &'static str;

const KEPT: Reason = "--keep-float names it";
const NO_KERNEL: Reason = "the runtime has no such integer kernel";
const UNREACHED: Reason = "calibration did not reach it";

struct Chooser<'a> {
    ed: &'a mut Editor,
    settings: &'a Settings,
    /// The functions that run inside a loop.
    looped: HashSet<Op>,
    /// The values that hold a mask such as -1e9 beside ordinary numbers.
    masked: HashSet<Value>,
    from_sizes: HashSet<Op>,
    choice: Choice,
}

pub fn choose(ed: &mut Editor, module: Op, settings: &Settings) -> Choice {
    let (looped, masked, choice) =
        (functions_in_loops(module), HashSet::default(), Choice::default());
    let mut chooser =
        Chooser { ed, settings, looped, masked, from_sizes: computed_from_sizes(module), choice };
    let callers = module.symbol_users();
    let ops = Function::all_in(module).flat_map(|function| function.region(0).ops());
    for op in ops.filter(|&op| needs_choice(op)).collect::<Vec<_>>() {
        if !matches!(op.kind(), tf::While | tf::If) {
            chooser.choose_for(op).unwrap_or_else(|reason| marks::explain(chooser.ed, op, reason));
            continue;
        }
        match ties::of_control_flow(op, chooser.widths(op)[0], &callers) {
            Some(ties) => ties.into_iter().for_each(|tie| chooser.add_carried(tie)),
            None => marks::explain(chooser.ed, op, "other ops call its functions too"),
        }
    }
    ties::of_variables(module, settings.bits).into_iter().for_each(|tie| chooser.add_carried(tie));
    if !settings.integer_only {
        chooser.drop_ties_before_casts(module);
        chooser.drop_idle_ties();
    }
    chooser.choice
}

fn needs_choice(op: Op) -> bool {
    let is_conversion = matches!(op.kind(), tfl::Quantize | tfl::Dequantize | tfl::Densify);
    let is_access = matches!(op.kind(), tfl::ReadVariable | tfl::AssignVariable);
    let computes = op.operand_count() > 0 && op.result_count() > 0 && !is_conversion && !is_access;
    computes && op.operands().chain(op.results()).any(is_real)
}

fn functions_in_loops(module: Op) -> HashSet<Op> {
    let callees = |op: Op| {
        let names = [sym!("cond"), sym!("body"), sym!("then_branch"), sym!("else_branch")];
        names.into_iter().filter_map(move |name| op.resolve_attr(name))
    };
    let mut pending: Vec<Op> =
        module.walk().filter(|op| op.is(tf::While)).flat_map(callees).collect();
    let mut found = HashSet::default();
    while let Some(function) = pending.pop() {
        if found.insert(function) {
            pending.extend(function.walk().flat_map(callees));
        }
    }
    found
}

/// The ops on floats that come from shapes and constants alone, such as the weights of a resize.
fn computed_from_sizes(module: Op) -> HashSet<Op> {
    let (mut without_data, mut found) = (HashSet::default(), HashSet::default());
    for op in module.walk() {
        let is_among = |set: &HashSet<Op>, x: Value| x.def().is_some_and(|def| set.contains(&def));
        let is_free = op.operands().all(|x| is_among(&without_data, x)) && op.has_no_effects();
        if is_free || op.is(tfl::Shape) {
            without_data.insert(op);
        }
        if is_free && (op.is(tfl::Cast) || op.operands().any(|x| is_among(&found, x))) {
            found.insert(op);
        }
    }
    found
}

/// Whether an argument is a stack that a loop only reads steps from, or writes steps to.
fn is_sequence(value: Value) -> bool {
    let is_step = |user: Op| matches!(user.kind(), tfl::Gather | tfl::DynamicUpdateSlice);
    let is_idle = |user: Op| matches!(user.kind(), tfl::Shape | func::Return);
    value.def().is_none()
        && value.users().any(is_step)
        && value.users().all(|user| is_step(user) && user.operand(0) == value || is_idle(user))
}

/// A round of a lowered `Cumprod`. Each squares the leading 1, which must therefore stay exact.
fn is_running_product(op: Op) -> bool {
    let is_shifted = |x: Value, y: Value| x.def_of(tfl::Gather).is_some_and(|x| x.operand(0) == y);
    op.is(tfl::Mul) && op.operand_array().is_some_and(|[x, y]| is_shifted(x, y) || is_shifted(y, x))
}

/// 16-bit kernels interpolate between 513 points, which fails where a function bends sharply.
fn outgrows_table(op: Op) -> bool {
    const WIDEST_EXPONENT: f64 = 32.0;
    match op.kind() {
        tfl::Log | tfl::Rsqrt => true,
        tfl::Exp => known_range(op.operand(0)).is_some_and(|x| x.symmetric().max > WIDEST_EXPONENT),
        _ => false,
    }
}

fn is_weights(value: Value) -> bool {
    constants::floats(value).is_some_and(|weights| weights.len() >= FEWEST_WEIGHTS)
}

impl Chooser<'_> {
    /// The widths to try for an op, best first.
    fn widths(&self, op: Op) -> &'static [u32] {
        // A loop feeds its rounding errors back into itself, and 8 bits do not survive that.
        let is_looped = op.is(tf::While) || op.parent().is_some_and(|f| self.looped.contains(&f));
        let is_table =
            matches!(op.kind(), tfl::Gather | tfl::GatherNd) && is_weights(op.operand(0));
        match self.settings.bits {
            _ if is_table => &[8],
            8 if op.operands().take(1).any(is_sequence) && !op.is(tf::While) => &[8],
            8 if is_looped => &[16, 8],
            8 => &[8],
            _ if self.settings.integer_only => &[16, 8],
            _ => &[16],
        }
    }

    fn choose_for(&mut self, op: Op) -> Result<(), Reason> {
        let moves = quantization::only_moves(op);
        let reads = matches!(op.kind(), tfl::Shape | tfl::Rank | tfl::ArgMax | tfl::ArgMin);
        // Dequantizing for a comparison is exact, and rounding its other side is not.
        let compares = quantization::compares(op);
        if op.has_attr(marks::keep_float()) {
            return Err(KEPT);
        } else if compares && !self.settings.integer_only {
            return Err("comparisons are more exact in float");
        } else if let Some(reason) = self.hazard(op).filter(|_| !self.settings.integer_only) {
            return Err(reason);
        } else if !(moves || reads || compares || quantization::rescales(op)) {
            return Err(NO_KERNEL);
        }
        let bits = self.widths(op).iter().copied().find(|&bits| has_kernel(self.ed, op, bits));
        let bits = bits.ok_or(NO_KERNEL)?;
        if reads {
            self.choice.reading.push((op, bits));
            return Ok(());
        }
        if !self.settings.integer_only && self.hides_numbers(op) {
            self.masked.extend(op.results());
        }
        let mut reals = op.operands().chain(op.results()).filter(|&value| is_real(value));
        reals.try_for_each(|value| self.check_range(value))?;
        check_weights(op)?;
        // The kernels that compare abort on a scale of 1 or more.
        let is_small = |value| known_range(value).is_some_and(|x| x.symmetric().max < 100.0);
        match moves {
            true => self.choice.ties.push(Tie::of_op(op, bits)),
            false if compares && !op.operands().all(is_small) => {
                return Err("its range is too wide");
            }
            false => self.choice.rescaling.push((op, bits)),
        }
        Ok(())
    }

    /// Why a kernel that exists is better not used.
    fn hazard(&self, op: Op) -> Option<Reason> {
        if self.from_sizes.contains(&op) {
            Some("it computes from sizes, which calibration cannot foresee")
        } else if is_running_product(op)
            || op.is(tfl::Concatenation) && op.users().any(is_running_product)
        {
            Some("a running product would compound its rounding")
        } else if self.widths(op)[0] == 16 && outgrows_table(op) {
            Some("its 16-bit kernel is a table that is too coarse")
        } else {
            None
        }
    }

    fn check_range(&self, value: Value) -> Result<(), Reason> {
        let is_finite = |range: Range| range.min.is_finite() && range.max.is_finite();
        match known_range(value) {
            _ if self.masked.contains(&value) => Err("a huge mask would drown its other numbers"),
            Some(range) if is_finite(range) => Ok(()),
            None if value.constant().is_none() => Err(UNREACHED),
            _ => Err("it holds infinities or NaNs"),
        }
    }

    /// Whether the op puts huge numbers beside ones that would then all round to one step.
    fn hides_numbers(&self, op: Op) -> bool {
        const HUGE: f64 = 5e3;
        let width = |value| marks::range_of(value).map_or(0.0, |range| range.max - range.min);
        let whole = op.results().map(width).fold(0.0, f64::max);
        let vanishes = |x: Value| is_real(x) && width(x) > 0.0 && width(x) < whole / 32.0;
        match op.kind() {
            tfl::Add | tfl::Sub | tfl::Select | tfl::SelectV2 if op.operands().any(vanishes) => {
                whole > HUGE
            }
            _ => quantization::only_moves(op) && op.operands().any(|x| self.masked.contains(&x)),
        }
    }

    /// A branch that never ran has no ranges, so one member with a range is enough.
    fn add_carried(&mut self, mut tie: Tie) {
        if tie.members.iter().copied().any(is_sequence) {
            tie.bits = self.settings.bits;
        }
        let checks: Vec<_> = tie.members.iter().map(|&value| self.check_range(value)).collect();
        let reason = match checks.iter().find_map(|x| x.err().filter(|&why| why != UNREACHED)) {
            _ if tie.ops.iter().any(|op| op.has_attr(marks::keep_float())) => KEPT,
            Some(reason) => reason,
            None if checks.iter().any(Result::is_ok) => return self.choice.ties.push(tie),
            None => UNREACHED,
        };
        tie.ops.iter().for_each(|&op| marks::explain(self.ed, op, reason));
    }

    /// Floats that become integers are often indices or flags, and 0.99 would be cut down to 0.
    fn drop_ties_before_casts(&mut self, module: Op) {
        let ties = &mut self.choice.ties;
        let members =
            ties.iter().enumerate().flat_map(|(at, tie)| tie.members.iter().map(move |&x| (x, at)));
        let tie_of: HashMap<Value, usize> = members.collect();
        let casts = module.walk().filter(|op| op.is(tfl::Cast) && op.ty().element().is_int());
        let (mut pending, mut is_exact) =
            (Vec::from_iter(casts.flat_map(Op::operands)), vec![false; ties.len()]);
        while let Some(value) = pending.pop() {
            if let Some(&at) = tie_of.get(&value)
                && !std::mem::replace(&mut is_exact[at], true)
            {
                pending.extend(ties[at].values());
            }
        }
        let mut is_exact = is_exact.into_iter();
        for op in ties.extract_if(.., |_| is_exact.next() == Some(true)).flat_map(|tie| tie.ops) {
            marks::explain(self.ed, op, "its numbers are cast to integers, so must be exact");
        }
    }

    /// Rounding a tensor only to move it between float ops would gain nothing.
    fn drop_idle_ties(&mut self) {
        let mut regions = Sets::default();
        for tie in &self.choice.ties {
            let values = tie.values().filter(|value| value.constant().is_none());
            values.clone().zip(values.skip(1)).for_each(|(a, b)| _ = regions.join(a, b));
        }
        let computed =
            self.choice.rescaling.iter().flat_map(|(op, _)| op.operands().chain(op.results()));
        let needs_integers = |tie: &&Tie| {
            let is_dequantized = |value: Value| value.def_of(tfl::Dequantize).is_some();
            tie.values().any(|value| is_weights(value) || is_dequantized(value))
        };
        let anchors =
            computed.chain(self.choice.ties.iter().filter(needs_integers).flat_map(Tie::values));
        let busy: HashSet<Value> = anchors.map(|value| regions.find(value)).collect();
        let is_busy = |tie: &Tie| tie.members.iter().any(|&x| busy.contains(&regions.find(x)));
        for tie in self.choice.ties.extract_if(.., |tie| !is_busy(tie)) {
            tie.ops
                .iter()
                .for_each(|&op| marks::explain(self.ed, op, "the ops around it are in float"));
        }
    }
}

/// Tries the op with quantized types, and undoes that.
fn has_kernel(ed: &mut Editor, op: Op, bits: u32) -> bool {
    // The runtime has this kernel, though the op's row does not say so.
    if op.is(tfl::DynamicUpdateSlice) {
        return true;
    }
    // And it lacks this one, though the row lists it.
    if op.is(tfl::L2Normalization) && bits == 16 {
        return false;
    }
    let any_range = |bits| for_activations(Range { min: -1.0, max: 1.0 }, bits).to_type();
    let affine = quantization::affine(op);
    let mut types = HashMap::default();
    for (index, value) in op.operands().chain(op.results()).enumerate().filter(|x| is_real(x.1)) {
        let is_weights = affine.is_some_and(|affine| affine.weights == index);
        types.insert(value, any_range(if is_weights { 8 } else { bits }));
    }
    let checkpoint = ed.checkpoint();
    types.into_iter().for_each(|(x, element)| ed.set_type(x, x.ty().with_element(element)));
    let is_runnable = tfl::check_runnable(op);
    ed.roll_back(checkpoint);
    is_runnable
}

fn check_weights(op: Op) -> Result<(), Reason> {
    let Some(affine) = quantization::affine(op) else { return Ok(()) };
    let (weights, bias) = (op.operand(affine.weights), op.operand(affine.bias));
    let is_symmetric =
        |x: Uniform| x.storage.width == 8 && x.zero_points.iter().all(|&zero| zero == 0);
    if !bias.ty().is_none() && constants::floats(bias).is_none() {
        return Err("its bias is not a plain constant");
    }
    match Uniform::of(weights.ty()).is_none_or(is_symmetric) {
        true => Ok(()),
        false => Err("its weights are quantized in another way"),
    }
}
