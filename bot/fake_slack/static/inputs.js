// Block Kit's input block, and the controls that it holds.

import { h } from "./dom.js";
import { textObject } from "./mrkdwn.js";

let inputsDrawn = 0;

/** `entered` is what the person had put in before the view was updated, if anything. */
export function drawInput(block, state, entered) {
  const control = drawControl(block.element, state, entered);
  const { id } = control;
  const isGroup = control.node.matches(".choices");
  const error = h("p.field-error", { id: `${id}-error`, role: "alert", testid: "field-error", hidden: true });
  const label = [textObject(block.label), block.optional && h("span.optional", {}, " (optional)")];
  control.node.setAttribute("aria-describedby", error.id);
  const node = h(
    isGroup ? "fieldset.field" : "div.field",
    { testid: `input-${block.block_id}` },
    isGroup ? h("legend", {}, label) : h("label", { for: id }, label),
    control.node,
    block.hint && h("p.field-hint", {}, textObject(block.hint)),
    error,
  );
  const showError = (text) => {
    error.textContent = text ?? "";
    error.hidden = !text;
    control.node.setAttribute("aria-invalid", String(Boolean(text)));
  };
  return { node, read: control.read, showError };
}

export function drawControl(element, state, entered) {
  const id = `input-${++inputsDrawn}`;
  return { id, ...CONTROLS[element.type](element, id, entered ?? initialValue(element), state) };
}

function initialValue(element) {
  const options = element.initial_options?.map((option) => option.value);
  return element.initial_value ?? element.initial_option?.value ?? options ?? "";
}

function textField(element, id, value) {
  const node = h(element.multiline ? "textarea.control" : "input.control", {
    id,
    placeholder: element.placeholder && textObject(element.placeholder),
    autocomplete: "off",
    inputmode: { number_input: "decimal", email_text_input: "email" }[element.type],
    rows: element.multiline && 3,
  });
  node.value = value;
  return { node, read: () => node.value };
}

function menu(element, id, value) {
  const unnamed = element.type === "overflow" ? "⋯" : "Select an item";
  const prompt = element.placeholder ? textObject(element.placeholder) : unnamed;
  const options = element.options.map((option) =>
    h("option", { value: option.value, selected: option.value === value }, textObject(option.text)),
  );
  const node = h("select.control", { id }, h("option", { value: "" }, prompt), options);
  return { node, read: () => node.value };
}

function choices(type, selector) {
  return (element, id, value, state) => {
    const chosen = [value].flat();
    const choice = (option) =>
      h(
        "label",
        {},
        h("input", { type, name: id, value: option.value, checked: chosen.includes(option.value) }),
        h(
          "span",
          {},
          textObject(option.text, state),
          option.description && h("small", {}, textObject(option.description, state)),
        ),
      );
    const node = h(selector, {}, element.options.map(choice));
    return { node, read: () => [...node.querySelectorAll(":checked")].map((input) => input.value) };
  };
}

const CONTROLS = {
  plain_text_input: textField,
  number_input: textField,
  email_text_input: textField,
  overflow: menu,
  static_select: menu,
  multi_static_select: choices("checkbox", "div.choices.control.pills"),
  checkboxes: choices("checkbox", "div.choices"),
  radio_buttons: choices("radio", "div.choices"),
};
