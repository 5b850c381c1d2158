// The largest or the busiest topics, and where their subscribers sit.

import { choice, linkTo } from './address.js';
import { count, rate } from './format.js';
import { NONE, empty, heading, modeBadge, nameLink, seatingBar, table, tabs } from './widgets.js';

const LISTS = {
  largest: { title: 'Largest', whenEmpty: 'No connected client subscribes to a topic by its name.' },
  busiest: { title: 'Busiest', whenEmpty: 'Nothing is being published.' },
};

export function topics({ cluster, overview, topicName }) {
  const shown = choice().list;
  const rows = overview?.[shown] ?? [];
  const number = (title, hint, cell, kind = '') => ({ title, hint, cell, kind: `number ${kind}` });
  const columns = [
    { title: 'Topic', kind: 'names', cell: ({ topic }) => nameLink(topic, linkTo({ topic })) },
    { title: 'Placement', kind: 'optional', cell: row => modeBadge(row) || NONE },
    number('Placed', 'The clients that are placed by it', row => count(row.subscribers), 'optional'),
    number('In/s', 'Publishes a second', row => rate(row.publishesPerSecond)),
    number('Subscriptions', 'All that match it', row => count(row.subscriptions.total)),
    { title: 'Where', kind: 'wide optional', cell: row => seatingBar(row, cluster) },
  ];
  return [
    heading('Topics', rows.length > 0 && `top ${rows.length}`, tabs('Order', 'list', LISTS, shown)),
    rows.length > 0
      ? table('Topics', columns, rows, row => row.topic, row => row.topic === topicName)
      : empty(overview ? LISTS[shown].whenEmpty : 'The brokers have not reported.'),
  ];
}
