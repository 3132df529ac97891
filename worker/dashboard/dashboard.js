// Posts only ever become text nodes: nothing here builds HTML from a string.
const $ = (id) => document.getElementById(id);
const number = (n) => n.toLocaleString("en", { maximumFractionDigits: 1 });
let paused = false;
let latestRequest = 0;
let shownFeed = "";

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

function post(card) {
  const verdict = card.label ? `${card.label} ${card.score.toFixed(2)}` : "Nothing to judge";
  const facts = [card.category, card.explicitness?.toLowerCase(), card.created_at].filter(Boolean);
  const meta = element("div", "meta", element("b", card.label ?? "", verdict), ["", ...facts].join(" · "));
  meta.title = `id ${card.id}`;
  const pieces = card.pieces.map(([text, weight]) =>
    weight === null ? text : Object.assign(element("mark", "", text), { title: `weight ${weight}` }));
  return element("div", "post", meta, element("p", "", ...pieces));
}

function fill(id, nodes, otherwise = "None so far.") {
  $(id).replaceChildren(...(nodes.length ? nodes : [element("span", "soft", otherwise)]));
}

function sized(className, side, share, title) {
  const node = Object.assign(element("i", className), { title });
  node.style[side] = `${100 * share}%`;
  return node;
}

function bars(id, counted) {
  fill(id, counted.map(([name, count]) => element("div", "bar",
    element("span", "", name), sized("", "width", count / counted[0][1], name), element("span", "", number(count)))));
}

function draw(state, withFeed) {
  for (const name of ["posts", "flagged", "dead"]) $(name).textContent = number(state.totals[name]);
  const rates = state.steps.map(([posts]) => posts / state.step_s);
  const peak = Math.max(...rates);
  // The last step is still filling.
  $("rate").textContent = number(rates.at(-2));
  $("peak").textContent = `up to ${number(peak)}`;
  fill("throughput", rates.map((rate) => sized("", "height", rate / (peak || 1), number(rate))));
  fill("share", state.steps.map(([posts, flagged]) =>
    sized("alarm", "height", flagged / (posts || 1), `${flagged} of ${posts}`)));
  bars("words", state.words);
  bars("causes", state.causes);
  const feed = JSON.stringify(state.feed);
  if (withFeed && feed !== shownFeed) fill("feed", state.feed.map(post), "No flagged post matches.");
  if (withFeed) shownFeed = feed;
  $("status").textContent = state.fault ?? (paused ? "Feed paused" : "Live");
}

async function call(path, options = {}) {
  const token = sessionStorage.getItem("token");
  const headers = { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) };
  const response = await fetch(path, { ...options, headers, signal: AbortSignal.timeout(60000) });
  $("login").hidden = response.status !== 401;
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

async function refresh(evenIfPaused) {
  const request = ++latestRequest;
  try {
    const state = await call(`api/state?${new URLSearchParams(new FormData($("filters")))}`);
    if (request === latestRequest) draw(state, evenIfPaused || !paused);
  } catch (error) {
    $("status").textContent = `No data: ${error.message}`;
  }
}

function onSubmit(form, action) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    action(new FormData(form));
  });
}

$("filters").addEventListener("input", () => refresh(true));
onSubmit($("filters"), () => refresh(true));
onSubmit($("login").querySelector("form"), (data) => {
  sessionStorage.setItem("token", data.get("token"));
  refresh(true);
});
onSubmit($("try"), async (data) => {
  try {
    const body = JSON.stringify({ text: data.get("text").toWellFormed() });
    fill("verdict", [post(await call("api/classify", { method: "POST", body }))]);
  } catch (error) {
    fill("verdict", [], error.message);
  }
});
$("pause").addEventListener("click", () => {
  paused = !paused;
  $("pause").textContent = paused ? "Resume" : "Pause";
  $("pause").ariaPressed = paused;
  refresh(false);
});

// The next request waits for this one, so a slow browser sees fewer states and none pile up.
for (;;) {
  await refresh(false);
  await new Promise((resolve) => setTimeout(resolve, 1000));
}
