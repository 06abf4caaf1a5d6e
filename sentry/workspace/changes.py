"""Which contracts, manifests and submodules differ from a commit."""

from sentry.support.sources import Sources, UnreadableError
from sentry.workspace.disk import Disk
from sentry.workspace.foundry import extended_file
from sentry.workspace.pins import is_manifest
from sentry.workspace.snapshot import Snapshot
from sentry.workspace.tree import Overlay, Tree, is_contract


def steers_imports(path: str) -> bool:
    return path.rpartition("/")[2] in ("foundry.toml", "remappings.txt")


def moved_submodules(base: Snapshot, head: Tree) -> dict[str, tuple[str | None, str | None]]:
    """The earlier and the later commit of each."""
    head = head.tree if isinstance(head, Overlay) else head
    if not (isinstance(head, Disk | Snapshot) and (base.submodules or head.is_file(".gitmodules"))):
        return {}
    old, new = base.submodules, dict(head.submodules)
    for path in new.keys() & old.keys():
        # As for a file, what is on disk counts before it is staged.
        if isinstance(head, Disk) and new[path] == old[path] and (git := head.submodule(path).git):
            new[path] = git.commit("HEAD") or new[path]
    return {path: (old.get(path), new.get(path)) for path in sorted({*old, *new}) if old.get(path) != new.get(path)}


def changed_files(base: Snapshot, head: Tree) -> set[str]:
    """Added, edited and deleted. Hashed here, because `git diff` would run the checkout's filters."""
    paths = {p for p in (*base.files, *head.files) if is_contract(p) or steers_imports(p) or is_manifest(p)}
    changed = {path for path in paths if not is_unchanged(base, head, path)}.union(moved_submodules(base, head))
    return changed | {
        path for path, parent in extending(head).items() if content_of(base, parent) != content_of(head, parent)
    }


def extending(tree: Tree) -> dict[str, str]:
    """Each foundry.toml that extends another file, and so changes with it."""
    configs = [path for path in tree.files if path.rpartition("/")[2] == "foundry.toml"]
    return {path: parent for path in configs if (parent := extended_file(tree, path))}


def is_unchanged(base: Snapshot, head: Tree, path: str) -> bool:
    blob = base.blob(path)
    if blob is None or path not in head.files:
        return False
    if isinstance(head, Snapshot):
        return head.blob(path) == blob
    if isinstance(head, Disk) and path in head.sparse:
        return head.sparse[path].blob == blob
    data = content_of(head, path)
    if data is not None:
        import hashlib

        algorithm = "sha1" if len(blob) == 40 else "sha256"
        if hashlib.new(algorithm, b"blob %d\0%s" % (len(data), data), usedforsecurity=False).hexdigest() == blob:
            return True
    # Links, and line ends that git converts on checkout.
    return data == content_of(base, path)


def content_of(tree: Sources, path: str) -> bytes | None:
    """For comparing: line ends do not count, and None is unreadable."""
    try:
        data = tree.read(path)
    except UnreadableError:
        return None
    return data.replace(b"\r\n", b"\n")
