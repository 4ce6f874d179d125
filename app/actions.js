if (!window.sdaGuarded) {
  window.sdaGuarded = true;

  // A quick reply can put another button under the pointer between the clicks of a double click.
  let acted = null;
  const click = (event) => {
    if (event.detail <= 1) {
      const isAction = event.target.closest?.('[class*="st-key-act-"]');
      acted = isAction ? { x: event.clientX, y: event.clientY } : null;
    } else if (acted) {
      event.stopImmediatePropagation();
      event.preventDefault();
    }
  };
  // Lists open on a pointer event, which does not count clicks. A single click still opens them.
  const point = (event) => {
    if (acted && Math.hypot(event.clientX - acted.x, event.clientY - acted.y) < 4) {
      event.stopImmediatePropagation();
    }
  };
  for (const kind of ["mousedown", "click"]) window.addEventListener(kind, click, true);
  window.addEventListener("pointerdown", point, true);
}
