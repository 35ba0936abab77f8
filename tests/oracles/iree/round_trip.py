"""IREE prints the same for what rewarp writes as for what rewarp read, in custom and generic form.

With --all, this also covers the IR after the passes of compiling the corpus's programs.
"""

import re
import subprocess
import sys
from pathlib import Path

from tools import CORPUS, SHARED, chunks, iree_opt, report, rewarp_opt

GENERIC = "--mlir-print-op-generic"
TARGETS = {
    "hip": ["--iree-hal-target-device=hip", "--iree-rocm-target=gfx942"],
    "cuda": ["--iree-hal-target-device=cuda", "--iree-cuda-target=sm_80"],
}
# Host-side scheduling, and code that is already lowered to LLVM.
OUT_OF_SCOPE = re.compile(r"\b(stream|llvm|vm)\.[a-z]|flow\.(dispatch @|executable)|-> %")
VARYING = re.compile(r"%[\w#]+|\d+|[ ,?x]|(tensor|memref|vector)<[^ ]*")


def from_files(paths: list[Path]) -> dict[str, str]:
    return {
        f"{path.parent.name}/{path.name}#{number}": chunk
        for path in sorted(paths)
        for number, chunk in enumerate(chunks(path.read_text()))
    }


def from_compiler(programs: list[Path]) -> dict[str, str]:
    dumps: dict[str, str] = {}
    seen: set[str] = set()
    for program in sorted(programs):
        for target, flags in TARGETS.items():
            command = ["iree-compile", str(program), *flags, "--compile-to=executable-targets"]
            command += ["--mlir-disable-threading", "--mlir-print-local-scope", "-o", "/dev/null"]
            command += ["--mlir-print-ir-after-all", "--mlir-print-ir-after-change"]
            log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
            for number, dump in enumerate(chunks(log)):
                # Most passes change little, so a dump counts only if it has a new kind of line.
                kinds = {VARYING.sub("", line)[:150] for line in dump.splitlines()}
                if not OUT_OF_SCOPE.search(dump) and not kinds <= seen:
                    seen |= kinds
                    dumps[f"{program.name} for {target}#{number}"] = dump
    return dumps


def check(what: str, modules: dict[str, str]) -> bool:
    printed = dict(zip(modules, iree_opt(list(modules.values())), strict=True))
    accepted = {name: text for name, text in printed.items() if text.count("\n") > 1}
    inputs = [modules[name] for name in accepted]
    generic = iree_opt(inputs, GENERIC)
    routes = {
        "custom to custom": rewarp_opt(inputs),
        "custom to generic": rewarp_opt(inputs, "--generic"),
        "generic to custom": rewarp_opt(generic),
    }
    whole = True
    for route, outputs in routes.items():
        results = zip(accepted.items(), iree_opt(outputs), strict=True)
        failures = [name for (name, wanted), got in results if got != wanted]
        whole &= report(f"{what}, {route}", failures, len(accepted))
    return whole


def main() -> int:
    sets = {
        "corpus/iree": from_files(list(CORPUS.rglob("*.mlir"))),
        "corpus/upstream/iree": from_files(list((SHARED / "corpus/upstream/iree").glob("*.mlir"))),
        "tests/structured": from_files(list(Path("tests/structured").glob("*.mlir"))),
    }
    if "--all" in sys.argv:
        programs = [*CORPUS.glob("dispatch/programs/*.mlir"), *Path("tests/structured/programs").glob("*.mlir")]
        sets["dumps after each pass"] = from_compiler(programs)
    passed = [check(what, modules) for what, modules in sets.items() if modules or SHARED.is_dir()]
    return int(not all(passed))


if __name__ == "__main__":
    sys.exit(main())
