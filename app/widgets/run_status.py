"""One run as it trains, and once it has ended."""

import streamlit as st

from app import navigation, state
from app.charts.training import loss_curves
from app.text import markdown
from app.widgets.layout import answer, cautions, chart
from app.widgets.run_picker import run_title
from sda_core.runs.job import Job, Status
from sda_core.runs.run import Run
from sda_core.runs.summary import held_out_sentence

ENDINGS = {
    "cancelled": "This was cancelled.",
    "interrupted": "This was interrupted: its process ended before the work did.",
}


def show_run(run: Run) -> None:
    st.subheader(markdown(run_title(run)), anchor=False)
    status = run.training.status()
    if status.active:
        watch(run.training, curves=True)
    elif status.state == "finished":
        _finished(run, status)
    else:
        show_ending(status)
        st.button("Train again", on_click=run.training.start)


def offer_refits(run: Run, label: str) -> None:
    """Start, or follow, the job that refits a run's model on halves of the people."""
    job = run.stability
    if job.exists and job.status().active:
        watch(job)
        return
    if job.exists and job.status().state != "finished":
        show_ending(job.status())
    cost = "Ten refits, each on a random half of the people: about ten times as long as training."
    if st.button(label, help=cost):
        state.workspace().writable(run).stability.start()
        st.rerun()


def show_ending(status: Status) -> None:
    """Why a job did not finish."""
    if status.state == "failed":
        st.error(markdown(status.message))
    else:
        st.info(ENDINGS[status.state])


@st.fragment(run_every=1)
def watch(job: Job, curves: bool = False) -> None:
    """Follow a job, and redraw the page when it ends."""
    status = job.status()
    if not status.active:
        st.rerun()
    waiting = {"starting": "Starting", "queued": "Waiting for another job to end"}
    working = status.epochs[-1].stage if status.epochs else "Working"
    bar, button = st.columns([4, 1], vertical_alignment="bottom")
    bar.progress(min(status.done, 1.0), waiting.get(status.state, working))
    button.button("Cancel", key=f"cancel_{job.kind}", on_click=job.cancel, width="stretch")
    if curves and status.epochs:
        chart(loss_curves(status.epochs), key="live_loss")
    st.caption("This goes on if you leave the page or close the tab.")


def _finished(run: Run, status: Status) -> None:
    answer(held_out_sentence(run, status))
    with st.container(horizontal=True):
        if st.button("Browse its dimensions", type="primary"):
            state.choose_run(run.id)
            st.switch_page(navigation.page("dimensions"))
        st.download_button("Download the model", run.model_path.read_bytes, f"{run.id}.sda")
    if status.scores:
        _scores(status.scores, against_logit=run.request.settings.model != "mnl")
    chart(loss_curves(status.epochs))
    if len({epoch.stage for epoch in status.epochs}) > 1:
        st.caption(
            "The training loss may rise as the model gives up detail that the data does not"
            " support. It finishes on all its sets, so the validation curve ends early."
        )
    cautions(status.notes)
    if st.toggle("Show the fitted model's details"):
        _details(run)


def _scores(scores: dict[str, float], against_logit: bool) -> None:
    measures = {
        "log_loss": (
            "Log-loss",
            ".3f",
            "Minus the log of the pick's probability. Lower is better.",
        ),
        "top_1": ("Top-1", ".1%", "How often the likeliest option was the pick."),
        "top_5": ("Top-5", ".1%", "How often the pick was among the five likeliest."),
        "mean_rank": ("Mean rank", ".2f", "The pick's place, where 1 is the likeliest."),
    }
    for column, (name, (label, style, meaning)) in zip(
        st.columns(4), measures.items(), strict=True
    ):
        beside = f"logit: {scores[f'mnl_{name}']:{style}}" if against_logit else None
        column.metric(
            label, f"{scores[name]:{style}}", beside, "off", help=meaning, delta_arrow="off"
        )


def _details(run: Run) -> None:
    model = state.opened(run).model
    st.latex(model.spec.formula)
    st.caption(
        f"{model.spec.source}. {model.parameters:,} parameters; log-likelihood"
        f" {model.log_likelihood:,.2f} on {model.record.sets:,} sets."
    )
    if model.record.coefficients:
        st.dataframe(model.coefficients())
