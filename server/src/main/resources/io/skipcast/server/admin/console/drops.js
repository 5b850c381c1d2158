// The messages that this broker's subscribers did not get.

import { count, legible, percent, sum } from './format.js';
import { bar, empty, heading, table } from './widgets.js';

export function drops({ cluster, drops: answer }) {
  const reasons = Object.entries(answer?.dropped ?? {})
    .map(([reason, total]) => ({ reason, total }))
    .filter(({ total }) => total > 0)
    .sort((one, other) => other.total - one.total);
  const all = sum(reasons.map(row => row.total));
  const share = row => bar([{ value: row.total, colour: 'warning' }], all, percent(row.total / all));
  const columns = [
    { title: 'Reason', cell: row => row.reason.replaceAll('_', ' ').replace('qos', 'QoS') },
    { title: 'Messages', kind: 'number', cell: row => count(row.total) },
    { title: 'Share', kind: 'wide', cell: share },
  ];
  return [
    heading('Drops', `on broker ${legible(cluster.self, 40)}, since it started`),
    reasons.length > 0
      ? table(columns, reasons, row => row.reason)
      : empty(answer ? 'Nothing has been dropped.' : 'The broker has not reported.'),
  ];
}
