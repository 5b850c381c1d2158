import { SkipcastClient } from './client.js';
import type { Client, ClientOptions } from './types.js';

export { type ErrorCode, SkipcastError } from './error.js';
export { topicLevel } from './topics.js';
export type * from './types.js';

/**
 * Makes a client, which connects in the background and may be used at once.
 *
 * @param urls the WebSocket URL of one broker or several, such as `wss://push.example.com/mqtt`
 */
export function connect(urls: string | readonly string[], options: ClientOptions = {}): Client {
  return new SkipcastClient(typeof urls === 'string' ? [urls] : urls, options);
}
