// Streamlit adds a step to the history whenever a page writes its address. A page that only fills
// in the address it was opened with must not, or Back would lead to it again, and again.
if (!window.sdaKeepsHistory) {
  window.sdaKeepsHistory = true;
  let hasActed = false;
  for (const kind of ["pointerdown", "click", "keydown", "input"]) {
    window.addEventListener(kind, () => (hasActed = true), true);
  }
  window.addEventListener("popstate", () => (hasActed = false));
  const push = history.pushState.bind(history);
  history.pushState = (state, title, url) => {
    const isStep = hasActed || new URL(url, location.href).pathname !== location.pathname;
    hasActed = false;
    return isStep ? push(state, title, url) : history.replaceState(state, title, url);
  };
}
