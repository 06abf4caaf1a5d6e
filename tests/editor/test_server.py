"""The language server, with a real client over standard input and output."""

import asyncio
import json
import subprocess
import sys

import pytest
import pytest_lsp
from lsprotocol import types

from tests.support.changed import edited
from tests.support.contracts import CALL_LINE, GUARDED, REENTRANT, SAFE, UNGUARDED

pytestmark = pytest.mark.asyncio


@pytest_lsp.fixture(config=pytest_lsp.ClientServerConfig(server_command=[sys.executable, "-m", "sentry", "lsp"]))
async def client(lsp_client: pytest_lsp.LanguageClient):
    yield
    await lsp_client.shutdown_session()


class Buffer:
    def __init__(self, client, file):
        self.client, self.uri, self.version = client, file.as_uri(), 1
        self.document = types.TextDocumentIdentifier(self.uri)

    def type(self, text):
        self.version += 1
        change = types.TextDocumentContentChangeWholeDocument(text)
        document = types.VersionedTextDocumentIdentifier(self.version, self.uri)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))

    async def hover(self, line):
        return await self.client.text_document_hover_async(
            types.HoverParams(self.document, types.Position(line - 1, 8))
        )

    async def shown(self):
        """A request is answered only after the edits before it have been audited."""
        await asyncio.wait_for(self.hover(1), 60)
        return list(self.client.diagnostics.get(self.uri, ()))

    async def rules(self):
        return sorted(each.code for each in await self.shown())

    async def fixed(self, text, diagnostic):
        asked = types.CodeActionParams(self.document, diagnostic.range, types.CodeActionContext([diagnostic]))
        actions = await self.client.text_document_code_action_async(asked)
        ((edit,),) = [each.edit.changes[self.uri] for each in actions if diagnostic.code in each.title]
        lines = text.splitlines(keepends=True)
        comment = edit.new_text.replace("REASON", "it is meant")
        return "".join([*lines[: edit.range.start.line], comment, *lines[edit.range.start.line :]])


async def opened(client, folder, name, text, encoding="utf-16", formats=("markdown",)):
    abilities = types.ClientCapabilities(
        general=types.GeneralClientCapabilities(position_encodings=[encoding]),
        text_document=types.TextDocumentClientCapabilities(hover=types.HoverClientCapabilities(content_format=formats)),
    )
    await client.initialize_session(types.InitializeParams(abilities, root_uri=folder.as_uri()))
    buffer = Buffer(client, folder / name)
    client.text_document_did_open(
        types.DidOpenTextDocumentParams(types.TextDocumentItem(buffer.uri, "solidity", 1, text))
    )
    return buffer


async def test_an_unsaved_fault_is_shown_survives_typing_and_can_be_ignored(client, repo):
    buffer = await opened(client, repo.write({"A.sol": SAFE}).folder, "A.sol", SAFE)
    assert await buffer.shown() == []
    buffer.type(REENTRANT)
    (alert,) = await buffer.shown()
    assert (alert.code, alert.severity, alert.range.start.line) == ("reentrancy/state_after_call", 1, CALL_LINE - 1)
    assert CALL_LINE + 1 in [each.location.range.start.line for each in alert.related_information]
    for length in range(len(REENTRANT) - 20, 0, -37):
        buffer.type(REENTRANT[:length])
        await buffer.hover(10)
    buffer.type(REENTRANT)
    assert await buffer.shown() == [alert]
    buffer.type(await buffer.fixed(REENTRANT, alert))
    assert await buffer.shown() == []
    assert (repo.folder / "A.sol").read_text() == SAFE
    assert client.messages == []


@pytest.mark.parametrize(("encoding", "width"), [("utf-16", 3), ("utf-8", 6), ("utf-32", 2)])
async def test_columns_count_as_the_client_does(client, project, encoding, width):
    text = edited(REENTRANT, "(bool ok,)", "/*é😀*/(bool ok,)").replace("\n", "\r\n")
    (alert,) = await (await opened(client, project.folder, "NeverSaved.sol", text, encoding)).shown()
    assert alert.range.start.character == len("        /**/(bool ok,) = ") + width


async def test_a_regression_against_head_and_the_summary_on_hover(client, repo):
    repo.commit({"A.sol": GUARDED})
    buffer = await opened(client, repo.folder, "A.sol", GUARDED)
    assert (await buffer.hover(8)).contents.value == "`Capped.setCap(uint256)`\n\n- who: `owner`\n- writes: `cap`"
    assert await buffer.hover(4) is None
    buffer.type(UNGUARDED)
    (regression,) = [each for each in await buffer.shown() if each.code == "regression/access_opened"]
    assert "external onlyOwner" in regression.message
    assert "who may call it: was owner, is anyone" in (await buffer.hover(8)).contents.value
    buffer.type(await buffer.fixed(UNGUARDED, regression))
    assert "regression/access_opened" not in await buffer.rules()
    buffer.type(UNGUARDED)
    assert "regression/access_opened" in await buffer.rules()
    client.text_document_did_close(types.DidCloseTextDocumentParams(buffer.document))
    assert "regression/access_opened" not in await buffer.rules()


async def test_broken_settings_are_told_once_and_mending_them_resumes(client, repo):
    repo.write({"A.sol": REENTRANT, "sol-sentry.toml": "ignore = ["})
    buffer = await opened(client, repo.folder, "A.sol", REENTRANT)
    assert await buffer.shown() == []
    buffer.type(f"\n{REENTRANT}")
    assert await buffer.shown() == []
    (told,) = client.messages
    assert "sol-sentry.toml: not valid TOML" in told.message
    event = types.FileEvent(
        (repo.write({"sol-sentry.toml": ""}).folder / "sol-sentry.toml").as_uri(), types.FileChangeType.Changed
    )
    client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([event]))
    assert await buffer.rules() == ["reentrancy/state_after_call"]


async def test_a_client_without_markdown_gets_plain_text(client, project):
    shown = (await (await opened(client, project.folder, "A.sol", GUARDED, formats=None)).hover(8)).contents
    assert (shown.kind, shown.value) == ("plaintext", "Capped.setCap(uint256)\n\n- who: owner\n- writes: cap")


@pytest.mark.parametrize(("requests", "status", "errors"), [([], 1, 0), (["shutdown", "shutdown"], 0, 1)])
async def test_the_end_of_a_session(requests, status, errors):
    messages = [{"id": 0, "method": "initialize", "params": {"capabilities": {}}}]
    messages += [*({"id": number, "method": name} for number, name in enumerate(requests, 1)), {"method": "exit"}]
    bodies = [json.dumps({"jsonrpc": "2.0", **message}) for message in messages]
    sent = "".join(f"Content-Length: {len(body)}\r\n\r\n{body}" for body in bodies).encode()
    done = subprocess.run([sys.executable, "-m", "sentry", "lsp"], input=sent, capture_output=True, check=False)
    assert (done.returncode, done.stdout.count(b"-32600")) == (status, errors)
