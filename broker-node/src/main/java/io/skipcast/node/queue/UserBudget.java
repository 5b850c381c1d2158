package io.skipcast.node.queue;

import io.skipcast.node.stats.Count;
import io.skipcast.node.stats.Stats;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Holds each signed-in user to the {@link UserLimits}. Only what is new is refused, so what arrives from another broker
 * or from the disk may put a user over them. The empty user is never counted. Each refusal is.
 */
public final class UserBudget {
    /** What is counted. */
    public enum Use {
        SUBSCRIPTIONS,
        SESSION_BYTES,
        RETAINED_BYTES,
        RETAINED_INDEX_BYTES,
        WILL_BYTES
    }

    private record Key(String user, Use use) {}

    /** What one holder, such as a shard, keeps for users. Closing it gives all of that back. */
    public final class Account {
        private final Map<Key, Long> amounts = new HashMap<>();

        private Account() {}

        public void add(String user, Use use, long amount) {
            if (!user.isEmpty() && amount != 0) {
                amounts.merge(new Key(user, use), amount, (held, more) -> held + more == 0 ? null : held + more);
            }
        }

        public void close() {
            accounts.remove(this);
        }
    }

    private final UserLimits limits;
    private final Stats stats;
    private final List<Account> accounts = new ArrayList<>();

    public UserBudget(UserLimits limits, Stats stats) {
        this.limits = limits;
        this.stats = stats;
    }

    public Account open() {
        Account account = new Account();
        accounts.add(account);
        return account;
    }

    public boolean grantsSession(String user) {
        return user.isEmpty()
                || counted(used(user, Use.SESSION_BYTES) < limits.sessionBytes(), Count.REFUSED_USER_SUBSCRIPTIONS);
    }

    public boolean grantsSubscriptions(String user, int count) {
        return user.isEmpty()
                || (counted(
                                used(user, Use.SUBSCRIPTIONS) + count <= limits.subscriptions(),
                                Count.REFUSED_USER_SUBSCRIPTIONS)
                        && grantsSession(user));
    }

    /** {@code growthBytes} is the message's weight, less that of the user's own message that it replaces. */
    public boolean grantsRetained(String user, long growthBytes, boolean newTopic) {
        return counted(fitsRetained(user, growthBytes, newTopic), Count.REFUSED_USER_STORED);
    }

    /** The same question, with no refusal counted. */
    public boolean fitsRetained(String user, long growthBytes, boolean newTopic) {
        return user.isEmpty()
                || growthBytes <= 0
                || (fitsStored(user, growthBytes)
                        && used(user, Use.RETAINED_BYTES) + growthBytes <= limits.retainedBytes()
                        && (!newTopic || used(user, Use.RETAINED_INDEX_BYTES) < limits.retainedIndexBytes()));
    }

    public boolean grantsWill(String user, long bytes) {
        return user.isEmpty()
                || counted(
                        used(user, Use.WILL_BYTES) + bytes <= limits.willBytes() && fitsStored(user, bytes),
                        Count.REFUSED_USER_STORED);
    }

    private boolean fitsStored(String user, long bytes) {
        return used(user, Use.RETAINED_BYTES) + used(user, Use.WILL_BYTES) + bytes <= limits.storedBytes();
    }

    private long used(String user, Use use) {
        Key key = new Key(user, use);
        long sum = 0;
        for (Account account : accounts) {
            sum += account.amounts.getOrDefault(key, 0L);
        }
        return sum;
    }

    private boolean counted(boolean granted, Count refusals) {
        stats.add(refusals, granted ? 0 : 1);
        return granted;
    }
}
