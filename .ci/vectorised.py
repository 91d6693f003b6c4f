"""Fail if a compiler leaves a hot loop of the kernels scalar.

Usage: python .ci/vectorised.py [x86-64] [avx2] [aarch64] [wasm]

Nothing else would notice: the results stay right, and only take several times as long.
"""

import re
import runpy
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

from Cython.Compiler.Main import compile_single
from Cython.Compiler.Options import CompilationOptions

ROOT = Path(__file__).resolve().parents[1]
KERNELS = ROOT / "lbpbook_ext"
sys.path.append(str(ROOT / "chapters/_tools"))

# By module and file: the functions whose loops over x must be vectorised.
HOT = {
    "patterns": {
        "tiles.pxi": "narrow_row byte_row fixed_row single_row widen_singles all_below "
        "bracket_floats",
        "disguises.pxi": "reveal_row",
        "narrow.pxi": "narrow_pass pixel_thresholds narrow_levels",
        "magnitudes.pxi": "signed_pass pixel_magnitudes",
        "direct.pxi": "compare_pixels compare_bytes byte_word",
        "samples.pxi": "allowance_pass blend_pass add_rows",
        "differences.pxi": "pixel_distances bilinear_distances add_moments",
        "wide.pxi": "compare_pass reach_level split_words",
        "doubts.pxi": "uneven_pass any_of excuse_flat_cells count_doubts",
        "singles.pxi": "round_row",
        "codes.pxi": "move_bits joint_labels",
        "labels.pxi": "join_words rotate_to_smallest label_short_runs label_digits",
        "energies.pxi": "add_terms add_digit",
        "owners.pxi": "keep_if_same",
    },
    "median": {"median.pyx": "compare"},
    "filters": {"filters.pyx": "add_terms"},
    "mixing": {"mixing.pyx": "mix_every"},
}
# These also serve types or strides that no vector unit has, so one copy must do.
PARTLY = {"median.pyx", "filters.pyx", "mixing.pyx"}
GCC_REPORT = ["-fopt-info-vec-optimized-missed"]
CLANG_REPORT = ["-Rpass=loop-vectorize", "-Rpass-missed=loop-vectorize"]
CLANG_REPORT += ["-fno-caret-diagnostics"]
# clang names the C file first, and then the Cython line in a note.
VERDICTS = [
    r"(?P<file>\w+\.p[xiy]+):(?P<line>\d+):\d+: "
    r"(?:optimized: (?P<yes>loop vectorized)|missed: couldn't vectorize loop)",
    r"remark: (?:(?P<yes>vectorized loop)|loop not vectorized \[).*\n"
    r".* note: .*?(?P<file>\w+\.p[xiy]+):(?P<line>\d+)",
]

Place = tuple[str, int]


def build_settings() -> dict:
    """The flags and directives of setup.py."""
    with mock.patch("setuptools.setup"), mock.patch("Cython.Build.cythonize"):
        return runpy.run_path(str(ROOT / "setup.py"))


def hot_loops(files: dict[str, str]) -> Iterator[tuple[Place, str]]:
    for file, functions in files.items():
        missing, function = set(functions.split()), ""
        for number, line in enumerate((KERNELS / file).read_text().splitlines(), 1):
            if start := re.match(r"cdef [^=]*?(\w+)\(", line):
                function = start[1]
            if function in functions.split() and line.lstrip().startswith("for x in"):
                missing.discard(function)
                yield (file, number), function
        if missing:
            sys.exit(f"{file} has no loop over x in {sorted(missing)}; update HOT.")


def report(target: str, source: Path, settings: dict) -> str:
    """Compile one C file, and return what the compiler says about its loops."""
    log = source.with_suffix(f".{target}.log")
    job = [*settings["COMMON"], "-fwrapv", "-w", "-S", "-o", "/dev/null", str(source)]
    if target == "wasm":
        import browser_tools
        import browser_wheel

        folder = Path(tempfile.mkdtemp(dir=source.parent))
        browser_wheel.describe_target(folder)
        command = [*browser_wheel.COMPILE.split(), f"-I{folder}/include", *job]
        browser_tools.programs().run(
            *("sh", "-c", '"$@" 2>"$LOG"', "sh", *command, *CLANG_REPORT), LOG=str(log)
        )
        return log.read_text()
    compiler = {
        "x86-64": ["gcc"],
        "avx2": ["gcc", *settings["AVX2"]],
        "aarch64": ["aarch64-linux-gnu-gcc"],
    }[target]
    # This Python's headers suit Arm too, as the sizes of all types are the same.
    headers = sysconfig.get_paths()["include"]
    command = [*compiler, f"-I{headers}", "-fPIC", *job, *GCC_REPORT]
    return subprocess.run(command, check=True, capture_output=True, text=True).stderr


def scalar_loops(text: str, loops: dict[Place, str]) -> list[str]:
    """A loop may be compiled many times, and every copy must be vectorised."""
    verdicts: dict[Place, list[bool]] = {place: [] for place in loops}
    for pattern in VERDICTS:
        for found in re.finditer(pattern, text):
            place = found["file"], int(found["line"])
            verdicts.get(place, []).append(bool(found["yes"]))
    excused = {file for (file, _), copies in verdicts.items() if any(copies)} & PARTLY
    return [
        f"{file}:{line} in {loops[file, line]}: {sum(copies)} of {len(copies)} copies"
        for (file, line), copies in verdicts.items()
        if not (copies and all(copies)) and file not in excused
    ]


def main(targets: list[str]) -> int:
    settings, failed = build_settings(), False
    with tempfile.TemporaryDirectory() as scratch:
        for module, files in HOT.items():
            loops, source = dict(hot_loops(files)), Path(scratch, f"{module}.c")
            options = CompilationOptions(
                output_file=str(source),
                compiler_directives=settings["DIRECTIVES"],
                emit_linenums=True,
                c_line_in_traceback=False,
            )
            compile_single(str(KERNELS / f"{module}.pyx"), options, module)
            for target in targets:
                scalar = scalar_loops(report(target, source, settings), loops)
                print(
                    f"{module}, {target}: {'scalar loops' if scalar else 'vectorised'}"
                )
                print("".join(f"    {each}\n" for each in scalar), end="", flush=True)
                failed |= bool(scalar)
    return failed


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or ["x86-64", "avx2", "aarch64", "wasm"]))
