// Holds the state, keeps it fresh, and draws it. Each panel is a function from the state to its content.

import { choice, linkTo } from './address.js';
import { UNAUTHORIZED, ask, savedToken } from './api.js';
import { brokers } from './brokers.js';
import { changeSession, client } from './client.js';
import { clients, clientsQuery } from './clients.js';
import { update } from './dom.js';
import { drops } from './drops.js';
import { election } from './election.js';
import { events } from './events.js';
import { Feed } from './feed.js';
import { plural, sum } from './format.js';
import { record } from './history.js';
import { kafka } from './kafka.js';
import { dismiss, liveness, notices, serves } from './notices.js';
import { placement } from './placement.js';
import { rates } from './rates.js';
import { askForToken, onSignedIn, signOut } from './signin.js';
import { topic } from './topic.js';
import { topics } from './topics.js';

const PANELS = { rates, brokers, events, clients, drops, client, placement, topics, topic, election, kafka };
const FIGURES = ['overview', 'brokers', 'plugins', 'replays'];

/** To list clients, each broker goes through all its sessions. The page has the cluster visit no more than this. */
const SESSIONS_PER_MILLISECOND = 50;
const TYPING_MILLIS = 250;

const state = { history: [], paused: false, topicName: choice().topic, clientPrefix: '' };
const element = id => document.getElementById(id);
const field = element('lookup').elements.topic;
let chosen = choice();
let typing;

/** A broker that does not serve would only keep these requests waiting. */
const askIfServing = (route, parameters) => (serves(state.cluster) ? ask(route, parameters) : null);

/** Through an outage the last answer stays, like the other figures. */
const keepAs = key => answer => {
  if (answer.data || !state.outage || !state[key]) {
    state[key] = answer;
  }
  draw();
};

// The status has a feed of its own, since it comes at once even while the others wait for a broker in trouble.
const statusFeed = new Feed(() => ask('cluster'), showStatus);
const feeds = {
  figures: new Feed(() => Promise.all(FIGURES.map(route => ask(route))), showFigures),
  topic: new Feed(() => state.topicName && ask('topic', { topic: state.topicName }), keepAs('topicAnswer')),
  client: new Feed(() => chosen.client && askIfServing('session', { id: chosen.client }), keepAs('clientAnswer')),
  clients: new Feed(() => askIfServing('sessions', clientsQuery(state.clientPrefix)), keepAs('clientsAnswer'),
    () => sum(state.overview?.brokers.map(load => load.sessions) ?? []) / SESSIONS_PER_MILLISECOND),
};

const refresh = feed => feed.start({ repeat: !state.paused });

function showStatus(answer) {
  if (answer.status === UNAUTHORIZED) {
    stop();
    state.cluster = null;
    askForToken();
    return;
  }
  const before = state.cluster;
  state.outage = answer.data ? null : answer;
  if (answer.data) {
    state.cluster = answer.data;
    state.heardAt = new Date();
    if (before?.view !== state.cluster.view || before.state !== state.cluster.state) {
      Object.values(feeds).forEach(refresh);
    }
  }
  document.body.dataset.shows = 'console';
  draw();
}

function showFigures(answers) {
  if (answers.some(answer => answer.data)) {
    [state.overview, state.reports, state.plugins, state.replays] = answers.map(answer => answer.data);
    state.problem = answers.find(answer => !answer.data);
    state.history = record(state.history, state.overview, performance.now());
    if (state.topicName === null) {
      followTopic(defaultTopic());
    }
    draw();
  }
}

const defaultTopic = () => (state.overview?.largest[0] ?? state.overview?.busiest[0])?.topic ?? null;

function followTopic(name) {
  Object.assign(state, { topicName: name, topicAnswer: null });
  refresh(feeds.topic);
}

function listClients(prefix) {
  Object.assign(state, { clientPrefix: prefix, clientsAnswer: null });
  refresh(feeds.clients);
}

function stop() {
  [statusFeed, ...Object.values(feeds)].forEach(feed => feed.stop());
}

/** A page that is paused or out of sight costs the brokers nothing. The first status starts the other feeds. */
function startOrStop() {
  if (state.paused || document.hidden) {
    stop();
  } else {
    [statusFeed, ...(state.cluster ? Object.values(feeds) : [])].forEach(refresh);
  }
}

function draw() {
  const { cluster } = state;
  update(element('notices'), notices(state));
  update(element('liveness'), liveness(state));
  update(element('pause'), state.paused ? 'Resume' : 'Pause');
  element('sign-out').hidden = !savedToken();
  document.body.classList.toggle('stale', Boolean(state.outage));
  if (cluster) {
    document.title = `${cluster.self} · Skipcast`;
    update(element('identity'), `broker ${cluster.self} · view ${cluster.view} · `,
      `${plural(cluster.overlay.keys, 'key')} and ${plural(cluster.overlay.links, 'link')} in the Skip Graph`);
    for (const [id, panel] of Object.entries(PANELS)) {
      update(element(id), panel(state, contentWidth(element(id))));
    }
  }
}

const contentWidth = panel => panel.clientWidth - 2 * parseFloat(getComputedStyle(panel).paddingLeft);

/** What a button does, by its data-action. Each is given the button's value. */
const ACTIONS = {
  dismiss,
  signOut,
  pause() {
    state.paused = !state.paused;
    startOrStop();
  },
  propose(change) {
    Object.assign(state, { proposedChange: change, changeOutcome: null });
    draw();
    document.querySelector('[data-action=cancel]').focus();
  },
  cancel() {
    state.proposedChange = null;
    element('client').focus();
  },
  async confirm(change) {
    const id = chosen.client;
    Object.assign(state, { proposedChange: null, changeOutcome: 'Asking the brokers…' });
    element('client').focus();
    const outcome = await changeSession(change, id);
    if (id === chosen.client) {
      state.changeOutcome = outcome;
    }
    [feeds.client, feeds.clients].forEach(refresh);
    draw();
  },
};

function addressChanged() {
  const before = chosen;
  chosen = choice();
  const newTopic = chosen.topic !== before.topic;
  const newClient = chosen.client !== before.client;
  if (newTopic) {
    followTopic(chosen.topic ?? defaultTopic());
  }
  if (newClient) {
    Object.assign(state, { clientAnswer: null, proposedChange: null, changeOutcome: null });
    refresh(feeds.client);
  }
  if (chosen.clients !== before.clients) {
    listClients(state.clientPrefix);
  }
  draw();
  if (newClient) {
    element(chosen.client === null ? 'clients' : 'client').focus();
  } else if (newTopic) {
    element('topic').focus();
  }
}

document.addEventListener('click', ({ target }) => {
  if (target.dataset.action) {
    ACTIONS[target.dataset.action](target.value);
    draw();
  } else if (target.matches('#clients .tabs a') && state.clientPrefix) {
    element('find').value = '';
    listClients('');
  }
});
element('clients').addEventListener('input', ({ target }) => {
  clearTimeout(typing);
  typing = setTimeout(() => listClients(target.value), TYPING_MILLIS);
});
element('lookup').addEventListener('submit', event => {
  event.preventDefault();
  location.hash = linkTo({ topic: field.value });
  element('topic').focus();
});
document.addEventListener('keydown', event => {
  if (event.key === '/' && !event.target.matches('input') && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    field.focus();
    field.select();
  }
});
window.addEventListener('hashchange', addressChanged);
window.addEventListener('resize', draw);
document.addEventListener('visibilitychange', startOrStop);
onSignedIn(startOrStop);
startOrStop();
