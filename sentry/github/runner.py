"""The runner's side of the Action: its variables, log, outputs and step summary."""

import base64
import os
import sys
from collections.abc import Mapping

from sentry.reports.annotations import command
from sentry.support.errors import UsageError

_MIN_SECRET_LENGTH = 8  # a shorter value is a placeholder, and removing it would damage the reports


class Runner:
    """All that leaves the Action passes through `redact`."""

    def __init__(self, env: Mapping[str, str]) -> None:
        self.env = env
        self.token = self.input("github-token")
        self.warnings: list[str] = []
        self._secrets = [self.token, self.basic_credential] if len(self.token) >= _MIN_SECRET_LENGTH else []
        self.hide(self.input("api-key"))

    @property
    def basic_credential(self) -> str:
        return base64.b64encode(f"x-access-token:{self.token}".encode()).decode()

    @property
    def server_url(self) -> str:
        url = self.env.get("GITHUB_SERVER_URL") or self.required("GITHUB_API_URL").replace("://api.", "://", 1)
        return url.rstrip("/").removesuffix("/api/v3")

    @property
    def repository(self) -> str:
        return self.required("GITHUB_REPOSITORY")

    def input(self, name: str) -> str:
        return self.env.get(f"INPUT_{name.upper()}", "").strip()

    def required(self, name: str) -> str:
        if not (value := self.env.get(name)):
            raise UsageError(f"{name} is not set; outside GitHub Actions, use the `sol-sentry` command")
        return value

    def hide(self, *secrets: str) -> None:
        self._secrets += [secret for secret in secrets if len(secret) >= _MIN_SECRET_LENGTH]

    def redact(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "***")
        return text

    def log(self, text: str) -> None:
        sys.stdout.write(self.redact(text))
        sys.stdout.flush()

    def warn(self, message: str) -> None:
        """In the log at once, and in the summary later."""
        message = self.redact(message)
        if message not in self.warnings:
            self.warnings.append(message)
            self.log(command("warning", message))

    def error(self, message: str) -> None:
        self.log(command("error", self.redact(message)))

    def set_outputs(self, outputs: Mapping[str, object]) -> None:
        end = f"end_{os.urandom(8).hex()}"
        lines = (f"{k}<<{end}\n{v}\n{end}\n" if "\n" in str(v) else f"{k}={v}\n" for k, v in outputs.items())
        self._append("GITHUB_OUTPUT", "".join(lines))

    def add_summary(self, markdown: str) -> None:
        self._append("GITHUB_STEP_SUMMARY", markdown)

    def _append(self, variable: str, text: str) -> None:
        if not (path := self.env.get(variable)):
            return
        try:
            with open(path, "a", encoding="utf-8", errors="backslashreplace") as stream:
                stream.write(self.redact(text))
        except OSError as error:
            self.warn(f"Could not write {variable}: {error.strerror}.")
