// Asks one question again and again, one round at a time.

const PERIOD_MILLIS = 2000;

export class Feed {
  #load;
  #show;
  #restMillis;
  #timer;
  #round = 0;

  /**
   * @param load gives the promise of an answer, which goes to show; or null, if there is nothing to ask just now
   * @param restMillis gives the least time between two rounds, for a question that can be dear
   */
  constructor(load, show, restMillis = () => 0) {
    this.#load = load;
    this.#show = show;
    this.#restMillis = restMillis;
  }

  /** Asks now, and forgets any round under way. */
  async start({ repeat = true } = {}) {
    this.stop();
    const round = this.#round;
    const answer = await this.#load();
    if (round === this.#round) {
      if (repeat) {
        this.#timer = setTimeout(() => this.start(), Math.max(PERIOD_MILLIS, this.#restMillis()));
      }
      if (answer !== null) {
        this.#show(answer);
      }
    }
  }

  stop() {
    this.#round++;
    clearTimeout(this.#timer);
  }
}
