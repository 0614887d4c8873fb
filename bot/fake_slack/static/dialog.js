// The frame of a dialog, and a button's confirmation.

import { h } from "./dom.js";
import { icon } from "./icons.js";
import { textObject } from "./mrkdwn.js";

/** Shows a dialog. Without a `submit` label it can only be closed. */
export function openDialog({ title, body, close, submit, style = "primary", onSubmit, onClose }) {
  const instead = (act) => (event) => {
    event.preventDefault();
    act();
  };
  const dialog = h(
    "dialog.dialog",
    { "aria-label": title, testid: "modal", oncancel: instead(onClose) },
    h(
      "form",
      { novalidate: true, onsubmit: instead(onSubmit) },
      h(
        "header",
        {},
        h("h2", {}, title),
        h("button.icon-button", { type: "button", "aria-label": "Close dialog", onclick: onClose }, icon("close")),
      ),
      h("div.dialog-body.blocks", {}, body),
      h(
        "footer",
        {},
        h("button.button", { type: "button", testid: "modal-close", onclick: onClose }, close),
        submit && h(`button.button.${style}`, { type: "submit", testid: "modal-submit" }, submit),
      ),
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
  dialog.querySelector("input, textarea, select, [type=submit]")?.focus();
  return dialog;
}

export function closeDialog(dialog) {
  dialog.close(); // gives the focus back
  dialog.remove();
}

export function confirmed({ title, text, confirm, deny, style }, state) {
  return new Promise((resolve) => {
    const answer = (yes) => () => {
      closeDialog(dialog);
      resolve(yes);
    };
    const dialog = openDialog({
      title: textObject(title),
      body: h("div.text", {}, textObject(text, state)),
      close: textObject(deny),
      submit: textObject(confirm),
      style: style === "danger" ? "danger" : "primary",
      onSubmit: answer(true),
      onClose: answer(false),
    });
  });
}
