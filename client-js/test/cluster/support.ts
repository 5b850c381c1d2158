import { type Client, type ClientOptions, connect, type SkipcastError, type Status } from '@skipcast/client';

const PATIENCE_MILLIS = 40_000;

export function equal(actual: unknown, expected: unknown): void {
  const [got, wanted] = [JSON.stringify(actual), JSON.stringify(expected)];
  if (got !== wanted) throw new Error(`expected ${wanted}\nbut got ${got}`);
}

export function pause(millis: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, millis));
}

export async function until(what: string, condition: () => unknown): Promise<void> {
  const deadline = Date.now() + PATIENCE_MILLIS;
  while (!(await condition())) {
    if (Date.now() > deadline) throw new Error(`gave up waiting for ${what}`);
    await pause(10);
  }
}

export async function rejects(work: Promise<unknown>, code: string, words: string): Promise<void> {
  const error: SkipcastError | undefined = await work.then(
    () => undefined,
    (failure) => failure,
  );
  if (error?.code !== code || !error.message.includes(words)) {
    throw new Error(`expected ${code} with "${words}", but got ${error?.code}: ${error?.message}`);
  }
}

export function numbers(first: number, end: number): number[] {
  return Array.from({ length: end - first }, (_, index) => first + index);
}

/** One scenario's hold on the cluster, which the Java test runs. Node and Chromium share it, under their own names. */
export class Rig {
  readonly runtime: string;
  readonly errors: SkipcastError[] = [];
  readonly #control: string;
  readonly #clients: Client[] = [];

  constructor(runtime: string, control: string) {
    this.runtime = runtime;
    this.#control = control;
  }

  async ask(command: string, parameters: Record<string, string | number> = {}): Promise<string> {
    const query = new URLSearchParams(Object.entries(parameters).map(([name, value]) => [name, String(value)]));
    const response = await fetch(`${this.#control}/${command}?${query}`, { method: 'POST' });
    if (!response.ok) throw new Error(`${command} failed: ${await response.text()}`);
    return response.text();
  }

  token(seconds = 600, filter = '#', user = this.runtime): Promise<string> {
    return this.ask('token', { user, seconds, filter });
  }

  /** Writes the numbers from `first` up to `end` to Kafka. */
  async write(topic: string, key: string, first: number, end: number): Promise<void> {
    await this.ask('write', { topic, key, first, end });
  }

  /** Connects through any of the brokers with these names. */
  async connect(brokers: string, options: ClientOptions = {}) {
    return this.connectTo(await Promise.all([...brokers].map((broker) => this.ask('url', { broker }))), options);
  }

  connectTo(urls: string[], options: ClientOptions): { client: Client; statuses: Status[] } {
    const statuses: Status[] = [];
    const client = connect(urls, {
      token: () => this.token(),
      onStatus: (status) => statuses.push(status),
      onError: (error) => this.errors.push(error),
      ...options,
    });
    this.#clients.push(client);
    return { client, statuses };
  }

  async close(): Promise<void> {
    await Promise.all(this.#clients.map((client) => client.close()));
  }
}
