"""The folder that `prove` writes: report.md, report.json, and each proof's test and patch."""

import os
import posixpath
from collections.abc import Iterator

from sentry.reports.json_report import render_json
from sentry.reports.markup import code, fenced, prose, sentence
from sentry.reports.wording import proof_text
from sentry.results import Proof, Report, Result
from sentry.support.output import write_file
from sentry.support.terminal import plural


def write_proofs(report: Report, folder: str, sandbox: str) -> None:
    write_file(os.path.join(folder, "report.json"), render_json(report))
    write_file(os.path.join(folder, "report.md"), "\n\n".join(_blocks(report, sandbox)) + "\n")
    for proof in report.proofs:
        name = posixpath.basename(proof.test_path).removesuffix(".t.sol")
        # Under test/, so that the next audit does not take it for one of the project's contracts.
        write_file(os.path.join(folder, "test", f"{name}.t.sol"), proof.test)
        write_file(os.path.join(folder, f"{name}.patch"), proof.diff)


def _blocks(report: Report, sandbox: str) -> Iterator[str]:
    tried = sorted(((r, r.proof) for r in report.results if r.proof), key=lambda pair: not pair[1].proven)
    yield f"# {len(report.proofs)} of {plural(len(tried), 'finding')} proven"
    yield f"Sandbox: {sandbox}. Spent: {prose(report.spent)}."
    for result, proof in tried:
        yield from _section(result, proof)


def _section(result: Result, proof: Proof) -> Iterator[str]:
    finding = result.finding
    yield f"## {proof.status.capitalize()}: {sentence(finding.message)}"
    place = code(f"{result.path}:{finding.location.line}")
    yield f"{finding.severity.capitalize()} · {code(finding.rule)} · {place} · {proof.seconds:g} s"
    yield f"**{'Harm' if proof.proven else 'Reason'}:** {prose(proof_text(proof._replace(patch=None)))}"
    if proof.fixture:
        yield f"**Fixture:** {code(proof.fixture)}"
    if proof.printed:
        yield fenced(proof.printed)
    if proof.executions:
        rows = [
            f"| {prose(e.test)} | {e.revision} | {'passed' if e.passed else 'failed'} | {e.gas:,} |"
            for e in proof.executions
        ]
        yield "\n".join(["| Test | Revision | Result | Gas |", "|---|---|---|--:|", *rows])
    if proof.patch:
        yield f"**{'Patch' if proof.proven else 'Patch that was tried'}:** {prose(proof.patch.summary)}"
        yield fenced(proof.diff.splitlines(), "diff")
    if proof.test:
        yield _folded(f"Test, by the {proof.author}", f"{code(proof.test_path)}\n\n{fenced([proof.test], 'solidity')}")
    traces = [f"{e.test} on the {e.revision} code {e.reason}".strip() + f"\n{e.trace}\n" for e in proof.executions]
    if traces:
        yield _folded("Traces", fenced(traces))
    if proof.transcript:
        yield _folded("Transcript", fenced([f"[{entry['role']}]\n{entry['text']}\n" for entry in proof.transcript]))


def _folded(title: str, body: str) -> str:
    return f"<details><summary>{title}</summary>\n\n{body}\n\n</details>"
