//! SSA names: their scopes, their uses, and uses that come before their definitions.

use tfmill_ir::{HashMap, Loc, NewOp, Point, Result, Type, Value, builtin};

use super::Parser;
use super::tokens::Number;

/// `%name` or `%name#1`, not yet looked up.
#[derive(Clone, Copy)]
pub struct Operand<'a> {
    pub(super) name: &'a [u8],
    member: u32,
    pub offset: usize,
}

impl<'a> Operand<'a> {
    pub fn name(&self) -> &'a [u8] {
        self.name
    }
}

/// Consecutive results that share a name, or one block argument.
#[derive(Clone, Copy)]
struct Group {
    first: Value,
    count: u32,
}

/// Most names are one of a few stems and a counter, such as `%12` or `%cst_3`. Those are kept in
/// plain vectors, which beats hashing on large functions by staying in the cache.
#[derive(Default)]
pub(super) struct ValueNames<'a> {
    counted: Vec<(&'a [u8], Vec<Option<Group>>)>,
    others: HashMap<&'a [u8], Group>,
    /// Every name in scope, in order of definition.
    defined: Vec<Place<'a>>,
    /// Placeholders for names not yet defined.
    forward: HashMap<&'a [u8], Vec<(Operand<'a>, Value)>>,
}

enum Place<'a> {
    Counted { stem: u32, counter: u32 },
    Other(&'a [u8]),
}

const MAX_STEMS: usize = 12;
/// How far past the end of its vector a counter may jump.
const MAX_JUMP: usize = 4096;

#[inline(always)]
fn split_counter(name: &[u8]) -> Option<(&[u8], usize)> {
    let (mut counter, mut scale, mut stem) = (0, 1, name);
    while let [shorter @ .., digit @ b'0'..=b'9'] = stem
        && scale < 1_000_000_000
    {
        (counter, scale, stem) = (counter + usize::from(digit - b'0') * scale, scale * 10, shorter);
    }
    // `%07` and `%7` are different names.
    (scale == 10 || (scale > 10 && name[stem.len()] != b'0')).then_some((stem, counter))
}

impl<'a> ValueNames<'a> {
    #[inline(always)]
    fn stem_index(&self, stem: &[u8]) -> Option<usize> {
        // Stems are a few bytes long, too short for a call to `memcmp` to pay.
        self.counted
            .iter()
            .position(|(known, _)| known.len() == stem.len() && known.iter().eq(stem))
    }

    #[inline]
    fn get(&self, name: &[u8]) -> Option<Group> {
        let counted = split_counter(name)
            .and_then(|(stem, counter)| *self.counted[self.stem_index(stem)?].1.get(counter)?);
        counted
            .or_else(|| if self.others.is_empty() { None } else { self.others.get(name).copied() })
    }

    #[inline]
    fn insert(&mut self, name: &'a [u8], group: Group) {
        let place = self.insert_counted(name, group).unwrap_or_else(|| {
            self.others.insert(name, group);
            Place::Other(name)
        });
        self.defined.push(place);
    }

    #[inline]
    fn insert_counted(&mut self, name: &'a [u8], group: Group) -> Option<Place<'a>> {
        let (stem, counter) = split_counter(name)?;
        let index = self.stem_index(stem).or_else(|| {
            (self.counted.len() < MAX_STEMS).then(|| self.counted.push((stem, Vec::new())))?;
            Some(self.counted.len() - 1)
        })?;
        let groups = &mut self.counted[index].1;
        if counter >= groups.len() {
            (counter < 4 * self.defined.len() + MAX_JUMP)
                .then(|| groups.resize(counter + 64, None))?;
        }
        groups[counter] = Some(group);
        Some(Place::Counted { stem: index as u32, counter: counter as u32 })
    }

    pub fn enter_scope(&self) -> usize {
        self.defined.len()
    }

    pub fn leave_scope(&mut self, scope: usize) {
        for place in self.defined.drain(scope..) {
            match place {
                Place::Counted { stem, counter } => {
                    self.counted[stem as usize].1[counter as usize] = None
                }
                Place::Other(name) => _ = self.others.remove(name),
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.defined.is_empty() && self.forward.is_empty()
    }
}

impl<'a> Parser<'a> {
    #[inline]
    pub fn operand(&mut self) -> Result<Operand<'a>> {
        if !self.at(b'%') {
            return Err(self.missing("expected SSA operand"));
        }
        let mut operand = Operand { offset: self.pos, name: self.sigil_name()?, member: 0 };
        if self.at(b'#') && self.byte(self.pos + 1).is_ascii_digit() {
            let member =
                Number::Decimal(self.sigil_name()?).magnitude().and_then(|n| n.try_into().ok());
            operand.member = member.ok_or_else(|| self.error("invalid SSA value result number"))?;
        }
        Ok(operand)
    }

    /// Any number of operands between commas.
    pub fn operands(&mut self) -> Result<Vec<Operand<'a>>> {
        if self.at(b'%') { self.separated(Self::operand) } else { Ok(Vec::new()) }
    }

    /// Adds `%a, %b : i32, f32`, if it is here, to the operands of `op`.
    pub fn typed_operands(&mut self, op: &mut NewOp) -> Result {
        let operands = self.operands()?;
        if operands.is_empty() {
            return Ok(());
        }
        self.expect(b':')?;
        let types = self.types()?;
        self.add_operands(op, &operands, &types)
    }

    /// Looks up `operands`, which must have `types`, and adds them to `op`.
    pub fn add_operands(
        &mut self,
        op: &mut NewOp,
        operands: &[Operand<'a>],
        types: &[Type],
    ) -> Result {
        if operands.len() != types.len() {
            let (found, wanted) = (operands.len(), types.len());
            let message = format_args!(
                "number of operands and types do not match: got {found} operands and {wanted} types"
            );
            return Err(
                self.op_error(operands.first().map_or(self.pos, |first| first.offset), message)
            );
        }
        for (&operand, &ty) in operands.iter().zip(types) {
            op.operands.push(self.resolve(operand, ty)?);
        }
        Ok(())
    }

    #[inline]
    pub fn resolve(&mut self, operand: Operand<'a>, ty: Type) -> Result<Value> {
        let value = match self.values.get(operand.name) {
            Some(group) if operand.member == 0 => group.first,
            Some(group) => member(group, operand.member).ok_or_else(|| {
                self.error_at(operand.offset, "reference to invalid result number")
            })?,
            None => self.placeholder(operand, ty),
        };
        if value.ty() == ty {
            return Ok(value);
        }
        let (name, prior) = (operand.name.escape_ascii(), value.ty());
        let message = format!(
            "use of value '%{name}' expects different type than prior uses: '{ty}' vs '{prior}'"
        );
        Err(self
            .error_at(operand.offset, message)
            .with_note(self.first_mention(operand, value), "prior use here"))
    }

    fn first_mention(&self, operand: Operand<'a>, value: Value) -> Loc {
        let mut placeholders = self.values.forward.get(operand.name).into_iter().flatten();
        placeholders
            .find(|entry| entry.1 == value)
            .map_or(value.loc(), |entry| self.loc_at(entry.0.offset))
    }

    #[cold]
    fn placeholder(&mut self, operand: Operand<'a>, ty: Type) -> Value {
        let known = self.values.forward.entry(operand.name).or_default();
        if let Some(&(_, value)) = known.iter().find(|(other, _)| other.member == operand.member) {
            return value;
        }
        let stand_in = builtin::UnrealizedConversionCast.at(Loc::UNKNOWN).result(ty);
        let value = stand_in.value(self.ed.at(Point::Detached));
        known.push((operand, value));
        value
    }

    /// Names `count` values, from `first` on.
    #[inline]
    pub(super) fn define(&mut self, name: Operand<'a>, first: Value, count: u32) -> Result {
        if let Some(earlier) = self.values.get(name.name) {
            let message = format!("redefinition of SSA value '%{}'", name.name.escape_ascii());
            return Err(self
                .error_at(name.offset, message)
                .with_note(earlier.first.loc(), "previously defined here"));
        }
        let group = Group { first, count };
        self.values.insert(name.name, group);
        if self.values.forward.is_empty() { Ok(()) } else { self.replace_placeholders(name, group) }
    }

    fn replace_placeholders(&mut self, name: Operand<'a>, group: Group) -> Result {
        for (early, placeholder) in self.values.forward.remove(name.name).unwrap_or_default() {
            let value = member(group, early.member)
                .ok_or_else(|| self.error_at(early.offset, "use of undeclared SSA value name"))?;
            if value.ty() != placeholder.ty() {
                let (text, number) = (name.name.escape_ascii(), early.member);
                let message =
                    format!("definition of SSA value '%{text}#{number}' has type '{}'", value.ty());
                let note = format!("previously used here with type '{}'", placeholder.ty());
                return Err(self
                    .error_at(name.offset, message)
                    .with_note(self.loc_at(early.offset), note));
            }
            self.ed.replace_all_uses(placeholder, value);
        }
        Ok(())
    }

    pub(super) fn check_forward_references(&self) -> Result {
        match self.values.forward.values().flatten().map(|(operand, _)| operand.offset).min() {
            Some(first) => Err(self.error_at(first, "use of undeclared SSA value name")),
            None => Ok(()),
        }
    }
}

fn member(group: Group, index: u32) -> Option<Value> {
    match index {
        0 => Some(group.first),
        _ if index >= group.count => None,
        _ => group.first.def()?.results().get(group.first.index() + index as usize),
    }
}
