// One session, on whichever broker it is, and what an operator can do to it.

import { choice, linkTo } from './address.js';
import { NOT_FOUND, UNREACHABLE, ask } from './api.js';
import { NOT_SERVING, presence } from './clients.js';
import { html } from './dom.js';
import { reasonInWords } from './drops.js';
import { bytes, count, legible, moment, plural } from './format.js';
import { serves } from './notices.js';
import { NONE, brokerChip, button, column, empty, facts, heading, name, table, wholeName } from './widgets.js';

const MAX_FILTERS = 200;

const CHANGES = {
  disconnect: {
    title: 'Disconnect', method: 'POST', route: 'session/disconnect', applies: session => session.connected,
    question: 'Disconnect this client? Its will is published, and it may connect again.',
    done: 'The client was disconnected.',
  },
  delete: {
    title: 'Delete session', method: 'DELETE', route: 'session', applies: session => session.persistent,
    question: 'Delete this session? Its subscriptions and the messages that wait for it are lost for good.',
    done: 'The session was deleted.',
  },
};

/** Makes one of the changes, and gives the outcome as a sentence. */
export async function changeSession(change, id) {
  const { route, method, done } = CHANGES[change];
  const { data, status, error } = await ask(route, { id }, { method });
  if (data) {
    return done;
  }
  const uncertain = status === UNREACHABLE || status >= 500;
  return `${uncertain ? 'It is not known whether that took effect' : 'Nothing was changed'}: ${legible(error)}.`;
}

export function client({ cluster, clientAnswer, proposedChange, changeOutcome }) {
  const id = choice().client;
  if (id === null) {
    return [];
  }
  const session = serves(cluster) && clientAnswer?.data;
  const offers = Object.entries(CHANGES).filter(([, { applies }]) => session && applies(session));
  return [
    heading(['Client ', wholeName(id)],
      offers.map(([change, { title }]) => button(title, 'propose', change)),
      html('a', { class: 'close', href: linkTo({ client: null }) }, 'Close')),
    html('div', { role: 'status' },
      proposedChange && html('div', { class: 'confirm' },
        html('p', {}, CHANGES[proposedChange].question),
        button(CHANGES[proposedChange].title, 'confirm', proposedChange),
        button('Cancel', 'cancel')),
      changeOutcome && html('p', { class: 'outcome' }, changeOutcome)),
    session ? details(session, cluster) : empty(whyEmpty(cluster, clientAnswer)),
  ];
}

function whyEmpty(cluster, answer) {
  if (!serves(cluster)) {
    return NOT_SERVING;
  } else if (answer?.status === NOT_FOUND) {
    return 'No broker has a session with this id.';
  }
  return answer ? `Cannot show it: ${legible(answer.error)}.` : 'Looking it up…';
}

function details(session, cluster) {
  const { connected, offlineSince } = session;
  const drops = Object.entries(session.dropped).map(([reason, total]) =>
    [`Dropped: ${reasonInWords(reason)}`, html('span', { class: 'alarm' }, count(total))]);
  const filters = session.filters.slice(0, MAX_FILTERS);
  const columns = [
    { title: 'Filter', kind: 'names', cell: row => name(row.filter) },
    { title: 'Options', kind: 'wrapping', cell: row => (row.options ? name(row.options) : NONE) },
    { title: 'QoS', kind: 'number', cell: row => row.qos },
  ];
  const shown = filters.length < session.subscriptions ? `, of which these are the first ${count(filters.length)}` : '';
  return html('div', { class: 'columns' },
    column('session', 'Session', expiry(session), facts([
      ['Broker', brokerChip(session.broker, cluster)],
      ['State', presence(session)],
      ['User', session.user ? name(session.user) : 'anonymous'],
      connected ? ['Address', session.address] : ['Since', offlineSince ? moment(offlineSince) : NONE],
    ])),
    column('queue', 'Queue', connected ? 'Drops count from when it connected.' : 'This waits for its return.',
      facts([['Waiting', plural(session.queuedMessages, 'message')], ['Size', bytes(session.queuedBytes)], ...drops])),
    column('filters', 'Subscriptions', `It has ${plural(session.subscriptions, 'subscription')}${shown}.`,
      filters.length > 0 && table('Subscriptions', columns, filters, row => row.filter)));
}

function expiry({ persistent, expirySeconds, expiresAt }) {
  if (!persistent) {
    return 'It ends with its connection.';
  } else if (expirySeconds === null) {
    return 'It never expires.';
  }
  return expiresAt ? `It expires at ${moment(expiresAt)}.` : `It outlives its connection by ${count(expirySeconds)} s.`;
}
