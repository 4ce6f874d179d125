export default function ({ parentElement, data }) {
  parentElement.readout ??= html(parentElement, "div", { class: "readout" });
  drawSections(parentElement.readout, data.sections);
}
