"""Why can aggregation express what a single score cannot?"""

from app.lessons import basis, bounds, regions
from app.lessons.link import Linked
from app.lessons.scenes import Theory
from app.navigation import next_step, served

page = Linked(Theory)
lessons = {"basis": "Triple basis", "regions": "Theorem 1", "bounds": "Theorems 2 and 3"}
page.heading("Theory", lessons)
{"basis": basis, "regions": regions, "bounds": bounds}[page.scene.lesson].show(page)
if "dimensions" in served():
    next_step("dimensions", "See the dimensions that a model learns from real choices")
else:
    next_step("principles", "Go back to the playground")
