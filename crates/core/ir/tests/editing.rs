//! Seeded random edits, checked against a plain model of the block.

use tfmill_ir::builtin::{self, UnrealizedConversionCast as Cast};
use tfmill_ir::{Block, Editor, Loc, Op, Point, Type, Value};

struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % limit
    }
}

/// Makes one random edit, to the IR and to `model`.
fn edit(ed: &mut Editor, block: Block, model: &mut Vec<Op>, random: &mut Random) {
    // Most insertions go to one spot, to use up the gaps there.
    let place =
        if random.below(4) == 0 { random.below(model.len() + 1) } else { model.len().min(3) };
    let point = model.get(place).map_or(Point::End(block), |&op| Point::Before(op));
    let mut pick = || model.get(random.below(model.len().max(1))).copied();
    match (pick(), pick(), random.below(6)) {
        (Some(old), Some(new), 0) if old != new => {
            ed.replace_op(old, new.results());
            model.retain(|&op| op != old);
        }
        (Some(op), Some(other), 1) => ed.append_operands(op, other.results()),
        (Some(op), _, 2) if point != Point::Before(op) => {
            ed.move_op(op, point);
            let from = model.iter().position(|&other| other == op).unwrap();
            model.remove(from);
            model.insert(place - usize::from(from < place), op);
        }
        (operand, ..) => {
            let new =
                Cast.at(Loc::UNKNOWN).operands(operand.map(|op| op.result(0))).result(Type::i1());
            model.insert(place, new.create(ed.at(point)));
        }
    }
}

fn check(block: Block, model: &[Op]) {
    assert!(block.ops().eq(model.iter().copied()));
    assert!(block.ops_reversed().eq(model.iter().rev().copied()));
    assert!(model.windows(2).all(|pair| pair[0].is_before(pair[1]) && !pair[1].is_before(pair[0])));
    let operands: usize = model.iter().map(|op| op.operand_count()).sum();
    assert_eq!(model.iter().flat_map(|op| op.users()).count(), operands);
    assert!(
        model.iter().all(|op| op.result(0).uses().all(|operand| operand.value() == op.result(0)))
    );
}

fn snapshot(block: Block) -> Vec<(Op, Vec<Value>, Vec<Op>)> {
    block.ops().map(|op| (op, op.operands().collect(), op.users().collect())).collect()
}

#[test]
fn order_and_uses_stay_true_and_roll_back() {
    for seed in 0..8 {
        let (ed, random) = (&mut Editor::new(), &mut Random(seed));
        let block = builtin::new_module(ed, Loc::UNKNOWN).body();
        let mut model = Vec::new();
        for _ in 0..200 {
            edit(ed, block, &mut model, random);
            check(block, &model);
        }
        let (before, checkpoint, mut later) = (snapshot(block), ed.checkpoint(), model.clone());
        for _ in 0..100 {
            edit(ed, block, &mut later, random);
            check(block, &later);
        }
        ed.roll_back(checkpoint);
        assert_eq!(snapshot(block), before);
        check(block, &model);
    }
}

#[test]
fn a_scope_releases_its_large_tensors() {
    let weights =
        || tfmill_ir::Attr::tensor(tfmill_ir::Tensor::vector(&(0..1000).collect::<Vec<i32>>()));
    let released = tfmill_ir::Arena::fresh().enter(weights);
    assert!(released.as_tensor().is_none());
    assert_eq!(weights().as_tensor().unwrap().int_at(999), Some(999));
}
