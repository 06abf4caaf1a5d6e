import json
from functools import cache
from pathlib import Path

from jsonschema import Draft4Validator, Draft202012Validator

_TESTS = Path(__file__).parents[1]


@cache
def _load(path):
    return json.loads(path.read_text(encoding="utf-8"))


def check_report(document):
    Draft202012Validator(_load(_TESTS.parent / "docs/report.schema.json")).validate(document)


def checked_sarif(text):
    """The one run of a valid SARIF log."""
    document = json.loads(text)
    Draft4Validator(_load(_TESTS / "data/sarif-2.1.0-rtm.5.json")).validate(document)
    (run,) = document["runs"]
    return run
