// Watches the requests to the server: progress for long ones, and a message when they fail.
(() => {
  const PATIENCE_MS = 500;
  const plainFetch = window.fetch.bind(window);
  let running = 0;
  let watcher = null;
  let isLost = false;

  pca.showProblem = (text) => {
    const toast = document.getElementById("problem");
    toast.hidden = !text;
    toast.firstElementChild.textContent = text;
  };
  pca.actions.dismissProblem = () => pca.showProblem("");

  pca.showProgress = (task, fraction) => {
    const toast = document.getElementById("progress");
    toast.hidden = !task;
    toast.firstElementChild.textContent = task;
    const bar = toast.querySelector("progress");
    if (fraction > 0) bar.value = fraction;
    else bar.removeAttribute("value");
  };

  pca.actions.cancel = () => {
    pca.upload?.abort();
    plainFetch(pca.url(`cancel?tab=${pca.windowId}`), { method: "POST" }).catch(connectionLost);
  };

  async function lookAtProgress() {
    dropOrphans();
    const answer = await plainFetch(pca.url(`progress?tab=${pca.windowId}`)).catch(() => null);
    const { task, fraction } = answer?.ok ? await answer.json() : {};
    if (running && !pca.upload) pca.showProgress(task ?? "Working", fraction);
  }

  function count(change) {
    running += change;
    document.body.toggleAttribute("data-busy", running > 0);
    if (running) {
      watcher ??= setInterval(lookAtProgress, PATIENCE_MS);
    } else {
      clearInterval(watcher);
      watcher = null;
      if (!pca.upload) pca.showProgress("");
    }
  }

  async function connectionLost() {
    if (isLost) return;
    isLost = true;
    document.body.classList.add("stale");
    pca.showProblem("The server cannot be reached, so what is shown may be out of date. Trying again…");
    do {
      await new Promise((resume) => setTimeout(resume, 1000));
    } while (!(await plainFetch(pca.url("health")).catch(() => null))?.ok);
    isLost = false;
    document.body.classList.remove("stale");
    pca.showProblem("");
    pca.redraw();
  }

  // The server stops work whose connection has closed, so a card's request is dropped once a newer
  // one replaces it or the card is gone.
  const cardRequests = new Map();

  async function fetchWhileWanted(resource, options) {
    const { inputs, output } = JSON.parse(options.body);
    const card = inputs?.find(({ id }) => id?.stamp)?.id.card;
    if (!card) return plainFetch(resource, options);
    const [key, request] = [`${card} ${output}`, Object.assign(new AbortController(), { card })];
    cardRequests.get(key)?.abort();
    cardRequests.set(key, request);
    try {
      return await plainFetch(resource, { ...options, signal: request.signal });
    } finally {
      if (cardRequests.get(key) === request) cardRequests.delete(key);
    }
  }

  function dropOrphans() {
    for (const request of cardRequests.values()) {
      if (!document.querySelector(`[data-view="${request.card}"], [id="${request.card}"]`)) request.abort();
    }
  }

  // Dash has no hook for a failed request, so its calls are watched here.
  window.fetch = async (resource, options) => {
    if (!/_dash-update-component|download\?/.test(resource)) return plainFetch(resource, options);
    count(1);
    try {
      const answer = await fetchWhileWanted(resource, options);
      if ([502, 503, 504].includes(answer.status)) connectionLost();
      else if (!answer.ok) pca.showProblem(await pca.refusal(await answer.clone().text()));
      return answer;
    } catch (error) {
      if (error.name === "AbortError") return new Response(null, { status: 204 }); // to Dash, no update
      connectionLost();
      throw error;
    } finally {
      count(-1);
    }
  };

  pca.refusal = (body) => {
    try {
      return JSON.parse(body).error;
    } catch {
      return "The server, or a proxy before it, refused the request.";
    }
  };

  pca.actions.deleteData = async () => {
    if (!confirm("Delete every file that this browser has uploaded?")) return;
    const answer = await plainFetch(pca.url("delete"), { method: "POST" }).catch(() => null);
    if (!answer?.ok) return pca.showProblem("The server could not be reached, so nothing was deleted.");
    pca.startAfresh();
    pca.showProblem(`Deleted ${(await answer.json()).deleted} uploaded file(s) from the server.`);
  };
})();
