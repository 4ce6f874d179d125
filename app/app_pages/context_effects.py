"""What do decoys, extremes and look-alikes do to real people, and which mechanism explains it?"""

from app.lessons import decoy, effect, gambles, hands
from app.lessons.link import Linked
from app.lessons.scenes import Effects
from app.navigation import next_step
from sda_core.teaching.claims import EFFECTS

page = Linked(Effects)
lessons = {name: known.title for name, known in EFFECTS.items()}
lessons |= {"map": "Decoy map", "gambles": "Gambles", "hands": "Show of hands"}
page.heading("Context effects", lessons, moved=None, menu=2)
{"map": decoy, "gambles": gambles, "hands": hands}.get(page.scene.lesson, effect).show(page)
next_step("live", "Run the experiment on your own class, from its phones")
next_step("theory", "See why no single score can do this")
