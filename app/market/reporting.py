"""The report, with the scenarios that the user picks for it."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

from app import state
from app.market.session import MarketSession
from app.widgets.audience import people_of
from app.widgets.price import chosen_price
from sda_core.analysis.report.build import report
from sda_core.analysis.report.shelves import Reported
from sda_core.analysis.scenarios.scenario import Scenario
from sda_core.runs.scenarios import Scenarios

# No saved scenario can have this name.
ON_SCREEN = ""


def offer_report(session: MarketSession) -> None:
    saved, _ = Scenarios(state.workspace()).read_all()
    fitting = {name: own for name, own in saved.items() if session.everyone.can_run(own)}
    on_offer = {ON_SCREEN: _as_shown(session, saved), **fitting}
    if not session.audience.is_everyone:
        st.caption("A report is of everyone, whoever is chosen above.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        names = st.multiselect(
            "Scenarios in the report",
            on_offer,
            [ON_SCREEN],
            lambda name: name or "The one on screen",
            f"reported_{session.opened.run.id}",
            placeholder="None",
        )
        scenarios: list[Scenario] = []
        for name in names:
            if name in on_offer and on_offer[name] not in scenarios:
                scenarios.append(on_offer[name])
        contents = "data, fit, dimensions, people, scenarios, caveats and any verdict on context"
        report_button(session.opened, contents, scenarios)


def _as_shown(session: MarketSession, saved: dict[str, Scenario]) -> Scenario:
    """Under a name that does not pass it off as a saved one."""
    scenario = session.scenario
    if saved.get(scenario.name) == scenario:
        return scenario
    if scenario.name:
        return replace(scenario, name=f"{scenario.name}, with unsaved changes")
    return replace(scenario, name="Unsaved scenario" if scenario.rules else "As things stand")


def report_button(
    opened: state.Opened,
    contents: str,
    scenarios: Sequence[Scenario] = (),
    shelves: Sequence[Reported] = (),
) -> None:
    """A download is written outside the session, so what is on screen is read now."""
    library, price = state.library(), chosen_price(opened)

    def write() -> str:
        return report(
            opened.model,
            opened.data,
            scenarios,
            title=library.title_of(opened.run),
            scores=opened.run.training.status().scores,
            refits=opened.refits,
            stability=opened.stability,
            verdict=library.comparisons.verdict_on(opened.data),
            shelves=shelves,
            people=people_of(opened) if opened.model.offers.personal else None,
            price=price,
            views=opened.dimensions,
        )

    meaning = f"One HTML file that opens offline: {contents}."
    st.download_button("Download a report", write, "report.html", on_click="ignore", help=meaning)
