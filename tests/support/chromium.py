"""A headless Chromium, driven over its DevTools pipe. It opens files, and resolves no name."""

import base64
import fcntl
import json
import os
import select
import subprocess

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--remote-debugging-pipe",
    *["--no-sandbox"] * (os.geteuid() == 0),
]
KEYS = {"Tab": (9, ""), "Enter": (13, "\r")}
PATIENCE = 120


class Chromium:
    def __init__(self, home):
        commands, self.commands = os.pipe()
        self.replies, replies = os.pipe()

        def place_pipes():
            ends = [fcntl.fcntl(end, fcntl.F_DUPFD_CLOEXEC, 10) for end in (commands, replies)]
            for number, end in zip((3, 4), ends):
                os.dup2(end, number)

        self.process = subprocess.Popen(
            ["chromium", *FLAGS, f"--user-data-dir={home}/profile"],
            # Its socket's path must be short, so it keeps the system's temporary folder.
            env={"HOME": str(home), "PATH": os.environ["GOALCTL_TEST_PATH"], "LANG": "C.UTF-8"},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            close_fds=False,
            preexec_fn=place_pipes,
        )
        os.close(commands)
        os.close(replies)
        self.unread, self.calls, self.events, self.session = b"", 0, [], {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        self.call("Page.enable")

    def close(self):
        os.close(self.commands)  # which ends it
        self.process.wait(PATIENCE)
        os.close(self.replies)

    def receive(self):
        while b"\0" not in self.unread:
            assert select.select([self.replies], [], [], PATIENCE)[0], "Chromium hangs"
            more = os.read(self.replies, 1 << 20)
            assert more, "Chromium has ended"
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        self.events.append(message.get("method"))
        return message

    def call(self, method, **params):
        self.calls += 1
        request = {"id": self.calls, "method": method, "params": params, **self.session}
        os.write(self.commands, json.dumps(request).encode() + b"\0")
        while (reply := self.receive()).get("id") != self.calls:
            pass
        assert "error" not in reply, reply
        return reply["result"]

    def open(self, path, width=1280, height=800, scheme="light"):
        size = {"width": width, "height": height, "deviceScaleFactor": 1}
        self.call("Emulation.setDeviceMetricsOverride", mobile=width < 500, **size)
        scheme = {"name": "prefers-color-scheme", "value": scheme}
        self.call("Emulation.setEmulatedMedia", features=[scheme])
        self.events.clear()
        self.call("Page.navigate", url=path.as_uri())
        while "Page.loadEventFired" not in self.events:
            self.receive()
        return self

    def value(self, expression):
        """In the expression, all(selector) is an array of elements."""
        code = f"(all => {expression})(selector => [...document.querySelectorAll(selector)])"
        reply = self.call("Runtime.evaluate", expression=code, returnByValue=True)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def texts(self, selector):
        return self.value(f"all({selector!r}).map(element => element.textContent)")

    def press(self, key):
        """Gives the text of what then has the focus."""
        code, text = KEYS[key]
        for kind in "keyDown", "keyUp":
            event = {"type": kind, "key": key, "windowsVirtualKeyCode": code, "text": text}
            self.call("Input.dispatchKeyEvent", **event)
        return self.value("document.activeElement.textContent")

    def pdf(self):
        return base64.b64decode(self.call("Page.printToPDF")["data"])
