"""Runs the conformance cases, and fails if any file passes fewer than `scores.tsv` records.

With `--raise`, records the scores that went up. No option lowers one.
"""

import json
import subprocess
import sys
from pathlib import Path

SCORES = Path(__file__).with_name("scores.tsv")
RUNNER = Path(__file__).resolve().parents[2] / "shared/conformance/run"


def recorded() -> dict[str, int]:
    rows = (line.split("\t") for line in SCORES.read_text().splitlines())
    return {file: int(passed) for file, passed in rows}


def main() -> int:
    done = subprocess.run([RUNNER, "--json"], stdout=subprocess.PIPE, check=True)
    report = json.loads(done.stdout)
    now = {file: row["passed"] for file, row in report["files"].items()}
    before = recorded()

    fallen = [file for file, passed in before.items() if now.get(file, 0) < passed]
    for file in fallen:
        print(f"{file}: {now.get(file, 0)} pass, down from {before[file]}")
    broken = [case for case, result in report["cases"].items() if result in ("crash", "timeout")]
    for case in broken:
        print(f"{case}: {report['cases'][case]}")
    print(f"{report['passed']} of {report['total']} pass; {sum(before.values())} are recorded")

    if "--raise" in sys.argv[1:]:
        best = {file: max(now.get(file, 0), before.get(file, 0)) for file in now | before}
        SCORES.write_text("".join(f"{file}\t{n}\n" for file, n in sorted(best.items()) if n))
    return 1 if fallen or broken else 0


if __name__ == "__main__":
    sys.exit(main())
