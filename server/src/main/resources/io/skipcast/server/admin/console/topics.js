// The largest or the busiest topics, and where their subscribers sit.

import { choice, linkTo } from './address.js';
import { html } from './dom.js';
import { count, rate } from './format.js';
import { empty, heading, modeBadge, name, seatingBar, table } from './widgets.js';

const LISTS = {
  largest: { title: 'Largest', whenEmpty: 'No client subscribes to a topic by its name.' },
  busiest: { title: 'Busiest', whenEmpty: 'Nothing is being published.' },
};

export function topics({ cluster, overview, topicName }) {
  const shown = choice().list;
  const rows = overview?.[shown] ?? [];
  const tabs = Object.entries(LISTS).map(([list, { title }]) =>
    html('a', { href: linkTo({ list }), 'aria-current': list === shown && 'true' }, title));
  const columns = [
    { title: 'Topic', kind: 'clipped', cell: ({ topic }) => html('a', { href: linkTo({ topic }) }, name(topic)) },
    { title: 'Placement', cell: modeBadge },
    { title: 'In/s', hint: 'Publishes a second', kind: 'number', cell: row => rate(row.publishesPerSecond) },
    { title: 'Subscribers', kind: 'number', cell: row => count(row.subscribers) },
    { title: 'Where they sit', kind: 'wide', cell: row => seatingBar(row, cluster) },
  ];
  return [
    heading('Topics', rows.length > 0 && `top ${rows.length}`,
      html('nav', { class: 'tabs', 'aria-label': 'Order' }, tabs)),
    rows.length > 0
      ? table(columns, rows, row => row.topic, row => row.topic === topicName)
      : empty(overview ? LISTS[shown].whenEmpty : 'The brokers have not reported.'),
  ];
}
