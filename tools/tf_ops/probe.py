"""Learns an op's constraints, defaults, effects and derived attributes by trying it out."""

import re
from dataclasses import dataclass

from headers import Declaration, Port
from library import WORD, Library, set_word, word_at

ELEMENTS = ["f32", "i32", "i64", "i1", "!tf_type.string", "!tf_type.resource", "!tf_type.variant"]
ELEMENTS += ["f64", "f16", "bf16", "i8", "i16", "ui8", "ui16", "ui32", "ui64", "complex<f32>"]
ELEMENTS += ["complex<f64>", "!tf_type.qint8", "!tf_type.quint8", "!tf_type.qint32"]
TYPES = [f"tensor<{shape}{e}>" for shape in ["*x", "", "1x", "1x1x"] for e in ELEMENTS]
VALUES = ["2", "1", "100", "2 : i32", "1.0 : f32", "true", '"x"', "f32", "@f", "#tf_type.shape<>"]
VALUES += [f"[{', '.join([item] * n)}]" for n in [5, 4, 3, 2] for item in VALUES]
VALUES += ["dense<1> : tensor<1xi64>", "{}", "unit", "array<i1: true>"]
MISFIT = '#tf_type.placeholder<"x">'
EFFECT_SIZE = 5 * WORD
EFFECTS_VECTOR = (
    "RN4llvm15SmallVectorImplINS_11SideEffects14EffectInstanceINS_13MemoryEffects6EffectEEEEE"
)


@dataclass(frozen=True)
class Effect:
    access: str
    resource: str
    port: str | None


class Probe:
    misfit_type = "none"
    trial_types = TYPES
    trial_values = VALUES

    def __init__(self, library: Library, op: Declaration) -> None:
        self.library, self.op = library, op
        self.ports = op.operands + op.results
        # The types of each port's values, and a valid value for each required attribute.
        self.types = [[self.misfit_type] for _ in self.ports]
        self.attrs: dict[str, str] = {}

    def parse(self, types: list[list[str]], attrs: dict[str, str]) -> tuple[int, str]:
        split = len(self.op.operands)
        attrs = dict(attrs)
        for side, groups in [("Operand", types[:split]), ("Result", types[split:])]:
            if f"AttrSized{side}Segments" in self.op.traits:
                sizes = ", ".join(str(len(group)) for group in groups)
                attrs[f"{side.lower()}SegmentSizes"] = f"array<i32: {sizes}>"
        inputs = [ty for group in types[:split] for ty in group]
        outputs = [ty for group in types[split:] for ty in group]
        text = "".join(
            f'%{i} = "builtin.unrealized_conversion_cast"() : () -> {ty}\n'
            for i, ty in enumerate(inputs)
        )
        text += (
            f'"{self.op.dialect}.{self.op.name}"({", ".join(f"%{i}" for i in range(len(inputs)))})'
        )
        if self.op.regions:
            text += "(" + ", ".join(['{"tf.Yield"() : () -> ()}'] * len(self.op.regions)) + ")"
        text += " {" + ", ".join(f"{name} = {value}" for name, value in attrs.items()) + "}"
        return self.library.parse(f"{text} : ({', '.join(inputs)}) -> ({', '.join(outputs)})")

    def handle(self, types: list[list[str]]) -> int:
        op, error = self.parse(types, self.attrs)
        assert op, error
        return self.library.pointer_to(op)

    def method(self, name: str, parameters: str = "v") -> str:
        return self.library.method(self.op.dialect, self.op.cpp_name, name, parameters)

    def complaint(self) -> str:
        verify = self.method("verifyInvariantsImpl")
        return self.library.output_of(verify, self.handle(self.types)).split("\n")[0]

    def learn_attrs(self) -> None:
        for attr in self.op.attrs:
            error = self.parse(self.types, {attr.name: MISFIT})[1]
            found = re.search("failed to satisfy constraint: (.*)", error)
            attr.constraint = found[1] if found else "any attribute"
        filled = self.filled_in()
        for attr in self.op.attrs:
            if found := re.search(rf"\b{attr.name} = (\[.*?\]|[^,}}]*)", filled):
                attr.is_optional = False
                attr.default = re.sub(r" : \w+", "", found[1]).replace('"', "'")
            if attr.is_optional or found:
                continue
            attr.has_default = False
            cases = [f'"{case}"' for case in re.findall(r"value is (\w+)", attr.constraint)]
            fitting = (
                v for v in cases + self.trial_values if self.parse(self.types, {attr.name: v})[0]
            )
            self.attrs[attr.name] = next(fitting)

    def filled_in(self) -> str:
        """The attributes that an op has when it was given none."""
        op = word_at(self.handle(self.types))
        return self.library.attr_text(
            self.library.call("_ZN4mlir9Operation17getAttrDictionaryEv", op)
        )

    def learn_types(self) -> None:
        for index, port in enumerate(self.ports):
            split = len(self.op.operands)
            place = f"operand #{index} " if index < split else f"result #{index - split} "
            found = re.search(place + "must be (?:variadic of )?(.*), but got", self.complaint())
            port.constraint = found[1] if found else "any type"
            for ty in self.trial_types:
                self.types[index] = [ty]
                if place + "must be" not in self.complaint():
                    break
            else:
                raise ValueError(f"no type fits {self.op.name}'s {port}")

    def effects(self) -> list[Effect]:
        library, handle = self.library, self.handle(self.types)
        vector = library.storage()
        set_word(vector, vector + 2 * WORD)
        set_word(vector + WORD, 64 << 32)
        library.call(self.method("getEffects", EFFECTS_VECTOR), handle, vector)
        effects = []
        for index in range(word_at(vector + WORD) & 0xFFFFFFFF):
            access, resource, value = (
                word_at(word_at(vector) + index * EFFECT_SIZE + field * WORD) for field in range(3)
            )
            kind = re.search("Read|Write|Allocate|Free", library.names[access])
            owner = re.search(r"\d+([A-Za-z_]+?)E+$", library.names[word_at(resource) - 2 * WORD])
            assert kind and owner
            effects.append(Effect(kind[0], owner[1], self.port_of(word_at(handle), value & ~7)))
        return effects

    def port_of(self, op: int, target: int) -> str | None:
        """An op's results lie just before it in memory, and its operands after."""
        if target == 0:
            return None
        if target < op:
            return self.op.results[(op - target) // (2 * WORD) - 1].name
        number = self.library.call("_ZN4mlir9OpOperand16getOperandNumberEv", target)
        return self.op.operands[number & 0xFFFFFFFF].name

    def derived(self) -> list[str]:
        """Gives every port a type and a size of its own, and sees which show in each attribute."""
        split = len(self.op.operands)

        def size(index: int, port: Port) -> int:
            side = "Operand" if index < split else "Result"
            is_free = f"AttrSized{side}Segments" in self.op.traits
            return 1 if port.arity != "*" else 4 + index if is_free else 2 + (index >= split)

        sizes = [size(index, port) for index, port in enumerate(self.ports)]
        types = [
            [f"tensor<{100 + i}x!tf_type.resource<tensor<{200 + i}xi{300 + i}>>>"] * size
            for i, size in enumerate(sizes)
        ]
        materialize = self.method("materializeDerivedAttributes")
        text = self.library.attr_text(self.library.call(materialize, self.handle(types)))
        recipes = [
            (r"\[!.*?xi3(\d\d)", "types"),
            (r"!.*?xi3(\d\d)", "type"),
            (r"i3(\d\d)", "held_type"),
            (r"\[#tf_type.shape<1(\d\d)", "shapes"),
            (r"#tf_type.shape<1(\d\d)", "shape"),
            (r"#tf_type.shape<2(\d\d)", "held_shape"),
        ]
        entries = []
        for name, value in re.findall(r"(\w+) = (\[.*?\]|[^,}]*)", text):
            matches = [
                (m, recipe) for pattern, recipe in recipes if (m := re.match(pattern, value))
            ]
            if matches:
                index, recipe = int(matches[0][0][1]), matches[0][1]
            else:
                index, recipe = sizes.index(int(value.split()[0])), "count"
            entries.append(f"{name} = {recipe}:{'^' * (index >= split)}{self.ports[index].name}")
        return entries
