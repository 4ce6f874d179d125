if (!window.sdaGuarded) {
  window.sdaGuarded = true;

  // A quick reply can put another button under the pointer between the clicks of a double click.
  let acted = false;
  const guard = (event) => {
    if (event.detail <= 1) {
      acted = Boolean(event.target.closest?.('[class*="st-key-act-"]'));
    } else if (acted) {
      event.stopImmediatePropagation();
      event.preventDefault();
    }
  };
  for (const kind of ["mousedown", "click"]) window.addEventListener(kind, guard, true);

  window.addEventListener("beforeunload", (event) => {
    if (document.querySelector(".st-key-unsaved")) event.preventDefault();
  });
}
