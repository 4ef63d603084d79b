// Lassos and clicks in plots and grids, and what the grids need for showing numbers.
(() => {
  const graphOf = (card) => document.querySelector(`[data-view="${card}"] .js-plotly-plot`);

  const modeOf = ({ shiftKey, altKey }) => (altKey ? "remove" : shiftKey ? "add" : "replace");
  let mode = "replace";
  document.addEventListener("pointerdown", (event) => (mode = modeOf(event)), true);

  // A box for one line would turn a pasted column's line breaks into spaces, which ids may hold.
  document.addEventListener("paste", (event) => {
    if (!event.target.closest?.('[data-key="ids:list"], [data-key$=":find"]')) return;
    event.preventDefault();
    event.stopPropagation(); // or it would be opened as a table
    document.execCommand("insertText", false, event.clipboardData.getData("text").trim().split(/[\r\n\t]+/).join("; "));
  }, true);

  // Only the shape goes to the server, which also finds the rows that were not drawn.
  pca.lassoDrawn = (event, { card }) => {
    const shape = event?.lassoPoints ?? event?.range;
    if (!shape) return dash_clientside.no_update;
    // Dates come as text, and the server counts them in milliseconds.
    const asNumber = (value) => (typeof value === "string" ? graphOf(card)._fullLayout.xaxis.r2c(value) : value);
    const corners = Object.fromEntries(Object.entries(shape).map(([axis, values]) => [axis, values.map(asNumber)]));
    pca.send({ kind: "lasso", card, corners, mode });
    // Plotly's own outline and dimming would outlive the shared selection.
    setTimeout(() => Plotly.update(graphOf(card), { selectedpoints: null }, { selections: [] }));
    return null;
  };

  // A 3D plot reports a click as soon as the button goes down, so also when a turn begins.
  const MOST_CLICK_PIXELS = 4;
  let press = { isOver: true };
  document.addEventListener("pointerdown", ({ x, y }) => (press = { x, y }), true);
  document.addEventListener("pointermove", ({ x, y }) => (press.isDrag ||= !press.isOver && Math.hypot(x - press.x, y - press.y) > MOST_CLICK_PIXELS), true);
  document.addEventListener("pointerup", () => {
    press.isOver = true;
    if (press.waiting) onceClicked(press.waiting);
  }, true);

  function onceClicked(act) {
    press.waiting = press.isOver ? null : act;
    if (press.isOver && !press.isDrag) act();
  }

  // After a resize, plotly's 3D scene records a turn in a layout that is no longer the plot's, and
  // the next drawing takes the camera from the plot's.
  for (const gesture of ["pointerdown", "wheel"]) {
    document.addEventListener(gesture, ({ target }) => {
      const layout = target.closest?.(".js-plotly-plot")?._fullLayout;
      if (layout?.scene?._scene) layout.scene._scene.fullLayout = layout;
    }, { capture: true, passive: true });
  }

  pca.pointClicked = (event, { card }) => {
    const point = event?.points[0];
    if (!point) return dash_clientside.no_update;
    const trace = graphOf(card)._fullData[point.curveNumber];
    const value = trace.customdata?.[point.pointNumber];
    if (trace.meta === "components" && value > 0) pca.send({ kind: "set", changes: { components: value } });
    if (trace.meta === "rows") onceClicked(() => pca.send({ kind: "select", rows: [value], mode }));
    return null;
  };

  // Hidden groups are an option of the card, so that they stay hidden and a lasso passes them by.
  pca.legendClicked = (event, { card }) => {
    if (!event || !("visible" in event[0])) return dash_clientside.no_update;
    const traces = graphOf(card)._fullData;
    if (!event[1].some((index) => traces[index].legendgroup)) return null;
    const off = traces.filter(({ visible }) => visible === "legendonly");
    pca.send({ kind: "option", card, changes: { hidden: [...new Set(off.map((trace) => trace.legendgroup))].join(" ") } });
    return null;
  };

  // The search is read from its box, which may be ahead of the grid.
  pca.chosenLines = (card) => ({
    ticked: dash_ag_grid.getApi({ part: "grid", card }).getSelectedRows().map((row) => Number(row.line)),
    search: document.querySelector(`[data-key="option:${card}:search"] input`).value,
  });

  pca.refreshGrid = (_, { card }) => {
    const grid = dash_ag_grid.getApi({ part: "grid", card });
    if (card !== "columns") return void grid.refreshInfiniteCache();
    grid.setRowCount(1, false); // a search has changed the number of lines
    grid.purgeInfiniteCache();
  };

  window.dashAgGridFunctions = {
    // Long names often differ only near their ends.
    asLabel: (value, most) => (value?.length > most ? `${value.slice(0, most / 2 - 1)}…${value.slice(-most / 2)}` : String(value ?? "")),
    selectRow({ data, event }) {
      if ((event.key ?? "Enter") === "Enter" && Number.isInteger(data?.row)) pca.send({ kind: "select", rows: [data.row], mode: modeOf(event) });
    },
    asRead: (value, digits) => (value == null ? "" : String(Number.isInteger(value) ? value : Number(value.toPrecision(digits)))),
    asDecimals: (value, places) => value?.toFixed(places).replace(/^-(?=[0.]*$)/, "") ?? "",
    asResult(value) {
      if (value == null || Number.isInteger(value)) return String(value ?? "");
      const size = Math.abs(value);
      return size >= 1e9 || size < 1e-3 ? value.toExponential(1) : value.toFixed(size >= 1000 ? 0 : size >= 10 ? 1 : 3);
    },
  };
})();
