// The pieces that several panels share.

import { linkTo } from './address.js';
import { html, svg } from './dom.js';
import { count, legible } from './format.js';

const COLOURS = 8;
const LISTED_CHARACTERS = 100;

export const NONE = '–';

export const heading = (title, ...aside) =>
  html('div', { class: 'heading' }, html('h2', {}, title), html('div', { class: 'aside' }, aside));

export const empty = words => html('p', { class: 'empty' }, words);

export const badge = (words, tone = '') => html('span', { class: `badge ${tone}` }, words);

/** A name that a user chose, in full. It wraps, since a tooltip is out of reach of touch and keyboard. */
export const name = text => html('bdi', { class: 'name' }, legible(text, Infinity));

/** For a list, where a long name is cut short. The link leads to a panel that shows its `wholeName`. */
export const nameLink = (text, href) => html('a', { href }, name(legible(text, LISTED_CHARACTERS)));

/** For a heading. A name can be 64 KiB long, so a long one scrolls. */
export const wholeName = text =>
  html('span', { class: 'whole', tabindex: text.length > LISTED_CHARACTERS && 0 }, name(text));

/** @param action one of the page's actions, which is given the value */
export const button = (words, action, value) => html('button', { type: 'button', 'data-action': action, value }, words);

/** Links that set one part of the address to each key of `lists`. */
export const tabs = (label, part, lists, shown) =>
  html('nav', { class: 'tabs', 'aria-label': label }, Object.entries(lists).map(([key, { title }]) =>
    html('a', { href: linkTo({ [part]: key }), 'aria-current': key === shown && 'true' }, title)));

/** It takes the focus, so that the arrow keys can scroll it. */
export const scroller = (label, ...content) =>
  html('div', { class: 'scroll', role: 'group', 'aria-label': label, tabindex: 0 }, content);

export const column = (kind, title, note, content) =>
  html('div', { class: kind }, html('h3', {}, title), html('p', { class: 'quiet' }, note), content);

/** Goes by name, so that every broker's console uses the same colours. */
export function colourOf(broker, cluster) {
  const place = cluster.brokers.map(member => member.name).sort().indexOf(broker);
  return place < 0 ? 'stranger' : `colour-${place % COLOURS}`;
}

export const brokerChip = (broker, cluster) =>
  html('span', { class: `chip ${colourOf(broker, cluster)}` }, broker);

/** A topic by which nobody is placed has no mode to speak of. */
export const modeBadge = topic => topic.subscribers > 0 &&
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

/** Where a topic's subscriptions are. */
export function seatingBar(topic, cluster) {
  const seats = Object.entries(topic.subscribedOn);
  return bar(
    seats.map(([broker, value]) => ({ value, colour: colourOf(broker, cluster) })),
    topic.subscriptions.total,
    seats.map(([broker, value]) => `${count(value)} on ${broker}`).join(', ') || 'No subscriptions');
}

/** @param columns each {title, cell, kind, hint}, where cell gives a row's content and kind is a CSS class */
export function table(label, columns, rows, keyOf, isCurrent = () => false) {
  const head = columns.map(({ title, kind, hint }) => html('th', { scope: 'col', class: kind, title: hint }, title));
  const body = rows.map(row =>
    html('tr', { 'data-key': keyOf(row), 'aria-current': isCurrent(row) && 'true' },
      columns.map(({ cell, kind }) => html('td', { class: kind }, cell(row)))));
  return scroller(label, html('table', {}, html('thead', {}, html('tr', {}, head)), html('tbody', {}, body)));
}

/** @param pairs each [term, ...description] */
export const facts = pairs =>
  html('dl', { class: 'facts' },
    pairs.map(([term, ...description]) => html('div', {}, html('dt', {}, term), html('dd', {}, description))));

export const drawing = (width, height, label, ...shapes) =>
  svg('svg', { class: 'drawing', viewBox: `0 0 ${width} ${height}`, width, height, role: 'img', 'aria-label': label },
    shapes);
