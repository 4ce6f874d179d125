"""Following a background job."""

from collections.abc import Callable

import streamlit as st

from app import state
from app.actions import action, submit
from app.text import message
from app.widgets.layout import cautions, contained
from sda_core.errors import SdaError
from sda_core.runs.job import Job, Status
from sda_core.runs.run import Run

ENDINGS = {
    "cancelled": "This was cancelled.",
    "interrupted": "This was interrupted: its process ended before the work did.",
}
WAITING = {"starting": "Starting", "queued": "Waiting for another job to end"}


@st.fragment(run_every=1)
def watch(job: Job, so_far: Callable[[Status], None] | None = None) -> None:
    """Follow a job, and redraw the page when it ends."""
    try:
        status = job.status()
    except SdaError:
        # It was deleted or damaged meanwhile. The page says which.
        st.rerun()
    if not status.active:
        st.rerun()
    working = status.epochs[-1].stage if status.epochs else "Working"
    bar, button = st.columns([4, 1], vertical_alignment="bottom")
    bar.progress(min(status.done, 1.0), WAITING.get(status.state, working))
    with button:
        action("Cancel", job, job.cancel, width="stretch")
    if so_far:
        with contained():
            so_far(status)
    st.caption("This goes on if you leave the page or close the tab.")


def offer_to_resume(job: Job, status: Status) -> None:
    """Say why a job did not finish."""
    if status.state == "failed":
        st.error(message(status.message))
    else:
        st.info(ENDINGS[status.state])
    cautions(status.notes)
    resumes = "It goes on from where it last saved its work."
    submit("Resume", job, job.start, help=resumes)


def offer_refits(run: Run, label: str) -> None:
    """Start, or follow, the job that refits a run's model on halves of the people."""
    job = run.stability
    cost = "Ten refits, each on a random half of the people: about ten times as long as training."
    with contained():
        status = job.status() if job.exists else None
        if status and status.active:
            watch(job)
        elif status and status.state != "finished":
            offer_to_resume(job, status)
        elif not status:
            submit(
                label, run.id, lambda: state.workspace().writable(run).stability.start(), help=cost
            )
