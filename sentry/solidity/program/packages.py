"""What a package.json says about imports."""

from typing import Any


def exported(manifest: dict[str, Any], inner: str) -> str | None:
    """Where `exports` leads a path within the package. As in Node, the pattern with the longest start wins."""
    exports, wanted = manifest.get("exports"), f"./{inner}"
    if not isinstance(exports, dict):
        return None
    if wanted in exports:
        return _target(exports[wanted])
    for key in sorted(exports, key=lambda key: (-key.find("*"), -len(key))):
        start, star, end = key.partition("*")
        if star and len(wanted) >= len(key) and wanted.startswith(start) and wanted.endswith(end):
            target = _target(exports[key])
            return target and target.replace("*", wanted[len(start) : len(wanted) - len(end)])
    return None


def _target(value: object) -> str | None:
    if isinstance(value, dict):
        value = [each for condition, each in value.items() if condition in ("import", "require", "node", "default")]
    if isinstance(value, list):
        return next(filter(None, map(_target, value)), None)
    return value if isinstance(value, str) and value.startswith("./") else None
