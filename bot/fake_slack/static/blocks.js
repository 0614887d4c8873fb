// Block Kit's layout blocks.

import { h } from "./dom.js";
import { drawElement } from "./elements.js";
import { drawInput } from "./inputs.js";
import { markdown } from "./markdown.js";
import { textObject } from "./mrkdwn.js";

/** `onAct({action, value})` or `onAct({action, choice})` returns a promise. */
export function drawBlock(block, state, onAct) {
  const text = (object) => textObject(object, state);
  const element = (part) => drawElement(part, state, onAct);
  switch (block.type) {
    case "header":
      return h("h3.block-header", {}, text(block.text));
    case "section":
      return h(
        "div.block-section",
        {},
        h(
          "div",
          {},
          block.text && h("div.text", {}, text(block.text)),
          block.fields && h("div.fields", {}, block.fields.map((field) => h("div.text", {}, text(field)))),
        ),
        block.accessory && element(block.accessory),
      );
    case "context":
      return h("div.block-context", {}, block.elements.map((part) => h("div.text", {}, text(part))));
    case "divider":
      return h("hr");
    case "actions":
    case "context_actions":
      return h("div.block-actions", {}, block.elements.map(element));
    case "markdown":
      return h("div.text.markdown", {}, markdown(block.text, state));
    case "rich_text":
      return h("div.text", {}, block.elements.map(richText));
    case "input":
      return drawInput(block, state).node;
  }
}

function richText({ type, elements }) {
  const tag = { rich_text_preformatted: "pre", rich_text_quote: "blockquote" }[type] ?? "div";
  return h(tag, {}, elements.map(({ text, style }) => (style?.bold ? h("strong", {}, text) : text)));
}
