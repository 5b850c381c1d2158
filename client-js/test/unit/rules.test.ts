import assert from 'node:assert/strict';
import { test } from 'node:test';
import { lifeMillis } from '../../src/credentials.js';
import { ReconnectPolicy } from '../../src/reconnect-policy.js';
import { topicLevel } from '../../src/topics.js';
import { TrustedHosts } from '../../src/trusted-hosts.js';

const bootstrap = [new URL('wss://a.test/mqtt'), new URL('wss://b.test/mqtt')];
const trusted = new TrustedHosts(bootstrap, ['*.Push.test']);

function policy(): ReconnectPolicy {
  return new ReconnectPolicy({ bootstrap, trusted, delay: { first: 100, max: 400 } }, () => 0.5);
}

function summary({ next }: ReconnectPolicy): string {
  return `${next.url.hostname} ${next.wish} ${next.delayMillis}`;
}

test('a token goes only to trusted hosts, and never from TLS to none', () => {
  const choose = (reference: string) => trusted.choose(reference, new URL('wss://a.test'))?.host;
  assert.equal(choose('wss://B.test:8084/mqtt'), 'b.test:8084');
  assert.equal(choose('wss://other.test wss://n1.push.test/mqtt'), 'n1.push.test');
  for (const reference of [
    'ws://b.test/mqtt',
    'https://b.test/mqtt',
    'b.test:1883',
    'wss://notpush.test',
    'wss://n1.push.test.other.test',
    'wss://b.test@other.test',
    'wss://other.test/b.test',
    'wss://localhost',
    '',
  ]) {
    assert.equal(choose(reference), undefined, reference);
  }
});

test('failures go round the URLs under a doubling ceiling, which only a steady connection resets', () => {
  const client = policy();
  const attempts = [0, 0, 10, 0, 5_000].map((lastedMillis) => {
    if (lastedMillis) client.lasted(lastedMillis);
    client.failed();
    return summary(client);
  });
  assert.deepEqual(attempts, [
    'b.test place-me 50',
    'a.test place-me 100',
    'b.test place-me 200',
    'a.test place-me 200',
    'b.test place-me 50',
  ]);
});

test('a redirect is followed at once, and leads back to its sender if it fails', () => {
  const client = policy();
  client.redirected('wss://n1.push.test/mqtt');
  assert.equal(summary(client), 'n1.push.test stay 0');
  client.failed();
  assert.equal(summary(client), 'a.test stay 0');
});

test('redirects in a circle make it back off', () => {
  const client = policy();
  for (let hop = 0; hop < 6; hop++) client.redirected('wss://n1.push.test/mqtt');
  assert.equal(summary(client), 'b.test stay 50');
});

test("a token's life is read even on a device whose clock is wrong", () => {
  const jwt = (claims: object) => `e30.${Buffer.from(JSON.stringify(claims)).toString('base64url')}.x`;
  assert.equal(lifeMillis(jwt({ sub: 'Jörg???>>>', iat: 1_000, exp: 1_300 }), 1_100_000), 200_000);
  assert.equal(lifeMillis(jwt({ iat: 1_000, exp: 1_300 }), 0), 300_000);
  assert.equal(lifeMillis(jwt({ iat: 1_000, exp: 1_300 }), 9_000_000), 300_000);
  assert.equal(lifeMillis('opaque', 0), undefined);
});

test('a name becomes the topic level that the broker makes of it', () => {
  assert.equal(topicLevel('$a$ ö%/+#\n\u0085\uffff'), '%24a$ ö%25%2F%2B%23%0A%C2%85%EF%BF%BF');
});
