"""`figures`: the dashboard's main figures, for notebooks and scripts."""

import plotly.graph_objects as go

from sda_core.analysis.compare.comparison import MEASURES, Comparison
from sda_core.analysis.decoy import DecoyMap
from sda_core.analysis.dimensions.pictures import Pictures
from sda_core.analysis.dimensions.views import Dimensions
from sda_core.analysis.effects.panels import panels
from sda_core.analysis.fitted_shares import FittedShares
from sda_core.analysis.people.people import People
from sda_core.analysis.scenarios.outcome import Outcome
from sda_core.analysis.shelf.shelf import Shelf
from sda_core.analysis.verdict.result import Verdict
from sda_core.analysis.what_if.what_if import WhatIf
from sda_core.charts import compare, dimensions, people, shelf, training, what_if
from sda_core.charts.decoy import decoy_figure
from sda_core.charts.effects import effects_figure
from sda_core.charts.market import flow_bars
from sda_core.charts.observed import fitted_figure
from sda_core.charts.palette import option_colours
from sda_core.charts.pictures import picture_figure
from sda_core.charts.stage import stage_figure
from sda_core.errors import SdaError
from sda_core.model.choice_model import ChoiceModel
from sda_core.model.study import Study

Figures = dict[str, go.Figure]
Reading = Dimensions | People | Verdict | FittedShares
Prediction = WhatIf | DecoyMap | Outcome | Shelf
Drawable = ChoiceModel | Comparison | Study | Reading | Prediction


def figures(result: Drawable, *, dimension: int = 1) -> Figures:
    """Plotly figures of a result, by name. A part that the model lacks has none.

    Args:
        result: A model, `Dimensions`, `People`, `WhatIf`, `Shelf`, decoy map, simulated scenario,
            verdict, `FittedShares`, comparison or study.
        dimension: For `Dimensions`, the one to draw in detail.
    """
    match result:
        case ChoiceModel():
            return {"loss": training.loss_curves(result.record.history), **_of_effects(result)}
        case Dimensions():
            return _of_dimensions(result, dimension)
        case FittedShares():
            tables = {"by option": result.by_option(), "by menu": result.by_menu()}
            return {name: fitted_figure(table) for name, table in tables.items() if len(table)}
        case People():
            return _of_people(result)
        case WhatIf() | DecoyMap() | Outcome() | Shelf():
            return _of_a_prediction(result)
        case Verdict():
            drawn = {"ladder": compare.ladder(result.table())}
            if result.effects:
                drawn["effects"] = compare.classic_effects(result.effects_table())
            return drawn
        case Comparison():
            return _of_a_comparison(result)
        case Study():
            importance = training.importance_bars(result.importance)
            return {"trials": training.trial_history(result), "importance": importance}
    raise SdaError(f"A {type(result).__name__} has no figures. help(sda.figures) says what has.")


def _of_effects(model: ChoiceModel) -> Figures:
    return {"context effects": effects_figure(model.effects)} if panels(model.effects) else {}


def _of_a_prediction(result: Prediction) -> Figures:
    match result:
        case WhatIf():
            return _of_an_edit(result)
        case DecoyMap():
            return {"map": decoy_figure(result, option_colours(result.options.index))}
        case Outcome():
            change = what_if.signed_bars(result.shares()["change"], what_if.POINTS, 100)
            colours = option_colours(result.options)
            return {"change": change, "flows": flow_bars(result.flows(), colours)}
        case Shelf():
            shares = result.shares()
            return {"shares": shelf.share_bars(shares, option_colours(shares.index))}


def _of_people(found: People) -> Figures:
    drawn = {}
    if found.has_spread:
        drawn["spread"] = people.spread_figure(found.spread(), found.is_personal)
    if len(found.segments):
        drawn["segments"] = people.segment_figure(found.segments.tastes())
    return drawn


def _of_dimensions(views: Dimensions, dimension: int) -> Figures:
    pictures = Pictures(views, views.cards())
    named = {**pictures.of_all(), **pictures.of(views.cards()[dimension])}
    drawn = {name: picture_figure(picture) for name, picture in named.items()}
    if views.model.offers.mechanisms:
        drawn["mechanisms"] = dimensions.mechanism_bars(
            views.mechanisms(), views.overview()["name"]
        )
    return drawn | _of_effects(views.model)


def _of_an_edit(edit: WhatIf) -> Figures:
    shares, terms = edit.shares(), edit.contributions().rename(_dimension)
    colours = option_colours(shares.index)
    drawn = {
        "stage": stage_figure(edit.stage(), colours),
        "change": what_if.signed_bars(shares["change"], what_if.POINTS, 100),
        "contributions": what_if.contribution_bars(terms, colours),
    }
    if edit.can_split:
        for option, causes in edit.parts().iterrows():
            drawn[f"causes for {option}"] = what_if.signed_bars(causes, what_if.POINTS, 100)
    return drawn


def _dimension(number: int | str) -> str:
    if isinstance(number, str):
        return number
    return f"dimension {number}" if number else "none of these"


def _of_a_comparison(found: Comparison) -> Figures:
    drawn = {
        "differences": compare.differences(found.differences()),
        "calibration": compare.calibration(found.calibration()),
        "by size": compare.by_size(found.by_size()),
    }
    if found.plan.steps:
        drawn["by step"] = compare.by_step(found.table(), "log_loss", MEASURES["log_loss"][0])
    return drawn
