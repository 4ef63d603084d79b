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

  pca.actions.cancel = async () => {
    pca.upload?.abort();
    if (!(await ask(`cancel?tab=${pca.windowId}`, { method: "POST" }))) connectionLost();
  };

  async function lookAtProgress() {
    dropOrphans();
    const answer = await ask(`progress?tab=${pca.windowId}`);
    const { task, fraction } = answer?.ok && !isSignedOut(answer) ? await answer.json() : {};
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

  // A sign-in proxy answers 401 or 403, redirects, or sends its own page in place of ours.
  pca.isSignedOut = (status, type) => status === 401 || (/text\/html/.test(type ?? "") && [200, 403].includes(status));
  const isSignedOut = (answer) => answer.type === "opaqueredirect" || pca.isSignedOut(answer.status, answer.headers.get("Content-Type"));
  const ask = (path, options) => plainFetch(pca.url(path), { redirect: "manual", ...options }).catch(() => null);

  const signedOut = () => connectionLost("You were signed out. Sign in again in another tab, and this one will carry on.");

  async function connectionLost(why) {
    if (isLost) return;
    isLost = true;
    document.body.classList.add("stale");
    pca.showProblem(why ?? "The server cannot be reached, so what is shown may be out of date. Trying again…");
    let answer;
    do {
      await new Promise((resume) => setTimeout(resume, 1000));
      answer = await ask("health");
    } while (!answer?.ok || isSignedOut(answer));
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
      const answer = await fetchWhileWanted(resource, { ...options, redirect: "manual" });
      if (isSignedOut(answer)) {
        signedOut();
        return new Response(null, { status: 503 }); // the edit stays queued, and is sent again
      }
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

  const otherTabs = new BroadcastChannel("pca-deleted");
  otherTabs.onmessage = ({ data }) => {
    const { example, ...uploads } = pca.state.files ?? {};
    if (data === pca.url("") && Object.values(uploads).some(Boolean)) pca.startAfresh();
  };

  pca.actions.deleteData = async () => {
    if (!confirm("Delete every file that this browser has uploaded?")) return;
    const answer = await ask("delete", { method: "POST" });
    if (!answer) return pca.showProblem("The server could not be reached, so nothing was deleted.");
    if (isSignedOut(answer)) return pca.showProblem("You were signed out, so nothing was deleted. Sign in again in another tab.");
    if (!answer.ok) return pca.showProblem(await pca.refusal(await answer.text()));
    otherTabs.postMessage(pca.url(""));
    pca.startAfresh();
    pca.showProblem(`Deleted ${(await answer.json()).deleted} uploaded file(s) from the server.`);
  };
})();
