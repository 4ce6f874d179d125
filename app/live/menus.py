"""A study's menus, as a table."""

from app.components.readout import Table, readout
from sda_core.teaching.poll.study import MENUS, Study


def menus_table(study: Study) -> None:
    rows = [["", "A", "B", *(f'Added on "{title}"' for title in study.menu_titles)]]
    for product in study.products:
        added = (list(product.menu(which).values())[2:] for which in MENUS)
        pair = map(study.describe, product.offers[:2])
        others = ("; ".join(map(study.describe, offers)) or "nothing" for offers in added)
        rows.append([product.name, *pair, *others])
    readout([Table("", rows, lead=True)], key="menus")
