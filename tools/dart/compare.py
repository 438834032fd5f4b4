"""Runs drive.py with and without libgridmesh-preload.so, and on an ideal plane, and prints the results."""

import argparse
import json
import os
import re
import subprocess
import sys
from pathlib import Path

ROW = "{:9} {:9} {:>8} {:>9} {:>13} {:>10} {:>18}"


def run(arguments: list[str], preload: str) -> tuple[dict[str, float], int]:
    """Returns what drive.py measured, and how many of its dCollide calls went through gridmesh."""
    done = subprocess.run(
        [sys.executable, Path(__file__).with_name("drive.py"), *arguments],
        env={**os.environ, "LD_PRELOAD": preload, "GRIDMESH_REPORT": "1"},
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode != 0:
        sys.exit(f"drive.py {' '.join(arguments)} failed:\n{done.stderr}")
    calls = re.search(r"calls accelerated: (\d+)", done.stderr)
    return json.loads(done.stdout.splitlines()[-1]), int(calls[1]) if calls else 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path)
    library = str(parser.parse_args().library.resolve())
    print(ROW.format("wheels", "floor", "step, us", "contacts", "shake, m/s^2", "speed, m/s", "calls accelerated"))
    for wheels in ("sphere", "cylinder", "mesh"):
        for name, floor, preload in (("trimesh", [], ""), ("gridmesh", [], library), ("plane", ["--plane"], "")):
            result, calls = run([wheels, *floor], preload)
            figures = (f"{result['step_us']:.0f}", f"{result['contacts']:.1f}", f"{result['shake']:.3f}")
            print(ROW.format(wheels, name, *figures, f"{result['speed']:.2f}", calls), flush=True)
            if preload and (calls == 0 or result["height"] < 0):
                sys.exit("the library took no calls, or the robot fell through the floor")


if __name__ == "__main__":
    main()
