// Asks the admin API again and again, one round at a time.

const PERIOD_MILLIS = 2000;
const PATIENCE_MILLIS = 10_000;

/** Relative, so that a proxy may add a prefix; and without any password in the address, which fetch would refuse. */
const API = new URL('api/v1/', location.origin + location.pathname);

export const UNREACHABLE = 0;
export const UNAUTHORIZED = 401;

/** Gives {data}, or {status, error}. It never throws. */
export async function ask(route, parameters = {}) {
  const url = new URL(route, API);
  url.search = new URLSearchParams(parameters);
  try {
    const response = await fetch(url, { signal: AbortSignal.timeout(PATIENCE_MILLIS) });
    if (response.ok) {
      return { data: await response.json() };
    }
    const refusal = await response.json().catch(() => ({}));
    return { status: response.status, error: refusal.error ?? `the answer was HTTP ${response.status}` };
  } catch (failure) {
    const timedOut = failure.name === 'TimeoutError';
    return { status: UNREACHABLE, error: timedOut ? `no answer in ${PATIENCE_MILLIS / 1000} s` : 'no connection' };
  }
}

export class Feed {
  #load;
  #show;
  #timer;
  #round = 0;

  /** @param load gives the promise of an answer, which goes to show */
  constructor(load, show) {
    this.#load = load;
    this.#show = show;
  }

  /** Asks now, and forgets any round under way. */
  async start({ repeat = true } = {}) {
    this.stop();
    const round = this.#round;
    const answer = await this.#load();
    if (round === this.#round) {
      if (repeat) {
        this.#timer = setTimeout(() => this.start(), PERIOD_MILLIS);
      }
      this.#show(answer);
    }
  }

  stop() {
    this.#round++;
    clearTimeout(this.#timer);
  }
}
