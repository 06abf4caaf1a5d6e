"""Time from an edit in the editor to its diagnostics, against a full audit of the same 100,000-line repository.

usage: python -m benchmarks.editor [FOLDER] [--edits N]

The edits are those of benchmarks.watch. They are never saved, and they add up, so each is also compared with HEAD.
"""

import argparse
import asyncio
import os
import random
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from lsprotocol import types
from pygls.lsp.client import LanguageClient

from benchmarks.pull_request import IDENTITY, contracts, seconds
from benchmarks.watch import COMMAND, PAUSE, ninth
from sentry.audit import Request, choose
from sentry.settings import Settings
from sentry.support.terminal import silent
from sentry.workspace.disk import Disk
from tests.support import edits
from tests.support.project import Project


async def timed(folder, count):
    client, published, pick, times = LanguageClient("benchmark", "1"), asyncio.Queue(), random.Random(0), []
    client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: published.put_nowait(params.uri))
    await client.start_io(*COMMAND, "lsp")
    await client.initialize_async(types.InitializeParams(types.ClientCapabilities(), root_uri=folder.as_uri()))
    client.initialized(types.InitializedParams())
    disk, buffers = Disk(str(folder)), {}
    paths = choose(Request(disk, disk, [""], Settings(), silent)).targets
    for version in range(2, count + 2):
        file = folder / pick.choice(paths)
        uri = file.as_uri()
        if file not in buffers:
            buffers[file] = file.read_bytes()
            item = types.TextDocumentItem(uri, "solidity", 1, buffers[file].decode())
            client.text_document_did_open(types.DidOpenTextDocumentParams(item))
            await client.text_document_hover_async(
                types.HoverParams(types.TextDocumentIdentifier(uri), types.Position(0, 0))
            )
        await asyncio.sleep(PAUSE)
        while not published.empty():
            published.get_nowait()
        buffers[file] = pick.choice(edits.ALL)(buffers[file], pick)
        change = types.TextDocumentContentChangeWholeDocument(buffers[file].decode())
        started = time.perf_counter()
        client.text_document_did_change(
            types.DidChangeTextDocumentParams(types.VersionedTextDocumentIdentifier(version, uri), [change])
        )
        while await asyncio.wait_for(published.get(), 120) != uri:
            pass
        times.append(time.perf_counter() - started)
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()
    return times


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--edits", type=int, default=100)
    arguments = parser.parse_args()
    files, lines = contracts(arguments.folder)
    os.environ.update(IDENTITY)
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder).resolve())
        project.git("init", "--quiet")
        project.commit(files)
        audit = [*COMMAND, "audit", "--mode=static"]
        full = min(seconds(lambda: subprocess.run(audit, cwd=folder, capture_output=True)) for _ in range(2))
        times = asyncio.run(timed(project.folder, arguments.edits))
    print(f"{len(files):,} files, {lines:,} lines; a full audit takes {full:.2f} s")
    for name, pick in (("median", statistics.median), ("9th decile", ninth), ("slowest", max)):
        print(f"{name:10} edit {pick(times):.3f} s, {pick(times) / full:.3f} of it")


if __name__ == "__main__":
    main()
