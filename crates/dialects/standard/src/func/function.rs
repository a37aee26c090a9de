//! A view of a `func.func` that keeps its type, its body and its argument attributes in step.

use std::ops::Deref;

use tfmill_ir::{
    Attr, Block, Dict, Editor, Loc, Mapping, Name, Op, Point, Traits, Type, Value, Values,
    Visibility, sym,
};

use super::Func;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Function(Op);

impl Deref for Function {
    type Target = Op;

    fn deref(&self) -> &Op {
        &self.0
    }
}

/// Finding and making functions.
impl Function {
    pub fn new(op: Op) -> Option<Self> {
        op.is(Func).then_some(Self(op))
    }

    /// Also accepts the functions of other dialects, if their bodies run in order.
    pub fn of_any_dialect(op: Op) -> Option<Self> {
        (op.has(Traits::FUNCTION) && !op.has(Traits::GRAPH_REGIONS)).then_some(Self(op))
    }

    /// The functions directly inside `module`.
    pub fn all_in(module: Op) -> impl Iterator<Item = Self> + Clone {
        module.body().ops().filter_map(Self::new)
    }

    /// The function that `op` is, or is in.
    pub fn around(op: Op) -> Option<Self> {
        op.ancestors().find_map(Self::new)
    }

    /// The function that the attribute `name` of `op` refers to.
    pub fn named_by(op: Op, name: Name) -> Option<Self> {
        Self::new(op.resolve_attr(name)?)
    }

    /// A public function at the insertion point, with an empty entry block.
    pub fn create(
        ed: &mut Editor,
        loc: Loc,
        name: impl Into<Name>,
        inputs: &[Type],
        outputs: &[Type],
    ) -> Self {
        let op = Func.at(loc).empty_regions(1).attr(sym!("sym_name"), name.into());
        let op = op.attr(sym!("function_type"), Type::function(inputs, outputs)).create(ed);
        ed.add_block(op.region(0), inputs.iter().copied());
        Self(op)
    }

    /// A private copy at the end of the module, called `name` or else `name_0`, `name_1`...
    pub fn duplicate(self, ed: &mut Editor, name: &str) -> Self {
        let name = self.unused_symbol_name(name);
        let copy = ed.with_point(Point::Detached, |ed| ed.clone_op(self.0, &mut Mapping::new()));
        ed.set_attr(copy, sym!("sym_name"), name);
        ed.set_visibility(copy, Visibility::Private);
        ed.move_op(copy, self.block().map_or(Point::Detached, Point::End));
        Self(copy)
    }
}

/// Reading.
impl Function {
    pub fn op(self) -> Op {
        self.0
    }

    pub fn name(self) -> Name {
        self.symbol_name().unwrap_or(sym!(""))
    }

    /// `@name`, as an attribute.
    pub fn symbol(self) -> Attr {
        Attr::symbol(self.name())
    }

    fn signature(self) -> (&'static [Type], &'static [Type]) {
        self.type_attr(sym!("function_type")).and_then(Type::signature).unwrap_or_default()
    }

    pub fn inputs(self) -> &'static [Type] {
        self.signature().0
    }

    pub fn outputs(self) -> &'static [Type] {
        self.signature().1
    }

    /// `None` for a declaration.
    pub fn entry(self) -> Option<Block> {
        self.region(0).entry()
    }

    pub fn arguments(self) -> Values {
        self.region(0).arguments()
    }

    /// Its `func.return` ops: one, unless it has branches.
    pub fn returns(self) -> impl Iterator<Item = Op> + Clone {
        self.region(0).blocks().filter_map(Block::last).filter(|op| op.has(Traits::RETURN_LIKE))
    }

    pub fn arg_attrs(self, index: usize) -> Dict {
        self.dict_at(sym!("arg_attrs"), index)
    }

    pub fn result_attrs(self, index: usize) -> Dict {
        self.dict_at(sym!("res_attrs"), index)
    }

    pub fn arg_attr(self, index: usize, name: Name) -> Option<Attr> {
        self.arg_attrs(index).get(name)
    }

    pub fn result_attr(self, index: usize, name: Name) -> Option<Attr> {
        self.result_attrs(index).get(name)
    }

    pub fn all_arg_attrs(self) -> Vec<Dict> {
        (0..self.inputs().len()).map(|index| self.arg_attrs(index)).collect()
    }

    pub fn all_result_attrs(self) -> Vec<Dict> {
        (0..self.outputs().len()).map(|index| self.result_attrs(index)).collect()
    }

    fn dict_at(self, list: Name, index: usize) -> Dict {
        dict_at(self.0, list, index)
    }
}

pub(super) fn dict_at(op: Op, list: Name, index: usize) -> Dict {
    op.attr(list).and_then(|list| list.as_array()?.get(index)?.as_dict()).unwrap_or_default()
}

/// The attribute for a list of dictionaries; `None` if all are empty.
pub(super) fn dict_list(dicts: &[Dict]) -> Option<Attr> {
    dicts.iter().any(|dict| !dict.is_empty()).then(|| Attr::array(dicts.iter().copied()))
}

/// Editing. Each call rewrites a whole list or type, so change many entries with one call.
impl Function {
    pub fn set_all_arg_attrs(self, ed: &mut Editor, dicts: &[Dict]) {
        self.set_dicts(ed, sym!("arg_attrs"), dicts);
    }

    pub fn set_all_result_attrs(self, ed: &mut Editor, dicts: &[Dict]) {
        self.set_dicts(ed, sym!("res_attrs"), dicts);
    }

    fn set_dicts(self, ed: &mut Editor, list: Name, dicts: &[Dict]) {
        match dict_list(dicts) {
            Some(dicts) => ed.set_attr(self.0, list, dicts),
            None => _ = ed.remove_attr(self.0, list),
        }
    }

    pub fn set_arg_attr(self, ed: &mut Editor, index: usize, name: Name, value: impl Into<Attr>) {
        let mut dicts = self.all_arg_attrs();
        dicts[index] = dicts[index].with(name, value);
        self.set_all_arg_attrs(ed, &dicts);
    }

    pub fn set_result_attr(
        self,
        ed: &mut Editor,
        index: usize,
        name: Name,
        value: impl Into<Attr>,
    ) {
        let mut dicts = self.all_result_attrs();
        dicts[index] = dicts[index].with(name, value);
        self.set_all_result_attrs(ed, &dicts);
    }

    /// Keeps, on every argument and result, the attributes that `keep` accepts.
    pub fn retain_signature_attrs(self, ed: &mut Editor, keep: impl Fn(Name, Attr) -> bool) {
        for list in [sym!("arg_attrs"), sym!("res_attrs")] {
            if let Some(dicts) = self.attr(list).and_then(Attr::as_array) {
                let dicts = dicts.iter().filter_map(|dict| dict.as_dict());
                self.set_dicts(
                    ed,
                    list,
                    &dicts.map(|dict| dict.filtered(&keep)).collect::<Vec<_>>(),
                );
            }
        }
    }

    /// Changes only the declared type, padding or cutting the attribute lists to match.
    pub fn set_signature(self, ed: &mut Editor, inputs: &[Type], outputs: &[Type]) {
        let (old_inputs, old_outputs) = self.signature();
        ed.set_attr(self.0, sym!("function_type"), Type::function(inputs, outputs));
        if inputs.len() != old_inputs.len() {
            self.set_all_arg_attrs(ed, &self.all_arg_attrs());
        }
        if outputs.len() != old_outputs.len() {
            self.set_all_result_attrs(ed, &self.all_result_attrs());
        }
    }

    /// Declares the types that the entry block takes and the first return gives.
    pub fn sync_signature(self, ed: &mut Editor) {
        if self.entry().is_some() {
            let outputs = self
                .returns()
                .next()
                .map_or_else(|| self.outputs().to_vec(), |op| op.operands().type_vec());
            self.set_signature(ed, &self.arguments().type_vec(), &outputs);
        }
    }

    /// Appends an argument to a function that has a body.
    pub fn add_argument(self, ed: &mut Editor, ty: Type) -> Value {
        self.set_signature(ed, &[self.inputs(), &[ty]].concat(), self.outputs());
        ed.add_argument(self.body(), ty, self.loc())
    }

    /// Keeps the arguments whose index `keep` accepts. The others must be unused; callers are not updated.
    pub fn retain_arguments(self, ed: &mut Editor, keep: impl FnMut(usize) -> bool) {
        let keep: Vec<bool> = (0..self.inputs().len()).map(keep).collect();
        let dicts = kept(&self.all_arg_attrs(), &keep);
        self.set_signature(ed, &kept(self.inputs(), &keep), self.outputs());
        self.set_all_arg_attrs(ed, &dicts);
        if let Some(entry) = self.entry() {
            ed.retain_arguments(entry, |argument| keep[argument.index()]);
        }
    }

    /// Keeps the results whose index `keep` accepts, in every return. Callers are not updated.
    pub fn retain_results(self, ed: &mut Editor, keep: impl FnMut(usize) -> bool) {
        let keep: Vec<bool> = (0..self.outputs().len()).map(keep).collect();
        let dicts = kept(&self.all_result_attrs(), &keep);
        self.set_signature(ed, self.inputs(), &kept(self.outputs(), &keep));
        self.set_all_result_attrs(ed, &dicts);
        self.returns().for_each(|op| ed.retain_operands(op, |index, _| keep[index]));
    }
}

fn kept<T: Copy>(items: &[T], keep: &[bool]) -> Vec<T> {
    items.iter().zip(keep).filter(|(_, keep)| **keep).map(|(&item, _)| item).collect()
}
