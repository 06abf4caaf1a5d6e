"""Play GitHub's runner: make the checkout, the event and the variables, and start the Action."""

import io
import json
import os
import subprocess
import sys
from contextlib import chdir, redirect_stdout
from itertools import count
from typing import NamedTuple
from unittest.mock import patch

import yaml

from sentry.github.run import main
from tests.support.github_server import API_PREFIX, CREDENTIAL, REPOSITORY, TOKEN, GitHub
from tests.support.openapi import event_payload, example
from tests.support.project import CHECKOUT, Project
from tests.support.schemas import checked_sarif

NUMBER = 7
METADATA = yaml.safe_load((CHECKOUT / "action.yml").read_text())
AS_IN_THE_IMAGE = [sys.executable, "-I", str(CHECKOUT / "entrypoint.py")]


class Outcome(NamedTuple):
    status: int
    log: str
    summary: str
    outputs: dict
    workspace: Project

    @property
    def verdict(self):
        return self.summary.partition("\n")[0]

    def commands(self, level):
        return [line for line in self.log.splitlines() if line.startswith(f"::{level}")]

    def sarif(self, output="sarif-file"):
        return checked_sarif((self.workspace.folder / self.outputs[output]).read_text())


class Job:
    def __init__(self, workflow, name, payload, ref, sha):
        self._github = workflow.github
        self.folder = workflow.new_folder()
        self.payload = payload
        self.sha = sha
        self._env = {"GITHUB_EVENT_NAME": name, "GITHUB_REF": ref, "GITHUB_SHA": sha}
        # Depth 1 with no stored credentials, as actions/checkout leaves it with `persist-credentials: false`.
        self.workspace = Project(self.folder / "workspace")
        self.workspace.folder.mkdir()
        self.workspace.git("init", "--quiet")
        self.workspace.git("remote", "add", "origin", f"{self._github.url}/{REPOSITORY}")
        self.check_out(sha)

    def check_out(self, sha, depth=1):
        self.workspace.git("fetch", "--quiet", f"--depth={depth}", f"file://{self._github.origin.folder}", sha)
        self.workspace.git("checkout", "--quiet", sha)
        return self

    def run(self, command=None, **inputs):
        """In this process, unless there is a command to start."""
        files = {name: self.folder / name for name in ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY", "GITHUB_EVENT_PATH")}
        for file in files.values():
            file.write_text("")
        files["GITHUB_EVENT_PATH"].write_text(json.dumps(self.payload))
        values = {name: spec.get("default", "") for name, spec in METADATA["inputs"].items()} | {"github-token": TOKEN}
        given = {name.strip("_").replace("_", "-"): str(value) for name, value in inputs.items()}
        assert given.keys() <= values.keys()
        env = {
            "PATH": os.environ["PATH"],
            "GITHUB_WORKSPACE": str(self.workspace.folder),
            "GITHUB_RUN_ID": "900",
            "GITHUB_REPOSITORY": REPOSITORY,
            "GITHUB_SERVER_URL": self._github.url,
            "GITHUB_API_URL": self._github.url + API_PREFIX,
            **self._env,
            **{name: str(file) for name, file in files.items()},
            **{f"INPUT_{name.upper()}": value for name, value in (values | given).items()},
        }
        status, log = _start(command, env, self.workspace.folder)
        outputs = dict(line.split("=", 1) for line in files["GITHUB_OUTPUT"].read_text().splitlines())
        summary = files["GITHUB_STEP_SUMMARY"].read_text()
        assert outputs.keys() <= METADATA["outputs"].keys()
        assert not self._github.invalid
        written = [file.read_text() for file in self.workspace.folder.glob("*.sarif")]
        everything = str([log, summary, outputs, written, self._github.comments, self._github.uploads])
        assert TOKEN not in everything
        assert CREDENTIAL not in everything
        return Outcome(status, log, summary, outputs, self.workspace)


def _start(command, env, folder):
    if command:
        done = subprocess.run(command, env=env, cwd=folder, capture_output=True, text=True, timeout=120, check=False)
        return done.returncode, done.stdout + done.stderr
    with patch.dict(os.environ, env, clear=True), chdir(folder), redirect_stdout(io.StringIO()) as log:
        return main(), log.getvalue()


class Workflow:
    """A repository on the loopback GitHub, with a `main` branch and one pull request."""

    def __init__(self, folder):
        self._folders = (folder / f"job{n}" for n in count())
        self.origin = Project(self.new_folder())
        self.origin.git("init", "--quiet", "--initial-branch=main")
        self.origin.git("config", "uploadpack.allowAnySHA1InWant", "true")
        self.github = GitHub(self.origin)
        self.main = self.head = None

    def new_folder(self):
        (folder := next(self._folders)).mkdir()
        return folder

    def merged(self, files):
        """Commit to main."""
        if self.main:
            self.origin.git("checkout", "--quiet", self.main)
        self.main = self.origin.commit(files)
        return self

    def push(self, files, **payload):
        before = self.main or "0" * 40
        self.merged(files)
        payload = event_payload("push") | {"before": before, "after": self.main, "deleted": False} | payload
        return Job(self, "push", payload, "refs/heads/main", self.main)

    def pull_request(self, files, name="pull_request", fork=False, labels=()):
        """Push one more commit to the pull request."""
        self.origin.git("checkout", "--quiet", self.head or self.main)
        self.head = self.origin.commit(files)
        payload = event_payload("pull_request", "synchronize") | {"number": NUMBER}
        pull = payload["pull_request"]
        pull["number"], pull["base"]["sha"], pull["head"]["sha"] = NUMBER, self.main, self.head
        pull["head"]["repo"]["id"] = pull["base"]["repo"]["id"] + fork
        pull["labels"] = [{"name": each} for each in labels]
        self.github.pull = pull
        if name == "workflow_run":
            payload = event_payload(name, "completed")
            run = payload["workflow_run"]
            run |= {"event": "pull_request", "head_sha": self.head, "pull_requests": []}
            pull["head"]["label"] = f"{run['head_repository']['owner']['login']}:{run['head_branch']}"
            self.github.pulls = [pull]
        if name != "pull_request":
            return Job(self, name, payload, "refs/heads/main", self.main)
        self.origin.git("checkout", "--quiet", self.main)
        self.origin.git("merge", "--quiet", "--no-ff", "--no-edit", self.head)
        return Job(self, name, payload, f"refs/pull/{NUMBER}/merge", self.origin.git("rev-parse", "HEAD"))

    def review(self, job, login, state="APPROVED"):
        """The run that a review of this job's pull request starts."""
        review = example("pull-request-review") | {"state": state, "commit_id": self.head, "user": {"login": login}}
        self.github.reviews.append(review)
        payload = event_payload("pull_request_review", "submitted") | {"pull_request": job.payload["pull_request"]}
        payload["review"]["state"] = state.lower()
        return Job(self, "pull_request_review", payload, f"refs/pull/{NUMBER}/merge", job.sha)

    def merge_group(self, files):
        payload, base = event_payload("merge_group", "checks_requested"), self.main
        self.merged(files)
        payload["merge_group"] |= {"base_sha": base, "head_sha": self.main}
        return Job(self, "merge_group", payload, payload["merge_group"]["head_ref"], self.main)

    def started_by(self, name):
        payload = {"schedule": "0 3 * * 1"} if name == "schedule" else event_payload(name)
        return Job(self, name, payload, "refs/heads/main", self.main)


def paths_in(run):
    """Files with a standing result."""
    standing = [result for result in run["results"] if not result.get("suppressions")]
    return sorted({result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] for result in standing})
