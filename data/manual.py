"""The manual's tables that come from the catalog and from the bundled comparisons."""

import re
from pathlib import Path

import pandas as pd

from sda_core.analysis.compare.comparison import Comparison
from sda_core.analysis.export import markdown_table
from sda_core.choices.examples import EXAMPLES
from sda_core.runs.comparisons import BUNDLED, open_comparison
from sda_core.specs.catalog import catalog

DOCS = Path(__file__).parents[1] / "docs"


def comparisons() -> dict[str, Comparison]:
    folders = {example.title: BUNDLED / name for name, example in EXAMPLES.items()}
    return {title: open_comparison(at).so_far() for title, at in folders.items() if at.exists()}


def catalog_table() -> str:
    counts = comparisons()[EXAMPLES["swissmetro"].title].table()["parameters"]
    rows = [
        (f"`{name}`", spec.title, f"$`{spec.formula}`$", spec.source, f"{counts[name]:,.0f}")
        for name, spec in catalog().items()
    ]
    headings = ["Name", "Model", "Formula", "Source", "Parameters"]
    return markdown_table(pd.DataFrame(rows, columns=headings))


def accuracy_table() -> str:
    scored = {name: own for name, own in comparisons().items() if own.results}
    losses = pd.DataFrame({name: own.table()["log_loss"] for name, own in scored.items()})
    order = (losses / losses.loc["mnl"]).mean(axis=1).sort_values(kind="stable").index
    text = losses.map("{:.3f}".format)
    text = text.mask(losses == losses.min(), "**" + text + "**").loc[order]
    return markdown_table(text.rename("`{}`".format).rename_axis("Model"))


def verdicts() -> str:
    found = {title: own.verdict for title, own in comparisons().items()}
    return "".join(f"- **{title}.** {own.summary()}\n" for title, own in found.items() if own)


PARTS = {"catalog": catalog_table, "accuracy": accuracy_table, "verdicts": verdicts}


def filled(text: str) -> str:
    """A page with each part written afresh, between `<!-- NAME -->` and `<!-- end -->`."""
    return re.sub(
        r"<!-- (\w+) -->\n.*?<!-- end -->",
        lambda part: f"<!-- {part[1]} -->\n{PARTS[part[1]]()}<!-- end -->",
        text,
        flags=re.S,
    )


def rewrite() -> None:
    for page in DOCS.glob("*.md"):
        page.write_text(filled(page.read_text(encoding="utf-8")), encoding="utf-8")
