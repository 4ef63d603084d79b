// Dash's dropdown takes focus through an input that it hides from screen readers, and does not name
// its button after the label. This makes the button the one tab stop, and gives it that name.
new MutationObserver(() => {
  for (const proxy of document.querySelectorAll(".dash-dropdown-focus-target:not([hidden])")) {
    const button = proxy.nextElementSibling;
    const caption = proxy.closest("label").querySelector(".caption");
    proxy.hidden = true;
    caption.id = `${button.id}-caption`;
    button.tabIndex = 0;
    button.setAttribute("aria-labelledby", `${caption.id} ${button.getAttribute("aria-labelledby")}`);
  }
}).observe(document.body, { childList: true, subtree: true });
