import pytest

from sentry.findings import Location
from sentry.proof.apply import plan_change
from sentry.proof.edits import edited
from sentry.results import Edit, Patch, Proof, digest_of
from sentry.support.errors import UsageError
from sentry.workspace.disk import Disk


def proof_with(project, name, *edits):
    digests = {"A.sol": digest_of(Disk(str(project.folder)), "A.sol")}
    return Proof(True, "", test_path=f"test/{name}.t.sol", test="test\n", patch=Patch("", edits), digests=digests)


def edit(line, column, end_column, text):
    return Edit(Location("A.sol", line, column, line, end_column), text)


def test_line_ends_and_encodings_survive(project):
    project.write({"A.sol": b"// caf\xe9\r\n/* \xc3\xa9 */ old;\r\nlast"})
    after = edited(Disk(str(project.folder)), [edit(2, 9, 12, "one;\ntwo")])
    assert after == {"A.sol": b"// caf\xe9\r\n/* \xc3\xa9 */ one;\r\ntwo;\r\nlast"}


def test_patches_are_merged_and_one_that_overlaps_is_left_out(project):
    project.write({"A.sol": "one\ntwo\n"})
    shared, warnings = edit(1, 1, 4, "1"), []
    proofs = [
        proof_with(project, "a", shared),
        proof_with(project, "b", shared, edit(2, 1, 4, "2")),
        proof_with(project, "c", edit(2, 2, 3, "x")),
    ]
    change = plan_change(str(project.folder), proofs, warnings.append)
    assert change.after == {"A.sol": b"1\n2\n", "test/a.t.sol": b"test\n", "test/b.t.sol": b"test\n"}
    assert not change.complete
    assert "overlap at A.sol:2" in warnings[0]


def test_a_file_that_changed_since_the_audit_is_refused(project):
    project.write({"A.sol": "one\n"})
    proofs = [proof_with(project, "a", edit(1, 1, 4, "1"))]
    change = plan_change(str(project.folder), proofs, print)
    project.write({"A.sol": "one\nmore\n"})
    for step in (change.make, lambda: plan_change(str(project.folder), proofs, print)):
        with pytest.raises(UsageError, match="has changed since the audit"):
            step()
    assert [path.name for path in project.folder.iterdir()] == ["A.sol"]
