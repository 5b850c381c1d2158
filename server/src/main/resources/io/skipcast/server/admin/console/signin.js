// The form that asks for the admin token.

import { UNAUTHORIZED, ask, forgetToken, saveToken, savedToken } from './api.js';
import { update } from './dom.js';
import { legible } from './format.js';

/** What the broker allows in a token, and a header can carry. */
const TOKEN = /^[!-~]+$/;

const form = document.getElementById('sign-in');
const field = form.elements.token;

/** Shows the form in place of the console. */
export function askForToken() {
  complain(savedToken() && 'The broker no longer accepts your token. Sign in again.');
  forgetToken();
  document.body.dataset.shows = 'sign-in';
  field.focus();
}

export function onSignedIn(proceed) {
  form.addEventListener('submit', async event => {
    event.preventDefault();
    complain(null);
    const token = field.value.trim();
    const answer = TOKEN.test(token) ? await ask('cluster', {}, { token }) : { status: UNAUTHORIZED };
    if (answer.data) {
      saveToken(token);
      form.reset();
      proceed();
    } else {
      complain(answer.status === UNAUTHORIZED
        ? 'That is not this broker’s admin token. Check it, and try again.'
        : `The token could not be checked: ${legible(answer.error)}.`);
      field.select();
    }
  });
}

/** Loading the page again leaves none of the figures in it. */
export function signOut() {
  forgetToken();
  location.reload();
}

function complain(words) {
  update(form.querySelector('.problem'), words);
  field.ariaInvalid = Boolean(words);
}
