"""Stock Firefox, driven over WebDriver BiDi. Playwright can only drive its own patched build."""

import contextlib
import itertools
import json
import shutil
import subprocess
import time

from websockets.sync.client import connect

from tests.harness import find_free_port

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
OFFLINE_PREFERENCES = 'user_pref("network.dns.disabled", true); user_pref("browser.aboutwelcome.enabled", false);'


class Firefox(contextlib.ExitStack):
    def __init__(self, profile):
        super().__init__()
        (profile / "user.js").write_text(OFFLINE_PREFERENCES)
        port, self.command_ids, self.script_errors = find_free_port(), itertools.count(), []
        command = [FIREFOX, "--headless", "--no-remote", "--profile", profile, f"--remote-debugging-port={port}"]
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        self.callback(process.wait)
        self.callback(process.terminate)
        try:
            self.socket = self.enter_context(self._connect_socket(port))
            self.send_command("session.new", capabilities={})
            self.send_command("session.subscribe", events=["log.entryAdded"])
            self.tab = self.send_command("browsingContext.create", type="tab")["context"]
            self.send_command("browsingContext.setViewport", context=self.tab, viewport={"width": 1280, "height": 720})
        except BaseException:
            self.close()
            raise

    def _connect_socket(self, port):
        for _ in range(600):
            with contextlib.suppress(ConnectionError):
                return connect(f"ws://127.0.0.1:{port}/session", proxy=None, max_size=None)
            time.sleep(0.1)
        raise RuntimeError("Firefox did not start within 60 s")

    def send_command(self, method, **params):
        command_id = next(self.command_ids)
        self.socket.send(json.dumps({"id": command_id, "method": method, "params": params}))
        while True:
            message = json.loads(self.socket.recv(timeout=60))
            if message.get("method") == "log.entryAdded" and message["params"]["type"] == "javascript":
                self.script_errors.append(message["params"]["text"])
            if message.get("id") == command_id:
                assert message["type"] == "success", message
                return message["result"]

    def load_url(self, url):
        self.send_command("browsingContext.navigate", context=self.tab, url=url, wait="complete")

    def evaluate_expression(self, expression):
        source = f"(async () => JSON.stringify(await ({expression}) ?? null))()"
        outcome = self.send_command(
            "script.evaluate", expression=source, target={"context": self.tab}, awaitPromise=True
        )
        assert outcome["type"] == "success", outcome["exceptionDetails"]["text"]
        return json.loads(outcome["result"]["value"])

    def wait_until(self, expression):
        for _ in range(600):
            if self.evaluate_expression(f"Boolean({expression})"):
                return
            time.sleep(0.1)
        raise AssertionError(
            f"Timed out waiting for: {expression}\n{self.evaluate_expression('document.body.innerText')}"
        )

    def perform_mouse_actions(self, *actions):
        source = {"type": "pointer", "id": "mouse", "actions": actions}
        self.send_command("input.performActions", context=self.tab, actions=[source])
