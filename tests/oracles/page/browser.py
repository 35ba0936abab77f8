"""Headless Chromium, driven over its debugging pipe."""

from __future__ import annotations

import base64
import json
import os
import subprocess
from pathlib import Path
from typing import Any

FLAGS = "--headless --disable-gpu --no-first-run --disable-background-networking --disable-component-update"
# The browser reads commands from descriptor 3 and answers on 4.
PLUMBING = 'exec "$0" "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1'
KEY_CODES = {"ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40}


class Browser:
    """One tab. `CHROMIUM` names the program."""

    def __init__(self, profile: Path) -> None:
        flags = [*FLAGS.split(), "--remote-debugging-pipe", f"--user-data-dir={profile}"]
        flags += ["--no-sandbox"] if os.geteuid() == 0 else []
        command = ["sh", "-c", PLUMBING, os.environ.get("CHROMIUM", "chromium"), *flags]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.events: list[dict[str, Any]] = []
        self.session: dict[str, str] = {}
        self.unread = b""
        tab = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **tab)
        for domain in ("Page", "Runtime", "Network", "Log"):
            self.call(f"{domain}.enable")
        self.resize(1280, 800)

    def resize(self, width: int, height: int) -> None:
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)

    def close(self) -> None:
        """The browser leaves when its pipe is closed."""
        self.process.communicate(timeout=60)

    def call(self, method: str, **params: Any) -> Any:
        assert self.process.stdin
        self.process.stdin.write(json.dumps({"id": 1, "method": method, "params": params, **self.session}).encode())
        self.process.stdin.write(b"\0")
        self.process.stdin.flush()
        while "id" not in (message := self.receive()):
            pass
        assert "error" not in message, message
        return message["result"]

    def receive(self) -> dict[str, Any]:
        assert self.process.stdout
        while b"\0" not in self.unread:
            chunk = os.read(self.process.stdout.fileno(), 1 << 20)
            assert chunk, "the browser has gone"
            self.unread += chunk
        text, self.unread = self.unread.split(b"\0", 1)
        self.events.append(json.loads(text))
        return self.events[-1]

    def seen(self, method: str) -> list[Any]:
        """The events of one kind since the page was opened."""
        return [event["params"] for event in self.events if event.get("method") == method]

    def open(self, page: Path, fragment: str = "") -> None:
        self.events.clear()
        self.call("Page.navigate", url=page.as_uri() + fragment)
        while not self.seen("Page.loadEventFired"):
            self.receive()

    def value(self, expression: str) -> Any:
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def text(self, selector: str) -> str:
        return str(self.value(f"document.querySelector({selector!r}).innerText"))

    def box(self, selector: str) -> dict[str, float]:
        return dict(self.value(f"document.querySelector({selector!r}).getBoundingClientRect().toJSON()"))

    def place(self, selector: str, across: float, down: float) -> dict[str, float]:
        """A fraction of an element's box, once that is in view."""
        self.value(f"document.querySelector({selector!r}).scrollIntoView({{block: 'nearest'}})")
        box = self.box(selector)
        return {"x": box["x"] + across * box["width"], "y": box["y"] + down * box["height"]}

    def touch(self, selector: str, across: float, down: float) -> None:
        self.call("Input.dispatchTouchEvent", type="touchStart", touchPoints=[self.place(selector, across, down)])
        self.call("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])

    def wait(self, condition: str) -> None:
        """Fails if the condition does not come to hold."""
        poll = f"for (let n = 0; n < 500 && !({condition}); n++) await new Promise((go) => setTimeout(go, 20));"
        assert self.value(f"(async () => {{ {poll} return {condition}; }})()"), condition

    def point(self, selector: str, across: float = 0.5, down: float = 0.5, click: bool = False) -> None:
        place = self.place(selector, across, down)
        self.call("Input.dispatchMouseEvent", type="mouseMoved", **place)
        for kind in ("mousePressed", "mouseReleased") if click else ():
            self.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **place)

    def press(self, key: str) -> None:
        """With its code, a key also has the effect that the browser gives it."""
        self.call("Input.dispatchKeyEvent", type="rawKeyDown", key=key, windowsVirtualKeyCode=KEY_CODES[key])

    def screenshot(self, path: Path) -> None:
        path.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))
