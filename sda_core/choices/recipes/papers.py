"""Recipes for the three datasets of the paper's section D.1, from the files as published."""

from dataclasses import dataclass

from sda_core.choices.recipes.recipe import Outbrain, Recipe, Transform
from sda_core.choices.recipes.roles import Roles

_ONE_CLICK = ("no-pick", "several-picks")


@dataclass(frozen=True)
class Paper:
    """`signature` is the columns by which its files are recognised."""

    title: str
    signature: tuple[str, ...]
    roles: Roles


def _log1p(column: str) -> Transform:
    """These files have amounts of zero."""
    return Transform(column, "log1p", called=f"log {column}")


PAPERS = {
    "amadeus": Paper(
        "Amadeus",
        ("individual", "alternative", "totalPrice", "outDepTime"),
        Roles(
            set_id=("individual",),
            # A rank by price, so it names an option and is no feature.
            item="alternative",
            chosen="choice",
            features=(
                "totalPrice",
                "totalTripDurationMinutes",
                "stayDurationMinutes",
                "nFlights",
                "nAirlines",
                "outDepTime",
                "outArrTime",
                "airlines",
                "containsLCC",
                "staySaturday",
                "dtd",
                "isContinental",
                "isDomestic",
                "depWeekDay",
                "origin",
                "destination",
                "pointOfSale",
            ),
            categories=("depWeekDay",),
            less_is_better=("totalPrice",),
            recipe=Recipe(
                transforms=(
                    _log1p("totalPrice"),
                    _log1p("totalTripDurationMinutes"),
                    Transform("outDepTime", "hours"),
                    Transform("outArrTime", "hours"),
                ),
                repairs=_ONE_CLICK,
            ),
        ),
    ),
    "expedia": Paper(
        "Expedia",
        ("srch_id", "prop_id", "random_bool"),
        Roles(
            set_id=("srch_id",),
            item="prop_id",
            chosen="click_bool",
            # booking_bool and gross_bookings_usd follow the click, and new searches lack position.
            features=(
                "price_usd",
                "prop_starrating",
                "prop_review_score",
                "prop_brand_bool",
                "prop_location_score1",
                "prop_location_score2",
                "prop_log_historical_price",
                "promotion_flag",
                "srch_length_of_stay",
                "srch_booking_window",
                "srch_adults_count",
                "srch_children_count",
                "srch_saturday_night_bool",
                "visitor_hist_starrating",
                "visitor_hist_adr_usd",
                "visitor_location_country_id",
            ),
            categories=("prop_starrating", "prop_review_score", "visitor_location_country_id"),
            less_is_better=("price_usd",),
            recipe=Recipe(
                only={"random_bool": "0"},
                transforms=(
                    _log1p("price_usd"),
                    _log1p("visitor_hist_adr_usd"),
                    Transform("srch_length_of_stay", "sqrt"),
                    Transform("srch_booking_window", "sqrt"),
                    Transform("date_time", "week"),
                    Transform("date_time", "month"),
                    Transform("prop_id", "popularity"),
                ),
                repairs=_ONE_CLICK,
            ),
        ),
    ),
    "outbrain": Paper(
        "Outbrain",
        ("display_id", "ad_id"),
        Roles(
            set_id=("display_id",),
            item="ad_id",
            chosen="clicked",
            person="uuid",
            features=(
                "ad category",
                "same category",
                "advertiser_id",
                "page category",
                "platform",
                "country",
            ),
            categories=("ad category", "advertiser_id", "page category", "platform", "country"),
            recipe=Recipe(
                layout=Outbrain(),
                transforms=(
                    Transform("ad_id", "popularity"),
                    Transform("campaign_id", "popularity"),
                    Transform("advertiser_id", "popularity"),
                ),
                repairs=_ONE_CLICK,
            ),
        ),
    ),
}
