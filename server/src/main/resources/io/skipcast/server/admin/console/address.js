// What the operator has chosen lives in the address, so that Back works and a view can be shared.

export function choice() {
  const fragment = new URLSearchParams(location.hash.slice(1));
  const oneOf = (name, ...values) => values.find(value => value === fragment.get(name)) ?? values[0];
  return {
    topic: fragment.get('topic') || null,
    list: oneOf('list', 'largest', 'busiest'),
    client: fragment.get('client') || null,
    clients: oneOf('clients', 'waiting', 'dropping', 'offline', 'all'),
  };
}

export function linkTo(change) {
  const chosen = Object.entries({ ...choice(), ...change }).filter(([, value]) => value !== null);
  return `#${new URLSearchParams(chosen)}`;
}
