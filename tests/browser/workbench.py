"""Drives the page as a user does, and reads back what it shows."""

from playwright.sync_api import expect

expect.set_options(timeout=15_000)

SETTLED = """() => new Promise((resolve) => {
  let calm = 0;
  const timer = setInterval(() => {
    const cards = [...document.querySelectorAll(".card.figure")];
    const busy = document.querySelector("[data-busy], [data-dash-is-loading], .ag-row-loading")
      || !window.dash_clientside?.pca?.state.files || dash_clientside.pca.upload
      || cards.some((card) => !card.querySelector(".js-plotly-plot")?._fullData?.length
        && !card.querySelector(".refusal").textContent)
      || [...document.querySelectorAll(".card .table, #findings, #editor-preview")]
        .some((part) => !part.textContent);
    calm = busy ? 0 : calm + 1;
    if (calm > 6) resolve(clearInterval(timer));
  }, 40);
  setTimeout(() => resolve("still busy"), 30000);
})"""

_TRACES = """(graph) => graph._fullData.map((trace) => {
  const plain = (value) => value?.map && Array.from(value, (v) => (v?.map ? Array.from(v) : v));
  const { name, meta, type } = trace;
  const style = { opacity: trace.opacity, colour: plain(trace.marker?.color) };
  return { name, meta, type, ...style, ...Object.fromEntries(
    ["x", "y", "z", "text", "customdata"].map((key) => [key, plain(trace[key]) ?? null])) };
})"""

PIXEL = """(graph, [x, y, yName]) => {
  const { xaxis, [yName]: yaxis } = graph._fullLayout;
  const box = graph.getBoundingClientRect();
  return [box.left + xaxis._offset + xaxis.d2p(x), box.top + yaxis._offset + yaxis.d2p(y)];
}"""


class Workbench:
    def __init__(self, page, url):
        self.page, self.url = page, url
        page.set_default_timeout(15_000)

    def settle(self):
        assert self.page.evaluate(SETTLED) is None
        return self

    def open(self, query=""):
        self.page.goto(self.url + query)
        return self.settle()

    def upload(self, files, input_id="upload-input"):
        self.page.locator(f"#{input_id}").set_input_files(files)
        return self.settle()

    def tab(self, name):
        self.page.locator("#tabs").get_by_role("button", name=name).click()
        return self.settle()

    def click(self, label, exact=True):
        found = self.page.get_by_role("button", name=label, exact=exact, include_hidden=True)
        self.reveal(found.first).click()
        return self.settle()

    def unfold(self, heading):
        self.page.locator("summary", has_text=heading).click()

    def reveal(self, part):
        """Opens the fold that it is in, if that is shut."""
        fold = part.locator("xpath=ancestor::details[not(@open)]/summary")
        part.wait_for(state="attached")
        if fold.count():
            fold.click()
        return part

    def control(self, key):
        return self.page.locator(f'[data-key="{key}"]')

    def choose(self, key, label):
        """`key` is set:FIELD or option:CARD:NAME."""
        self.reveal(self.control(key)).locator(".dash-dropdown").click()
        self.page.get_by_role("option", name=label, exact=True).click()
        self.page.keyboard.press("Escape")
        return self.settle()

    def type(self, key, text):
        box = self.reveal(self.control(key)).locator("input")
        box.fill(str(text))
        box.press("Enter")
        self.page.wait_for_timeout(450)  # past a search box's debounce
        return self.settle()

    @property
    def finding(self):
        return self.page.locator("#finding").inner_text()

    @property
    def notices(self):
        return self.page.locator("#notices").text_content()

    @property
    def alert(self):
        return self.page.locator("#alert").inner_text()

    def card(self, name):
        return self.page.locator(f'[data-view="{name}"]')

    def graph(self, name):
        return self.card(name).locator(".js-plotly-plot")

    def traces(self, name):
        return self.graph(name).evaluate(_TRACES)

    def points(self, name):
        """Each drawn row's coordinates, by its id."""
        return {
            label: point
            for trace in self.traces(name)
            if trace["meta"] == "rows"
            for label, *point in zip(
                trace["text"], *filter(None, map(trace.get, "xyz")), strict=True
            )
        }

    def pixel(self, name, x, y, y_axis="yaxis"):
        self.graph(name).evaluate("(graph) => graph.scrollIntoView({block: 'center'})")
        return self.graph(name).evaluate(PIXEL, [x, y, y_axis])

    def click_point(self, name, x, y, y_axis="yaxis"):
        left, top = self.pixel(name, x, y, y_axis)
        self.page.mouse.move(left + 1, top)
        self.page.wait_for_timeout(150)
        self.page.mouse.click(left, top)
        return self.settle()

    def lasso(self, name, corners):
        first, *others = [self.pixel(name, *corner) for corner in corners]
        self.page.mouse.move(*first)
        self.page.mouse.down()
        for corner in [*others, first]:
            self.page.mouse.move(*corner, steps=4)
        self.page.mouse.up()
        return self.settle()

    def grid(self, name):
        """The grid's visible lines, each as a dictionary by column heading."""
        return self.card(name).evaluate(
            """(card) => {
              const heading = (cell) => card.querySelector(
                `.ag-header-cell[col-id="${cell.getAttribute("col-id")}"] .ag-header-cell-text`
              )?.textContent;
              const lines = [];
              for (const cell of card.querySelectorAll(".ag-row .ag-cell")) {
                const index = Number(cell.closest(".ag-row").getAttribute("row-index"));
                (lines[index] ??= {})[heading(cell)] = cell.textContent;
              }
              return lines;
            }"""
        )

    def export(self, label):
        self.page.locator("#export-menu summary").click()
        items = self.page.locator("#export-menu").get_by_role("button", name=label)
        return self.download(items.first)

    def download(self, button):
        with self.page.expect_download() as saved:
            button.click()
        return saved.value

    def cloud(self):
        """The 3D plot, once it can be turned: plotly ignores a drag for 0.5 s after drawing."""
        graph = self.graph("scores-3d")
        graph.scroll_into_view_if_needed()
        self.settle().page.wait_for_function(
            "(g) => g._fullLayout.scene._scene.camera.view.lastT() < performance.now()",
            arg=graph.element_handle(),
        )
        return graph

    def edit_figure(self, name):
        self.card(name).get_by_role("button", name="Save").click()
        return self.settle()

    def save_figure(self, kind):
        return self.download(self.page.get_by_role("button", name=f"Save {kind}")).path()


def file(name, content):
    """A file to upload that exists only in memory."""
    data = content.encode() if isinstance(content, str) else content
    return {"name": name, "mimeType": "application/octet-stream", "buffer": data}


def as_shown(numbers):
    """As a grid rounds numbers under 10."""
    return [round(number, 3) for number in numbers]
