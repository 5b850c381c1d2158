package io.skipcast.node.where;

import io.skipcast.node.stats.Stats;
import java.util.HashMap;
import java.util.Map;

/** The expressions that a broker's subscriptions use. Equal ones are one {@link Condition}. */
public final class Conditions {
    private final MessageFields fields;
    private final Map<Expression, Condition> inUse = new HashMap<>();

    public Conditions(ContentReader reader, Stats stats) {
        fields = new MessageFields(reader, stats);
    }

    /** Each call is undone by one {@link #release}. */
    public Condition acquire(Expression expression) {
        Condition condition = inUse.computeIfAbsent(expression, absent -> new Condition(expression, fields));
        condition.uses++;
        return condition;
    }

    public void release(Condition condition) {
        if (--condition.uses == 0) {
            inUse.remove(condition.expression);
            condition.close();
        }
    }
}
