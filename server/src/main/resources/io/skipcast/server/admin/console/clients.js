// This broker's clients with the most waiting for them.

import { bytes, count, legible } from './format.js';
import { NONE, empty, heading, name, table } from './widgets.js';

const COLUMNS = [
  { title: 'Client', kind: 'clipped', cell: client => name(client.clientId) },
  { title: 'Address', kind: 'quiet', cell: client => client.address || NONE },
  { title: 'Waiting', hint: 'Messages', kind: 'number', cell: client => count(client.queuedMessages) },
  { title: 'Size', kind: 'number', cell: client => bytes(client.queuedBytes) },
];

export const clients = ({ cluster, slowest }) => [
  heading('Slowest clients', `on broker ${legible(cluster.self, 40)}`),
  slowest?.clients.length > 0
    ? table(COLUMNS, slowest.clients, client => client.clientId)
    : empty(slowest ? 'Every client is keeping up.' : 'The broker has not reported.'),
];
