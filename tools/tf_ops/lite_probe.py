"""Probes a `tfl` op. It has two sets of conditions: the verifier's, and the runtime kernel's."""

from lite_classes import messages
from probe import TYPES, VALUES, Probe

QUANTIZED = [f"!quant.uniform<{storage}:f32, 1.0>" for storage in ["i8", "u8", "i16", "i32"]]
FAILED = "failed to verify that "


class LiteProbe(Probe):
    misfit_type = "i7"
    trial_types = TYPES + [f"tensor<1x{e}>" for e in QUANTIZED] + ["none"]
    trial_values = VALUES + [
        "false",
        "1 : i32",
        f"tensor<1x{QUANTIZED[0]}>",
        "#tfl<mirror_pad_attr REFLECT>",
    ]

    def learn_required(self) -> None:
        verify = self.method("verifyInvariantsImpl")
        required = [
            name.rstrip("'") for name in messages(self.library, verify, "requires attribute '")
        ]
        for attr in self.op.attrs:
            attr.is_optional = attr.name not in required
            attr.has_default = not attr.is_optional

    def runtime_method(self) -> str:
        return self.method("VerifyTflRuntimeConstraints", "PNS_9OperationEb")

    def is_lenient(self, index: int) -> bool:
        """Whether a port's element types bind only the runtime, and the verifier takes any."""
        types = self.types[index]
        self.types[index] = ["tensor<1xi7>"]
        complaint, self.types[index] = self.complaint(), types
        return "must be" not in complaint.split("failed to verify")[0]

    def conditions(self, method: str) -> list[str]:
        return messages(self.library, method, FAILED)
