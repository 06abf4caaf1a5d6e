#!/usr/bin/env python3
"""Print a table by class and draw precision against recall, from three outputs of `score.py --json`.

usage: uv run --with matplotlib benchmarks/accuracy/compare.py ALERTS.json LEADS.json PEER.json PICTURE.png

LEADS and PEER are scored with `--cap 1 --cap 3 --cap 9`.
"""

import json
import sys
from pathlib import Path

import matplotlib.pyplot as plt


def cell(rows: dict[str, dict[str, float]], family: str) -> str:
    row = rows.get(family)
    return (
        f"{row['precision']:.2f} / {row['visible_recall']:.2f} ({row['reported']:,})" if row and row["reported"] else ""
    )


def main(alerts_file: str, leads_file: str, peer_file: str, picture: str) -> None:
    alerts, leads, peer = (json.loads(Path(name).read_text())["caps"] for name in (alerts_file, leads_file, peer_file))
    print("| family | labels | alerts | with leads, cap 9 | sc-sentry, cap 9 |\n|---|---|---|---|---|")
    for family, row in leads["9"].items():
        if row["labels"] and family != "core":
            print(
                "|",
                family,
                "|",
                row["labels"],
                "|",
                " | ".join(cell(r, family) for r in (alerts["0"], leads["9"], peer["9"])),
                "|",
            )
    figure, axes = plt.subplots(figsize=(7, 4.2), layout="constrained")
    for name, caps in (("sol-sentry", alerts | leads), ("sc-sentry", peer)):
        points = {cap: (rows["all"]["visible_recall"], rows["all"]["precision"]) for cap, rows in caps.items()}
        axes.plot(*zip(*points.values(), strict=True), marker="o", label=name)
        for cap, point in points.items():
            axes.annotate("alerts" if cap == "0" else f"cap {cap}", point, xytext=(4, 7), textcoords="offset points")
    axes.set(xlim=(0, 1), ylim=(0, 0.65), xlabel="recall of visible bugs", ylabel="precision (a lower bound)")
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(picture, dpi=110)


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) == 5 else sys.exit(__doc__)
