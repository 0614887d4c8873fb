// Line icons on a 20 by 20 grid, and avatars.

import { h } from "./dom.js";

const SVG = "http://www.w3.org/2000/svg";
const PATHS = {
  hash: "M8 3 6.5 17M13.5 3 12 17M3.5 7.5h13.5M3 12.5h13.5",
  lock: "M5 9h10v7.5H5zM7 9V6.5a3 3 0 0 1 6 0V9",
  shop: "M4.5 7h11l1 10h-13zM7.5 9.5V5.5a2.5 2.5 0 0 1 5 0v4",
  close: "m5 5 10 10M15 5 5 15",
  menu: "M3.5 5.5h13M3.5 10h13M3.5 14.5h13",
  send: "M3.5 3.5 17 10 3.5 16.5 5.5 10zM5.5 10H11",
  reply: "M3.5 4h13v9.5H9L5.5 16.5v-3h-2z",
  home: "M3 9.5 10 3.5l7 6M5 8.5v8h3.5V12h3v4.5H15v-8",
  chart: "M3.5 3.5v13h13M7 13V9.5M10.5 13V6M14 13V8",
  clip: "m15.5 9.5-5.5 5.5a3.5 3.5 0 0 1-5-5l6-6a2.3 2.3 0 0 1 3.3 3.3l-6 6a1.1 1.1 0 0 1-1.6-1.6L12 6.5",
  forward: "m12 4.5 5 4.5-5 4.5M17 9H9a5.5 5.5 0 0 0-5.5 6",
  bolt: "M11 2.5 4.5 11H9.5L9 17.5 15.5 9H10.5z",
  check: "m4.5 10.5 3.5 3.5 7.5-8",
  up: "M3 9h3v7.5H3zM6 9.5 9.5 3c1.5 0 2 1 1.7 2.5L10.7 8H15c1.2 0 1.9 1 1.6 2l-1.2 5c-.2 1-1 1.5-2 1.5H6",
  down: "M3 11h3V3.5H3zM6 10.5 9.5 17c1.5 0 2-1 1.7-2.5l-.5-2.5H15c1.2 0 1.9-1 1.6-2l-1.2-5c-.2-1-1-1.5-2-1.5H6",
  trash: "M4 6h12M8 6V3.5h4V6M5.5 6l.7 10.5h7.6L14.5 6",
  eye: "M2 10s3-5.5 8-5.5 8 5.5 8 5.5-3 5.5-8 5.5S2 10 2 10zM10 8a2 2 0 1 0 0 4 2 2 0 0 0 0-4z",
};
const AVATAR_COLOURS = 4;

export function icon(name) {
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("viewBox", "0 0 20 20");
  svg.setAttribute("class", "icon");
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(SVG, "path")).setAttribute("d", PATHS[name]);
  return svg;
}

export function avatar(userId, state) {
  if (userId === state.bot) return h("img.avatar", { src: "/workspace/static/icon.svg", alt: "" });
  const words = state.people[userId].name.split(/\s+/).slice(0, 2);
  const initials = words.map((word) => [...word][0]).join("").toUpperCase();
  const colour = Object.keys(state.people).indexOf(userId) % AVATAR_COLOURS;
  return h(`span.avatar.colour-${colour}`, { "aria-hidden": "true", "data-initials": initials });
}
