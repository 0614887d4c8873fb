// The customer's side: write a ticket, and read what comes back.

import { fill, h, sync } from "./dom.js";
import { icon } from "./icons.js";
import { read } from "./server.js";

const FIELDS = { name: "Name", email: "Email", subject: "Subject", text: "Message" };

export class HelpdeskPane {
  #actions;
  #tickets = h("div.tickets");
  #inputs = {};
  #isFilled = false;

  constructor(node, actions) {
    this.#actions = actions;
    const field = ([name, label]) => {
      const id = `ticket-${name}`;
      this.#inputs[name] = h(name === "text" ? "textarea.control" : "input.control", { id, testid: id, required: true });
      return h("div.field", {}, h("label", { for: id }, label), this.#inputs[name]);
    };
    const send = h("button.button.primary", { testid: "ticket-send" }, "Send as the customer");
    const form = h("form.ticket", { onsubmit: (event) => this.#send(event) }, Object.entries(FIELDS).map(field), h("div", {}, send));
    fill(
      node,
      h("header.pane-header", {}, h("h1", {}, icon("reply"), "Helpdesk"), h("span.note", {}, "Each ticket gets a thread in #tickets")),
      h("div.scroller", { tabindex: 0 }, h("div.tickets", {}, form, this.#tickets)),
    );
  }

  async refresh() {
    const found = await read("tickets");
    if (!found) return;
    for (const name of this.#isFilled ? [] : Object.keys(FIELDS)) this.#inputs[name].value = found.example[name];
    this.#isFilled = true;
    sync(this.#tickets, found.tickets.map((ticket) => ({ key: ticket.id, data: ticket, draw: () => this.#draw(ticket) })));
  }

  async #send(event) {
    event.preventDefault();
    const written = Object.fromEntries(Object.entries(this.#inputs).map(([name, input]) => [name, input.value]));
    if (await this.#actions.attempt("tickets", written)) this.#actions.awaitTicket();
  }

  #draw({ id, subject, state, comments, requester_name: name, requester_email: email }) {
    const input = h("input.control", { placeholder: "Write again, and press Enter", "aria-label": "Write again", required: true });
    const onsubmit = async (event) => {
      event.preventDefault();
      if (await this.#actions.attempt("tickets", { ticket: id, name, email, subject, text: input.value })) this.refresh();
    };
    return h(
      "form.ticket",
      { testid: "ticket", onsubmit },
      h("h2", {}, `Ticket ${id}: ${subject} `, h(state === "solved" ? "span.state.good" : "span.state.waiting", {}, state)),
      comments.map(({ by, text }) => h("p", {}, h("strong", {}, by === "customer" ? name : "The shop"), "\n", text)),
      input,
    );
  }
}
