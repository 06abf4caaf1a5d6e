"""What an audit produces. Every report is a rendering of these."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Literal, NamedTuple

# In the reason of a near miss that rests on code that is not on disk.
UNREAD = "could not be read"
POLICY = "policy"  # the class of a team's own rules
REGRESSION = "regression"  # the class whose findings describe a change
NOT_JUDGED = "not_judged"  # what an ignore comment names to accept a problem

# `internal` is a fault of ours, `base` a version that cannot be had, and `layout` storage that cannot be worked out.
ProblemKind = Literal["syntax", "unreadable", "internal", "base", "dependency", "layout", "approval"]


class Severity(StrEnum):
    HIGH = "high"
    MEDIUM = "medium"
    LOW = "low"


class Tier(StrEnum):
    ALERT = "alert"
    LEAD = "lead"


class Location(NamedTuple):
    """Lines and columns start at 1. Columns count code points, and the end column is exclusive."""

    path: str
    line: int
    column: int
    end_line: int
    end_column: int


class Step(NamedTuple):
    location: Location
    label: str


class Site(NamedTuple):
    """One faulty statement. The fingerprint leaves out the path, positions, layout, comments and local names."""

    location: Location
    fingerprint: str


class Way(NamedTuple):
    """One entry point's way to a site. `about` outlives the renames and refactors that change a fingerprint."""

    site: str  # its fingerprint
    entry: str = ""  # a signature
    about: str = ""
    is_milder: bool = False  # this way alone would give a lower severity

    @property
    def name(self) -> str:
        return self.entry.partition("(")[0]

    @property
    def parameters(self) -> str:
        return self.entry.partition("(")[2]


class Quote(NamedTuple):
    """A line of the base."""

    path: str
    line: int
    text: str


class Subject(NamedTuple):
    """The function that holds a finding. A finding outside any function has an empty `function`."""

    contract: str
    function: str
    location: Location

    @property
    def name(self) -> str:
        """As in `Vault.withdraw`. Baselines store it."""
        return ".".join(filter(None, (self.contract, self.function)))


class Finding(NamedTuple):
    rule: str  # class/kind
    severity: Severity
    tier: Tier
    rank: float  # 0 to 100, comparable across the run; alerts rank above leads
    message: str
    label: str  # what happens at the primary location
    sites: tuple[Site, ...]  # the first is primary
    evidence: tuple[Step, ...]  # in the order of execution; may include the primary location
    fix: str
    subject: Subject
    entry: Subject | None = None  # the entry point that reaches it, named with the contract that is deployed
    related: tuple[Subject, ...] = ()  # modifiers and callees that the verdict depends on
    facts: Mapping[str, str] = {}  # names that a proof needs; not part of any report
    origin: str = "static"
    rejected: str | None = None
    lead_reason: str | None = None  # why a rule makes this a lead and not an alert
    table: tuple[tuple[str, ...], ...] = ()  # shown under the code; the first row is the heading
    choice: str | None = None  # the design choice that it shares with other findings of its rule
    removed: tuple[Quote, ...] = ()  # what a change took away
    reaches: tuple[str, ...] = ()  # the entry points that a regression affects
    ways: tuple[Way, ...] = ()
    stands_for: tuple[str, ...] = ()  # the other rules that its cause breaks, and that get no alert of their own

    @property
    def location(self) -> Location:
        return self.sites[0].location

    @property
    def fingerprint(self) -> str:
        return self.sites[0].fingerprint

    @property
    def is_alert(self) -> bool:
        """Neither a lead nor a near miss."""
        return self.tier is Tier.ALERT and self.rejected is None

    @property
    def is_undecided(self) -> bool:
        """It would be an alert, unless code that is not on disk protects it."""
        return UNREAD in (self.rejected or "")

    @property
    def is_regression(self) -> bool:
        """It describes a change, and not the code as it stands."""
        return self.class_name == REGRESSION

    @property
    def class_name(self) -> str:
        return self.rule.partition("/")[0]


class Problem(NamedTuple):
    """Something that was not judged. Any stage can add one; `Report.not_judged` says which keep a run from passing."""

    kind: ProblemKind
    path: str
    line: int | None
    message: str
    fix: str = ""  # how to mend it, where that is not the same for every problem of its kind
    accepted: str = ""  # the reason that an ignore comment gives

    @property
    def is_about_one_file(self) -> bool:
        """And not about the difference between two versions."""
        return self.kind in ("syntax", "unreadable", "internal")
