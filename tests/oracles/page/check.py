"""Uses the pages of `rewarp explain --html` as a reader would. `--screenshot PNG` renews the manual's picture."""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import tempfile
from pathlib import Path

from browser import Browser

STEPS = 2000
ROWS = "#ttg.blocked<{sizePerThread = [1, 2], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>"
COLUMNS = "#ttg.blocked<{sizePerThread = [2, 1], threadsPerWarp = [8, 4], warpsPerCTA = [1, 4], order = [0, 1]}>"
FOLD = """/// Two conversions that undo each other.
///
/// Neither is needed.
Pattern Undo {
  let inner = op<ttg.convert_layout>(x: Value<t: Type>);
  replace op<ttg.convert_layout>(inner) -> (t) with x;
}
Pattern Never => erase op<ttg.convert_layout>(op<tt.splat>);
"""
MARKUP = "</script><img src=x onerror=alert(1)><!-- {data} &amp; é😀"


def rewarp(*arguments: str | Path, status: int = 0) -> str:
    done = subprocess.run([os.environ["REWARP"], *arguments], capture_output=True, text=True, check=False)
    assert done.returncode == status, done.stderr
    return done.stdout


def explain(folder: Path, name: str, ir: str, rules: str, *flags: str, status: int = 0) -> Path:
    source, rule_file, page = (folder / f"{name}.{suffix}" for suffix in ("mlir", "rw", "html"))
    source.write_text(ir, encoding="utf-8")
    rule_file.write_text(rules, encoding="utf-8")
    rewarp("explain", source, "--rules", rule_file, "--html", page, *flags, status=status)
    return page


def round_trips(count: int, shape: str = "16x16") -> str:
    a, b = f"tensor<{shape}xf32, #rows>", f"tensor<{shape}xf32, #columns>"
    body = "".join(
        f"%t{n} = ttg.convert_layout %v{n} : {a} -> {b}\n%v{n + 1} = ttg.convert_layout %t{n} : {b} -> {a}\n"
        for n in range(count)
    )
    head = 'module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:90"}'
    function = f"tt.func @f(%v0: {a}) -> {a} {{\n{body}tt.return %v{count} : {a}\n}}"
    return f"#rows = {ROWS}\n#columns = {COLUMNS}\n{head} {{\n{function}\n}}\n"


def assert_quiet(browser: Browser) -> None:
    """No error, no dialog, and no request but that for the page."""
    for method in ("Runtime.exceptionThrown", "Log.entryAdded", "Page.javascriptDialogOpening"):
        assert not browser.seen(method), browser.seen(method)
    assert len(browser.seen("Network.requestWillBeSent")) == 1


def chosen(browser: Browser) -> str:
    return str(browser.value("$('element').value"))


def is_in_view(browser: Browser, selector: str) -> bool:
    box = browser.box(selector)
    width, height = browser.value("[innerWidth, innerHeight]")
    return box["top"] >= 0 and box["left"] >= 0 and box["bottom"] <= height and box["right"] <= width


def steps_and_layouts(browser: Browser, folder: Path) -> None:
    page = explain(folder, "three", round_trips(3), FOLD)
    browser.open(page)
    assert "Never" in browser.text("#unfired")
    browser.press("ArrowRight")
    before = json.loads(rewarp("cost", page.with_suffix(".mlir"), "--json"))["kernels"][0]["ns"]
    assert abs(browser.value("trace.before") - before) < 0.01 and browser.value("trace.after") == 0
    assert "3 firings" in browser.text("#summary") and "cuda:90" in browser.text("#summary")
    assert browser.text("#doc p") == "Two conversions that undo each other."
    assert browser.text("#doc p + p") == "Neither is needed."
    assert browser.text("#rule") == FOLD[FOLD.index("Pattern") : FOLD.index("\nPattern Never")]
    assert "ttg.convert_layout" in browser.text("#diff .removed")

    for act, number in [
        (lambda: browser.press("ArrowLeft"), 1),
        (lambda: browser.press("ArrowRight"), 2),
        (lambda: browser.point("#next", click=True), 3),
        (lambda: browser.point(".row", click=True), 1),
        (lambda: browser.point("#plot", across=0.5, click=True), 2),
    ]:
        act()
        assert browser.text("#title") == f"Step {number}: Undo"

    # By the two encodings, element [5, 9] is in these threads.
    rows, columns = "warp 1, lane 12, register 1", "warp 2, lane 10, register 1"
    browser.point("#diff [role=button]", click=True)
    browser.point("canvas", across=9.5 / 16, down=5.5 / 16)
    first, second = (rows, columns) if ROWS in browser.text("figcaption") else (columns, rows)
    assert browser.text("#holder") == f"From: {first}\nTo: {second}", browser.text("#holder")
    assert chosen(browser) == "5, 9"
    assert browser.value("new Set([...document.querySelectorAll('canvas')].map((c) => c.toDataURL())).size") == 2
    assert "shared" in browser.text("#price")
    assert_quiet(browser)


def text_stays_text(browser: Browser, folder: Path) -> None:
    rules = f"/// {MARKUP}\nPattern Drop {{\n  // {MARKUP}\n  erase op<my.op>;\n}}\n"
    browser.open(explain(folder, "<b>é", f'"my.op"() {{note = "{MARKUP}"}} : () -> ()\n', rules), "#1")
    assert browser.text("#doc") == MARKUP and MARKUP in browser.text("#rule")
    assert MARKUP[:-3] in browser.text("#diff") and browser.text("#file").endswith("<b>é.mlir")
    assert browser.text("#summary") == "1 firing · 1 → 0 ops"
    browser.point("[href='#input']", click=True)
    browser.wait("!$('ir').hidden")
    assert MARKUP in browser.text("#ir-text") and browser.value("document.images.length") == 0
    assert_quiet(browser)


def nothing_fired_or_failed(browser: Browser, folder: Path) -> None:
    browser.open(explain(folder, "none", round_trips(1), FOLD.splitlines()[-1]))
    browser.press("ArrowRight")
    browser.point("#plot", click=True)
    assert "0 firings" in browser.text("#summary") and "tt.splat" in browser.text("#unfired pre")
    assert_quiet(browser)

    endless = "Pattern A => replace op<my.a> with op<my.b>;\nPattern B => replace op<my.b> with op<my.a>;"
    browser.open(explain(folder, "endless", '"my.a"() : () -> ()', endless, status=1))
    assert "`A`" in browser.text("#failure")
    assert browser.text("#title").startswith(f"Step {browser.value('trace.firings')}:")
    assert_quiet(browser)


def keys_and_history(browser: Browser, folder: Path) -> None:
    page = explain(folder, "keys", round_trips(3), FOLD.replace("  let inner", f"  // {'wide ' * 100}\n  let inner"))
    browser.open(page, "#99")
    assert browser.text("#notice") == "There is no step 99: the run has 3 firings."
    browser.press("ArrowRight")
    browser.point("#rule", click=True)
    browser.press("ArrowRight")
    browser.value("$('filter').focus()")
    browser.press("ArrowRight")
    browser.value("new Promise((go) => setTimeout(go, 300))")
    assert browser.text("#title") == "Step 3: Undo"
    assert browser.value("[$('filter').value, $('rule').scrollLeft]") == ["", 0]
    browser.value("history.back()")
    browser.wait("$('title').textContent === 'Step 2: Undo'")
    assert_quiet(browser)


def swapped_operands_are_marked(browser: Browser, folder: Path) -> None:
    ir = "func.func @f(%a: i32, %b: i32) -> i32 {\n%c = arith.addi %a, %b : i32\nreturn %c : i32\n}"
    swap = "Pattern Swap => replace op<arith.addi>(x: Value, y: Value) with op<arith.addi>(y, x);"
    browser.open(explain(folder, "swap", ir, swap, "--max-rewrites", "1"), "#1")
    assert {browser.text(f"#diff .{side} mark") for side in ("removed", "added")} <= {"%a", "%b"}


def a_long_tensor_on_wide_and_narrow_screens(browser: Browser, folder: Path) -> None:
    page = explain(folder, "long", round_trips(1, "8x512"), FOLD)
    for width, height in [(390, 800), (1280, 800)]:
        browser.resize(width, height)
        browser.open(page, f"?{width}#1")
        assert browser.box("#diff")["width"] > 340 and browser.value("document.body.scrollWidth") <= width
        browser.point("#diff [role=button]", click=True)
        assert is_in_view(browser, "canvas") and browser.box("canvas")["height"] > 150
        assert browser.text("#op") == "%t0 = ttg.convert_layout %v0" and "Shown:" not in browser.text("#legend")

        browser.touch("canvas", across=63.5 / 64, down=70.5 / 71)
        browser.wait("$('element').value === '7, 511'")
        browser.value("$('element').focus(), $('element').select()")
        browser.call("Input.insertText", text="5, 9")
        assert browser.text("#holder").startswith("From: warp 1, lane 12, register 1")
        browser.value("document.querySelector('canvas').focus()")
        browser.press("ArrowRight")
        browser.press("ArrowUp")
        assert chosen(browser) == "4, 10" and browser.text("#title") == "Step 1: Undo"
        assert_quiet(browser)


def a_real_kernel(browser: Browser, folder: Path) -> None:
    kernel = Path(os.environ["SHARED"], "corpus/triton/3.9/cuda-90/inductor_sort.coalesced.ttgir")
    rewarp("explain", kernel, "--rules", "triton/layouts", "--html", folder / "sort.html")
    result = rewarp("opt", kernel, "--rules", "triton/layouts")
    browser.open(folder / "sort.html")
    assert browser.value("trace.outputText") == result
    left = browser.value("trace.left")
    assert len(left) == result.count("ttg.convert_layout") > 0
    assert all(line["text"].split(" : ")[0] in result and "`ChooseLayouts`" in line["why"] for line in left)
    assert abs(browser.value("trace.before + sum(trace.steps.map((step) => step.change)) - trace.after")) < 1

    browser.value("go(trace.steps.reduce((best, step) => (step.change < best.change ? step : best)).number)")
    assert "−" in browser.text(".row[aria-current]") and "ttg.convert_layout" in browser.text("#touched")
    assert "ttg.convert_layout" in browser.text("#cost-rows") and "conversion" in browser.text("#terms")
    brief = browser.value("$('diff').children.length")
    browser.point("#whole", click=True)
    assert browser.value("$('diff').children.length") > 2 * brief
    assert_quiet(browser)


def trip_counts_are_shown(browser: Browser, folder: Path) -> None:
    kernel = Path(os.environ["SHARED"], "corpus/triton/3.9/cuda-90/classic_attention_fwd.coalesced.ttgir")
    rewarp("explain", kernel, "--rules", "triton/layouts", "--html", folder / "attention.html")
    browser.open(folder / "attention.html")
    browser.value("go(trace.steps.reduce((best, step) => (step.change < best.change ? step : best)).number)")
    assert "(classic.py:" in browser.text("#cost-rows") and "run 16 times" in browser.text("#cost-rows")


def many_steps(browser: Browser, folder: Path) -> None:
    start = os.times()
    page = explain(folder, "many", round_trips(STEPS), FOLD)
    written = sum(os.times()[2:4]) - sum(start[2:4])
    browser.call("Performance.enable", timeDomain="threadTicks")
    browser.open(page, f"#{STEPS}")
    opened = next(m["value"] for m in browser.call("Performance.getMetrics")["metrics"] if m["name"] == "TaskDuration")
    assert browser.text("#title") == f"Step {STEPS}: Undo" and browser.text(".row[aria-current]").startswith(str(STEPS))
    assert browser.value("document.querySelectorAll('*').length") < 1000, "the page builds only what is in view"
    assert_quiet(browser)
    size = page.stat().st_size / 1e6
    print(f"{STEPS} steps: {size:.1f} MB, written in {written:.2f} s and opened in {opened:.2f} s of CPU time")


CHECKS = (
    steps_and_layouts,
    text_stays_text,
    nothing_fired_or_failed,
    keys_and_history,
    swapped_operands_are_marked,
    a_long_tensor_on_wide_and_narrow_screens,
    many_steps,
)
CORPUS_CHECKS = (a_real_kernel, trip_counts_are_shown)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--screenshot", type=Path)
    picture = parser.parse_args().screenshot
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder, browser = Path(name), Browser(Path(name, "profile"))
        try:
            for check in CHECKS + (CORPUS_CHECKS if Path(os.environ["SHARED"]).is_dir() else ()):
                check(browser, folder)
            packs = ["--rules", "triton/hoist-ext", "--rules", "triton/layouts"]
            rewarp("explain", "examples/transpose.ttgir", *packs, "--html", folder / "real.html")
            browser.open(folder / "real.html")
            if picture:
                browser.screenshot(picture)
            for _ in range(browser.value("trace.steps.length")):
                browser.press("ArrowRight")
            assert_quiet(browser)
        finally:
            browser.close()


if __name__ == "__main__":
    main()
