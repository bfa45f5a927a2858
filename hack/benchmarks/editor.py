"""Types into a language server in the working folder, and prints what that costs it. Linux only.

    editor.py schema FILE SERVER...   ms to the first diagnostics, ms for one edit, peak MiB
    editor.py go FILE...              ms for an edit to a function, in the median and in the slowest file; the same for a
                                      type; ms for a whole `drift`; MiB after 100 and after 1,000 edits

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


def with_statement(text, number):
    """In the first function."""
    return re.sub(r"(?m)^func .*\{$", rf"\g<0>\n\t_ = {number}", text, count=1)


def with_type(text, number):
    return f"{text}\ntype typed [{number}]int\n"


def type_go(files):
    """The whole project is checked after each edit."""
    drift = statistics.median(whole_drift() for _ in range(5))
    server = Server(["protowarden", "lsp", "--against", "HEAD"])
    texts = {file: file.read_text() for file in files}
    for file, text in texts.items():
        server.open(file, text)

    def type_into(file, edited, edits):
        for _ in range(edits):
            server.change(file, edited(texts[file], server.count))
            # Asking for quick fixes starts the check without the pause.
            start, context = {"line": 0, "character": 0}, {"diagnostics": [], "triggerKind": 1}
            server.ask("textDocument/codeAction", textDocument={"uri": file.as_uri()}, range={"start": start, "end": start}, context=context)

    def cost(file, edited):
        type_into(file, edited, 1)
        before = server.milliseconds()
        type_into(file, edited, 3)
        after = server.milliseconds()
        server.change(file, texts[file])
        return (after - before) / 3

    results = []
    for edited in (with_statement, with_type):
        costs = [cost(file, edited) for file in files]
        results += [statistics.median(costs), max(costs)]
    results.append(drift)
    for burst in range(1, 101):
        file = files[burst % len(files)]
        type_into(file, with_statement, 9)
        type_into(file, with_type, 1)
        server.change(file, texts[file])
        if burst in (10, 100):
            server.milliseconds()
            results.append(server.mib("VmRSS"))
    print(*results)
    server.end()


if sys.argv[1] == "schema":
    type_schema(Path(sys.argv[2]).absolute(), sys.argv[3:])
else:
    type_go([Path(file).absolute() for file in sys.argv[2:]])
