// One topic: its placement, its keys in the Skip Graph, and the way that a publish takes.

import { html } from './dom.js';
import { count, legible, percent, plural, rate } from './format.js';
import { tree } from './tree.js';
import {
  brokerChip, column, empty, facts, heading, modeBadge, name, scroller, seatingBar, wholeName,
} from './widgets.js';

const MAX_FILTERS = 50;

export function topic({ cluster, topicName, topicAnswer }) {
  if (topicName === null) {
    return [heading('Topic'), empty('Look up a topic to see its keys and its tree.')];
  }
  const title = ['Topic ', wholeName(topicName)];
  if (!topicAnswer?.data) {
    return [heading(title), empty(topicAnswer ? `Cannot show it: ${legible(topicAnswer.error)}.` : 'Looking it up…')];
  }
  const { placement, route } = topicAnswer.data;
  const late = () => empty('The lookup did not finish in time.');
  return [
    heading(title, modeBadge(placement)),
    html('div', { class: 'columns' },
      column('subscriptions', 'Subscriptions', audience(placement.subscriptions), subscriptions(placement, cluster)),
      column('seating', 'Placement', reason(placement), seating(placement, cluster)),
      column('keys', 'Keys in the Skip Graph', route && `In key order, found in ${plural(route.lookupHops, 'hop')}.`,
        route ? keys(route, cluster) : late()),
      column('tree', `A publish on broker ${cluster.self}`, route && reach(route),
        route ? scroller('Tree', tree(route.tree, placement.subscribedOn, cluster)) : late())),
  ];
}

function audience({ total }) {
  return total === 0 ? 'Nobody subscribes to it.' : `It matches ${plural(total, 'subscription')}.`;
}

function subscriptions(placement, cluster) {
  const { total, named, wildcard, shared, offline } = placement.subscriptions;
  const seats = Object.entries(placement.subscribedOn).map(([broker, subscribed]) =>
    html('span', {}, brokerChip(broker, cluster), ' ', html('span', { class: 'quiet' }, count(subscribed))));
  return total > 0 && [
    seatingBar(placement, cluster),
    html('p', { class: 'seats' }, seats),
    facts([
      ['By name', count(named)], ['Wildcard', count(wildcard)], ['Shared', count(shared)],
      ['Of these, offline', count(offline)],
    ]),
  ];
}

function reason({ subscribers, mode, decidedBy, threshold }) {
  if (subscribers === 0) {
    return 'No connected client is placed by this topic.';
  } else if (decidedBy === 'policy') {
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

const seating = (placement, cluster) =>
  facts([
    ['Placed by it', count(placement.subscribers)],
    ['Share', percent(placement.popularity)],
    ['In/s', rate(placement.publishesPerSecond)],
    ['Planned on', placement.brokers.map(broker => brokerChip(broker, cluster))],
  ]);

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
  return scroller('Keys',
    html('ol', { class: 'chain' }, lines),
    more && html('p', { class: 'quiet' }, 'There are more keys than these.'));
}
