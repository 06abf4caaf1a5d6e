"""Settings: flags, then SOL_SENTRY_* variables, then sol-sentry.toml."""

import posixpath
from collections.abc import Mapping
from typing import Annotated, Any, Literal, NamedTuple, get_args

from sentry.flow.trace.thresholds import DEFAULT_THRESHOLDS, Thresholds
from sentry.rules.names import check_name
from sentry.rules.policy.model import Policy
from sentry.rules.policy.severities import Override, read_overrides
from sentry.solidity.tables import names
from sentry.support.errors import UsageError, nearest
from sentry.support.lazy import pattern
from sentry.support.sources import Sources
from sentry.workspace.tree import find_upwards, read_text

FILE_NAME = "sol-sentry.toml"
VERSION = 1
CODE_OWNERS = "CODEOWNERS"  # among the approvers: the owners of the file
_PREFIX = "SOL_SENTRY_"
_ACCOUNT = pattern(r"@?([A-Za-z0-9][\w-]*(?:/\w[\w.-]*|\[bot\])?)")
# Variables only, read by review/: a model, its address and its key never come from the settings file.
MODEL_SETTINGS = ("MODEL", "SUB_MODEL", "BASE_URL", "API_KEY", "ADAPTER", "MAX_TOKENS", "TEMPERATURE")

Format = Literal["text", "json", "sarif", "markdown", "github"]
FailOn = Literal["high", "medium", "low", "proven", "never"]
Live = str | Literal[False]  # the git ref whose storage layouts are live; False if none is
Mode = Literal["auto", "static", "triage", "review", "explore"]


class Settings(NamedTuple):
    classes: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    leads: bool = False
    limit: int = 9
    fail_on: FailOn = "high"
    mode: Mode = "auto"
    format: Format = "text"
    exclude: tuple[str, ...] = ()
    include: tuple[str, ...] = ()
    force_exclude: bool = False
    budget_seconds: float | None = None
    budget_calls: int | None = None
    budget_tokens: int | None = None
    budget_per_file: bool = False
    budget_parallel: bool = False
    candidates: int = 100
    max_calls: int = 4
    max_iterations: int = 6
    withdraw: bool = False
    fail_on_model: bool = False
    cache: bool = False
    max_function_lines: int = DEFAULT_THRESHOLDS.max_function_lines
    min_checks: int = DEFAULT_THRESHOLDS.min_checks
    banned_calls: tuple[str, ...] = DEFAULT_THRESHOLDS.banned_calls
    home: str = ""  # the folder of the settings file, to which its patterns are relative
    deployed: Live | tuple[tuple[str, Live], ...] | None = None  # one for all, or each by a contract or a path
    tokens: Literal["standard", "any"] = "standard"
    chains: tuple[str, ...] = ()
    expect_same: bool = False
    refactor_labels: tuple[str, ...] = ("refactor",)
    fixtures: tuple[str, ...] = ()  # the tests that proofs inherit, as `file` or `file:Contract`
    rules: tuple[Policy, ...] = ()
    severities: tuple[Override, ...] = ()
    approvers: tuple[str, ...] = ()  # @login, @organization/team or CODE_OWNERS

    @property
    def thresholds(self) -> Thresholds:
        return Thresholds(self.max_function_lines, self.min_checks, self.banned_calls, self.tokens, self.chains)


# The name that users write, to the field.
KEYS = {"class" if field == "classes" else field.replace("_", "-"): field for field in Settings._fields}
del KEYS["home"], KEYS["rules"], KEYS["severities"]


def load_settings(sources: Sources, folder: str, env: Mapping[str, str], flags: Mapping[str, Any]) -> Settings:
    """`flags` holds values by field, already of the right type; None means not given."""
    path = find_upwards(sources, folder, FILE_NAME)
    values = _from_file(sources, path) if path else {}
    values |= _from_environment(env)
    values |= {name: value for name, value in flags.items() if value is not None}
    settings = Settings(**values, home=posixpath.dirname(path) if path else folder)
    for name in (*settings.classes, *settings.ignore):
        if name != "default":
            check_name(name, [policy.id for policy in settings.rules])
    for name in (name for override in settings.severities for name in override.rules):
        check_name(name, [policy.id for policy in settings.rules])
    return settings


def split_list(text: str) -> tuple[str, ...]:
    return tuple(item.strip() for item in text.replace("\n", ",").split(",") if item.strip())


def validate(key: str, value: object, origin: str) -> dict[str, Any]:
    """One setting by its written name, as a mapping from its field to the typed value."""
    field = KEYS[key]
    if field == "deployed":
        if isinstance(value, dict):
            return {field: tuple((scope, _git_ref(ref, f"{origin}.{scope}")) for scope, ref in value.items())}
        return {field: _git_ref(value, origin)}
    if field == "chains":
        return {field: _chains(value, origin)}
    if field == "approvers":
        return {field: _approvers(value, origin)}
    expected = Settings.__annotations__[field]
    if isinstance(value, str):
        value = split_list(value) if expected == tuple[str, ...] else value.strip().lower()
    if _is_plainly_right(value, expected):
        return {field: tuple(value) if isinstance(value, list) else value}
    from pydantic import Field, NonNegativeInt, PositiveInt, TypeAdapter, ValidationError

    bounded: dict[str, Any] = {
        "budget_seconds": Annotated[float, Field(ge=0, allow_inf_nan=False)],
        **dict.fromkeys(("limit", "min_checks", "budget_calls", "budget_tokens"), NonNegativeInt),
        **dict.fromkeys(("candidates", "max_calls", "max_iterations", "max_function_lines"), PositiveInt),
    }
    expected = bounded.get(field, expected)
    try:
        # Only text is converted: `limit = true` is a mistake, and SOL_SENTRY_LIMIT=3 is not.
        return {field: TypeAdapter(expected).validate_python(value, strict=isinstance(value, bool))}
    except ValidationError as error:
        cause = error.errors()[0]["msg"].removeprefix("Input ").replace("valid tuple", "list")
        raise UsageError(f"{origin} {cause}, not {value!r}") from None


def _chains(value: object, origin: str) -> tuple[str, ...]:
    """A misspelt rollup would turn its checks off unseen, so a name must be known. Any other chain goes by its id."""
    listed = split_list(value) if isinstance(value, str) else value
    if not isinstance(listed, list | tuple) or not all(type(each) in (str, int) for each in listed):
        raise UsageError(f"{origin} should be a list of chains' names or ids, not {value!r}")
    by_id = {str(number): name for name, number in names.CHAINS.items()}
    chains = tuple(by_id.get(chain, chain) for each in listed for chain in [str(each).strip().lower()])
    for chain in chains:
        if chain not in (*names.CHAINS, "rollup") and not chain.isdecimal():
            guess = nearest(chain, names.CHAINS)
            raise UsageError(f"{origin}: unknown chain '{chain}'; did you mean '{guess}'? Or give its id, or 'rollup'")
    return chains


def _approvers(value: object, origin: str) -> tuple[str, ...]:
    listed = split_list(value) if isinstance(value, str) else value
    names = [_ACCOUNT.fullmatch(str(each).strip()) for each in listed] if isinstance(listed, list | tuple) else [None]
    if not all(names):
        raise UsageError(f'{origin} should be a list of "@login", "@org/team" or "{CODE_OWNERS}", not {value!r}')
    return tuple(CODE_OWNERS if name[0].upper() == CODE_OWNERS else f"@{name[1]}" for name in names if name)


def _git_ref(value: object, origin: str) -> Live:
    ref = value.strip() if isinstance(value, str) else ""
    if value is False or ref.lower() == "false":
        return False
    if len(ref.split()) != 1 or ref.lower() == "true" or ref[0] in "-+" or not ref.isprintable() or {*ref} & {*":*"}:
        raise UsageError(f"{origin} should be a tag, a branch or a commit in quotes, or false, not {value!r}")
    return ref


def _is_plainly_right(value: object, expected: Any) -> bool:
    """Importing pydantic would double the hook's time, so it gets only the values that need converting or refusing."""
    if isinstance(value, list | tuple):
        return expected == tuple[str, ...] and all(isinstance(item, str) for item in value)
    if isinstance(value, bool):
        return expected is bool
    if isinstance(value, int):
        return value > 0 and expected in (int, int | None)
    return isinstance(value, str) and value in get_args(expected)


def _from_file(sources: Sources, path: str) -> dict[str, Any]:
    import tomllib

    text = read_text(sources, path)
    try:
        table = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        hint = "; write paths with / or in single quotes" if "\\" in text else ""
        raise UsageError(f"{path}: not valid TOML: {error}{hint}") from None
    if str(version := table.pop("version", VERSION)) != str(VERSION):
        raise UsageError(f"{path}: version is {version!r}, and this sol-sentry reads version {VERSION}")
    values: dict[str, Any] = {}
    if "rule" in table:
        from sentry.rules.policy.reading import read_policies

        values["rules"] = read_policies(table.pop("rule"), path)
    if "severity" in table:
        values["severities"] = read_overrides(table.pop("severity"), path)
    for written, value in table.items():
        key = written.replace("_", "-")
        if key not in KEYS and isinstance(value, dict):
            raise UsageError(f"{path}: unknown table [{written}]; settings go at the top of the file")
        if key not in KEYS:
            guess = nearest(key.lower(), [*KEYS, "rule", "severity"])
            raise UsageError(f"{path}: unknown setting '{written}'; did you mean '{guess}'?")
        values |= validate(key, value, f"{path}: {written}")
    return values


def _from_environment(env: Mapping[str, str]) -> dict[str, Any]:
    variables = {_PREFIX + key.upper().replace("-", "_"): key for key in KEYS}
    values: dict[str, Any] = {}
    for name in sorted(name for name in env if name.startswith(_PREFIX) and env[name].strip()):
        if name in variables:
            values |= validate(variables[name], env[name], name)
            continue
        # Scripts keep their own SOL_SENTRY_VERSION and the like, so only a near miss is a mistake.
        known = [*(variable.removeprefix(_PREFIX) for variable in variables), *MODEL_SETTINGS]
        if (short := name.removeprefix(_PREFIX)) not in known and (guess := nearest(short, known, 0.8)):
            raise UsageError(f"unknown variable {name}; did you mean {_PREFIX}{guess}?")
    return values
