"""Types into a language server in the working folder, and prints what that costs it. Linux only.

    editor.py schema FILE SERVER...   ms to the first diagnostics, ms for one edit, peak MiB
    editor.py go FILE...              ms for one edit in the median and in the slowest file, ms for a whole `drift`,
                                      MiB after a tenth of the edits and after all of them (EDITS, default 1000)

All times are processor time, with that of the programs that are started.
"""

import json
import os
import queue
import re
import resource
import statistics
import subprocess
import sys
import threading
import time
from pathlib import Path

PATIENCE = 600


class Server:
    def __init__(self, command):
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        self.inbox = queue.Queue()
        self.count = 0
        threading.Thread(target=self.read, daemon=True).start()
        root = Path.cwd().as_uri()
        # An editor that watches the files, so that the server need not.
        abilities = {"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": True}}}
        self.ask("initialize", processId=None, rootUri=root, workspaceFolders=[{"uri": root, "name": "bench"}], capabilities=abilities)
        self.send(method="initialized", params={})

    def read(self):
        length = 0
        while line := self.process.stdout.readline():
            if line.startswith(b"Content-Length:"):
                length = int(line.split(b":")[1])
            elif not line.strip():
                self.inbox.put(json.loads(self.process.stdout.read(length)))

    def send(self, **message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.process.stdin.flush()

    def wait_for(self, is_it):
        while not is_it(message := self.inbox.get(timeout=PATIENCE)):
            if "id" in message and "method" in message:
                self.send(id=message["id"], result=None)
        return message

    def ask(self, method, **params):
        self.count += 1
        self.send(id=self.count, method=method, params=params)
        return self.wait_for(lambda message: "method" not in message)["result"]

    def open(self, file, text):
        document = {"uri": file.as_uri(), "languageId": file.suffix[1:], "version": 0, "text": text}
        self.send(method="textDocument/didOpen", params={"textDocument": document})

    def change(self, file, text):
        self.count += 1
        document = {"uri": file.as_uri(), "version": self.count}
        self.send(method="textDocument/didChange", params={"textDocument": document, "contentChanges": [{"text": text}]})

    def wait_for_word(self, word):
        self.wait_for(lambda message: message.get("method") == "textDocument/publishDiagnostics" and word in str(message))

    def wait_for_version(self):
        self.wait_for(lambda message: message.get("params", {}).get("version") == self.count)

    def milliseconds(self):
        """So far. It first waits until the server is idle, so that what it has put off counts too."""
        clock = ~self.process.pid << 3 | 2  # what clock_getcpuclockid gives
        before, own = -1, time.clock_gettime(clock)
        while own - before > 0.002:
            time.sleep(0.6)
            before, own = own, time.clock_gettime(clock)
        children = Path(f"/proc/{self.process.pid}/stat").read_text().rsplit(")", 1)[1].split()[13:15]
        return 1000 * (own + sum(map(int, children)) / os.sysconf("SC_CLK_TCK"))

    def mib(self, key):
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split(f"{key}:")[1].split()[0]) / 1024

    def end(self):
        self.process.kill()
        self.process.wait()


def type_schema(file, command):
    """Each edit names a type that is not defined. Ten follow each other, each after the last one's diagnostic."""
    server, text = Server(command), file.read_text()
    server.open(file, text + "message Typed { Unknown first = 1; }\n")
    server.wait_for_word("Unknown")
    totals = [server.milliseconds()]
    for burst in range(5):
        for number in range(10):
            server.change(file, text + f"message Typed {{ Unknown{burst}{number} first = 1; }}\n")
            server.wait_for_word(f"Unknown{burst}{number}")
        totals.append(server.milliseconds())
    print(totals[0], statistics.median(b - a for a, b in zip(totals, totals[1:])) / 10, server.mib("VmHWM"))
    server.end()


def whole_drift():
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    status = subprocess.run(["protowarden", "drift"], capture_output=True).returncode
    assert status in (0, 1), "drift could not run"
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return 1000 * (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)


def type_go(files):
    """Each edit changes a statement in the first function of a file, and the whole project is checked before the next."""
    drift = statistics.median(whole_drift() for _ in range(5))
    server, costs, memory = Server(["protowarden", "lsp", "--against", "HEAD"]), [], []
    texts = {file: file.read_text() for file in files}

    def edit(file):
        server.change(file, re.sub(r"(?m)^func .*\{$", rf"\g<0>\n\t_ = {server.count}", texts[file], count=1))

    for file, text in texts.items():
        server.open(file, text)
        edit(file)
        server.wait_for_version()
        before = server.milliseconds()
        for _ in range(3):
            edit(file)
            server.wait_for_version()
        costs.append((server.milliseconds() - before) / 3)
        server.change(file, text)

    edits = int(os.environ.get("EDITS", 1000))
    for number in range(1, edits + 1):
        file = files[number % len(files)]
        edit(file)
        # Asking for quick fixes starts the check without the pause.
        start = {"line": 0, "character": 0}
        context = {"diagnostics": [], "triggerKind": 1}
        server.ask("textDocument/codeAction", textDocument={"uri": file.as_uri()}, range={"start": start, "end": start}, context=context)
        if number in (edits // 10, edits):
            server.milliseconds()
            memory.append(server.mib("VmRSS"))
    print(statistics.median(costs), max(costs), drift, *memory)
    server.end()


if sys.argv[1] == "schema":
    type_schema(Path(sys.argv[2]).absolute(), sys.argv[3:])
else:
    type_go([Path(file).absolute() for file in sys.argv[2:]])
