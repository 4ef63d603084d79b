// The tab's state, and the queue of edits that the server has not applied yet.
// Dash loads assets in order of name, and the others build on `pca`.
const pca = { actions: {}, state: {} };
window.dash_clientside = { ...window.dash_clientside, pca };

(() => {
  const STORED = "pca-state";
  const MOST_UNDOS = 30;
  const windowId = Array.from(crypto.getRandomValues(new Uint32Array(3)), (n) => n.toString(36)).join("");
  const undos = [];
  let pending = [];
  let lastNumber = 0;
  let cardToReveal = null;

  pca.windowId = windowId;
  pca.url = (path) => JSON.parse(document.getElementById("_dash-config").textContent).requests_pathname_prefix + path;

  pca.send = (edit) => {
    pending = [...pending, { ...edit, number: ++lastNumber }];
    sendPending();
  };

  function sendPending() {
    if (!pending.length) return;
    const state = { ...pca.state, window: windowId };
    dash_clientside.set_props("edits", { data: { state, edits: pending } });
  }

  // Draws every card afresh, after a lost connection or a cancelled computation.
  pca.redraw = () => {
    pca.state = { ...pca.state, mounted: "" };
    pca.send({ kind: "option", card: "", changes: {} });
  };

  pca.startAfresh = () => {
    undos.length = 0;
    pca.state = {};
    pca.send({ kind: "link", query: "" });
  };

  const differ = (a, b, ...parts) => parts.some((part) => JSON.stringify(a[part]) !== JSON.stringify(b[part]));

  pca.stateArrived = (state) => {
    if (!state) return begin();
    const done = pending.filter((edit) => edit.number <= state.applied);
    pending = pending.filter((edit) => edit.number > state.applied);
    const before = pca.state;
    pca.state = state;
    if (pending.length) setTimeout(sendPending); // an edit made as this answer came can be missed
    const isFirst = !before.files;
    const hadData = before.files?.data || before.files?.example;
    if (done.some((edit) => edit.fromHistory)) {
      undos.length = 0;
    } else if (hadData && differ(before, state, "files", "settings", "selection") && !done.some((edit) => edit.kind === "restore")) {
      undos.push(before);
      undos.splice(0, undos.length - MOST_UNDOS);
    }
    document.body.classList.toggle("can-undo", undos.length > 0);
    const isNewPlace = !isFirst && differ(before, state, "files", "tab", "settings", "editing");
    remember(state, isNewPlace && !done.some((edit) => edit.fromHistory));
    if (!isFirst && differ(before, state, "files", "tab", "editing")) window.scrollTo(0, 0);
    setTimeout(reveal, 100);
    if (isFirst && !state.mounted) preloadPlotly();
  };

  // Dash would fetch it for the first plot. The time spent choosing a file is better used.
  function preloadPlotly() {
    document.head.append(Object.assign(document.createElement("script"), { src: window._dashPlotlyJSURL }));
  }

  function remember(state, asNewEntry) {
    try {
      history[asNewEntry ? "pushState" : "replaceState"](state, "", location.pathname + state.link);
      sessionStorage.setItem(STORED, JSON.stringify(state));
    } catch {
      sessionStorage.removeItem(STORED); // too large to store; a reload must not show an older one
    }
  }

  function begin() {
    const stored = history.state ?? JSON.parse(sessionStorage.getItem(STORED));
    const edit = stored?.link === location.search ? { kind: "restore", state: stored } : { kind: "link", query: location.search };
    setTimeout(() => pca.send(edit));
  }

  function reveal() {
    const target = document.querySelector("#alert .alert") ?? document.querySelector(`[data-view="${cardToReveal}"]`);
    target?.scrollIntoView({ block: "nearest" });
    cardToReveal = null;
  }

  pca.actions.undo = () => {
    const earlier = undos.pop();
    if (!earlier) return;
    const { settings, selection } = earlier;
    pca.send({ kind: "restore", state: differ(earlier, pca.state, "files") ? earlier : { ...pca.state, settings, selection } });
  };

  window.addEventListener("popstate", ({ state }) => {
    pca.send({ fromHistory: true, ...(state ? { kind: "restore", state } : { kind: "link", query: location.search }) });
  });

  pca.controlChanged = (value, shown, key, encoding) => {
    // A number that is off its step arrives as NaN. The server says what is wrong with it.
    if (Number.isNaN(value)) value = document.querySelector(`[data-key="${key}"] input`).value || null;
    const now = JSON.stringify(value ?? null);
    if (now === JSON.stringify(JSON.parse(shown))) return dash_clientside.no_update;
    const [kind, ...names] = key.split(":");
    let setting = value === "" && kind !== "option" && !["colour_by", "label_by"].includes(names[0]) ? null : (value ?? null);
    const separator = { list: /;|,\s/, clauses: ";" }[encoding];
    if (separator) setting = (value ?? "").split(separator).map((part) => part.trim()).filter(Boolean);
    if (encoding === "joined") setting = value.join(",");
    if (encoding === "count") setting ??= 0;
    if (encoding === "json") setting = value.map((choice) => JSON.parse(choice));
    pca.send({ kind, card: names[0], changes: { [names.at(-1)]: setting } });
    return now;
  };

  document.addEventListener("click", ({ target, detail }) => {
    // By a double click's second half, another notice may have moved under the pointer.
    if (detail > 1 && target.closest(".fix")) return;
    for (const menu of document.querySelectorAll(".menu[open]")) {
      if (!menu.querySelector("summary").contains(target)) menu.open = false;
    }
    const { edit, action, argument, ticked, reveal } = target.closest("[data-edit], [data-action]")?.dataset ?? {};
    if (action) pca.actions[action](argument);
    if (!edit) return;
    cardToReveal = reveal;
    pca.send({ ...JSON.parse(edit), ...(ticked && pca.chosenLines(ticked)) });
  });

  document.addEventListener("keydown", ({ key }) => {
    if (key !== "Escape") return;
    document.querySelector(".menu[open]")?.removeAttribute("open");
    if (!document.querySelector(".dash-dropdown-content")) document.querySelector(".filling .fill")?.click();
  });
})();
