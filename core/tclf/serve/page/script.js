// Texts and labels reach the page only as text nodes, so markup in them is never parsed.
"use strict";

const TYPING_PAUSE_MS = 150;
const CLASSES_SHOWN = 5;
const FAINTEST_MARK = 0.1;

const byId = (id) => document.getElementById(id);
const percent = (share) => `${(100 * share).toFixed(1)}%`;
let latestRequest = 0;
let typingTimer;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

async function post(path, query) {
  const response = await fetch(path, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(query),
  }).catch(() => {
    throw new Error("The service does not answer.");
  });
  const body = await response.json();
  if (!response.ok) throw new Error(body.detail);
  return body;
}

async function classify(label) {
  const text = byId("text").value;
  const request = ++latestRequest;
  if (!text.trim()) return showInstead("");
  try {
    const [[answer], explanation] = await Promise.all([
      post("predict", { texts: [text], top_k: CLASSES_SHOWN }),
      post("explain", { text, label }),
    ]);
    if (request !== latestRequest) return;
    showLabel(answer, explanation);
    showWords(explanation);
    showClasses(answer.top, explanation.label);
    byId("error").textContent = "";
    byId("answer").hidden = false;
  } catch (error) {
    if (request === latestRequest) showInstead(error.message);
  }
}

function showInstead(message) {
  byId("answer").hidden = true;
  byId("error").textContent = message;
}

function showLabel(answer, explanation) {
  const labels = [answer.label ?? []].flat();
  const answered = labels.length > 0;
  let caveat = answered ? "" : "The model is not sure enough of any class.";
  if (!explanation.contributions.length) caveat = "The model knows no word of this text.";
  byId("label").textContent = answered ? labels.join(", ") : "No label";
  byId("probability").textContent = answered ? [answer.probability].flat().map(percent).join(", ") : "";
  byId("why").textContent = caveat;
}

function showWords({ text, words, label }) {
  const characters = Array.from(text); // Positions count code points, as Python does.
  const piece = (start, end) => characters.slice(start, end).join("");
  const strongest = words.reduce((most, word) => Math.max(most, Math.abs(word.contribution)), 0);
  const marked = document.createDocumentFragment();
  let done = 0;
  for (const { start, end, contribution } of words) {
    if (Math.abs(contribution) <= FAINTEST_MARK * strongest) continue;
    const look = { className: contribution > 0 ? "for" : "against", title: contribution.toFixed(3) };
    const mark = element("mark", look, piece(start, end));
    mark.style.setProperty("--strength", Math.abs(contribution) / strongest);
    marked.append(piece(done, start), mark);
    done = end;
  }
  marked.append(piece(done));
  byId("marked").replaceChildren(marked);
  byId("explained").textContent = label;
}

function showClasses(top, explained) {
  const hadFocus = byId("classes").contains(document.activeElement);
  const buttons = top.map(({ label, probability }) =>
    element(
      "button",
      { ariaPressed: label === explained, onclick: () => classify(label) },
      element("span", {}, String(label)),
      element("progress", { value: probability }),
      element("span", {}, percent(probability)),
    ),
  );
  byId("classes").replaceChildren(...buttons);
  if (hadFocus) buttons.find((button) => button.ariaPressed === "true")?.focus();
}

byId("text").addEventListener("input", () => {
  clearTimeout(typingTimer);
  typingTimer = setTimeout(() => classify(), TYPING_PAUSE_MS);
});

fetch("health")
  .then((response) => response.json())
  .then(({ model, classes }) => {
    byId("model").textContent = `${model} knows ${classes.length} classes.`;
  });
classify(); // A reload may have kept the text.
