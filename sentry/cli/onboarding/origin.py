"""Where on GitHub this copy of sol-sentry came from."""

import json
import re
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, distribution
from urllib.parse import urlsplit
from urllib.request import url2pathname

from sentry.support.git import Git, GitError

REPOSITORY = re.compile(r"[\w.-]+/[\w.-]+", re.ASCII)


def own_repository() -> str | None:
    """Installers record the URL or folder (PEP 610), and a clone has its `origin`."""
    with suppress(PackageNotFoundError, GitError, ValueError, KeyError):
        url = json.loads(distribution("sol-sentry").read_text("direct_url.json") or "")["url"]
        if url.startswith("file:"):
            url = Git(url2pathname(urlsplit(url).path)).run("remote", "get-url", "origin").strip()
        if found := re.search(rf"[/@]github\.com[:/]({REPOSITORY.pattern})", url):
            return found[1].removesuffix(".git")
    return None
