import re
from collections import Counter

import pytest
from cmarkgfm import github_flavored_markdown_to_html
from cmarkgfm.cmark import Options

from sentry.findings import Problem, Tier
from sentry.reports.markdown import Page, render_markdown
from sentry.reports.markup import prose, sentence
from sentry.results import Ignore, Result, Suppression
from tests.support.findings import finding, report

PAGE = Page("https://host.invalid/head/", "https://host.invalid/base/")


def everywhere(text):
    """A report with this text in every place that a pull request's author controls."""
    found = finding(f"{text}.sol", message=text, fix=text, label=text)
    ignore = Ignore(text, 1, ("reentrancy",), text, "line", range(1, 2))
    return report(
        Result(found, state="new"),
        Result(found, state="existing"),
        Result(finding(text, message=text, tier=Tier.LEAD)),
        Result(found, Suppression("ignore", text)),
        Result(found, Suppression("rejected", text)),
        source=f"{text}\n" * 20,
        base="abc1234",
        fixed=[found],
        problems=[Problem("syntax", text, 1, text)],
        added_ignores=[ignore],
        unused_ignores=[ignore],
        skipped={text: "script"},
    )


def as_html(text):
    """By GitHub's own Markdown library, with HTML let through."""
    markdown = render_markdown(everywhere(text), PAGE._replace(notes=[f"Note: {text}"], scope=text))
    return github_flavored_markdown_to_html(markdown, options=Options.CMARK_OPT_UNSAFE)


@pytest.mark.parametrize(
    "text",
    [
        "[a](http://x.invalid) ![b](c) www.x.invalid me@x.invalid https://x.invalid",
        "</details><img src=x><!-- &lt;",
        "**a** _b_ ~~c~~ | d | $x$ \\",
        "` `` ```\n```\n# title\n- item",
        "@someone #12 GH-12 :tada: \x1b[31m \u202e",
        "a) (b] [c",
    ],
)
def test_source_text_stays_text(text):
    def tags(html):
        return Counter(re.findall(r"<(/?[\w!]+)", html))

    html = as_html(text)
    assert tags(html) == tags(as_html("plain"))
    outside_code = re.sub(r"(?s)<code>.*?</code>|<[^>]*>", "", html)
    assert not re.search(r"@\w|#\d|GH-\d|:\w+:", outside_code)
    assert not re.search("[\x1b\u202e]", html)


def test_the_verdict_comes_first_and_the_rest_is_folded():
    summary = render_markdown(everywhere("plain"), PAGE)
    counts = "1 new alert (1 high), 1 file read only in part, 1 fixed, 1 ignore comment added"
    assert summary.startswith(f"### ❌ sol-sentry: {counts}\n")
    open_part, _, folded = summary.partition("<details>")
    assert "(https://host.invalid/head/plain.sol#L12)" in open_part
    assert "Ignore comments that this change adds" in open_part
    assert re.findall(r"<summary>(\w+)", folded)[1:6] == ["Fixed", "Existing", "Leads", "Ignored", "Rejected"]
    assert "static mode, no model calls" in folded


def test_a_huge_report_fits_and_says_what_it_left_out():
    results = [Result(finding(f"src/金{n}.sol"), state=state) for n in range(900) for state in ("new", "existing")]
    ignores = [Ignore("A.sol", 1, ("reentrancy",), "must stay visible", "line", range(1, 2))]
    summary = render_markdown(report(*results, base="abc", added_ignores=ignores), PAGE._replace(max_bytes=60_000))
    assert len(summary.encode()) <= 60_000
    assert "must stay visible" in summary
    left_out = [int(number) for number in re.findall(r"_(\d+) more left out", summary)]
    assert sum(left_out) + summary.count("#L12)") == 1800


def test_quoted_names_are_code_and_nothing_else_escapes():
    assert sentence("sends `_token` to `to`, twice") == "sends `_token` to `to`, twice"
    for hostile in ("see `https://x.example`", "ask `@someone`", "a `b``c` <img>", "\\`x` [a](b)"):
        assert sentence(hostile) == prose(hostile)
