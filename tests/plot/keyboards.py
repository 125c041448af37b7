"""Chromium and Firefox behind one small interface: keys go in, and the page's state comes out."""

import json
import shutil
import subprocess
import time
from contextlib import contextmanager

from websockets.sync.client import connect

from tests.plot.browser import find_browser, offline_browser

_FIREFOX_KEYS = {"Tab": "\ue004", "Enter": "\ue006", "Shift": "\ue008", "PageUp": "\ue00e"}


class Keyboard:
    def until(self, expression):
        for _ in range(600):
            if self.value(expression):
                return
            time.sleep(0.05)
        raise AssertionError(f"never true: {expression}")

    def text(self, selector):
        return self.value(f"document.querySelector({selector!r}).innerText")

    def tab_to(self, selector, key="Tab", most=60):
        for _ in range(most):
            self.press(key)
            if self.value(f"document.activeElement.matches({selector!r})"):
                return
        raise AssertionError(f"{most} times {key} did not reach {selector}")


class Chromium(Keyboard):
    def __init__(self, context):
        self.page = context.new_page()
        self.press, self.type = self.page.keyboard.press, self.page.keyboard.type
        self.value = self.page.evaluate

    def open(self, path, width):
        self.page.set_viewport_size({"width": width, "height": 800})
        self.page.goto("about:blank")
        self.page.goto(path.as_uri())


class Firefox(Keyboard):
    """Playwright drives only its own build of Firefox, so this speaks WebDriver BiDi."""

    def __init__(self, socket):
        self.socket = socket
        self.send("session.new", capabilities={})
        self.context = self.send("browsingContext.create", type="tab")["context"]

    def send(self, method, **params):
        self.socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        answer = json.loads(self.socket.recv(120))
        assert answer["type"] == "success", answer
        return answer["result"]

    def open(self, path, width):
        size = {"width": width, "height": 800}
        self.send("browsingContext.setViewport", context=self.context, viewport=size)
        for url in ("about:blank", path.as_uri()):
            self.send("browsingContext.navigate", context=self.context, url=url, wait="complete")

    def press(self, names):
        keys = [_FIREFOX_KEYS.get(name, name) for name in names.split("+")]
        steps = [("keyDown", key) for key in keys] + [("keyUp", key) for key in keys[::-1]]
        actions = [{"type": kind, "value": key} for kind, key in steps]
        keyboard = {"type": "key", "id": "keyboard", "actions": actions}
        self.send("input.performActions", context=self.context, actions=[keyboard])

    def type(self, text):
        for letter in text:
            self.press(letter)

    def value(self, expression):
        target = {"context": self.context}
        found = self.send(
            "script.evaluate", expression=expression, target=target, awaitPromise=False
        )
        return found["result"]["value"]


def find_firefox():
    return shutil.which("firefox-esr") or shutil.which("firefox")


@contextmanager
def chromium(_):
    with offline_browser() as context:
        yield Chromium(context)


@contextmanager
def firefox(folder):
    (folder / "user.js").write_text('user_pref("network.dns.disabled", true);')
    line = [find_firefox(), "--headless", "--profile", folder, "--remote-debugging-port", "0"]
    with subprocess.Popen(
        line, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as own:
        try:
            address = next(each.split()[-1] for each in own.stderr if "BiDi listening" in each)
            with connect(f"{address}/session", proxy=None) as socket:
                yield Firefox(socket)
        finally:
            own.kill()


BROWSERS = {"chromium": (find_browser, chromium), "firefox": (find_firefox, firefox)}
