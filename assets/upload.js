// Files by chooser, drop or paste, streamed to the server as they are.
(() => {
  function send(file) {
    const limit = Number(document.body.dataset.maxUpload);
    if (file.size > limit) {
      const megabytes = (limit / 2 ** 20).toLocaleString("en", { maximumFractionDigits: 2 });
      return Promise.reject(`${file.name} is larger than the limit of ${megabytes} MB. Send fewer rows or columns.`);
    }
    return new Promise((resolve, reject) => {
      const request = (pca.upload = new XMLHttpRequest());
      request.open("POST", pca.url(`upload?name=${encodeURIComponent(file.name)}`));
      request.upload.onprogress = ({ loaded, total }) => pca.showProgress(`Uploading ${file.name}`, loaded / total);
      request.onload = () => {
        if (pca.isSignedOut(request.status, request.getResponseHeader("Content-Type"))) {
          reject(`You were signed out. Sign in again in another tab, then send ${file.name} again.`);
        } else if (request.status === 200) resolve(JSON.parse(request.response).token);
        else reject(pca.refusal(request.response));
      };
      request.onerror = () => reject(`The upload of ${file.name} broke off. Check the connection and send it again.`);
      request.onabort = () => reject("");
      request.send(file);
    });
  }

  async function open(files, slot) {
    const [file, second, ...more] = [...files].sort((a, b) => b.size - a.size);
    if (!file) return;
    if (more.length) return pca.showProblem("Open one table, or a table and its sample sheet.");
    pca.upload?.abort();
    await null; // lets an aborted upload finish tidying up
    pca.showProblem("");
    try {
      pca.send({ kind: "file", slot, token: await send(file), second: second && (await send(second)) });
    } catch (reason) {
      pca.showProblem(reason);
    } finally {
      pca.upload = null;
      pca.showProgress("");
    }
  }

  pca.actions.choose = (slot) => document.querySelector(`input[data-slot="${slot}"]`).click();

  document.addEventListener("change", ({ target }) => {
    if (!target.dataset.slot) return;
    open(target.files, target.dataset.slot);
    target.value = ""; // so that choosing the same file again is a change
  });

  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  document.addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    document.body.classList.add("dragging");
  });
  document.addEventListener("dragleave", () => document.body.classList.remove("dragging"));
  document.addEventListener("drop", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    document.body.classList.remove("dragging");
    open(event.dataTransfer.files, "data");
  });

  document.addEventListener("paste", (event) => {
    // A spreadsheet also puts a picture of its cells on the clipboard, so text comes first.
    const text = event.clipboardData.getData("text/plain");
    const inField = event.target.closest?.("input, textarea");
    const areCells = (inField ? /[\t\r\n]/ : /[\t\r\n,; ]/).test(text.trim());
    if (inField && !areCells) return;
    event.preventDefault();
    open(areCells ? [new File([text], "Pasted cells")] : event.clipboardData.files, "data");
  });
})();
