package io.skipcast.node.where;

import java.util.List;
import java.util.Set;

/** A parsed {@code where}. Two that differ only in spacing or quoting are equal. Its values are those of {@link Values}. */
public sealed interface Expression {
    /** An {@link IllegalArgumentException} says what is wrong and where, in words for the subscriber. */
    static Expression parse(String text) {
        return new ExpressionParser(text).parse();
    }

    /** An estimate of its memory while it is in use. */
    int weight();

    /** A place in the JSON payload, or a header, whose path is its name alone. */
    record FieldName(boolean header, List<String> path) {
        int weight() {
            return path.stream().mapToInt(step -> 200 + 2 * step.length()).sum();
        }
    }

    /** Stands for {@code =} as well as {@code in}. */
    record In(FieldName field, Set<Object> values) implements Expression {
        @Override
        public int weight() {
            return field.weight() + 64 * (1 + values.size());
        }
    }

    /** Holds if the field lies on one side of the bound: below it for a {@code sign} of -1, and above it for 1. */
    record Beyond(FieldName field, int sign, boolean inclusive, Object bound) implements Expression {
        @Override
        public int weight() {
            return field.weight() + 128;
        }
    }

    record Not(Expression operand) implements Expression {
        @Override
        public int weight() {
            return 32 + operand.weight();
        }
    }

    /** {@code and} if it needs {@code all} of its operands, or else {@code or}. */
    record Junction(boolean all, List<Expression> operands) implements Expression {
        @Override
        public int weight() {
            return 64 + operands.stream().mapToInt(Expression::weight).sum();
        }
    }
}
