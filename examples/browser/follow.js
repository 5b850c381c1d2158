'use strict';

const SHOWN_MESSAGES = 20;
const MAX_DELAY_MILLIS = 10000;

const fields = document.forms[0].elements;
for (const [name, value] of new URLSearchParams(location.search)) {
  if (name === 'brokers' || name === 'topic') fields[name].value = value;
}
const brokers = fields.brokers.value.split(',').map((address) => address.trim()).filter(Boolean);
const topic = fields.topic.value;
// With the same id on each connection, the session follows the page from broker to broker.
const clientId = `page-${crypto.getRandomValues(new Uint32Array(4)).join('-')}`;
let failures = 0;

function setStatus(text) {
  document.getElementById('status').textContent = text;
}

function show(text) {
  const list = document.getElementById('messages');
  list.prepend(Object.assign(document.createElement('li'), { textContent: text }));
  list.children[SHOWN_MESSAGES]?.remove();
}

function retry(problem) {
  setStatus(`${problem}. Trying again.`);
  // A random delay, so that the pages of a broker that died do not all come back together.
  setTimeout(follow, Math.random() * Math.min(MAX_DELAY_MILLIS, 250 * 2 ** failures++));
}

function connect(place) {
  // MQTT.js would reconnect to the same broker. Asking again finds one that is alive.
  const client = mqtt.connect(place.websocket, {
    protocolVersion: 5,
    clientId,
    clean: false,
    properties: { sessionExpiryInterval: 60 },
    reconnectPeriod: 0,
  });
  let problem = `Lost broker ${place.broker}`;
  client.on('connect', () => client.subscribe(topic, { qos: 1, rh: 1 }, (error) => {
    failures = 0;
    setStatus(error ? `Cannot subscribe: ${error.message}` : `Following ${topic} on broker ${place.broker}`);
  }));
  client.on('message', (_, payload) => show(payload.toString()));
  client.on('error', (error) => { problem = error.message; });
  client.once('close', () => {
    client.end(true);
    retry(problem);
  });
}

async function follow() {
  const asked = brokers[failures % brokers.length];
  try {
    const url = `${location.protocol}//${asked}/placement?topic=${encodeURIComponent(topic)}`;
    const response = await fetch(url, { signal: AbortSignal.timeout(10000) });
    const answer = await response.json();
    if (response.ok) connect(answer);
    else if (response.status === 400) setStatus(answer.error);
    else retry(answer.error);
  } catch (error) {
    retry(`Cannot ask ${asked}: ${error.message}`);
  }
}

follow();
