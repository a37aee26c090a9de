//! Turns transfers to and from the host into `mhlo.send` and `mhlo.recv`.
//!
//! ```text
//! tf.XlaSendToHost(%x)  =>  %0 = create_token;  %1 = send(%x, %0)
//! ```
//!
//! A token keeps the transfers in order. It is threaded through the branches, loops and calls that
//! lead to one. A public function keeps its signature, and its callers get a copy.

use tfmill_dialect_hlo::{Family, attrs, mhlo};
use tfmill_dialect_standard::{Function, func};
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{
    Attr, Block, Dict, Editor, HashMap, HashSet, NewOp, Op, Result, Type, Value, ensure, sym,
};
use tfmill_rewrite::{Pass, PassContext};

use crate::patterns::xla_ops::ON_FIRST_CORE;

pub const PASS: Pass = Pass::on_module(
    "xla-legalize-tf-communication",
    "Turns transfers to and from the host into mhlo ops.",
    run,
);

const DEVICE_TO_HOST: i64 = 2;
const HOST_TO_DEVICE: i64 = 3;
const MANUAL_SHARDING: &[u8] = b"\x08\x04";

fn is_transfer(op: Op) -> bool {
    matches!(op.kind(), tf::_XlaHostComputeMlir | tf::XlaRecvFromHost | tf::XlaSendToHost)
}

fn token_type() -> Type {
    Family::Mhlo.token()
}

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let mut callers: HashMap<Op, Vec<Op>> = HashMap::default();
    for call in module.walk().filter(|op| op.is(func::Call)) {
        callers.entry(call.callee().unwrap_or(module)).or_default().push(call);
    }
    let mut involved = HashSet::default();
    let mut pending: Vec<Op> = module.walk().filter(|&op| is_transfer(op)).collect();
    while let Some(function) = pending.pop().and_then(Function::around) {
        if involved.insert(function.op()) {
            pending.extend(callers.get(&function.op()).into_iter().flatten());
        }
    }

    let mut functions: Vec<Function> =
        Function::all_in(module).filter(|function| involved.contains(&function.op())).collect();
    let mut threader = Threader { channel: 0, callees: HashMap::default() };
    for function in
        functions.clone().into_iter().filter(|function| callers.contains_key(&function.op()))
    {
        let callee =
            if function.is_public() { function.duplicate(cx, &function.name()) } else { function };
        functions.extend(function.is_public().then_some(callee));
        threader.callees.insert(function.op(), callee);
    }
    let called: HashSet<Op> = threader.callees.values().map(|callee| callee.op()).collect();
    functions
        .into_iter()
        .try_for_each(|function| threader.function(cx, function, called.contains(&function.op())))
}

struct Threader {
    channel: i64,
    /// For each function with transfers that is called, the one that takes a token.
    callees: HashMap<Op, Function>,
}

impl Threader {
    fn callee(&self, op: Op) -> Option<Function> {
        self.callees.get(&op.callee().filter(|_| op.is(func::Call))?).copied()
    }

    fn function(&mut self, ed: &mut Editor, function: Function, takes_token: bool) -> Result {
        let Some(entry) = function.region(0).only_block() else {
            return Err(
                function.bare_error("'func.func' ops with more than one block are not supported")
            );
        };
        let mut owners = HashSet::default();
        for op in function.walk().filter(|&op| is_transfer(op) || self.callee(op).is_some()) {
            for owner in op
                .ancestors()
                .take_while(|&owner| owner != function.op())
                .filter(|&owner| owner != op)
            {
                let can_pass_token = matches!(owner.kind(), mhlo::Case | mhlo::If | mhlo::While);
                ensure!(
                    op,
                    can_pass_token,
                    "expects ancestor(s) to be of ['mhlo.if', 'func.func']"
                );
                owners.insert(owner);
            }
        }
        let token = match takes_token {
            true => function.add_argument(ed, token_type()),
            false => {
                mhlo::CreateToken.at(function.loc()).result(token_type()).value(ed.at_start(entry))
            }
        };
        let token = self.block(ed, entry, token, &owners);
        if let Some(end) = entry.last().filter(|_| takes_token) {
            ed.append_operands(end, [token]);
            function.sync_signature(ed);
        }
        Ok(())
    }

    /// Gives the token after the last transfer in `block`.
    fn block(
        &mut self,
        ed: &mut Editor,
        block: Block,
        mut token: Value,
        owners: &HashSet<Op>,
    ) -> Value {
        for op in block.ops().collect::<Vec<_>>() {
            if is_transfer(op) {
                token = self.transfer(ed.before(op), op, token);
            } else if let Some(callee) = self.callee(op) {
                let call = with_token(ed, op, Some(token));
                ed.set_attr(call, sym!("callee"), callee.symbol());
                token = call.result(call.result_count() - 1);
            } else if owners.contains(&op) {
                token = self.control_flow(ed, op, token, owners);
            }
        }
        token
    }

    fn control_flow(
        &mut self,
        ed: &mut Editor,
        op: Op,
        token: Value,
        owners: &HashSet<Op>,
    ) -> Value {
        let is_loop = op.is(mhlo::While);
        let op = with_token(ed, op, is_loop.then_some(token));
        for (index, block) in op.regions().filter_map(|region| region.entry()).enumerate() {
            let first =
                if is_loop { ed.add_argument(block, token_type(), op.loc()) } else { token };
            let last = self.block(ed, block, first, owners);
            if let Some(end) = block.last().filter(|_| !is_loop || index == 1) {
                ed.append_operands(end, [last]);
            }
        }
        op.result(op.result_count() - 1)
    }

    fn transfer(&mut self, ed: &mut Editor, op: Op, mut token: Value) -> Value {
        let key = |own| op.str_attr(own).or(op.str_attr(sym!("key"))).unwrap_or_default();
        let mut tokens = Vec::new();
        for (index, x) in op.operands().enumerate() {
            let send = mhlo::Send.at(op.loc()).operands([x, token]).result(token_type());
            let name = format!("{}_dtoh_{index}", key(sym!("send_key")));
            tokens.push(self.on_channel(send, op, DEVICE_TO_HOST, &name).value(ed));
        }
        token = joined(ed, op, std::mem::take(&mut tokens)).unwrap_or(token);
        for (index, result) in op.results().enumerate() {
            let receive =
                mhlo::Recv.at(op.loc()).operand(token).results([result.ty(), token_type()]);
            let name = format!("{}_htod_{index}", key(sym!("recv_key")));
            let receive = self.on_channel(receive, op, HOST_TO_DEVICE, &name).create(ed);
            ed.replace_all_uses(result, receive.result(0));
            tokens.push(receive.result(1));
        }
        token = joined(ed, op, tokens).unwrap_or(token);
        ed.erase(op);
        token
    }

    fn on_channel(&mut self, new: NewOp, op: Op, direction: i64, name: &str) -> NewOp {
        self.channel += 1;
        let rendezvous = Dict::new([
            (sym!("_xla_host_transfer_handler_name"), Attr::string("tf_rendezvous")),
            (sym!("_xla_host_transfer_rendezvous"), Attr::string(name)),
        ]);
        let sharding =
            if op.flag(sym!("manual_sharding")) { MANUAL_SHARDING } else { ON_FIRST_CORE };
        new.attr(
            sym!("channel_handle"),
            attrs::record("mhlo", "channel_handle", &[&[self.channel], &[direction]]),
        )
        .attr(sym!("is_host_transfer"), true)
        .attr(sym!("source_target_pairs"), Family::Mhlo.dims(&[]))
        .attr(sym!("mhlo.frontend_attributes"), rendezvous.as_attr())
        .attr(sym!("mhlo.sharding"), Attr::string(sharding))
    }
}

fn joined(ed: &mut Editor, op: Op, tokens: Vec<Value>) -> Option<Value> {
    match tokens[..] {
        [] | [_] => tokens.first().copied(),
        _ => Some(mhlo::AfterAll.at(op.loc()).operands(tokens).result(token_type()).value(ed)),
    }
}

/// Replaces `op` with one that also gives a token, and may take one.
fn with_token(ed: &mut Editor, op: Op, taken: Option<Value>) -> Op {
    let operands: Vec<Value> = op.operands().chain(taken).collect();
    let new =
        ed.rebuild(op, &operands, &op.results().types().chain([token_type()]).collect::<Vec<_>>());
    ed.replace_op(op, new.results().take(op.result_count()));
    new
}
