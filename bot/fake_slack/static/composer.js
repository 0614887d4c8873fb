// The box that a message is typed in, with its hints and one draft per conversation.

import { fill, h } from "./dom.js";
import { avatar, icon } from "./icons.js";

export class Composer {
  #drafts = new Map();
  #key = null;
  #hints = [];
  #chosen = 0;
  #state;
  #inThread;
  #onSend;
  #input;
  #list;
  #button;
  #picker;
  #attached = h("span.pill", { testid: "attached", hidden: true });

  /** `onSend(text, files)` resolves to whether they were taken. */
  constructor(name, onSend) {
    this.#inThread = name === "thread";
    this.#onSend = onSend;
    this.#list = h("ul.hints", { id: `${name}-hints`, role: "listbox", "aria-label": "Completions", hidden: true });
    this.#input = h("textarea", {
      rows: 1,
      "aria-controls": this.#list.id,
      "aria-autocomplete": "list",
      testid: "composer",
      oninput: () => this.#edited(),
      onkeydown: (event) => this.#pressed(event),
      onblur: () => this.#offer([]),
    });
    this.#button = h("button.send", { type: "button", "aria-label": "Send", onclick: () => this.#send() }, icon("send"));
    this.#picker = h("input", { type: "file", multiple: true, hidden: true, testid: "attach", onchange: () => this.#edited() });
    const label = "Attach a file";
    const attach = h("button.icon-button", { type: "button", title: label, "aria-label": label, onclick: () => this.#picker.click() }, icon("clip"));
    this.node = h("div.composer", {}, this.#list, this.#input, this.#attached, this.#picker, attach, this.#button);
  }

  update(key, label, state) {
    this.#state = state;
    this.#input.placeholder = this.#input.ariaLabel = label;
    if (key === this.#key) return;
    this.#key = key;
    this.#picker.value = "";
    this.#set(this.#drafts.get(key) ?? "");
    this.#offer([]);
  }

  #set(text) {
    this.#input.value = text;
    this.#edited();
  }

  #edited() {
    const input = this.#input;
    this.#drafts.set(this.#key, input.value);
    const names = [...this.#picker.files].map((file) => file.name).join(", ");
    fill(this.#attached, names).hidden = !names;
    this.#button.disabled = !input.value.trim() && !names;
    input.style.height = "auto";
    if (input.value) input.style.height = `${input.scrollHeight}px`;
    this.#offer(this.#hintsFor(input.value.slice(0, input.selectionStart)));
  }

  async #send() {
    const [key, text] = [this.#key, this.#input.value.trim()];
    const files = [...this.#picker.files];
    if (!text && !files.length) return;
    this.#picker.value = "";
    this.#set("");
    if ((await this.#onSend(text, files)) || this.#drafts.get(key)) return;
    if (key === this.#key) this.#set(text);
    else this.#drafts.set(key, text);
  }

  #pressed(event) {
    if (event.isComposing) return; // this Enter picks a character in an input method
    const count = this.#hints.length;
    const isEnter = event.key === "Enter" && !event.shiftKey;
    if (count && (isEnter || event.key === "Tab")) this.#accept(this.#hints[this.#chosen]);
    else if (count && event.key === "ArrowDown") this.#offer(this.#hints, (this.#chosen + 1) % count);
    else if (count && event.key === "ArrowUp") this.#offer(this.#hints, (this.#chosen + count - 1) % count);
    else if (count && event.key === "Escape") this.#offer([]);
    else if (isEnter) this.#send();
    else return;
    event.preventDefault();
  }

  #hintsFor(typed) {
    const state = this.#state;
    if (/^\/\S*$/.test(typed) && !this.#inThread) {
      const matching = Object.entries(state.commands).filter(([name]) => name.startsWith(typed));
      return matching.map(([name, note]) => ({ text: `${name} `, from: 0, user: state.bot, note }));
    }
    const [, begun] = /(?:^|\s)(@[^\s@]*)$/.exec(typed) ?? [];
    if (!begun) return [];
    const from = typed.length - begun.length;
    return [state.bot, ...state.personas]
      .map((user) => ({ user, from, text: `@${state.people[user].name} `, note: state.people[user].title }))
      .filter(({ text }) => text.toLowerCase().startsWith(begun.toLowerCase()));
  }

  #offer(hints, chosen = 0) {
    [this.#hints, this.#chosen] = [hints, chosen];
    const idOf = (index) => `${this.#list.id}-${index}`;
    const draw = (hint, index) => {
      const onmousedown = (event) => {
        event.preventDefault(); // keeps the focus in the box
        this.#accept(hint);
      };
      return h(
        "li",
        { id: idOf(index), role: "option", "aria-selected": String(index === chosen), testid: "hint", onmousedown },
        avatar(hint.user, this.#state),
        h("strong", {}, hint.text),
        h("span", {}, hint.note),
      );
    };
    fill(this.#list, hints.map(draw)).hidden = !hints.length;
    this.#input.setAttribute("aria-activedescendant", hints.length ? idOf(chosen) : "");
  }

  #accept({ text, from }) {
    this.#input.setRangeText(text, from, this.#input.selectionStart, "end");
    this.#edited();
  }
}
