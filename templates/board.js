// Sorting and filtering the leaderboard. A cell's data-sort is lower when it is better; empty ones go last.
const board = document.querySelector(".board");
if (board) {
  const body = board.tBodies[0], rows = [...body.rows], headings = [...board.tHead.rows[0].cells];
  const collator = new Intl.Collator(undefined, { numeric: true });
  const keyOf = ({ dataset, textContent }) =>
    "sort" in dataset ? (dataset.sort === "" ? null : Number(dataset.sort)) : textContent.trim() || null;
  const compare = (a, b) => (typeof a === "number" ? a - b : collator.compare(a, b));

  headings.forEach((heading, column) => {
    if (heading.classList.contains("chart")) return;
    const button = document.createElement("button");
    button.append(...heading.childNodes);
    heading.append(button);
    button.onclick = () => {
      const direction = heading.ariaSort === "ascending" ? -1 : 1;
      for (const other of headings) other.ariaSort = null;
      heading.ariaSort = direction > 0 ? "ascending" : "descending";
      const keyed = rows.map(row => [keyOf(row.cells[column]), row]);
      keyed.sort(([a], [b]) => (a === null || b === null ? (a === null) - (b === null) : direction * compare(a, b)));
      body.replaceChildren();
      for (const [, row] of keyed) body.append(row);
    };
  });

  const fold = text => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  const texts = rows.map(row => fold(row.textContent));
  const filter = document.getElementById("filter");
  filter.hidden = false;
  filter.oninput = () => {
    const words = fold(filter.value).split(/\s+/);
    rows.forEach((row, index) => (row.hidden = !words.every(word => texts[index].includes(word))));
  };
}
