// The admin API, and the token that it may need.

const PATIENCE_MILLIS = 10_000;
const TOKEN = 'skipcast.token';

/** Relative, so that a proxy may add a prefix; and without any password in the address, which fetch would refuse. */
const API = new URL('api/v1/', location.origin + location.pathname);

export const UNREACHABLE = 0;
export const UNAUTHORIZED = 401;
export const NOT_FOUND = 404;

/** The token lasts as long as the tab. Unlike a cookie, it goes to no other port of the host. */
export const savedToken = () => sessionStorage.getItem(TOKEN);

export const saveToken = token => sessionStorage.setItem(TOKEN, token);

export const forgetToken = () => sessionStorage.removeItem(TOKEN);

/** Gives {data}, or {status, error}. It never throws. */
export async function ask(route, parameters = {}, { method = 'GET', token = savedToken() } = {}) {
  const url = new URL(route, API);
  url.search = new URLSearchParams(parameters);
  // The first header keeps the browser from asking for a password itself.
  const headers = { 'X-Requested-With': 'console', ...(token && { Authorization: `Bearer ${token}` }) };
  try {
    const response = await fetch(url, { method, headers, signal: AbortSignal.timeout(PATIENCE_MILLIS) });
    if (response.ok) {
      return { data: await response.json() };
    }
    const refusal = await response.json().catch(() => ({}));
    return { status: response.status, error: refusal.error ?? `the answer was HTTP ${response.status}` };
  } catch (failure) {
    const timedOut = failure.name === 'TimeoutError';
    const error = timedOut ? `no answer came in ${PATIENCE_MILLIS / 1000} s` : 'there is no connection';
    return { status: UNREACHABLE, error };
  }
}
