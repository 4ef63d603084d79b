// Saving files: the server's exports, and figures drawn here in the browser.
(() => {
  const PIXELS_PER_MM = 96 / 25.4;
  const SVG = "http://www.w3.org/2000/svg";
  const graphIn = (card) => card.querySelector(".js-plotly-plot");

  function save(blob, name) {
    const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name });
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  }

  pca.actions.download = async (query) => {
    const headers = { "Content-Type": "application/json" };
    const answer = await fetch(pca.url(`download?${query}`), { method: "POST", headers, body: JSON.stringify(pca.state) });
    if (answer.ok) save(await answer.blob(), decodeURIComponent(answer.headers.get("File-Name")));
  };

  pca.actions.exportFigure = (chosen) => {
    const cards = [...document.querySelectorAll("[data-view]:not(:has([data-view]))")].filter((card) => graphIn(card)?.data?.length);
    if (!cards.length) return pca.showProblem("This tab has no figure to save.");
    const dialog = document.getElementById("figure-dialog");
    const form = dialog.querySelector("form");
    form.card.replaceChildren(...cards.map((card) => new Option(card.querySelector("h2").textContent, card.dataset.view, false, card.dataset.view === chosen)));
    const graph = () => graphIn(cards[form.card.selectedIndex]);
    form.card.onchange = () => (form.querySelector("[value=svg]").disabled = graph().data[0].type === "scatter3d");
    form.card.onchange();
    form.onsubmit = ({ submitter }) => submitter.value && saveFigure(graph(), submitter.value, form);
    dialog.showModal();
  };

  // A lesson's row of pictures as one PNG, enlarged without blurring their pixels.
  pca.actions.savePictures = (title) => {
    const [SIDE, GAP, CAPTION] = [480, 24, 64];
    const gallery = [...document.querySelectorAll(".pictures")].find((it) => it.querySelector("h3").textContent === title);
    const figures = gallery.querySelectorAll("figure");
    const canvas = new OffscreenCanvas(GAP + figures.length * (SIDE + GAP), GAP + SIDE + CAPTION);
    const pen = Object.assign(canvas.getContext("2d"), { fillStyle: "#fff", imageSmoothingEnabled: false });
    pen.fillRect(0, 0, canvas.width, canvas.height);
    Object.assign(pen, { fillStyle: "#000", font: "36px sans-serif", textAlign: "center" });
    figures.forEach((figure, place) => {
      const image = figure.querySelector("img");
      const zoom = SIDE / Math.max(image.naturalWidth, image.naturalHeight);
      const [width, height, middle] = [zoom * image.naturalWidth, zoom * image.naturalHeight, GAP + place * (SIDE + GAP) + SIDE / 2];
      pen.drawImage(image, middle - width / 2, GAP + SIDE - height, width, height);
      pen.fillText(figure.textContent, middle, GAP + SIDE + 0.7 * CAPTION, SIDE);
    });
    canvas.convertToBlob().then((png) => save(png, "pictures.png"));
  };

  async function saveFigure(graph, format, form) {
    const [width, height, dpi] = [form.width, form.height, form.dpi].map((input) => input.valueAsNumber);
    // A small figure is laid out at the least size that its labels were placed for, then reduced.
    const [leastWidth, leastHeight] = graph.closest(".wide") && graph.layout.annotations?.length ? [720, 560] : [450, 400];
    // On the page a long legend scrolls; in a file all of it must show.
    const { legend } = graph._fullLayout;
    const legendHeight = legend?.orientation === "v" ? legend._height + 130 : 0;
    const perMm = Math.max(PIXELS_PER_MM, leastWidth / width, Math.max(leastHeight, legendHeight) / height);
    const size = { width: width * perMm, height: height * perMm, scale: format === "png" ? dpi / 25.4 / perMm : 1 };
    try {
      const url = await Plotly.toImage({ data: graph.data, layout: captioned(graph.layout) }, { format, ...size });
      const image = await (await fetch(url)).blob();
      const file = format === "png" ? await withResolution(image, dpi) : await asVectors(image, graph, width, height);
      save(file, `${form.card.value}.${format}`);
    } catch {
      pca.showProblem("The browser could not draw an image that large. Choose a smaller size or resolution.");
    }
  }

  function captioned(layout) {
    if (!layout.meta) return layout;
    const title = { text: layout.meta, font: { size: 10 }, x: 0.01, y: 0.99, yanchor: "top" };
    return { ...layout, title, margin: { ...layout.margin, t: 46 } };
  }

  // Plotly draws a heatmap as a bitmap even in SVG, so its cells are redrawn as rectangles.
  async function asVectors(blob, graph, width, height) {
    const svg = new DOMParser().parseFromString(await blob.text(), "image/svg+xml").documentElement;
    const heatmaps = graph.calcdata.map(([first]) => first).filter(({ trace }) => trace.type === "heatmap");
    svg.querySelectorAll(".heatmaplayer image").forEach((image, index) => image.replaceWith(...cells(image, heatmaps[index])));
    svg.setAttribute("width", `${width}mm`);
    svg.setAttribute("height", `${height}mm`);
    return new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" });
  }

  function cells(image, { z, trace }) {
    const [left, top, width, height] = ["x", "y", "width", "height"].map((name) => Number(image.getAttribute(name)));
    const [across, down] = [width / z[0].length, height / z.length];
    return z.flatMap((row, i) =>
      Array.from(row).flatMap((value, j) => {
        if (!Number.isFinite(value)) return [];
        const cell = document.createElementNS(SVG, "rect");
        const fill = colourAt(trace.colorscale, (value - trace.zmin) / (trace.zmax - trace.zmin));
        const box = { x: left + j * across, y: top + i * down, width: across - trace.xgap, height: down - trace.ygap };
        Object.entries({ ...box, fill, "shape-rendering": "crispEdges" }).forEach((pair) => cell.setAttribute(...pair));
        return [cell];
      }),
    );
  }

  // The scale's colours are all written as #rrggbb.
  function colourAt(scale, place) {
    const upper = place >= 1 ? scale.length - 1 : Math.max(1, scale.findIndex(([stop]) => stop >= place));
    const [[from, low], [to, high]] = [scale[upper - 1], scale[upper]];
    const share = Math.min(1, Math.max(0, (place - from) / (to - from)));
    const channel = (colour, at) => parseInt(colour.slice(at, at + 2), 16);
    return `rgb(${[1, 3, 5].map((at) => Math.round(channel(low, at) * (1 - share) + channel(high, at) * share))})`;
  }

  // A canvas writes no resolution, which journals check. It goes in a pHYs chunk after the header.
  async function withResolution(png, dpi) {
    const HEADER_BYTES = 33;
    const chunk = new Uint8Array(21);
    const view = new DataView(chunk.buffer);
    view.setUint32(0, 9);
    chunk.set(new TextEncoder().encode("pHYs"), 4);
    for (const at of [8, 12]) view.setUint32(at, Math.round(dpi / 0.0254));
    chunk[16] = 1; // per metre
    let crc = ~0;
    for (const byte of chunk.subarray(4, 17)) {
      crc ^= byte;
      for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
    }
    view.setInt32(17, ~crc);
    return new Blob([png.slice(0, HEADER_BYTES), chunk, png.slice(HEADER_BYTES)], { type: "image/png" });
  }
})();
