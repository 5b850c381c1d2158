// Holds the state, keeps it fresh, and draws it. Each panel is a function from the state to its content.

import { choice, linkTo } from './address.js';
import { brokers } from './brokers.js';
import { clients } from './clients.js';
import { update } from './dom.js';
import { drops } from './drops.js';
import { election } from './election.js';
import { Feed, UNAUTHORIZED, ask } from './feed.js';
import { plural } from './format.js';
import { record } from './history.js';
import { kafka } from './kafka.js';
import { liveness, notices } from './notices.js';
import { placement } from './placement.js';
import { rates } from './rates.js';
import { topic } from './topic.js';
import { topics } from './topics.js';

const PANELS = { rates, brokers, election, placement, topics, topic, drops, clients, kafka };
const SLOWEST_CLIENTS = 10;

const state = { history: [], paused: false, topicName: choice().topic, topicAnswer: null };
const element = id => document.getElementById(id);
const field = element('lookup').elements.topic;

const brokerFeed = new Feed(
  () => Promise.all([
    ask('cluster'), ask('overview'), ask('drops'), ask('clients/slowest', { limit: SLOWEST_CLIENTS }), ask('plugins'),
    ask('replays'),
  ]),
  showBroker);

const topicFeed = new Feed(
  () => ask('topic', { topic: state.topicName }),
  answer => {
    // Through an outage the last answer stays, like the other figures.
    if (answer.data || !state.outage || !state.topicAnswer) {
      state.topicAnswer = answer;
    }
    draw();
  });

function showBroker([cluster, ...others]) {
  state.outage = cluster.data ? null : cluster;
  if (cluster.data) {
    [state.overview, state.drops, state.slowest, state.plugins, state.replays] = others.map(answer => answer.data);
    state.cluster = cluster.data;
    state.problem = others.find(answer => !answer.data);
    state.heardAt = new Date();
    state.history = record(state.history, state, performance.now());
    if (state.topicName === null) {
      follow(defaultTopic());
    }
  } else if (cluster.status === UNAUTHORIZED) {
    // Every further request would make the browser ask for the token again.
    brokerFeed.stop();
    topicFeed.stop();
  }
  draw();
}

const defaultTopic = () => (state.overview?.largest[0] ?? state.overview?.busiest[0])?.topic ?? null;

function follow(name) {
  state.topicName = name;
  state.topicAnswer = null;
  topicFeed.stop();
  if (name !== null) {
    topicFeed.start({ repeat: !state.paused });
  }
}

/** A page that is paused or out of sight costs the brokers nothing. */
function startOrStop() {
  const feeds = state.topicName === null ? [brokerFeed] : [brokerFeed, topicFeed];
  feeds.forEach(feed => (state.paused || document.hidden ? feed.stop() : feed.start()));
}

function draw() {
  const { cluster } = state;
  update(element('notices'), notices(state));
  update(element('liveness'), liveness(state));
  update(element('pause'), state.paused ? 'Resume' : 'Pause');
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

element('lookup').addEventListener('submit', event => {
  event.preventDefault();
  location.hash = linkTo({ topic: field.value });
  element('topic').focus();
});
element('pause').addEventListener('click', () => {
  state.paused = !state.paused;
  startOrStop();
  draw();
});
document.addEventListener('keydown', event => {
  if (event.key === '/' && event.target !== field && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    field.focus();
    field.select();
  }
});
window.addEventListener('hashchange', () => {
  const name = choice().topic ?? defaultTopic();
  if (name !== state.topicName) {
    follow(name);
    element('topic').scrollIntoView({ block: 'nearest' });
  }
  draw();
});
window.addEventListener('resize', draw);
document.addEventListener('visibilitychange', startOrStop);
startOrStop();
