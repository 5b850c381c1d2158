import { check } from './checks.js';

const LOOPBACK = ['localhost', '127.0.0.1', '[::1]'];
const HOST_PATTERN = /^((\*\.)?[a-z0-9_.-]+|\[[0-9a-f:]+\])$/;

/** A `ws:` or `wss:` URL, or undefined. */
function parse(text: string): URL | undefined {
  try {
    const url = new URL(text);
    return /^wss?:$/.test(url.protocol) && !url.username && !url.password && !url.href.includes('#') ? url : undefined;
  } catch {
    return undefined;
  }
}

export function brokerUrl(text: string): URL {
  const url = parse(text);
  check(url !== undefined, 'a broker\'s URL reads like "wss://example.com:8084/mqtt", with no login or fragment');
  return url;
}

/** Where a broker may send the client, and with it the credentials. */
export class TrustedHosts {
  readonly #patterns: readonly string[];

  constructor(bootstrap: readonly URL[], allowHosts: readonly string[]) {
    for (const pattern of allowHosts) {
      check(HOST_PATTERN.test(pattern.toLowerCase()), `allowHosts takes names and *.example.com, not "${pattern}"`);
    }
    this.#patterns = [...bootstrap.map((url) => url.hostname), ...allowHosts]
      .map((pattern) => pattern.toLowerCase())
      .flatMap((pattern) => (LOOPBACK.includes(pattern) ? LOOPBACK : pattern));
  }

  /** The first trusted URL in a Server Reference. A connection with TLS never leads to one without. */
  choose(reference: string, from: URL): URL | undefined {
    return reference
      .split(' ')
      .map(parse)
      .find((url) => url && this.#includes(url.hostname) && (url.protocol === 'wss:' || from.protocol === 'ws:'));
  }

  #includes(host: string): boolean {
    return this.#patterns.some((pattern) =>
      pattern.startsWith('*.') ? host.endsWith(pattern.slice(1)) : host === pattern,
    );
  }
}
