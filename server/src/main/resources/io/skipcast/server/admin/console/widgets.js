// The pieces that several panels share.

import { html, svg } from './dom.js';
import { count, legible } from './format.js';

const COLOURS = 8;

export const NONE = '–';

export const heading = (title, ...aside) =>
  html('div', { class: 'heading' }, html('h2', {}, title), html('div', { class: 'aside' }, aside));

export const empty = words => html('p', { class: 'empty' }, words);

export const badge = (words, tone = '') => html('span', { class: `badge ${tone}` }, words);

/** A name that a user chose. */
export const name = text => html('bdi', { class: 'name', title: legible(text, 2000) }, legible(text));

/** Goes by name, so that every broker's console uses the same colours. */
export function colourOf(broker, cluster) {
  const place = cluster.brokers.map(member => member.name).sort().indexOf(broker);
  return place < 0 ? 'stranger' : `colour-${place % COLOURS}`;
}

export const brokerChip = (broker, cluster) =>
  html('span', { class: `chip ${colourOf(broker, cluster)}` }, legible(broker, 40));

export const modeBadge = topic =>
  html('span', { class: `mode ${modeOf(topic)}`, title: `Decided by the ${topic.decidedBy}` }, modeOf(topic));

export const modeOf = topic => (topic.decidedBy === 'guard' ? 'guarded' : topic.mode);

/** @param parts each {value, colour}, laid end to end on a track that is `full` long */
export function bar(parts, full, label) {
  const share = value => `${(100 * value) / Math.max(1, full)}%`;
  let before = 0;
  const pieces = parts.map(({ value, colour }) => {
    before += value;
    return svg('rect', { class: colour, x: share(before - value), width: share(value), height: '100%' });
  });
  return svg('svg', { class: 'bar', role: 'img' }, svg('title', {}, label), pieces);
}

/** Where a topic's subscribers sit. */
export function seatingBar(topic, cluster) {
  const seats = Object.entries(topic.seated);
  return bar(
    seats.map(([broker, value]) => ({ value, colour: colourOf(broker, cluster) })),
    topic.subscribers,
    seats.map(([broker, value]) => `${count(value)} on ${broker}`).join(', ') || 'No subscribers');
}

/** @param columns each {title, cell, kind, hint}, where cell gives a row's content and kind is a CSS class */
export function table(columns, rows, keyOf, isCurrent = () => false) {
  const head = columns.map(({ title, kind, hint }) => html('th', { scope: 'col', class: kind, title: hint }, title));
  const body = rows.map(row =>
    html('tr', { 'data-key': keyOf(row), 'aria-current': isCurrent(row) && 'true' },
      columns.map(({ cell, kind }) => html('td', { class: kind }, cell(row)))));
  return html('div', { class: 'scroll' },
    html('table', {}, html('thead', {}, html('tr', {}, head)), html('tbody', {}, body)));
}

/** @param pairs each [term, ...description] */
export const facts = pairs =>
  html('dl', { class: 'facts' },
    pairs.map(([term, ...description]) => html('div', {}, html('dt', {}, term), html('dd', {}, description))));

export const drawing = (width, height, label, ...shapes) =>
  svg('svg', { class: 'drawing', viewBox: `0 0 ${width} ${height}`, width, height, role: 'img', 'aria-label': label },
    shapes);
