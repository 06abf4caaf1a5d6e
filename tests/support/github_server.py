"""GitHub on loopback: the REST calls that the Action makes, and git over HTTP behind the token."""

import base64
import gzip
import json
import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

from tests.support.openapi import check_request, example
from tests.support.schemas import checked_sarif

TOKEN = "ghs_madeUpForTheseTests0123456789"
CREDENTIAL = base64.b64encode(f"x-access-token:{TOKEN}".encode()).decode()
REPOSITORY = "octo/vaults"
BOT = "github-actions[bot]"
API_PREFIX = "/api/v3"  # as on GitHub Enterprise Server
HANG, DRIP = "hang", "drip"


class GitHub:
    """`faults` maps an operation's id, or "git", to (status, message, headers), HANG or DRIP. A list is used up."""

    def __init__(self, origin):
        self.origin = origin
        self.login = BOT
        self.faults = {}
        self.calls, self.comments, self.uploads, self.invalid = [], [], [], []
        self.alerts = {}  # by ref, then by rule, path and fingerprint
        self.dismissed = set()
        self.processing = ["pending", "complete"]
        self.changed_files, self.pulls = [], []
        self.pull, self.reviews, self.teams = None, [], {}
        self.runs, self.reruns, self.remarks = [], [], []
        self.read_sarif = checked_sarif
        self.closing = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), type("Handler", (_Handler,), {"github": self}))
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def add_comment(self, body, login):
        comment = example("issue-comment") | {"id": len(self.comments) + 1, "body": body}
        comment["user"] |= {"login": login, "type": "Bot" if login.endswith("[bot]") else "User"}
        self.comments.append(comment)
        return comment

    def next_fault(self, operation):
        self.calls.append(operation)
        fault = self.faults.get(operation)
        return (fault.pop(0) if fault else None) if isinstance(fault, list) else fault

    def answer(self, operation, path, query, body):
        *_, owner, last = path.split("/")
        match operation:
            case "users/get-authenticated" if self.login.endswith("[bot]"):
                return 403, {"message": "Resource not accessible by integration"}
            case "users/get-authenticated":
                return 200, {"login": self.login}
            case "issues/list-comments":
                return 200, _page(self.comments, query)
            case "issues/create-comment" | "issues/update-comment" if len(body["body"]) > 65_536:
                return 422, {"message": "Body is too long"}
            case "issues/create-comment":
                return 201, self.add_comment(body["body"], self.login)
            case "issues/update-comment":
                self.comments[int(last) - 1]["body"] = body["body"]
                return 200, self.comments[int(last) - 1]
            case "pulls/list":
                return 200, _page([pull for pull in self.pulls if pull["head"]["label"] == query["head"]], query)
            case "repos/list-pull-requests-associated-with-commit":
                return 200, _page(self.pulls, query)
            case "pulls/list-review-comments":
                return 200, _page(self.remarks, query)
            case "pulls/create-review":
                for each in body["comments"]:
                    self.remarks.append(each | {"id": len(self.remarks) + 1, "user": {"login": self.login}})
                return 200, {}
            case "pulls/update-review-comment":
                self.remarks[int(last) - 1]["body"] = body["body"]
                return 200, self.remarks[int(last) - 1]
            case "pulls/get":
                return 200, self.pull
            case "pulls/list-reviews":
                return 200, _page(self.reviews, query)
            case "teams/list-members-in-org" if owner not in self.teams:
                return 404, {"message": "Not Found"}
            case "teams/list-members-in-org":
                return 200, _page([{"login": login} for login in self.teams[owner]], query)
            case "actions/get-workflow-run":
                return 200, example("workflow-run")
            case "actions/list-workflow-runs":
                return 200, {"workflow_runs": [run for run in self.runs if run["head_sha"] == query["head_sha"]]}
            case "actions/re-run-workflow" | "actions/re-run-workflow-failed-jobs":
                self.reruns.append((int(owner), last))
                return 201, {}
            case "pulls/list-files":
                return 200, _page(self.changed_files, query)
            case "repos/compare-commits-with-basehead":
                commit = self.origin.git("merge-base", *last.split("..."))
                return 200, {"merge_base_commit": {"sha": commit}, "files": self.changed_files[:300]}
            case "code-scanning/upload-sarif":
                self._accept(body)
                return 202, example("code-scanning-sarif-upload")
            case "code-scanning/get-sarif":
                status = self.processing.pop(0) if len(self.processing) > 1 else self.processing[0]
                if not self.uploads[-1]["sarif"]["invocations"][0]["executionSuccessful"]:
                    return 200, {"processing_status": "failed", "errors": ["unsuccessful execution"]}
                return 200, {"processing_status": status, "errors": ["bad rule"] if status == "failed" else None}
            case "code-scanning/list-alerts-for-repo":
                query.setdefault("ref", "refs/heads/main")
                if query["ref"] not in self.alerts:
                    return 404, {"message": "no analysis found"}
                wanted = query["state"] == "dismissed"
                found = [alert for key, alert in self.alerts[query["ref"]].items() if (key in self.dismissed) == wanted]
                return 200, _page(found, query)
        raise AssertionError(f"unexpected operation {operation}")

    def _accept(self, body):
        self.take(self.read_sarif(gzip.decompress(base64.b64decode(body["sarif"]))), body)

    def take(self, run, body):
        self.uploads.append(body | {"sarif": run})
        alerts = self.alerts[body["ref"]] = {}
        for result in run["results"]:
            place = result["locations"][0]["physicalLocation"]
            path = unquote(place["artifactLocation"]["uri"])
            alert = example("code-scanning-alert-items")[1] | {"rule": {"id": result["ruleId"]}}
            alert["most_recent_instance"] |= {
                "commit_sha": body["commit_sha"],
                "category": run["automationDetails"]["id"].rstrip("/"),
                "message": result["message"],
                "location": {"path": path, "start_line": place["region"]["startLine"]},
            }
            alerts[result["ruleId"], path, result["partialFingerprints"]["primaryLocationLineHash"]] = alert


def _page(items, query):
    size, page = min(100, int(query.get("per_page", 30))), int(query.get("page", 1))
    return items[(page - 1) * size : page * size]


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def do_GET(self):
        url = urlsplit(self.path)
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        try:
            if url.path.startswith(API_PREFIX):
                self._api(url.path.removeprefix(API_PREFIX), dict(parse_qsl(url.query)), json.loads(data or "null"))
            elif not self._failed("git"):
                self._git(url, data)
        except ConnectionError:
            pass  # the client gave up, as it should
        except Exception as error:
            self.github.invalid.append(f"{self.command} {self.path}: {error!r}")
            self._send(400, b"{}")

    do_POST = do_PATCH = do_GET

    def _api(self, path, query, body):
        operation = check_request(self.command, path, query, body)
        assert path == "/user" or path.startswith((f"/repos/{REPOSITORY}/", "/orgs/octo/"))
        if self.headers["X-GitHub-Api-Version"] != "2022-11-28":
            self._send(400, b"{}")
        elif self.headers["Authorization"] != f"token {TOKEN}":
            self._send(401, b'{"message": "Bad credentials"}')
        elif not self._failed(operation):
            status, answer = self.github.answer(operation, path, query, body)
            self._send(status, json.dumps(answer).encode())

    def _failed(self, operation):
        fault = self.github.next_fault(operation)
        if fault == HANG:
            self.github.closing.wait()
        elif fault == DRIP:
            self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n")
            while not self.github.closing.wait(0.1):
                self.wfile.write(b" ")
        elif fault:
            self._send(fault[0], json.dumps({"message": fault[1]}).encode(), *fault[2:])
        return bool(fault)

    def _git(self, url, data):
        if self.headers["Authorization"] != f"basic {CREDENTIAL}":
            return self._send(401, b"", {"WWW-Authenticate": "Basic"})
        env = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(self.github.origin.folder),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "PATH_INFO": url.path.replace(f"/{REPOSITORY}", "/.git"),
            "QUERY_STRING": url.query,
            "REQUEST_METHOD": self.command,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
        }
        output = subprocess.run(["git", "http-backend"], input=data, env=env, capture_output=True, check=False).stdout
        head, _, body = output.partition(b"\r\n\r\n")
        return self._send(200, body, dict(line.split(": ", 1) for line in head.decode().split("\r\n")))

    def _send(self, status, body, headers=None):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **(headers or {}), "Content-Length": len(body)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)
