// Block Kit's elements that act at once: buttons, thumbs and menus.

import { confirmed } from "./dialog.js";
import { h } from "./dom.js";
import { icon } from "./icons.js";
import { link } from "./inline.js";
import { drawControl } from "./inputs.js";
import { textObject } from "./mrkdwn.js";

export function drawElement(element, state, onAct) {
  const testid = `action-${element.action_id}`;
  const act = async (node, what) => {
    if (node.hasAttribute("aria-busy")) return;
    if (element.confirm && !(await confirmed(element.confirm, state))) return;
    if (element.url) link(element.url, h("span")).click();
    node.setAttribute("aria-busy", "true");
    await onAct({ action: element.action_id, ...what });
    node.removeAttribute("aria-busy");
  };
  const button = (selector, face, content, more) => {
    const attributes = { type: "button", "aria-label": face.accessibility_label, testid, ...more };
    const node = h(selector, { ...attributes, onclick: () => act(node, { value: face.value }) }, content);
    return node;
  };
  const iconButton = (face, name, more) => {
    const label = face.accessibility_label ?? textObject(face.text);
    return button("button.icon-button", face, icon(name), { title: label, "aria-label": label, ...more });
  };
  switch (element.type) {
    case "button":
      return button(`button.button.${element.style ?? "default"}`, element, textObject(element.text, state));
    case "icon_button":
      return iconButton(element, element.icon);
    case "feedback_buttons":
      return thumbs([
        iconButton(element.positive_button, "up", { testid: "thumbs-up" }),
        iconButton(element.negative_button, "down", { testid: "thumbs-down" }),
      ]);
    default: {
      const { node, read } = drawControl(element, state);
      const onchange = async () => {
        await act(node, { choice: read() });
        if (element.type === "overflow") node.value = "";
      };
      return h(`div.menu.${element.type}`, { testid, onchange }, node);
    }
  }
}

function thumbs(pair) {
  const onclick = (event) => pair.forEach((each) => (each.ariaPressed = String(each.contains(event.target))));
  return h("div.thumbs", { onclick }, pair);
}
