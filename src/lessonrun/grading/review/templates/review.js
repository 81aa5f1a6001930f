const MOST_LISTED = 300;
/** So few moves are shown unfolded. */
const FEW_MOVES = 8;
const MOST_NAMED = 12;

const token = new URLSearchParams(location.search).get("token");
const $ = (id) => document.getElementById(id);
const number = (value) => (value == null ? "–" : String(Number(value.toFixed(2))));

let questions = [];
let questionId = decodeURIComponent(location.hash.slice(1));
let queue = { groups: [] };
let group;
/** The criteria that the marker has flipped, for the answer on show. */
let flipped = {};
/** Actions run one after another, so that a quick second key press lands on the next answer. */
let actions = Promise.resolve();
let learning = null;
/** What the marks have moved or would move: `{ state, marks, moves }`. */
let teaching = null;

/** Make an element. Children that are strings become text, never markup. */
function h(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  return children.length ? fill(element, children) : element;
}

function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

/** The server renders the author's Markdown with raw HTML off, and escapes all other text. */
const rendered = (tag, innerHTML) => h(tag, { innerHTML });

async function api(path, body) {
  const request = { headers: { Authorization: `Bearer ${token}` } };
  if (body) Object.assign(request, { method: "POST", body: JSON.stringify(body) });
  const response = await fetch(`api/${path}`, request).catch(() => {
    throw new Error("lessonrun review has stopped, so nothing more is saved. Start it again.");
  });
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.error);
  return reply;
}

const complain = (error) => fill($("trouble"), error.message);
const act = (action) => (actions = actions.then(action).catch(complain));
const holds = (one, learner) => one.learners.some(({ key }) => key === learner);

async function load() {
  const overview = await api("overview");
  questions = overview.questions;
  if (!questions.some((one) => one.id === questionId)) {
    questionId = (questions.find((one) => one.waiting) ?? questions[0]).id;
  }
  history.replaceState(null, "", `#${encodeURIComponent(questionId)}`);
  queue = await api(`queue?question=${encodeURIComponent(questionId)}`);
  document.title = `Review: ${overview.title}`;
  fill($("title"), overview.title);
}

async function openQuestion(id) {
  questionId = id;
  await load();
  show(queue.groups[0]);
}

function stepQuestion(by) {
  const at = questions.findIndex((one) => one.id === questionId);
  return openQuestion(questions.at((at + by) % questions.length).id);
}

const step = (by) => show(queue.groups.at((queue.groups.indexOf(group) + by) % queue.groups.length));

function show(next) {
  group = next;
  flipped = { ...group?.override?.met };
  $("points").value = group?.points ?? "";
  $("comment").value = group?.override?.comment ?? "";
  $("why").value = "";
  $("teaches").checked = !group?.override || group.override.teaches || group.override.pending;
  $("notebook").open = false;
  fill($("trouble"));
  document.activeElement.blur();
  draw();
}

async function save(points) {
  if (!group) return;
  if (points === undefined) {
    const typed = $("points").value.trim().replace(",", ".");
    if (!typed || !Number.isFinite(Number(typed))) throw new Error(`Give from 0 to ${queue.maxPoints} points.`);
    points = Number(typed);
  }
  const isAsShown = points === pointsByCriteria() || (points === group.automatic && !Object.keys(flipped).length);
  const after = queue.groups[queue.groups.indexOf(group) + 1];
  const [marked, wasWaiting] = [group.learners[0].key, group.waiting];
  await api("mark", {
    question: questionId,
    learners: group.learners.map(({ key }) => key),
    answerKey: group.answerKey,
    points,
    met: isAsShown ? Object.fromEntries(group.criteria.map((one) => [one.id, isMet(one)])) : flipped,
    teaches: $("teaches").checked,
    askFirst: true,
    comment: $("comment").value,
    why: $("why").value,
  });
  await load();
  learn();
  const next = questions.find((one) => one.waiting);
  if (wasWaiting && next && !queue.groups[0].waiting) return openQuestion(next.id);
  const stay = points === null || !after;
  const wanted = queue.groups.find((one) => holds(one, stay ? marked : after.learners[0].key));
  show(wasWaiting && queue.groups[0].waiting && !wanted?.waiting ? queue.groups[0] : wanted);
}

/** Rescoring a large class takes a while, so it goes on behind the marker's back. */
async function learn() {
  if (learning) return void (learning.again = true);
  learning = {};
  await lookAhead().catch(complain);
  const { again } = learning;
  learning = null;
  act(refresh);
  if (again) learn();
}

/** Find out what the new marks would move. If that is nothing, there is nothing to ask. */
async function lookAhead() {
  const undone = await api("relearn", {});
  const { marks, moves } = await api("teaching");
  if (moves.length) teaching = { state: "asking", marks, moves };
  else if (marks.length || teaching?.state === "asking") teaching = null;
  if (marks.length && !moves.length) await api("teaching", { marks, teaches: true });
  if (undone.moves.length) teaching = { ...teaching, undone: undone.moves };
}

async function consent(teaches) {
  if (!teaching?.marks) return;
  const wasAsking = teaching.state === "asking";
  if (teaches && !wasAsking) return;
  const { marks, moves } = await api("teaching", { marks: teaching.marks, teaches });
  teaching = teaches ? { state: "accepted", marks, moves } : moves.length ? { undone: moves } : null;
  const shown = group?.learners[0].key;
  await load();
  const same = queue.groups.find((one) => holds(one, shown));
  if (same?.key !== group?.key) return show(queue.groups[0]);
  group = same;
  draw();
}

/** The answer on show stays exactly as it is: the marker may be about to accept it. */
async function refresh() {
  await load();
  const at = queue.groups.findIndex((one) => group && holds(one, group.learners[0].key));
  if (at >= 0) queue.groups[at] = group;
  draw();
}

const named = ({ id, title }) => (queue.weights[id] < 0 ? `Avoids: ${title}` : title);
const isMet = (criterion) => flipped[criterion.id] ?? criterion.met;

/** As the scorer adds them up. A negative weight is a pitfall's, which costs if it is not avoided. */
function pointsByCriteria() {
  const weighed = group.criteria.map((one) => [queue.weights[one.id] ?? 0, isMet(one)]);
  const whole = weighed.reduce((sum, [weight]) => sum + Math.max(weight, 0), 0);
  const earned = weighed.reduce((sum, [weight, met]) => sum + (met === weight > 0 ? weight : 0), 0);
  return whole ? Number(((queue.maxPoints * Math.max(earned, 0)) / whole).toFixed(4)) : undefined;
}

function flip(criterion) {
  if (!criterion) return;
  flipped[criterion.id] = !isMet(criterion);
  $("points").value = pointsByCriteria() ?? $("points").value;
  draw();
}

function reuse(comment) {
  if (comment) $("comment").value = [$("comment").value.trim(), comment].filter(Boolean).join(" ");
}

const stateOf = (one) => (one.waiting ? "to review" : one.override ? "marked" : one.status);
const button = (properties, action, ...children) => h("button", { type: "button", onclick: () => act(action), ...properties }, children);

function draw() {
  const tab = (one) => [one.title, one.waiting && h("span", { className: "waiting", title: "To review" }, String(one.waiting))];
  fill($("questions"), questions.map((one) => button({ ariaCurrent: one.id === questionId }, () => openQuestion(one.id), tab(one))));
  const { title, waiting } = questions.find((one) => one.id === questionId);
  const prompt = rendered("div", group?.ownPromptHtml || queue.promptHtml);
  fill($("prompt"), h("h2", {}, title), prompt, queue.guide && h("div", { className: "comment muted" }, "Guide: ", rendered("span", queue.guideHtml)));
  const at = queue.groups.indexOf(group);
  fill($("progress"), `Answer ${at + 1} of ${queue.groups.length} · ${waiting || "none"} left to review`);
  const first = Math.max(0, at - MOST_LISTED / 2);
  fill($("groups"), queue.groups.slice(first, first + MOST_LISTED).map(listed));
  drawTeaching();
  $("mark").hidden = !group;
  if (!group) return void fill($("answer"), "Everyone is excused from this question.");
  fill($("answer"), card());
  fill($("out-of"), `of ${number(queue.maxPoints)}`);
  fill($("comments"), queue.comments.map((text, n) => button({ title: text }, () => reuse(text), `${n + 1}. ${text}`)));
  $("withdraw").hidden = !group.override;
  $("teaching").hidden = !group.criteria.length;
  $("notebook").hidden = group.learners.length > 1 || $("hide-names").checked;
}

const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

function drawTeaching() {
  const { state, marks, moves, undone } = teaching ?? {};
  const asking = state === "asking" && [
    listOfMoves(`If the scorer learns from your ${counted(marks.length, "new mark")}`, moves),
    h("div", { className: "controls" }, button({ id: "accept" }, () => consent(true), "Accept these changes"), button({ id: "decline" }, () => consent(false), "Keep only my marks")),
  ];
  const accepted = state === "accepted" && [listOfMoves("The scorer has learned", moves), button({ id: "undo" }, () => consent(false), "Undo")];
  const wasOpen = $("moves").querySelector("details")?.open;
  fill($("moves"), undone && listOfMoves("The scorer has unlearned a mark", undone), asking, accepted).hidden = !teaching;
  const isFew = state === "asking" && moves.length <= FEW_MOVES;
  if ((wasOpen || isFew) && teaching) $("moves").querySelector("details").open = true;
}

function listOfMoves(lead, moves) {
  const tally = (test, words) => moves.some(test) && `${counted(moves.filter(test).length, "grade")} ${words}`;
  const effects = [
    tally(({ points: [from, to] }) => to > from, "up"),
    tally(({ points: [from, to] }) => to < from, "down"),
    tally(({ waiting: [from, to] }) => from && !to, "off the review list"),
    tally(({ waiting: [from, to] }) => !from && to, "onto the review list"),
  ];
  const row = ({ learner, question, text, points, waiting }) =>
    h("tr", {}, [
      h("td", { className: "figure" }, `${number(points[0])} → ${number(points[1])}`),
      h("td", { className: waiting[1] ? "doubtful" : "muted" }, waiting[1] ? "to review" : "settled"),
      h("td", { className: "muted" }, question, !$("hide-names").checked && `, ${learner}`),
      h("td", {}, text),
    ]);
  const summary = h("summary", {}, `${lead}: ${effects.filter(Boolean).join(", ") || "no grade moves"}.`);
  return h("details", {}, summary, h("table", {}, moves.slice(0, MOST_LISTED).map(row)));
}

function listed(one) {
  const cells = [
    h("span", { className: `state ${one.waiting ? "doubtful" : "muted"}` }, stateOf(one)),
    h("span", { className: "figure" }, number(one.points)),
    h("span", { className: "figure muted" }, `× ${one.learners.length}`),
    h("span", { className: "gist" }, one.text.map(([text]) => text).join("").slice(0, 200)),
  ];
  return h("li", {}, button({ ariaCurrent: one === group }, () => show(one), cells));
}

function card() {
  const { learners, override } = group;
  const names = learners.slice(0, MOST_NAMED).map(({ name }) => name).join(", ") + (learners.length > MOST_NAMED ? ", …" : "");
  const who = `${learners.length} learner${learners.length > 1 ? "s" : ""}${$("hide-names").checked ? "" : `: ${names}`}`;
  const verdict = group.automatic == null ? group.status : `${group.status}, ${number(group.automatic)} by the scorer`;
  const text = group.text.map(([, isEvidence], at) => rendered(isEvidence ? "mark" : "span", group.textHtml[at]));
  const criterion = (one) => {
    const isDoubtful = one.verdict === "doubtful" && !(one.id in flipped);
    const className = isDoubtful ? "doubtful" : isMet(one) ? "met" : "not-met";
    return button({ className, ariaPressed: isMet(one) }, () => flip(one), `${isMet(one) ? "✓" : "✗"}${isDoubtful ? "?" : ""} ${named(one)}`);
  };
  return [
    h("div", { className: "spread" }, h("b", { id: "who" }, who), h("span", { className: group.waiting ? "doubtful" : group.status }, group.waiting && (group.teachingRank == null ? "To review · " : "To review, and teaches most · "), verdict)),
    h("div", { className: `answer ${queue.isCode ? "code" : ""}` }, text.length ? [text, group.mathsHtml && rendered("div", group.mathsHtml)] : h("i", { className: "muted" }, "No answer")),
    h("div", { className: "controls" }, group.criteria.map(criterion)),
    h("ul", { className: "remarks muted", id: "rubric" }, group.criteria.map((one) => queue.points[one.id] && h("li", {}, `${named(one)} — ${queue.points[one.id]}`))),
    h("ul", { className: `remarks muted ${queue.isCode ? "code" : ""}` }, (group.remarksHtml ?? []).map((remark) => rendered("li", remark))),
    override && h("p", { className: "comment", id: "override" }, `${number(override.points)} from ${override.who}, ${new Date(override.at).toLocaleString()}: ${override.why}`),
    group.outdated && h("p", { className: "doubtful" }, group.outdated),
  ];
}

async function showNotebook() {
  if (!$("notebook").open) return;
  const { cells } = await api(`notebook?learner=${encodeURIComponent(group.learners[0].key)}`);
  const shown = cells.map(({ kind, source }) => source && h("div", { className: kind === "code" ? "answer code" : "comment" }, source));
  fill($("notebook").lastChild, cells.length ? shown : "No notebook was submitted.");
}

const KEYS = {
  a: () => save(),
  Enter: () => save(),
  f: () => save(queue.maxPoints),
  z: () => save(0),
  u: () => group?.override && save(null),
  y: () => consent(true),
  x: () => consent(false),
  j: () => step(1),
  k: () => step(-1),
  "]": () => stepQuestion(1),
  "[": () => stepQuestion(-1),
  n: () => $("hide-names").click(),
};

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.isComposing) return;
  const digit = Number(/^Digit([1-9])$/.exec(event.code)?.[1]);
  const isTyping = event.target.matches("textarea, input:not([type=checkbox])");
  const take = (action) => {
    event.preventDefault();
    act(action);
  };
  if (digit && event.altKey) take(() => reuse(queue.comments[digit - 1]));
  else if (event.key === "Escape") event.target.blur();
  else if (isTyping) event.key === "Enter" && !event.shiftKey && take(() => save());
  else if (/^[0-9]$/.test(event.key)) $("points").select();
  else if (digit && event.shiftKey) take(() => flip(group?.criteria[digit - 1]));
  else if (event.key === "c") {
    event.preventDefault();
    $("comment").focus();
  } else if (event.key === "Enter" && event.target.matches("button, summary")) return;
  else if (Object.hasOwn(KEYS, event.key) && !event.repeat) take(KEYS[event.key]);
});

$("mark").onsubmit = (event) => {
  event.preventDefault();
  act(() => save());
};
for (const [id, key] of Object.entries({ full: "f", zero: "z", withdraw: "u", next: "j", previous: "k" })) {
  $(id).onclick = () => act(KEYS[key]);
}
$("mark").oninput = () => fill($("trouble"));
$("hide-names").onchange = draw;
$("notebook").ontoggle = () => act(showNotebook);
act(() => openQuestion(questionId)).then(learn);
