"""The language server's messages."""

import asyncio
import gc
import os
import sys
from typing import Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol
from pygls.uris import to_fs_path

from sentry import __version__
from sentry.servers.editor.presentation import SOURCE, Presenter, hover_text
from sentry.servers.editor.project import OpenProject
from sentry.settings import FILE_NAME
from sentry.support.errors import UsageError
from sentry.support.terminal import printable
from sentry.workspace.disk import Disk
from sentry.workspace.locate import relative, root_of
from sentry.workspace.tree import find_upwards, is_contract

_WATCHED = "**/{*.sol,sol-sentry.toml,sol-sentry-baseline.json,foundry.toml,remappings.txt}"
_SETTLING = 0.005  # seconds in which the edits that have queued up are read, so that they cost one audit


class _Protocol(LanguageServerProtocol):
    """pygls leaves a request after `shutdown` unanswered, and swallows its own exit status."""

    @property
    def is_shut_down(self) -> bool:
        return self._shutdown

    def handle_message(self, message: Any) -> None:
        if self._shutdown and hasattr(message, "method") and hasattr(message, "id"):
            error = types.ResponseError(types.ErrorCodes.InvalidRequest, "the server has been shut down")
            self._send_response(message.id, error=error)
        else:
            super().handle_message(message)


class Server(LanguageServer):
    protocol: _Protocol

    def __init__(self) -> None:
        super().__init__(
            SOURCE, __version__, protocol_cls=_Protocol, text_document_sync_kind=types.TextDocumentSyncKind.Full
        )
        self._projects: dict[tuple[str, str], OpenProject] = {}
        self._open: dict[str, tuple[OpenProject, str]] = {}  # by URI
        self._uris: dict[str, str] = {}  # of the open files, by full path
        self._timer: asyncio.TimerHandle | None = None
        self._complaint = ""

    def edited(self, uri: str) -> None:
        if uri not in self._open and (full := _full_path(uri)) and is_contract(full):
            project = self._project_of(full)
            self._open[uri], self._uris[full] = (project, relative(full, project.root)), uri
        if uri in self._open:
            project, path = self._open[uri]
            project.buffers[path] = self.workspace.get_text_document(uri).source.encode(errors="replace")
            self._note(project, path)

    def closed(self, uri: str) -> None:
        if found := self._open.pop(uri, None):
            found[0].buffers.pop(found[1], None)
            self._note(*found)

    def changed_on_disk(self, uri: str) -> None:
        for project in self._projects.values():
            if (full := _full_path(uri)) and full.startswith(os.path.join(project.root, "")):
                self._note(project, relative(full, project.root))

    def current(self, uri: str) -> tuple[OpenProject, str] | None:
        """With every edit so far taken in."""
        self._refresh()
        return self._open.get(uri)

    def presenter(self, project: OpenProject) -> Presenter:
        return Presenter(project, self.workspace.position_codec, self._uris)

    def _project_of(self, full: str) -> OpenProject:
        """A file in a submodule belongs to the project that the editor has open."""
        opened = [_full_path(folder) for folder in (*self.workspace.folders, self.workspace.root_uri or "")]
        around = [folder for folder in opened if folder and full.startswith(os.path.join(folder, ""))]
        root = root_of(max(around, key=len, default=os.path.dirname(full)))
        settings = find_upwards(Disk(root), relative(os.path.dirname(full), root), FILE_NAME) or ""
        key = root, settings.rpartition("/")[0]
        if key not in self._projects:
            self._projects[key] = OpenProject(*key)
        return self._projects[key]

    def _note(self, project: OpenProject, path: str) -> None:
        project.events.add(path)
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(_SETTLING, self._refresh)

    def _refresh(self) -> None:
        for project in (each for each in self._projects.values() if each.events):
            try:
                paths, self._complaint = project.refresh(), ""
            except Exception as error:  # the editor must hear that nothing is being checked
                self._complain(str(error) if isinstance(error, UsageError) else f"internal error: {error!r}")
                continue
            presenter = self.presenter(project)
            for path in sorted(paths):
                shown = types.PublishDiagnosticsParams(presenter.uri(path), presenter.diagnostics(path))
                self.text_document_publish_diagnostics(shown)
            gc.collect()  # now that nobody waits: an audit's cycles would otherwise pile up to hundreds of megabytes

    def _complain(self, cause: str) -> None:
        if cause != self._complaint:
            message = f"sol-sentry waits until this is mended: {printable(cause)}"
            self.window_show_message(types.ShowMessageParams(types.MessageType.Warning, message))
        self._complaint = cause


def _full_path(uri: str) -> str | None:
    path = to_fs_path(uri) if uri.startswith("file:") else None
    return path and os.path.realpath(path)


def serve() -> int:
    """Gives the exit status."""
    server = Server()

    @server.feature(types.INITIALIZED)
    def watch_files(_: types.InitializedParams) -> None:
        abilities = server.client_capabilities.workspace
        if abilities and abilities.did_change_watched_files and abilities.did_change_watched_files.dynamic_registration:
            options = types.DidChangeWatchedFilesRegistrationOptions([types.FileSystemWatcher(_WATCHED)])
            registration = types.Registration("files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
            server.client_register_capability(types.RegistrationParams([registration]))

    @server.feature(types.TEXT_DOCUMENT_DID_OPEN)
    def opened(params: types.DidOpenTextDocumentParams) -> None:
        server.edited(params.text_document.uri)

    @server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    def changed(params: types.DidChangeTextDocumentParams) -> None:
        server.edited(params.text_document.uri)

    @server.feature(types.TEXT_DOCUMENT_DID_SAVE)
    def saved(params: types.DidSaveTextDocumentParams) -> None:
        server.changed_on_disk(params.text_document.uri)

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def closed(params: types.DidCloseTextDocumentParams) -> None:
        server.closed(params.text_document.uri)

    @server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    def changed_on_disk(params: types.DidChangeWatchedFilesParams) -> None:
        for change in params.changes:
            server.changed_on_disk(change.uri)

    @server.feature(types.TEXT_DOCUMENT_HOVER)
    def hover(params: types.HoverParams) -> types.Hover | None:
        found = server.current(params.text_document.uri)
        outlines = found[0].outlines_at(found[1], params.position.line + 1) if found else []
        verdicts = found[0].verdicts_at(found[1], params.position.line + 1) if found else []
        documents = server.client_capabilities.text_document
        formats = documents.hover.content_format if documents and documents.hover else None
        markdown = types.MarkupKind.Markdown in (formats or ())
        kind = types.MarkupKind.Markdown if markdown else types.MarkupKind.PlainText
        text = hover_text(verdicts, outlines, markdown=markdown)
        return types.Hover(types.MarkupContent(kind, text)) if text else None

    @server.feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([types.CodeActionKind.QuickFix]))
    def quick_fixes(params: types.CodeActionParams) -> list[types.CodeAction]:
        found = server.current(params.text_document.uri)
        return list(server.presenter(found[0]).quick_fixes(found[1], params.range)) if found else []

    # pygls closes the stream that it is given.
    with open(os.dup(sys.stdout.fileno()), "wb") as stream:
        server.start_io(stdout=stream)
    return 0 if server.protocol.is_shut_down else 1
