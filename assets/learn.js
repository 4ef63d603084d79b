// A lesson's slider. The server sends a frame for every position, so moving it waits for nothing.
(() => {
  const PAUSE_MS = 200;
  let motion = null;
  let moved = null; // the slider, and its key and value, since the hand last moved it
  let painting = 0;
  let telling = 0;

  const sliderInput = () => document.querySelector("#learn-slider input");
  const fill = (name, props) => dash_clientside.set_props(`learn-live-${name}`, props);

  function paint() {
    const input = sliderInput();
    if (!input || !motion) return;
    const { frames, addresses } = motion.slider;
    const { label, readings, traces, pictures } = frames[input.valueAsNumber];
    input.nextElementSibling.textContent = label;
    input.setAttribute("aria-valuetext", label);
    readings.forEach((children, place) => fill(`reading-${place}`, { children }));
    for (const [name, parts] of Object.entries(traces)) {
      const { data, layout } = structuredClone(motion.figures[name]);
      fill(name, { figure: { layout, data: data.map((trace) => ({ ...trace, ...parts[trace.uid] })) } });
    }
    for (const [name, [address, children]] of Object.entries(pictures)) {
      fill(name, { src: addresses[address] });
      fill(`${name}-caption`, { children });
    }
  }

  function slid() {
    const input = sliderInput();
    const { key, frames } = motion.slider;
    const { value } = frames[input.valueAsNumber];
    moved = { input, key, value };
    cancelAnimationFrame(painting);
    painting = requestAnimationFrame(paint);
    // The server only writes the value into the link.
    clearTimeout(telling);
    telling = setTimeout(() => pca.send({ kind: "option", card: "learn", changes: { [key]: value } }), PAUSE_MS);
  }

  function newSlider(holder) {
    const make = (tag, props) => Object.assign(document.createElement(tag), props);
    const input = make("input", { type: "range", min: 0, oninput: slid });
    const label = make("label");
    label.append(make("span"), input, make("strong", { ariaHidden: "true" }));
    holder.append(label);
    return input;
  }

  pca.lessonDrawn = (text) => {
    motion = text ? JSON.parse(text) : null;
    const holder = document.getElementById("learn-slider");
    if (!holder) return;
    if (!motion) return holder.replaceChildren();
    const input = sliderInput() ?? newSlider(holder);
    const { key, label, frames, value } = motion.slider;
    // An answer may be older than the hand's last move.
    const wanted = moved?.input === input && moved.key === key ? moved.value : value;
    const distances = frames.map((frame) => Math.abs(frame.value - wanted));
    input.previousElementSibling.textContent = label;
    input.max = frames.length - 1;
    input.value = distances.indexOf(Math.min(...distances));
    paint();
  };

  pca.actions.slideTo = (position) => {
    sliderInput().value = position;
    slid();
  };

  window.addEventListener("popstate", () => {
    moved = null;
    clearTimeout(telling);
  });

  // A card's options overwrite the history's entry, so a copy of it lets Back return to this sheet.
  document.addEventListener("click", ({ target }) => {
    if (target.closest('.lesson nav button:not([aria-current="true"])')) history.pushState(history.state, "");
  });
})();
