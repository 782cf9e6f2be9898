"""Draw the time and the memory that compare.py measured.

usage: plot.py ROWS.json PICTURE.svg
"""

import json
import sys
from pathlib import Path

import matplotlib.pyplot as plt

STYLES = {"regraft": ("Regraft", "o", "#c2410c"), "copy": ("cp", "|", "black")}
MARKERS = "s^vDP"


def main() -> None:
    rows = [row for row in json.loads(Path(sys.argv[1]).read_text()) if not row["fault"]]
    models = list(dict.fromkeys(row["model"] for row in rows))
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "regraft"})
    figure, panels = plt.subplots(1, 2, figsize=(10, 4), sharey=True, layout="constrained")
    for panel, key, title in zip(panels, ("seconds", "peak_mb"), ("seconds", "peak memory, MB")):
        for position, tool in enumerate(dict.fromkeys(row["tool"] for row in rows)):
            label, marker, colour = STYLES.get(tool, (tool, MARKERS[position % len(MARKERS)], None))
            own = [row for row in rows if row["tool"] == tool and (key == "seconds" or tool != "copy")]
            places = [models.index(row["model"]) for row in own]
            panel.scatter([row[key] for row in own], places, label=label, marker=marker, color=colour, zorder=2)
        panel.set(xscale="log", xlabel=title, yticks=range(len(models)), yticklabels=models)
        panel.grid(color="#e5e5e5")
    panels[0].invert_yaxis()
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=7, frameon=False)
    figure.savefig(sys.argv[2], metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
