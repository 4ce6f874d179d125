"""Does this class show the effect itself?"""

import streamlit as st

from app.lessons.link import Linked
from app.lessons.scenes import Live
from app.live import plan, polls, projector, rehearsal
from app.live.room import LECTURER_COOKIE, votes_of
from sda_core.runs.classroom import Classroom

TITLE = "Live experiment"
ALONE = {"plan": "Plan", "rehearse": "Rehearse"}
IN_CLASS = ALONE | {"class": "Projector", "polls": "Polls"}

room = Classroom.announced()
if room and not room.admits(st.context.cookies.get(LECTURER_COOKIE, "")):
    # Nothing else is drawn for a student, so their session has no control to press.
    st.title(TITLE, anchor=False)
    projector.for_student(room, votes_of(room))
    st.caption("Are you the lecturer? Open the private link that the server printed as it started.")
    st.stop()

page, lessons = Linked(Live), IN_CLASS if room else ALONE
plan.keep_draft(page)
if page.scene.lesson not in lessons:
    page.change(lesson="plan")
page.heading(TITLE, lessons, poll=None)
if page.scene.lesson == "rehearse":
    rehearsal.show(page)
elif room is None or page.scene.lesson == "plan":
    plan.show(page, votes_of(room) if room else None)
elif page.scene.lesson == "class":
    projector.for_lecturer(page, room, votes_of(room))
else:
    polls.show(page, votes_of(room))
