"""Run the engine on files held in memory."""

from sentry.flow.trace.deployment import Flow
from sentry.rules.catalogue import KINDS
from sentry.rules.engine.detect import detect
from sentry.solidity.program.project import Program
from sentry.support.sources import UnreadableError

RULES = [rule for rule, kind in KINDS.items() if kind.default_on]


class Memory:
    def __init__(self, files):
        self.files = files

    def read(self, path):
        if path not in self.files:
            raise UnreadableError("no such file")
        return self.files[path].encode()

    def is_file(self, path):
        return path in self.files

    def real_path(self, path):
        return path

    def list_folder(self, path):
        prefix = path + "/" if path else ""
        return sorted({name[len(prefix) :].partition("/")[0] for name in self.files if name.startswith(prefix)})


def as_files(code):
    return {"A.sol": code} if isinstance(code, str) else code


def findings(code, targets=None, rules=RULES):
    files = as_files(code)
    own = [path for path in files if path.endswith(".sol")]
    result = detect(Memory(files), targets or own, own, rules)
    assert [problem for problem in result.problems if problem.kind == "internal"] == []
    return result.findings


def alerts(code, targets=None):
    """Rule and function of each standing alert."""
    return sorted((f.rule, f.subject.function) for f in findings(code, targets) if f.tier == "alert" and not f.rejected)


def program(code):
    files = as_files(code)
    return Program(Memory(files), files)


def contract(code, name):
    loaded = program(code)
    return next(c for path in as_files(code) for c in loaded.file(path).contracts if c.name == name)


def trace(code, name, function):
    deployed = contract(code, name)
    return Flow(deployed.file.program).deployment(deployed).trace(deployed.member(function)[0])
