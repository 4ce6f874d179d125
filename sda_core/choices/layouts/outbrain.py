"""Outbrain's clicks, joined to the page that was being read and to what each ad promotes."""

import pandas as pd

from sda_core.choices.layouts.lookup import look_up
from sda_core.choices.values import cells, tidy
from sda_core.errors import DataError, caution
from sda_core.wording import counted, quoted

# Each file, with the columns by which it is known whatever it has been renamed to.
FILES = {
    "events.csv": ("display_id", "uuid", "document_id", "platform", "geo_location"),
    "promoted_content.csv": ("ad_id", "document_id", "campaign_id", "advertiser_id"),
    "documents_categories.csv": ("document_id", "category_id", "confidence_level"),
    "clicks_train.csv": ("display_id", "ad_id"),
}


def is_long(tables: list[pd.DataFrame]) -> bool:
    return len(tables) == 1 and "ad_id" in tables[0] and len(tables[0].columns) > 3


def identify(tables: list[pd.DataFrame]) -> dict[str, pd.DataFrame]:
    found = {}
    for file, columns in FILES.items():
        for table in (tidy.with_names(table, columns) for table in tables):
            if all(name in table for name in columns):
                found[file] = table
    return found


def to_long(tables: list[pd.DataFrame]) -> pd.DataFrame:
    found = identify(tables)
    if absent := [file for file in FILES if file not in found]:
        raise DataError(f"The Outbrain recipe also needs {quoted(absent)}. Give all four files.")
    events, ads, categories, clicks = (found[file] for file in FILES)
    surest = (-cells.numbers(categories["confidence_level"])).argsort(kind="stable")

    def of_display(column: str) -> pd.Series:
        return look_up(clicks["display_id"], events, "display_id", column)

    def of_ad(column: str) -> pd.Series:
        return look_up(clicks["ad_id"], ads, "ad_id", column)

    def category(documents: pd.Series) -> pd.Series:
        return cells.texts(
            look_up(documents, categories.iloc[surest], "document_id", "category_id")
        )

    # document_id is the page being read in one file, and the promoted page in the other.
    page, promoted = of_display("document_id"), of_ad("document_id")
    for file, documents in (("events.csv", page), ("promoted_content.csv", promoted)):
        if unknown := int(documents.isna().sum()):
            caution(f'"{file}" says nothing of {counted(unknown, "row")}, whose details are blank.')
    page_category, ad_category = category(page), category(promoted)
    platform = of_display("platform")
    added = {
        # A display with no event has a reader of its own.
        "uuid": cells.texts(of_display("uuid")).fillna(cells.texts(clicks["display_id"])),
        "platform": platform.mask(cells.missing(platform)),
        "country": cells.texts(of_display("geo_location")).str.replace(">.*", "", regex=True),
        "page category": page_category,
        "ad category": ad_category,
        "same category": (page_category == ad_category).astype(int),
        "advertiser_id": of_ad("advertiser_id"),
        "campaign_id": of_ad("campaign_id"),
    }
    return clicks.assign(**added)
