const { config, figures } = JSON.parse(document.getElementById("figures").textContent);

async function drawAll() {
  for (const [name, figure] of Object.entries(figures)) {
    const plot = document.querySelector(`[data-view="${name}"] .plot`);
    await Plotly.newPlot(plot, figure.data, figure.layout, { ...config, scrollZoom: false });
    await new Promise((resume) => setTimeout(resume)); // lets the page show what is ready
  }
  document.body.dataset.drawn = "true";
}

drawAll();
