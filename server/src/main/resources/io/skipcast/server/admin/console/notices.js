// Says when the figures cannot be trusted, and why.

import { html } from './dom.js';
import { UNAUTHORIZED, UNREACHABLE } from './feed.js';
import { legible } from './format.js';

const notice = (tone, ...words) => html('p', { class: `notice ${tone}` }, words);

export function notices({ cluster, overview, outage, problem, heardAt }) {
  const age = heardAt ? ` The figures are from ${heardAt.toLocaleTimeString()}.` : '';
  if (outage?.status === UNAUTHORIZED) {
    return notice('bad', 'This broker needs its admin token. Reload, and give the token as the password.', age);
  } else if (outage) {
    const what = outage.status === UNREACHABLE ? 'The broker is unreachable' : 'The broker cannot be asked';
    return notice('bad', `${what}: ${legible(outage.error)}. Trying again.`, age);
  } else if (cluster && cluster.state !== 'ready') {
    return notice('warning', `This broker is ${cluster.state}`, cluster.waitingFor && `: ${cluster.waitingFor}`, '.');
  }
  return [
    problem && notice('warning', `Some figures are missing: ${legible(problem.error)}.`),
    overview?.silent.length > 0 &&
      notice('warning', `No answer from ${overview.silent.join(', ')}, whose clients and traffic are left out.`),
  ];
}

export function liveness({ cluster, outage, paused }) {
  const [words, tone] = outage ? ['Offline', 'bad'] : paused ? ['Paused', 'warning'] : ['Live', 'good'];
  return (cluster || outage) && html('span', { class: `badge ${tone}` }, words);
}
