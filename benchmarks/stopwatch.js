// Sets window.stopwatch to a promise of the seconds from the user's next act until all is drawn.
// The page must then stay calm for a while, to be sure that it has finished; that is not counted.
(mostSeconds) => {
  const CALM_MS = 500;
  const { pca } = window.dash_clientside;
  const applied = pca.state.applied;
  const armed = performance.now();
  const watched = new Set();
  let start = null;
  let finish = null;

  const begin = () => (start ??= performance.now());
  const onPlot = () => (finish = null);
  const acts = ["change", "click", "pca-act"];
  for (const act of acts) window.addEventListener(act, begin, { capture: true, once: true });

  const all = (selector) => [...document.querySelectorAll(selector)];
  const isBlank = (card) =>
    !card.querySelector(".js-plotly-plot")?._fullData?.length && !card.querySelector(".refusal").textContent;
  const isBusy = () =>
    pca.state.applied === applied ||
    document.querySelector("[data-busy], [data-dash-is-loading], .ag-row-loading") ||
    all(".card.figure").some(isBlank) ||
    all(".card .table").some((table) => !table.textContent);

  window.stopwatch = new Promise((resolve) => {
    function look() {
      for (const graph of all(".js-plotly-plot").filter((graph) => graph.on && !watched.has(graph))) {
        watched.add(graph);
        graph.on("plotly_afterplot", onPlot);
      }
      const now = performance.now();
      finish = isBusy() ? null : (finish ?? now);
      const problem = all("#alert, #problem:not([hidden]) span").map((box) => box.textContent).join("");
      const isLate = finish === null && now - armed > 1000 * mostSeconds;
      if (!problem && !isLate && now - (finish ?? now) < CALM_MS) return requestAnimationFrame(look);
      for (const graph of watched) graph.removeListener?.("plotly_afterplot", onPlot);
      for (const act of acts) window.removeEventListener(act, begin, { capture: true });
      const refusals = all(".card .refusal").map((box) => box.textContent).filter(Boolean);
      resolve({ seconds: ((finish ?? now) - start) / 1000, problem, isLate, refusals });
    }
    look();
  });
};
