"""Writes the `tf` dialect's op rows and registry table from the installed TensorFlow.

Run it with a Python that has the pinned TensorFlow, on x86-64 Linux with `nm`.
"""

import re
from pathlib import Path
from typing import Any

import headers
import overrides
import registry
import spelling
import tensorflow as tf
from headers import Attribute, Declaration, Port
from library import Library
from probe import Effect, Probe
from tensorflow.python.framework import test_ops

DIALECT = Path(__file__).parents[2] / "crates/dialects/tensorflow/src/tf"
NOTICE = f"Generated from TensorFlow {tf.__version__} by tools/tf_ops/generate.py. Do not edit."

TRAITS = {
    "AlwaysSpeculatableImplTrait": "speculatable",
    "CannotDuplicate": "cannot_duplicate",
    "ConstantLike": "constant",
    "CwiseBinary": "cwise_binary",
    "CwiseUnary": "cwise_unary",
    "GetResourceInstanceInterface": "has_resource_instance",
    "IsCommutative": "commutative",
    "IsIdempotent": "idempotent",
    "IsInvolution": "involution",
    "IsTerminator": "terminator",
    "LayoutAgnostic": "layout_agnostic",
    "LayoutSensitiveInterface": "layout_sensitive",
    "NoConstantFold": "no_constant_fold",
    "NoRegionArguments": "no_region_arguments",
    "OpAsmOpInterface": "named_results",
    "OperandsSameAsResultsTypeOrRef": "same_type_or_ref",
    "ResourceHandleAllocatorInterface": "allocates_handle",
    "ResultsBroadcastableShape": "broadcasts",
    "ReturnLike": "return_like",
    "SameOperandsAndResultElementType": "identical_element",
    "SameOperandsAndResultElementTypeResolveRef": "same_element",
    "SameOperandsAndResultShape": "same_shape",
    "SameOperandsAndResultTypeResolveRef": "same_type",
    "SingleBlock": "single_block",
    "SingleBlockImplicitTerminator": "ends_with(tf.Yield)",
    "UniqueResourceAllocation": "unique_resource",
}
ACCESSES = {"Read": "reads", "Write": "writes", "Allocate": "allocates", "Free": "frees"}
REGISTRY_KINDS = {
    "bool": "bool",
    "float": "f32",
    "int": "i64",
    "list(float)": "f32s",
    "list(int)": "i64s",
    "string": "str",
}


def ports(all: list[Port]) -> str:
    return ", ".join(f"{p.name}{p.arity}: {spelling.type_constraint(p.constraint)}" for p in all)


def attribute(op: Declaration, attr: Attribute, op_def: Any) -> str:
    constraint = spelling.attr_constraint(attr.constraint)
    default = attr.default if constraint != "unit" else None
    if attr.is_optional and attr.has_default and default is None:
        listed = [registry.default(a) for a in getattr(op_def, "attr", []) if a.name == attr.name]
        default = listed[0] if listed else overrides.DEFAULTS.get((op.name, attr.name))
    text = f"{attr.name}{'?' * attr.is_optional}: {constraint}"
    return f"{text} = {default}" if default and attr.has_default else text


def effect_words(effects: list[Effect]) -> list[str]:
    """`on(..)` names the kind of resource behind each handle."""
    words = [f"{ACCESSES[e.access]}({e.port or e.resource})" for e in effects]
    kinds = dict.fromkeys(f"{e.port}:{e.resource}" for e in effects if e.port)
    return words + [f"on({', '.join(kinds)})"] * bool(kinds) or ["no_effects"]


def modelled_row(library: Library, op: Declaration, op_def: Any) -> str:
    if op.name in overrides.RESULT_NAMES:
        op.results[0].name = overrides.RESULT_NAMES[op.name]
    probe = Probe(library, op)
    probe.learn_attrs()
    probe.learn_types()
    attrs = [attribute(op, attr, op_def) for attr in op.attrs]
    words = [TRAITS[trait] for trait in op.traits if trait in TRAITS]
    for side, group in [("operand", op.operands), ("result", op.results)]:
        if f"AttrSized{side.title()}Segments" in op.traits:
            attrs.append(f"{side}SegmentSizes: i32_array")
        elif sum(bool(port.arity) for port in group) > 1:
            words.append(f"same_variadic_{side}s")
    if "MemoryEffectOpInterface" in op.traits:
        words += effect_words(probe.effects())
    if {"speculatable", "no_effects"} <= set(words):
        words = ["pure"] + [word for word in words if word not in ("speculatable", "no_effects")]
    if "DerivedAttributeOpInterface" in op.traits:
        words.append(f"derived({', '.join(probe.derived())})")
    regions = ", ".join(f"{region.name}{region.arity}: single" for region in op.regions)
    operands = overrides.OPERANDS.get(op.name, ports(op.operands))
    shape = f"({operands}) <{', '.join(attrs)}> -> ({ports(op.results)}) {{{regions}}}"
    shape = re.sub(r"^\(\) | ?<>| -> \(\)| \{\}", "", shape)
    return " ".join([shape, *words, overrides.WORDS.get(op.name, "")]).strip()


def unmodelled_row(op_def: Any) -> str:
    """Only what generic code asks for: defaults, and whether there are effects."""
    if op_def.name in overrides.ROWS:
        return overrides.ROWS[op_def.name]
    attrs = [
        f"{attr.name}?: {REGISTRY_KINDS[attr.type]} = {default}"
        for attr in op_def.attr
        if attr.type in REGISTRY_KINDS and (default := registry.default(attr))
        if "\\" not in default
    ]
    words = [f"<{', '.join(attrs)}>"] * bool(attrs) + ["unregistered"]
    # The registry calls an op that writes through a reference stateless.
    has_effects = op_def.is_stateful or any(arg.is_ref for arg in op_def.input_arg)
    # Only Python registers its test ops, such as `A`. To the compiler they are unknown.
    has_effects |= hasattr(test_ops, op_def.name) or hasattr(test_ops, f"_{op_def.name}")
    return " ".join(words + ["no_effects"] * (not has_effects))


def main() -> None:
    package = Path(tf.__file__).parent
    op_defs, modelled, library = registry.load(), headers.declarations(package), Library(package)
    table = [f"# {NOTICE}"] + [registry.line(op_defs[name]) for name in sorted(op_defs)]
    rows = [f"//! {NOTICE}", "", "tfmill_ir::ops! { slot 8;"]
    for name in sorted({*op_defs, *modelled}):
        if name in modelled:
            row = modelled_row(library, modelled[name], op_defs.get(name))
        else:
            row = unmodelled_row(op_defs[name])
        rows.append(f'    {name} "{name}" "{row}";')
    (DIALECT / "registry/table.txt").write_text("\n".join(table) + "\n")
    (DIALECT / "ops.rs").write_text("\n".join(rows) + "\n}\n")


if __name__ == "__main__":
    main()
