import { check, checkString } from './checks.js';

export function hasWildcard(filter: string): boolean {
  return /[+#]/.test(filter);
}

export function checkTopic(name: string, topic: string): void {
  checkString(name, topic);
  check(topic !== '', `${name} cannot be empty`);
  check(!hasWildcard(topic), `${name} cannot hold + or #, as "${topic}" does`);
}

export function checkFilter(filter: string): void {
  checkString('a filter', filter);
  check(filter !== '', 'a filter cannot be empty');
  check(
    filter
      .split('/')
      .every(
        (level, index, all) => !hasWildcard(level) || level === '+' || (level === '#' && index === all.length - 1),
      ),
    `in the filter "${filter}", + and # must each be a whole level, and # the last`,
  );
  check(!filter.startsWith('$with/'), 'give from, where and maxRate as options, not through $with');
  check(!filter.startsWith('$skipcast/'), "topics under $skipcast are the client's own");
}

/** Makes one topic level of a user's name or a Kafka key, as the broker does. */
export function topicLevel(name: string): string {
  return name.replace(/^\$|[%/+#\p{Cc}\p{Noncharacter_Code_Point}]/gu, encodeURIComponent);
}
