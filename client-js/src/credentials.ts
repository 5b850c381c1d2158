import { check, checkString } from './checks.js';
import type { Connection, Hello } from './connection.js';
import { because, callbackFailed, SkipcastError } from './error.js';
import { after, type Timer, within } from './timers.js';
import type { ClientOptions } from './types.js';

const TOKEN_TOPIC = '$skipcast/token';
const CALLBACK_MILLIS = 15_000;
const MIN_RENEWAL_MILLIS = 500;
const MAX_RETRY_MILLIS = 10_000;
/** For a token that has expired by this device's clock, and does not say when it was issued. */
const ASSUMED_LIFE_MILLIS = 60_000;

/** How long a JWT still holds, or undefined for any other token. A device's clock may be wrong either way. */
export function lifeMillis(token: string, nowMillis: number): number | undefined {
  try {
    const { exp, iat } = JSON.parse(atob((token.split('.')[1] ?? '').replaceAll('-', '+').replaceAll('_', '/')));
    if (typeof exp !== 'number') return undefined;
    const left = exp * 1_000 - nowMillis;
    const whole = typeof iat === 'number' ? (exp - iat) * 1_000 : undefined;
    return left > 0 ? Math.min(left, whole ?? left) : (whole ?? ASSUMED_LIFE_MILLIS);
  } catch {
    return undefined;
  }
}

/** Gives each CONNECT its login, and renews an open connection's token before it expires. */
export class Credentials {
  readonly #options: ClientOptions;
  readonly #report: (error: SkipcastError) => void;
  /** A JWT serves until its renewal, so that moves and reconnects do not load its issuer. */
  #held: { token: string; renewAtMillis: number } | undefined;
  #connection: Connection | undefined;
  #timer: Timer | undefined;
  #failures = 0;
  /** A renewal came too late for the CONNECT that is on its way. */
  #overtaken = false;
  readonly #renewals = new Set<(error?: SkipcastError) => void>();

  constructor(options: ClientOptions, report: (error: SkipcastError) => void) {
    check(options.token === undefined || options.password === undefined, 'give a token or a password, not both');
    check(options.password === undefined || options.username !== undefined, 'a password needs a username');
    for (const name of ['username', 'password', 'token'] as const) {
      if (options[name] !== undefined && typeof options[name] !== 'function') checkString(name, options[name]);
    }
    this.#options = options;
    this.#report = report;
  }

  /** Whether a refused login may be followed by a better one. */
  get renewable(): boolean {
    return typeof this.#options.token === 'function';
  }

  async login(): Promise<Hello['login']> {
    const { token, username, password } = this.#options;
    this.#overtaken = false;
    if (token === undefined) return { ...(username !== undefined && { username }), ...(password && { password }) };
    const held = this.#held && Date.now() < this.#held.renewAtMillis ? this.#held.token : undefined;
    // The broker takes the user from the token, but MQTT.js sends no password without a name.
    return { username: username ?? 'token', password: held ?? (await this.#fetch()) };
  }

  connected(connection: Connection): void {
    this.#connection = connection;
    if (this.#overtaken) this.#renewIn(0);
    else this.#schedule();
  }

  disconnected(error: SkipcastError): void {
    this.#connection = undefined;
    clearTimeout(this.#timer);
    if (error.code === 'not-authorized') this.#held = undefined;
    // The next CONNECT carries their token.
    for (const settle of this.#renewals) settle();
  }

  async renew(): Promise<void> {
    check(this.renewable, 'to renew a token, give the option token as a function');
    const payload = new TextEncoder().encode(await this.#fetch());
    const connection = this.#connection;
    this.#overtaken = !connection;
    if (!connection) return;
    const refusal = await new Promise<SkipcastError | undefined>((resolve) => {
      const settle = (error?: SkipcastError) => {
        this.#renewals.delete(settle);
        resolve(error);
      };
      this.#renewals.add(settle);
      connection.publish({ topic: TOKEN_TOPIC, payload, qos: 1, retain: false, properties: {} }, settle);
    });
    if (refusal) {
      this.#held = undefined;
      const error =
        refusal.code === 'refused'
          ? new SkipcastError('unavailable', 'it cannot check it just now', { reasonCode: refusal.reasonCode })
          : refusal;
      throw because('the broker did not accept the new token', error);
    }
    this.#failures = 0;
    this.#schedule();
  }

  async #fetch(): Promise<string> {
    const source = this.#options.token ?? '';
    if (typeof source === 'string') return source;
    try {
      const token = await within(CALLBACK_MILLIS, source(), () => {
        throw new SkipcastError('unavailable', `it gave no token within ${CALLBACK_MILLIS} ms`);
      });
      checkString('its result', token);
      const life = lifeMillis(token, Date.now());
      // At a random point, so that the tokens of a crowd that came together are not renewed together.
      this.#held =
        life === undefined ? undefined : { token, renewAtMillis: Date.now() + life * (0.5 + Math.random() / 4) };
      return token;
    } catch (cause) {
      throw callbackFailed('the token callback', cause);
    }
  }

  #schedule(): void {
    if (this.#held) this.#renewIn(this.#held.renewAtMillis - Date.now());
  }

  #renewIn(millis: number): void {
    clearTimeout(this.#timer);
    if (!this.#connection) return;
    this.#timer = after(Math.max(millis, MIN_RENEWAL_MILLIS), () =>
      this.renew().catch((error: SkipcastError) => {
        this.#report(error);
        this.#renewIn(Math.random() * Math.min(MAX_RETRY_MILLIS, MIN_RENEWAL_MILLIS * 2 ** ++this.#failures));
      }),
    );
  }
}
