const EMOJI = new Map(
  Object.entries({
    "+1": "👍", "-1": "👎", alarm_clock: "⏰", arrow_right: "➡️", arrows_counterclockwise: "🔄", bell: "🔔",
    bulb: "💡", bust_in_silhouette: "👤", calendar: "📆", credit_card: "💳", exclamation: "❗", eyes: "👀",
    gift: "🎁", grey_question: "❔", heavy_check_mark: "✔️", hourglass: "⌛", hourglass_flowing_sand: "⏳",
    house: "🏠", information_source: "ℹ️", leftwards_arrow_with_hook: "↩️", lock: "🔒", mag: "🔍", memo: "📝",
    moneybag: "💰", no_entry: "⛔", no_entry_sign: "🚫", package: "📦", pencil2: "✏️", pray: "🙏",
    question: "❓", receipt: "🧾", rotating_light: "🚨", round_pushpin: "📍", slightly_smiling_face: "🙂",
    tada: "🎉", thumbsup: "👍", ticket: "🎫", truck: "🚚", warning: "⚠️", wave: "👋", white_check_mark: "✅",
    x: "❌",
  }),
);

/** A name we don't know stays as it was typed, as in Slack. */
export function withEmoji(text) {
  return text.replace(/:([a-z0-9_+-]+):/g, (typed, name) => EMOJI.get(name) ?? typed);
}
