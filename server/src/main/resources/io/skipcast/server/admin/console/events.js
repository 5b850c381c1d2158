// What has happened to the cluster's brokers lately. The brokers keep this, so a new page has it too.

import { html } from './dom.js';
import { legible, moment } from './format.js';
import { empty, heading, scroller } from './widgets.js';

const KINDS = {
  lost: { tone: 'bad', words: 'was lost' },
  left: { tone: 'stranger', words: 'left in good order' },
  joined: { tone: 'good', words: 'joined' },
  elected: { tone: 'accent', words: 'became the leader' },
  evicted: { tone: 'warning', words: 'stopped serving, in order to rejoin' },
  declared_gone: { tone: 'warning', words: 'was declared gone by an operator' },
};

export function events({ reports }) {
  const lines = (reports?.events ?? []).map(({ view, at, kind, broker, cause }) =>
    html('li', { class: KINDS[kind].tone, 'data-key': `${view} ${kind} ${broker}` },
      html('span', {},
        'Broker ', html('strong', {}, broker), ` ${KINDS[kind].words}${cause && `: ${legible(cause)}`}.`),
      html('time', { class: 'quiet', datetime: at }, moment(at))));
  return [
    heading('Events', 'newest first'),
    lines.length > 0
      ? scroller('Events', html('ol', { class: 'timeline' }, lines.reverse()))
      : empty(reports ? 'Nothing has happened yet.' : 'The brokers have not reported.'),
  ];
}
