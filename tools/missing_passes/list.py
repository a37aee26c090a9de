"""Lists the passes that TensorFlow has and tfmill lacks, in the last section of the manual's page.

It exits with 1, and writes nothing, unless tfmill refuses each of them by name.
"""

import argparse
import re
import subprocess
import sys
import textwrap
from collections import defaultdict
from pathlib import Path

PAGE = Path(__file__).resolve().parents[2] / "docs/compatibility.md"
MARK = "<!-- tools/missing_passes/list.py writes the rest of this page. -->"
# A prefix of fewer passes gets no entry of its own.
SMALLEST_GROUP = 3


def names(pattern: str, *command: str | Path) -> set[str]:
    text = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    found = set(re.findall(pattern, text, re.M))
    if not found:
        raise SystemExit(f"{command[0]} lists no passes")
    return found


def is_refused(tfmill: Path, name: str) -> bool:
    done = subprocess.run(
        [tfmill, "opt", "-", f"-{name}"], input="", capture_output=True, text=True
    )
    return done.returncode in (1, 2) and name in done.stderr


def section(missing: list[str], total: int) -> str:
    groups: dict[str, list[str]] = defaultdict(list)
    for name in missing:
        groups[name.split("-")[0] + "-"].append(name)
    entries, others = [], []
    for prefix, members in groups.items():
        if len(members) < SMALLEST_GROUP or prefix[:-1] in members:
            others += members
        else:
            entries.append((f"`{prefix}`", [name.removeprefix(prefix) for name in members]))
    entries += [("Others", others)] if others else []

    wrapper = textwrap.TextWrapper(
        110, subsequent_indent="  ", break_on_hyphens=False, break_long_words=False
    )
    lines = [wrapper.fill(f"- {label}: {', '.join(members)}") for label, members in entries]
    summary = (
        f"tfmill lacks {len(missing)} of the {total} passes that TensorFlow's wheel registers, and "
        "refuses each by name.\nThey are listed by prefix."
    )
    return "\n".join([MARK, "", "## Passes that are missing", "", summary, "", *lines, ""])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default=Path("target/release/tfmill"))
    parser.add_argument("oracle", type=Path, help="a tf-opt that takes --list-passes")
    options = parser.parse_args()

    # A long name touches the dash before its description.
    upstream = names(r"^  --([\w-]*\w)", options.oracle, "--list-passes")
    missing = sorted(upstream - names(r"^([\w-]+)$", options.bin, "passes"))
    accepted = [name for name in missing if not is_refused(options.bin, name)]
    if accepted:
        print(f"not refused by name: {', '.join(accepted)}", file=sys.stderr)
        return 1
    kept = PAGE.read_text().partition(MARK)[0].rstrip()
    PAGE.write_text(f"{kept}\n\n{section(missing, len(upstream))}")
    print(f"{len(missing)} of {len(upstream)} passes are missing")
    return 0


if __name__ == "__main__":
    sys.exit(main())
