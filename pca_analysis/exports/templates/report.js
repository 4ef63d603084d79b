const { config, figures } = JSON.parse(document.getElementById("figures").textContent);

// A WebGL canvas can print blank, so paper gets a picture of it.
async function addStill(plot) {
  const still = Object.assign(new Image(), { className: "still", alt: "" });
  still.src = await Plotly.toImage(plot, { width: plot.clientWidth, height: plot.clientHeight, scale: 2 });
  plot.before(still);
}

async function drawAll() {
  for (const [name, figure] of Object.entries(figures)) {
    const plot = document.querySelector(`[data-view="${name}"] .plot`);
    await Plotly.newPlot(plot, figure.data, figure.layout, { ...config, scrollZoom: false });
    await new Promise((resume) => setTimeout(resume)); // lets the page show what is ready
  }
  for (const plot of document.querySelectorAll(".plot:has(canvas)")) await addStill(plot);
  document.body.dataset.drawn = "true";
}

drawAll();
