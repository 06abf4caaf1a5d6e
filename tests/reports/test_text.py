from sentry.audit import with_lead_limit
from sentry.findings import Location, Site, Step, Tier
from sentry.reports.annotations import render_annotations
from sentry.reports.text import render_text
from sentry.results import Result, Review, Unreviewed
from sentry.settings import Settings
from tests.secrets.fakes import KEY
from tests.support.findings import finding, report


def test_an_alert_shows_its_evidence_in_the_source():
    assert render_text(report(finding())).splitlines() == [
        "high reentrancy/state_after_call: withdraw() pays msg.sender before it clears balances[msg.sender]",
        "  --> Vault.sol:12:22",
        "11 |         uint256 due = balances[msg.sender];",
        "   |                       -------------------- read here",
        '12 |         (bool ok,) = msg.sender.call{value: due}("");',
        "   |                      ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ the caller takes control here",
        "14 |         balances[msg.sender] = 0;",
        "   |         ------------------------ cleared too late",
        "  fix: clear the balance before the call",
        "",
        "1 alert (1 high) in 1 file.",
    ]


def marked(source, column, end, **changes):
    sites = (Site(Location("Vault.sol", 1, column, 1, end), "x"),)
    return render_text(report(finding(evidence=(), label="here", **changes)._replace(sites=sites), source=source))


def test_marks_line_up_after_tabs_wide_letters_and_escapes():
    assert '1 |     "金\\x1b" pay();\n  |              ^^^ here' in marked('\t"金\x1b" pay();', 7, 10)


def test_a_very_long_line_is_cut_around_the_mark():
    row, mark = marked("a" * 5000 + "pay" + "b" * 5000, 5001, 5004).splitlines()[2:4]
    assert len(row) < 200
    assert row.index("pay") == mark.index("^^^ here")


def test_a_secret_is_not_repeated():
    assert f"pk = 0x{'*' * 64};" in marked(f"pk = 0x{KEY};", 1, 3)


def test_evidence_in_another_file_is_under_that_files_name():
    text = render_text(report(finding(evidence=(Step(Location("Base.sol", 3, 1, 3, 2), "no guard"),))))
    assert text.index("--> Vault.sol:12") < text.index("::: Base.sol:3:1") < text.index("no guard")


def test_the_limit_caps_leads_for_each_file_and_never_alerts():
    leads = [finding(path, tier=Tier.LEAD) for path in ("A.sol", "A.sol", "A.sol", "B.sol")]
    full = report(finding(), finding(), finding(), *leads)
    shown = [with_lead_limit(full, Settings(leads=on, limit=limit)) for on, limit in ((False, 2), (True, 2), (True, 0))]
    assert [(len(one.results), one.hidden_leads) for one in shown] == [(3, 4), (6, 1), (7, 0)]
    assert render_text(shown[0]).endswith("4 leads not shown (--leads).\n")
    assert report(*leads, fail_on="low").exit_status == 0


def test_the_total_tells_a_models_alerts_apart():
    mixed = report(finding(), finding()._replace(origin="model"))
    assert render_text(mixed).endswith("2 alerts (2 high) in 1 file; 1 from the model, not blocking.\n")
    assert render_text(mixed._replace(fail_on_model=True)).endswith("; 1 from the model.\n")


def test_one_cause_of_much_unreviewed_is_said_once():
    left = [Unreviewed(f"{n}.sol", "slippage", 1, "no calls left") for n in range(30)]
    review = Review("m", 1, 1, False, 1, [*left, Unreviewed("Z.sol", "slippage", 2, "a bad answer")], [], [])
    text = render_text(report(review=review))
    assert (text.count("no calls left"), "30 files not fully reviewed" in text) == (1, True)
    assert "Z.sol: slippage: 2 candidates unreviewed (a bad answer)" in text


def test_annotations_are_for_new_findings_and_stay_within_githubs_limits():
    new = [finding(message="100%\n::error::x" + "y" * 5000)] * 12
    *lines, last = render_annotations(report(Result(finding(), state="existing"), *new)).splitlines()
    assert len(lines) == 10
    start = "::error file=Vault.sol,line=12,endLine=12,col=22,endColumn=53,title=high reentrancy/state_after_call::"
    assert lines[0].startswith(start + "100%25\\n::error::x")
    assert len(lines[0].removeprefix(start)) <= 4096
    assert last.startswith("2 more findings")
