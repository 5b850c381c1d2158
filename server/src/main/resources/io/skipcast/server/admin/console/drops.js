// The messages that subscribers did not get, on every broker.

import { count, percent, sum } from './format.js';
import { bar, brokerChip, empty, heading, table } from './widgets.js';

export const reasonInWords = reason => reason.replaceAll('_', ' ').replace('qos', 'QoS');

export function drops({ cluster, overview }) {
  const rows = (overview?.brokers ?? [])
    .flatMap(({ name, dropped }) => Object.entries(dropped).map(([reason, total]) => ({ broker: name, reason, total })))
    .sort((one, other) => other.total - one.total);
  const all = sum(rows.map(row => row.total));
  const share = row => bar([{ value: row.total, colour: 'warning' }], all, percent(row.total / all));
  const columns = [
    { title: 'Reason', kind: 'wrapping', cell: row => reasonInWords(row.reason) },
    { title: 'Broker', cell: row => brokerChip(row.broker, cluster) },
    { title: 'Messages', kind: 'number', cell: row => count(row.total) },
    { title: 'Share', kind: 'wide optional', cell: share },
  ];
  const none = overview?.silent.length > 0
    ? 'The brokers that answered have dropped nothing.'
    : 'No broker has dropped anything.';
  return [
    heading('Drops', 'since each broker started'),
    rows.length > 0
      ? table('Drops', columns, rows, row => `${row.broker} ${row.reason}`)
      : empty(overview ? none : 'The brokers have not reported.'),
  ];
}
