const { config, figures } = JSON.parse(document.getElementById("figures").textContent);

// A WebGL canvas can print blank, so paper gets a picture of it.
async function addStill(plot) {
  const still = Object.assign(new Image(), { className: "still", alt: "" });
  still.src = await Plotly.toImage(plot, { width: plot.clientWidth, height: plot.clientHeight, scale: 2 });
  plot.before(still);
}

const plotOf = (name) => document.querySelector(`[data-view="${name}"] .plot`);

// A legend beside a plot takes width, and on paper it cannot scroll.
function makeRoom([name, { data, layout }]) {
  if (layout.legend?.xref !== "container") return;
  plotOf(name).closest("figure").classList.add("wide");
  plotOf(name).style.minHeight = `${130 + 19 * data.filter((trace) => trace.showlegend).length}px`;
}

async function drawAll() {
  Object.entries(figures).forEach(makeRoom);
  for (const [name, figure] of Object.entries(figures)) {
    await Plotly.newPlot(plotOf(name), figure.data, figure.layout, { ...config, scrollZoom: false });
    await new Promise((resume) => setTimeout(resume)); // lets the page show what is ready
  }
  for (const plot of document.querySelectorAll(".plot:has(canvas)")) await addStill(plot);
  document.body.dataset.drawn = "true";
}

drawAll();
