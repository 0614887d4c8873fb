// Dates and times, in the reader's locale and zone.

const DAY_MS = 86_400_000;
const STYLES = {
  date: { dateStyle: "long" },
  date_short: { dateStyle: "medium" },
  date_long: { dateStyle: "full" },
  time: { timeStyle: "short" },
  time_secs: { timeStyle: "medium" },
};

// The page sets its language to the persona's.
const locale = () => document.documentElement.lang;

/** Fills Slack's tokens, such as `{date_short_pretty} at {time}`. Null if the date or a token is not valid. */
export function formatDate(seconds, pattern) {
  const date = new Date(Number(seconds) * 1000);
  if (Number.isNaN(date.getTime())) return null;
  const text = pattern.replace(/\{(\w+?)(_pretty)?\}/g, (token, name, pretty) => {
    if (name === "ago") return relative(date);
    if (name === "date_num") return date.toLocaleDateString("sv");
    if (!Object.hasOwn(STYLES, name)) return token;
    return (pretty && nearbyDay(date)) || date.toLocaleString(locale(), STYLES[name]);
  });
  return /\{\w+\}/.test(text) ? null : text;
}

function nearbyDay(date) {
  const midnight = (moment) => new Date(moment).setHours(0, 0, 0, 0);
  const days = Math.round((midnight(date) - midnight(Date.now())) / DAY_MS);
  return Math.abs(days) <= 1 && new Intl.RelativeTimeFormat(locale(), { numeric: "auto" }).format(days, "day");
}

function relative(date) {
  const ahead = date - Date.now();
  const units = [["day", DAY_MS], ["hour", 3_600_000], ["minute", 60_000]];
  const [unit, size] = units.find(([, length]) => Math.abs(ahead) >= length) ?? ["second", 1000];
  return new Intl.RelativeTimeFormat(locale()).format(Math.round(ahead / size), unit);
}
