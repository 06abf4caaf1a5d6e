"""A folder of contracts, and the command run in it."""

import json
import subprocess
from pathlib import Path
from typing import NamedTuple

import yaml

from sentry.cli.main import main
from tests.support.schemas import check_report

HOOK = yaml.safe_load((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text())[0]["entry"].split()[1:]


CHECKOUT = Path(__file__).parents[2]


class Run(NamedTuple):
    status: int
    out: str
    err: str


class Project:
    def __init__(self, folder, capsys=None):
        self.folder = folder
        self._capsys = capsys

    def write(self, files):
        """None deletes a file."""
        for name, content in files.items():
            path = self.folder / name
            if content is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return self

    def git(self, *args):
        done = subprocess.run(["git", *map(str, args)], cwd=self.folder, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def stage(self, files):
        self.write(files).git("add", "--all")

    def commit(self, files):
        self.stage(files)
        self.git("commit", "--quiet", "--allow-empty", "--message=change")
        return self.git("rev-parse", "HEAD")

    def run(self, *args):
        self._capsys.readouterr()
        status = main(args)
        return Run(status, *self._capsys.readouterr())

    def report(self, *args):
        document = json.loads(self.run("audit", "--format=json", *args).out)
        check_report(document)
        return document

    def alerts(self, *args):
        """Standing alerts, as (path, class, state)."""
        found = [f for f in self.report(*args)["findings"] if f["tier"] == "alert" and not f["suppression"]]
        return sorted({(f["location"]["path"], f["rule"].partition("/")[0], f["state"]) for f in found})
