// Talking to the workspace.

const RECONNECT_MS = 1000;
const MOST_FILE_BYTES = 10_000_000;

/** Follows the workspace as `user` sees it, reconnecting as needed. Returns a function that stops it. */
export function follow(user, { onState, onLost }) {
  let socket, timer;
  const connect = () => {
    const origin = location.origin.replace("http", "ws");
    socket = new WebSocket(`${origin}/workspace/page/feed?as=${encodeURIComponent(user ?? "")}`);
    socket.onmessage = (event) => onState(JSON.parse(event.data));
    socket.onclose = () => {
      onLost();
      timer = setTimeout(connect, RECONNECT_MS);
    };
  };
  connect();
  return () => {
    clearTimeout(timer);
    socket.onmessage = socket.onclose = null;
    socket.close();
  };
}

/** Resolves to null, or to a sentence that says what went wrong. */
export async function perform(deed, body) {
  const files = body.files ?? [];
  if (files.reduce((bytes, file) => bytes + file.size, 0) > MOST_FILE_BYTES) return "Attach 10 MB at most.";
  try {
    const response = await fetch(`/workspace/page/${deed}`, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ ...body, files: await Promise.all(files.map(encoded)) }),
    });
    if (response.ok) return null;
    return (await response.json().catch(() => ({}))).problem ?? `The workspace refused that (${response.status}).`;
  } catch {
    return "The workspace is not answering. Is the demo still running?";
  }
}

function encoded(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ name: file.name, content: reader.result.split(",")[1] ?? "" });
    reader.onerror = reject;
    reader.readAsDataURL(file);
  });
}

/** Resolves to null when it can't be read. */
export async function read(what) {
  try {
    const response = await fetch(`/workspace/page/${what}`);
    return response.ok ? await response.json() : null;
  } catch {
    return null;
  }
}
