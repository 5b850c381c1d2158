// The sessions of the whole cluster, with the longest queue first.

import { choice, linkTo } from './address.js';
import { html } from './dom.js';
import { bytes, count, legible, sum } from './format.js';
import { serves } from './notices.js';
import { NONE, badge, brokerChip, empty, heading, nameLink, table, tabs } from './widgets.js';

const ROWS = 50;

const LISTS = {
  waiting: { title: 'Waiting', query: { minQueuedBytes: 1 }, whenEmpty: 'Nothing waits for any client.' },
  dropping: { title: 'Dropping', query: { minDropped: 1 }, whenEmpty: 'No open connection has dropped a message.' },
  offline: { title: 'Offline', query: { state: 'offline' }, whenEmpty: 'No session is offline.' },
  all: { title: 'All', query: {}, whenEmpty: 'There is no client.' },
};

export const NOT_SERVING = 'Clients cannot be looked up while this broker is not serving.';

/** A search goes through every session, whichever list is chosen. */
export const clientsQuery = prefix =>
  ({ kind: 'all', limit: ROWS, ...(prefix ? { prefix } : LISTS[choice().clients].query) });

export const presence = session => (session.connected ? badge('connected', 'good') : badge('offline', 'warning'));

export function clients(state) {
  const { clientsAnswer, clientPrefix, cluster } = state;
  const page = serves(cluster) && clientsAnswer?.data;
  return [
    heading('Clients',
      html('span', {}, page?.matched > 0 && `${count(page.sessions.length)} of ${count(page.matched)}`),
      html('input', {
        id: 'find', type: 'search', 'aria-label': 'Start of a client id', placeholder: 'Find by client id',
        autocomplete: 'off', autocapitalize: 'off', spellcheck: 'false',
      }),
      tabs('Which clients', 'clients', LISTS, clientPrefix ? null : choice().clients)),
    page?.sessions?.length > 0 ? list(page.sessions, cluster) : empty(whyEmpty(state)),
  ];
}

function list(sessions, cluster) {
  const dropped = session => sum(Object.values(session.dropped));
  const columns = [
    { title: 'Client', kind: 'names', cell: ({ clientId }) => nameLink(clientId, linkTo({ client: clientId })) },
    { title: 'Broker', cell: session => brokerChip(session.broker, cluster) },
    { title: 'State', kind: 'optional', cell: presence },
    { title: 'Address', kind: 'quiet optional', cell: session => session.address || NONE },
    { title: 'Waiting', hint: 'Messages', kind: 'number optional', cell: session => count(session.queuedMessages) },
    { title: 'Queue', kind: 'number', cell: session => bytes(session.queuedBytes) },
    {
      title: 'Dropped', hint: 'By its present connection', kind: 'number',
      cell: session => (dropped(session) > 0 ? html('strong', { class: 'alarm' }, count(dropped(session))) : NONE),
    },
  ];
  const isChosen = session => session.clientId === choice().client;
  return table('Clients', columns, sessions, session => session.clientId, isChosen);
}

function whyEmpty({ clientsAnswer, clientPrefix, cluster }) {
  if (!serves(cluster)) {
    return NOT_SERVING;
  } else if (!clientsAnswer?.data) {
    return clientsAnswer ? `The brokers cannot be asked: ${legible(clientsAnswer.error)}.` : 'Asking every broker…';
  }
  return clientPrefix ? 'No client id starts with that, on any broker.' : LISTS[choice().clients].whenEmpty;
}
