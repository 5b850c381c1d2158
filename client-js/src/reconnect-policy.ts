import type { TrustedHosts } from './trusted-hosts.js';

/** A shorter connection counts as a failed attempt, so that a broker that accepts and then drops is not hammered. */
const STEADY_MILLIS = 1_000;
const MAX_REDIRECTS = 5;

export interface Attempt {
  readonly url: URL;
  /**
   * What CONNECT says about placement. With `place-me` a broker may redirect the client, and with `stay` it lets it in and
   * may move it later. `none` is for when the cluster wants it on a host that it does not trust.
   */
  readonly wish: 'place-me' | 'stay' | 'none';
  readonly delayMillis: number;
}

export interface ReconnectRules {
  readonly bootstrap: readonly URL[];
  readonly trusted: TrustedHosts;
  readonly delay: { readonly first: number; readonly max: number };
}

/** Decides where the client connects next, and how soon. It has no socket or clock. */
export class ReconnectPolicy {
  readonly #rules: ReconnectRules;
  readonly #random: () => number;
  #bootstrapIndex: number;
  #ceilingMillis: number;
  #redirects = 0;
  #referrer: URL | undefined;
  #next: Attempt;

  constructor(rules: ReconnectRules, random: () => number = Math.random) {
    this.#rules = rules;
    this.#random = random;
    this.#ceilingMillis = rules.delay.first;
    this.#bootstrapIndex = Math.floor(random() * rules.bootstrap.length);
    this.#next = { url: this.#nextBootstrap(), wish: 'place-me', delayMillis: 0 };
  }

  get next(): Attempt {
    return this.#next;
  }

  /** The attempt had led to a connection, which lasted this long. Call it before saying how that ended. */
  lasted(millis: number): void {
    this.#referrer = undefined;
    this.#next = { ...this.#next, wish: 'place-me' };
    if (millis >= STEADY_MILLIS) {
      this.#redirects = 0;
      this.#ceilingMillis = this.#rules.delay.first;
    }
  }

  /** False if the reference names no trusted host. */
  redirected(reference: string): boolean {
    const from = this.#next.url;
    const target = this.#rules.trusted.choose(reference, from);
    if (++this.#redirects > MAX_REDIRECTS) {
      this.#backOff(target ? 'stay' : 'none');
    } else {
      this.#referrer = target && from;
      this.#next = { url: target ?? from, wish: target ? 'stay' : 'none', delayMillis: 0 };
    }
    return target !== undefined;
  }

  failed(): void {
    if (this.#referrer) {
      this.#next = { url: this.#referrer, wish: 'stay', delayMillis: 0 };
      this.#referrer = undefined;
    } else {
      this.#backOff(this.#next.wish);
    }
  }

  #backOff(wish: Attempt['wish']): void {
    const candidate = this.#nextBootstrap();
    const url = candidate.href === this.#next.url.href ? this.#nextBootstrap() : candidate;
    // Any delay up to the ceiling, so that the clients of a dead broker do not come back together.
    this.#next = { url, wish, delayMillis: this.#random() * this.#ceilingMillis };
    this.#ceilingMillis = Math.min(2 * this.#ceilingMillis, this.#rules.delay.max);
    this.#redirects = 0;
    this.#referrer = undefined;
  }

  #nextBootstrap(): URL {
    this.#bootstrapIndex = (this.#bootstrapIndex + 1) % this.#rules.bootstrap.length;
    return this.#rules.bootstrap[this.#bootstrapIndex] as URL;
  }
}
