package io.skipcast.node.options;

import io.skipcast.node.queue.UserBudget;
import io.skipcast.node.stats.Stats;
import io.skipcast.node.where.Condition;
import io.skipcast.node.where.Conditions;
import io.skipcast.node.where.Expression;

/** Makes each subscription's {@link Narrowing}, and counts its memory against the broker and its user. */
public final class Narrowings {
    private static final int OVERHEAD_BYTES = 400;

    private final OptionsFormat format;
    private final Conditions conditions;
    private final UserBudget.Account account;
    private long bytes;

    public Narrowings(OptionsFormat format, UserBudget.Account account, Stats stats) {
        this.format = format;
        this.account = account;
        conditions = new Conditions(format, stats);
    }

    public long bytes() {
        return bytes;
    }

    /** Each call is undone by one {@link #release}. */
    public Narrowing acquire(String user, String query) {
        if (query.isEmpty()) {
            return Narrowing.NONE;
        }
        OptionsFormat.Parsed parsed = format.readQuery(query);
        Expression where = parsed.where();
        Narrowing narrowing = new Narrowing(
                where == null ? null : conditions.acquire(where),
                parsed.intervalMillis(),
                OVERHEAD_BYTES + 4 * query.length() + (where == null ? 0 : where.weight()));
        count(user, narrowing.weight());
        return narrowing;
    }

    public void release(String user, Narrowing narrowing) {
        Condition where = narrowing.where();
        if (where != null) {
            conditions.release(where);
        }
        count(user, -narrowing.weight());
    }

    private void count(String user, int change) {
        bytes += change;
        account.add(user, UserBudget.Use.SESSION_BYTES, change);
    }
}
