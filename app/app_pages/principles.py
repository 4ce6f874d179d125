"""How does the set change what an option is worth?"""

from app.lessons import free_play, tour, training
from app.lessons.link import Linked
from app.lessons.scenes import TOUR_START, Principles
from app.lessons.welcome import ways_on
from app.navigation import next_step

page = Linked(Principles)
lessons = {"play": "Free play", "tour": "Guided tour", "train": "Train it"}
page.heading("Four principles", lessons, ways_on, **TOUR_START)
{"play": free_play, "tour": tour, "train": training}[page.scene.lesson].show(page)
next_step("context_effects", "See what decoys and extremes do to real people")
