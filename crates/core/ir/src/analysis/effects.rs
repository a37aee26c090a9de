//! What an op does besides computing its results.

use crate::{Name, Op, SmallVec, Traits, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
    Allocate,
    Free,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// The memory that this handle refers to.
    Value(Value),
    /// Something that the dialect names, such as a random-number generator.
    Resource(Name),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effect {
    pub access: Access,
    pub target: Target,
}

pub type Effects = SmallVec<[Effect; 2]>;

impl Op {
    /// The op's own effects, leaving out those in its regions. `None` if they are unknown.
    pub fn effects(self) -> Option<Effects> {
        let info = self.info();
        if let Some(hook) = info.effects_hook {
            return hook(self);
        }
        let mut effects = Effects::new();
        for &(access, name) in &info.effects {
            match self.values_named(&name) {
                Some(values) => {
                    effects.extend(values.map(|v| Effect { access, target: Target::Value(v) }))
                }
                None => effects.push(Effect { access, target: Target::Resource(name) }),
            }
        }
        let is_known = self.has(Traits::NO_EFFECTS | Traits::RECURSIVE_EFFECTS);
        (is_known || !info.effects.is_empty()).then_some(effects)
    }

    /// Whether `accept` holds for the known effects of this op and of those that it runs.
    pub fn all_effects(self, mut accept: impl FnMut(&[Effect]) -> bool) -> bool {
        let mut walk = self.walk();
        while let Some(op) = walk.next() {
            if !op.effects().is_some_and(|effects| accept(&effects)) {
                return false;
            }
            if !op.has(Traits::RECURSIVE_EFFECTS) {
                walk.skip_regions();
            }
        }
        true
    }

    #[inline]
    pub fn has_no_effects(self) -> bool {
        let info = self.info();
        (info.traits.contains(Traits::NO_EFFECTS) && info.effects_hook.is_none())
            || self.all_effects(<[Effect]>::is_empty)
    }

    /// Whether the op could be erased if its results were unused: it only reads, or allocates.
    /// As in MLIR, an unregistered op stays even then, since it might be a terminator.
    #[inline]
    pub fn is_removable(self) -> bool {
        !self.has(Traits::TERMINATOR | Traits::SYMBOL | Traits::UNREGISTERED)
            && (self.has_no_effects() || self.all_effects(only_reads_or_allocates))
    }

    #[inline]
    pub fn is_trivially_dead(self) -> bool {
        self.is_unused() && self.is_removable()
    }
}

fn only_reads_or_allocates(effects: &[Effect]) -> bool {
    let is_fresh = |target| {
        matches!(target, Target::Value(_))
            && effects.contains(&Effect { access: Access::Allocate, target })
    };
    effects.iter().all(|effect| effect.access == Access::Read || is_fresh(effect.target))
}
