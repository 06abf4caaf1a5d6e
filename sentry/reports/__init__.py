"""Renderings of a report. Each format loads only when it is asked for."""

from sentry.results import Report
from sentry.settings import Format


def render(report: Report, format: Format, *, colour: bool = False, root: str = ".") -> str:
    """Text shows paths from the current folder, so that they can be opened. Other formats give them from `root`."""
    if format == "text":
        from sentry.reports.text import render_text

        return render_text(report, colour=colour, root=root)
    if format == "json":
        from sentry.reports.json_report import render_json

        return render_json(report)
    if format == "sarif":
        from sentry.reports.sarif import render_sarif

        return render_sarif(report)
    if format == "markdown":
        from sentry.reports.markdown import render_markdown

        return render_markdown(report)
    from sentry.reports.annotations import render_annotations

    return render_annotations(report)
