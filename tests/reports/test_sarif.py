from sentry.findings import Severity, Tier
from sentry.reports.sarif import for_code_scanning, render_sarif, render_upload
from sentry.results import Report, Result, Suppression
from sentry.rules.catalogue import KINDS
from tests.support.findings import Files, finding, report
from tests.support.schemas import checked_sarif

REJECTED = Result(finding(rejected="locked"), Suppression("rejected", "locked"))


def test_a_result_has_what_code_scanning_shows():
    run = checked_sarif(render_sarif(report(Result(finding("my src/é.sol"), state="new")), "mine"))
    (result,) = run["results"]
    assert (run["automationDetails"]["id"], run["columnKind"]) == ("mine/", "unicodeCodePoints")
    assert (result["level"], result["rank"], result["baselineState"]) == ("error", 90, "new")
    assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"]
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20src/%C3%A9.sol"},
        "region": {"startLine": 12, "startColumn": 22, "endLine": 12, "endColumn": 53},
    }
    steps = [step["location"]["message"]["text"] for step in result["codeFlows"][0]["threadFlows"][0]["locations"]]
    assert steps == ["read here", "cleared too late"]
    assert [place["id"] for place in result["relatedLocations"]] == [1, 2]
    assert "balances\\[msg.sender\\]\n\nEvidence: [read here](1), [cleared too late](2)." in result["message"]["text"]


def test_a_clean_run_describes_every_rule_within_githubs_limits():
    run = checked_sarif(render_sarif(Report(Files(), [], list(KINDS), [])))
    assert run["results"] == []
    assert len(run["tool"]["driver"]["rules"]) == len(KINDS)
    for rule in run["tool"]["driver"]["rules"]:
        assert 0 < len(rule["fullDescription"]["text"]) <= 1000
        assert rule["help"]["markdown"].startswith(f"# {rule['id']}")
        assert "security" in rule["properties"]["tags"]
        assert (float(rule["properties"]["security-severity"]) >= 7) == (KINDS[rule["id"]].severity == "high")


def test_twins_in_one_file_get_different_fingerprints():
    run = checked_sarif(render_sarif(report(finding(sites={"call": 13}), finding())))
    assert [r["partialFingerprints"]["primaryLocationLineHash"] for r in run["results"]] == ["call:2", "call:1"]


def test_the_file_keeps_near_misses_and_the_uploaded_copy_only_static_alerts():
    full = report(finding(), REJECTED, finding(tier=Tier.LEAD), finding(origin="model"))
    assert checked_sarif(render_sarif(full))["results"][1]["suppressions"][0]["justification"] == "locked"
    assert for_code_scanning(full).results == [Result(finding())]


def test_an_upload_never_scores_a_rule_against_one_of_its_alerts():
    def scores(text):
        run = checked_sarif(text)
        rules = [run["tool"]["driver"]["rules"][result["ruleIndex"]] for result in run["results"]]
        return [
            (rule["properties"].get("security-severity"), r["level"])
            for rule, r in zip(rules, run["results"], strict=True)
        ]

    medium = finding()._replace(severity=Severity.MEDIUM)
    assert scores(render_upload(report(medium), "c")) == [("5.5", "warning")]
    assert scores(render_upload(report(finding(), medium), "c")) == [(None, "error"), (None, "warning")]
    assert scores(render_sarif(report(medium))) == [("8.0", "warning")]
