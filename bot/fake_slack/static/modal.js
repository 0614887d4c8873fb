// Keeps the dialog on screen in step with the person's open modal.

import { drawBlock } from "./blocks.js";
import { closeDialog, openDialog } from "./dialog.js";
import { h } from "./dom.js";
import { drawInput } from "./inputs.js";
import { textObject } from "./mrkdwn.js";

export class ModalView {
  #perform;
  #dialog = null;
  #shown = null;
  #inputs = new Map();

  constructor(perform) {
    this.#perform = perform;
  }

  update(state) {
    const { modal } = state;
    if (modal?.hash !== this.#shown?.hash) {
      // Slack keeps what was entered when a view is updated.
      const entered = modal?.id === this.#shown?.id ? this.#values() : new Map();
      if (this.#dialog) closeDialog(this.#dialog);
      this.#inputs = new Map();
      this.#dialog = modal && this.#open(modal, state, entered);
    }
    this.#shown = modal;
    for (const [blockId, input] of this.#inputs) input.showError(modal.errors[blockId]);
  }

  #values() {
    return new Map([...this.#inputs].map(([blockId, input]) => [blockId, input.read()]));
  }

  #open({ id, view }, state, entered) {
    const values = () => Object.fromEntries(this.#values());
    const onAct = (what) => act("click", { view: id, values: values(), ...what });
    const draw = (block) => {
      if (block.type !== "input") return drawBlock(block, state, onAct);
      const input = drawInput(block, state, entered.get(block.block_id));
      this.#inputs.set(block.block_id, input);
      if (block.dispatch_action && block.element.options) {
        input.node.addEventListener("change", () => onAct({ action: block.element.action_id, choice: input.read() }));
      }
      return input.node;
    };
    const problem = h("p.field-error", { role: "alert", hidden: true });
    let busy = false;
    const act = async (deed, body) => {
      if (busy) return;
      busy = true;
      problem.textContent = await this.#perform(deed, body);
      problem.hidden = !problem.textContent;
      busy = false;
    };
    return openDialog({
      title: textObject(view.title),
      body: [view.blocks.map(draw), problem],
      close: view.close ? textObject(view.close) : "Close",
      submit: view.submit && textObject(view.submit),
      onSubmit: () => act("submit", { values: values() }),
      onClose: () => act("close", {}),
    });
  }
}
