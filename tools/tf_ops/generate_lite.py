"""Writes the `tfl` dialect's op rows and checks from the installed TensorFlow.

Run it with a Python that has the pinned TensorFlow, on x86-64 Linux with `nm` and `c++filt`.
"""

import re
from pathlib import Path

import lite_classes
import overrides
import spelling
from headers import Declaration, Port
from library import Library, installed_package
from lite_probe import LiteProbe

DIALECT = Path(__file__).parents[2] / "crates/dialects/tflite/src"
NOTICE = "Generated from TensorFlow 2.21 by tools/tf_ops/generate_lite.py. Do not edit."

TRAITS = {
    "AlwaysSpeculatableImplTrait": "pure",
    "IsCommutative": "commutative",
    "OpAsmOpInterface": "named_results",
    "QuantizableResult": "quantizable",
    "ResultsBroadcastableShape": "broadcasts",
    "SameOperandsAndResultElementType": "identical_element",
    "SameOperandsAndResultShape": "same_shape",
    "SameOperandsAndResultType": "identical_type",
    "SameOperandsAndResultTypeResolveRef": "same_type",
    "SameOperandsShape": "same_operand_shape",
    "SameScalesOpInterface": "same_scales",
    "StatefulOpInterface": "stateful",
}


def ports(all: list[Port]) -> str:
    return ", ".join(f"{p.name}{p.arity}: {p.constraint}" for p in all)


def row(op: Declaration) -> str:
    for port, name in zip(op.results, overrides.LITE_RESULT_NAMES.get(op.name, []), strict=False):
        port.name = name
    attrs = [
        f"{attr.name}{'?' * attr.is_optional}: {spelling.attr_constraint(attr.constraint)}"
        + (f" = {attr.default}" if attr.default else "")
        for attr in op.attrs
        if attr.constraint != "any attribute"  # It is derived from a type, and never stored.
    ]
    words = [TRAITS[trait] for trait in op.traits if trait in TRAITS]
    if "MemoryEffectOpInterface" in op.traits and "pure" not in words:
        words.append("no_effects")
    shape = f"({ports(op.operands)}) <{', '.join(attrs)}> -> ({ports(op.results)})"
    shape += " {internal: any}" * len(op.regions)
    return " ".join([re.sub(r"^\(\) | ?<>| -> \(\)", "", shape), *words]).strip()


def checks(probe: LiteProbe) -> list[str]:
    """Also spells the ports' constraints, with a `~` before those that bind only the runtime."""
    lines = [f"holds {text}" for text in probe.conditions(probe.method("verifyInvariantsImpl"))]
    for index, port in enumerate(probe.ports):
        port.constraint = spelling.lite_constraint(port.constraint)
        is_plain = "any" in port.constraint or port.constraint == "state"
        if not is_plain and probe.is_lenient(index):
            if probe.runtime_method() in probe.library.addresses:
                lines.append(f"takes {index} {port.constraint}")
            port.constraint = "~" + port.constraint
    lines += [f"takes {text}" for text in overrides.LITE_RUNTIME_TYPES.get(probe.op.name, [])]
    lines += [f"needs {text}" for text in probe.conditions(probe.runtime_method())]
    return [f"{probe.op.name} {line}" for line in lines]


def main() -> None:
    library = Library(installed_package())
    rows, table = [f"//! {NOTICE}", "", "tfmill_ir::ops! { slot 16;"], [f"# {NOTICE}"]
    for op in lite_classes.declarations(library):
        if not (text := overrides.LITE_ROWS.get(op.name)):
            probe = LiteProbe(library, op)
            probe.learn_required()
            probe.learn_attrs()
            probe.learn_types()
            table += checks(probe)
            text = row(op)
        rows.append(f'    {op.cpp_name.removesuffix("Op")} "{op.name}" "{text}";')
    rows.append(f'    Opaque "opaque" "{overrides.LITE_OPAQUE_ROW}";')
    (DIALECT / "checks/table.txt").write_text("\n".join(table) + "\n")
    (DIALECT / "ops.rs").write_text("\n".join(rows) + "\n}\n")


if __name__ == "__main__":
    main()
