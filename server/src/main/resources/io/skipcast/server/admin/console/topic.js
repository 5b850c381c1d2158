// One topic: its placement, its keys in the Skip Graph, and the way that a publish takes.

import { html } from './dom.js';
import { count, legible, percent, plural, rate } from './format.js';
import { tree } from './tree.js';
import { brokerChip, empty, facts, heading, modeBadge, name, seatingBar } from './widgets.js';

const MAX_FILTERS = 50;

export function topic({ cluster, topicName, topicAnswer }) {
  if (topicName === null) {
    return [heading('Topic'), empty('Look up a topic to see its keys and its tree.')];
  }
  const title = ['Topic ', name(topicName)];
  if (!topicAnswer?.data) {
    return [heading(title), empty(topicAnswer ? `Cannot show it: ${legible(topicAnswer.error)}.` : 'Looking it up…')];
  }
  const { placement, route } = topicAnswer.data;
  const late = () => empty('The lookup did not finish in time.');
  return [
    heading(title, modeBadge(placement)),
    html('div', { class: 'columns' },
      column('seating', 'Subscribers', reason(placement), seating(placement, cluster)),
      column('keys', 'Keys in the Skip Graph', route && `In key order, found in ${plural(route.lookupHops, 'hop')}.`,
        route ? keys(route, cluster) : late()),
      column('tree', `A publish on broker ${legible(cluster.self, 40)}`, route && reach(route),
        route ? html('div', { class: 'scroll' }, tree(route.tree, placement.seated, cluster)) : late())),
  ];
}

const column = (kind, title, note, content) =>
  html('div', { class: kind }, html('h3', {}, title), html('p', { class: 'quiet' }, note), content);

function reason({ mode, decidedBy, threshold }) {
  if (decidedBy === 'policy') {
    return 'The policy decides, without the threshold.';
  } else if (decidedBy === 'guard') {
    return 'Over the threshold, but too few to pay for more hops.';
  } else if (mode === 'distributed') {
    return `Over the threshold of ${percent(threshold)}, so brokers share the work.`;
  }
  return threshold < 1 ? 'Kept on as few brokers as hold them.' : 'At these costs, aggregating always wins.';
}

function reach(route) {
  const depth = Math.max(0, ...route.tree.map(hop => hop.depth));
  return depth === 0
    ? 'Goes to no other broker, shared subscriptions aside.'
    : `Reaches ${plural(route.tree.length, 'other broker')} in ${plural(depth, 'hop')}.`;
}

function seating(placement, cluster) {
  const seats = Object.entries(placement.seated).map(([broker, subscribers]) =>
    html('span', {}, brokerChip(broker, cluster), html('span', { class: 'quiet' }, count(subscribers))));
  return [
    seatingBar(placement, cluster),
    html('p', { class: 'seats' }, seats),
    facts([
      ['Placed by it', count(placement.subscribers)],
      ['Share', percent(placement.popularity)],
      ['In/s', rate(placement.publishesPerSecond)],
      ['Planned on', placement.brokers.map(broker => brokerChip(broker, cluster))],
    ]),
  ];
}

/** One line for each filter, with the brokers that hold a key for it. */
function keys(route, cluster) {
  const filters = new Map();
  for (const { kind, filter, owner } of route.keys) {
    const id = `${kind} ${filter}`;
    filters.set(id, { kind, filter, owners: [...(filters.get(id)?.owners ?? []), owner] });
  }
  if (filters.size === 0) {
    return empty('No broker holds a key that matches.');
  }
  const lines = [...filters.values()].slice(0, MAX_FILTERS).map(({ kind, filter, owners }) =>
    html('li', { class: kind },
      html('span', { class: 'quiet' }, kind),
      name(filter),
      html('span', { class: 'owners' }, owners.sort().map(owner => brokerChip(owner, cluster)))));
  const more = route.truncated || filters.size > MAX_FILTERS;
  return html('div', { class: 'scroll' },
    html('ol', { class: 'chain' }, lines),
    more && html('p', { class: 'quiet' }, 'There are more keys than these.'));
}
