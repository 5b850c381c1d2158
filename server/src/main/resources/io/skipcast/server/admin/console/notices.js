// Says what is wrong with the cluster, and when the figures cannot be trusted.

import { UNREACHABLE } from './api.js';
import { html } from './dom.js';
import { brokersInWords, legible, moment, plural } from './format.js';
import { button } from './widgets.js';

const DISMISSED = 'skipcast.dismissed';
const MAX_DISMISSED = 200;

const notice = (tone, headline, rest, control) =>
  html('div', { class: `notice ${tone}` }, html('p', {}, html('strong', {}, headline), ' ', rest), control);

const dismissed = () => JSON.parse(localStorage.getItem(DISMISSED) ?? '[]');

/** For this browser only. */
export const dismiss = id =>
  localStorage.setItem(DISMISSED, JSON.stringify([...dismissed(), id].slice(-MAX_DISMISSED)));

/** A notice that stays until it is dismissed. */
const lasting = (id, headline, rest) =>
  !dismissed().includes(id) && notice('bad', headline, rest, button('Dismiss', 'dismiss', id));

/** A new cluster at the same address uses the same view numbers. The hour is enough, as brokers differ on the second. */
const occasion = ({ view, at }) => `${view} ${at?.slice(0, 'YYYY-MM-DDThh'.length)}`;

const idOf = loss => `lost ${loss.broker} ${occasion(loss)}`;

/** A draining broker still serves those that it has. */
export const serves = cluster => ['ready', 'draining'].includes(cluster?.state);

/** The events of the brokers that are still lost, less those that the operator has dismissed. */
export const lostBrokers = ({ cluster, reports }) =>
  (reports?.lost ?? []).filter(loss =>
    !cluster.brokers.some(member => member.name === loss.broker) && !dismissed().includes(idOf(loss)));

export function notices(state) {
  const { cluster, reports, outage } = state;
  return [
    outage ? unreachable(state) : cluster && [ownState(cluster), serves(cluster) && gaps(state)],
    cluster && lostBrokers(state).map(loss =>
      lasting(idOf(loss), `Broker ${loss.broker} was lost at ${moment(loss.at)}, and has not come back.`,
        `The cluster went on without it${loss.cause && `, since ${legible(loss.cause)}`}.`)),
    reports?.losses.map(({ view, at, sessionShards, retainedShards, holders }) =>
      lasting(`state ${occasion({ view, at })}`, `Stored state was lost at ${moment(at)}.`,
        `The cluster went on without ${plural(sessionShards, 'shard')} of sessions and ${retainedShards} of retained `
        + `messages, last held by ${brokersInWords(holders)}.`)),
  ];
}

function unreachable({ cluster, outage, heardAt }) {
  const who = cluster ? `Broker ${cluster.self}` : 'The broker';
  const what = outage.status === UNREACHABLE ? 'is unreachable, and may have stopped serving' : 'cannot be asked';
  return notice('bad', `${who} ${what}: ${legible(outage.error)}.`,
    ['This page keeps trying.', heardAt && ` Its figures are from ${moment(heardAt)}.`]);
}

function ownState({ self, state, waitingFor }) {
  const cause = legible(waitingFor, 600).replace(/\.$/, '');
  switch (state) {
    case 'joining':
      return notice('bad', `Broker ${self} is not serving.`, `It takes no clients while it waits for ${cause}.`);
    case 'paused':
      return notice('bad', `Broker ${self} has stopped serving.`,
        `It acknowledges no publish while it waits for ${cause}.`);
    case 'draining':
      return notice('warning', `Broker ${self} is draining.`,
        'It takes no new clients, and stops once it has handed over those that it has.');
    case 'stopped':
      return notice('bad', `Broker ${self} has stopped serving, and must be started again.`, `The cause: ${cause}.`);
    default:
      return null;
  }
}

function gaps({ overview, problem }) {
  return [
    problem && notice('warning', 'Some figures are missing.', `The cause: ${legible(problem.error)}.`),
    overview?.silent.length > 0 &&
      notice('warning', `There is no answer from ${brokersInWords(overview.silent)}.`,
        'The clients and traffic there are left out of these figures.'),
  ];
}

export function liveness({ cluster, outage, paused }) {
  const show = (words, tone) => html('span', { class: `badge ${tone}` }, words);
  if (outage) {
    return show('Offline', 'bad');
  } else if (paused) {
    return show('Paused', 'warning');
  }
  return cluster && (serves(cluster) ? show('Live', 'good') : show('Not serving', 'bad'));
}
