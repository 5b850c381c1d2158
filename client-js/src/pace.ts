import { after, type Timer } from './timers.js';

const PERIOD_MILLIS = 1_000;
const GROWTH = 1 / 8;

/** How many publishes may go in a second. A broker does not say what its limit is, so there is none until it complains. */
export class Pace {
  #perSecond = Number.POSITIVE_INFINITY;
  #sent = 0;
  #periodEndsMillis = 0;
  #heldBack = false;
  #timer: Timer | undefined;

  /** False if the publish must wait, and `retry` then follows. */
  take(retry: () => void): boolean {
    const now = performance.now();
    if (now >= this.#periodEndsMillis) {
      if (this.#heldBack) this.#perSecond += Math.ceil(this.#perSecond * GROWTH);
      this.#heldBack = false;
      this.#sent = 0;
      this.#periodEndsMillis = now + PERIOD_MILLIS;
    }
    if (this.#sent < this.#perSecond) {
      this.#sent++;
      return true;
    }
    this.#heldBack = true;
    this.#timer ??= after(this.#periodEndsMillis - now, () => {
      this.#timer = undefined;
      retry();
    });
    return false;
  }

  /** Rests for a second, and goes on at about half of what the broker took in the last. */
  slowDown(unanswered: number): void {
    this.#perSecond = Math.max(1, Math.floor((this.#sent - unanswered) / 2));
    this.#sent = this.#perSecond;
    this.#periodEndsMillis = performance.now() + PERIOD_MILLIS;
  }

  cancelRetry(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }
}
