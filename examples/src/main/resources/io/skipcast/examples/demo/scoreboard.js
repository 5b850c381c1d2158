// The feed numbers each match's updates, so this page can count for itself what it has missed.
const TAPE_MARKS = 200;

const counts = { received: 0, recovered: 0, missed: 0, repeated: 0 };
const matches = new Map();
const element = (id) => document.getElementById(id);

let source;
// The id of the last event, which is a cursor into Kafka. Until there is one, the page asks for all since a fixed time.
let cursor = '';
let sinceMillis = Date.now() - 30_000;
// The latest time without a connection, by the clock that the feed shares with this page.
let outage;

function connect() {
  const from = cursor || `${Math.max(1, Math.ceil((Date.now() - sinceMillis) / 1000))}s`;
  source = new EventSource(`${document.body.dataset.events}?${new URLSearchParams({ topic: 'scores/#', from })}`);
  source.onopen = () => {
    if (outage) outage.end ??= Date.now();
    setState('live', 'Live');
  };
  source.onmessage = (event) => {
    cursor = event.lastEventId || cursor;
    const { topic, payload } = JSON.parse(event.data);
    receive(topic.split('/')[1], JSON.parse(payload));
  };
  source.addEventListener('gap', (event) => {
    cursor = '';
    sinceMillis = Date.now();
    outage = undefined;
    element('story').textContent = `Some updates are gone for good: ${JSON.parse(event.data).reason}.`;
  });
  // Unless it was refused, the browser reconnects by itself, and sends the last id.
  source.onerror = () => {
    beginOutage();
    if (source.readyState === EventSource.CLOSED) setState('failed', 'Refused');
    else setState('connecting', 'Reconnecting');
  };
}

function toggle() {
  const leaving = document.body.dataset.state !== 'offline';
  element('toggle').textContent = leaving ? 'Go back online' : 'Go offline';
  if (leaving) {
    source.close();
    beginOutage();
    setState('offline', 'Offline');
  } else {
    setState('connecting', 'Connecting');
    connect();
  }
}

function beginOutage() {
  if (!outage || outage.end) outage = { start: Date.now(), recovered: 0 };
  element('story').textContent = 'The matches go on. No broker keeps anything for this page: all that it has is a cursor.';
}

function setState(state, label) {
  document.body.dataset.state = state;
  element('state').textContent = label;
}

function receive(key, update) {
  if (matches.size === 0) element('story').textContent = 'Go offline for a while, and then come back.';
  const match = matches.get(key) ?? addMatch(key, update);
  counts.received++;
  if (update.update <= match.last) {
    counts.repeated++;
  } else {
    const missed = update.update - match.last - 1;
    counts.missed += missed;
    for (let n = 0; n < Math.min(missed, TAPE_MARKS); n++) mark(match, 'missed');
    const recovered = outage?.end !== undefined && update.sentMillis < outage.end;
    mark(match, recovered ? 'recovered' : 'live');
    if (recovered) tellOfRecovery();
    match.last = update.update;
    showScore(match, update.score.replace('-', ' – '));
  }
  showCounts();
}

function tellOfRecovery() {
  counts.recovered++;
  outage.recovered++;
  const seconds = ((outage.end - outage.start) / 1000).toFixed(1);
  const verdict = counts.missed === 0 ? 'Nothing was missed.' : `${counts.missed} were missed.`;
  element('story').textContent = `Back after ${seconds} s, with ${outage.recovered} updates from Kafka. ${verdict}`;
}

function addMatch(key, update) {
  const card = element('match').content.firstElementChild.cloneNode(true);
  card.dataset.key = key;
  card.querySelector('h2').textContent = key;
  card.querySelector('.home').textContent = update.home;
  card.querySelector('.away').textContent = update.away;
  const later = [...element('matches').children].find((other) => other.dataset.key > key);
  element('matches').insertBefore(card, later ?? null);
  const match = { last: update.update - 1, score: card.querySelector('.score'), tape: card.querySelector('.tape') };
  matches.set(key, match);
  return match;
}

function mark({ tape }, kind) {
  tape.append(Object.assign(document.createElement('i'), { className: kind }));
  if (tape.childElementCount > TAPE_MARKS) tape.firstElementChild.remove();
}

function showScore({ score }, text) {
  if (score.textContent === text) return;
  if (score.textContent) score.animate([{ color: 'var(--live)' }, {}], 1500);
  score.textContent = text;
}

function showCounts() {
  for (const [name, count] of Object.entries(counts)) {
    element(name).textContent = count.toLocaleString('en');
    element(name).classList.toggle('bad', count > 0 && (name === 'missed' || name === 'repeated'));
  }
}

element('toggle').addEventListener('click', toggle);
connect();
