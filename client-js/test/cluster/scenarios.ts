// Each runs in Node and in Chromium, on the packed package. JavaScriptSdkTest, in the module examples, starts them.
import { type Client, type CursorStore, type Message, topicLevel } from '@skipcast/client';
import { equal, numbers, pause, Rig, rejects, until } from './support.js';

function urlOf({ status }: Client): string | undefined {
  return status.state === 'connected' ? status.url : undefined;
}

function cursorStore(rig: Rig): CursorStore {
  const kept = new Map<string, string>();
  return rig.runtime === 'chromium'
    ? sessionStorage
    : { getItem: async (key) => kept.get(key), setItem: async (key, cursor) => kept.set(key, cursor) };
}

async function publishesAndSubscribes(rig: Rig): Promise<void> {
  const { client } = await rig.connect('ab');
  const room = `chat/${rig.runtime}/${topicLevel('Köln/#1')}`;
  const heard: Message[] = [];
  const answers: string[] = [];
  await client.publish(room, '{"hello": "wörld"}', { retain: true, properties: { from: 'ann' } });
  const subscription = await client.subscribe(room, (message) => heard.push(message));
  await until('the retained message', () => heard.length);
  equal(
    heard.map((message) => [message.topic, message.json(), message.retained, message.properties]),
    [[`chat/${rig.runtime}/Köln%2F%231`, { hello: 'wörld' }, true, { from: 'ann' }]],
  );

  await client.subscribe(`chat/${rig.runtime}/+`, async (message) => {
    if (message.payload[0] === 1) throw new Error('bad message');
    if (message.payload[0] === 2) await client.publish(`chat/${rig.runtime}/answers`, 'answered');
    if (message.topic.endsWith('/answers')) answers.push(message.text());
  });
  await client.publish(room, Uint8Array.of(1), { qos: 0 });
  await until('both handlers', () => rig.errors.length);
  subscription.unsubscribe();
  await client.publish(room, Uint8Array.of(2));
  await until('a handler that waits for its own publish', () => answers.length);
  equal([heard.length, rig.errors.pop()?.message], [2, `the handler of chat/${rig.runtime}/+ failed: bad message`]);
}

async function explainsRefusals(rig: Rig): Promise<void> {
  const { client } = await rig.connect('ab', { token: await rig.token(600, 'scores/#') });
  const ignore = () => {};
  await rejects(client.subscribe('secret', ignore), 'not-authorized', 'cannot subscribe to secret');
  await rejects(client.publish('secret', ''), 'not-authorized', 'cannot publish to secret');
  await rejects(client.subscribe('scores/x', ignore, { from: '48h' }), 'gap', 'replay');
  await rejects(client.subscribe('scores/x', ignore, { from: '10' }), 'refused', 'from must be');
  await rejects(client.subscribe('scores/#/x', ignore), 'invalid', 'whole level');
  await rejects(client.publish('scores/x', new Uint8Array(2 << 20)), 'refused', 'Maximum Packet Size');
  await rejects(client.publish(`scores${'/x'.repeat(5_000)}`, ''), 'refused', 'topic');
  await client.publish('scores/x', 'the client still works');

  const stranger = await rig.connect('ab', { token: 'forged' });
  await rejects(stranger.client.subscribe('scores/x', ignore), 'not-authorized', 'cannot connect to 127.0.0.1');
  equal([stranger.client.status.state, rig.errors.pop()?.code], ['closed', 'not-authorized']);
}

async function filtersAndPaces(rig: Rig): Promise<void> {
  const { client } = await rig.connect('ab');
  const topic = `scores/paced-${rig.runtime}`;
  const [filtered, paced]: [Message[], number[]] = [[], []];
  await rejects(
    client.subscribe(topic, () => {}, { where: 'json.n >' }),
    'refused',
    'where',
  );
  await client.subscribe(topic, (message) => filtered.push(message), { from: 'now', where: 'json.n >= 98' });
  await client.subscribe(`${topic}/#`, (message) => paced.push(message.json<{ n: number }>().n), { maxRate: 0.5 });
  await Promise.all(
    numbers(0, 100).map((n) => client.publish(topic, JSON.stringify({ n }), { properties: { cursor: 'mine' } })),
  );
  await until('the newest message', () => paced.at(-1) === 99 && filtered.length >= 2);

  equal(paced.length < 20, true);
  // A publisher's property must not pass for the subscriber's place in Kafka.
  equal(
    filtered.map((message) => [message.json(), message.cursor === 'mine']),
    [
      [{ n: 98 }, false],
      [{ n: 99 }, false],
    ],
  );
}

async function movesUnderTraffic(rig: Rig): Promise<void> {
  const key = `moving-${rig.runtime}`;
  const topic = `chat/${key}`;
  const { client, statuses } = await rig.connect('ab');
  const [echoed, replayed]: [number[], number[]] = [[], []];
  await Promise.all([
    client.subscribe(topic, (message) => echoed.push(message.json())),
    client.subscribe(`scores/${key}`, (message) => replayed.push(message.json()), { from: 'now' }),
  ]);
  let [published, written, flowing] = [0, 0, true];
  const publishers = numbers(0, 8).map(async () => {
    while (flowing) await client.publish(topic, String(published++));
  });
  const writer = (async () => {
    for (; flowing; written += 5) await rig.write('scores', key, written, written + 5);
  })();

  for (const _ of numbers(0, 2)) {
    const crowded = urlOf(client) ?? '';
    // Subscribers that cannot be moved fill its broker, until the plan makes room by moving the client.
    await until('a move', async () => {
      await rig.connectTo([crowded], { placeBy: false }).client.subscribe('crowd/#', () => {});
      await pause(100);
      return urlOf(client) !== crowded;
    });
    const [echoes, records] = [echoed.length, replayed.length];
    await until('traffic after the move', () => echoed.length > echoes + 50 && replayed.length > records + 10);
  }
  flowing = false;
  await Promise.all([...publishers, writer]);
  await until('all messages', () => echoed.at(-1) === published - 1 && replayed.at(-1) === written - 1);

  equal(echoed, numbers(0, published));
  equal(replayed, numbers(0, written));
  equal([...new Set(statuses.slice(1).map((status) => status.state === 'connected' && status.moved))], [true]);
  const newcomer = await rig.connect(urlOf(client) === (await rig.ask('url', { broker: 'a' })) ? 'b' : 'a', {
    placeBy: topic,
  });
  await until('a newcomer to be sent to the same broker', () => urlOf(newcomer.client) === urlOf(client));
}

async function resumesFromItsStoreAndReportsAGap(rig: Rig): Promise<void> {
  const topic = `news-${rig.runtime}`;
  const heard: (number | string)[] = [];
  const options = { from: 'earliest', cursorStore: cursorStore(rig), onGap: (reason: string) => heard.push(reason) };
  const visit = async (awaited: number, meanwhile?: () => Promise<void>) => {
    const { client } = await rig.connect('ab');
    await client.subscribe(`${topic}/#`, (message) => heard.push(message.json()), options);
    await meanwhile?.();
    await until(`record ${awaited}`, () => heard.at(-1) === awaited);
    await client.close();
  };
  await rig.write(topic, 'k', 0, 10);
  await visit(9);
  await rig.write(topic, 'k', 10, 20);
  await visit(19);
  equal(heard.splice(0), numbers(0, 20));

  await rig.write(topic, 'k', 20, 30);
  await rig.ask('delete-records', { topic, before: 25 });
  await visit(30, () => rig.write(topic, 'k', 30, 31));
  equal([String(heard[0]).includes('deleted'), ...heard.slice(1)], [true, 30]);
}

/** The route has QoS 0, so nothing but the client's own limit holds the broker back. */
async function leavesInKafkaWhatASlowHandlerCannotTake(rig: Rig): Promise<void> {
  const { client } = await rig.connect('ab', { bufferBytes: 100_000 });
  const heard: number[] = [];
  let release = () => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  await rig.write('ticks', rig.runtime, 0, 1_000);
  const handler = (message: Message) => released.then(() => heard.push(message.json()));
  await client.subscribe(`ticks/${rig.runtime}`, handler, { from: 'earliest' });
  await until('the client to unsubscribe', async () => (await rig.ask('left', { client: client.clientId })) === 'true');
  release();
  await until('all records', () => heard.at(-1) === 999);
  equal(heard, numbers(0, 1_000));
}

async function renewsItsToken(rig: Rig): Promise<void> {
  const topic = `chat/renewing-${rig.runtime}`;
  let [filter, user] = ['elsewhere', rig.runtime];
  const { client, statuses } = await rig.connect('ab', { token: () => rig.token(12, filter, user) });
  await rejects(client.publish(topic, ''), 'not-authorized', topic);
  const firstExpiry = Date.now() + 12_000;
  filter = topic;
  await until('the first token to be well past its end', () => Date.now() > firstExpiry + 1_000);
  await client.publish(topic, 'with the rights of the new token');
  equal(
    statuses.map((status) => status.state),
    ['connected'],
  );

  user = 'someone-else';
  await rejects(client.renewToken(), 'not-authorized', 'did not accept the new token');
  await client.close();
  rig.errors.length = 0;
}

async function resumesAfterACrash(rig: Rig): Promise<void> {
  const key = `crash-${rig.runtime}`;
  const victim = await rig.ask('url', { broker: 'c' });
  let client: Client | undefined;
  // A client starts at a random one of its URLs.
  while (!client || urlOf(client) !== victim) {
    await client?.close();
    const { client: candidate } = await rig.connect('ac', { placeBy: false });
    await until('a connection', () => urlOf(candidate));
    client = candidate;
  }
  const [replayed, chat]: [number[], string[]] = [[], []];
  await client.subscribe(`scores/${key}`, (message) => replayed.push(message.json()), { from: 'now' });
  await client.subscribe(`chat/${key}`, (message) => chat.push(message.text()));
  await rig.write('scores', key, 0, 200);
  await until('the first records', () => replayed.length);

  await rig.ask('crash');
  await Promise.all([rig.write('scores', key, 200, 400), client.publish(`chat/${key}`, 'sent while offline')]);
  await until('all messages', () => replayed.at(-1) === 399 && chat.length);
  await rig.write('scores', key, 400, 410);
  await until('live records', () => replayed.at(-1) === 409);

  equal(replayed, numbers(0, 410));
  equal([chat[0], urlOf(client)], ['sent while offline', await rig.ask('url', { broker: 'a' })]);
}

const SCENARIOS = {
  publishesAndSubscribes,
  explainsRefusals,
  filtersAndPaces,
  movesUnderTraffic,
  resumesFromItsStoreAndReportsAGap,
  leavesInKafkaWhatASlowHandlerCannotTake,
  renewsItsToken,
  resumesAfterACrash,
};

/** Runs the scenarios side by side. Their names are separated by spaces. */
export async function run(names: string, runtime: string, control: string): Promise<void> {
  await Promise.all(names.split(' ').map((name) => runOne(name as keyof typeof SCENARIOS, new Rig(runtime, control))));
}

async function runOne(name: keyof typeof SCENARIOS, rig: Rig): Promise<void> {
  try {
    await SCENARIOS[name](rig);
    equal(rig.errors.map(String), []);
  } finally {
    await rig.close();
  }
}
