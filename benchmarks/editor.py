"""Time from an edit in the editor to its diagnostics, and follow the server's memory. Reading memory needs Linux.

usage: python -m benchmarks.editor CHECKOUT [--edits N]

A fixed seed picks three files for each sitting of 20 edits: a statement added or removed, a comment that moves every
line, or a new function. The edits add up and are compared with HEAD. They are never saved, and go as a file is closed.
"""

import argparse
import asyncio
import os
import random
import re
import statistics
import sys
import tempfile
import time
from pathlib import Path

from lsprotocol import types
from pygls.lsp.client import LanguageClient

from sentry.audit import Request, choose
from sentry.settings import Settings
from sentry.support.terminal import silent
from sentry.workspace.disk import Disk
from tests.support import edits

SITTING = 20


def megabytes(pid):
    return int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


async def measured(folder, count):
    """For each edit, the seconds and then the megabytes."""
    client, published, pick, rows = LanguageClient("benchmark", "1"), asyncio.Queue(), random.Random(0), []
    client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: published.put_nowait(params.uri))
    await client.start_io(sys.executable, "-m", "sentry", "lsp")
    await client.initialize_async(types.InitializeParams(types.ClientCapabilities(), root_uri=folder.as_uri()))
    client.initialized(types.InitializedParams())
    disk, buffers = Disk(str(folder)), {}
    paths = choose(Request(disk, disk, [""], Settings(), silent)).targets
    for number in range(count):
        if number % SITTING == 0:
            for uri in buffers:
                client.text_document_did_close(types.DidCloseTextDocumentParams(types.TextDocumentIdentifier(uri)))
            buffers = {(folder / path).as_uri(): disk.read(path) for path in pick.sample(paths, 3)}
            for uri, data in buffers.items():
                item = types.TextDocumentItem(uri, "solidity", 1, data.decode())
                client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        uri = pick.choice(sorted(buffers))
        # Its answer comes once the server has nothing left to do.
        await client.text_document_hover_async(
            types.HoverParams(types.TextDocumentIdentifier(uri), types.Position(0, 0))
        )
        while not published.empty():
            published.get_nowait()
        buffers[uri] = pick.choice(edits.ALL)(buffers[uri], pick)
        change = types.TextDocumentContentChangeWholeDocument(buffers[uri].decode())
        started = time.perf_counter()
        client.text_document_did_change(
            types.DidChangeTextDocumentParams(types.VersionedTextDocumentIdentifier(number + 2, uri), [change])
        )
        while await asyncio.wait_for(published.get(), 120) != uri:
            pass
        rows.append((time.perf_counter() - started, megabytes(client._server.pid)))
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()
    return rows


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--edits", type=int, default=600)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as cache:
        os.environ["XDG_CACHE_HOME"] = cache
        times, memory = zip(*asyncio.run(measured(arguments.checkout.resolve(), arguments.edits)), strict=True)
    ninth = statistics.quantiles(times, n=10)[-1]
    print(f"an edit: median {statistics.median(times):.2f} s, 9th decile {ninth:.2f} s, slowest {max(times):.2f} s")
    marks = [1, *(len(memory) * sixth // 6 for sixth in range(1, 7))]
    print("most memory:", ", ".join(f"{max(memory[:at]):.0f} MB by edit {at}" for at in marks))


if __name__ == "__main__":
    main()
