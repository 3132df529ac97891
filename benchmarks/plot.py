"""Draws accuracy against cost from the table of that name in docs/performance.md."""

from pathlib import Path

from matplotlib import pyplot, ticker

DOCS = Path(__file__).parents[1] / "docs"
CONTEST = 76.95


def main():
    section = (DOCS / "performance.md").read_text().split("## Accuracy against cost")[1]
    rows = [
        line.split("|")[1:-1] for line in section.split("\n## ")[0].splitlines() if "|" in line
    ][2:]
    papers = [line.split("|")[1:-1] for line in (DOCS / "papers.md").read_text().splitlines()]
    rows += [[cells[0], cells[2], cells[-1]] for cells in papers if len(cells) == 7][2:]
    figure, axes = pyplot.subplots(figsize=(9, 5), layout="constrained")
    for (name, score, *_, speed), marker in zip(rows, "**sssov^<>DP", strict=False):
        point = float(speed.replace(",", "")), float(score.split()[0])
        axes.scatter(*point, s=220 if marker == "*" else 60, marker=marker, label=name.strip(" `"))
    axes.axhline(CONTEST, color="grey", linestyle=":", label="best run of GermEval 2019")
    axes.set(xscale="log", xlabel="Posts per CPU-second", ylabel="Official F, subtask I")
    axes.xaxis.set_major_formatter(ticker.StrMethodFormatter("{x:,.0f}"))
    figure.legend(loc="outside right center", frameon=False)
    figure.savefig(DOCS / "accuracy-cost.png", dpi=110)


if __name__ == "__main__":
    main()
