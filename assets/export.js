// Saving files: the server's exports and figures, and a lesson's pictures.
(() => {
  const cardOf = (name) => document.querySelector(`[data-view="${name}"]`);
  const graphOf = (name) => cardOf(name)?.querySelector(".js-plotly-plot");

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

  // The editor starts from the plot as it stands, with its zoom or its camera.
  pca.actions.editFigure = (chosen) => {
    const card = chosen || (graphOf("biplot") ? "biplot" : (document.querySelector(".card.figure")?.dataset.view ?? "biplot"));
    const { scene, xaxis, yaxis, dragmode } = graphOf(card)?._fullLayout ?? {};
    const eye = scene?._scene?.getCamera().eye;
    const isZoomed = dragmode && xaxis && !(xaxis.autorange && yaxis.autorange) && !graphOf(card)._fullLayout.yaxis3;
    const zoom = isZoomed ? [xaxis, yaxis].flatMap((axis) => axis.range.map((end) => axis.r2c(end))).join(" ") : "";
    pca.send({ kind: "option", card, changes: { zoom, camera: eye ? `${eye.x} ${eye.y} ${eye.z}` : "" } });
    pca.send({ kind: "edit", card });
  };

  // Dash's own input cannot be of the colour type.
  pca.actions.pickColour = (argument) => {
    const [card, value] = argument.split(" ");
    const input = document.getElementById("colour-input");
    const { left, bottom } = document.querySelector(`[data-argument="${argument}"]`).getBoundingClientRect();
    Object.assign(input.style, { left: `${left}px`, top: `${bottom}px` });
    Object.assign(input, { value, onchange: () => pca.send({ kind: "style", card, changes: { group_colours: input.value } }) });
    input.getBoundingClientRect(); // the picker opens where the input was last laid out
    input.click();
  };

  pca.actions.fillWindow = (name) => {
    const isFilling = cardOf(name).classList.toggle("filling");
    cardOf(name).querySelector(".fill").textContent = isFilling ? "Close" : "Enlarge";
  };

  // Selecting the text works on any address, where the clipboard's own interface needs HTTPS.
  pca.actions.copy = (id) => {
    getSelection().selectAllChildren(document.getElementById(id));
    document.execCommand("copy");
  };

  // A lesson's plot depends on its slider, which only the browser knows.
  pca.actions.saveSlide = (name) => Plotly.downloadImage(graphOf(name), { format: "svg", filename: name });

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
})();
