// Filters each list of episodes by model, and by ending or failure.

for (const form of document.querySelectorAll("form.filters")) {
  const rows = [...document.getElementById(form.dataset.table).tBodies[0].rows];

  function filterRows() {
    const model = form.elements.model.value;
    const tag = form.elements.tag.value;
    for (const row of rows) {
      const isOtherModel = model && row.dataset.model !== model;
      const lacksTag = tag && !row.dataset.tags.split(" ").includes(tag);
      row.hidden = Boolean(isOtherModel || lacksTag);
    }
    form.querySelector("output").value = `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
  }

  form.addEventListener("change", filterRows);
  addEventListener("pageshow", filterRows);
}
