// What the operator has chosen lives in the address, so that Back works and a view can be shared.

export function choice() {
  const fragment = new URLSearchParams(location.hash.slice(1));
  return { topic: fragment.get('topic') || null, list: fragment.get('list') === 'busiest' ? 'busiest' : 'largest' };
}

export function linkTo(change) {
  const chosen = Object.entries({ ...choice(), ...change }).filter(([, value]) => value !== null);
  return `#${new URLSearchParams(chosen)}`;
}
