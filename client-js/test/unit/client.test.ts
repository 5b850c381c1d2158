import assert from 'node:assert/strict';
import { type TestContext, test } from 'node:test';
import type { IPublishPacket } from 'mqtt-packet';
import { type ClientOptions, connect, type Message, type SkipcastError } from '../../src/index.js';
import { mockBroker } from './mock-broker.js';

async function start(t: TestContext, options: ClientOptions = {}) {
  const broker = await mockBroker(t);
  const errors: SkipcastError[] = [];
  const onError = (error: SkipcastError) => errors.push(error);
  const client = connect(broker.url, { reconnectDelay: { first: 1, max: 1 }, onError, ...options });
  t.after(() => client.close());
  return { broker, client, errors };
}

function message(payload: string, id?: number, more: Partial<IPublishPacket> = {}): IPublishPacket {
  const properties = { subscriptionIdentifier: id, ...more.properties };
  return { cmd: 'publish', topic: 't', payload, qos: 0, dup: false, retain: false, ...more, properties };
}

function latch<T = void>() {
  let open!: (value: T) => void;
  const opened = new Promise<T>((resolve) => {
    open = resolve;
  });
  return { open, opened };
}

test('it stays, unplaced, where it would be sent to a host that it does not trust', async (t) => {
  const { broker, errors } = await start(t, { placeBy: 't', token: 'secret' });
  const first = await broker.accept({ reasonCode: 0x9c, properties: { serverReference: 'ws://127.0.0.2:9/mqtt' } });
  const second = await broker.accept();

  assert.deepEqual({ ...first.hello.properties?.userProperties }, { 'skipcast-placement': 't' });
  assert.equal(second.hello.properties?.userProperties, undefined);
  assert.match(String(errors[0]), /does not go to ws:\/\/127.0.0.2:9\/mqtt: its host is not in allowHosts/);
});

test('it keeps to the Receive Maximum, and after a move sends only what had no answer', async (t) => {
  const { broker, client } = await start(t);
  const target = await mockBroker(t);
  const published = Promise.all(['1', '2', '3'].map((text) => client.publish('t', text)));
  const old = await broker.accept({ properties: { receiveMaximum: 3 } });
  const { messageId } = await old.expect('publish');
  await old.expect('publish');
  // This comes before the third message only if that one is held back.
  const subscribed = client.subscribe('t', () => {});
  await old.grant();
  await subscribed;
  old.send(
    { cmd: 'puback', messageId },
    { cmd: 'disconnect', reasonCode: 0x9c, properties: { serverReference: target.url } },
  );
  old.hangUp();

  const peer = await target.accept();
  for (const text of ['2', '3']) {
    const again = await peer.expect('publish');
    assert.equal(String(again.payload), text);
    peer.send({ cmd: 'puback', messageId: again.messageId });
  }
  await published;
  assert.deepEqual(client.status, { state: 'connected', url: target.url, moved: true });
});

test('it tells of a gap that ended the connection, even if its cursor is accepted again', async (t) => {
  const { broker, client } = await start(t);
  const gap = latch<string>();
  void client.subscribe('t', () => {}, { from: 'now', onGap: gap.open });
  const first = await broker.accept();
  await first.grant();
  await first.grant('c1');
  first.send({ cmd: 'disconnect', reasonCode: 0x83, properties: { reasonString: 'gap: the log was cut back' } });

  const second = await broker.accept();
  await second.grant();
  assert.equal((await second.grant('c1'))?.userProperties?.from, 'c1');
  assert.equal(await gap.opened, 'the log was cut back');
});

test('a report moves the cursor on, unless it is from an earlier subscription', async (t) => {
  const { broker, client } = await start(t);
  void client.subscribe('t', () => {}, { from: 'now' });
  const first = await broker.accept();
  const reportsId = (await first.grant())?.subscriptionIdentifier ?? 0;
  await first.grant('c1');
  const report = (cursor: string, id: number) =>
    message('', id, { topic: '$skipcast/cursor', properties: { userProperties: { cursor, filter: 't' } } });
  first.send(report('c2', reportsId), report('stale', reportsId - 1));
  first.hangUp();

  const second = await broker.accept();
  await second.grant();
  assert.equal((await second.grant('c2'))?.userProperties?.from, 'c2');
});

test('a lost session is a gap, which is an error where nobody listens for it', async (t) => {
  const error = latch<SkipcastError>();
  const { broker, client } = await start(t, { onError: error.open });
  void client.subscribe('t', () => {});
  const first = await broker.accept();
  await first.grant();
  first.hangUp();
  await (await broker.accept({ sessionPresent: false })).grant();

  assert.match(String(await error.opened), /t has a gap: the session may have ended/);
});

test('after a CONNECT with no answer, it does not trust that the session is the old one', async (t) => {
  const { broker, client } = await start(t);
  const gap = latch<string>();
  void client.subscribe('t', () => {}, { onGap: gap.open });
  const first = await broker.accept();
  await first.grant();
  first.hangUp();
  (await broker.hear()).hangUp();
  await (await broker.accept({ sessionPresent: true })).grant();

  assert.match(await gap.opened, /the session may have ended/);
});

test('it notices a new session whose CONNACK came together with a DISCONNECT', async (t) => {
  const { broker, client } = await start(t);
  const gap = latch<string>();
  void client.subscribe('t', () => {}, { onGap: gap.open });
  const first = await broker.accept();
  await first.grant();
  first.hangUp();
  const brief = await broker.hear();
  brief.sendInOneFrame(
    { cmd: 'connack', reasonCode: 0, sessionPresent: false },
    { cmd: 'disconnect', reasonCode: 0x8b },
  );
  await (await broker.accept({ sessionPresent: true })).grant();

  assert.match(await gap.opened, /the session may have ended/);
});

test('told that it publishes too fast, it goes on more slowly and in order', async (t) => {
  const { broker, client } = await start(t);
  const published = Promise.all([...'12345'].map((text) => client.publish('t', text)));
  const first = await broker.accept();
  for (const taken of [true, true, false, false, false]) {
    const { messageId } = await first.expect('publish');
    if (taken) first.send({ cmd: 'puback', messageId });
  }
  first.send({ cmd: 'disconnect', reasonCode: 0x96 });

  const peer = await broker.accept();
  for (const text of '345') {
    // This comes before the fifth message only if that one is held back.
    if (text === '5') await Promise.all([client.subscribe('t', () => {}), peer.grant()]);
    const { payload, messageId } = await peer.expect('publish');
    assert.equal(String(payload), text);
    peer.send({ cmd: 'puback', messageId });
  }
  await published;
});

test('it acknowledges after the handler, and drops only QoS 0 past its buffer, which it tells', async (t) => {
  const { broker, client } = await start(t, { bufferBytes: 2_000 });
  const [slow, gap] = [latch(), latch<string>()];
  const heard: string[] = [];
  const handler = (each: Message) => slow.opened.then(() => heard.push(each.text()));
  void client.subscribe('t', handler, { onGap: gap.open });
  const peer = await broker.accept();
  const id = (await peer.grant())?.subscriptionIdentifier;
  peer.send(...Array(100).fill(message('flood', id)), message('kept', id, { qos: 1, messageId: 7 }));
  const published = client.publish('t', 'answered once all of that is read');
  peer.send({ cmd: 'puback', messageId: (await peer.expect('publish')).messageId });
  await published;
  slow.open();

  assert.equal((await peer.expect('puback')).messageId, 7);
  assert.equal(heard.pop(), 'kept');
  assert.equal(heard.length, 10);
  assert.match(await gap.opened, /bufferBytes/);
});

test('it unsubscribes on the next connection if it was offline, and ends its session at close', async (t) => {
  const offline = latch();
  const { broker, client } = await start(t, { onStatus: ({ state }) => state === 'reconnecting' && offline.open() });
  const aborter = new AbortController();
  void client.subscribe('t', () => {}, { signal: aborter.signal });
  const first = await broker.accept();
  await first.grant();
  first.hangUp();
  await offline.opened;
  aborter.abort();

  const second = await broker.accept();
  assert.deepEqual((await second.expect('unsubscribe')).unsubscriptions, ['t']);
  await client.close();
  assert.equal((await second.expect('disconnect')).properties?.sessionExpiryInterval, 0);
  await assert.rejects(client.publish('t', ''), { code: 'closed' });
});

test('it refuses a publish past its buffer, and gives up on a first connection that never comes', async (t) => {
  const { client } = await start(t, { bufferBytes: 1_000, connectTimeout: 50 });
  const waiting = client.publish('t', 'x'.repeat(600));

  await assert.rejects(client.publish('t', 'x'.repeat(600)), { code: 'buffer-full' });
  await assert.rejects(waiting, {
    code: 'unavailable',
    message: 'cannot publish to t: gave up after 50 ms: no answer',
  });
});

test('a renewal whose callback fails is reported, and tried again', async (t) => {
  const jwt = `e30.${Buffer.from(JSON.stringify({ iat: 0, exp: 1 })).toString('base64url')}.x`;
  const tokens = [jwt, undefined, 'second'];
  const { broker, errors } = await start(t, {
    token: () => tokens.shift() ?? Promise.reject(new Error('issuer down')),
  });
  const peer = await broker.accept();
  const renewal = await peer.expect('publish');

  assert.deepEqual(
    [String(peer.hello.password), renewal.topic, String(renewal.payload)],
    [jwt, '$skipcast/token', 'second'],
  );
  assert.deepEqual(
    errors.map((error) => error.message),
    ['the token callback failed: issuer down'],
  );
});

test('it names the option that is wrong', () => {
  const url = 'ws://127.0.0.1:9/mqtt';
  assert.throws(() => connect('mqtt://127.0.0.1:9'), /a broker's URL reads like/);
  assert.throws(() => connect([]), /needs the URL/);
  assert.throws(() => connect(url, { placeBy: 'scores/#' }), /placeBy cannot hold \+ or #/);
  assert.throws(() => connect(url, { allowHosts: ['*'] }), /allowHosts takes names/);
  assert.throws(() => connect(url, { bufferBytes: Number.NaN }), /bufferBytes must be a number above 0/);
  assert.throws(() => connect(url, { token: 't', password: 'p' }), /not both/);
});
