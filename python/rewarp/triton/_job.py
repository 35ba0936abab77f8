"""One kernel's way through the rules."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from typing import Any

from rewarp._command import RewarpError
from rewarp.triton._pipeline import Module, Pipeline, parse
from rewarp.triton._places import AFTER, BEFORE, INSTEAD, TTGIR, TTIR, Place
from rewarp.triton._rules import shared_limits
from rewarp.triton._setup import Setup, matches
from rewarp.triton._tuned import Choice, Tuned, gpu_name, kernel_key

Metadata = dict[str, Any]

# Every GPU has this much.
LEAST_SHARED_BYTES = 48 * 1024
TENSOR_MEMORY_COLUMNS = 512


class Job:
    """Hears of each stage of one call of `triton.compile`, and leaves it as it is."""

    def __init__(self, setup: Setup | None) -> None:
        self.setup = setup
        """What the kernel is cached under."""

    def make(self, stage: str, stock: Callable[..., Module], module: Module, *arguments: Any) -> Module:
        """Stands in for a backend's `make_ttir` or `make_ttgir`."""
        return stock(module, *arguments)

    def finish_stage(self, extension: str, metadata: Metadata) -> None:
        """Comes before Triton caches the kernel."""


class Fallback(Job):
    """The second try, which is cached in place of the first."""

    def __init__(self, setup: Setup, cause: str) -> None:
        super().__init__(setup)
        self._cause = cause

    def finish_stage(self, extension: str, metadata: Metadata) -> None:
        metadata["rewarp_fallback"] = self._cause


class Rewriting(Job):
    setup: Setup

    def __init__(self, setup: Setup, compile_stock: Callable[[], Any]) -> None:
        super().__init__(setup)
        self._rules, self._compile_stock = setup.rules, compile_stock
        self.kernel = ""
        self.has_interfered = False
        """Until then, a failure is not the rules' doing."""
        self._stages_made: set[str] = set()
        self._reached: set[Place] = set()
        self._remarks: dict[str, str] = {}
        self._dumps = itertools.count(1)
        self._hash = ""

    @property
    def _phases(self) -> dict[Place, list[int]]:
        return self._rules.phases if self._rules else {}

    def make(self, stage: str, stock: Callable[..., Module], module: Module, *arguments: Any) -> Module:
        self.kernel, self._hash = module.get_entry_func_name(), arguments[0].get("hash", "")
        self._stages_made.add(stage)
        metadata, options = arguments[:2]
        if not matches(self.kernel, self.setup.kernels):
            self._rules = None
        elif (tuned := self.setup.tuned) and stage == TTGIR:
            self._follow(tuned, module, metadata, options)
        elif tuned and any(TTIR in (place.stage, place.name) for place in self._phases):
            # A kernel is known by the TTIR that stock Triton makes, which the other rules may change.
            finished = stock(parse(module.str(), module.context), *arguments)
            if isinstance(self._find(tuned, finished, metadata), Choice):
                return finished
        if stage == TTGIR:
            # Here, and not in the stage before, which a kernel from a .ttir file skips.
            module = self._run_at(module, [Place(AFTER, TTIR)])
        module = self._run_at(module, [Place(BEFORE, stage)])
        if places := [place for place in self._phases if place.stage == stage]:
            self.has_interfered = True
            module = Pipeline(module, places, self._run_at).run_stage(stock, *arguments)
        else:
            module = stock(module, *arguments)
        return self._run_at(module, [Place(AFTER, TTGIR)]) if stage == TTGIR else module

    def finish_stage(self, extension: str, metadata: Metadata) -> None:
        if extension == "ttgir":
            self._check_places()
            if self._remarks:
                metadata["rewarp_remarks"] = "\n".join(self._remarks.values())
        elif extension == "llir" and self.has_interfered:
            self._check_memory(metadata)

    def _find(self, tuned: Tuned, ttir: Module, metadata: Metadata) -> Choice | str | None:
        return tuned.find(self.kernel, kernel_key(ttir, metadata), gpu_name(metadata["target"]))

    def _follow(self, tuned: Tuned, ttir: Module, metadata: Metadata, options: Any) -> None:
        found = self._find(tuned, ttir, metadata)
        if isinstance(found, str):
            metadata["rewarp_stale"] = found
        elif found:
            self._rules = found.rules
            self._stages_made = {TTGIR}  # The rules were timed from the finished TTIR on.
            self._reached.clear()
            if found.num_warps:
                self.has_interfered = True
                # The later stages hold this very object, which is frozen and belongs to this compile alone.
                vars(options)["num_warps"] = metadata["num_warps"] = found.num_warps

    def _run_at(self, module: Module, places: Sequence[Place]) -> Module:
        phases = sorted({phase for place in places for phase in self._phases.get(place, ())})
        if not self._rules or not phases:
            return module
        self.has_interfered = True
        self._reached.update(places)
        before, run = module.str(), next(self._dumps)
        self._dump(f"{run}.before", before)
        after, remarks, unsupported = self._rules.rewrite(before, phases)
        self._dump(f"{run}.after", after)
        if unsupported and places[0].relation == INSTEAD:
            raise RewarpError(unsupported)
        for message, located in remarks:
            self._remarks.setdefault(message, located)
        if after.strip() == before.strip():
            return module
        try:
            return parse(after, module.context)
        except RuntimeError as error:
            raise RewarpError("Triton refuses the rules' output, and has printed why") from error

    def _dump(self, name: str, text: str) -> None:
        if self.setup.dump is not None:
            # Inductor's names can be longer than a file's may be.
            folder = self.setup.dump / f"{self.kernel.encode()[:200].decode(errors='ignore')}-{self._hash[:8]}"
            folder.mkdir(parents=True, exist_ok=True)
            extension = "ttgir" if '"ttg.num-warps"' in text else "ttir"
            (folder / f"{name}.{extension}").write_text(text, encoding="utf-8", errors="surrogateescape")

    def _check_places(self) -> None:
        """Rules that never ran are not passed over in silence."""
        if TTGIR not in self._stages_made:
            self.has_interfered = True
            raise RewarpError(f"the backend does not call Triton's own {TTGIR}")
        ran = {phase for place in self._reached for phase in self._phases[place]}
        for place, phases in self._phases.items():
            if place.stage in self._stages_made and not ran.issuperset(phases):
                why = f"Triton does not run {place} for this target and these options"
                if not ran:
                    raise RewarpError(why)
                self._remarks[why] = f"{place.origin}: these rules did not run, as {why}"

    def _check_memory(self, metadata: Metadata) -> None:
        """Triton would only find out at the launch. Where its own kernel does not fit either, that is left to it."""

        def check(field: str, unit: str, limit: int | None) -> None:
            needed = metadata.get(field) or 0
            if limit is None or needed > limit:
                stock = getattr(self._compile_stock().metadata, field) or 0
                if stock <= (limit or needed - 1):
                    bound = f"the limit is {limit}" if limit else "the limit of this GPU is not known"
                    raise RewarpError(f"it would need {needed} {unit} in place of {stock}, and {bound}")

        check("tmem_size", "columns of tensor memory", TENSOR_MEMORY_COLUMNS)
        if metadata["shared"] > LEAST_SHARED_BYTES:
            check("shared", "bytes of shared memory", shared_limits().get(gpu_name(metadata["target"])))
