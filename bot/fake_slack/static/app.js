// Holds the latest state and hands it to the panes. The address bar holds the place: #channel/thread.

import { ChannelPane } from "./channel.js";
import { fill, h } from "./dom.js";
import { HelpdeskPane } from "./helpdesk.js";
import { HomePane } from "./home.js";
import { icon } from "./icons.js";
import { ModalView } from "./modal.js";
import { follow, perform } from "./server.js";
import { ShopPane } from "./shop.js";
import { HELPDESK, HOME, SHOP, updatePersonas, updateSidebar } from "./sidebar.js";
import { ThreadPane } from "./thread.js";

const SHOP_POLL_MS = 1500;
const TOAST_MS = 6000;

const part = (id) => document.getElementById(id);
const performAsMe = (deed, body) => perform(deed, { user: state.me, ...body });

let state = null;
let connected = false;
let stopFollowing = null;
let justSent = null; // where the person last wrote, until its thread has opened or they have moved on
let homeVisitor = null;
let toastTimer;

const actions = { go, send, attempt, forward, shortcut, awaitTicket };
const channelPane = new ChannelPane(part("channel"), actions);
const threadPane = new ThreadPane(part("thread"), actions);
const homePane = new HomePane(part("home"), actions);
const shopPane = new ShopPane(part("shop"), render);
const helpdeskPane = new HelpdeskPane(part("helpdesk"), actions);
const modalView = new ModalView(performAsMe);

function place() {
  const [id, threadTs] = location.hash.slice(1).split("/");
  // After a switch of persona, the other person's direct messages give way to one's own.
  const ownDirect = id.startsWith("D") && state.channels.find((channel) => channel.direct);
  const channel = state.channels.find((candidate) => candidate.id === id) ?? (ownDirect || state.channels[0]);
  const parent = state.messages.find((message) => message.channel === channel.id && message.ts === threadTs);
  return { page: [SHOP, HOME, HELPDESK].find((name) => name === id), channel, parent };
}

function go(id, threadTs) {
  justSent = null;
  location.hash = threadTs ? `${id}/${threadTs}` : id;
  showMenu(false);
  render();
}

function become(user) {
  justSent = null;
  stopFollowing?.();
  stopFollowing = follow(user, {
    onState(next) {
      const isNewPersona = next.me !== state?.me;
      [state, connected] = [next, true];
      // As Slack's client does, unless told otherwise.
      if (isNewPersona) performAsMe("preferences", { time_zone: Intl.DateTimeFormat().resolvedOptions().timeZone });
      sessionStorage.setItem("persona", state.me);
      openAskedThread();
      render();
      shopPane.refresh();
    },
    onLost() {
      connected = false;
      renderBanner();
    },
  });
}

function send(text, thread, files) {
  const { channel } = place();
  justSent = thread || text.startsWith("/") ? null : { channel, after: state.messages.at(-1)?.ts ?? "" };
  return attempt("send", { channel: channel.id, thread, text, files });
}

/** Goes to the tickets' channel, and into the new ticket's thread once it is there. */
function awaitTicket() {
  go(state.ticketChannel);
  justSent = { channel: place().channel, after: state.messages.at(-1)?.ts ?? "", by: state.bot };
}

function forward(target) {
  go(state.channels.find((channel) => channel.direct).id);
  return attempt("forward", target);
}

function shortcut({ channel, ts, thread }, action) {
  go(channel, thread ?? ts);
  return attempt("shortcut", { channel, ts, action });
}

/** Slack tells the app each time that someone comes to its Home tab. */
function visitHome(isOpen) {
  const visitor = isOpen && connected ? `${state.me}/${state.locale}` : null;
  if (visitor && visitor !== homeVisitor) attempt("home", {});
  homeVisitor = visitor;
}

async function attempt(deed, body) {
  const problem = await performAsMe(deed, body);
  clearTimeout(toastTimer);
  fill(part("toast"), problem).hidden = !problem;
  toastTimer = setTimeout(() => (part("toast").hidden = true), TOAST_MS);
  return !problem;
}

function openAskedThread() {
  if (!justSent) return;
  const { channel, after, by = state.me } = justSent;
  const since = state.messages.filter((message) => message.channel === channel.id && message.ts > after);
  const asked = since.findLast((message) => message.user === by && !message.thread);
  if (!asked) return;
  const hasReply = since.some((message) => message.thread === asked.ts && message.user === state.bot);
  if (hasReply || by === state.bot || (!channel.direct && asked.text.includes(`<@${state.bot}>`))) go(channel.id, asked.ts);
}

function showMenu(open) {
  part("menu").ariaExpanded = String(open);
  document.body.classList.toggle("menu-open", open);
}

function renderBanner() {
  const banner = part("banner");
  // A page with a shop is the demo's, whose bot runs while its models load.
  const meanwhile = state?.hasShop && h("span", {}, h("code", {}, "/cs"), " already works.");
  const warming = state?.status && (meanwhile ? [state.status, meanwhile] : state.status);
  const content = h("div", {}, connected ? warming : "The workspace is not answering. Trying again…");
  // Redrawing the same words would have a screen reader say them again.
  if (content.textContent !== banner.textContent) fill(banner, content);
  banner.hidden = !content.textContent;
}

function render() {
  if (!state) return;
  const { page, channel, parent } = place();
  document.documentElement.lang = part("language").value = state.locale;
  part("shop").hidden = page !== SHOP;
  part("home").hidden = page !== HOME;
  if (page === HELPDESK && part("helpdesk").hidden) helpdeskPane.refresh();
  part("helpdesk").hidden = page !== HELPDESK;
  part("channel").hidden = Boolean(page);
  part("thread").hidden = !parent;
  renderBanner();
  updatePersonas(part("personas"), state, become);
  updateSidebar(part("sidebar"), state, { place: page ?? channel.id, shopChanges: shopPane.unseen(), go });
  if (!page) channelPane.update(channel, state);
  if (page === HOME) homePane.update(state);
  visitHome(page === HOME);
  if (parent) threadPane.update(parent, channel, state);
  modalView.update(state);
}

fill(part("menu"), icon("menu")).addEventListener("click", () => showMenu(part("menu").ariaExpanded !== "true"));
part("language").addEventListener("change", (event) => attempt("preferences", { locale: event.target.value }));
addEventListener("hashchange", render);
setInterval(() => connected && !document.hidden && shopPane.refresh(), SHOP_POLL_MS);
setInterval(() => connected && !part("helpdesk").hidden && helpdeskPane.refresh(), SHOP_POLL_MS);
become(sessionStorage.getItem("persona"));
