package io.skipcast.node.where;

import io.skipcast.node.model.InternalMessage;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** An expression in use on a broker. It remembers its last answer, so all who share it cost one evaluation. */
public final class Condition {
    final Expression expression;
    int uses;

    private final MessageFields fields;
    private final List<Expression.FieldName> named = new ArrayList<>(1);
    private final BooleanSupplier test;
    private long answeredFor = -1;
    private boolean answer;

    Condition(Expression expression, MessageFields fields) {
        this.expression = expression;
        this.fields = fields;
        test = compile(expression);
    }

    public boolean matches(InternalMessage message) {
        long serial = fields.turnTo(message);
        if (serial != answeredFor) {
            answeredFor = serial;
            answer = test.getAsBoolean();
        }
        return answer;
    }

    void close() {
        named.forEach(fields::remove);
    }

    private BooleanSupplier compile(Expression part) {
        if (part instanceof Expression.In in) {
            Supplier<Field> field = bind(in.field());
            Set<Object> values = in.values();
            boolean converts = values.stream().anyMatch(value -> !(value instanceof String));
            return () -> isIn(field.get(), values, converts);
        }
        if (part instanceof Expression.Beyond beyond) {
            Supplier<Field> field = bind(beyond.field());
            return () -> isBeyond(field.get(), beyond);
        }
        if (part instanceof Expression.Not not) {
            BooleanSupplier operand = compile(not.operand());
            return () -> !operand.getAsBoolean();
        }
        Expression.Junction junction = (Expression.Junction) part;
        BooleanSupplier[] operands =
                junction.operands().stream().map(this::compile).toArray(BooleanSupplier[]::new);
        return () -> holds(operands, junction.all());
    }

    private Supplier<Field> bind(Expression.FieldName name) {
        named.add(name);
        return fields.add(name);
    }

    private static boolean holds(BooleanSupplier[] operands, boolean all) {
        for (BooleanSupplier operand : operands) {
            if (operand.getAsBoolean() != all) {
                return !all;
            }
        }
        return all;
    }

    private static boolean isIn(Field field, Set<Object> values, boolean converts) {
        return values.contains(field.value())
                || (converts && field.value() instanceof String && values.contains(field.converted()));
    }

    private static boolean isBeyond(Field field, Expression.Beyond beyond) {
        int order;
        if (beyond.bound() instanceof BigDecimal bound && field.converted() instanceof BigDecimal number) {
            order = number.compareTo(bound);
        } else if (beyond.bound() instanceof String bound && field.value() instanceof String text) {
            order = text.compareTo(bound);
        } else {
            return false;
        }
        return order == 0 ? beyond.inclusive() : Integer.signum(order) == beyond.sign();
    }
}
